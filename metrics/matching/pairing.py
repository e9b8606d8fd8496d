"""Which extracted row answers which gold row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from metrics.matching.cells import Rules
from metrics.matching.grid import excused, matches
from topics.binding import as_related, related_columns
from topics.cells import Cell
from topics.kinds.ratio import Ratio
from topics.profile import Column, Mixture, Profile

Cells = dict[str, Cell]
"""A row that has a cell, perhaps an empty one, for every scored column."""
Weights = NDArray[np.int64]
Arrangement = Callable[[Cells], Cells]
"""Moves a row's values among columns that may answer each other."""


@dataclass(frozen=True)
class RowPair:
    """A gold row and the extracted row that answers it, by their numbers."""

    gold: int
    extracted: int
    cells: Cells
    """The extracted row, with interchangeable and related columns arranged to fit the gold row."""


def pair_rows(
    gold: Sequence[Cells], extracted: Sequence[Cells], columns: Sequence[Column], rules: Rules
) -> list[RowPair]:
    if not gold or not extracted:
        return []
    names = {column.name for column in columns}
    mixtures = [m for m in rules.profile.mixtures if names.issuperset(m.members)]
    related = [n for n in related_columns(rules.profile) if n in names] if rules.related else []
    is_plain = not mixtures and not related and rules.matching == "optimal"
    if len(gold) == len(extracted) == 1 and is_plain:
        return [RowPair(0, 0, extracted[0])]
    mixed = {name for mixture in mixtures for name in (*mixture.members, mixture.ratio)}
    weigh = _Weigher(gold, rules, len(columns))
    total = weigh(extracted, [c for c in columns if c.name not in (*mixed, *related)])
    choices = [_of_mixture(weigh, extracted, mixture, columns) for mixture in mixtures]
    if related:
        choices.append(_of_related(weigh, extracted, related, rules.profile))
    for _, by_order in choices:
        total += by_order.max(axis=1)
    pairs = []
    for i, j in _greedy(total) if rules.matching == "greedy" else _optimal(total, gold, extracted):
        cells = extracted[j]
        for arrangements, by_order in choices:
            cells = arrangements[by_order[i, :, j].argmax()](cells)
        pairs.append(RowPair(i, j, cells))
    return pairs


class _Weigher:
    """Weighs pairs of rows by their matches, and breaks ties by the cells left uncounted.

    Those two numbers settle precision and recall, so all best pairings give the same score.
    """

    def __init__(self, gold: Sequence[Cells], rules: Rules, width: int) -> None:
        self._gold, self._rules = gold, rules
        self._match = 2 * width * len(gold) + 1

    def __call__(self, extracted: Sequence[Cells], columns: Sequence[Column]) -> Weights:
        hits = np.zeros((len(self._gold), len(extracted)), dtype=np.int16)
        uncounted = np.zeros(hits.shape, dtype=np.int64)
        for column in columns:
            left = [row[column.name] for row in self._gold]
            if any(cell.value for cell in left):
                right = [row[column.name] for row in extracted]
                hits += matches(left, right, column, self._rules)
                if (fewer := excused(left, right, self._rules)) is not None:
                    uncounted += fewer
        return hits.astype(np.int64) * self._match + uncounted


def _of_mixture(
    weigh: _Weigher, extracted: Sequence[Cells], mixture: Mixture, scored: Sequence[Column]
) -> tuple[list[Arrangement], Weights]:
    """Each order of its members, with the weights by gold row, order and extracted row.

    Another order than the written one needs a moved member that matches. Otherwise any ratio
    could be turned round.
    """
    columns = [c for c in scored if c.name in (*mixture.members, mixture.ratio)]
    orders = list(permutations(mixture.members))
    variants = [reordered(row, mixture, order) for order in orders for row in extracted]
    shape = (-1, len(orders), len(extracted))
    weights = {column.name: weigh(variants, [column]).reshape(shape) for column in columns}
    total = np.sum(list(weights.values()), axis=0)
    justified = np.zeros(total.shape, dtype=bool)
    justified[:, 0] = True
    for place, name in enumerate(mixture.members):
        moved = np.array([order[place] != name for order in orders])
        justified |= (weights[name] > 1) & moved[:, None]
    return (
        [partial(reordered, mixture=mixture, order=order) for order in orders],
        np.asarray(np.where(justified, total, total.min() - 1), dtype=np.int64),
    )


def _of_related(
    weigh: _Weigher, extracted: Sequence[Cells], names: Sequence[str], profile: Profile
) -> tuple[list[Arrangement], Weights]:
    """The same for related columns. Each value answers one gold cell, and moves only for a gain."""
    columns = [profile.by_name[name] for name in names]

    def converted(row: Cells, moves: Sequence[tuple[Column, Column]]) -> Cells:
        return row | {to.name: as_related(row[source.name], source, to) for source, to in moves}

    every = (
        [(source, to) for source, to in zip(order, columns, strict=True) if source is not to]
        for order in permutations(columns)
    )
    arrangements: list[Arrangement] = [partial(converted, moves=m) for m in sorted(every, key=len)]
    variants = [arrange(row) for arrange in arrangements for row in extracted]
    return arrangements, weigh(variants, columns).reshape(-1, len(arrangements), len(extracted))


def reordered(row: Cells, mixture: Mixture, order: Sequence[str]) -> Cells:
    if tuple(order) == mixture.members:
        return row
    moved = row | {name: row[source] for name, source in zip(mixture.members, order, strict=True)}
    ratio = row.get(mixture.ratio or "")
    if ratio and isinstance(ratio.value, Ratio) and len(ratio.value.parts) <= len(order):
        share = dict(zip(mixture.members, ratio.value.parts, strict=False))
        parts = tuple(share[name] for name in order if name in share)
        text = ratio.text if parts == ratio.value.parts else ":".join(f"{p:g}" for p in parts)
        moved[mixture.ratio or ""] = Cell(text, Ratio(parts))
    return moved


def _optimal(
    weights: Weights, gold: Sequence[Cells], extracted: Sequence[Cells]
) -> list[tuple[int, int]]:
    from scipy.optimize import linear_sum_assignment

    # Solved in an order that the rows' content decides, so that ties fall the same way each time.
    left, right = _by_content(gold), _by_content(extracted)
    rows, columns = linear_sum_assignment(weights[left][:, right], maximize=True)
    return sorted((left[i], right[j]) for i, j in zip(rows, columns, strict=True))


def _by_content(rows: Sequence[Cells]) -> list[int]:
    return sorted(range(len(rows)), key=lambda i: [cell.text for cell in rows[i].values()])


def _greedy(weights: Weights) -> list[tuple[int, int]]:
    free = list(range(weights.shape[1]))
    pairs = []
    for i, row in enumerate(weights):
        if free and row[free].max() > 0:
            pairs.append((i, free.pop(int(row[free].argmax()))))
    return pairs
