"""Excel workbooks, read as the same sheets that a CSV file gives."""

import datetime
import re
import warnings
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from chembase.errors import InputError
from chembase.limits import WORKBOOK_CELLS
from goldsets.sheets.spreadsheet import Line, Sheet, sheet_of
from goldsets.sheets.workbook_parts import without_empty_cells

SUFFIXES = (".xlsx", ".xlsm")
DATE = "the date "
"""Starts a cell that Excel holds as a date, as it does after 1-2 was typed."""
# RuntimeError: a part is encrypted.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    RuntimeError,
    LookupError,
    ValueError,
    TypeError,
    SyntaxError,
)


def read_workbook(path: Path, is_column: Callable[[str], bool]) -> dict[str, Sheet | None]:
    """Each sheet that holds anything, by its name. None if it is hidden or has no known header."""
    return {
        name: sheet_of(records, is_column, Path(f"{path}, sheet {name}")) if shown else None
        for name, (shown, records) in _records(path).items()
        if records
    }


def _records(path: Path) -> dict[str, tuple[bool, list[Line]]]:
    import openpyxl

    try:
        content = without_empty_cells(path)
        with warnings.catch_warnings(action="ignore"):  # About styles, which are not read.
            values, formulas = (openpyxl.load_workbook(content, data_only=v) for v in (True, False))
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror or error}).") from None
    except _DAMAGE:
        raise InputError(
            f"{path}: not an Excel workbook, or a damaged or encrypted one.",
            fix="Save it as .xlsx, without a password.",
        ) from None
    found, spanned = {}, 0
    for sheet in values.worksheets:
        cells = {
            place: _text(cell, formulas[sheet.title].cell(*place), f"{path}, sheet {sheet.title}")
            for place, cell in sorted(sheet._cells.items())  # iter_rows would make the empty ones.
        }
        for area in sheet.merged_cells.ranges:  # A value that spans rows holds for each of them.
            for row in range(area.min_row + 1, area.max_row + 1):
                cells[row, area.min_col] = cells.get((area.min_row, area.min_col), "")
        filled = [place for place, text in cells.items() if text]
        columns = sorted({column for _, column in filled})
        rows = sorted({row for row, _ in filled})
        spanned += len(rows) * len(columns)
        WORKBOOK_CELLS.check(spanned, path)
        records = [(row, [cells.get((row, column), "") for column in columns]) for row in rows]
        found[sheet.title] = sheet.sheet_state == "visible", records
    return found


def _text(cell: Any, source: Any, place: str) -> str:
    value, place = cell.value, f"{place}, cell {cell.coordinate}"
    if value is None and source.data_type == "f" and cell.data_type == "n":
        raise InputError(
            f"{place}: the formula has no stored result.", fix="Open the workbook and save it."
        )
    if isinstance(value, datetime.time | datetime.timedelta):
        return _typed_ratio(value)
    if isinstance(value, datetime.date):
        return f"{DATE}{value:%Y-%m-%d}"
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value).strip()
    if "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format):
        return f"{value * 100:.12g}%"
    return f"{value:.15g}"


def _typed_ratio(value: datetime.time | datetime.timedelta) -> str:
    """Excel takes 4:1 for a time of day."""
    if isinstance(value, datetime.time):
        value = datetime.timedelta(hours=value.hour, minutes=value.minute, seconds=value.second)
    minutes, seconds = divmod(round(value.total_seconds()), 60)
    return ":".join(map(str, (*divmod(minutes, 60), *([seconds] if seconds else []))))
