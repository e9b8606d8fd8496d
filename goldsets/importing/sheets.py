"""Publications and their rows, from CSV files and workbooks."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from chembase.errors import InputError, did_you_mean
from chemwiki.page_contents import PublicationContents
from goldsets.gold import bare_doi
from goldsets.importing.headers import Headers
from goldsets.importing.papers import WRITE_A_DOI, Papers, find_doi, guess_role, with_link_followed
from goldsets.importing.sheet_rows import (
    gold_rows,
    is_extracted,
    name_of,
    read_experiments,
    role_of,
)
from goldsets.importing.targets import Draft, Incoming, Notes, Target, Targets
from goldsets.importing.wiki_pages import prose
from goldsets.sheets import workbook
from goldsets.sheets.asides import is_footnote
from goldsets.sheets.decimals import DecimalMark
from goldsets.sheets.experiments import Experiments, Rows, read_grids
from goldsets.sheets.faults import Faults, Place
from goldsets.sheets.grid import Grid, is_number, lines_named
from goldsets.sheets.spreadsheet import LINES_ABOVE_HEADER
from topics.profile import Row, loose_name

SUFFIXES = (".csv", ".tsv", ".txt", *workbook.SUFFIXES)
_EXTRACTED_HEADERS = {"paper", "row", "problems"}
_EXTRACTED = Draft("a model wrote this table. `gold confirm labels=` makes it gold", True)

_Paper = tuple[str, str]
"""A DOI, or else a title."""


@dataclass(frozen=True)
class Choices:
    """The user's answers to what a spreadsheet leaves open, as `gold import` names them."""

    sheet: str | None = None
    decimal: DecimalMark | None = None
    use_guesses: bool = False
    fill_down: bool = False
    skip_bad: bool = False


@dataclass(frozen=True)
class SheetSource:
    """A CSV file or workbook that publications are imported from."""

    path: Path
    mapping: Mapping[str, str]
    doi: str = ""
    """Of the rows that name no publication."""
    page_of: Callable[[str], PublicationContents | None] = lambda title: None
    choices: Choices | None = None
    """None under a command that offers none."""

    def incoming(self, target: Target, notes: Notes) -> Iterator[Incoming]:
        if self.doi and not find_doi(self.doi):
            raise InputError(f"doi={self.doi} is no DOI.", fix=WRITE_A_DOI)
        choices, headers = self.choices or Choices(), Headers(target, self.mapping)
        grids = self._grids([headers])
        found, guesses = self._read(grids, headers)
        if choices.use_guesses and (followed := {h: c for h, c in guesses.items() if c}):
            notes.warnings += [f"{h} is read as {column}." for h, column in followed.items()]
            mapping = {loose_name(header): column for header, column in followed.items()}
            headers = Headers(target, mapping | {**self.mapping})
            found, guesses = self._read(grids, headers)
        notes.unknown_headers |= guesses
        notes.warnings += found.warnings
        for what, why in found.left_out:
            notes.skip(what, why)
        if unsorted := self._unsorted_by(found, guesses, headers):
            notes.skip(self.path, f"{unsorted} seems to name the papers, which would become one")
            return
        sorter = _Sorter(self, headers, notes, found.faults)
        for table in found.tables:
            sorter.add(table)
        self._refuse_or_skip(found.faults, notes)
        is_by_model = any(map(is_extracted, grids)) or any(
            table.rows and table.rows[0].keys() >= _EXTRACTED_HEADERS for table in found.tables
        )
        for (doi, title), rows in sorter.rows.items():
            title, is_alone = title or sorter.papers.titles.get(doi, ""), len(sorter.rows) == 1
            if doi and self.doi and is_alone and doi.casefold() != self.doi.casefold():
                raise InputError(f"{self.path}: its rows are those of {doi}, not of {self.doi}.")
            page = self.page_of(title) if title else None
            doi = doi or (bare_doi(page.doi) if page else self.doi if is_alone else "")
            sections = prose(page, target) if page else {}
            draft = _EXTRACTED if is_by_model else None
            yield Incoming(target, title, doi, rows, self.path, sections, draft)

    def likeliest(self, targets: Targets) -> Target:
        readers = [Headers(target, self.mapping) for target in targets.known() if target.profile]
        lines = [line for grid in self._grids(readers) for line in grid.lines[:LINES_ABOVE_HEADER]]
        names = {text for line in lines for text in line.cells if text and not is_number(text)}
        counts = [len({h.column.name for n in names if (h := r.heading(n))}) for r in readers]
        if max(counts) < 2 or counts.count(max(counts)) > 1:
            raise InputError(f"{self.path}: its header does not tell the topic.", fix="Add topic=.")
        return readers[counts.index(max(counts))].target

    def _grids(self, readers: Sequence[Headers]) -> list[Grid]:
        grids = read_grids(
            self.path,
            lambda header: next(filter(None, (name_of(header, r) for r in readers)), None),
        )
        # The comments in our own workbooks quote the paper, in its units.
        grids = [replace(grid, comments=[]) if is_extracted(grid) else grid for grid in grids]
        if not self.choices or not (sheet := self.choices.sheet):
            return grids
        if chosen := [grid for grid in grids if loose_name(grid.name) == loose_name(sheet)]:
            return chosen
        names = [grid.name for grid in grids if grid.name]
        raise InputError(
            f"{self.path} has no filled sheet {sheet}.",
            fix=f"{did_you_mean(sheet, names)}Its sheets: {', '.join(names) or 'none'}.",
        )

    def _read(
        self, grids: Sequence[Grid], headers: Headers
    ) -> tuple[Experiments, dict[str, str | None]]:
        """With guesses for the headers that are no column."""
        way_on = ", or add decimal=comma or decimal=point" if self.choices else ""
        decimal = self.choices.decimal if self.choices else None
        found = read_experiments(grids, headers, decimal, way_on)
        guesses: dict[str, str | None] = {}
        for table in found.foreign:
            likely = {h: c for h, c in headers.guesses(_data(table, headers).rows).items() if c}
            guesses |= likely if len(likely) > 1 else {}
        for table in found.tables:
            data = _data(table, headers).rows
            guesses |= headers.guesses(data)
            roles = {role_of(header, headers) for row in table.rows[:1] for header in row}
            others = dict.fromkeys(h for row in data for h in row if h and not headers.heading(h))
            for header in () if "doi" in roles else others:
                cells = [with_link_followed(text) for row in data if (text := row.get(header))]
                role = cells and not headers.is_mapped(header) and guess_role(header, cells)
                role = None if role == "paper" and self.doi else role
                if role and ("title" if role == "paper" else role) not in roles:
                    guesses[header] = role
                    roles.add("title" if role == "paper" else role)
        return found, guesses

    def _unsorted_by(
        self, found: Experiments, guesses: Mapping[str, str | None], headers: Headers
    ) -> str | None:
        """A header that is not read, and without which the rows would go to the wrong paper."""
        for table in found.tables:
            if any(role_of(header, headers) for row in table.rows[:1] for header in row):
                continue
            for header, guess in guesses.items():
                cells = {with_link_followed(row[header]) for row in table.rows if row.get(header)}
                if guess == "doi":
                    if {(find_doi(c) or c).casefold() for c in cells} - {self.doi.casefold()}:
                        return header
                elif guess == "paper" and len(cells) > 1:
                    return header
        return None

    def _refuse_or_skip(self, faults: Faults, notes: Notes) -> None:
        if faults.questions or (faults.lines and not (self.choices and self.choices.skip_bad)):
            raise faults.refusal("--skip-bad imports the other lines." if self.choices else "")
        for place, causes in faults.lines.items():
            notes.skip(place, "; ".join(cause.lstrip(" ,:") for cause in causes))
        if faults.lines:
            notes.warnings.append(
                "A model that finds a skipped row is marked wrong for it. Mend those lines, and "
                "import again with --update."
            )


@dataclass
class _Sorter:
    """Sorts the rows of a file's tables into papers."""

    source: SheetSource
    headers: Headers
    notes: Notes
    faults: Faults
    papers: Papers = field(default_factory=Papers)
    rows: dict[_Paper, list[Row]] = field(default_factory=dict)
    _earlier: dict[tuple[_Paper, frozenset[tuple[str, str]]], str] = field(default_factory=dict)
    """The sheet on which each row stood first."""
    _unheaded: dict[str, Place] = field(default_factory=dict)
    """By sheet, the first row that has neither a column for its paper nor a DOI above it."""

    def add(self, table: Rows) -> None:
        read = gold_rows(_data(table, self.headers), self.headers, self.notes, self.faults)
        left_out: dict[str, list[int]] = defaultdict(list)
        paper, widest = None, max(map(len, read), default=0)
        headings = _doi_lines(table, self.headers)
        for place, line, row in zip(table.places, table.rows, read, strict=True):
            try:
                paper = self._paper(line, place, headings, above=paper)
            except InputError as error:
                paper = None
                if row or place in self.faults.lines:
                    self.faults.add_error(place, error)
            if place in self.faults.lines:
                continue
            if not row or not paper:
                left_out["no value in any column of the topic"].append(place.line)
            elif place.line in headings or (
                widest > 2
                and sum(map(bool, line.values())) == 1
                and not any(map(is_number, line.values()))
            ):
                left_out["a name alone is a heading, and no experiment"].append(place.line)
            else:
                first = self._earlier.setdefault((paper, frozenset(row.items())), table.sheet)
                if first == table.sheet:
                    self.rows.setdefault(paper, []).append(row)
                else:
                    why = (
                        f"the same as on {first.rpartition(', ')[2]}. sheet= reads one sheet alone"
                    )
                    left_out[why].append(place.line)
        for why, numbers in left_out.items():
            self.notes.skip(f"{table.sheet}: {lines_named(numbers)}", why)

    def _paper(
        self, line: Row, place: Place, headings: Mapping[int, str], above: _Paper | None
    ) -> _Paper:
        roles = {h: role for h in line if (role := role_of(h, self.headers))}
        given = {role: with_link_followed(line[h]) for h, role in roles.items() if line[h]}
        if named := self.papers.named(given.get("doi", ""), given.get("title", ""), place):
            return named
        choices, doi = self.source.choices, self.source.doi
        if roles and above and choices and choices.fill_down:
            return above
        if roles and not doi:
            ways = ", add --fill-down if it is the one above, or give doi=" if choices else ""
            raise InputError(
                f"{place}: no publication is named.", fix=f"Give each row its DOI{ways}."
            )
        doi = doi or headings.get(max((n for n in headings if n <= place.line), default=0), "")
        if not doi:
            self._unheaded.setdefault(place.sheet, place)
        elif first := self._unheaded.get(place.sheet):
            cause = f"{first} has no DOI above it, while later rows have."
            self.faults.ask(InputError(cause, fix="Put each DOI above its rows, or in a column."))
        return self.papers.named(doi, "", place) or ("", self.source.path.stem)


def _doi_lines(table: Rows, headers: Headers) -> dict[int, str]:
    """The DOIs that stand on a line of their own, by its number. A footnote cites other work."""
    texts = {note.number: note.text for note in table.notes if not is_footnote(note)}
    for place, row in zip(table.places, table.rows, strict=True):
        filled = [header for header, text in row.items() if text]
        if len(filled) == 1 and not role_of(filled[0], headers):
            texts[place.line] = row[filled[0]]
    return {number: doi for number, text in texts.items() if (doi := find_doi(text))}


def _data(table: Rows, headers: Headers) -> Rows:
    """Without the columns that name the paper."""
    names = {header for row in table.rows for header in row}
    roles = {header for header in names if role_of(header, headers)}
    rows = [{h: text for h, text in row.items() if h not in roles} for row in table.rows]
    return Rows(table.sheet, rows, table.places, table.notes)
