from dataclasses import replace

import numpy as np

from metrics.matching.tables import Counts
from metrics.statistics.intervals import Observation, compare
from metrics.statistics.multiple import contrast


def arm(matches):
    return [Observation(f"p{n}", f"d{n}", m / 20, Counts(m, 20, 20)) for n, m in enumerate(matches)]


def test_one_comparison_is_the_runs_own_and_more_are_wider():
    a, b = arm([5, 9, 7, 12, 3, 8, 10, 6, 9, 4]), arm([8, 9, 11, 13, 7, 7, 14, 9, 12, 8])
    one, five = contrast(a, b), contrast(a, b, 5)

    assert one.interval == compare(a, b).f1_interval
    assert five.interval[0] < one.interval[0] < one.interval[1] < five.interval[1]
    assert contrast(a, b * 3) == one  # Seeds add replies, and no papers.


def test_six_wins_out_of_six_bear_one_comparison_and_not_two():
    a, b = arm([5] * 6), arm([9, 10, 11, 12, 13, 14])

    assert contrast(a, b).verdict == "better"
    assert (contrast(a, b, 2).verdict, contrast(a, b, 2).interval) == ("no_evidence", None)
    assert contrast(a, []) is None


def test_among_eight_equal_arms_a_difference_is_seldom_claimed():
    random, claims = np.random.default_rng(0), {1: 0, 8: 0}
    for _ in range(200):
        ease = random.uniform(0.2, 0.8, 10)
        first, *others = (arm(random.binomial(20, ease).tolist()) for _ in range(9))
        for comparisons in claims:
            verdicts = {contrast(first, other, comparisons).verdict for other in others}
            claims[comparisons] += verdicts != {"no_evidence"}

    assert claims[8] <= 0.05 * 200 < claims[1]


def test_an_id_under_another_doi_is_another_publication():
    a, b = arm([5] * 8), arm([9] * 8)
    b[:2] = [replace(each, group="elsewhere") for each in b[:2]]

    assert contrast(a, b) == contrast(a[2:], b[2:])
