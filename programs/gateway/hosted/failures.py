"""Sorts litellm's exceptions into those worth a retry and those that end the run."""

import re
from collections.abc import Iterable, Iterator

import litellm

from chembase.errors import ProviderError
from chembase.secrets import redacted
from programs.gateway.calls import NoCapacity, Rejected, Tier, TransientFailure
from programs.gateway.waiting import is_transient, wait_asked

_OUT_OF_CREDIT = re.compile(
    r"insufficient_quota|credit[ _]balance|(?:spend|usage)_limit_(?:exceeded|reached)"
    r"|reached your (?:\w+ ){0,3}usage limits",
    re.I,
)
# Google words a limit on the minute so too, and then says when to retry.
_OVER_QUOTA = re.compile(r"exceeded your current quota(?!.*retry)", re.I | re.S)
_TOO_LONG = re.compile(r"context[ _](?:window|length)|prompt is too long", re.I)
# OpenAI says so in a 429 if one request is larger than the account may send in a minute.
_TOO_LARGE = re.compile(r"request[ _]too[ _]large", re.I)
_NO_CAPACITY = re.compile(r"resource[ _]unavailable|capacity", re.I)
_LITELLM_PREFIX = re.compile(r"^(?:(?:litellm\.)?\w+(?:Error|Timeout): )*(?:\w+Exception - )?")


def classify(error: Exception, subject: str, secrets: Iterable[str], tier: Tier) -> ProviderError:
    """`subject` names the model, and the paper if there is one."""
    # litellm's own message may leave out the error's code, or be empty.
    details = " ".join(_details(error))
    own = _LITELLM_PREFIX.sub("", str(error)).strip()
    said = " ".join(redacted(own or details, secrets).split())[:300]
    whole = f"{own} {details}"
    # It gives the status 422, and no message, to a success whose body holds an error.
    status = getattr(error, "status_code", None)
    status = None if status == 422 and not own else status
    headers = getattr(error, "litellm_response_headers", None) or {}
    if status in (401, 403):
        return ProviderError(
            f"{subject}: the key was refused (HTTP {status}: {said}).",
            fix="Check the key and what it may use.",
        )
    if status == 402 or _OUT_OF_CREDIT.search(whole) or _OVER_QUOTA.search(whole):
        return ProviderError(
            f"{subject}: the account's quota is used up ({said}).",
            fix="Add credit or raise its limit.",
        )
    if isinstance(error, litellm.ContextWindowExceededError) or _TOO_LONG.search(said):
        return Rejected(
            f"{subject}: the request is too long for the model ({said}).",
            fix="Choose a model with a longer context, or try send=text.",
        )
    if status == 413 or _TOO_LARGE.search(whole):
        return Rejected(
            f"{subject}: the request is too large for the provider or the account ({said}).",
            fix="send=text makes it smaller.",
        )
    if status == 404:
        return ProviderError(
            f"{subject}: not found (HTTP 404: {said}).",
            fix="Check model= and api_base=. A server without the Responses API needs api=chat.",
        )
    if tier == "flex" and (status == 503 or (status == 429 and _NO_CAPACITY.search(whole))):
        return NoCapacity(
            f"{subject}: the flex tier has no capacity ({said}), which costs nothing. "
            "service_tier=standard goes on at the full price",
            wait_asked(headers),
        )
    # A success whose body cannot be read is most often a proxy's page, or was cut short.
    if status is None or status < 300 or is_transient(status):
        timed_out = isinstance(error, TimeoutError | litellm.Timeout)
        return TransientFailure(
            f"{subject}: {said or type(error).__name__}",
            wait_asked(headers),
            overrun=timed_out or status in (408, 429) or "rate_limit_exceeded" in whole,
        )
    return Rejected(
        f"{subject}: the request was rejected (HTTP {status}: {said}).",
        fix="docs/providers.md has the settings that shape it: api, send, reasoning_effort, "
        "temperature and max_tokens. If it is this paper that the provider refuses, move its gold "
        "file out of gold/ and start a new run, which reuses the stored replies.",
    )


def _details(error: BaseException) -> Iterator[str]:
    """From the exceptions that litellm has wrapped."""
    while inner := error.__context__:
        yield str(getattr(inner, "body", None) or getattr(inner, "message", ""))
        error = inner
