"""The experiments in a spreadsheet: rows under headers that carry their units."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from chembase.errors import InputError
from chembase.limits import COLUMNS
from goldsets.sheets import workbook
from goldsets.sheets.decimals import WRITE_POINTS, AmbiguousNumber, Convention, DecimalMark
from goldsets.sheets.faults import Faults, Place
from goldsets.sheets.grid import Grid, Line, Merged, is_number, lines_named
from goldsets.sheets.header_lines import NameOf
from goldsets.sheets.layout import IsLikely, Table, lay_out, names_run_down
from goldsets.sheets.spreadsheet import QUOTE_IT, named_twice, read_csv
from goldsets.sheets.unit_places import (
    HeadingOf,
    headers_with_units,
    notes_beside,
    unit_columns,
    unit_of_row,
)
from goldsets.sheets.value_parts import with_columns_joined, with_footnotes_applied
from topics.profile import Column, Row

_DITTO = re.compile(r"""["“”„〃]|''|-"-|ditto|dito|same as above|as above""", re.I)
_RATIO_AS_TIME = re.compile(r"0?(\d+):0?(\d+):00(?: AM)?|0(\d):0?(\d+)|(\d+):0(\d)")
_SPLIT_NUMBER = re.compile(r",[1-9]\d{0,2},\d{3}[,.]")
_SHARE_OF_A_DAY = re.compile(r"0[.,]\d{6,}")
_ACCOUNTANTS_MINUS = re.compile(r"\( ?[\d.]+ ?\)|[\d.]+[-−]")
_NEVER_NEGATIVE = ("concentration", "association", "time", "wavelength", "frequency", "percent")
_NO_TABLE = "it has no header with columns of the topic"


@dataclass(frozen=True)
class Rows:
    """One table's rows. Their keys differ where their units do."""

    sheet: str
    rows: list[Row]
    places: list[Place]
    notes: list[Line]
    """Those of its sheet."""


@dataclass
class Experiments:
    """What was found in a spreadsheet."""

    tables: list[Rows] = field(default_factory=list)
    foreign: list[Rows] = field(default_factory=list)
    """Tables that were left out, since others name more of the topic's columns."""
    left_out: list[tuple[str, str]] = field(default_factory=list)
    """What, and why."""
    warnings: list[str] = field(default_factory=list)
    faults: Faults = field(default_factory=Faults)


def read_grids(path: Path, name_of: NameOf) -> list[Grid]:
    is_workbook = path.suffix.lower() in workbook.SUFFIXES
    return workbook.read_workbook(path) if is_workbook else [read_csv(path, name_of)]


def find_experiments(
    grids: Sequence[Grid],
    name_of: NameOf,
    heading_of: HeadingOf,
    is_likely: IsLikely = lambda header: False,
) -> Experiments:
    """`name_of` also knows the headers that name a paper, which `heading_of` does not."""
    found, tables = Experiments(), list[tuple[Table, list[Line]]]()
    legends: list[str] = []
    for grid in grids:
        is_legend = names_run_down(grid, name_of)
        if is_legend and not grids[1:]:
            raise InputError(
                f"{grid.place}: the headers run down a column.",
                fix="Give each experiment a row. In Excel: Copy, Paste Special, Transpose.",
            )
        layout = None if grid.is_hidden or is_legend else lay_out(grid, name_of, is_likely)
        if not layout or not layout.tables:
            found.left_out += [(grid.place, "it is hidden" if grid.is_hidden else _NO_TABLE)]
            legends += [] if grid.is_hidden else [line.text for line in grid.lines[: COLUMNS.most]]
            continue
        tables += [(table, layout.notes) for table in layout.tables]
        _tell(grid, layout.left_out, found)
    columns = [_columns(table, heading_of) for table, _ in tables]
    is_main = [_is_main(each, columns) for each in columns]
    for (table, _), main in zip(tables, is_main, strict=True):
        if not main:
            found.left_out.append(
                (f"{table.grid.place}: the table at line {table.start}", _NO_TABLE)
            )
            legends += [line.text for line in table.lines[: COLUMNS.most]]
    for (table, notes), main in zip(tables, is_main, strict=True):
        if main:
            said = [*legends, *_notes_about(table, notes), *table.grid.comments]
            said += notes_beside(table, heading_of)
            whole = with_columns_joined(table, heading_of)
            whole, said = with_footnotes_applied(whole, said, heading_of, found.warnings)
            headers = headers_with_units(whole, said, heading_of, found.warnings)
            found.tables.append(_rows(whole, headers, notes, heading_of, found.faults))
        elif len(table.headers) <= COLUMNS.most:
            headers = [header.text for header in table.headers]
            found.foreign.append(_rows(table, headers, notes, lambda _: None, Faults()))
    return found


def settle_numbers(
    found: Experiments,
    heading_of: HeadingOf,
    decimal: DecimalMark | None,
    *,
    expects_point: bool,
    any_column: bool = False,
    way_on: str = "",
) -> None:
    """Rewrites the numbers with decimal points. `any_column` includes those of new columns."""
    cells = [each for table in found.tables for each in _numbers(table, heading_of, any_column)]
    convention = (
        Convention.given(decimal)
        if decimal
        else Convention.of(((row[h], c) for _, row, h, c in cells), expects_point=expects_point)
    )
    fix = f"{WRITE_POINTS}{way_on}."
    for place, row, header, column in cells:
        try:
            row[header] = convention.with_points(row[header], column)
        except AmbiguousNumber as doubt:
            found.faults.add(place, f", {header}: {doubt}", fix)
        if _ACCOUNTANTS_MINUS.fullmatch(row[header]) and _may_be_negative(column):
            cause = f", {header}: {row[header]} may be a negative number"
            found.faults.add(place, cause, "Write it with a minus before it, or without its marks.")


def _may_be_negative(column: Column | None) -> bool:
    return column is None or column.family not in _NEVER_NEGATIVE


def _numbers(
    table: Rows, heading_of: HeadingOf, any_column: bool
) -> Iterator[tuple[Place, Row, str, Column | None]]:
    share: dict[str, list[bool]] = defaultdict(list)
    for row in table.rows if any_column else ():
        for header, text in row.items():
            share[header] += [is_number(text)] if text else []
    of_numbers = {header for header, each in share.items() if 2 * sum(each) > len(each)}
    for place, row in zip(table.places, table.rows, strict=True):
        for header, text in row.items():
            heading = heading_of(header)
            column = heading.column if heading else None
            if text and (column.numeric if column else header in of_numbers):
                yield place, row, header, column


def _tell(grid: Grid, left_out: dict[int, str], found: Experiments) -> None:
    texts = {line.number: line.text for line in grid.lines if line.number in left_out}
    for number, text in texts.items():
        shown = text if len(text) <= 50 else f"{text[:47]}..."
        found.left_out.append((f"{Place(grid.place, number)} ({shown})", left_out[number]))
    if grid.struck_lines:
        what = f"{grid.place}: cells in {lines_named(grid.struck_lines)}"
        found.left_out.append((what, "they are struck through"))
    if grid.hidden_lines:
        found.warnings.append(
            f"{grid.place}: hidden rows are read too ({lines_named(grid.hidden_lines)}). "
            "Delete those that are no experiments."
        )


def _columns(table: Table, heading_of: HeadingOf) -> list[Column]:
    headings = (heading_of(header.text) for header in table.headers[: COLUMNS.most])
    return [heading.column for heading in headings if heading]


def _is_main(columns: Sequence[Column], of_all: Sequence[Sequence[Column]]) -> bool:
    """Beside a table of experiments, a list of compounds or a titration's points is not one."""
    most = max(of_all, key=len)
    if len(columns) < min(len(most), 2):
        return False
    return any(c.critical for c in columns) or not any(c.critical for c in most)


def _notes_about(table: Table, notes: Sequence[Line]) -> list[str]:
    """The nearest last, as it has the last word."""
    end = table.lines[-1].number if table.lines else table.start
    ordered = sorted(notes, key=lambda line: -max(table.start - line.number, line.number - end))
    return [line.text for line in ordered[-COLUMNS.most :]]


def _rows(
    table: Table, headers: list[str], notes: list[Line], heading_of: HeadingOf, faults: Faults
) -> Rows:
    place = table.grid.place
    COLUMNS.check(sum(map(bool, headers)), place)
    units = unit_columns(table, heading_of)
    seen = Counter[str]()
    for position, header in enumerate(headers):
        seen[header] += 1
        if header and seen[header] > 1:
            if heading_of(header):
                raise named_twice(place, header)
            headers[position] = f"{header} #{seen[header]}"
    headings = enumerate(map(heading_of, headers))
    ratios = {n for n, heading in headings if heading and heading.column.kind == "ratio"}
    found, before = Rows(place, [], [], notes), [""] * len(headers)
    is_even = table.grid.separator == "," and any(len(n.cells) == len(headers) for n in table.lines)
    for line in table.lines:
        where = Place(place, line.number)
        if any(line.cells[len(headers) :]) or (is_even and _splits_a_number(line, len(headers))):
            cause = f" has {len(line.cells)} cells under a header of {len(headers)}"
            faults.add(where, cause, QUOTE_IT)
            continue
        cells = [_own(line.at(n), above, n in table.numeric) for n, above in enumerate(before)]
        row: Row = {}
        for position, (header, text) in enumerate(zip(headers, cells, strict=True)):
            if position in units and text:
                header, text = unit_of_row(header, text, cells[units[position]], heading_of)
            text = _ratio_from_time(text) if position in ratios else text
            if position not in units.values() and (text or header):
                row[header] = text
        found.rows.append(row)
        found.places.append(where)
        before = cells
    return found


def _splits_a_number(line: Line, width: int) -> bool:
    """Whether 1,200 without quotes may have pushed an empty cell past the header's end."""
    return len(line.cells) > width and bool(_SPLIT_NUMBER.search(",".join(["", *line.cells])))


def _ratio_from_time(text: str) -> str:
    """Excel takes 1:2 for a time, and saves that as 01:02 or as the share of a day."""
    if time := _RATIO_AS_TIME.fullmatch(text):
        return ":".join(filter(None, time.groups()))
    if _SHARE_OF_A_DAY.fullmatch(text):
        minutes = float(text.replace(",", ".")) * 24 * 60
        if abs(minutes - round(minutes)) < 0.002 and 0 < round(minutes) % 60 < 5:
            return "{}:{}".format(*divmod(round(minutes), 60))
    return text


def _own(text: str, above: str, is_numeric: bool) -> str:
    """A number that is merged over columns of numbers holds for each, as a name does not."""
    if isinstance(text, Merged) and not (is_numeric and is_number(text)):
        return ""
    return above if above and _DITTO.fullmatch(text) else text
