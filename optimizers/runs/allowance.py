"""The part of `max_usd` that one search may spend, and the calls that it is likely to pay for.

Both are worked out from the replies on the search's own path, and never from the time or from
what the account holds now. So a resumed run sizes itself as the first attempt did.
"""

from bisect import bisect_right
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from math import ceil, fsum, sqrt

from goldsets.gold import Publication
from optimizers.runs.call_costs import CallCosts, Reads, readers
from optimizers.runs.plan import Plan
from programs.gateway.budget import Budget, Receipt
from programs.gateway.calls import Quote

MOST_PILOTS = 3
"""So many of a search's first calls may be made ahead, to show what a call costs."""
# How far one call's cost strays from its estimate. That of several strays less.
_SPREAD = 0.4
# A search sends at most every second call to a new paper, and reads only some of a large set.
_SHARE_OF_FIRST_READS, _CALLS_A_PAPER, _FEWEST_PAPERS = 0.5, 3, 12


@dataclass(frozen=True)
class RunMoney:
    """What the searches of a run have in common when the first begins."""

    budget: Budget
    costs: CallCosts
    before: Mapping[str, Receipt]
    """With folds, the baseline's replies."""
    test: Reads
    last_call: Quote | None
    """That of the longest test paper. Even the last call must be able to set aside its worst."""
    searches: int


def costs_of_the_dearest_reader(plan: Plan) -> CallCosts | None:
    """None if reading a paper costs nothing."""
    settings, papers = plan.settings, plan.splits.publications
    page, one = len(plan.seed.render()), Reads(papers, 1, 1)
    each = [CallCosts.of(settings, m, plan.gold.profile, papers, page) for m in readers(settings)]
    dearest = max(each, key=lambda costs: costs.usd(one, costs.tier) or 0)
    if not dearest.usd(one, dearest.tier):
        return None
    # No search is made smaller for reasoning that no reply has shown yet.
    return replace(dearest, usage=replace(dearest.usage, reasoning=0))


class SearchAllowance:
    """One search's equal share of the money that the test leaves."""

    def __init__(
        self,
        money: RunMoney,
        parts: Sequence[Sequence[Publication]],
        answered: Set[str],
        searches_after: int,
    ) -> None:
        """`parts` hold its papers. `answered` grows by the key of each call that gets a reply."""
        self._money, self._parts, self._answered = money, parts, answered
        self._searches_after = searches_after
        self._of_others = money.budget.receipts.keys() - money.before.keys()
        self._most_papers = max(money.budget.calls_allowed // _CALLS_A_PAPER, _FEWEST_PAPERS)

    def calls_left(self) -> int | None:
        """Doubt goes in the search's favour, since the test's money is kept in any case."""
        budget, receipts = self._money.budget, self._receipts()
        is_batch = self._money.costs.tier == "batch"  # It cannot wait a day for a first price.
        if not (any(r.charged for r in receipts.values()) or (is_batch and budget.max_usd)):
            return None  # This may be a replay, which costs nothing.
        costs, factor = self._learnt(receipts)
        own = _charged(receipts) - _charged(self._money.before)
        spare = (self._share(self._test_usd(receipts)) - own) / factor
        spare *= 1 + _SPREAD / sqrt(len(receipts) or 1)
        read = _bought(receipts)  # One that another run has read has long left the cache.
        papers = self._papers_in_use(receipts)
        to_read = min(len(papers), self._most_papers)
        unread = max(to_read - sum(paper.id in read for paper in papers), 0)
        share = _SHARE_OF_FIRST_READS * unread / to_read

        def usd(calls: int) -> float:
            first = min(unread, ceil(calls * share))
            return costs.usd(Reads(papers, calls, first), costs.tier) or 0.0

        return bisect_right(range(1, budget.calls_allowed + 1), spare, key=usd)

    def usd_kept(self) -> float:
        if not (receipts := self._receipts()):
            return 0.0
        test = self._test_usd(receipts)
        return test + self._searches_after * self._share(test)

    def _papers_in_use(self, receipts: Mapping[str, Receipt]) -> list[Publication]:
        """A strategy that is under way and has read no paper of some part will hardly start to."""
        read = {receipt.publication for receipt in receipts.values()} - {None}
        used = [part for part in self._parts if any(paper.id in read for paper in part)]
        return [
            paper for part in (used if len(read) > MOST_PILOTS else self._parts) for paper in part
        ]

    def _receipts(self) -> dict[str, Receipt]:
        """Those of another search count only if this one has asked for the same."""
        foreign = self._of_others - set(self._answered)
        receipts = self._money.budget.receipts.copy()
        return {key: receipt for key, receipt in receipts.items() if key not in foreign}

    def _share(self, test_usd: float) -> float:
        money = self._money
        assert money.budget.max_usd is not None
        return max(money.budget.max_usd - _charged(money.before) - test_usd, 0) / money.searches

    def _test_usd(self, receipts: Mapping[str, Receipt]) -> float:
        """It counts on no cache that should have given a sign of itself, and has not."""
        money, replies = self._money, [receipt.reply for receipt in receipts.values()]
        costs, factor = self._learnt(receipts)
        is_untried = costs.marks_paper and not _bought(receipts)
        cached = is_untried or any(r.cached_tokens or r.cache_writes for r in replies)
        usd = factor * (costs.usd(money.test, costs.tier, cached=cached) or 0.0)
        last = max((reply.usd or 0.0 for reply in replies), default=0.0)
        if quote := money.last_call:
            longest = max((reply.output_tokens for reply in replies), default=0)
            last = max(last, quote.input_usd + longest * quote.usd_per_output_token)
        return usd * (1 + _SPREAD / sqrt(money.test.calls)) + last

    def _learnt(self, receipts: Mapping[str, Receipt]) -> tuple[CallCosts, float]:
        """With the ratio of what was paid to the list price, for a cheaper model's part, say."""
        costs = self._money.costs.learnt_from(receipts.values())
        paid, listed = [], []
        for reply in (r.reply for r in receipts.values() if r.publication):
            if reply.usd and (price := costs.prices(reply.tier, reply.input_tokens)):
                paid.append(reply.usd)
                listed.append(price.of(reply))
        return costs, fsum(paid) / fsum(listed) if any(listed) else 1.0


def _bought(receipts: Mapping[str, Receipt]) -> set[str]:
    """The publications that this run has paid to have read."""
    return {r.publication for r in receipts.values() if r.charged and r.publication}


def _charged(receipts: Mapping[str, Receipt]) -> float:
    return fsum(receipt.reply.usd or 0.0 for receipt in receipts.values() if receipt.charged)
