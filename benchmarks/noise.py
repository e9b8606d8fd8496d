"""How real models' scores vary from paper to paper, reply to reply and page to page.

python -m benchmarks.noise <data folder>

That command fits the constants below anew, to the folders Noise and Alloys_MPEA, and prints each
observed figure beside the simulated one.
"""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from itertools import combinations
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Figures = dict[str, float]


@dataclass(frozen=True)
class Noise:
    """The parameters of one kind of model. All are in F1."""

    level: float
    between_papers: float
    """The mean and the standard deviation of a paper's usual F1."""
    spread: float
    spread_varies: float
    """A paper's replies have a log-normal standard deviation, with this median and sigma."""
    collapses: float
    """The share of replies that score nothing. Lesser collapses are the tail of the spread."""
    by_paper: float
    """The standard deviation of a page's effect, from one paper to the next."""


FRONTIER = Noise(0.729, 0.144, 0.053, 0.469, 0.0, 0.064)
"""Nine systems of 2026 on LitXBench (Chong and Colindres, arXiv:2604.07649)."""
O3 = Noise(0.511, 0.144, 0.045, 0.86, 0.03, 0.064)
"""o3 on the wiki's own papers. It takes `between_papers` and `by_paper` from the frontier."""
GPT4 = Noise(0.285, 0.22, 0.039, 1.144, 0.008, 0.157)
"""GPT-4 under four prompts (Ghosh et al., arXiv:2406.05348). That study has no repeats, so replies
vary as those of GPT-4o and Claude 3.5 do in Jiang et al., bioRxiv 2025.03.03.641178."""
NOISES = {"frontier": FRONTIER, "o3": O3, "GPT-4": GPT4}
EXAMPLE_GAIN = 0.167
"""What one worked example gained for GPT-4."""
EXAMPLES_HELP = 0.5
"""How often an example helps at all. This is assumed, and not fitted."""

# From the diagnostics that the wiki's present loop left: seven runs of one page on 20 papers.
_SEEN_WITH_O3 = {"mean": 0.50, "rms": 0.11, "median": 0.047, "collapsed": 0.11}
_RUNS_WITH_O3, _WITHOUT_A_TABLE_WITH_O3 = 7, 0.03
_MANY = 50_000


class Papers:
    """Simulated papers, each with its own size, difficulty and noise."""

    def __init__(self, noise: Noise, count: int, random: Generator) -> None:
        self.noise, self.count, self._random = noise, count, random
        self.cells = np.clip(random.lognormal(np.log(10), 0.7, count), 1, 51).round() * 12
        self.usual = np.clip(noise.level + noise.between_papers * self._normal(), 0, 1)
        self.spread = noise.spread * np.exp(noise.spread_varies * self._normal())

    def effect(self, gain: float = 0.0, like: Floats | None = None, share: float = 0.0) -> Floats:
        """A page's effect on each paper, which over all papers there could be gains just `gain`.

        It has a `share` of its variance in common with the effect that it is `like`.
        """
        own = self.noise.by_paper * self._normal()
        if like is not None:
            own = np.sqrt(share) * like + np.sqrt(1 - share) * own
        return np.asarray(own + _shift_for(self.noise, gain))

    def deviation(self) -> Floats:
        """A part for several effects to be `like`."""
        return self.noise.by_paper * self._normal()

    def sample(self, effect: Floats | float = 0.0) -> Floats:
        """The F1 of one reply to each paper. The seed has no effect."""
        f1 = np.clip(self.usual + effect + self.spread * self._normal(), 0, 1)
        return np.where(self._random.random(self.count) < self.noise.collapses, 0.0, f1)

    def _normal(self) -> Floats:
        return self._random.standard_normal(self.count)


@lru_cache(maxsize=256)
def _shift_for(noise: Noise, gain: float) -> float:
    """F1 ends at 0 and 1 and replies collapse, so an effect must be a little off its gain."""
    from scipy.optimize import brentq

    random = np.random.default_rng(0)
    papers = Papers(noise, 4 * _MANY, random)
    before = papers.usual + papers.spread * random.standard_normal(papers.count)
    deviation = papers.deviation()

    def gained(shift: float) -> float:
        after = sum(np.clip(before + shift + sign * deviation, 0, 1) for sign in (-1, 1)) / 2
        return float(np.mean(after - np.clip(before, 0, 1))) * (1 - noise.collapses)

    return float(brentq(lambda shift: gained(shift) - gain, -1, 1))


def _of_repeats(tables: Iterable[Floats]) -> Figures:
    """Each table has a row for each paper, and a column for each run of one page."""
    tables = list(tables)
    spreads = np.concatenate([table.std(axis=1, ddof=1) for table in tables])
    poor = [(table < 0.6 * table.max(axis=1, keepdims=True)).ravel() for table in tables]
    return {
        "rms": float(np.sqrt(np.mean(spreads**2))),
        "median": float(np.median(spreads)),
        "collapsed": float(np.concatenate(poor).mean()),
    } | _of_papers(table[:, 0] for table in tables)


def _of_papers(runs: Iterable[Floats]) -> Figures:
    means, variances = zip(*((run.mean(), run.var(ddof=1)) for run in runs), strict=True)
    return {"mean": float(np.mean(means)), "between": float(np.sqrt(np.mean(variances)))}


def _of_pages(tables: Iterable[Floats]) -> Figures:
    """Each table has a row for each paper, and a column for each page."""
    variances = [np.var(a - b, ddof=1) for table in tables for a, b in combinations(table.T, 2)]
    return {"paired": float(np.sqrt(np.mean(variances)))}


def simulated(noise: Noise, runs: int) -> Figures:
    papers = Papers(noise, _MANY, np.random.default_rng(0))
    repeats = np.column_stack([papers.sample() for _ in range(runs)])
    pages = np.column_stack([repeats[:, 0], papers.sample(papers.deviation())])
    return _of_repeats([repeats]) | _of_pages([pages])


def fitted(start: Noise, free: Iterable[str], observed: Mapping[str, float], runs: int) -> Noise:
    """The noise whose figures are nearest to the observed ones."""
    from scipy.optimize import least_squares

    names = list(free)

    def noise_at(values: Iterable[float]) -> Noise:
        return replace(start, **dict(zip(names, map(float, values), strict=True)))

    def misfit(values: Floats) -> list[float]:
        figures = simulated(noise_at(values), runs)
        return [figures[name] - value for name, value in observed.items()]

    initial = [getattr(start, name) for name in names]
    best = least_squares(misfit, initial, bounds=(0, 2), diff_step=0.05, x_scale=initial)
    noise = noise_at(best.x.round(3))
    figures = simulated(noise, runs)
    print("  ", ", ".join(f"{k} {v:.3f} ({figures[k]:.3f})" for k, v in observed.items()))
    return noise


def _tables(scores: Path, corpus: str, across: str) -> list[Floats]:
    """For each model, its papers by `run` of one prompt, or by `prompt` in its first run."""
    import pandas as pd

    rows = pd.read_csv(scores).query("corpus == @corpus")
    groups = rows.groupby(["model", "prompt"] if across == "run" else ["model"])
    tables = (g.groupby(["paper", across])["f1"].first().unstack().dropna() for _, g in groups)
    return [table.to_numpy() for table in tables if table.shape[1] > 1]


def _gpt4_scores(datasets: Path) -> dict[str, Floats]:
    """Each paper's F1 by our scorer, for each prompt."""
    import chemprompt

    scores = {}
    for folder in sorted((datasets / "Alloys_MPEA" / "replies").iterdir()):
        report = chemprompt.score("Alloys_MPEA", folder, data=datasets)
        scores[folder.name] = np.array([paper.f1 for paper in report.publications])
    return scores


def main(datasets: Path) -> None:
    scores, everything = datasets / "Noise" / "scores.csv", [each.name for each in fields(Noise)]
    start, of_replies = Noise(0.6, 0.15, 0.05, 0.6, 0.03, 0.05), everything[:4]
    print("Observed figures, with the simulated ones in brackets")
    seen = _of_repeats(_tables(scores, "litx", "run")) | _of_pages(
        _tables(scores, "litx", "prompt")
    )
    frontier = fitted(start, everything, seen, runs=3)
    print("FRONTIER =", frontier)
    like_frontier = replace(frontier, spread_varies=0.6, collapses=_WITHOUT_A_TABLE_WITH_O3)
    free = [name for name in of_replies if name != "between_papers"]
    print("O3 =", fitted(like_frontier, free, _SEEN_WITH_O3, _RUNS_WITH_O3))
    enzymes = _tables(scores, "enzyme", "run")
    collapses = round(float(np.mean(np.concatenate(enzymes) == 0)), 3)
    of_2024 = fitted(replace(start, collapses=collapses), of_replies, _of_repeats(enzymes), runs=6)
    prompts = _gpt4_scores(datasets)
    seen = _of_papers(prompts.values()) | _of_pages([np.column_stack([*prompts.values()])])
    free = ["level", "between_papers", "by_paper"]
    print("GPT4 =", fitted(replace(of_2024, level=0.3, between_papers=0.2), free, seen, runs=2))
    zero, one = ([f1 for name, f1 in prompts.items() if f"{n}shot" in name] for n in (0, 1))
    print(f"EXAMPLE_GAIN = {np.mean(one) - np.mean(zero):.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
