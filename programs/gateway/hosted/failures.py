"""Sorts litellm's exceptions: worth a retry, a refusal of one request, or the end of the run."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress

import httpx
import litellm

from chembase.errors import ProviderError
from chembase.secrets import redacted
from programs.gateway.calls import (
    Call,
    Filtered,
    NoCapacity,
    Rejected,
    Reply,
    TimedOut,
    TransientFailure,
)
from programs.gateway.hosted.deployment import Deployment
from programs.gateway.hosted.facts import retirement
from programs.gateway.hosted.protocols import Blocked
from programs.gateway.waiting import is_transient, wait_asked

_OUT_OF_CREDIT = re.compile(
    r"insufficient_quota|credit[ _]balance|(?:spend|usage)_limit_(?:exceeded|reached)"
    r"|reached your (?:\w+ ){0,3}usage limits|budget_exceeded|budget has been exceeded",
    re.I,
)
# Google words a limit on the minute so too, and then says when to retry.
_OVER_QUOTA = re.compile(r"exceeded your current quota(?!.*(?:retry|PerMinute))", re.I | re.S)
_DAILY_QUOTA = re.compile(r"quotaId\W+[\w-]*PerDay")
_RETRY_DELAY = re.compile(r"retryDelay\W+(\d+(?:\.\d+)?)s")
_FILTER = re.compile(
    r"\b(?:bio|cyber)_policy|invalid_prompt|content[ _]?(?:filter|policy|management policy)"
    r"|ResponsibleAIPolicy|output blocked|flagged|moderation|guardrail",
    re.I,
)
_TOO_LONG = re.compile(r"context[ _](?:window|length|size)|prompt is too long", re.I)
# OpenAI says so in a 429 if one request is larger than the account may send in a minute.
_TOO_LARGE = re.compile(r"request[ _]too[ _]large", re.I)
_NO_CAPACITY = re.compile(r"resource[ _]unavailable|capacity", re.I)
_LITELLM_PREFIX = re.compile(r"^(?:(?:litellm\.)?\w+(?:Error|Timeout): )*(?:\w+Exception - )?")
_FIELD = re.compile(r'"(message|code)":\s*("(?:[^"\\]|\\.)*")')
_LOST = (httpx.ReadError, httpx.RemoteProtocolError, ConnectionError)
# A connection that is lost sooner was most often a stale one, and no work had begun.
_SECONDS_OF_WORK = 30
# No tokenizer makes so few tokens of a paper, and no server keeps fewer of a request.
_MOST_CHARS_A_TOKEN, _LEAST_KEPT = 7, 1024


def classify(
    error: Exception, subject: str, deployment: Deployment, seconds: float = 0
) -> ProviderError:
    """`subject` names the model, and the paper if there is one. The call took `seconds`."""
    # litellm's own message may leave out the error's code, or be empty.
    details = " ".join(map(_details, _causes(error)))
    own = _LITELLM_PREFIX.sub("", str(error)).strip()
    said = " ".join(redacted(_readable(own or details), deployment.secrets).split())[:300]
    whole = f"{own} {details}"
    # It gives the status 422, and no message, to a success whose body holds an error.
    status = getattr(error, "status_code", None)
    status = None if status == 422 and not own else status
    # A filter may answer with any status, but a filter's own outage is no verdict.
    is_a_verdict = status not in (401, 404, 429, 502, 503, 504)
    if isinstance(error, Blocked | litellm.ContentPolicyViolationError) or (
        is_a_verdict and _FILTER.search(whole)
    ):
        return Filtered(
            f"{subject}: refused by the provider's content filter ({said}).",
            fix="Filters also stop harmless papers. Another provider's model may read this one.",
        )
    if lasting := _lasting(status, whole, subject, said, deployment):
        return lasting
    if isinstance(error, litellm.ContextWindowExceededError) or _TOO_LONG.search(whole):
        return _too_long(subject, said, deployment)
    if status == 413 or _TOO_LARGE.search(whole):
        return Rejected(
            f"{subject}: the request is too large for the provider or the account ({said}).",
            fix="send=text makes it smaller.",
        )
    cause, wait = f"{subject}: {said or type(error).__name__}", _wait(error, whole)
    if _was_given_up(error, seconds):
        return TimedOut(f"{cause}. It may be billed. A larger timeout= waits longer", overrun=True)
    is_full = status == 503 or (status == 429 and _NO_CAPACITY.search(whole))
    if deployment.tier == "flex" and is_full:
        return NoCapacity(
            f"{subject}: the flex tier has no capacity ({said}), which costs nothing. "
            "service_tier=standard goes on at the full price",
            wait,
        )
    # A success whose body cannot be read is most often a proxy's page, or was cut short.
    if status is None or status < 300 or is_transient(status):
        overrun = status in (408, 429) or "rate_limit_exceeded" in whole
        return TransientFailure(cause, wait, overrun=overrun)
    return Rejected(
        f"{subject}: the request was rejected (HTTP {status}: {said}).",
        fix="docs/providers.md has the settings that shape it: api, send, reasoning_effort, "
        "temperature and max_tokens.",
    )


def check_all_was_read(call: Call, reply: Reply, subject: str, deployment: Deployment) -> None:
    """A server of one's own may drop the start of a long request, and answer all the same."""
    if call.embeds or (deployment.is_known and not deployment.is_ollama):
        return
    sent = sum(len(" ".join(message.text.split())) for message in call.messages)
    if _LEAST_KEPT <= reply.input_tokens < sent / _MOST_CHARS_A_TOKEN:
        said = f"the server read only {reply.input_tokens:,} tokens of {sent:,} characters"
        failure = _too_long(subject, said, deployment)
        failure.usd = reply.usd or 0.0
        raise failure


def _too_long(subject: str, said: str, deployment: Deployment) -> Rejected:
    fix = "Choose a model with a longer context, or try send=text."
    if not deployment.is_known or deployment.is_ollama:
        fix = "Give the server a longer context (Ollama's is num_ctx), or choose another model."
    return Rejected(f"{subject}: the request is too long for the model ({said}).", fix=fix)


def _lasting(
    status: int | None, whole: str, subject: str, said: str, deployment: Deployment
) -> ProviderError | None:
    """A failure that every other call would meet too."""
    if status in (401, 403):
        return ProviderError(
            f"{subject}: the key was refused (HTTP {status}: {said}).",
            fix="Check the key and what it may use.",
        )
    if _DAILY_QUOTA.search(whole):
        return ProviderError(
            f"{subject}: the account's quota for the day is used up ({said}).",
            fix="Go on tomorrow, or raise the quota. The replies so far are stored.",
        )
    if status == 402 or _OUT_OF_CREDIT.search(whole) or _OVER_QUOTA.search(whole):
        return ProviderError(
            f"{subject}: the account's quota is used up ({said}).",
            fix="Add credit or raise its limit.",
        )
    if status in (404, 410) or re.search("model_not_found|ModelDeprecated", whole):
        fix = "Check model= and api_base=. A server without the Responses API needs api=chat."
        if (retired := retirement(deployment.info)) and retired.is_past:
            fix = retired.warning(deployment.model)
        return ProviderError(f"{subject}: not found (HTTP {status}: {said}).", fix=fix)
    return None


def _readable(text: str) -> str:
    """The message and the code of an error, where litellm quotes its whole body."""
    with suppress(ValueError, SyntaxError):
        if text.startswith(("b'", 'b"')):  # A stream's error comes as bytes.
            text = ast.literal_eval(text).decode()
        fields = {name: json.loads(value) for name, value in reversed(_FIELD.findall(text))}
        if message := fields.get("message"):
            return f"{message} ({fields['code']})" if "code" in fields else str(message)
    return text


def _wait(error: Exception, whole: str) -> float | None:
    """Google gives it in the body."""
    asked = wait_asked(getattr(error, "litellm_response_headers", None) or {})
    delay = _RETRY_DELAY.search(whole)
    return float(delay[1]) if asked is None and delay else asked


def _was_given_up(error: Exception, seconds: float) -> bool:
    """Whether the provider had the request, and may have gone on with it."""
    chain = [error, *_causes(error)]
    if any(isinstance(each, httpx.ConnectTimeout | httpx.ConnectError) for each in chain):
        return False
    kinds = (TimeoutError, httpx.ReadTimeout, *(_LOST if seconds > _SECONDS_OF_WORK else ()))
    return any(isinstance(each, kinds) for each in chain)


def _causes(error: BaseException) -> Iterator[BaseException]:
    """The exceptions that litellm has wrapped."""
    seen = {id(error)}
    while (inner := error.__cause__ or error.__context__) and id(inner) not in seen:
        seen.add(id(inner))
        yield (error := inner)


def _details(error: BaseException) -> str:
    return str(getattr(error, "body", None) or getattr(error, "message", ""))
