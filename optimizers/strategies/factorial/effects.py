"""Each edit's effect, from pairs of replies to the same paper.

The difference between two replies splits exactly into a part for each column. An edit has one
effect on the columns that it aims at, and one on all columns. The first shows in how its columns
differ from the others in the same pair, which luck with the whole reply does not touch. That is why
a few papers suffice for many edits. Both are estimated together, by Bayesian linear regression.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from metrics.matching.tables import CellVerdict, Counts
from metrics.scoring.scorer import PaperScore
from metrics.statistics.intervals import Interval
from optimizers.proposing.edits import Edit

Floats = NDArray[np.float64]

# Standard deviations before any evidence, in F1. All priors are centred on no effect.
_ON_ITS_COLUMNS = 0.25
# Most edits leave the columns alone that they do not aim at. A few do not, so this is the scale of
# a prior with very heavy tails (Cauchy's).
_ON_OTHER_COLUMNS = 0.005
# The noise is estimated. These stand in for a few observations, so that it cannot seem to vanish.
_REPLY_NOISE, _COLUMN_NOISE, _PRIOR_OBSERVATIONS = 0.12, 0.2, 3
# A reply now and then fails whole. Student's t keeps such a pair from deciding.
_TAILS = 4
_REFITS = 6


@dataclass(frozen=True)
class Pair:
    """Two replies to one paper: the second minus the first."""

    signs: Mapping[Edit, int]
    """1 for an edit that only the second page has, and -1 for one that only the first has."""
    shares: Mapping[str, float]
    """Of the two tables' cells, by column."""
    gaps: Mapping[str, float]
    """By column. Weighted by the shares, they sum to the difference in the score."""

    @classmethod
    def of(
        cls, signs: Mapping[Edit, int], a: PaperScore, b: PaperScore, without: Collection[str] = ()
    ) -> "Pair":
        first, second = _by_column(a, without), _by_column(b, without)
        cells = {c: first[c][1] + second[c][1] for c in sorted(first.keys() | second.keys())}
        cells = {column: count for column, count in cells.items() if count}
        level = (_level(first) + _level(second)) / 2
        gaps = {
            c: 2 * (second[c][0] - first[c][0] - level * (second[c][1] - first[c][1])) / count
            for c, count in cells.items()
        }
        return cls(signs, {c: count / sum(cells.values()) for c, count in cells.items()}, gaps)

    @property
    def difference(self) -> float:
        return sum(share * self.gaps[column] for column, share in self.shares.items())

    def share_of(self, edit: Edit) -> float:
        return sum(self.shares.get(column, 0.0) for column in edit.columns)


def _by_column(score: PaperScore, without: Collection[str]) -> dict[str, tuple[float, int]]:
    """The numerator and denominator of F1. Lost sections or wrong units lower the first."""
    cells: dict[str, list[CellVerdict]] = defaultdict(list)
    for cell in score.as_stored.cells:
        cells[cell.column] += [] if cell.column in without else [cell]
    counts = {column: Counts.of(own) for column, own in cells.items()}
    terms = {
        n: (2 * c.true_positives * score.form, c.gold + c.extracted) for n, c in counts.items()
    }
    return defaultdict(lambda: (0.0, 0), terms)


def _level(terms: Mapping[str, tuple[float, int]]) -> float:
    return sum(t[0] for t in terms.values()) / max(sum(t[1] for t in terms.values()), 1)


@dataclass(frozen=True)
class Estimate:
    mean: float
    spread: float

    def chance_above(self, threshold: float) -> float:
        return NormalDist().cdf((self.mean - threshold) / max(self.spread, 1e-9))

    @property
    def interval(self) -> Interval:
        return self.mean - 1.96 * self.spread, self.mean + 1.96 * self.spread


class Effects:
    def __init__(
        self,
        edits: Sequence[Edit],
        pairs: Sequence[Pair],
        expected: Mapping[Edit, float] | None = None,
    ) -> None:
        """An effect on the whole table that is `expected` is believed before any pair is seen."""
        self._at = {edit: 2 * n for n, edit in enumerate(edits)}
        self._pairs = [pair for pair in pairs if pair.shares]
        self._aimed = [self._at[edit] for edit in edits if edit.columns]
        self._prior_precision = 1 / np.ravel([(e.reach, _ON_ITS_COLUMNS) for e in edits]) ** 2
        self._prior = np.ravel([((expected or {}).get(edit, 0.0), 0.0) for edit in edits])
        self._mean: Floats = self._prior
        self._covariance: Floats = np.diag(1 / self._prior_precision)
        if self._pairs:
            self._fit()

    def of(self, edit: Edit) -> Estimate:
        return self.together({edit: 1})

    def together(self, signs: Mapping[Edit, int]) -> Estimate:
        """On the score of the whole table."""
        weights = np.zeros_like(self._mean)
        for edit, sign in signs.items():
            share = sum(pair.share_of(edit) for pair in self._pairs) / max(len(self._pairs), 1)
            weights[self._at[edit] : self._at[edit] + 2] = sign, sign * share
        return Estimate(
            float(weights @ self._mean), float(np.sqrt(weights @ self._covariance @ weights))
        )

    def on_columns(self, edit: Edit) -> float | None:
        return float(self._own(edit).sum()) if edit.columns else None

    def _own(self, edit: Edit) -> Floats:
        """Its effect on all columns, and the further one on its own."""
        return self._mean[self._at[edit] : self._at[edit] + 2]

    def _fit(self) -> None:
        whole = np.array([self._row(pair) for pair in self._pairs])
        differences = np.array([pair.difference for pair in self._pairs])
        spots = [(n, pair, c) for n, pair in enumerate(self._pairs) for c in pair.shares]
        owner = np.array([n for n, _, _ in spots])
        column = np.unique([c for _, _, c in spots], return_inverse=True)[1]
        within = np.vstack([self._column_rows(pair) for pair in self._pairs]) - whole[owner]
        gaps = np.array([pair.gaps[c] for _, pair, c in spots]) - differences[owner]
        sizes = np.array([pair.shares[c] * len(pair.shares) for _, pair, c in spots])

        trust = np.ones(len(differences))
        reply_noise, column_noise = _REPLY_NOISE**2, np.full(column.max() + 1, _COLUMN_NOISE**2)
        rows, observed = np.vstack([whole, within]), np.concatenate([differences, gaps])
        for _ in range(_REFITS):
            weights = sizes * np.minimum(trust, 1)[owner]
            self._solve(
                rows,
                observed,
                np.concatenate([trust / reply_noise, weights / column_noise[column]]),
            )
            spill = self._mean[self._aimed] ** 2 + np.diag(self._covariance)[self._aimed]
            self._prior_precision[self._aimed] = 2 / (_ON_OTHER_COLUMNS**2 + spill)
            misfit = self._misfit(whole, differences)
            reply_noise = _pooled(trust @ misfit, len(misfit), _REPLY_NOISE**2)
            trust = (_TAILS + 1) / (_TAILS + misfit / reply_noise)
            squares = weights * self._misfit(within, gaps)
            usual = _pooled(squares.sum(), len(squares), _COLUMN_NOISE**2)
            column_noise = _pooled(np.bincount(column, squares), np.bincount(column), usual)

    def _row(self, pair: Pair) -> Floats:
        """What each effect adds to the pair's whole difference."""
        row = np.zeros_like(self._prior)
        for edit, sign in pair.signs.items():
            row[self._at[edit]], row[self._at[edit] + 1] = sign, sign * pair.share_of(edit)
        return row

    def _column_rows(self, pair: Pair) -> Floats:
        """What each effect adds to each column's gap."""
        rows = np.zeros((len(pair.shares), len(self._prior)))
        for edit, sign in pair.signs.items():
            rows[:, self._at[edit]] = sign
            rows[:, self._at[edit] + 1] = [sign * (c in edit.columns) for c in pair.shares]
        return rows

    def _solve(self, rows: Floats, observed: Floats, precision: Floats) -> None:
        weighted = rows.T * precision
        information = weighted @ rows + np.diag(self._prior_precision)
        self._covariance = np.asarray(np.linalg.inv(information), dtype=np.float64)
        self._mean = self._covariance @ (weighted @ observed + self._prior_precision * self._prior)

    def _misfit(self, rows: Floats, observed: Floats) -> Floats:
        """Squared, and with the doubt in the fit, which many edits would otherwise hide."""
        doubt = ((rows @ self._covariance) * rows).sum(axis=1)
        return np.asarray((observed - rows @ self._mean) ** 2 + doubt)


def _pooled(squares: Any, count: Any, usual: float) -> Any:
    return (squares + _PRIOR_OBSERVATIONS * usual) / (count + _PRIOR_OBSERVATIONS)
