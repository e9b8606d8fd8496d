"""Replies that come later: the backends that give them, and the requests that a run waits for."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from chembase.errors import OpenRequest, RepliesPending
from programs.gateway.calls import Call, Halt, Reply, cause_of


@dataclass(frozen=True)
class Delivered:
    """A reply that has only now come, and been paid for."""

    reply: Reply


@runtime_checkable
class DeferredBackend(Protocol):
    """A backend that takes a wave of requests, and has the replies when a later run asks again.

    It keeps its replies itself: the gateway neither stores nor pays for them.
    """

    def collect(self, call: Call) -> Reply | Delivered | OpenRequest:
        """The reply if it has come. This submits nothing."""

    def submit(self, calls: Sequence[Call]) -> None:
        """Sends the calls that were still open when the run ended."""

    def pending(self, requests: Sequence[OpenRequest]) -> RepliesPending:
        """Tells the user what is waited for."""


@dataclass
class _Open:
    backend: DeferredBackend
    call: Call
    request: OpenRequest
    askers: int = 0


class OpenRequests:
    """The open requests of one gateway, by key."""

    def __init__(self, on_withdrawal: Callable[[str], None]) -> None:
        self._open: dict[str, _Open] = {}
        self._on_withdrawal = on_withdrawal
        self._lock = threading.Lock()

    def join(self, key: str, backend: DeferredBackend, call: Call, request: OpenRequest) -> "Wait":
        with self._lock:
            self._open.setdefault(key, _Open(backend, call, request)).askers += 1
        return Wait(self, [key])

    def leave(self, key: str) -> None:
        with self._lock:
            self._open[key].askers -= 1
            if not self._open[key].askers:
                del self._open[key]
                self._on_withdrawal(key)

    def submit(self) -> None:
        by_backend: dict[DeferredBackend, list[Call]] = {}
        for each in self._listed():
            by_backend.setdefault(each.backend, []).append(each.call)
        for backend, calls in by_backend.items():
            backend.submit(calls)

    def pending(self) -> RepliesPending:
        if not (listed := self._listed()):
            return RepliesPending("No request is open.")
        return listed[0].backend.pending([each.request for each in listed])

    def _listed(self) -> list[_Open]:
        with self._lock:
            return sorted(self._open.values(), key=lambda each: each.request.request)


class Wait(RepliesPending):
    """A job's wait for its replies. It tells of the whole wave, later requests included."""

    def __init__(self, requests: OpenRequests, keys: list[str]) -> None:
        self._all, self._keys = requests, keys

    def __getattr__(self, name: str) -> Any:
        if name in ("cause", "fix", "requests"):
            return getattr(self._all.pending(), name)
        raise AttributeError(name)

    def __str__(self) -> str:
        return str(self._all.pending())

    def __reduce__(self) -> Any:
        return self._all.pending().__reduce__()

    def absorb(self, other: "Wait") -> None:
        """Takes over the requests of another job, so that they can be withdrawn together."""
        if other is not self and other._all is self._all:
            self._keys, other._keys = [*self._keys, *other._keys], []

    def withdraw(self) -> None:
        """The job is given up, so its requests are not sent, unless another job waits for them."""
        while self._keys:
            self._all.leave(self._keys.pop())


@contextmanager
def one_wave() -> Iterator[Callable[..., Any]]:
    """Gives `attempt(work, *arguments)`, for jobs that do not depend on each other.

    A job whose reply is pending returns None, so that the others still ask for theirs. The wait is
    raised when the block ends, as it came: bare or in a `Halt`. If the block fails instead, the
    jobs' requests are withdrawn.
    """
    pending: list[BaseException] = []

    def attempt(work: Callable[..., Any], *arguments: Any, **named: Any) -> Any:
        try:
            return work(*arguments, **named)
        except (RepliesPending, Halt) as error:
            if not isinstance(cause_of(error), RepliesPending):
                raise
            pending.append(error)

    def waits() -> list[Wait]:
        return [cause for cause in map(cause_of, pending) if isinstance(cause, Wait)]

    try:
        yield attempt
    except BaseException:
        for each in waits():
            each.withdraw()
        raise
    if pending:
        if isinstance(last := cause_of(pending[-1]), Wait):
            for each in waits():
                last.absorb(each)
        raise pending[-1]
