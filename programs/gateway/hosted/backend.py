"""A model that litellm reaches."""

import json
import logging
import time
import warnings
from dataclasses import replace
from typing import Any

import litellm

from chembase.errors import ChempromptError, ProviderError
from chembase.secrets import without_known_secrets
from programs.gateway.calls import (
    CHARS_A_TOKEN,
    Call,
    FailedCall,
    Pause,
    Quote,
    Reply,
    Tier,
    TimedOut,
    TransientFailure,
    estimated_tokens,
)
from programs.gateway.hosted import facts, parameters, pricing
from programs.gateway.hosted.caching import cache_marks
from programs.gateway.hosted.deployment import Deployment, find_deployments
from programs.gateway.hosted.failures import check_all_was_read, classify
from programs.gateway.hosted.pacing import Pacer
from programs.gateway.hosted.protocols import (
    Blocked,
    FileId,
    Received,
    Unfinished,
    read_body,
    request_body,
    send,
)
from programs.gateway.options import ModelOptions
from programs.gateway.waiting import before_deadline

litellm.suppress_debug_info = True
logging.getLogger("LiteLLM").setLevel(logging.ERROR)  # It warns about accounts that we do not use.
litellm.disable_hf_tokenizer_download = True  # It would fetch one to count a reply without usage.
# About litellm's own types, and nothing that a user can act on.
warnings.filterwarnings("ignore", message="(?s).*(`ReadOnly` qualifier|`ResponseAPIUsage`)")

_OUTPUT_TOKENS_A_SECOND = 60
_NOT_IN_A_BODY = {
    *litellm.types.utils.all_litellm_params,
    "timeout",
    "organization",
    "max_retries",
    "extra_headers",
    "extra_body",
    "service_tier",
    "stream",
    "stream_options",
}


class HostedBackend:
    """Makes one attempt at a call, at one of the model's deployments, and prices what it brings."""

    def __init__(self, options: ModelOptions) -> None:
        self.name = options.name
        self.options = options
        self.deployments = find_deployments(options)
        for each in self.deployments:
            parameters.check_sampling(each, options)
            if each.is_ollama:  # Or litellm follows each call with requests of its own.
                row = {"litellm_provider": each.provider, "mode": "chat"}
                litellm.model_cost.setdefault(each.params["model"], row)
        self._pacer = Pacer([(each.rpm, each.tpm) for each in self.deployments])
        self.delivery = parameters.delivery(options, self.deployments)
        limits = (
            d.info.get("max_input_tokens") or d.params.get("num_ctx") for d in self.deployments
        )
        self.input_limit: int | None = min(filter(None, limits), default=None)
        self.concurrency_limit: int | None = None
        self.tier: Tier = "flex" if all(d.tier == "flex" for d in self.deployments) else "standard"
        """That of a direct call, or the dearest if the deployments differ."""
        self.warnings: list[str] = []
        for each in self.deployments:
            found = (*each.warnings, *parameters.delivery_warnings(each, self.delivery))
            self.warnings += [warning for warning in found if warning not in self.warnings]
        ends = {each.model: facts.retirement(each.info) for each in self.deployments}
        self.retirements = [end.warning(model) for model, end in ends.items() if end]
        # litellm would translate a Responses request for Claude into this very one.
        is_claude = all(each.is_claude and not each.is_openai for each in self.deployments)
        self._protocol = "chat" if is_claude else self.delivery.api

    def endpoint(self, call: Call) -> object:
        each = (d.identity | self._sampling(d, call) for d in self.deployments)
        return [self.delivery.api, sorted(each, key=lambda identity: str(sorted(identity.items())))]

    def count_tokens(self, call: Call) -> int:
        return estimated_tokens(call)

    def quote(self, call: Call) -> Quote | None:
        thinking = max(
            parameters.thinking_tokens(d, self._sampling(d, call).get("reasoning_effort"))
            for d in self.deployments
        )
        tier, limit = "batch" if self.options.batch else self.tier, self.options.max_tokens
        return pricing.quote(call, self.deployments, tier, max_tokens=limit, thinking=thinking)

    def answer(self, call: Call, output_cap: int | None = None, pause: Pause = time.sleep) -> Reply:
        chosen, seconds = self._pacer.book(pricing.expected_tokens(call, self.deployments[0]))
        pause(seconds)
        deployment = self.deployments[chosen]
        params = self.request(call, deployment, output_cap)
        timeout = params["timeout"] = parameters.timeout(deployment, self.options)
        started = time.monotonic()
        try:
            received = before_deadline(lambda: self.send(call, deployment, params), timeout)
        except ChempromptError:
            raise
        except Exception as error:
            seconds = time.monotonic() - started
            failure = self._failure(error, call, deployment, deployment.tier, seconds)
            if isinstance(failure, TimedOut):
                failure.usd = self._abandoned(call, deployment, seconds, params.get("max_tokens"))
            if isinstance(failure, TransientFailure):
                failure.retry_after = self._pacer.failed(chosen, failure.retry_after)
            raise failure from None
        is_flex = (received.tier or deployment.tier) == "flex"
        reply = self.priced(received, call, deployment, "flex" if is_flex else "standard")
        check_all_was_read(call, reply, self._subject(call), deployment)
        return reply

    def send(self, call: Call, deployment: Deployment, params: dict[str, Any]) -> Received:
        return send(self._body(call, deployment, params), self._protocol)

    def request(
        self, call: Call, deployment: Deployment, output_cap: int | None = None
    ) -> dict[str, Any]:
        """What litellm is given besides the messages: the address, the key and the settings."""
        sampling = self._sampling(deployment, call)
        return parameters.request_params(call, deployment, sampling, self._protocol, output_cap)

    def batch_body(
        self, call: Call, output_cap: int | None = None, file_id: FileId | None = None
    ) -> dict[str, Any]:
        """The JSON of a request to the first deployment, in OpenAI's form, for a batch's file."""
        deployment = self.deployments[0]
        params = self.request(call, deployment, output_cap)
        body = self._body(call, deployment, params, file_id)
        fields = {name: value for name, value in body.items() if name not in _NOT_IN_A_BODY}
        model = deployment.params["model"].removeprefix(f"{deployment.provider}/")
        return fields | dict(body.get("extra_body", {})) | {"model": model}

    def batch_reply(self, call: Call, body: dict[str, Any], status: int = 200) -> Reply:
        """Reads one response of a batch, in OpenAI's form. It raises as `answer` does."""
        deployment = self.deployments[0]
        try:
            if status >= 400:
                raise Unfinished(json.dumps(body.get("error") or body), status=status)
            received = read_body(body, self._protocol)
        except (Unfinished, LookupError) as error:
            raise self._failure(error, call, deployment, "batch") from None
        return self.priced(received, call, deployment, "batch")

    def close(self) -> None:
        """litellm keeps its connections for the life of the process."""

    def _body(
        self,
        call: Call,
        deployment: Deployment,
        params: dict[str, Any],
        file_id: FileId | None = None,
    ) -> dict[str, Any]:
        marks = cache_marks(call, deployment, reads_once=self.options.reads_once)
        return request_body(call, params, self._protocol, file_id, marks)

    def _sampling(self, deployment: Deployment, call: Call) -> dict[str, Any]:
        return parameters.sampling(call, deployment, self.options, self.delivery.api)

    def _subject(self, call: Call) -> str:
        return self.name + (f", reading {call.label.publication}" if call.label.publication else "")

    def _failure(
        self, error: Exception, call: Call, deployment: Deployment, tier: Tier, seconds: float = 0
    ) -> ProviderError:
        failure = classify(error, self._subject(call), deployment, seconds)
        billed = error.billed if isinstance(error, Unfinished) else None
        if isinstance(failure, FailedCall) and billed and (billed.input_tokens or billed.text):
            # Anthropic counts the tokens of a refusal before any output, but does not bill them.
            is_free = (
                isinstance(error, Blocked) and deployment.is_claude and not billed.output_tokens
            )
            failure.usd = 0.0 if is_free else self.priced(billed, call, deployment, tier).usd or 0.0
        return failure

    def _abandoned(
        self, call: Call, deployment: Deployment, seconds: float, limit: int | None
    ) -> float:
        """An estimate of the bill for a call whose reply never came: as if it wrote all along."""
        written = int(seconds * _OUTPUT_TOKENS_A_SECOND)
        written = min(written, limit or deployment.info.get("max_output_tokens") or written)
        usage = Received("", "stop", pricing.expected_tokens(call, deployment), written, None)
        return pricing.cost(usage, deployment, deployment.tier) or 0.0

    def priced(
        self, received: Received, call: Call, deployment: Deployment, tier: Tier = "standard"
    ) -> Reply:
        estimated = not received.input_tokens or bool(received.text and not received.output_tokens)
        input_tokens = received.input_tokens or self.count_tokens(call)
        output_tokens = received.output_tokens or len(received.text) // CHARS_A_TOKEN
        if call.embeds:
            estimated, output_tokens = False, 0
        received = replace(received, input_tokens=input_tokens, output_tokens=output_tokens)
        usd = _cost(received, deployment, tier)
        text = received.text.encode(errors="replace").decode()
        return Reply(
            text=text if call.embeds else without_known_secrets(text),
            ending=received.ending,
            input_tokens=input_tokens,
            output_tokens=output_tokens,
            cached_tokens=received.cached_tokens,
            cache_writes=received.cache_writes,
            reasoning_tokens=received.reasoning_tokens,
            tier=tier,
            model=received.model and received.model.removeprefix(f"{deployment.provider}/"),
            usage_estimated=estimated,
            usd=usd,
        )


def _cost(received: Received, deployment: Deployment, tier: Tier) -> float | None:
    """By the user's prices, else as the server reports it, else by the table."""
    if deployment.own_prices:
        return pricing.cost(received, deployment, tier)
    if received.usd is not None:
        return received.usd
    if deployment.provider == "azure" and "base_model" not in deployment.info:
        # The reply may name the model, where the deployment's name says nothing.
        served = facts.known_facts(received.model or "", "azure")
        deployment = replace(deployment, info=served or deployment.info)
    return pricing.cost(received, deployment, tier)
