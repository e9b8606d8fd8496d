"""CSV as spreadsheets save it: any separator, and title or empty rows above the header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from chembase.errors import InputError
from chembase.files import read_text
from chembase.limits import COLUMNS, SHEET_BYTES, SHEET_ROWS
from goldsets.sheets.grid import Grid, Line
from topics.profile import Row

LINES_ABOVE_HEADER = 50
QUOTE_IT = "Put quotes around a cell that holds the separator."

_END = "\0"
# How programs keep a cell from being taken for a formula or a number.
_GUARDED = re.compile(r"""'([-+=@].*)|="([^"]*)\"""", re.S)


@dataclass(frozen=True)
class Sheet:
    """The rows of a plain table, and where each stands in its file."""

    rows: list[Row]
    places: list[str]
    """How a message names each row."""


def read_csv(path: Path, is_column: Callable[[str], object]) -> Grid:
    """Under the separator that shows most columns in a line, or else the most even lines."""
    SHEET_BYTES.check_file(path)
    text = re.sub(r"(?m)^```\w*$", "", read_text(path))  # As pasted from a chat.

    def merit(separator: str) -> tuple[int, int]:
        lines = list(islice(_lines(text, separator), LINES_ABOVE_HEADER))
        widths = Counter(len(line.cells) for line in lines if line.cells[1:])
        named = max((_named(line, is_column) for line in lines), default=0)
        return named, max(widths.values(), default=0)

    separator = max(",;\t", key=merit)
    lines = list(islice(_lines(text, separator), SHEET_ROWS.most + LINES_ABOVE_HEADER + 1))
    if lines and lines[-1].cells == [_END]:
        lines.pop()
    SHEET_ROWS.check(len(lines) - 1, path)
    widths = Counter(len(line.cells) for line in lines)
    for line in lines:
        if _END in line.cells[-1] or _swallows_lines(line, separator, widths):
            raise InputError(
                f"{path}: line {line.number} opens a quote that it does not close.", fix="Close it."
            )
    return Grid(str(path), lines, separator)


def read_sheet(path: Path, is_column: Callable[[str], bool], example: Sequence[str]) -> Sheet:
    """A file of one plain table, whose header is the line that names most columns."""
    lines, sheet = read_csv(path, is_column).lines, Sheet([], [])
    if not lines:
        return sheet
    first = max(lines[:LINES_ABOVE_HEADER], key=lambda line: _named(line, is_column))
    if not _named(first, is_column):
        raise no_header(path, example)
    header = first.cells
    COLUMNS.check(len(first.filled), path)
    if twice := [name for name, times in Counter(header).items() if name and times > 1]:
        raise named_twice(path, twice[0])
    for line in lines:
        if line.number > first.number and line.cells != header:
            place = f"{path}: line {line.number}"
            if any(line.cells[len(header) :]):
                cause = f"{place} has {len(line.cells)} cells under a header of {len(header)}."
                raise InputError(cause, fix=QUOTE_IT)
            sheet.rows.append(dict(zip(header, line.cells, strict=False)))
            sheet.places.append(place)
    return sheet


def no_header(path: Path, example: Sequence[str]) -> InputError:
    return InputError(
        f"{path}: no header with known columns can be read.",
        fix=f"Give its table a header such as: {','.join(example[:4])}",
    )


def named_twice(place: object, name: str) -> InputError:
    return InputError(f"{place}: the header names {name} twice.", fix="Keep one of them.")


def _named(line: Line, is_column: Callable[[str], object]) -> int:
    return sum(bool(is_column(cell)) for cell in line.cells[: COLUMNS.most] if cell)


def _lines(text: str, separator: str) -> Iterator[Line]:
    """The filled ones, and then `_END`, which a quote that is left open takes in."""
    csv.field_size_limit(max(csv.field_size_limit(), SHEET_BYTES.most))
    source = io.StringIO(f"{text}\n{_END}")
    for number, cells in enumerate(csv.reader(source, delimiter=separator, skipinitialspace=True)):
        if "".join(cells).strip():
            yield Line(number + 1, [_unguarded(cell.strip()) for cell in cells])


def _unguarded(cell: str) -> str:
    guarded = _GUARDED.fullmatch(cell)
    return (guarded[1] or guarded[2]) if guarded else cell


def _swallows_lines(line: Line, separator: str, widths: Counter[int]) -> bool:
    """Whether a later stray quote has closed an open one: the cells then hold whole lines."""
    whole = separator.join(line.cells)
    breaks, separators = whole.count("\n"), whole.count(separator)
    if not breaks or not any("\n" in cell and separator in cell for cell in line.cells):
        return False
    return separators == (breaks + 1) * (widths.most_common(1)[0][0] - 1)
