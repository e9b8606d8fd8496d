"""Extracted papers as the wiki's pages, in a folder that its importer reads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from chembase.errors import InputError
from chembase.files import fingerprint, read_json, read_text, validated, write_text
from chemprompt.extraction.records import ExtractedPaper, ExtractedRow
from chemprompt.extraction.sheets import write_investigation
from chemwiki.publication import INVESTIGATION, PublicationPage, nearest_title, page_path
from goldsets.goldset import GoldSet
from metrics.matching.cells import Rules
from metrics.scoring.values import CheckedValue, check_values
from optimizers.records import Record
from topics.amounts import Amount
from topics.cells import read_cell
from topics.names import Lexicon, read_name
from topics.profile import Profile, Row

PAGES, WORKBOOKS, _LISTING = "wiki", "workbooks", "pages.json"


@dataclass(frozen=True)
class PaperPages:
    """What one paper puts on the wiki."""

    paper: ExtractedPaper
    page: PublicationPage
    is_confirmed: bool
    """Whether the rows are the gold's, and not the model's."""


class Listing(Record):
    """pages.json: how the pages of a folder were written, by which an edit of them is known."""

    include: bool = False
    fingerprints: dict[str, str] = {}
    """By title."""
    titles: dict[str, str] = {}
    """By paper, the title that its files were written under."""

    @classmethod
    def of(cls, folder: Path) -> "Listing":
        path = folder / _LISTING
        return validated(cls, read_json(path), path) if path.exists() else cls()

    def save(self, folder: Path) -> None:
        write_text(folder / _LISTING, self.model_dump_json(indent=2) + "\n")

    def edited(self, folder: Path, title: str) -> str | None:
        """The text of the page's file, if somebody has changed it."""
        path = page_path(folder / PAGES, title)
        if title not in self.fingerprints or not path.is_file():
            return None
        text = read_text(path)
        is_ours = fingerprint(text) == self.fingerprints[title]
        return None if is_ours or not text.strip() else text

    def written_as(self, built: PaperPages, title: str) -> str:
        """The title that a page of the paper had when its file was written."""
        present = built.page.title
        return self.titles.get(built.paper.id, present) + title.removeprefix(present)

    def changed_files(self, folder: Path) -> list[Path]:
        """Those that somebody has edited, renamed or added. Without a listing, none is known."""
        listed = {page_path(folder / PAGES, title): title for title in self.fingerprints}
        paths = sorted((folder / PAGES).glob("Main/[!.]*.wiki")) if listed else []
        return [path for path in paths if path not in listed or self.edited(folder, listed[path])]


def write_pages(
    folder: Path, papers: Sequence[ExtractedPaper], gold: GoldSet, *, include: bool
) -> None:
    """Each paper's pages, and its table as a workbook. A page that was edited stays."""
    built, earlier = PageBuilder(gold, include).build(papers), Listing.of(folder)
    earlier = _move_edits(folder, earlier, built)
    titles = {each.paper.id: each.page.title for each in built}
    texts = {title: text for each in built for title, text in each.page.pages(gold.profile).items()}
    edited = {t: old for t, old in earlier.fingerprints.items() if earlier.edited(folder, t)}
    tables = {f"{each.page.title}/{INVESTIGATION}" for each in built}
    for title in (tables | earlier.fingerprints.keys()) - texts.keys() - edited.keys():
        page_path(folder / PAGES, title).unlink(missing_ok=True)
    # If this is stopped halfway, no page that it has written may pass for an edited one.
    Listing(include=include, fingerprints=edited, titles=titles).save(folder)
    for title in texts.keys() - edited.keys():
        write_text(page_path(folder / PAGES, title), texts[title])
    written = {title: fingerprint(text) for title, text in texts.items()}
    Listing(include=include, fingerprints=written | edited, titles=titles).save(folder)
    write_workbooks(folder, built, gold.profile)


def _move_edits(folder: Path, listing: Listing, built: Sequence[PaperPages]) -> Listing:
    """An edited file follows its paper to a new title."""
    for each in built:
        for title in (each.page.title, f"{each.page.title}/{INVESTIGATION}"):
            old = listing.written_as(each, title)
            if old == title or not listing.edited(folder, old):
                continue
            source, target = (page_path(folder / PAGES, name) for name in (old, title))
            if listing.edited(folder, title) and not source.samefile(target):
                raise InputError(
                    f"{source} was edited, and its paper's new title is that of {target}, which "
                    "was edited too.",
                    fix="Give the paper another title, or move one of the files away.",
                )
            fingerprints = listing.fingerprints | {title: listing.fingerprints[old]}
            listing = listing.model_copy(update={"fingerprints": fingerprints})
            listing.save(folder)
            source.replace(target)
            del listing.fingerprints[old]
    return listing


def write_workbooks(folder: Path, built: Sequence[PaperPages], profile: Profile) -> None:
    for each in built:
        path = folder / WORKBOOKS / f"{each.paper.id}.xlsx"
        if each.page.rows:
            write_investigation(path, each.page.rows, profile)
        else:
            path.unlink(missing_ok=True)


@dataclass(frozen=True)
class PageBuilder:
    """Makes papers into pages. A paper that `gold` has confirmed rows for gets those."""

    gold: GoldSet
    include: bool
    """Whether a model's row that passes every check is listed in the topic's tables."""

    def build(self, papers: Sequence[ExtractedPaper]) -> list[PaperPages]:
        built, taken = [], set[str]()
        for paper in papers:
            title = nearest_title(paper.title)
            if not title or title.casefold() in taken:
                title = f"{title or 'Paper'} ({fingerprint(paper.id)[:6]})"
            taken.add(title.casefold())
            built.append(self._pages(paper, title))
        return built

    def _pages(self, paper: ExtractedPaper, title: str) -> PaperPages:
        origin = f"Model-written by {paper.model} with chemprompt, prompt {paper.prompt}."
        doubts = _doubts(paper) if paper.needs_review or paper.is_much_doubted else []
        if (confirmed := self._confirmed_rows(paper)) is None:
            rows = [
                self._parameters(self._as_of_today(row), row.findings, ticked=self.include)
                for row in paper.rows
            ]
        else:
            rows = [self._parameters(row, [], ticked=True) for row in confirmed]
            origin, doubts = f"{origin} The table is the confirmed one of the gold set.", []
        page = PublicationPage(title, paper.doi, paper.prose, rows, doubts, origin)
        return PaperPages(paper, page, confirmed is not None)

    def _confirmed_rows(self, paper: ExtractedPaper) -> list[ExtractedRow] | None:
        """The DOI tells which gold is the paper's, or where one of them has none, the name."""
        found = [
            each
            for each in self.gold.publications
            if each.confirmed
            and (
                each.group == paper.doi.casefold()
                if each.doi and paper.doi
                else each.id == paper.id
            )
        ]
        rows = [self._checked(self._as_in_a_reply(row)) for each in found for row in each.rows]
        kept = [ExtractedRow(values=values, problems=[], review=None) for values in rows if values]
        return kept if found else None

    def _as_in_a_reply(self, row: Row) -> Row:
        """A bare number is in the gold's unit, which need not be the wiki's."""
        cells = {}
        for name, text in row.items():
            column = self.gold.profile.by_name[name]
            meant, misread = (read_cell(text, column, at).value for at in ("saved", "reply"))
            is_bare = isinstance(meant, Amount) and meant != misread
            cells[name] = f"{meant} {column.unit}" if is_bare else text
        return cells

    def _as_of_today(self, row: ExtractedRow) -> ExtractedRow:
        """The wiki may store another unit than the profile had when the paper was extracted."""
        profile, stale = self.gold.profile, {}
        for name, value in row.values.items():
            if column := profile.by_name.get(name):
                if value.unit and value.unit != column.reply_unit:
                    stale[name] = f"{value.value} {value.unit}"
                elif profile.has_wiki and value.verdicts.storable is None:
                    stale[name] = value.value
        today = self._checked(stale) if stale else {}
        fresh = {
            n: v.model_copy(update={"written": row.values[n].written}) for n, v in today.items()
        }
        return row.model_copy(update={"values": row.values | fresh})

    def _checked(self, row: Row) -> dict[str, CheckedValue]:
        return check_values([row], [""], Rules(self.gold.profile, self._lexicon))[0]

    def _parameters(
        self, row: ExtractedRow, findings: Sequence[str], *, ticked: bool
    ) -> dict[str, str]:
        parameters, details = {}, []
        for name, value in row.values.items():
            column = self.gold.profile.by_name.get(name)
            if column is None or (column.numeric and value.verdicts.storable is False):
                # In its own column it would store nothing, and can break the unit conversion.
                unit = value.unit if value.value[-1].isdigit() else None
                details.append(f"{name}: {value.value} {unit or ''}".strip())
            else:
                is_molecule = column.kind == "molecule"
                parameters[name] = self._molecule_page(value.value) if is_molecule else value.value
        if row.qualified:
            details.append(f"As written: {'; '.join(row.qualified)}")
        if findings:
            details.append(f"To review: {'; '.join(findings)}")
        if details:
            parameters["details"] = ". ".join(details)
        return parameters | {"include": "Yes" if ticked and not findings else "No"}

    def _molecule_page(self, name: str) -> str:
        """Its Molecule page if the registry knows it, and else the name."""
        return self._molecule_pages.get(self._lexicon.identity(read_name(name[:200])), name)

    @cached_property
    def _molecule_pages(self) -> Mapping[object, str]:
        names = ((t, read_name(t)) for group in reversed(self.gold.synonyms) for t in group)
        pages: dict[object, str] = {self._lexicon.identity(n): t for t, n in names if n.is_page}
        pages.pop(None, None)
        return pages

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon(self.gold.synonyms)


def _doubts(paper: ExtractedPaper) -> list[str]:
    rows = enumerate(paper.rows, 1)
    doubts = [*paper.problems, *(f"Row {n}: {doubt}." for n, row in rows for doubt in row.doubts)]
    return [*doubts, *paper.value_doubts]
