"""Items that are whole papers: drafts, and papers without a gold file."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from chembase.errors import InputError
from chembase.files import file_fingerprint, fingerprint
from chemprompt.curation.labelling.files import place_of
from chemprompt.curation.labelling.unlabelled import paper_files, publication_of
from chemprompt.curation.reviews import paper_item
from chemprompt.curation.workspace import Workspace
from chemprompt.reports.tables import counted
from chemprompt.review.queue.items import Choice, Decision, Item, Priority
from chemprompt.review.queue.live_gold import LiveGold
from goldsets.bounds import PAPER_SUFFIXES
from goldsets.editing.documents import GoldDocument, safe_stem
from goldsets.editing.journal import Pending
from goldsets.gold import Publication
from goldsets.papers import Paper
from goldsets.supplements import supplemented_stem


@dataclass(frozen=True)
class Unconfirmed:
    """A paper whose table nobody has confirmed. It keeps its item's id when it is drafted."""

    paper: str
    doubt: float = 0
    """From 0 to 1."""
    reasons: Sequence[str] = ()
    is_copy: bool = False

    def item(self, gold: LiveGold) -> Item | None:
        name, draft = paper_item(self.paper), gold.publications.get(self.paper)
        if not draft and gold.decided.get(name) == "rejected":
            return None
        state = f"A model drafted {counted(len(draft.rows), 'row')}." if draft else "No table yet."
        priority = Priority.DRAFT + self.doubt if draft else Priority.NEW
        if self.is_copy:
            state, priority = "It has the DOI or the content of another paper.", Priority.WARNING
        return Item(
            id=name,
            kind="draft" if draft else "new",
            paper=self.paper,
            papers=[self.paper],
            title=self.paper,
            reasons=[state, *self.reasons],
            priority=priority,
            actions={"reject": "Remove the draft" if draft else "Leave this paper out"},
        )

    def decide(self, item: Item, choice: Choice, gold: LiveGold) -> Decision:
        with gold.deciding("reject", item, choice) as pending:
            if item.kind == "draft":
                pending.write(gold.workspace.paths[self.paper], None)
        return Decision(change=pending.change.number, message=f"{self.paper} is left out.")


def store_paper(
    filename: str, content: bytes, reviewer: str, workspace: Workspace, uploaded: dict[str, str]
) -> str:
    """Puts an uploaded paper or supplement into the topic's folder. Returns the paper's id.

    `uploaded` keeps the ids that earlier uploads got, by the stems that they came with.
    """
    given = PureWindowsPath(filename)  # It takes either slash for a folder's.
    if (suffix := given.suffix.lower()) not in PAPER_SUFFIXES:
        raise InputError(f"{given.name}: a paper must be a .pdf, .txt or .md file.")
    stem, folder = safe_stem(given.stem), "pdfs" if suffix == ".pdf" else "texts"
    doi = _checked_doi(stem + suffix, content)
    gold, digest = workspace.gold.publications, fingerprint(content)
    with workspace.journal.recording("import", reviewer) as pending:
        files = {path: path.stem for path in paper_files(workspace, supplements=True)}
        files |= {file.path: p.id for p in gold for file in p.files(supplements=True)}
        for path, name in files.items():
            if (
                path.is_file()
                and path.stat().st_size == len(content)
                and file_fingerprint(path) == digest
            ):
                raise InputError(f"{given.name} is in the topic already, as {name}.")
        path = workspace.folder / folder / f"{stem}{suffix}"
        main = supplemented_stem(stem) or ""
        if (paper := uploaded.get(main, main)) in files.values():
            _store_supplement(paper, path.name.removeprefix(main), content, workspace, pending)
            return paper
        if owner := next((p for p in gold if _belongs_to(p, path, doi)), None):
            if owner.paper.path.exists() or owner.paper.path.parent != path.parent:
                raise InputError(f"{given.name} has the DOI of {owner.id}, which is in the topic.")
            path = owner.paper.path
        elif stem.casefold() in {
            name.casefold() for name in (*files.values(), *(f.stem for f in files))
        }:
            path = path.with_stem(f"{stem}-{digest[:8]}")
        _write(path, content, workspace, pending)
    uploaded[stem] = owner.id if owner else path.stem
    return uploaded[stem]


def _store_supplement(
    paper: str, ending: str, content: bytes, workspace: Workspace, pending: Pending
) -> None:
    if gold_file := workspace.paths.get(paper):
        folder = workspace.folder / ("pdfs" if ending.endswith(".pdf") else "texts")
    else:  # It is found beside its paper, until that has a gold file.
        folder = next(p.parent for p in paper_files(workspace, supplements=True) if p.stem == paper)
    if os.path.lexists(path := folder / f"{paper}{ending}"):
        raise InputError(f"{paper} has another {path.name}.", fix="Number this one, as in _SI2.")
    _write(path, content, workspace, pending)
    if gold_file:
        document = GoldDocument(gold_file)
        listed = document.get("si") or []
        listed = [listed] if isinstance(listed, str) else listed
        document.update(si=[*listed, place_of(path, workspace)])
        pending.write(gold_file, document.to_bytes())


def _write(path: Path, content: bytes, workspace: Workspace, pending: Pending) -> None:
    if not workspace.gold.bounds.holds(path):
        raise InputError(f"{path} leads outside the data folder.")
    pending.write(path, content)
    pending.change.summary = f"the paper {path.name}"


def _belongs_to(publication: Publication, path: Path, doi: str) -> bool:
    if publication.paper.path == path and not path.exists():
        return True
    return bool(doi) and publication.paper.is_pdf and publication.group == doi.casefold()


def _checked_doi(name: str, content: bytes) -> str:
    """Refuses what is no paper that can be read."""
    with tempfile.TemporaryDirectory() as scratch:
        paper = Paper(Path(scratch, name))
        paper.path.write_bytes(content)
        try:
            paper.check()
            if not paper.is_pdf and not paper.text:
                raise InputError(f"{name}: it is empty.")
            return publication_of(paper.path, unread=True).doi
        except InputError as error:
            raise InputError(error.cause.replace(str(paper.path), name), fix=error.fix) from None
