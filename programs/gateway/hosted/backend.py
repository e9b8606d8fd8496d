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
    PageImage,
    Pause,
    Pdf,
    Quote,
    Reply,
    Tier,
    TransientFailure,
    characters,
    estimated_tokens,
)
from programs.gateway.hosted.deployment import (
    CACHE_READ_PRICE,
    CACHE_WRITE_PRICE,
    Deployment,
    find_deployments,
)
from programs.gateway.hosted.failures import classify
from programs.gateway.hosted.pacing import Pacer
from programs.gateway.hosted.parameters import (
    OPENAI_PROVIDERS,
    pdf_limits,
    request_params,
    thinking_tokens,
)
from programs.gateway.hosted.protocols import Received, Unfinished, read_body, request_body, send
from programs.gateway.options import ModelOptions
from programs.gateway.waiting import before_deadline

litellm.suppress_debug_info = True
# About litellm's own types, and nothing that a user can act on.
warnings.filterwarnings("ignore", message=".*`ReadOnly` qualifier")

# For a price that must not be too low: tables of numbers, and each page also read as an image.
_FEWEST_CHARS_A_TOKEN = 2
_MOST_TOKENS_A_PAGE_IMAGE = 2500
_NOT_IN_A_BODY = {*litellm.types.utils.all_litellm_params, "timeout", "organization", "max_retries",
    "extra_headers", "extra_body", "service_tier", "stream"}


class HostedBackend:
    def __init__(self, options: ModelOptions) -> None:
        self.name = options.name
        self._options = options
        self.deployments = find_deployments(options)
        self._pacer = Pacer([(each.rpm, each.tpm) for each in self.deployments])
        self.delivery = _delivery(options, self.deployments)
        limits = (each.info.get("max_input_tokens") for each in self.deployments)
        self.input_limit: int | None = min(filter(None, limits), default=None)
        self.concurrency_limit: int | None = None

    def endpoint(self, call: Call) -> object:
        each = (d.identity | self._sampling(d, call) for d in self.deployments)
        return [self.delivery.api, sorted(each, key=lambda identity: str(sorted(identity.items())))]

    def count_tokens(self, call: Call) -> int:
        return estimated_tokens(call)

    def quote(self, call: Call) -> Quote | None:
        prices = [
            (d.price("input", dearest=True), d.price("output", dearest=True))
            for d in self.deployments
        ]
        if any(None in pair for pair in prices):
            return None
        pages = sum(
            len(part.paper.pages) if isinstance(part, Pdf) else isinstance(part, PageImage)
            for message in call.messages
            for part in message.parts
        )
        tokens = characters(call) / _FEWEST_CHARS_A_TOKEN + pages * _MOST_TOKENS_A_PAGE_IMAGE
        limits = [
            self._options.max_tokens or d.output_limit or d.info.get("max_output_tokens")
            for d in self.deployments
        ]
        thinking = max(
            thinking_tokens(d, self._sampling(d, call).get("reasoning_effort"))
            for d in self.deployments
        )
        return Quote(
            input_usd=tokens * max(price or 0.0 for price, _ in prices),
            usd_per_output_token=max(price or 0.0 for _, price in prices),
            max_output_tokens=max(filter(None, limits)) if all(limits) else None,
            least_output_tokens=thinking + 1,
        )

    def answer(self, call: Call, output_cap: int | None = None, pause: Pause = time.sleep) -> Reply:
        chosen, seconds = self._pacer.book(self.count_tokens(call))
        pause(seconds)
        deployment = self.deployments[chosen]
        sampling = self._sampling(deployment, call)
        params = request_params(call, deployment, sampling, self.delivery.api, output_cap)
        params.setdefault("timeout", self._options.timeout)
        try:
            received = before_deadline(lambda: self.send(call, params), float(params["timeout"]))
        except ChempromptError:
            raise
        except Exception as error:
            failure = self._failure(error, call, deployment)
            if isinstance(failure, TransientFailure):
                failure.retry_after = self._pacer.failed(chosen, failure.retry_after)
            raise failure from None
        return self._priced(received, call, deployment)

    def send(self, call: Call, params: dict[str, Any]) -> Received:
        return send(request_body(call, params, self.delivery.api), self.delivery.api)

    def batch_body(self, call: Call, output_cap: int | None = None) -> dict[str, Any]:
        """The JSON of a request to the first deployment, in OpenAI's form, for a batch's file."""
        deployment, api = self.deployments[0], self.delivery.api
        params = request_params(call, deployment, self._sampling(deployment, call), api, output_cap)
        body = request_body(call, params, api)
        fields = {name: value for name, value in body.items() if name not in _NOT_IN_A_BODY}
        model = deployment.params["model"].removeprefix(f"{deployment.provider}/")
        return fields | body.get("extra_body", {}) | {"model": model}

    def batch_reply(self, call: Call, body: dict[str, Any], status: int = 200) -> Reply:
        """Reads one response of a batch, in OpenAI's form. It raises as `answer` does."""
        deployment = self.deployments[0]
        try:
            if status >= 400:
                raise Unfinished(body.get("error") or body, status=status)
            received = read_body(body, self.delivery.api)
        except (Unfinished, LookupError) as error:
            raise self._failure(error, call, deployment, "batch") from None
        return self._priced(received, call, deployment, "batch")

    def close(self) -> None:
        """litellm keeps its connections for the life of the process."""

    def _sampling(self, deployment: Deployment, call: Call) -> dict[str, Any]:
        options, info = self._options, deployment.info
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
        failure = classify(error, self.name + paper, deployment.secrets)
        billed = error.billed if isinstance(error, Unfinished) else None
        if isinstance(failure, FailedCall) and billed and (billed.input_tokens or billed.text):
            failure.usd = self._priced(billed, call, deployment, tier).usd or 0.0
        return failure

    def _priced(
        self, received: Received, call: Call, deployment: Deployment, tier: Tier = "standard"
    ) -> Reply:
        estimated = not received.input_tokens or bool(received.text and not received.output_tokens)
        input_tokens = received.input_tokens or self.count_tokens(call)
        output_tokens = received.output_tokens or len(received.text) // CHARS_A_TOKEN
        if call.embeds:
            estimated, output_tokens = False, 0
        received = replace(received, input_tokens=input_tokens, output_tokens=output_tokens)
        usd = _cost(received, deployment)
        if usd is not None and not (estimated or deployment.own_prices):
            # litellm's figure knows about price tiers, and nothing of prices in the user's file.
            usd = received.usd or usd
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


def _cost(received: Received, deployment: Deployment) -> float | None:
    fresh, output = deployment.price("input"), deployment.price("output")
    if fresh is None or output is None:
        return None
    return (
        (received.input_tokens - received.cached_tokens - received.cache_writes) * fresh
        + received.cached_tokens * float(deployment.info.get(CACHE_READ_PRICE, fresh))
        + received.cache_writes * float(deployment.info.get(CACHE_WRITE_PRICE, fresh))
        + received.output_tokens * output
    )


def _delivery(options: ModelOptions, deployments: list[Deployment]) -> Delivery:
    as_wiki = all(each.provider in OPENAI_PROVIDERS for each in deployments)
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
