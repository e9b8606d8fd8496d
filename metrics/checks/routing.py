"""Routing: which papers a cheap model may answer alone, and the record of every decision."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from chembase.files import fingerprint
from chembase.frozen import Frozen

Stance = Literal["audit", "trust", "distrust"]
"""Whether a cheap answer that passes its checks is compared, is kept, or is not even asked for."""
Fate = Literal["accepted", "escalated", "audited", "distrusted"]

_FEWEST_AUDITS = 3


@dataclass(frozen=True)
class RoutingPolicy:
    """The conditions under which a cheap model's answer is kept."""

    min_grounded: float = 0.9
    audit_share: float = 0.1
    min_agreement: float = 0.8
    max_disagreements: float = 0.25


class Usage(Frozen):
    """The tokens and cost of one call."""

    model: str
    input_tokens: int
    output_tokens: int
    usd: float | None


class Decision(Frozen):
    """The record of whose answer to a paper was kept, and why."""

    publication: str
    sample: int
    outcome: Fate
    model: str
    """The one whose answer was kept. An audit keeps the strong model's, which is paid for."""
    reasons: list[str] = []
    agreement: float | None = None
    """In an audit, the F1 of the cheap table against the strong one."""
    calls: list[Usage]


class RoutingReport(Frozen):
    """The routing decisions of many papers together."""

    cheap_model: str
    strong_model: str
    accepted: int
    escalated: int
    audited: int
    distrusted: int
    disagreements: int
    trusted: bool
    strong_calls_saved: float
    """As a share of the answers."""
    decisions: list[Decision]


class Audit:
    """Hands out the papers in waves: first those that test the cheap model, then the rest.

    So no cheap answer is kept before the audit's result is known, and no decision depends on which
    call happened to return first.
    """

    def __init__(self, papers: Iterable[str], policy: RoutingPolicy) -> None:
        # Not by name, which would audit one publisher.
        self._waiting = sorted(papers, key=fingerprint)
        self._policy = policy
        wanted = math.ceil(policy.audit_share * len(self._waiting))
        self._wanted = max(wanted, _FEWEST_AUDITS) if wanted else 0
        self._audits: list[Decision] = []

    def waves(self) -> Iterator[tuple[Stance, list[str]]]:
        """Record a wave's decisions before asking for the next."""
        while self._waiting:
            lacking = self._wanted - len({audit.publication for audit in self._audits})
            size = lacking or len(self._waiting)
            wave, self._waiting = self._waiting[:size], self._waiting[size:]
            trusted = _is_trusted(self._audits, self._policy)
            yield "audit" if lacking else "trust" if trusted else "distrust", wave

    def record(self, decisions: Iterable[Decision | None]) -> None:
        self._audits += [each for each in decisions if each and each.outcome == "audited"]


def report_routing(
    decisions: Sequence[Decision], policy: RoutingPolicy, cheap_model: str, strong_model: str
) -> RoutingReport:
    outcomes = Counter(decision.outcome for decision in decisions)
    return RoutingReport(
        cheap_model=cheap_model,
        strong_model=strong_model,
        accepted=outcomes["accepted"],
        escalated=outcomes["escalated"],
        audited=outcomes["audited"],
        distrusted=outcomes["distrusted"],
        disagreements=sum(_disagreements(decisions, policy)),
        trusted=_is_trusted(decisions, policy),
        strong_calls_saved=outcomes["accepted"] / len(decisions) if decisions else 0.0,
        decisions=sorted(decisions, key=lambda each: (each.publication, each.sample)),
    )


def _disagreements(decisions: Iterable[Decision], policy: RoutingPolicy) -> list[bool]:
    return [d.agreement < policy.min_agreement for d in decisions if d.agreement is not None]


def _is_trusted(decisions: Iterable[Decision], policy: RoutingPolicy) -> bool:
    disagreements = _disagreements(decisions, policy)
    return sum(disagreements) <= policy.max_disagreements * len(disagreements)
