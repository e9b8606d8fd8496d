"""What a provider wants in a request, and the limits that it sets on one.

Only `sampling` is part of a stored reply's key, which holds what the user chose.
"""

import re
from collections.abc import Sequence
from typing import Any

from chembase.errors import InputError
from programs.gateway.calls import Call, Delivery, Pdf, characters
from programs.gateway.hosted.caching import cache_params
from programs.gateway.hosted.deployment import OUTPUT_LIMITS, Deployment
from programs.gateway.hosted.model_list import is_for_the_router
from programs.gateway.options import ModelOptions

_FLEX_TIMEOUT = 900.0
_OPENAI_PDF_MB = 50
# Anthropic takes requests of 32 MB, and base64 adds a third.
_CLAUDE_PDF_MB = 24
_CLAUDE_USUAL_CONTEXT = 200_000
_CLAUDE_PAGES, _CLAUDE_PAGES_IN_A_LONG_CONTEXT = 100, 600
_CLAUDE_MOST_TEMPERATURE = 1.0
# Anthropic's own client refuses to wait for a longer reply in silence.
_CLAUDE_LONGEST_UNSTREAMED = 21_333
# litellm's thinking budget for each effort. A reply's limit must lie above it.
_CLAUDE_THINKING = {
    "minimal": 1024, "low": 1024, "medium": 2048, "high": 4096, "xhigh": 8192, "max": 16384,
}  # fmt: skip
# Ollama loads a model again for each new size of context, so sizes go in large steps.
_OLLAMA_STEP, _OLLAMA_REPLY, _OLLAMA_CHARS_A_TOKEN = 32_768, 8192, 2.5
_BEDROCK_CLAUDE = re.compile(r"^bedrock/(?=[\w.-]*anthropic\.claude)")


def sampling(call: Call, deployment: Deployment, options: ModelOptions, api: str) -> dict[str, Any]:
    """The settings that shape a reply. A default goes only to a model that is known to take it."""
    info, params = deployment.info, deployment.params
    effort = options.reasoning_effort or params.get("reasoning_effort")
    is_open = effort is None and "effort" not in params.get("reasoning", {})
    as_in_the_wiki = api == "responses" and call.label.publication
    if is_open and as_in_the_wiki and info.get("supports_none_reasoning_effort"):
        effort = "none"
    # A proposer may wish for a temperature. Reasoning models reject one, as all of OpenAI's new do.
    may_reason = info.get("supports_reasoning", deployment.is_openai and not deployment.is_known)
    wished = None if may_reason else call.temperature
    chosen = {
        "temperature": options.temperature if wished is None else wished,
        "max_tokens": options.max_tokens,
        "reasoning_effort": None if effort == "default" else effort,
    }
    return {name: value for name, value in chosen.items() if value is not None}


def check_sampling(deployment: Deployment, options: ModelOptions) -> None:
    """Refuses what an OpenAI model that always reasons would reject in every call."""
    info, params = deployment.info, deployment.params
    always_reasons = deployment.is_openai and info.get("supports_none_reasoning_effort") is False
    if not always_reasons or params.get("drop_params"):
        return
    if (options.reasoning_effort or params.get("reasoning_effort")) == "none":
        raise InputError(
            f"{deployment.model} always reasons, and rejects reasoning_effort=none.",
            fix="Use reasoning_effort=low, here and in the wiki.",
        )
    temperature = params.get("temperature") if options.temperature is None else options.temperature
    if temperature not in (None, 1):
        raise InputError(
            f"{deployment.model} always reasons, and rejects a temperature.", fix="Leave it out."
        )


def request_params(
    call: Call, deployment: Deployment, chosen: dict[str, Any], api: str, output_cap: int | None
) -> dict[str, Any]:
    """For litellm. `chosen` holds the settings, which go before those of the user's file."""
    params = {
        name: value
        for name, value in (cache_params(call, deployment) | deployment.params | chosen).items()
        if name not in (*OUTPUT_LIMITS, "order") and not is_for_the_router(name)
    }
    params |= {"max_retries": 0, "num_retries": 0}
    if call.embeds:
        return params
    limit = output_cap or chosen.get("max_tokens") or deployment.output_limit
    if deployment.is_claude:
        # It needs a limit. With thinking, litellm's own leaves 4,096 tokens for the answer.
        limit = limit or deployment.info.get("max_output_tokens")
        params |= _for_claude(call, deployment, params, limit)
    if deployment.is_ollama:
        params |= _for_ollama(call, params, limit)
    if deployment.provider == "azure" and api == "chat":
        # litellm would judge by the deployment's name which settings the model takes.
        params.setdefault("allowed_openai_params", ["service_tier", "reasoning_effort"])
        if "base_model" in deployment.info:
            params["base_model"] = deployment.info["base_model"]
    if api == "responses" and deployment.is_openai:
        params.setdefault("store", False)  # Or the provider keeps the paper for 30 days.
    if deployment.tier == "flex":
        params["service_tier"] = "flex"
    if params.get("stream") and api == "chat" and not deployment.is_ollama:
        params.setdefault("stream_options", {"include_usage": True})
    return params | ({"max_tokens": limit} if limit else {})


def _for_claude(
    call: Call, deployment: Deployment, params: dict[str, Any], limit: int | None
) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    if call.temperature is not None and "temperature" in params:  # A proposer may want more.
        changes["temperature"] = min(params["temperature"], _CLAUDE_MOST_TEMPERATURE)
    if deployment.provider == "anthropic" and (limit or 0) > _CLAUDE_LONGEST_UNSTREAMED:
        changes["stream"] = params.get("stream", True)
    if any(isinstance(part, Pdf) for message in call.messages for part in message.parts):
        # Bedrock's Converse shows the pages only with citations, which litellm cannot ask for.
        changes["model"] = _BEDROCK_CLAUDE.sub("bedrock/invoke/", params["model"])
    return changes


def _for_ollama(call: Call, params: dict[str, Any], limit: int | None) -> dict[str, Any]:
    """By default it cuts a request down to 4,096 tokens, and says so only in its log."""
    needed = int(characters(call) / _OLLAMA_CHARS_A_TOKEN) + (limit or _OLLAMA_REPLY)
    return {
        "num_ctx": params.get("num_ctx") or (needed // _OLLAMA_STEP + 1) * _OLLAMA_STEP,
        "extra_body": {"truncate": False, "shift": False} | params.get("extra_body", {}),
    }


def delivery_warnings(deployment: Deployment, sent: Delivery) -> list[str]:
    model = deployment.params["model"]
    sees_pages = _BEDROCK_CLAUDE.match(model) or "/invoke/" in model
    if sent.pdf and deployment.provider == "bedrock" and not sees_pages:
        return [f"{model} may read only the text of a PDF, and none of its figures."]
    if deployment.provider == "ollama":
        return [f"{model} does not tell when a reply is cut off. ollama_chat/ does."]
    return []


def timeout(deployment: Deployment, options: ModelOptions) -> float:
    """A flex call waits in a queue, so the default would give up a reply that is paid for."""
    seconds = float(deployment.params.get("timeout", options.timeout))
    is_default = seconds == ModelOptions.timeout
    return _FLEX_TIMEOUT if is_default and deployment.tier == "flex" else seconds


def thinking_tokens(deployment: Deployment, effort: str | None) -> int:
    """Those that Claude sets aside out of the limit on its reply."""
    if not deployment.is_claude:
        return 0
    own = (deployment.params.get("thinking") or {}).get("budget_tokens")
    return int(own or _CLAUDE_THINKING.get(effort or "", 0))


def delivery(options: ModelOptions, deployments: Sequence[Deployment]) -> Delivery:
    as_wiki = all(each.is_openai for each in deployments)
    responses = as_wiki if options.api == "auto" else options.api == "responses"

    def sees(deployment: Deployment) -> bool:
        # A model that litellm does not know is taken at the word of the API or of the user.
        presumed = not deployment.is_known and (responses or options.wants_images)
        return bool(deployment.info.get("supports_vision", presumed))

    def takes_pdf(deployment: Deployment) -> bool:
        # The Responses API reads a PDF with any model that sees images.
        return bool(deployment.info.get("supports_pdf_input", responses and sees(deployment)))

    megabytes, pages = _pdf_limits(deployments)
    return Delivery(
        api="responses" if responses else "chat",
        pdf=all(map(takes_pdf, deployments)) if options.send == "auto" else options.send == "pdf",
        images=all(map(sees, deployments)),
        paper_first=options.api == "auto"
        and not responses
        and all(d.is_claude for d in deployments),
        most_pdf_mb=megabytes,
        most_pdf_pages=pages,
    )


def _pdf_limits(deployments: Sequence[Deployment]) -> tuple[int | None, int | None]:
    """The megabytes and the pages that all of them take in one request, where that is known."""
    megabytes, pages = [], []
    for deployment in deployments:
        if not (context := deployment.info.get("max_input_tokens")):
            return None, None
        if deployment.is_openai:
            megabytes.append(_OPENAI_PDF_MB)
        elif deployment.provider == "anthropic":
            megabytes.append(_CLAUDE_PDF_MB)
            is_long = context > _CLAUDE_USUAL_CONTEXT
            pages.append(_CLAUDE_PAGES_IN_A_LONG_CONTEXT if is_long else _CLAUDE_PAGES)
    return min(megabytes, default=None), min(pages, default=None)
