"""Rows as people save them, brought into the profile's terms."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from chembase.errors import InputError, did_you_mean
from chembase.limits import ROWS, check_table
from goldsets.qualifiers import is_qualified, with_unit_inserted
from topics.amounts import Amount, Scale, read_amount
from topics.cells import Origin, read_cell
from topics.profile import BOOKKEEPING, Column, Profile, Row
from topics.typography import plain
from topics.units import parse_unit, unit_or_opaque

_HEADER_WITH_UNIT = re.compile(r"(.+?)\s*(?:\[(.*)\]|\((.*)\))|(.+?)(?:\s*/\s*|\s+in\s+|,\s*)(.+)")
_GROUPED_OR_DECIMAL = {
    mark: re.compile(rf"(?<![\d.,])[1-9]\d{{0,2}}{re.escape(mark)}\d{{3}}(?![\d.,])")
    for mark in ".,"
}
_HAS_MARK = {
    ".": re.compile(r"(?<![\d.,])\d*(?:,\d{3})*\.\d+(?![\d.,])"),
    ",": re.compile(r"(?<![\d.,])\d*(?:\.\d{3})*,\d+(?![\d.,])"),
}
_SUMMARY = re.compile(
    r"(?:(?:grand |sub)?totals?|sum(?:me)?|gesamt|average|mean|mittelwert):?", re.I
)


@dataclass(frozen=True)
class ColumnHeading:
    """The column that a saved table's header means, and the unit that it names."""

    column: Column
    unit: str | None


def rows_from_json(content: Any, path: Path) -> list[Row]:
    """A JSON list of objects, with every value as text."""
    if not isinstance(content, list) or not all(isinstance(row, dict) for row in content):
        raise InputError(
            f"{path}: experiments must be a list of objects.",
            fix='Write it as "experiments": [{"column": "value", ...}, ...].',
        )
    ROWS.check(len(content), path)
    rows = []
    for place, row in zip(row_places(path, len(content)), content, strict=True):
        for name, value in row.items():
            if isinstance(value, list | dict):
                raise InputError(
                    f"{place} has a list or object under {name}.",
                    fix="Give each cell one text or number, and each experiment its own row.",
                )
        rows.append({name: cell_text(value) for name, value in row.items()})
    check_table(rows, path)
    return rows


def row_places(source: object, rows: int) -> list[str]:
    """Numbered as in corrections and findings. A spreadsheet's rows go by their line instead."""
    return [f"{source}: row {number}" for number in range(1, rows + 1)]


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value.strip()
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def split_unit(header: str) -> tuple[str, str | None]:
    """`cat conc [mM]` as its name and its unit."""
    match = _HEADER_WITH_UNIT.fullmatch(header.strip()) if len(header) < 200 else None
    if not match:
        return header.strip(), None
    return match[1] or match[4], (match[2] or match[3] or match[5] or "").strip() or None


def read_heading(header: str, profile: Profile) -> ColumnHeading | None:
    if column := profile.find_column(header):
        return ColumnHeading(column, None)
    name, unit = split_unit(header)
    column = profile.find_column(name)
    return ColumnHeading(column, unit) if column else None


def align(
    rows: Sequence[Row],
    profile: Profile,
    places: Sequence[str],
    *,
    from_spreadsheet: bool = False,
    to_write: bool = False,
) -> tuple[tuple[Row, ...], list[str]]:
    """The rows under the profile's column names, and the headers that are none of them.

    A header's unit is written into its bare numbers. `from_spreadsheet` says that the file's
    separator leaves room for decimal commas. `to_write` keeps the `~` and `±` of such a number,
    which mean nothing to a score.
    """
    names = dict.fromkeys(name for row in rows for name in row)
    headings = {name: read_heading(name, profile) for name in names}
    known = {name: heading for name, heading in headings.items() if heading}
    numbers = [t for row in rows for n, t in row.items() if n in known and known[n].column.numeric]
    marks = _decimal_marks(numbers)
    aligned = []
    for where, row in zip(places, rows, strict=True):
        cells: Row = {}
        for name, text in row.items():
            if name not in known or not text:
                continue
            column, place = known[name].column, f"{where}, {name}"
            if column.numeric:
                text = _settle_marks(text, marks, place, from_spreadsheet)
                text = _with_unit(text, known[name], place, to_write)
            if cells.setdefault(column.name, text) != text:
                raise InputError(f"{place}: a second value for {column.name}.", fix="Keep one.")
        if cells:
            aligned.append(cells)
    return tuple(aligned), [name for name in headings if name not in {*known, *BOOKKEEPING, ""}]


def as_gold(text: str, column: Column, origin: Origin) -> str:
    """An extracted cell as a gold file holds it. A reply's bare number is in the wiki's unit."""
    value = read_cell(text, column, origin).value
    if value is None:
        return ""
    same = value == read_cell(text, column).value
    if same or not isinstance(value, Amount):
        return text.strip()
    kept = is_qualified(text) and with_unit_inserted(text, column.reply_unit or "", column)
    return kept or str(value)


def unknown_column_warning(place: str, name: str, profile: Profile) -> str:
    hint = did_you_mean(name, profile.by_name)
    return f"{place}: {name} is no column of the topic and is not scored. {hint}".strip()


def summary_warnings(rows: Sequence[Row], places: Sequence[str]) -> list[str]:
    """Such a row is not dropped: the wiki would import it, and "Average" may be a real result."""
    labels = (next(filter(None, row.values()), "") for row in rows)
    return [
        f"{place}: {label} counts as an experiment. Remove the row if it only sums up the others."
        for place, label in zip(places, labels, strict=True)
        if _SUMMARY.fullmatch(label)
    ]


def _decimal_marks(numbers: Sequence[str]) -> set[str]:
    """The marks that some cell can only be using as its decimal mark."""
    return {
        mark
        for mark in ".,"
        if any(
            _HAS_MARK[mark].search(_GROUPED_OR_DECIMAL[mark].sub("", t[:100]))
            for t in numbers
            if mark in t
        )
    }


def _settle_marks(text: str, marks: set[str], place: str, from_spreadsheet: bool) -> str:
    """1,200 is twelve hundred, unless the rest of the file writes decimal commas."""
    commas_only = marks == {","}
    doubtful = "." * (commas_only or (from_spreadsheet and "," in marks))
    doubtful += "," * (from_spreadsheet and len(marks) != 1)
    found = (_GROUPED_OR_DECIMAL[mark].search(text) for mark in doubtful)
    if unclear := next(filter(None, found), None):
        whole, fraction = re.split("[.,]", unclear[0])
        raise InputError(
            f"{place}: {unclear[0]} could mean {whole}{fraction} or {whole} and {fraction} "
            "thousandths, and the other numbers in the file do not settle it.",
            fix="Save the numbers with a decimal point and without thousands separators.",
        )
    if commas_only:
        return _GROUPED_OR_DECIMAL[","].sub(lambda number: number[0].replace(",", "."), text)
    return text


def _with_unit(text: str, heading: ColumnHeading, place: str, to_write: bool) -> str:
    column, spelling = heading.column, heading.unit
    if not spelling or not column.unit:
        return text
    if unit_or_opaque(spelling, column.family) == unit_or_opaque(column.unit, column.family):
        return text
    bare = read_amount(plain(text), Scale(None, None))
    if not isinstance(bare, Amount) or bare.dimension is not None or "%" in text:
        return text
    if not parse_unit(spelling, column.family):
        raise InputError(
            f"{place}: the header's unit {spelling} is not known.",
            fix=f"Use a unit that converts to {column.unit}, or write it in each cell.",
        )
    short = f"{bare} {spelling}"
    if not to_write:
        return short
    # In `50, 100 µM` and `50 (mM)` the number only seems bare.
    if read_amount(plain(text), Scale(spelling, spelling, column.family)) != bare:
        return text
    return (is_qualified(text) and with_unit_inserted(text, spelling, column)) or short
