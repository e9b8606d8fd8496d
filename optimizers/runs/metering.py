"""Keeps the searches of one run apart, although their calls pass one gateway."""

import threading
from collections.abc import Iterator, Set
from contextlib import contextmanager

from chembase.errors import RepliesPending
from programs.gateway.budget import Budget, BudgetSpent
from programs.gateway.calls import Call, Halt, Reply
from programs.gateway.engine import Model
from programs.gateway.gateway import Closed


class Meter:
    """One search's access to the models, which can be closed.

    The gateway counts a repeated call once a run. A search must pay for it all the same if another
    search made it first, or its path would depend on how far that one has got.
    """

    def __init__(self, budget: Budget, made_by_others: Set[str] = frozenset()) -> None:
        self._budget = budget
        self.answered: set[str] = set()
        """The keys of the calls that got a reply."""
        self.waiting: set[str] = set()
        """Those of the calls whose reply comes later."""
        self._unpaid = set(made_by_others)
        self._in_flight = 0
        self._closed = False
        self._changed = threading.Condition()

    def metered(self, model: Model) -> Model:
        return _MeteredModel(model, self)

    def close(self) -> None:
        """Refuses further calls, and waits for those in flight."""
        with self._changed:
            self._closed = True
            self._changed.wait_for(lambda: not self._in_flight)

    @contextmanager
    def passing(self, key: str) -> Iterator[None]:
        with self._changed:
            if self._closed:
                raise Halt(Closed())
            if key in self._unpaid:
                self._use_a_call()
                self._unpaid.remove(key)
            self._budget.prepaid.discard(key)
            self._in_flight += 1
        try:
            yield
            self.answered.add(key)
        except Halt as halt:
            if isinstance(halt.cause, RepliesPending):
                self.waiting.add(key)
            raise
        finally:
            with self._changed:
                self._in_flight -= 1
                self._changed.notify_all()

    def _use_a_call(self) -> None:
        try:
            with self._budget.admit():
                pass
        except BudgetSpent as limit:
            raise Halt(limit) from None


class _MeteredModel(Model):
    """The same model, with each call passing a meter."""

    def __init__(self, model: Model, meter: Meter) -> None:
        super().__init__(model.gateway, model.backend)
        self._meter = meter

    def ask(self, call: Call) -> Reply:
        with self._meter.passing(call.key(self.backend.endpoint(call))):
            return super().ask(call)
