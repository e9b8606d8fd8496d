"""How long to wait for a server, and before trying it again."""

import re
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from typing import TypeVar

from chembase.retries import Backoff, Setback, retried, retry_after
from programs.gateway.calls import NoCapacity, Pause, TimedOut, TransientFailure

T = TypeVar("T")

LONGEST_WAIT = 600.0
# About half an hour in all.
_FOR_CAPACITY = Backoff(24, LONGEST_WAIT, first=5, jitter=0.5)


def is_transient(status: int) -> bool:
    return status in (408, 409, 429) or status >= 500


def wait_asked(headers: Mapping[str, str]) -> float | None:
    """The seconds that a server asks for. It may give them as a number or as a date."""
    values = {name.lower(): str(value).strip() for name, value in headers.items()}
    if re.fullmatch(r"\d+(\.\d+)?", values.get("retry-after-ms", "")):
        return float(values["retry-after-ms"]) / 1000
    return retry_after(values.get("retry-after"))


def with_retries(attempt: Callable[[], T], retries: int, pause: Pause) -> tuple[T, int]:
    """The result, and the number of attempts that it took."""
    backoff, number = Backoff(retries, LONGEST_WAIT, jitter=0.5), 0

    # Each of these may be billed in full, and a reply that took too long once will do so again.
    after_timeout = Backoff(min(retries, 1), LONGEST_WAIT, first=2, jitter=0.5)

    def counted() -> T:
        nonlocal number
        number += 1
        return attempt()

    def setback_in(outcome: object) -> Setback | None:
        if isinstance(outcome, TimedOut):
            return Setback(after_timeout, uses_a_retry=outcome.uses_a_retry)
        if isinstance(outcome, NoCapacity) and retries:
            return Setback(_FOR_CAPACITY, outcome.retry_after)
        if isinstance(outcome, TransientFailure):
            return Setback(backoff, outcome.retry_after, outcome.uses_a_retry)
        return None

    try:
        return retried(counted, setback_in, pause), number
    except TransientFailure as failure:
        kind, cause, asked = type(failure), failure.cause, failure.retry_after
    if backoff.is_too_long(asked):
        raise kind(f"{cause} (it asks for a wait of {asked:,.0f} s)")
    raise kind(f"{cause} (attempt {number} of {number})")


def before_deadline(request: Callable[[], T], timeout: float) -> T:
    """A socket's timeout limits each silence, so a server that trickles bytes would never meet it.

    The whole request gets twice as long, and is then left behind.
    """
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(request())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    if not wait([outcome], min(2 * timeout, threading.TIMEOUT_MAX)).done:
        raise TimeoutError(f"the request timed out after {2 * timeout:g} s")
    return outcome.result()
