"""Intervals and the verdict. Everything is resampled by whole DOIs.

The interval is the middle 95% of the statistic over all subsets of the DOIs (Hartigan's subsample
method). For a mean of paired differences that is the inverted sign-flip test, which is exact
under "no difference" for any number of DOIs and any tails. The bootstrap is not.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from chembase.frozen import Frozen
from metrics.matching.tables import Counts

Verdict = Literal["better", "worse", "no_evidence"]
Interval = tuple[float, float]
Totals = NDArray[np.float64]

# With five DOIs, even five wins out of five happen by chance more often than 2.5% of the time.
# It is the fewest for which `middle` finds an interval.
MIN_GROUPS = 6
_TAIL = 0.025
_ENUMERATED_GROUPS = 13


@dataclass(frozen=True, slots=True)
class Observation:
    """One scored reply."""

    id: str
    group: str
    score: float
    counts: Counts


class Difference(Frozen):
    """The paired difference between two prompts, with its interval and verdict.

    The second prompt minus the first.
    """

    verdict: Verdict
    difference: float
    """In the objective, which the verdict is about."""
    interval: Interval
    f1_difference: float
    f1_interval: Interval
    dois: int
    smallest_detectable_gain: float | None
    """The gain at which the interval would just have excluded zero. None if none would."""


def tail(folds: int = 0) -> float:
    """The share that an interval leaves out at each end.

    With folds, one fold's papers help to choose the others' pages, so luck can repeat itself. These
    smaller shares keep a useless search under 5% in benchmarks/verdict_simulation.py.
    """
    return 2 * _TAIL / min(max(folds, 3), 5) if folds else _TAIL


def compare(a: Sequence[Observation], b: Sequence[Observation], folds: int = 0) -> Difference:
    """`b` against `a`. `folds` is the number of pages behind `b`, if it is cross-fitted."""
    if sorted(each.id for each in a) != sorted(each.id for each in b):
        raise ValueError("a comparison needs both prompts scored on the same publications")
    left, right = totals_by_doi(a), totals_by_doi(b)

    def gain(statistic: Callable[[Totals], Totals]) -> tuple[float, Interval]:
        whole = float(statistic(right.sum(axis=0)) - statistic(left.sum(axis=0)))
        subsets = doi_subsets(len(left))
        interval = paired_interval(statistic(subsets @ right) - statistic(subsets @ left), folds)
        return whole, interval or (min(-1.0, whole), max(1.0, whole))

    difference, (low, high) = gain(_mean_score)
    f1_difference, f1_interval = gain(f1_of)
    return Difference(
        verdict=verdict_of((low, high)),
        difference=difference,
        interval=(low, high),
        f1_difference=f1_difference,
        f1_interval=f1_interval,
        dois=len(left),
        smallest_detectable_gain=difference - low
        if len(left) >= MIN_GROUPS and high > low
        else None,
    )


def paired_interval(differences: Totals, folds: int = 0) -> Interval | None:
    """From the difference on each of the `doi_subsets`."""
    most = max(_TAIL * len(differences), 1)  # Six DOIs still get their widest interval.
    return middle(differences, min(_TAIL / tail(folds), most))


def f1_interval(observations: Sequence[Observation]) -> Interval:
    totals = totals_by_doi(observations)
    return middle(f1_of(doi_subsets(len(totals)) @ totals)) or (0.0, 1.0)


def totals_by_doi(observations: Sequence[Observation]) -> Totals:
    """A row for each DOI: the sum of scores, their number, the matches, and the cells."""
    groups = {group: n for n, group in enumerate(sorted({each.group for each in observations}))}
    totals = np.zeros((len(groups), 4))
    for each in observations:
        counts = each.counts
        totals[groups[each.group]] += (
            each.score, 1, counts.true_positives, counts.gold + counts.extracted,
        )  # fmt: skip
    return totals


def _mean_score(totals: Totals) -> Totals:
    return totals[..., 0] / totals[..., 1]


def f1_of(totals: Totals) -> Totals:
    return np.where(totals[..., 3] > 0, 2 * totals[..., 2] / np.maximum(totals[..., 3], 1), 1.0)


@lru_cache(maxsize=8)
def doi_subsets(groups: int) -> Totals:
    """A row of zeros and ones for each subset that is not empty, or for a fixed sample of them."""
    if groups <= _ENUMERATED_GROUPS:
        chosen = (np.arange(1, 2**groups)[:, None] >> np.arange(groups)) & 1
    else:
        chosen = np.random.default_rng(0).integers(2, size=(2**_ENUMERATED_GROUPS - 1, groups))
    return np.asarray(chosen[chosen.any(axis=1)], dtype=np.float64)


def middle(values: Totals, comparisons: float = 1) -> Interval | None:
    """The middle 95%, widened to hold for so many comparisons. None with too few values."""
    # Rounded, so that the noise of summing in another order cannot pass for a difference.
    ordered = np.sort(values).round(12) + 0.0
    rank = int(_TAIL / comparisons * (len(ordered) + 1))
    return (float(ordered[rank - 1]), float(ordered[-rank])) if rank else None


def verdict_of(interval: Interval | None) -> Verdict:
    low, high = interval or (0.0, 0.0)
    return "better" if low > 0 else "worse" if high < 0 else "no_evidence"
