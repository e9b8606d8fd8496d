"""The one retry policy: back off, obey Retry-After, and give up rather than ask too soon."""

import random
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Backoff:
    """How often one kind of failure is tried again, and after how many seconds."""

    retries: int
    longest_asked: float
    """A server that asks for a longer wait is not tried again. Sooner, it would refuse again."""
    first: float = 1
    factor: float = 2
    longest: float = 120
    jitter: float = 0
    """The share of each wait that chance may take off."""

    def seconds(self, failures: int) -> float:
        usual = min(self.first * self.factor ** min(max(failures - 1, 0), 64), self.longest)
        return usual * random.uniform(1 - self.jitter, 1)

    def is_too_long(self, asked: float | None) -> bool:
        return asked is not None and asked > self.longest_asked


@dataclass(frozen=True)
class Setback:
    """A failure that may pass."""

    backoff: Backoff
    asked: float | None = None
    """The seconds that the server asks to be left alone."""
    uses_a_retry: bool = True


def retried(
    attempt: Callable[[], T],
    setback_in: Callable[[T | BaseException], Setback | None],
    sleep: Callable[[float], None],
) -> T:
    """Repeats `attempt` while its result or error is a setback, and returns or raises the last."""
    from tenacity import Retrying

    setbacks: list[Setback] = []
    failures: Counter[Backoff] = Counter()

    def is_setback(state: Any) -> bool:
        if found := setback_in(state.outcome.exception() or state.outcome.result()):
            setbacks.append(found)
            failures[found.backoff] += found.uses_a_retry
        return found is not None

    def wait(state: Any) -> float:
        last = setbacks[-1]
        return last.backoff.seconds(failures[last.backoff]) if last.asked is None else last.asked

    def stop(state: Any) -> bool:
        last = setbacks[-1]
        return failures[last.backoff] > last.backoff.retries or last.backoff.is_too_long(last.asked)

    def give_up(state: Any) -> Any:
        return state.outcome.result()

    policy = Retrying(sleep, stop=stop, wait=wait, retry=is_setback, retry_error_callback=give_up)
    return policy(attempt)


def retry_after(header: str | None) -> float | None:
    """The seconds to wait, whether given as such or as a date. None if it asks for none."""
    text = (header or "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text):
        return float(text)
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    left = (moment - datetime.now(UTC)).total_seconds()
    return left if left > 0 else None  # The clocks may differ, so that is no leave to hurry.
