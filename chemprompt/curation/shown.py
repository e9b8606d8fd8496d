"""Cells as people see and type them.

A gold file holds a bare number in `Column.unit` (0.0005 M). The review screen and the workbook
show it in `Column.reply_unit`, as the wiki does (500 µM).
"""

import re
from collections.abc import Callable, Sequence

from goldsets.qualifiers import is_qualified, with_unit_inserted
from goldsets.rows import as_gold
from topics.amounts import Amount, Scale, read_amount
from topics.cells import read_cell
from topics.profile import Column, Profile, Row
from topics.typography import plain

_COMMA = re.compile(r"(?<=\d),(?=\d)")
_Map = Callable[[str, Column], str]


def shown(text: str, column: Column) -> str:
    """A gold cell in the shown unit. One that names its own unit stays as it is."""
    value = read_cell(text, column).value
    if not isinstance(value, Amount) or value == read_cell(text, column, "reply").value:
        return text
    if is_qualified(text) and (kept := with_unit_inserted(text, column.unit or "", column)):
        return kept
    return str(
        read_amount(plain(text), Scale(column.reply_unit, column.unit, column.family)) or text
    )


def stored(text: str, column: Column) -> str:
    """A shown or typed cell as a gold file holds it."""
    return without_commas(as_gold(text, column, "reply"), column)


def without_commas(text: str, column: Column) -> str:
    """The same amount. One decimal comma in a gold file would change what its 1,200 means."""
    if not column.numeric or not _COMMA.search(text):
        return text
    value = read_cell(text, column).value
    spellings = (_COMMA.sub(mark, text) for mark in ("", "."))
    return next((each for each in spellings if read_cell(each, column).value == value), text)


def shown_rows(rows: Sequence[Row], profile: Profile) -> list[Row]:
    return [{name: shown(t, profile.by_name[name]) for name, t in row.items()} for row in rows]


def stored_rows(rows: Sequence[Row], before: Sequence[Row], profile: Profile) -> list[Row]:
    """Shown or typed rows as gold. A cell that shows as one of `before` did keeps its spelling."""
    return respelt(rows, before, profile, shown, stored)


def respelt(
    rows: Sequence[Row], before: Sequence[Row], profile: Profile, known_as: _Map, new: _Map
) -> list[Row]:
    """Without empty cells and rows. `known_as` gives what an untouched cell comes back as."""
    columns = profile.by_name
    known = [{(n, known_as(t, columns[n])): t for n, t in row.items()} for row in before]

    def respell(number: int, row: Row) -> Row:
        cells = [(name, text.strip()) for name, text in row.items()]
        candidates = (*known[number : number + 1], *known)
        likest = max(candidates, key=lambda each: len(each.keys() & cells), default={})
        texts = {n: likest.get((n, text)) or new(text, columns[n]) for n, text in cells}
        return {name: text for name, text in texts.items() if text}

    return [kept for number, row in enumerate(rows) if (kept := respell(number, row))]
