"""Reads a litellm config with the files that it includes, and judges the keys that are not used.

Most of a config is for litellm's proxy. Such a key is named as ignored, or refused if a paper could
go elsewhere without it, or go without a check that the file asks for.
"""

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from chembase.errors import InputError
from chembase.files import read_yaml

_ADDRESS = re.compile(r"https?://", re.I)
_STEERS = re.compile(
    r"api_?base|base_?url|endpoint|proxy|region|location|project|residency|alias|tag_filter"
    r"|routing_group|custom_provider|guardrail|polic(y|ies)|plugin|_router_",
    re.I,
)
# These serve the proxy's own upkeep, or could only send a paper to further places.
_HARMLESS = re.compile(
    r"fallback|retry|allowed_fails|callback|cache|redis|database|alert|health|spend|^mcp_"
    r"|^search_tools|^vector_store|pass_through|^proxy_(batch|budget|base)|^x-"
    r"|langfuse|langsmith|otel|slack|arize|datadog|^dd_|sentry|prometheus|helicone|posthog",
    re.I,
)
# A callback of the user's own, or a guardrail's, may rewrite or stop a request.
_GUARDING_CALLBACK = re.compile(r"\.|presidio|guard|moderation|secrets|banned|blocked|injection")


def read_config(path: Path) -> dict[str, Any]:
    """As litellm merges it: an included list extends one, and any other value replaces it."""
    merged: dict[str, Any] = {}
    waiting, seen = [path], set()
    while waiting:
        if (file := waiting.pop(0)).resolve() in seen:
            continue
        seen.add(file.resolve())
        content = read_yaml(file)
        if not isinstance(content, dict):
            raise InputError(f"{file}: expected an object with named keys at the top.")
        included = content.pop("include", None) or []
        if not isinstance(included, list) or not all(isinstance(n, str) for n in included):
            raise InputError(f"{file}: include is not a list of files.")
        waiting += [file.parent / name for name in included]
        for key, value in content.items():
            if isinstance(value, list) and isinstance(merged.get(key), list):
                merged[key] = [*merged[key], *value]
            elif value is not None:
                merged[key] = value
    return merged


def ignored_keys(
    unused: Mapping[Any, Any],
    section: str,
    path: Path,
    *,
    honoured: Iterable[str] = (),
    used_addresses: Iterable[str] = (),
) -> list[str]:
    """The full names of the `unused` keys of a section. Raises if one cannot safely be ignored."""
    names = []
    for key, value in unused.items():
        name = f"{section}.{key}".lstrip(".")
        names.append(name)
        if meant := difflib.get_close_matches(str(key), list(honoured), n=1, cutoff=0.85):
            raise InputError(f"{path}: {name} is not a key.", fix=f"Did you mean {meant[0]}?")
        if value and _could_steer(str(key), value, set(used_addresses)):
            raise refusal(path, name)
    return names


def refusal(path: Path, name: str) -> InputError:
    return InputError(
        f"{path}: chemprompt cannot honour {name}, and to ignore it could change where papers go.",
        fix="Give an address as api_base under a model's litellm_params, and export any other "
        "variable in the shell. Or start litellm's proxy with this file, and use "
        "model=litellm_proxy/<name> api_base=<its URL> without models=.",
    )


def addresses(value: object) -> set[str]:
    """The URLs in a value, at any depth."""
    return {text for text in _texts(value) if _ADDRESS.match(text)}


def _could_steer(key: str, value: object, used_addresses: set[str]) -> bool:
    if key == "callbacks":
        return any(map(_GUARDING_CALLBACK.search, _texts(value)))
    if _HARMLESS.search(key):
        return False
    # A key that only holds a YAML anchor has the addresses that the entries have.
    return bool(_STEERS.search(key) or addresses(value) - used_addresses)


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)
