"""Replies that come later: the backends that give them, and the requests that a run waits for."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from programs.gateway.calls import Call, Reply
from topics.errors import OpenRequest, RepliesPending


@runtime_checkable
class DeferredBackend(Protocol):
    """A backend that takes a wave of requests, and has the replies when a later run asks again.

    It keeps its replies itself, so the reply store is not used.
    """

    def collect(self, call: Call) -> Reply | OpenRequest:
        """The reply if it has come. This sends nothing."""

    def submit(self, calls: Sequence[Call]) -> None:
        """Sends the calls that were still open when the gateway closed."""

    def pending(self, requests: Sequence[OpenRequest]) -> RepliesPending:
        """Tells the user what is waited for."""


@dataclass
class _Open:
    backend: DeferredBackend
    call: Call
    request: OpenRequest
    askers: int = 0


class Wave:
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

    def __init__(self, wave: Wave, keys: list[str]) -> None:
        self._wave, self._keys = wave, keys

    def __getattr__(self, name: str) -> Any:
        if name in ("cause", "fix", "requests"):
            return getattr(self._wave.pending(), name)
        raise AttributeError(name)

    def __str__(self) -> str:
        return str(self._wave.pending())

    def __reduce__(self) -> Any:
        return self._wave.pending().__reduce__()

    def absorb(self, other: "Wait") -> None:
        """Takes over the requests of another job, so that they can be withdrawn together."""
        if other is not self and other._wave is self._wave:
            self._keys, other._keys = [*self._keys, *other._keys], []

    def withdraw(self) -> None:
        """The job is given up, so its requests are not sent, unless another job waits for them."""
        while self._keys:
            self._wave.leave(self._keys.pop())
