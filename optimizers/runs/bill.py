"""The bill that some calls are likely to run up, at each tier, in the light of earlier runs."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from chembase.errors import InputError
from optimizers.runs.call_costs import CallCosts, Reads, readers
from optimizers.runs.folder import RunFolder, age
from optimizers.settings import ModelSettings
from programs.gateway.budget import Receipt
from programs.gateway.calls import PROPOSER, Tier
from programs.gateway.gateway import Entry
from topics.profile import Profile

_RUNS_READ, _FEWEST_REPLIES = 5, 3
# An earlier run says something of this one's tokens only if it agrees in these.
_SHAPE_A_CALL = (
    "api", "send", "si", "vision", "drop_references", "context", "reasoning_effort", "max_tokens",
    "structured", "critic",
)  # fmt: skip


@dataclass(frozen=True)
class Proposals:
    """The calls of a proposer, and the tokens of one."""

    model: str
    calls: float
    read: float
    written: float


class Bill:
    """The tokens and the price of reading some papers with a page, and of any proposals."""

    def __init__(
        self,
        settings: ModelSettings,
        profile: Profile,
        reads: Sequence[Reads],
        page_characters: float,
        proposals: Proposals | None = None,
    ) -> None:
        self._reads, self._proposals = reads, proposals
        self._ledgers = [*_earlier_ledgers(settings, profile.topic)]
        papers = {paper.id: paper for each in reads for paper in each.papers}.values()
        self._readers = [
            self._learnt(name, CallCosts.of(settings, name, profile, papers, page_characters))
            for name in readers(settings)
        ]
        self._main = self._readers[0]
        self._proposer = proposals and CallCosts.of(settings, proposals.model, profile, (), 0)
        tokens = [self._main.tokens(each) for each in reads]
        self.input_tokens, self.output_tokens = (sum(side) for side in zip(*tokens, strict=True))

    def fields(self) -> dict[str, Any]:
        """By their names in a forecast."""
        main = self._main
        by_tier = {tier: self.usd(tier) for tier in main.tiers}
        return {
            "input_tokens": round(self.input_tokens),
            "output_tokens": round(self.output_tokens),
            "reasoning_tokens": round(main.usage.reasoning * sum(r.calls for r in self._reads)),
            "usd": by_tier[main.tier],
            "tier": main.tier,
            "usd_by_tier": {tier: usd for tier, usd in by_tier.items() if usd},
            "usd_without_cache": self.usd(main.tier, cached=False),
            "learnt_from": main.usage.replies,
        }

    def usd(self, tier: Tier, *, cached: bool = True) -> float | None:
        """It is not known beforehand which model reads a paper, so the dearest is taken."""
        totals = []
        for costs in self._readers:
            each = [costs.usd(reads, tier, cached=cached) for reads in self._reads]
            if None in each:
                return None
            totals.append(sum(usd or 0.0 for usd in each))
        proposing = self._proposing(tier)
        return None if proposing is None else max(totals) + proposing

    def _proposing(self, tier: Tier) -> float | None:
        proposals, costs = self._proposals, self._proposer
        if not (proposals and costs and costs.backend):
            return 0.0
        read, written = proposals.read, proposals.written + costs.usage.reasoning
        entries = (entry for ledger in self._ledgers for entry in ledger)
        own = [e.reply for e in entries if (e.model, e.candidate) == (proposals.model, PROPOSER)]
        if own:
            read, written = fmean(r.input_tokens for r in own), fmean(r.output_tokens for r in own)
        if (price := costs.prices(tier, read)) is None:
            return None
        return proposals.calls * (read * price.input + written * price.output)

    def _learnt(self, name: str, costs: CallCosts) -> CallCosts:
        runs = (
            [Receipt(entry.publication, entry.reply) for entry in ledger if entry.model == name]
            for ledger in self._ledgers
        )
        learnt = costs.learnt_from(*runs)
        return learnt if learnt.usage.replies >= _FEWEST_REPLIES else costs


def _earlier_ledgers(settings: ModelSettings, topic: str) -> Iterator[list[Entry]]:
    """Of the newest runs with calls like these. A reply that several of them used counts once."""
    out, seen = getattr(settings, "out", None), set[str]()
    parent = (out if isinstance(out, Path) else Path("runs")) / topic
    left = _RUNS_READ
    for manifest in sorted(parent.glob("*/manifest.json"), key=age, reverse=True):
        with suppress(InputError):  # A damaged run only teaches nothing.
            folder = RunFolder(manifest.parent)
            theirs = folder.read_manifest().settings
            same = (theirs.get(key) == getattr(settings, key) for key in ("model", *_SHAPE_A_CALL))
            if left and all(same):
                ledger = {e.key: e for e in folder.read_ledger() if not e.reply.usage_estimated}
                if new := [entry for key, entry in ledger.items() if key not in seen]:
                    left -= 1
                    yield new
                seen |= ledger.keys()
