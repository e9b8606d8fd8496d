"""Paired differences in F1 that stay honest when several are read together."""

from collections.abc import Sequence

from chembase.frozen import Frozen
from metrics.statistics.intervals import (
    Interval,
    Observation,
    Verdict,
    doi_subsets,
    f1_of,
    middle,
    totals_by_doi,
    verdict_of,
)


class Contrast(Frozen):
    """One of several paired differences in F1 that are read together.

    The second side's F1 minus the first's.
    """

    difference: float
    interval: Interval | None
    """None if there are too few DOIs for so many comparisons."""
    verdict: Verdict
    dois: int
    comparisons: int
    """The intervals of so many hold together at 95%."""


def contrast(
    a: Sequence[Observation], b: Sequence[Observation], comparisons: int = 1
) -> Contrast | None:
    """On the publications that both have, however often each. None if there is none.

    The correction is Bonferroni's, which gives intervals and needs no independence.
    """
    # Another topic may have a publication of the same id.
    common = {(each.id, each.group) for each in a} & {(each.id, each.group) for each in b}
    if not common:
        return None
    left, right = (totals_by_doi([o for o in side if (o.id, o.group) in common]) for side in (a, b))
    subsets = doi_subsets(len(left))
    interval = middle(f1_of(subsets @ right) - f1_of(subsets @ left), comparisons)
    return Contrast(
        difference=float(f1_of(right.sum(axis=0)) - f1_of(left.sum(axis=0))),
        interval=interval,
        verdict=verdict_of(interval),
        dois=len(left),
        comparisons=comparisons,
    )
