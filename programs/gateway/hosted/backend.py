"""A model that litellm reaches."""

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
    Delivery,
    FailedCall,
    Pause,
    Quote,
    Reply,
    Tier,
    TransientFailure,
    estimated_tokens,
)
from programs.gateway.hosted import pricing
from programs.gateway.hosted.caching import cache_marks
from programs.gateway.hosted.deployment import Deployment, find_deployments
from programs.gateway.hosted.failures import classify
from programs.gateway.hosted.pacing import Pacer
from programs.gateway.hosted.parameters import (
    pdf_limits,
    request_params,
    thinking_tokens,
)
from programs.gateway.hosted.protocols import (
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
# About litellm's own types, and nothing that a user can act on.
warnings.filterwarnings("ignore", message=".*`ReadOnly` qualifier")

_FLEX_TIMEOUT = 900.0
_NOT_IN_A_BODY = {
    *litellm.types.utils.all_litellm_params,
    "timeout",
    "organization",
    "max_retries",
    "extra_headers",
    "extra_body",
    "service_tier",
    "stream",
}


class HostedBackend:
    def __init__(self, options: ModelOptions) -> None:
        self.name = options.name
        self.options = options
        self.deployments = find_deployments(options)
        self._pacer = Pacer([(each.rpm, each.tpm) for each in self.deployments])
        self.delivery = _delivery(options, self.deployments)
        limits = (each.info.get("max_input_tokens") for each in self.deployments)
        self.input_limit: int | None = min(filter(None, limits), default=None)
        self.concurrency_limit: int | None = None
        self.tier: Tier = "flex" if all(d.tier == "flex" for d in self.deployments) else "standard"
        """That of a direct call, or the dearest if the deployments differ."""
        self.warnings: list[str] = []
        if options.tier == "flex" and self.tier != "flex":
            self.warnings.append(f"{self.name} has no flex tier, and costs its standard price.")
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
            thinking_tokens(d, self._sampling(d, call).get("reasoning_effort"))
            for d in self.deployments
        )
        tier, limit = "batch" if self.options.batch else self.tier, self.options.max_tokens
        return pricing.quote(call, self.deployments, tier, max_tokens=limit, thinking=thinking)

    def answer(self, call: Call, output_cap: int | None = None, pause: Pause = time.sleep) -> Reply:
        chosen, seconds = self._pacer.book(pricing.expected_tokens(call, self.deployments[0]))
        pause(seconds)
        deployment = self.deployments[chosen]
        params = self.request(call, deployment, output_cap)
        timeout = params["timeout"] = self._timeout(deployment)
        try:
            received = before_deadline(lambda: self.send(call, deployment, params), timeout)
        except ChempromptError:
            raise
        except Exception as error:
            failure = self._failure(error, call, deployment, deployment.tier)
            if isinstance(failure, TransientFailure):
                failure.retry_after = self._pacer.failed(chosen, failure.retry_after)
            raise failure from None
        is_flex = (received.tier or deployment.tier) == "flex"
        return self.priced(received, call, deployment, "flex" if is_flex else "standard")

    def send(self, call: Call, deployment: Deployment, params: dict[str, Any]) -> Received:
        return send(self._body(call, deployment, params), self._protocol)

    def request(
        self, call: Call, deployment: Deployment, output_cap: int | None = None
    ) -> dict[str, Any]:
        """What litellm is given besides the messages: the address, the key and the settings."""
        sampling = self._sampling(deployment, call)
        return request_params(call, deployment, sampling, self._protocol, output_cap)

    def batch_body(
        self, call: Call, output_cap: int | None = None, file_id: FileId | None = None
    ) -> dict[str, Any]:
        """The JSON of a request to the first deployment, in OpenAI's form, for a batch's file."""
        deployment = self.deployments[0]
        params = self.request(call, deployment, output_cap)
        body = self._body(call, deployment, params, file_id)
        fields = {name: value for name, value in body.items() if name not in _NOT_IN_A_BODY}
        model = deployment.params["model"].removeprefix(f"{deployment.provider}/")
        return fields | body.get("extra_body", {}) | {"model": model}

    def batch_reply(self, call: Call, body: dict[str, Any], status: int = 200) -> Reply:
        """Reads one response of a batch, in OpenAI's form. It raises as `answer` does."""
        deployment = self.deployments[0]
        try:
            if status >= 400:
                raise Unfinished(body.get("error") or body, status=status)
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

    def _timeout(self, deployment: Deployment) -> float:
        """A flex call waits in a queue, so the default would give up a reply that is paid for."""
        timeout = float(deployment.params.get("timeout", self.options.timeout))
        is_default = timeout == ModelOptions.timeout
        return _FLEX_TIMEOUT if is_default and deployment.tier == "flex" else timeout

    def _sampling(self, deployment: Deployment, call: Call) -> dict[str, Any]:
        options, info = self.options, deployment.info
        effort = options.reasoning_effort or deployment.params.get("reasoning_effort")
        if effort is None and self.delivery.api == "responses" and call.label.publication:
            # The wiki's default, left out for a model that is known to reject it.
            effort = "none" if not info or info.get("supports_none_reasoning_effort") else None
        temperature = options.temperature
        if call.temperature is not None and not info.get("supports_reasoning"):
            temperature = call.temperature  # A proposer's wish, which reasoning models reject.
        chosen = {
            "temperature": temperature,
            "max_tokens": options.max_tokens,
            "reasoning_effort": None if effort == "default" else effort,
        }
        return {name: value for name, value in chosen.items() if value is not None}

    def _failure(
        self, error: Exception, call: Call, deployment: Deployment, tier: Tier = "standard"
    ) -> ProviderError:
        paper = f", reading {call.label.publication}" if call.label.publication else ""
        failure = classify(error, self.name + paper, deployment.secrets, tier)
        billed = error.billed if isinstance(error, Unfinished) else None
        if isinstance(failure, FailedCall) and billed and (billed.input_tokens or billed.text):
            failure.usd = self.priced(billed, call, deployment, tier).usd or 0.0
        return failure

    def priced(
        self, received: Received, call: Call, deployment: Deployment, tier: Tier = "standard"
    ) -> Reply:
        estimated = not received.input_tokens or bool(received.text and not received.output_tokens)
        input_tokens = received.input_tokens or self.count_tokens(call)
        output_tokens = received.output_tokens or len(received.text) // CHARS_A_TOKEN
        if call.embeds:
            estimated, output_tokens = False, 0
        received = replace(received, input_tokens=input_tokens, output_tokens=output_tokens)
        usd = pricing.cost(received, deployment, tier)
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
            model=received.model,
            usage_estimated=estimated,
            usd=usd,
        )


def _delivery(options: ModelOptions, deployments: list[Deployment]) -> Delivery:
    as_wiki = all(each.is_openai for each in deployments)
    responses = as_wiki if options.api == "auto" else options.api == "responses"

    def sees(deployment: Deployment) -> bool:
        # A model that litellm does not know is taken at the word of the API or of the user.
        presumed = "litellm_provider" not in deployment.info and (responses or options.wants_images)
        return bool(deployment.info.get("supports_vision", presumed))

    def takes_pdf(deployment: Deployment) -> bool:
        # The Responses API reads a PDF with any model that sees images.
        return bool(deployment.info.get("supports_pdf_input", responses and sees(deployment)))

    megabytes, pages = pdf_limits(deployments)
    return Delivery(
        api="responses" if responses else "chat",
        pdf=all(map(takes_pdf, deployments)) if options.send == "auto" else options.send == "pdf",
        images=all(map(sees, deployments)),
        most_pdf_mb=megabytes,
        most_pdf_pages=pages,
    )
