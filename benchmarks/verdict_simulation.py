"""Simulates the verdict's error rate, its intervals' coverage and its power. No model is called.

python -m benchmarks.verdict_simulation [split] [folds] [plan] [--seed N] [--runs N]

Replies vary as in `benchmarks.noise`. Dealing, race sizes and statistics are the product's own.
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np
from numpy.random import Generator

from benchmarks.noise import EXAMPLE_GAIN, EXAMPLES_HELP, NOISES, Floats, Noise, Papers
from goldsets.splits import deal
from metrics.matching.tables import Counts
from metrics.statistics.intervals import (
    Interval,
    Observation,
    doi_subsets,
    f1_interval,
    paired_interval,
    verdict_of,
)
from metrics.statistics.power import FRONTIER_VARIATION, O3_VARIATION
from optimizers.runs.plan import DEFAULT_CALLS_A_SEARCH
from optimizers.strategies.guideline.sizes import first_round

PAPERS, GAIN = 47, 0.05
Trial = Callable[[Generator], Interval]


def observed(papers: Papers, f1s: Floats) -> list[Observation]:
    return [
        Observation(str(n), str(n), f1, Counts(round(f1 * cells), int(cells), int(cells)))
        for n, (f1, cells) in enumerate(zip(f1s.tolist(), papers.cells.tolist(), strict=True))
    ]


def interval(differences: Floats, folds: int = 0) -> Interval:
    """What `compare` gives for the score, without its work on F1."""
    subsets, sizes = _subsets(len(differences))
    found = paired_interval(subsets @ differences / sizes, folds)
    assert found
    return found


@lru_cache
def _subsets(papers: int) -> tuple[Floats, Floats]:
    return doi_subsets(papers), doi_subsets(papers).sum(axis=1)


def one_split(noise: Noise, size: int, gain: float, repeats: int, random: Generator) -> Interval:
    """A page with this gain against the seed, on so many test papers."""
    papers = Papers(noise, size, random)
    effect = papers.effect(gain)
    return interval(np.mean([papers.sample(effect) - papers.sample() for _ in range(repeats)], 0))


@dataclass(frozen=True)
class Searches:
    """What the searches of a run with folds have to choose from, and how they choose."""

    gains: tuple[float, ...] = (0.0, 0.0)
    """Of the candidates that one search races."""
    folds: int = 3
    panel: int | None = None
    """The validation papers of a race. By default as many as `guideline` takes."""
    recurring: float = 0.5
    """The chance that a candidate is the very page that other searches have too."""
    alike: float = 0.5
    """The share of an effect's variance that all candidates have in common."""
    races: bool = True
    """If not, the first candidate is kept unseen."""
    conventions: int = 0
    """If any, a search proposes those of so many that suit its training papers best, each either
    way round. They suit some papers and harm others, and gain nothing overall."""
    with_examples: bool = False
    """Whether the first candidate has examples of its own, which may gain much."""


@lru_cache
def _dealt(folds: int) -> list[tuple[list[int], ...]]:
    """The simulated papers are alike but for chance, so one dealing serves every run."""
    parts = deal(map(str, range(PAPERS)), folds)[:-1]
    return [tuple(sorted(map(int, part)) for part in own) for own in parts]


def cross_fitted(noise: Noise, searches: Searches, random: Generator) -> Interval:
    """A run with folds. The seed's replies serve the races and the test, as in the product."""
    papers = Papers(noise, PAPERS, random)
    common = papers.deviation()

    def candidate(gain: float) -> tuple[Floats, Floats]:
        """Its effect, and its replies in a race, which every search that has it gets alike."""
        effect = papers.effect(gain, like=common, share=searches.alike)
        return effect, papers.sample(effect)

    seed, recurring = papers.sample(), [candidate(gain) for gain in searches.gains]
    deviations = [papers.deviation() for _ in range(searches.conventions)]
    effects = [papers.effect(like=sign * own, share=1) for own in deviations for sign in (1, -1)]
    conventions = [(effect, papers.sample(effect)) for effect in effects]
    tested = seed.copy()
    for train, validation, test in _dealt(searches.folds):
        pages = [
            page if random.random() < searches.recurring else candidate(gain)
            for page, gain in zip(recurring, searches.gains, strict=True)
        ]
        if conventions:
            pages = sorted(conventions, key=lambda page: -page[0][train].mean())[: len(pages)]
        if searches.with_examples:
            pages[0] = candidate(EXAMPLE_GAIN if random.random() < EXAMPLES_HELP else 0.0)
        sizes = first_round(DEFAULT_CALLS_A_SEARCH, len(train), len(validation), start_is_free=True)
        panel = random.permutation(validation)[: searches.panel or sizes.panel]
        leads = [np.mean(replies[panel] - seed[panel]) for _, replies in pages]
        best = int(np.argmax(leads)) if searches.races else 0
        if leads[best] > 0 or not searches.races:
            tested[test] = papers.sample(pages[best][0])[test]
    return interval(tested - seed, searches.folds)


@dataclass(frozen=True)
class Simulation:
    runs: int
    random: Generator

    def better(self, trial: Trial) -> str:
        share = np.mean([verdict_of(trial(self.random)) == "better" for _ in range(self.runs)])
        return f"{share:6.1%}"

    def split(self) -> Iterator[str]:
        yield "One split: noise, papers, repeats, `better` at a gain of 0, 0.02, 0.05 and 0.10,"
        yield "and the range of the coverage of the score's interval"
        for name, noise in NOISES.items():
            for size, repeats in ((8, 1), (15, 1), (15, 3), (PAPERS, 1)):
                shares, covered = [], []
                for gain in (0.0, 0.02, GAIN, 0.10):
                    trial = partial(one_split, noise, size, gain, repeats)
                    found = [trial(self.random) for _ in range(self.runs)]
                    shares.append(
                        f"{np.mean([verdict_of(each) == 'better' for each in found]):6.1%}"
                    )
                    covered.append(np.mean([low <= gain <= high for low, high in found]))
                coverage = f"{min(covered):.1%} to {max(covered):.1%}"
                yield f"{name:9} {size:3} {repeats} {' '.join(shares)}  {coverage}"
            yield f"{name:9} coverage of F1's interval on 15 papers: {self._f1_covered(noise):.1%}"

    def _f1_covered(self, noise: Noise) -> float:
        world = Papers(noise, 1_000_000, self.random)
        true = np.average(world.sample(), weights=world.cells)
        sets = (Papers(noise, 15, self.random) for _ in range(self.runs))
        intervals = [f1_interval(observed(papers, papers.sample())) for papers in sets]
        return float(np.mean([low <= true <= high for low, high in intervals]))

    def folds(self) -> Iterator[str]:
        usual, three = Searches(), (0.0, 0.0, 0.0)
        useless = {
            "as by default": usual,
            "no candidate recurs": replace(usual, recurring=0, alike=0),
            "the same two in every fold": replace(usual, recurring=1),
            "the same two, and alike": replace(usual, recurring=1, alike=1),
            "the same three, on 6 papers": replace(usual, gains=three, panel=6, recurring=1),
            "three alike, on 9 papers": replace(usual, gains=three, panel=9, alike=1),
            "one convention, either way round": replace(usual, conventions=1),
            "the same, and never raced": replace(usual, conventions=1, races=False),
            "the best of 3 conventions": replace(usual, conventions=3),
            "the best of 10 conventions": replace(usual, conventions=10),
            **{
                f"the same, in {k} folds": replace(usual, conventions=10, folds=k)
                for k in (2, 5, 10)
            },
        }
        both = replace(usual, gains=(GAIN, GAIN))
        useful = {
            "every search finds and keeps it": replace(both, races=False),
            "both candidates have it, and race": both,
            "one of two has it, and they race": replace(usual, gains=(GAIN, 0.0)),
            "examples that sometimes help": replace(usual, with_examples=True),
        }
        strongly = {"by paper": replace(NOISES["frontier"], by_paper=0.2)}
        for title, settings, noises in (
            ("a useless search", useless, NOISES | strongly),
            (f"a gain of {GAIN}", useful, NOISES),
        ):
            yield f"Folds on {PAPERS} papers, `better` for {title}: {', '.join(noises)}"
            for name, searches in settings.items():
                shares = (self.better(partial(cross_fitted, n, searches)) for n in noises.values())
                yield f"{name:36}{' '.join(shares)}"

    def plan(self) -> Iterator[str]:
        yield "The plan's detectable gain, and how often it is shown. It promises half of the time."
        for name, variation in (("frontier", FRONTIER_VARIATION), ("o3", O3_VARIATION)):
            for size, repeats in ((8, 1), (15, 1), (15, 3), (PAPERS, 1), (PAPERS, 3)):
                gain = variation.detectable_gain(size, repeats)
                assert gain
                share = self.better(partial(one_split, NOISES[name], size, gain, repeats))
                yield f"{name:9} {size:3} papers, {repeats} repeats: {gain:.3f} {share}"
            gain = variation.detectable_gain(PAPERS, folds=Searches.folds)
            assert gain
            share = self.better(partial(cross_fitted, NOISES[name], Searches(gains=(gain, gain))))
            yield f"{name:9} {PAPERS:3} papers, {Searches.folds} folds: {gain:.3f} {share}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["split", "folds", "plan"])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--runs", type=int, default=1000)
    arguments = parser.parse_args()
    for part in arguments.parts:
        simulation = Simulation(arguments.runs, np.random.default_rng(arguments.seed))
        for line in getattr(simulation, part)():
            print(line, flush=True)


if __name__ == "__main__":
    main()
