from itertools import product

import pytest

from metrics.matching.tables import Counts
from metrics.statistics.intervals import Observation, compare, f1_interval


def observed(scores, per_doi=1):
    return [
        Observation(f"p{n}", f"d{n // per_doi}", score, Counts(round(score * 100), 100, 100))
        for n, score in enumerate(scores)
    ]


@pytest.mark.parametrize(
    ("gains", "verdict"),
    [
        ([0.1, 0.2, 0.1, 0.3, 0.2, 0.1], "better"),
        ([-0.1, -0.2, -0.1, -0.3, -0.2, -0.1], "worse"),
        ([0.4] * 5, "no_evidence"),
        ([0.0] * 20, "no_evidence"),
        ([0.4, 0, 0, 0, 0, 0, 0, 0], "no_evidence"),
    ],
)
def test_the_verdict(gains, verdict):
    difference = compare(observed([0.5] * len(gains)), observed([0.5 + gain for gain in gains]))

    assert difference.verdict == verdict
    assert difference.interval[0] <= round(difference.difference, 9) <= difference.interval[1]


def test_passages_of_one_doi_are_not_independent_evidence():
    before, after = [0.5] * 20, [0.6] * 20

    assert compare(observed(before), observed(after)).verdict == "better"
    assert compare(observed(before, 5), observed(after, 5)).verdict == "no_evidence"


def test_by_chance_alone_better_is_said_in_at_most_one_case_of_forty():
    sizes = [0.011, 0.023, 0.047, 0.052, 0.069, 0.083, 0.131, 0.43]
    seed = observed([0.5] * 8)

    verdicts = [
        compare(
            seed, observed([0.5 + sign * size for sign, size in zip(signs, sizes, strict=True)])
        ).verdict
        for signs in product((-1, 1), repeat=8)
    ]

    assert verdicts.count("better") == verdicts.count("worse") == 6


def test_unequal_sets_are_not_compared():
    with pytest.raises(ValueError, match="same publications"):
        compare(observed([0.5] * 7), observed([0.5] * 6))


def test_too_few_papers_give_the_whole_range_and_not_a_narrow_interval():
    assert f1_interval(observed([0.5] * 5)) == (0, 1)
    assert f1_interval(observed([0.4, 0.6] * 3)) == pytest.approx((0.4, 0.6))


def test_a_cross_fitted_interval_is_wider_and_still_needs_only_six_dois():
    gains = [0.02 * (n % 7 - 2) for n in range(40)]
    seed, pages = observed([0.5] * 40), observed([0.5 + gain for gain in gains])

    lows = [compare(seed, pages, folds).interval[0] for folds in (0, 3, 5)]

    assert lows[0] > lows[1] > lows[2]
    for folds in (2, 3, 6):
        assert compare(observed([0.5] * 6), observed([0.6] * 6), folds).verdict == "better"
        assert compare(observed([0.5] * 5), observed([0.6] * 5), folds).verdict == "no_evidence"
