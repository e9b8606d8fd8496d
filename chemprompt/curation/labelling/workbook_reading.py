"""Reads the workbook that `extract`, `gold draft` or `gold candidates` wrote, once corrected."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from chembase.errors import InputError
from chemprompt.extraction.workbook import CHECKED, heading
from goldsets.gold import bare_doi
from goldsets.importing.headers import Headers
from goldsets.importing.sheet_rows import gold_rows, name_of, read_experiments
from goldsets.importing.targets import Notes, Target
from goldsets.sheets.experiments import Rows, read_grids
from goldsets.sheets.faults import Faults
from topics.profile import Row, loose_name

_OWN = ("paper", "row", CHECKED, "doi", "version")
_REMARKS = {"problems", "confidence", "critic's page", "critic's quote", "prompt", "as written"}
_REMARKS |= {"note", "notes", "comment", "comments", "remark", "remarks"}
_OTHER_SHEETS = ("Values", "Papers")
_TICKS = dict.fromkeys(("x", "yes", "y", "ok", "true", "1", "1.0", "ja", "wahr", *"✓✔☑✅×"), True)
_TICKS |= dict.fromkeys(("", "no", "n", "false", "0", "nein", "falsch", *"-?☐"), False)


@dataclass
class PaperLines:
    """The lines of a workbook that belong to one paper."""

    name: str
    place: str
    """Of the first of them."""
    doi: str = ""
    dois: set[str] = field(default_factory=set)
    """All that they give, in lower case."""
    versions: set[str] = field(default_factory=set)
    ticks: list[bool] = field(default_factory=list)
    _numbered: list[tuple[float, Row]] = field(default_factory=list)

    def add(self, number: str, row: Row) -> None:
        """A row without a number follows the one above it."""
        above = self._numbered[-1][0] if self._numbered else 0
        number = number.removesuffix(".0")
        self._numbered.append((int(number) if number.isdecimal() else above, row))

    @property
    def rows(self) -> list[Row]:
        """In the gold's units, and in their own order however the sheet was sorted."""
        return [row for _, row in sorted(self._numbered, key=lambda each: each[0]) if row]


def read_papers(path: Path, target: Target, notes: Notes) -> list[PaperLines] | None:
    """None for a table of another kind: one without the columns `paper` and `row` or `checked`."""
    headers, papers = Headers(target, {}), dict[str, PaperLines]()
    grids = [
        replace(grid, comments=[])  # They quote the paper, in its own units.
        for grid in read_grids(path, lambda header: name_of(header, headers))
        if not grid.name.startswith(_OTHER_SHEETS)
    ]
    found = read_experiments(grids, headers)
    if not any(map(_is_ours, found.tables)):
        return None
    for what, why in found.left_out:
        if what.startswith(tuple(f"{table.sheet}:" for table in found.tables)):
            notes.skip(what, why)
    for sheet in (table for table in found.tables if table.rows):
        if not _is_ours(sheet):
            notes.skip(sheet.sheet, "it has no column `paper` beside `row` or `checked`")
            continue
        for where, own, cells in _lines(sheet, headers, notes, found.faults):
            if not (name := own.get("paper")):
                raise InputError(f"{where} names no paper.", fix="Fill in its column `paper`.")
            if (tick := _TICKS.get(own.get(CHECKED, "").casefold())) is None:
                raise InputError(
                    f"{where}: {own[CHECKED]} is no tick.", fix="Write x, or leave the cell empty."
                )
            paper = papers.setdefault(name.casefold(), PaperLines(name, where))
            paper.add(own.get("row", ""), cells)
            paper.ticks += [tick] if cells or tick else []
            if doi := bare_doi(own.get("doi", "")):
                paper.doi, paper.dois = doi, paper.dois | {doi.casefold()}
            paper.versions |= {own.get("version", "")} - {""}
    return list(papers.values())


def _is_ours(sheet: Rows) -> bool:
    names = {loose_name(header) for row in sheet.rows for header in row}
    return "paper" in names and not names.isdisjoint(("row", CHECKED))


def _lines(
    sheet: Rows, headers: Headers, notes: Notes, faults: Faults
) -> Iterator[tuple[str, Row, Row]]:
    """Each line's place, its cells about the row, and the row."""
    names = dict.fromkeys(header for row in sheet.rows for header in row)
    ours = {h for h in names if loose_name(h) in _OWN}
    unread = ours | {h for h in names if loose_name(h) in _REMARKS and not headers.heading(h)}
    data = [{h: text for h, text in row.items() if h not in unread} for row in sheet.rows]
    for header in names.keys() - unread:
        _require_unit(header, headers, sheet.sheet)
    notes.unknown_headers |= headers.guesses(data)
    rows = gold_rows(replace(sheet, rows=data), headers, notes, faults)
    if faults.lines or faults.questions:
        raise faults.refusal()
    for where, line, row in zip(sheet.places, sheet.rows, rows, strict=True):
        own = {loose_name(h): text for h, text in line.items() if h in ours}
        if row or own.get("paper"):
            yield str(where), own, row


def _require_unit(header: str, headers: Headers, place: str) -> None:
    found = headers.heading(header)
    if found and not found.unit and found.column.reply_unit != found.column.unit:
        raise InputError(
            f"{place}: the header {header} has lost its unit.",
            fix=f"Write it as {heading(found.column)}.",
        )
