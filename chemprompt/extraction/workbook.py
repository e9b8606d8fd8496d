"""Writes workbooks that people correct: doubts are coloured, and no cell can become a formula."""

import os
import re
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from chembase.files import unwritable, write_atomically
from metrics.scoring.values import CheckedValue
from topics.profile import Column

CHECKED = "checked"
"""The header of the column in which a person ticks a row."""
CREATOR = "chemprompt (model-labelled)"
CONTROL = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]")
NUMBER = re.compile(r"-?\d+(\.\d+)?(e-?\d{1,2})?")
# The archive's comment, which no spreadsheet program keeps when it saves.
_UNTOUCHED = b"As chemprompt wrote it."
_ROWS_A_SHEET = 1_000_000
_WIDEST_COLUMN = 60
_MOST_QUOTES = 20_000
"""More comments make Excel slow. A doubt always gets its own."""
_AMBER = "FFE699"

Cell = str | float | bool | None


@dataclass(frozen=True)
class Noted:
    """A cell with a comment. One with a doubt is coloured."""

    content: Cell
    doubt: str = ""
    quote: str = ""


Sheet = Sequence[Sequence[Cell | Noted]]


def heading(column: Column) -> str:
    return f"{column.name} [{column.reply_unit}]" if column.reply_unit else column.name


def typed(text: str, column: Column) -> Cell:
    return float(text) if column.numeric and NUMBER.fullmatch(text) else text or None


def noted(text: str, value: CheckedValue | None, column: Column, doubts: Sequence[str]) -> Noted:
    quote = f"Page {value.page}: {' '.join(value.quote.split())}" if value and value.quote else ""
    doubt = " ".join(f"{each[0].upper()}{each[1:]}." for each in doubts)
    return Noted(typed(text, column), doubt, quote)


def set_aside_if_edited(path: Path) -> Path | None:
    """Renames a workbook that somebody has saved since it was written. Returns its new name."""
    try:
        with zipfile.ZipFile(path) as archive:
            if archive.comment == _UNTOUCHED:
                return None
    except (OSError, zipfile.BadZipFile):
        return None
    names = (path.with_name(f"{path.stem}.edited-{number}.xlsx") for number in count(1))
    try:
        return path.rename(next(name for name in names if not os.path.lexists(name)))
    except OSError as error:
        raise unwritable(path, error) from None


def write_workbook(path: Path, sheets: Mapping[str, Sheet], *, frozen: str = "B2") -> None:
    """The first line of each sheet is its header. `frozen` is the first sheet's first free cell."""

    def write(draft: Path) -> None:
        _workbook(sheets, frozen).save(draft)
        with zipfile.ZipFile(draft, "a") as archive:
            archive.comment = _UNTOUCHED

    write_atomically(path, write)


def _workbook(sheets: Mapping[str, Sheet], frozen: str) -> Any:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.comments import Comment
    from openpyxl.styles import Font, PatternFill
    from openpyxl.utils import get_column_letter

    amber, quotes = PatternFill("solid", fgColor=_AMBER), count()

    def cell_of(page: Any, given: Cell | Noted) -> Any:
        note = given if isinstance(given, Noted) else Noted(given)
        if not isinstance(note.content, str) and not (note.doubt or note.quote):
            return note.content
        if isinstance(note.content, str):
            cell = WriteOnlyCell(page, CONTROL.sub(" ", note.content))
            cell.data_type = "s"  # openpyxl takes what starts with = for a formula.
            cell.number_format = "@"  # Or a corrected 1:2 becomes a time, and 1-2 a date.
        else:
            cell = WriteOnlyCell(page, note.content)
        if note.doubt:
            cell.fill = amber
        if note.doubt or (note.quote and next(quotes) < _MOST_QUOTES):
            text = CONTROL.sub(" ", f"{note.doubt}\n{note.quote}".strip())
            cell.comment = Comment(text, "chemprompt", height=60 + len(text) // 3, width=420)
        return cell

    book = Workbook(write_only=True)
    book.properties.creator = CREATOR
    for name, (header, *rows) in sheets.items():
        for start in range(0, len(rows) or 1, _ROWS_A_SHEET):
            page = book.create_sheet(name)
            page.freeze_panes = frozen if name == next(iter(sheets)) else "B2"
            for number, column in enumerate(zip(header, *rows[:200], strict=True), 1):
                width = min(max(map(_length, column)), _WIDEST_COLUMN) + 2
                page.column_dimensions[get_column_letter(number)].width = width
            titles = [cell_of(page, title) for title in header]
            for title in titles:
                title.font = Font(bold=True)
            page.append(titles)
            for row in rows[start : start + _ROWS_A_SHEET]:
                page.append([cell_of(page, each) if each != "" else None for each in row])
    return book


def _length(cell: Cell | Noted) -> int:
    return len(str((cell.content if isinstance(cell, Noted) else cell) or ""))


TICK = Noted(
    CHECKED,
    quote="Put an x beside each row that you have checked against the paper. `chemprompt gold "
    "confirm` takes the papers whose rows are all ticked. Delete a wrong row, and give a new one "
    "its paper.",
)
