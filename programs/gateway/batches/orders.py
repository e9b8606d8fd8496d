"""Which of a wave's requests `max_usd` lets into a batch, and how long their replies may be.

A batch cannot be stopped halfway, so all its requests must be able to cost their worst at once.
Those that do not fit wait for the next batch, when this one has shown what it really cost.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from programs.gateway.batches.records import Order
from programs.gateway.budget import ASSUMED_MAX_OUTPUT, Budget
from programs.gateway.calls import Call, Quote

# A reply that is cut off is paid for in vain, so a cap leaves ample room where it can.
_ROOM_AT_FIRST, _TIMES_THE_LONGEST, _LEAST_ROOM = 8192, 3, 1024
# A quote takes every paper for a table of figures.
_USUAL_SHARE_OF_A_QUOTE = 0.5


@dataclass(frozen=True)
class Wish:
    """A call that is to go into a batch."""

    call: Call
    quote: Quote | None
    cut_off_at: int = 0
    """The cap that was too low for it before."""
    usd_kept: float = 0.0
    """What it must leave for the later stages of the run."""


def orders_within(budget: Budget, wishes: Sequence[Wish]) -> list[Order]:
    """For as many of the wishes as fit, from the first on."""
    if budget.max_usd is None:
        return [Order(publication=wish.call.label.publication, usd=0) for wish in wishes]
    free, expected = budget.unspent, 0.0
    costs = [receipt.reply.usd or 0.0 for receipt in budget.receipts.values()]
    room = _TIMES_THE_LONGEST * budget.longest_reply or _ROOM_AT_FIRST
    chosen: list[tuple[Wish, Quote, int]] = []
    for wish in wishes:
        quote = wish.quote
        assert quote, "max_usd is refused without a price"
        if budget.unspent - expected < wish.usd_kept:
            break
        cap = max(room, _LEAST_ROOM, 2 * wish.cut_off_at, 2 * quote.least_output_tokens)
        cap = min(cap, _most_output(quote))
        if _worst(quote, cap) > free:
            if chosen or not quote.usd_per_output_token:
                break
            cap = int((free - quote.input_usd) / quote.usd_per_output_token)  # It goes alone.
            if cap < max(budget.shortest_cap, quote.least_output_tokens, 2 * wish.cut_off_at):
                break
        chosen.append((wish, quote, cap))
        free -= _worst(quote, cap)
        expected += fmean(costs) if costs else quote.input_usd * _USUAL_SHARE_OF_A_QUOTE
    a_token_more = sum(quote.usd_per_output_token for _, quote, _ in chosen)
    more = max(int(free / a_token_more), 0) if a_token_more else 0
    return [
        _order(wish, quote, min(cap + more, _most_output(quote))) for wish, quote, cap in chosen
    ]


def _order(wish: Wish, quote: Quote, cap: int) -> Order:
    return Order(
        publication=wish.call.label.publication,
        usd=_worst(quote, cap),
        output_cap=None if cap == quote.max_output_tokens else cap,
    )


def _most_output(quote: Quote) -> int:
    return quote.max_output_tokens or ASSUMED_MAX_OUTPUT


def _worst(quote: Quote, cap: int) -> float:
    return quote.input_usd + cap * quote.usd_per_output_token
