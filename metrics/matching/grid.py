"""Holds every gold cell of a column against every extracted one, without a loop over the pairs."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from metrics.matching.cells import Rules, agree, is_page
from topics.amounts import Amount, references_differ
from topics.cells import Cell
from topics.names import Name
from topics.profile import Column
from topics.values import Value

Grid = NDArray[np.bool_]


def matches(gold: Sequence[Cell], extracted: Sequence[Cell], column: Column, rules: Rules) -> Grid:
    """For each pair of cells, whether `cells.judge` would say match."""
    left, left_places = _distinct(gold)
    right, right_places = _distinct(extracted)
    grid = np.zeros((len(left), len(right)), dtype=bool)
    if any(isinstance(value, Amount) for value in left):
        grid |= _close_numbers(left, right, column, rules)
    candidates: dict[Hashable, list[int]] = defaultdict(list)
    for j, value in enumerate(right):
        for bucket in _buckets(value, rules, as_gold=False):
            candidates[bucket].append(j)
    for i, a in enumerate(left):
        for bucket in _buckets(a, rules, as_gold=True):
            for j in candidates.get(bucket, ()):
                b = right[j]
                grid[i, j] = a is not None and b is not None and agree(a, b, column, rules)
    return grid.take(left_places, axis=0).take(right_places, axis=1)


def excused(
    gold: Sequence[Cell], extracted: Sequence[Cell], rules: Rules
) -> NDArray[np.int64] | None:
    """For each pair of cells, how many fewer are counted because a Molecule page is unresolved."""
    unresolved = [rules.is_unresolved(cell.value) for cell in gold]
    if not any(unresolved):
        return None
    # Opposite a name, the name is not counted. Opposite a page, the gold cell is counted after all.
    change = [-1 if is_page(cell.value) else int(cell.value is not None) for cell in extracted]
    return np.outer(unresolved, change)


def _distinct(cells: Sequence[Cell]) -> tuple[list[Value | None], list[int]]:
    """Within one column of one table, the same text is the same value."""
    values = {cell.text: cell.value for cell in cells}
    places = {text: place for place, text in enumerate(values)}
    return list(values.values()), [places[cell.text] for cell in cells]


def _plain_number(value: Value | None) -> float:
    if isinstance(value, Amount) and value.shape == "value" and value.dimension is None:
        return value.low
    return np.nan


def _close_numbers(
    left: Sequence[Value | None], right: Sequence[Value | None], column: Column, rules: Rules
) -> Grid:
    a = np.array([_plain_number(value) for value in left])[:, None]
    b = np.array([_plain_number(value) for value in right])[None, :]
    with np.errstate(over="ignore", invalid="ignore"):
        margin = rules.margins(column).around(np.maximum(np.abs(a), np.abs(b)))
        close: Grid = np.abs(a - b) <= margin
    for (reference, rows), (other, columns) in product(_by_reference(left), _by_reference(right)):
        if references_differ(reference, other):
            close[np.ix_(rows, columns)] = False
    return close


def _by_reference(values: Sequence[Value | None]) -> Iterable[tuple[str, list[int]]]:
    """Each reference electrode, with the places of the potentials that are given against it."""
    places: dict[str, list[int]] = defaultdict(list)
    for place, value in enumerate(values):
        if isinstance(value, Amount) and value.reference:
            places[value.reference].append(place)
    return places.items()


def _buckets(value: Value | None, rules: Rules, *, as_gold: bool) -> list[Hashable]:
    """Plain numbers apart, two values can agree only if they share a bucket."""
    if value is None:
        return []
    if isinstance(value, Amount):
        # Room temperature on one side is held against every amount on the other.
        buckets: list[Hashable] = [("room is gold", as_gold == (value.shape == "room"))]
        is_plain = value.shape == "value" and value.dimension is None
        return buckets if is_plain else [*buckets, (value.shape, value.dimension)]
    if isinstance(value, Name):
        identity = rules.lexicon.identity(value)
        return [("key", value.key)] + ([] if identity is None else [("identity", identity)])
    return [type(value)]
