"""Keeps keys and passwords out of everything that is shown or stored."""

import base64
import json
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import is_dataclass, replace
from typing import Any, TypeVar, cast
from urllib.parse import quote, unquote

T = TypeVar("T")

_MASK = "***"
_SECRET_VARIABLE = re.compile(r"(?:KEY|TOKEN|SECRET|PASSWORD)$")
# A password that is not escaped may hold @ or /. Digits after the colon are a port.
_USER = re.compile(r"(?<=://)(?:[^/\s]+|[^/\s:@]+:(?!\d+[/?#])\S{1,200})(?=@)")
_QUERY = re.compile(
    r"((?:(?<!inchi)key|token|secret|password|signature|[?&](?:pwd|sig|code|auth))=)"
    r"(?!value\b|lambda\b)[^&\s]*[^&\s:,.;)'\"]",  # Punctuation at the end belongs to the sentence.
    re.I,
)
_IN_IDENTITY = re.compile(r"(?<=://)[^/@\s]+(?=@)|(?:(?<=key=)|(?<=token=))[^&\s]+", re.I)
# Anything shorter is a placeholder such as "x", and would blank out ordinary words.
_SHORTEST_SECRET = 8
# A variable such as SORT_KEY may hold an ordinary word, and a result must keep those.
_SHORTEST_SURE_SECRET = 16

_remembered: set[str] = set()


def remember(secrets: Iterable[str]) -> None:
    """From now on this process masks these too, however a message escapes them."""
    for secret in map(str.strip, secrets):
        if len(secret) >= _SHORTEST_SECRET:
            escaped = quote(secret, safe="", errors="replace"), json.dumps(secret)[1:-1]
            _remembered.update((secret, repr(secret)[1:-1], *escaped))


def secrets_in(url: str) -> list[str]:
    """The password and keys in a URL, also as a server would receive them."""
    found = [match[0].removeprefix(match[1]) for match in _QUERY.finditer(url)]
    for user in _USER.findall(url):
        name, _, password = user.partition(":")
        found += [password, basic_credentials(user)]
        if not password and len(name) >= _SHORTEST_SURE_SECRET:  # A token, and not a login.
            found.append(name)
    return [*found, *map(unquote, found)]


def basic_credentials(user: str) -> str:
    """What HTTP's Basic scheme sends for the `name:password` of a URL."""
    name, _, password = user.partition(":")
    return base64.b64encode(unquote(f"{name}:{password}").encode(errors="replace")).decode()


def redacted(text: str, secrets: Iterable[str] = ()) -> str:
    """For a message or a setting. It also masks what only looks like a secret in a URL."""
    text = _masked(text, _longest_first([*_in_environment(), *_remembered.copy(), *secrets]))
    return _QUERY.sub(rf"\1{_MASK}", _USER.sub(_MASK, text))


def without_known_secrets(content: T) -> T:
    """For a reply or a result, in which nothing else may change.

    `content` is a text, or holds texts in dictionaries, lists, tuples and dataclasses.
    """
    sure = [value for value in _in_environment() if len(value) >= _SHORTEST_SURE_SECRET]
    secrets = _longest_first([*sure, *_remembered.copy()])

    def clean(value: Any) -> Any:
        if isinstance(value, str):
            return _masked(value, secrets)
        if isinstance(value, dict):
            return {key: clean(inner) for key, inner in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(map(clean, value))
        if is_dataclass(value) and not isinstance(value, type):
            return replace(value, **clean(vars(value)))
        return value

    return cast(T, clean(content)) if secrets else content


def masked_keys(settings: Mapping[str, object]) -> list[str]:
    """Those among stored settings that held a secret, and so have to be given again."""
    return [key for key, value in settings.items() if _MASK in str(value)]


def as_identity(value: str) -> str:
    """A setting as it enters the key of a stored reply. A change here would lose those replies."""
    return _IN_IDENTITY.sub(_MASK, _masked(value, _longest_first(_in_environment())))


def _in_environment() -> list[str]:
    return [os.environ.get(name, "") for name in os.environ if _SECRET_VARIABLE.search(name)]


def _longest_first(secrets: Iterable[str]) -> list[str]:
    long_enough = {secret for secret in map(str.strip, secrets) if len(secret) >= _SHORTEST_SECRET}
    return sorted(long_enough, key=len, reverse=True)


def _masked(text: str, secrets: Iterable[str]) -> str:
    for secret in secrets:
        text = text.replace(secret, _MASK)
    return text
