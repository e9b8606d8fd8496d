"""Publications and their rows, from CSV files and workbooks."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from chembase.errors import InputError
from chemwiki.page_contents import PublicationContents
from goldsets.gold import bare_doi
from goldsets.importing.headers import Headers, is_unit_of
from goldsets.importing.targets import Incoming, Notes, Target, Targets
from goldsets.importing.wiki_pages import prose
from goldsets.rows import summary_warnings
from goldsets.saved import with_units_row
from goldsets.sheets import workbook
from goldsets.sheets.spreadsheet import Sheet, read_sheet
from topics.profile import Row, loose_name

SUFFIXES = (".csv", ".tsv", ".txt", *workbook.SUFFIXES)
_ROLES = {
    "doi": "doi",
    "basepagename": "title",
    "publication": "title",
    "paper": "title",
    "title": "title",
}
_DOI = re.compile(r"10\.\d+/\S+")
_EXCEL_ERROR = re.compile(
    r"#(?:[A-Z]+|DIV/0)[!?]|#NV|#{3,}"
    r"|\d\d?(?:-|\. )(?:Jan|Feb|Mar|Mrz|Apr|Ma[yi]|Ju[nl]|Aug|Sep|O[ck]t|Nov|De[cz])"
)


@dataclass(frozen=True)
class SheetSource:
    """A CSV file or workbook that publications are imported from."""

    path: Path
    mapping: Mapping[str, str]
    doi: str = ""
    """Of the rows that name no publication."""
    page_of: Callable[[str], PublicationContents | None] = lambda title: None

    def incoming(self, target: Target, notes: Notes) -> Iterator[Incoming]:
        headers, found = Headers(target, self.mapping), dict[tuple[str, str], list[Row]]()
        if self.doi and not _DOI.fullmatch(bare_doi(self.doi)):
            raise InputError(f"doi={self.doi} is no DOI.", fix="Write it as 10.1000/example.")
        titles: dict[str, str] = {}  # By DOI. A sheet may give both in a paper's first row alone.
        spellings: dict[str, str] = {}  # A DOI's case means nothing.
        for place, sheet in self._sheets(lambda header: self._is_known(header, headers)).items():
            if sheet is None:
                notes.skip(place, "it is hidden, or has no header with a column of the topic")
                continue
            sheet = with_units_row(sheet, target.profile) if target.profile else sheet
            rows, places = sheet.rows, sheet.places
            names = dict.fromkeys(header for row in rows for header in row)
            roles = {h: _ROLES.get(loose_name(headers.parameter(h))) for h in names}
            if any(row.get("") for row in rows):
                notes.skip(place, "a column has values but no header")
            data = [{h: text for h, text in row.items() if not roles[h]} for row in rows]
            read = headers.rows(data, place, places, notes, decimal_commas=sheet.separator != ",")
            notes.warnings += summary_warnings(data, places)
            for where, row, cells in zip(places, rows, read, strict=True):
                if cells:
                    _refuse_lost_values(cells, where)
                    _refuse_second_header(cells, headers, where)
                    doi, title = self._owner(row, roles, where)
                    doi = doi or next((d for d, t in titles.items() if t == title), "")
                    doi = spellings.setdefault(doi.casefold(), doi)
                    titles |= {doi: title} if doi and title else {}
                    found.setdefault((doi, "" if doi else title), []).append(cells)
                else:
                    notes.skip(where, "no value in any column of the topic")
        for (doi, title), rows in found.items():
            title = title or titles.get(doi, "")
            if doi and self.doi and len(found) == 1 and doi.casefold() != self.doi.casefold():
                raise InputError(f"{self.path}: its rows are those of {doi}, not of {self.doi}.")
            page = self.page_of(title) if title else None
            doi = doi or (bare_doi(page.doi) if page else self.doi if len(found) == 1 else "")
            yield Incoming(target, title, doi, rows, self.path, prose(page, target) if page else {})

    def _owner(self, row: Row, roles: Mapping[str, str | None], where: str) -> tuple[str, str]:
        """The DOI and the title of the row's publication. One of them is enough."""
        given = {roles[header]: text for header, text in row.items() if roles[header] and text}
        doi, title = bare_doi(given.get("doi", "")), given.get("title", "")
        if doi and not _DOI.fullmatch(doi):
            raise InputError(f"{where}: {doi} is no DOI.", fix="Write it as 10.1000/example.")
        if _DOI.fullmatch(bare_doi(title)):
            doi, title = doi or bare_doi(title), ""
        if doi or title:
            return doi, title
        if any(roles.values()) and not self.doi:
            raise InputError(
                f"{where} names no publication.", fix="Repeat the DOI in each row, or give doi=."
            )
        return (self.doi, "") if self.doi else ("", self.path.stem)

    def _is_known(self, header: str, headers: Headers) -> bool:
        if headers.target.profile is None:
            return any(map(str.isalpha, header))
        return bool(headers.heading(header)) or loose_name(headers.parameter(header)) in _ROLES

    def _sheets(self, is_column: Callable[[str], bool]) -> dict[Path, Sheet | None]:
        if self.path.suffix.lower() not in workbook.SUFFIXES:
            return {self.path: read_sheet(self.path, is_column, ["doi", "<column>", "<column>"])}
        sheets = workbook.read_workbook(self.path, is_column)
        return {Path(f"{self.path}, sheet {name}"): sheet for name, sheet in sheets.items()}

    def likeliest(self, targets: Targets) -> Target:
        readers = [Headers(target, self.mapping) for target in targets.known() if target.profile]
        sheets = self._sheets(lambda header: any(self._is_known(header, r) for r in readers))
        names = {h for sheet in sheets.values() if sheet for row in sheet.rows for h in row}
        counts = [sum(bool(reader.heading(name)) for name in names) for reader in readers]
        if max(counts) < 2 or counts.count(max(counts)) > 1:
            raise InputError(f"{self.path}: its header does not tell the topic.", fix="Add topic=.")
        return readers[counts.index(max(counts))].target


def _refuse_second_header(cells: Row, headers: Headers, where: str) -> None:
    columns = headers.target.profile.by_name if headers.target.profile else {}
    for name, text in cells.items():
        if (column := columns.get(name)) and column.numeric:
            named = headers.heading(text)
            if is_unit_of(text.strip("[]()"), column) or (named and named.column == column):
                raise InputError(
                    f"{where}, {name}: {text} is a header or a unit, not a value.",
                    fix="Give each sheet one header line, with units as in ka [mM-1].",
                )


def _refuse_lost_values(cells: Row, where: str) -> None:
    for name, text in cells.items():
        if text.startswith(workbook.DATE) or _EXCEL_ERROR.fullmatch(text):
            raise InputError(
                f"{where}, {name}: Excel has turned the value into {text}.",
                fix="Format the column as text, and type the value again.",
            )
