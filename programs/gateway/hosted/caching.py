"""Marks the part of a request that a provider should keep in its prompt cache.

A write costs a quarter more than plain input and a read a tenth or less, so a prefix is marked
only if another call will open with it. A mark changes neither the reply nor its key in the store.
"""

from typing import Any

from programs.gateway.calls import Call
from programs.gateway.hosted.deployment import CACHE_WRITE_PRICE, Deployment

Marks = dict[tuple[int, int], dict[str, Any]]
"""Fields to add to a part, by the index of its message and its own."""


def cache_params(call: Call, deployment: Deployment) -> dict[str, Any]:
    """The fields of the request that steer OpenAI's cache."""
    params: dict[str, Any] = {}
    info, provider = deployment.info, deployment.provider
    routes_by_key = provider == "openai" or (provider == "azure" and CACHE_WRITE_PRICE in info)
    if routes_by_key and call.label.publication and info.get("supports_prompt_caching"):
        params["prompt_cache_key"] = call.prefix_key
    if _takes_breakpoints(deployment):
        # Its own breakpoint lies after the task, so each changed page would pay for a new write.
        params["prompt_cache_options"] = {"mode": "explicit"}
    return params


def cache_marks(call: Call, deployment: Deployment, *, reads_once: bool) -> Marks:
    """Marks what leads the request: the paper, or else the page's system part."""
    if _takes_breakpoints(deployment):
        mark = {"prompt_cache_breakpoint": {"mode": "explicit"}}
    elif deployment.is_claude and deployment.info.get("supports_prompt_caching"):
        mark = {"cache_control": {"type": "ephemeral"}}
    else:
        return {}
    if not call.label.publication:
        return {}
    first = call.messages[0]
    if first.role == "system":
        return {(0, len(first.parts) - 1): mark}
    end_of_paper = len(first.parts) - 2  # The task follows it.
    return {} if reads_once or end_of_paper < 0 else {(0, end_of_paper): mark}


def _takes_breakpoints(deployment: Deployment) -> bool:
    """From GPT-5.6 on. Earlier models reject one, and cache every prefix at no charge."""
    return deployment.is_openai and bool(deployment.info.get("supports_prompt_cache_breakpoint"))
