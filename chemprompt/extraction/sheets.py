"""Extracted papers as CSV files and as a workbook. No cell can become a formula."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from chembase.files import write_atomically, write_text
from chemprompt.extraction.records import ExtractedPaper, ExtractedRow
from chemwiki.workbook import SHEET, investigation_sheet
from metrics.scoring.values import CheckedValue, ValueChecks
from topics.profile import Profile

Cell = str | float | bool | None
Sheet = list[list[Cell]]

_NUMBER = re.compile(r"-?\d+(\.\d+)?(e-?\d{1,2})?")
_CONTROL = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]")
_ROWS_A_SHEET = 1_000_000
_WIDEST_COLUMN = 60


def write_sheets(folder: Path, papers: Sequence[ExtractedPaper], profile: Profile) -> None:
    sheets = {
        "experiments": _experiments(papers, profile),
        "values": _values(papers, profile),
        "papers": _papers(papers),
    }
    for name, sheet in sheets.items():
        table = io.StringIO()
        csv.writer(table).writerows(map(_csv_cell, row) for row in sheet)
        write_text(folder / f"{name}.csv", f"\ufeff{table.getvalue()}")  # Or Excel garbles µ.
    titled = {name.capitalize(): sheet for name, sheet in sheets.items()}
    write_atomically(folder / "extraction.xlsx", lambda draft: _workbook(titled).save(draft))


def write_investigation(path: Path, rows: Sequence[Mapping[str, str]], profile: Profile) -> None:
    """One paper's table, as the workbook that the wiki imports. `rows` are template parameters."""
    sheet: Sheet = [[text or None for text in line] for line in investigation_sheet(rows, profile)]
    write_atomically(path, lambda draft: _workbook({SHEET: sheet}).save(draft))


def _rows(papers: Sequence[ExtractedPaper]) -> Iterator[tuple[ExtractedPaper, int, ExtractedRow]]:
    return ((paper, n, row) for paper in papers for n, row in enumerate(paper.rows, 1))


def _experiments(papers: Sequence[ExtractedPaper], profile: Profile) -> Sheet:
    headings = [f"{c.name} [{c.reply_unit}]" if c.reply_unit else c.name for c in profile.columns]
    review = ("confidence", "critic's page", "critic's quote")
    sheet: Sheet = [["paper", "doi", "row", *headings, "problems", *review, "prompt", "as written"]]
    for paper, number, row in _rows(papers):
        values = [_typed(row.values.get(name), name, profile) for name in profile.by_name]
        seen = row.review
        opinion = (seen.confidence, seen.page, seen.quote) if seen else (None, None, None)
        problems = "; ".join(row.findings)
        remarks = (problems, *opinion, paper.prompt, "; ".join(row.qualified))
        sheet.append([paper.id, paper.doi, number, *values, *remarks])
    return sheet


def _values(papers: Sequence[ExtractedPaper], profile: Profile) -> Sheet:
    sheet: Sheet = [
        [
            *("paper", "row", "column", "value", "unit", "as written", *ValueChecks.model_fields),
            *("problems", "page", "quote", "confidence", "model", "prompt"),
        ]
    ]
    for paper, number, row in _rows(papers):
        sheet += [
            [
                *(paper.id, number, name, _typed(value, name, profile), value.unit, value.written),
                *dict(value.verdicts).values(),
                *("; ".join(value.problems), value.page, value.quote),
                *(row.review.confidence if row.review else None, paper.model, paper.prompt),
            ]
            for name, value in row.values.items()
        ]
    return sheet


def _papers(papers: Sequence[ExtractedPaper]) -> Sheet:
    header = "paper,title,doi,rows,confidence,needs review,problems,routing,model,prompt,file"
    return [
        list(header.split(",")),
        *(
            [
                *(p.id, p.title, p.doi, len(p.rows), p.confidence, p.needs_review),
                *(" ".join([*p.problems, *p.warnings]), p.route.outcome if p.route else None),
                *(p.model, p.prompt, p.file),
            ]
            for p in papers
        ),
    ]


def _typed(value: CheckedValue | None, name: str, profile: Profile) -> Cell:
    is_numeric = name in profile.by_name and profile.by_name[name].numeric
    if value and is_numeric and _NUMBER.fullmatch(value.value):
        return float(value.value)
    return value.value if value else None


def _csv_cell(cell: Cell) -> str:
    if isinstance(cell, str):
        is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(cell)
        return _CONTROL.sub(" ", f"'{cell}" if is_formula else cell)
    return "" if cell is None else str(cell).lower() if isinstance(cell, bool) else f"{cell:.10g}"


def _workbook(sheets: dict[str, Sheet]) -> Any:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    def text(page: Any, content: str, *, bold: bool = False) -> Any:
        cell = WriteOnlyCell(page, _CONTROL.sub(" ", content))
        cell.data_type = "s"  # openpyxl takes what starts with = for a formula.
        if bold:
            cell.font = Font(bold=True)
        return cell

    book = Workbook(write_only=True)
    for name, (header, *rows) in sheets.items():
        for start in range(0, len(rows) or 1, _ROWS_A_SHEET):
            page = book.create_sheet(name)
            page.freeze_panes = "B2"
            for number, column in enumerate(zip(header, *rows[:200], strict=True), 1):
                width = min(max(len(str(cell or "")) for cell in column), _WIDEST_COLUMN) + 2
                page.column_dimensions[get_column_letter(number)].width = width
            page.append([text(page, str(heading), bold=True) for heading in header])
            for row in rows[start : start + _ROWS_A_SHEET]:
                page.append([text(page, c) if c and isinstance(c, str) else c for c in row])
    return book
