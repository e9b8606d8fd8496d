"""The order in which the jobs of one wave get at the money, whichever thread is faster."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

_of_thread = threading.local()


class Queue:
    """The jobs of one wave, by number."""

    def __init__(self) -> None:
        self.kept_usd: float | None = None
        """The money that the wave must leave. Its first call fixes that for all."""
        self.is_spent = False
        """Whether the money has run out, so that no later and cheaper call slips through."""
        self._passed: set[int] = set()
        self._next = 0
        self._changed = threading.Condition()

    def wait_for(self, number: int) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._next >= number)

    def let_pass(self, number: int) -> None:
        with self._changed:
            self._passed.add(number)
            while self._next in self._passed:
                self._next += 1
            self._changed.notify_all()


@dataclass(frozen=True)
class Turn:
    """A job's place in its queue."""

    queue: Queue
    number: int = 0

    def wait(self) -> None:
        """Returns when each earlier job has its money, or needs none."""
        self.queue.wait_for(self.number)

    def end(self) -> None:
        self.queue.let_pass(self.number)

    @contextmanager
    def taken(self) -> Iterator[None]:
        """Makes it the turn of this thread's calls."""
        _of_thread.turn = self
        try:
            yield
        finally:
            _of_thread.turn = None


def current_turn() -> Turn:
    """A call outside any wave is first in a queue of its own."""
    return getattr(_of_thread, "turn", None) or Turn(Queue())
