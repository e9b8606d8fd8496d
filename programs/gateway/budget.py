"""Hard limits on calls and money."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

from programs.gateway.calls import Quote, Reply
from programs.gateway.turns import Queue

_SHORTEST_USEFUL_REPLY = 256
ASSUMED_MAX_OUTPUT = 16384


class BudgetSpent(Exception):
    """The next call would pass a limit. The message names the setting."""


@dataclass(frozen=True)
class Receipt:
    """One answer, with its tokens and its price."""

    publication: str | None
    reply: Reply
    charged: bool = False
    """Whether this `max_usd` paid for it, now or before the run was resumed."""


@dataclass(frozen=True)
class Reservation:
    """The money that is set aside for one call."""

    usd: float = 0.0
    output_cap: int | None = None
    """The limit on its reply, if it needs one to stay within that."""


class Allowance(Protocol):
    """The part of the money that is open to one stage of a run."""

    def calls_left(self) -> int | None:
        """Those that it is likely to pay for. None if it sets no size."""

    def usd_kept(self) -> float:
        """What the later stages need. No call starts with less than this left."""


class Budget:
    """Counts calls and money, and refuses the call that would pass a limit."""

    def __init__(
        self, max_calls: int | None, max_usd: float | None, carried_usd: float = 0.0
    ) -> None:
        """`carried_usd` was paid by earlier attempts at the same run."""
        self.max_calls, self.max_usd = max_calls, max_usd
        self.calls = 0
        self.bought = 0
        self.usd = 0.0
        self.stored_usd = 0.0
        """What the stored answers cost when they were bought."""
        self.price_known = True
        self.prepaid: set[str] = set()
        """The keys of calls that were made ahead for a search. Asking for them uses no call."""
        self.allowance: Allowance | None = None
        self.receipts: dict[str, Receipt] = {}
        """By the call's key."""
        self.longest_reply = 0
        self._carried = carried_usd
        self._admitted = 0
        self._reservations: list[float] = []
        self._dearest = 0.0
        self._changed = threading.Condition()

    @property
    def calls_allowed(self) -> int:
        """The calls that `max_calls` leaves."""
        limit = 10**9 if self.max_calls is None else self.max_calls
        return limit - self._admitted + len(self.prepaid)

    @property
    def calls_left(self) -> int:
        """The calls that both limits leave, to which a search sizes itself."""
        affordable = self.allowance.calls_left() if self.allowance else None
        return self.calls_allowed if affordable is None else min(self.calls_allowed, affordable)

    @property
    def unspent(self) -> float:
        return math.inf if self.max_usd is None else self.max_usd - self._carried - self.usd

    @property
    def usd_kept(self) -> float:
        return self.allowance.usd_kept() if self.allowance else 0.0

    @property
    def shortest_cap(self) -> int:
        """A lower cap on a reply would most likely waste the call."""
        return max(self.longest_reply, _SHORTEST_USEFUL_REPLY)

    @contextmanager
    def admit(self) -> Iterator[None]:
        with self._changed:
            if self.calls_allowed <= len(self.prepaid):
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

    def open_wave(self, queue: Queue) -> None:
        """Fixes what a wave must leave, before its replies come in and change the estimate."""
        if queue.kept_usd is None and self.calls:
            queue.kept_usd = self.usd_kept

    @contextmanager
    def reserve(self, quote: Quote | None, queue: Queue) -> Iterator[Reservation]:
        """Sets aside a call's worst cost while it is made."""
        if self.max_usd is None or not (quote and (quote.input_usd or quote.usd_per_output_token)):
            yield Reservation()
            return
        with self._changed:
            reservation = self._wait_for_room(quote, queue)
            self._reservations.append(reservation.usd)
        try:
            yield reservation
        finally:
            with self._changed:
                self._reservations.remove(reservation.usd)
                self._changed.notify_all()

    def pay(self, usd: float | None) -> None:
        with self._changed:
            self.usd += usd or 0.0
            self._dearest = max(self._dearest, usd or 0.0)
            self.price_known &= usd is not None

    def hold(self, usd: float) -> None:
        """Counts money against `max_usd` that may yet be billed. A negative sum frees it."""
        with self._changed:
            self._carried = max(self._carried + usd, 0.0)

    def share(self, charged: float) -> None:
        """Takes in the account's total, to which another run may be adding."""
        with self._changed:
            self._carried = max(self._carried, charged - self.usd)

    def count(self, key: str, receipt: Receipt, *, bought: bool) -> None:
        usd = receipt.reply.usd or 0.0
        with self._changed:
            self.calls += 1
            self.bought += bought
            self.stored_usd += 0.0 if bought else usd
            self.receipts[key] = receipt
            self._dearest = max(self._dearest, usd)
            self.longest_reply = max(self.longest_reply, receipt.reply.output_tokens)

    def _wait_for_room(self, quote: Quote, queue: Queue) -> Reservation:
        """A call starts beside others only if it would also start after them, at any cost."""
        most_output, kept = quote.max_output_tokens or ASSUMED_MAX_OUTPUT, queue.kept_usd or 0.0
        while not queue.is_spent:
            free = self.unspent - sum(self._reservations)
            worst = max(quote.input_usd + most_output * quote.usd_per_output_token, self._dearest)
            # Until one reply has shown what a call really costs, calls go one at a time.
            if free >= max(worst, kept) and (self.calls or self.usd or not self._reservations):
                return Reservation(worst, None if quote.max_output_tokens else most_output)
            if self._reservations:
                self._changed.wait()
                continue
            if free >= max(self._dearest, kept) and quote.usd_per_output_token:
                cap = int((free - quote.input_usd) / quote.usd_per_output_token)
                if cap >= max(self.shortest_cap, quote.least_output_tokens):
                    return Reservation(free, cap)
            queue.is_spent = True
        raise BudgetSpent("max_usd")
