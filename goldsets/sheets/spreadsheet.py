"""CSV as spreadsheets save it: any separator, and title or empty rows above the header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from chembase.errors import InputError
from chembase.files import read_text
from chembase.limits import COLUMNS, SHEET_BYTES, SHEET_ROWS
from topics.profile import Row

_LINES_ABOVE_HEADER = 20

Line = tuple[int, list[str]]
"""Its number as a spreadsheet program shows it, and its cells."""


@dataclass(frozen=True)
class Sheet:
    """The rows of a spreadsheet, and where each stands in its file."""

    rows: list[Row]
    places: list[str]
    """How a message names each row."""
    separator: str = ","


def read_sheet(path: Path, is_column: Callable[[str], bool], example: Sequence[str]) -> Sheet:
    """The header is the line that names most columns, under the separator that shows most."""
    SHEET_BYTES.check_file(path)
    text = re.sub(r"(?m)^```\w*$", "", read_text(path))  # As pasted from a chat.
    if not text.strip():
        return Sheet([], [])
    named, above, separator = max(
        (
            (sum(map(is_column, cells[: COLUMNS.most])), above, separator)
            for separator in ",;\t"
            for above, (_, cells) in enumerate(islice(_lines(text, separator), _LINES_ABOVE_HEADER))
        ),
        key=lambda reading: (reading[0], -reading[1]),
        default=(0, 0, ","),
    )
    if not named:
        raise InputError(
            f"{path}: no header with known columns can be read.",
            fix=f"Save it as CSV, with a header such as: {','.join(example[:4])}",
        )
    return _table(islice(_lines(text, separator), above, None), separator, path)


def sheet_of(lines: list[Line], is_column: Callable[[str], bool], path: Path) -> Sheet | None:
    """The table in a grid of cells. None if no line of it names a column."""
    named = [sum(map(is_column, cells[: COLUMNS.most])) for _, cells in lines[:_LINES_ABOVE_HEADER]]
    return _table(lines[named.index(max(named)) :], ",", path) if any(named) else None


def _lines(text: str, separator: str) -> Iterator[Line]:
    """The filled ones."""
    csv.field_size_limit(max(csv.field_size_limit(), SHEET_BYTES.most))
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    for number, cells in enumerate(reader, 1):
        if "".join(cells).strip():
            yield number, [cell.strip() for cell in cells]


def _table(lines: Iterable[Line], separator: str, path: Path) -> Sheet:
    """The first line is the header."""
    below = iter(lines)
    header, sheet = next(below)[1], Sheet([], [], separator)
    COLUMNS.check(sum(map(bool, header)), path)
    if twice := [name for name, times in Counter(header).items() if name and times > 1]:
        raise InputError(f"{path}: the header names {twice[0]} twice.", fix="Keep one of them.")
    for number, cells in below:
        place = f"{path}: line {number}"
        if any(cells[len(header) :]):
            raise InputError(
                f"{place} has {len(cells)} cells under a header of {len(header)}.",
                fix="Put quotes around a cell that holds the separator.",
            )
        if len(cells) < len(header) and "\n" in cells[-1] and separator in cells[-1]:
            raise InputError(f"{place} opens a quote that it does not close.", fix="Close it.")
        if cells != header:
            sheet.rows.append(dict(zip(header, cells, strict=False)))
            sheet.places.append(place)
            SHEET_ROWS.check(len(sheet.rows), path)
    return sheet
