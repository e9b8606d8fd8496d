"""A spreadsheet's rows in the gold's terms, with every fault noted by its line."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from chembase.errors import InputError
from goldsets.headings import UNSTATED, is_unit_of
from goldsets.importing.guesses import resembles_a_column
from goldsets.importing.headers import WIKI_HEADER, Headers
from goldsets.importing.papers import ROLES
from goldsets.importing.targets import Notes
from goldsets.rows import bare_amount, converts
from goldsets.sheets.decimals import DecimalMark
from goldsets.sheets.experiments import Experiments, Rows, find_experiments, settle_numbers
from goldsets.sheets.faults import Faults, Place, lost_value
from goldsets.sheets.grid import Grid, is_number, lines_named
from topics.amounts import Amount
from topics.cells import read_cell
from topics.names import Name
from topics.profile import Column, Row, loose_name
from topics.units import parse_unit

_MOST_QUOTED = 3


def role_of(header: str, headers: Headers) -> str | None:
    """`doi` or `title`, for a header that names the paper."""
    return ROLES.get(loose_name(headers.parameter(header)))


def name_of(header: str, headers: Headers) -> str | None:
    heading = headers.heading(header)
    return heading.column.name if heading else role_of(header, headers)


def is_extracted(grid: Grid) -> bool:
    """Whether it is a sheet of a workbook in which we saved a model's rows."""
    return "model-labelled" in grid.creator


def read_experiments(
    grids: Sequence[Grid], headers: Headers, decimal: DecimalMark | None = None, way_on: str = ""
) -> Experiments:
    """The tables under their own headers, with decimal points. `way_on` offers `decimal`."""
    profile = headers.target.profile
    found = find_experiments(
        grids,
        cache(lambda header: name_of(header, headers)),
        headers.heading,
        lambda header: bool(profile and resembles_a_column(header, profile)),
    )
    names = {header for table in found.tables for row in table.rows[:1] for header in row}
    is_the_wikis = any(WIKI_HEADER.fullmatch(name[:300]) for name in names)
    settle_numbers(
        found,
        headers.heading,
        decimal,
        expects_point=is_the_wikis or all(g.separator == "," or is_extracted(g) for g in grids),
        any_column=headers.target.takes_any_column,
        way_on=way_on,
    )
    return found


def gold_rows(table: Rows, headers: Headers, notes: Notes, faults: Faults) -> list[Row]:
    """One for each of the table's rows. It is empty if that has a fault, or no cell of gold."""
    questions = headers.questions(table.rows, table.sheet)
    for question in questions.values():
        faults.ask(question)
    if any(row.get("") for row in table.rows):
        notes.skip(table.sheet, "a column has values but no header")
    rows = []
    for place, row in zip(table.places, table.rows, strict=True):
        _check_cells(row, headers, place, faults)
        clear = {header: text for header, text in row.items() if header not in questions}
        try:
            rows.append({} if place in faults.lines else headers.row(clear, str(place), notes))
        except InputError as error:
            faults.add_error(place, error)
            rows.append({})
    notes.warnings += [*_doubts(table, headers), *_unfit_units(table, headers)]
    notes.warnings += _gaps(table, rows, headers)
    return rows


def _check_cells(row: Row, headers: Headers, place: Place, faults: Faults) -> None:
    for header, text in row.items():
        heading = headers.heading(header)
        if not text or not (
            heading or (headers.target.takes_any_column and headers.is_data(header))
        ):
            continue
        column = heading.column if heading and heading.column.numeric else None
        if lost := lost_value(text, column):
            faults.add(place, f", {header}: {lost[0]}", lost[1])
        elif column and not text[0].isdigit():
            named = headers.heading(text)
            if is_unit_of(text.strip("[]()"), column) or (named and named.column == column):
                cause = f"{place}, {header}: {text} is a header or a unit, not a value."
                faults.ask(InputError(cause, fix="Give it a line of its own, above its rows."))


def _unfit_units(table: Rows, headers: Headers) -> Iterator[str]:
    for header in dict.fromkeys(h for row in table.rows for h in row if is_number(row[h])):
        heading = headers.heading(header)
        if not heading or not heading.unit or heading.unit == UNSTATED:
            continue
        column, unit = heading.column, heading.unit
        if not column.unit:
            is_order = column.kind == "ratio" and ":" in unit
            if is_order or parse_unit(unit) not in (None, parse_unit("%"), parse_unit("M-1")):
                yield (
                    f"{table.sheet}: the {unit} in {header} is passed over. Check that its "
                    f"numbers are the {column.description or column.name}."
                )
        elif not converts(unit, column):
            yield (
                f"{table.sheet}: the unit of {header} does not convert to {column.unit}. "
                "Its numbers keep it, and match only in such a unit."
            )


def _gaps(table: Rows, rows: Sequence[Row], headers: Headers) -> Iterator[str]:
    """People name a compound in the first row of its group alone, but a control run has none."""
    for column in headers.target.profile.columns if headers.target.profile else ():
        if column.critical and not column.numeric and rows and column.name in rows[0]:
            pairs = zip(table.places, rows, strict=True)
            if lines := [place.line for place, row in pairs if row and column.name not in row]:
                yield (
                    f"{table.sheet}: {lines_named(lines)}: {column.name} is empty. If the one "
                    "above is meant, repeat it or merge the cells."
                )


def _doubts(table: Rows, headers: Headers) -> list[str]:
    """About units that were assumed, and cells that hold no amount."""
    bare: dict[str, Column] = {}
    doubted: set[str] = set()  # The wiki, or another cell, has a different unit.
    unread: dict[str, dict[int, str]] = defaultdict(dict)
    for place, row in zip(table.places, table.rows, strict=True):
        for header, text in row.items():
            if not text or not (heading := headers.heading(header)) or not heading.column.numeric:
                continue
            column = heading.column
            value = read_cell(text, column).value
            if isinstance(value, Name):
                unread[header][place.line] = text
            elif isinstance(value, Amount) and column.unit and not heading.unit:
                written = bare_amount(text)
                bare |= {header: column} if written else {}
                is_other = not written and value.shape != "room" and column.unit not in text
                doubted |= {header} if is_other or column.unit != column.reply_unit else set()
    doubts = [
        f"{table.sheet}: {lines_named([*cells])}, {header}: no amount can be read in "
        f"{'; '.join([*dict.fromkeys(cells.values())][:_MOST_QUOTED])}. It matches only as written."
        for header, cells in unread.items()
    ]
    if listed := ", ".join(f"{h} in {column.unit}" for h, column in bare.items() if h in doubted):
        doubts.append(
            f"{table.sheet}: numbers without a unit are read as the gold has them: {listed}. "
            "If that is wrong, add the unit to the header."
        )
    return doubts
