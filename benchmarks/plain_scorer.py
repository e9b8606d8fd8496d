"""The scorer by its definition: every cell against every cell. The fast one must agree with it."""

from itertools import permutations, product

import numpy as np
from scipy.optimize import linear_sum_assignment

from metrics.matching.cells import Rules, outcome
from metrics.matching.pairing import Cells, reordered
from metrics.matching.tables import Counts, read_rows
from topics.cells import EMPTY
from topics.profile import Mixture, Row


def plain_counts(gold_rows: list[Row], extracted_rows: list[Row], rules: Rules) -> Counts:
    columns = rules.profile.columns
    gold, extracted = (
        [row for row in read_rows(rows, columns, "saved") if any(c.value for c in row.values())]
        for rows in (gold_rows, extracted_rows)
    )
    nothing = {column.name: EMPTY for column in columns}
    alone = [_row_counts(row, nothing, rules) for row in gold]
    extra = [_row_counts(nothing, row, rules) for row in extracted]
    paired = [[_best_order(a, b, rules) for b in extracted] for a in gold]
    # Most matches first, and then the fewest cells counted.
    weights = np.zeros((len(gold), len(extracted)))
    for i, j in np.ndindex(weights.shape):
        saved = _size(alone[i]) + _size(extra[j]) - _size(paired[i][j])
        weights[i, j] = paired[i][j].true_positives * 1e6 + saved
    rows, partners = linear_sum_assignment(weights, maximize=True)
    parts = [paired[i][j] for i, j in zip(rows, partners, strict=True)]
    parts += [counts for i, counts in enumerate(alone) if i not in rows]
    parts += [counts for j, counts in enumerate(extra) if j not in partners]
    return sum(parts, Counts())


def _size(counts: Counts) -> int:
    return counts.gold + counts.extracted


def _best_order(gold: Cells, extracted: Cells, rules: Rules) -> Counts:
    mixtures, options = rules.profile.mixtures, []
    for orders in product(*(permutations(mixture.members) for mixture in mixtures)):
        row = extracted
        for mixture, order in zip(mixtures, orders, strict=True):
            row = reordered(row, mixture, order)
        if all(
            _is_justified(gold, row, *pair, rules) for pair in zip(mixtures, orders, strict=True)
        ):
            options.append(_row_counts(gold, row, rules))
    return max(options, key=lambda counts: (counts.true_positives, -_size(counts)))


def _is_justified(
    gold: Cells, row: Cells, mixture: Mixture, order: tuple[str, ...], rules: Rules
) -> bool:
    moved = [name for name, source in zip(mixture.members, order, strict=True) if name != source]
    columns = rules.profile.by_name
    return not moved or any(outcome(gold[n], row[n], columns[n], rules) == "match" for n in moved)


def _row_counts(gold: Cells, extracted: Cells, rules: Rules) -> Counts:
    return Counts.of_outcomes(
        [outcome(gold[c.name], extracted[c.name], c, rules) for c in rules.profile.columns]
    )
