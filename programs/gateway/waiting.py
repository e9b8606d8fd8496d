"""How long to wait for a server, and before trying it again."""

import random
import re
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from typing import TypeVar

from chembase.retry_after import retry_after
from programs.gateway.calls import Pause, TransientFailure

T = TypeVar("T")

LONGEST_WAIT = 600.0
_LONGEST_BACKOFF = 120.0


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
    number = counted = 0
    while True:
        number += 1
        try:
            return attempt(), number
        except TransientFailure as failure:
            cause, seconds = failure.cause, failure.retry_after
            counted += failure.uses_a_retry
        if seconds is not None and seconds > LONGEST_WAIT:  # Sooner, it would be refused again.
            raise TransientFailure(f"{cause} (it asks for a wait of {seconds:,.0f} s)")
        if counted > retries:
            raise TransientFailure(f"{cause} (attempt {number} of {number})")
        if seconds is None:
            seconds = min(2 ** max(counted - 1, 0), _LONGEST_BACKOFF) * random.uniform(0.5, 1.0)
        pause(seconds)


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
