"""Extracted papers as CSV files and as a workbook. No cell can become a formula."""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from chembase.files import write_text
from chemprompt.extraction.records import ExtractedPaper, ExtractedRow
from chemprompt.extraction.workbook import (
    CONTROL,
    NUMBER,
    TICK,
    Cell,
    Noted,
    heading,
    noted,
    set_aside_if_edited,
    typed,
    write_workbook,
)
from chemwiki.workbook import SHEET, investigation_sheet
from metrics.scoring.values import CheckedValue, ValueChecks
from topics.profile import Profile

Sheet = list[list[Cell]]


def write_sheets(folder: Path, papers: Sequence[ExtractedPaper], profile: Profile) -> Path | None:
    """Returns the new name of an extraction.xlsx that somebody had edited."""
    sheets = {
        "experiments": _experiments(papers, profile),
        "values": _values(papers, profile),
        "papers": _papers(papers),
    }
    for name, sheet in sheets.items():
        table = io.StringIO()
        csv.writer(table).writerows(map(_csv_cell, row) for row in sheet)
        write_text(folder / f"{name}.csv", f"\ufeff{table.getvalue()}")  # Or Excel garbles µ.
    kept = set_aside_if_edited(path := folder / "extraction.xlsx")
    marked = _marked(sheets["experiments"], papers, profile)
    others = {"Values": sheets["values"], "Papers": sheets["papers"]}
    write_workbook(path, {"Experiments": marked, **others}, frozen="E2")
    return kept


def write_investigation(path: Path, rows: Sequence[Mapping[str, str]], profile: Profile) -> None:
    """One paper's table, as the workbook that the wiki imports. `rows` are template parameters."""
    sheet: Sheet = [[text or None for text in line] for line in investigation_sheet(rows, profile)]
    write_workbook(path, {SHEET: sheet})


def _rows(papers: Sequence[ExtractedPaper]) -> Iterator[tuple[ExtractedPaper, int, ExtractedRow]]:
    return ((paper, n, row) for paper in papers for n, row in enumerate(paper.rows, 1))


def _experiments(papers: Sequence[ExtractedPaper], profile: Profile) -> Sheet:
    headings = map(heading, profile.columns)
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


def _marked(
    experiments: Sheet, papers: Sequence[ExtractedPaper], profile: Profile
) -> list[list[Cell | Noted]]:
    """That sheet with a column to tick, and with doubts and quotes at their cells."""
    (header, *lines), end = experiments, 3 + len(profile.columns)
    sheet: list[list[Cell | Noted]] = [[*header[:3], TICK, *header[3:]]]
    for line, (paper, number, row) in zip(lines, _rows(papers), strict=True):
        cells = [
            noted(value.value, value, column, _doubts(row, column.name)) if value else None
            for column in profile.columns
            for value in [row.values.get(column.name)]
        ]
        name = Noted(paper.id, " ".join(paper.value_doubts) if number == 1 else "")
        place = Noted(number, "; ".join(row.doubts))
        sheet.append([name, paper.doi, place, None, *cells, *line[end:]])
    return sheet


def _doubts(row: ExtractedRow, name: str) -> list[str]:
    critic = [row.review.reason] if row.review and name in row.review.columns else []
    return [*row.values[name].problems, *critic]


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
    if value and name in profile.by_name:
        return typed(value.value, profile.by_name[name])
    return value.value if value else None


def _csv_cell(cell: Cell) -> str:
    if isinstance(cell, str):
        is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) and not NUMBER.fullmatch(cell)
        return CONTROL.sub(" ", f"'{cell}" if is_formula else cell)
    return "" if cell is None else str(cell).lower() if isinstance(cell, bool) else f"{cell:.10g}"
