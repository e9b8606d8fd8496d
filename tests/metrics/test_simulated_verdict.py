"""The simulation behind the verdict's published error rate and power, at a small size."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.noise import FRONTIER, NOISES, Papers
from benchmarks.verdict_simulation import Searches, cross_fitted, interval, observed, one_split
from metrics.statistics.intervals import compare
from metrics.statistics.power import FRONTIER_VARIATION


@pytest.mark.parametrize("folds", [0, 3])
def test_its_interval_is_the_products(folds):
    papers = Papers(FRONTIER, 9, np.random.default_rng(1))
    seed, page = papers.sample(), papers.sample(papers.effect(0.05))

    found = compare(observed(papers, seed), observed(papers, page), folds)

    assert interval(page - seed, folds) == pytest.approx(found.interval)


@pytest.mark.parametrize("noise", NOISES.values(), ids=NOISES)
@pytest.mark.parametrize("gain", [0, 0.05])
def test_an_effect_gains_what_it_says_although_f1_has_ends(noise, gain):
    papers = Papers(noise, 200_000, np.random.default_rng(1))

    gained = np.mean(papers.sample(papers.effect(gain)) - papers.sample())

    assert gained == pytest.approx(gain, abs=0.002)


def test_a_useless_search_is_seldom_called_better_even_if_it_learns_from_the_papers():
    random, noise = np.random.default_rng(1), replace(FRONTIER, by_paper=0.2)

    lows = [cross_fitted(noise, Searches(conventions=3), random)[0] for _ in range(500)]

    assert np.mean(np.array(lows) > 0) <= 0.05


def test_the_plans_detectable_gain_is_shown_about_half_of_the_time():
    random, gain = np.random.default_rng(1), FRONTIER_VARIATION.detectable_gain(12, repeats=2)

    lows = [one_split(FRONTIER, 12, gain, 2, random)[0] for _ in range(500)]

    assert 0.45 < np.mean(np.array(lows) > 0) < 0.62
