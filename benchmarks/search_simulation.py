"""Simulates strategies at the curators' size. The searches are real, and the model is not.

python -m benchmarks.search_simulation [worlds] [wary|trusting] [names]

A trusting proposer may propose to learn a fault of the gold, and a wary one never does. A name such
as guideline-40 sizes a strategy for 40 calls. Each run's figures go to stderr.
"""

import gc
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from statistics import fmean, stdev
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks.simulated import world
from benchmarks.simulated.calibration import describe
from benchmarks.simulated.model import SimulatedModel, behaviour, mean_f1
from optimizers.runs.experiment import Experiment
from optimizers.runs.observer import Observer
from optimizers.runs.plan import make_plan

CALLS = 150
NAMES = ("guideline", "guideline-40", "factorial", "gepa", "mipro")
_NEW_PAPERS = 400


@dataclass(frozen=True)
class Outcome:
    """What one run's winner does on new papers, against the seed."""

    calls: int
    true_gain: float
    """Against what the papers really say."""
    gain_on_gold: float
    lessons: list[str]
    """The faults of the gold that it teaches the model."""
    verdict: str


@cache
def new_papers() -> list[world.Paper]:
    """No search has seen them."""
    return [world.invent(f"new{n}", Random(f"new{n}")) for n in range(_NEW_PAPERS)]


@cache
def on_new_papers(page: str, seed: int) -> tuple[float, float]:
    return mean_f1(new_papers(), page, seed)


def simulate(name: str, seed: int, *, trusting: bool) -> Outcome:
    optimizer, _, calls = name.partition("-")
    budget = int(calls or CALLS)
    with TemporaryDirectory() as folder:
        papers = world.build(Path(folder), Random(seed))
        model = SimulatedModel(papers, seed, trusting=trusting)
        settings = world.search_settings(
            Path(folder), optimizer=optimizer, search_calls=budget, seed=seed
        )
        with patch("optimizers.evaluation.models.open_backend", return_value=model):
            experiment = Experiment(make_plan(settings), Observer())
            result = experiment.run()
    assert result.status == "finished", result.error
    assert result.search.calls <= budget
    page = experiment.winner.render()
    before, after = (on_new_papers(text, seed) for text in (world.SEED_PAGE, page))
    gains = (new - old for old, new in zip(before, after, strict=True))
    lessons = sorted(behaviour(page, seed).lessons)
    return Outcome(result.search.calls, *gains, lessons, result.verdict)


def _mean(values: Sequence[float]) -> str:
    return f"{fmean(values):+.3f} ± {stdev(values) / len(values) ** 0.5:.3f}"


def _row(name: str, runs: Sequence[Outcome], first: Sequence[Outcome]) -> str:
    leads = [own.true_gain - other.true_gain for own, other in zip(runs, first, strict=True)]
    cells = [
        f"`{name}`",
        f"{fmean(run.calls for run in runs):.0f}",
        _mean([run.gain_on_gold for run in runs]),
        _mean([run.true_gain for run in runs]),
        "" if runs is first else _mean(leads),
        sum(bool(run.lessons) for run in runs),
        sum(run.verdict == "better" for run in runs),
    ]
    return f"| {' | '.join(map(str, cells))} |"


def main(worlds: int = 10, proposer: str = "wary", *names: str) -> None:
    trusting = {"wary": False, "trusting": True}[proposer]
    gc.set_threshold(100_000)  # As the command line does.
    names = names or NAMES
    print(describe(new_papers()))
    true, on_gold = on_new_papers(world.SEED_PAGE, 0)
    print(f"The seed's F1 is {on_gold:.3f} on the gold, and truly {true:.3f}.")
    print(
        f"\n| Strategy | Calls | Gain on the gold | True gain | Against `{names[0]}` | "
        "Learnt a fault of the gold | Verdict `better` |"
    )
    first: list[Outcome] = []
    for name in names:
        runs = [simulate(name, seed, trusting=trusting) for seed in range(worlds)]
        first = first or runs
        print(*runs, sep="\n", file=sys.stderr)
        print(_row(name, runs, first), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]), *sys.argv[2:])
