"""What a provider wants in a request, and the limits that it sets on one.

None of this is part of a stored reply's key, which holds only what the user chose.
"""

from collections.abc import Sequence
from typing import Any

from programs.gateway.calls import Call
from programs.gateway.hosted.caching import cache_params
from programs.gateway.hosted.deployment import OUTPUT_LIMITS, Deployment

_OPENAI_PDF_MB = 50
# Anthropic takes requests of 32 MB, and base64 adds a third.
_CLAUDE_PDF_MB = 24
_CLAUDE_USUAL_CONTEXT = 200_000
_CLAUDE_PAGES, _CLAUDE_PAGES_IN_A_LONG_CONTEXT = 100, 600
_CLAUDE_MOST_TEMPERATURE = 1.0
# litellm's thinking budget for each effort. A reply's limit must lie above it.
_CLAUDE_THINKING = {
    "minimal": 1024, "low": 1024, "medium": 2048, "high": 4096, "xhigh": 8192, "max": 16384,
}  # fmt: skip


def request_params(
    call: Call, deployment: Deployment, chosen: dict[str, Any], api: str, output_cap: int | None
) -> dict[str, Any]:
    """For litellm. `chosen` holds the settings, which go before those of the user's file."""
    params = cache_params(call, deployment) | deployment.params | chosen
    params = {name: value for name, value in params.items() if name not in OUTPUT_LIMITS}
    limit = output_cap or chosen.get("max_tokens") or deployment.output_limit
    if deployment.is_claude and not call.embeds:
        # It needs a limit. With thinking, litellm's own leaves 4,096 tokens for the answer.
        limit = limit or deployment.info.get("max_output_tokens")
        if call.temperature is not None and "temperature" in params:  # A proposer may want more.
            params["temperature"] = min(params["temperature"], _CLAUDE_MOST_TEMPERATURE)
    if api == "responses" and deployment.is_openai and not call.embeds:
        params.setdefault("store", False)  # Or the provider keeps the paper for 30 days.
    if deployment.tier == "flex":
        params["service_tier"] = "flex"
        if deployment.provider == "azure" and api == "chat":  # litellm would refuse it.
            params.setdefault("allowed_openai_params", ["service_tier"])
    return params | ({"max_tokens": limit} if limit else {}) | {"max_retries": 0, "num_retries": 0}


def thinking_tokens(deployment: Deployment, effort: str | None) -> int:
    """Those that Claude sets aside out of the limit on its reply."""
    if not deployment.is_claude:
        return 0
    own = (deployment.params.get("thinking") or {}).get("budget_tokens")
    return int(own or _CLAUDE_THINKING.get(effort or "", 0))


def pdf_limits(deployments: Sequence[Deployment]) -> tuple[int | None, int | None]:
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
