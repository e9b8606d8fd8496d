"""Limits the calls in flight to one model, and lowers that limit when the provider is overrun."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from programs.gateway.calls import TransientFailure

NARROWEST = 4


class Throttle:
    """Halves the calls in flight at a rate limit or a timeout, down to `NARROWEST`.

    A call is judged by the most that were in flight beside it, since refusals come in bursts and
    the last of them finds few left. One burst halves the limit once.
    """

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._peaks: dict[object, int] = {}
        self._changed = threading.Condition()

    @contextmanager
    def slot(self) -> Iterator[None]:
        call = object()
        with self._changed:
            self._changed.wait_for(lambda: len(self._peaks) < self._limit)
            limit, in_flight = self._limit, len(self._peaks) + 1
            self._peaks = {c: max(n, in_flight) for c, n in (self._peaks | {call: 0}).items()}
        try:
            yield
        except TransientFailure as failure:
            with self._changed:
                if failure.overrun and self._peaks[call] > NARROWEST:
                    failure.uses_a_retry = False
                    if self._limit == limit:
                        self._limit = max(self._peaks[call] // 2, NARROWEST)
            raise
        finally:
            with self._changed:
                del self._peaks[call]
                self._changed.notify_all()
