"""Lays two extractions of one paper side by side, and finds the cells in which they differ."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from chembase.frozen import Frozen
from goldsets.qualifiers import with_unit_inserted
from goldsets.rows import as_gold
from metrics.matching.cells import Rules, agree
from metrics.matching.pairing import Cells, pair_rows
from metrics.matching.tables import read_rows
from metrics.scoring.scorer import PaperScore
from topics.amounts import Amount, Scale, read_amount
from topics.cells import Cell, Origin, read_cell
from topics.profile import Column, Row
from topics.typography import plain


class AlignedRow(Frozen):
    """An experiment in the two tables, as the wiki would hold it. A side that lacks it is empty."""

    sides: tuple[Row, Row]
    """a's cells and b's. A number carries its unit."""
    disputed: tuple[str, ...] = ()
    """The columns in which they differ, if both have the row."""
    unjudged: Row = {}
    """As written: the cells that the wiki would alter, and those of unscored columns."""

    @property
    def is_shared(self) -> bool:
        return all(self.sides)


@dataclass(frozen=True)
class _Row:
    held: Row
    unjudged: Row


def align(a: PaperScore, b: PaperScore, rules: Rules) -> list[AlignedRow]:
    """Rows are paired and cells compared as the scorer does it. Swapping a and b changes nothing.

    That symmetry makes the verdict's test exact for two equal pages.
    """
    first, second = _table(a, rules), _table(b, rules)
    if _content(first) <= _content(second):
        return _aligned(first, second, rules)
    swapped = _aligned(second, first, rules)
    return [row.model_copy(update={"sides": row.sides[::-1]}) for row in swapped]


def with_unit(text: str, column: Column, origin: Origin) -> str:
    """The cell in its own words, with the unit that a bare number is in. Empty if it is."""
    if read_cell(text, column, origin).value is None:
        return ""
    unit = column.reply_unit if origin == "reply" else column.unit
    amount = read_amount(plain(text), Scale(None, None)) if column.numeric and unit else None
    is_bare = isinstance(amount, Amount) and amount.dimension is None and "%" not in text
    return (is_bare and with_unit_inserted(text, unit or "", column)) or as_gold(
        text, column, origin
    )


def _table(score: PaperScore, rules: Rules) -> list[_Row]:
    """What the wiki would hold of an answer: nothing, if the answer ends its import."""
    if score.ending:
        return []
    answer, columns = score.answer, rules.profile.by_name
    altered = dict(enumerate(score.stored.table.changes)) if score.stored else {}
    rows = []
    for number, row in enumerate(answer.extraction.rows):
        changes = altered.get(number, {})
        held = row | {name: change.held.text for name, change in changes.items()}
        judged = {n: text for n, text in held.items() if n in columns and columns[n].scored}
        others = {n: t for n, t in row.items() if n in changes or n not in judged}
        if filled := _with_units(judged, answer.origin, rules):
            rows.append(_Row(filled, _with_units(others, answer.origin, rules)))
    return rows


def _with_units(row: Row, origin: Origin, rules: Rules) -> Row:
    """In the profile's order, so that the order of a reply's columns does not give it away."""
    columns = (column for column in rules.profile.columns if column.name in row)
    cells = {c.name: with_unit(row[c.name], c, origin) for c in columns}
    return {name: text for name, text in cells.items() if text}


def _content(table: Sequence[_Row]) -> list[list[tuple[str, str]]]:
    return [list(row.held.items()) for row in table]


def _aligned(left: Sequence[_Row], right: Sequence[_Row], rules: Rules) -> list[AlignedRow]:
    columns = [column for column in rules.profile.columns if column.scored]
    ours, theirs = (read_rows([r.held for r in side], columns, "saved") for side in (left, right))
    shared: dict[int, AlignedRow] = {}
    partners = set()
    for pair in pair_rows(ours, theirs, columns, replace(rules, matching="optimal")):
        one, other = left[pair.gold], right[pair.extracted]
        disputed = _disputed(ours[pair.gold], pair.cells, columns, rules)
        arranged = {name: cell.text for name, cell in pair.cells.items()}
        cells = _with_units(arranged, "saved", rules)
        if _is_one_experiment(one.held, cells, disputed):
            shared[pair.gold] = AlignedRow(
                sides=(one.held, cells), disputed=disputed, unjudged=other.unjudged | one.unjudged
            )
            partners.add(pair.extracted)
    rows = [
        shared.get(n) or AlignedRow(sides=(row.held, {}), unjudged=row.unjudged)
        for n, row in enumerate(left)
    ]
    alone = (row for n, row in enumerate(right) if n not in partners)
    return rows + [AlignedRow(sides=({}, row.held), unjudged=row.unjudged) for row in alone]


def _disputed(a: Cells, b: Cells, columns: Sequence[Column], rules: Rules) -> tuple[str, ...]:
    return tuple(c.name for c in columns if not _same(a[c.name], b[c.name], c, rules))


def _same(a: Cell, b: Cell, column: Column, rules: Rules) -> bool:
    if a.value is None or b.value is None:
        return a.value is b.value
    return a.value == b.value or agree(a.value, b.value, column, rules)


def _is_one_experiment(a: Row, b: Row, disputed: Sequence[str]) -> bool:
    """Rows that contradict each other more than they agree are easier to judge one by one."""
    both = a.keys() & b.keys()
    conflicts = len(both.intersection(disputed))
    return bool(both) and conflicts <= len(both) - conflicts
