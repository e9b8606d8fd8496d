"""Excel workbooks, read as the cells that their author sees."""

import re
import warnings
import zipfile
import zlib
from itertools import product
from pathlib import Path
from typing import Any

from chembase.errors import InputError
from chembase.limits import WORKBOOK_CELLS
from goldsets.sheets.cell_text import cell_text
from goldsets.sheets.grid import Grid, Line, Merged, StoredNumber
from goldsets.sheets.workbook_parts import without_empty_cells

SUFFIXES = (".xlsx", ".xlsm")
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
_OVER_A_COLUMN = re.compile(
    r"=(?:SUBTOTAL\(\d+,|(?:SUM|AVERAGE|MEDIAN|MIN|MAX|COUNTA?|STDEV[.\w]*)\()"
    r"(?:\$?([A-Z]+)\$?\d+:\$?\1\$?\d+|\w*\[[^@\]]+\])\)"
)


def read_workbook(path: Path) -> list[Grid]:
    """Each sheet that holds anything."""
    import openpyxl

    try:
        content = without_empty_cells(path)
        with warnings.catch_warnings(action="ignore"):  # About parts that are not read.
            values = openpyxl.load_workbook(content, data_only=True, rich_text=True)
            formulas = openpyxl.load_workbook(content)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror or error}).") from None
    except _DAMAGE:
        raise InputError(
            f"{path}: not an Excel workbook, or a damaged or encrypted one.",
            fix="Save it as .xlsx, without a password.",
        ) from None
    grids, spanned = [], 0
    for sheet in values.worksheets:
        grid = _grid(sheet, formulas[sheet.title], path, spanned)
        spanned += sum(len(line.cells) for line in grid.lines)
        grids += [grid] if grid.lines else []
    return grids


def _grid(sheet: Any, formulas: Any, path: Path, spanned: int) -> Grid:
    cells, sums, struck, comments = {}, set(), [], []
    for place, cell in sorted(sheet._cells.items()):  # iter_rows would make the empty ones.
        source = formulas.cell(*place)
        text = cell_text(cell, source)
        if text and cell.font.strike and not isinstance(cell.value, list):
            struck.append(cell.row)
        elif text:
            cells[place] = text
        if source.data_type == "f" and _OVER_A_COLUMN.match(str(source.value)):
            sums.add(cell.row)
        if cell.comment:
            comments.append(f"{text}: {cell.comment.text}")
    for area in sheet.merged_cells.ranges:
        if text := cells.get((area.min_row, area.min_col), ""):
            beside = text if isinstance(text, StoredNumber) else Merged(text)
            down = range(area.min_row, area.max_row + 1)
            for row, column in product(down, range(area.min_col, area.max_col + 1)):
                cells[row, column] = text if column == area.min_col else beside
    rows, used = sorted({row for row, _ in cells}), {column for _, column in cells}
    WORKBOOK_CELLS.check(spanned + len(rows) * len(used), path)
    # One empty column stays wherever there are some, since it may part two tables.
    columns = sorted(used | {column + 1 for column in used})[:-1]
    return Grid(
        f"{path}, sheet {sheet.title}",
        [Line(row, [cells.get((row, n), "") for n in columns], row in sums) for row in rows],
        name=sheet.title,
        is_hidden=sheet.sheet_state != "visible",
        hidden_lines=[row for row in rows if sheet.row_dimensions[row].hidden],
        struck_lines=struck,
        comments=comments,
        creator=sheet.parent.properties.creator or "",
    )
