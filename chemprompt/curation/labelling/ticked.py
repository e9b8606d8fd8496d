"""Which papers of a corrected workbook become gold, and in which files."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from chembase.errors import InputError, did_you_mean
from chembase.files import file_fingerprint
from chemprompt.curation.labelling.files import GoldFileEdit
from chemprompt.curation.labelling.recording import Labels
from chemprompt.curation.labelling.unlabelled import paper_files, publication_of
from chemprompt.curation.labelling.workbook_reading import PaperLines
from chemprompt.curation.shown import respelt, shown, stored
from chemprompt.curation.workspace import Workspace
from chemprompt.extraction.folder import ExtractionFolder
from chemprompt.extraction.records import ExtractedPaper
from goldsets.editing.documents import GoldDocument
from goldsets.gold import Publication, bare_doi
from goldsets.importing.targets import Notes
from goldsets.papers import Paper
from topics.amounts import Amount
from topics.cells import read_cell
from topics.profile import Column, Row
from topics.units import parse_unit

_BARE = re.compile(r"-?[\d.]+(e[+-]?\d+)?", re.I)


class TickedPapers:
    """Turns a workbook's lines into labels. It reads gold files, so the lock must be held."""

    def __init__(
        self, workspace: Workspace, path: Path, reviewer: str, extracted: Path | None, notes: Notes
    ) -> None:
        self._workspace, self._path, self._reviewer, self._notes = workspace, path, reviewer, notes
        usual = Path("extracted", workspace.profile.topic)
        self._folders = [extracted] if extracted else [path.parent, usual]
        self.left: dict[str, str] = {}
        """The papers that are not confirmed, each with the reason."""
        self.refused: list[str] = []
        """Those among them that have a tick."""

    def all(self, papers: Sequence[PaperLines]) -> list[Labels]:
        if not any(any(paper.ticks) for paper in papers):
            raise InputError(
                f"{self._path}: no row is ticked, so nothing is confirmed.",
                fix="Put an x into the column `checked` of each row that you have checked, and "
                "save the file. Or name one paper with paper=.",
            )
        found: dict[Path, Labels] = {}
        for paper in papers:
            try:
                if not any(paper.ticks):
                    self.left[paper.name] = "no row is ticked"
                elif labels := self._of_ticked(paper):
                    first = found.setdefault(labels.file.document.path, labels)
                    if first is not labels:
                        raise InputError("it is the same paper as one further up")
            except InputError as error:
                self.left[paper.name] = f"{error.cause.rstrip('.')}. {error.fix}".rstrip(". ")
                self.refused.append(paper.name)
        return list(found.values())

    def named(self, papers: Sequence[PaperLines], name: str) -> list[Labels]:
        wanted = bare_doi(name).casefold()
        found = [p for p in papers if p.name.casefold() == wanted]
        if len(found := found or [p for p in papers if wanted in p.dois]) != 1:
            raise InputError(
                f"{self._path}: {len(found) or 'none'} of its papers are called {name}.",
                fix=did_you_mean(name, [paper.name for paper in papers]),
            )
        labels = self._labels(found[0])
        if self._is_outdated(found[0], labels.file.document):
            self._notes.warnings.append(
                f"{name} had gold that the workbook does not know of. `chemprompt gold undo` "
                "brings it back."
            )
        return [labels]

    def _of_ticked(self, paper: PaperLines) -> Labels | None:
        if not all(paper.ticks):
            raise InputError(
                f"only {sum(paper.ticks)} of its {len(paper.ticks)} rows are ticked",
                fix="Tick the others, or delete them.",
            )
        labels = self._labels(paper)
        document, is_outdated = labels.file.document, self._is_outdated(paper, labels.file.document)
        is_gold, is_same = (
            document.get("confirmed") is not False,
            labels.rows == self._rows(document),
        )
        if is_gold and is_same and document.version not in paper.versions:
            self.left[paper.name] = "it is gold already, with these rows"
            return None
        if is_outdated and not is_same:
            last = self._workspace.journal.last_change_of(document.path)
            who = f", last through {last.action} by {last.by}" if last else ""
            raise InputError(
                f"its gold is not what the workbook was made from{who}",
                fix=f"paper={paper.name} replaces it all the same.",
            )
        return labels

    def _is_outdated(self, paper: PaperLines, document: GoldDocument) -> bool:
        """Whether these lines would replace work that their author has not seen."""
        reviews = document.get("reviews")
        last = reviews[-1] if isinstance(reviews, list) and reviews else {}
        own = {"reviewer": self._reviewer, "from": self._path.name, "version": document.version}
        if isinstance(last, dict) and all(last.get(key) == value for key, value in own.items()):
            return False  # The same person goes on in the same workbook.
        if paper.versions:
            return paper.versions != {document.version}
        return document.get("confirmed") is not False

    def _labels(self, paper: PaperLines) -> Labels:
        profile, record = self._workspace.profile, self._record(paper.name)
        publication = self._publication(paper, record)
        if publication.doi and (others := paper.dois - {publication.group}):
            raise InputError(
                f"{paper.place}: {paper.name} is {publication.doi}, not {min(others)}."
            )
        file = GoldFileEdit.of(publication, self._workspace)
        if file.document.get("experiments") is None:
            columns = profile.by_name
            extracted = [
                {n: stored(v.written, columns[n]) for n, v in row.values.items() if n in columns}
                for row in (record.rows if record else ())
            ]
            file.fill(extracted, record.model if record else f"the model behind {self._path.name}")
        read = [{n: _meaning(t, profile.by_name[n]) for n, t in r.items()} for r in paper.rows]
        typed = {
            (name, _meaning(text, profile.by_name[name])): text
            for row in paper.rows
            for name, text in row.items()
        }
        rows = respelt(
            read, self._rows(file.document), profile, _meaning, lambda t, c: typed[c.name, t]
        )
        return Labels(file, rows, self._path.name)

    def _rows(self, document: GoldDocument) -> list[Row]:
        return [row for row in document.rows(self._workspace.profile) if row]

    def _record(self, name: str) -> ExtractedPaper | None:
        if Path(name).name != name:
            return None
        records = (ExtractionFolder(folder).paper(name) for folder in self._folders)
        return next((r for r in records if r and r.topic == self._workspace.profile.topic), None)

    def _publication(self, paper: PaperLines, record: ExtractedPaper | None) -> Publication:
        """`extract` names a paper after its file, and the gold may know it by another name."""
        gold, name = self._workspace.gold.publications, paper.name.casefold()
        named = next((p for p in gold if p.id.casefold() == name), None)
        file = Path(record.file) if record and not paper.versions else None
        content = file_fingerprint(file) if file and file.is_file() else None
        if known := self._by_content.get(content) if content else None:
            return named if named in known else known[0]
        if named and content and named.paper.path.is_file() and named.group not in paper.dois:
            raise InputError(
                f"{file} is not the paper of the gold file {named.id}.",
                fix="Rename the paper, and extract it again.",
            )
        same_doi = [p for p in gold if p.doi and p.group in paper.dois]
        if named or len(same_doi) == 1:
            return named or same_doi[0]
        own = next((p for p in paper_files(self._workspace) if p.stem.casefold() == name), None)
        if own and content in (None, file_fingerprint(own)):
            file = own
        elif not (file and content):
            raise InputError(
                f"{paper.place}: no paper is called {paper.name}.",
                fix=did_you_mean(paper.name, [p.id for p in gold])
                + "extracted= names the folder that `extract` wrote.",
            )
        return Publication(paper.name, paper.doi or publication_of(file).doi, (), Paper(file))

    @cached_property
    def _by_content(self) -> dict[str, list[Publication]]:
        found: dict[str, list[Publication]] = {}
        for publication in self._workspace.gold.publications:
            if publication.paper.path.is_file():
                found.setdefault(file_fingerprint(publication.paper.path), []).append(publication)
        return found


def _meaning(text: str, column: Column) -> str:
    """What is left of a cell after Excel, which makes 0.5 of 0.50, and two changes of unit."""
    value, (number, _, unit) = read_cell(text, column).value, text.partition(" ")
    is_plain = _BARE.fullmatch(number) and (not unit or parse_unit(unit, column.family))
    if not (is_plain and isinstance(value, Amount) and value.dimension is None):
        return text.strip()
    return f"{read_cell(stored(shown(text, column), column), column).value}"
