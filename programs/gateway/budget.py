"""Hard limits on calls and money."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from programs.gateway.calls import Quote, Reply

# A winner's page is longer than the seed's, and papers differ in length.
_HOLD_MARGIN = 1.5
_SHORTEST_USEFUL_REPLY = 256
_ASSUMED_MAX_OUTPUT = 16384


class BudgetSpent(Exception):
    """The next call would pass a limit. The message names the setting."""


class Budget:
    """Counts calls and money, and refuses the call that would pass a limit."""

    def __init__(
        self, max_calls: int | None, max_usd: float | None, carried_usd: float = 0
    ) -> None:
        self.max_calls, self.max_usd = max_calls, max_usd
        self.calls = 0
        """Answers given, stored ones too."""
        self.bought = 0
        self.usd = 0.0
        self.stored_usd = 0.0
        """What the stored answers cost when they were bought."""
        self.price_known = True
        self.held_calls = 0
        """Calls, and the money for them, that may not be used yet."""
        self._carried = carried_usd
        self._admitted = 0
        self._reservations: list[float] = []
        self._costs: list[float] = []
        self._longest_reply = 0
        self._changed = threading.Condition()

    @property
    def calls_left(self) -> int:
        limit = 10**9 if self.max_calls is None else self.max_calls
        return limit - self.held_calls - self._admitted

    @contextmanager
    def admit(self) -> Iterator[None]:
        with self._changed:
            if self.calls_left < 1:
                raise BudgetSpent("max_calls")
            self._admitted += 1
        try:
            yield
        except BaseException:
            self.release()
            raise

    def release(self) -> None:
        """Takes back a call that was admitted."""
        with self._changed:
            self._admitted -= 1

    @contextmanager
    def reserve(self, quote: Quote | None) -> Iterator[int | None]:
        """Sets aside a call's worst cost. Yields a cap on its output, if it needs one to fit."""
        if self.max_usd is None or quote is None:
            yield None
            return
        with self._changed:
            amount, cap = self._wait_for_room(quote, self.max_usd)
            self._reservations.append(amount)
        try:
            yield cap
        finally:
            with self._changed:
                self._reservations.remove(amount)
                self._changed.notify_all()

    def pay(self, usd: float | None) -> None:
        with self._changed:
            self.usd += usd or 0.0
            self.price_known &= usd is not None

    def share(self, charged: float) -> None:
        """Takes in the account's total, to which another run may be adding."""
        with self._changed:
            self._carried = max(self._carried, charged - self.usd)

    def count(self, reply: Reply, *, bought: bool) -> None:
        with self._changed:
            self.calls += 1
            self.bought += bought
            self.stored_usd += 0.0 if bought else reply.usd or 0.0
            self._costs.append(reply.usd or 0.0)
            self._longest_reply = max(self._longest_reply, reply.output_tokens)

    def _wait_for_room(self, quote: Quote, max_usd: float) -> tuple[float, int | None]:
        most_output = quote.max_output_tokens or _ASSUMED_MAX_OUTPUT
        while True:
            unspent = max_usd - self._carried - self.usd
            usual = sum(self._costs) / len(self._costs) if self._costs else quote.input_usd
            dearest = max(self._costs, default=0.0)
            held = self.held_calls * usual * _HOLD_MARGIN
            worst = max(quote.input_usd + most_output * quote.usd_per_output_token, dearest)
            fits = worst <= unspent - sum(self._reservations)
            leaves_enough = held + usual * (len(self._reservations) + 1) <= unspent
            # Until one reply has shown what a call really costs, calls go one at a time.
            if fits and leaves_enough and (self._costs or not self._reservations):
                return worst, None if quote.max_output_tokens or not worst else most_output
            if not self._reservations:
                break
            self._changed.wait()
        if leaves_enough and dearest <= unspent and quote.usd_per_output_token:
            cap = int((unspent - quote.input_usd) / quote.usd_per_output_token)
            if cap >= max(self._longest_reply, _SHORTEST_USEFUL_REPLY, quote.least_output_tokens):
                return unspent, cap
        raise BudgetSpent("max_usd")
