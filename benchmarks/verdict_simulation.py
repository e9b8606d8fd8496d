"""Simulates the verdict's error rate, its intervals' coverage and its power. No model is called.

python -m benchmarks.verdict_simulation

The noise imitates six o3 runs of one prompt on 20 papers of the wiki's curators: a paper's F1 had a
standard deviation of 0.047 at the median and 0.29 at worst, and 3% of replies had no readable row.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from metrics.statistics import Observation, compare, f1_interval
from metrics.tables import Counts

COMPARISONS = 1000
SIZES = (8, 15, 47)
GAINS = (0.0, 0.02, 0.05, 0.10)
UNREADABLE = 0.03

Floats = NDArray[np.float64]


class Papers:
    """Each has its own size, difficulty and noise."""

    def __init__(self, count: int, random: Generator) -> None:
        self._random = random
        self.cells = np.clip(random.lognormal(np.log(10), 0.7, count), 1, 51).round() * 12
        self._usual_f1 = random.beta(4, 4, count)
        self._spread = random.lognormal(np.log(0.05), 0.75, count)

    def sample(self, gain: float = 0.0) -> Floats:
        count = len(self.cells)
        # Student's t with three degrees of freedom, scaled to a variance of one.
        f1 = self._usual_f1 + gain + self._spread * self._random.standard_t(3, count) / np.sqrt(3)
        f1 = np.clip(f1, 0, 1) * (self._random.random(count) >= UNREADABLE)
        return np.asarray((f1 * self.cells).round() / self.cells)

    def observe(self, gain: float = 0.0) -> list[Observation]:
        return [
            Observation(str(n), str(n), f1, Counts(round(f1 * cells), int(cells), int(cells)))
            for n, (f1, cells) in enumerate(zip(self.sample(gain), self.cells, strict=True))
        ]


def describe_noise(random: Generator) -> None:
    sets = (Papers(20, random) for _ in range(COMPARISONS))
    spreads = np.array(
        [np.std([papers.sample() for _ in range(6)], axis=0, ddof=1) for papers in sets]
    )
    print(
        f"Six runs on 20 papers give a paper's standard deviation as {np.median(spreads):.3f} at "
        f"the median, and {np.median(spreads.max(axis=1)):.2f} at worst.\n"
    )


def simulate(size: int, gain: float, random: Generator) -> Floats:
    """The share of `better`, and how often each interval held its true value."""
    world = Papers(1_000_000, random)
    before, after = world.sample(), world.sample(gain)
    true_f1 = np.average(before, weights=world.cells)
    true_gain = np.mean(after - before) if gain else 0.0
    true_f1_gain = np.average(after - before, weights=world.cells) if gain else 0.0
    results = []
    for _ in range(COMPARISONS):
        papers = Papers(size, random)
        seed = papers.observe()
        found = compare(seed, papers.observe(gain))
        held = zip(
            (found.interval, found.f1_interval, f1_interval(seed)),
            (true_gain, true_f1_gain, true_f1),
            strict=True,
        )
        results.append([found.verdict == "better", *(lo <= true <= hi for (lo, hi), true in held)])
    return np.asarray(np.mean(results, axis=0))


def main() -> None:
    random = np.random.default_rng(0)
    describe_noise(random)
    print("papers  gain  better  coverage of: score difference  F1 difference  F1")
    for size in SIZES:
        for gain in GAINS:
            better, score, f1_difference, f1 = simulate(size, gain, random)
            print(
                f"{size:6}  {gain:.2f}  {better:6.1%}  "
                f"{score:29.1%}  {f1_difference:13.1%}  {f1:.1%}"
            )


if __name__ == "__main__":
    main()
