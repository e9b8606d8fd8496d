"""A paper's gold file while it is drafted or confirmed. It may be the paper's first."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from chembase.files import fingerprint, read_bytes, validated
from chemprompt.curation.shown import without_commas
from chemprompt.curation.workspace import Workspace
from chemprompt.evaluation.blind import SettledTable
from goldsets.editing.documents import GoldDocument
from goldsets.editing.journal import Pending
from goldsets.gold import Publication
from goldsets.supplements import supplements_beside
from topics.profile import Profile, Row


@dataclass(frozen=True)
class GoldFileEdit:
    """A gold file as it is to be written, with the copy of its paper that it may need."""

    document: GoldDocument
    copy: tuple[Path, Path] | None
    """From where and to where a paper is brought that gold may not name as it lies."""

    @classmethod
    def of(cls, paper: Publication, workspace: Workspace) -> Self:
        path = workspace.paths.get(paper.id) or workspace.folder / "gold" / f"{paper.id}.json"
        document = GoldDocument(path)
        if document.content:
            return cls(document, None)
        place, copy = place_of(paper.paper.path, workspace), None
        if not workspace.gold.bounds.holds(workspace.folder / place):
            place = free_place(paper.id, paper.paper.path, workspace.folder)
            copy = paper.paper.path, workspace.folder / place
        document.update(doi=paper.doi, topic=workspace.profile.topic.replace("_", " "))
        document.update(**{"pdf" if paper.paper.is_pdf else "text": place})
        if not copy and (supplements := supplements_beside(paper.paper.path)):
            document.update(si=[place_of(each.path, workspace) for each in supplements])
        return cls(document, copy)

    def fill(self, rows: Sequence[Row], model: str, confidence: float | None = None) -> None:
        """Makes it a draft. A model's prose is left out: confirming would make it gold unread."""
        self.document.update(
            confirmed=False,
            origin="model-labelled",
            drafted_by=model,
            confidence=confidence,
            experiments=list(rows),
        )

    def fill_from(self, table: SettledTable, profile: Profile) -> None:
        """A draft still, since nobody has seen the cells on which two pages agreed."""
        columns = profile.by_name
        rows = [{n: without_commas(t, columns[n]) for n, t in row.items()} for row in table.rows]
        self.fill(rows, table.model)
        still_open = [(row, name, rows[row].get(name, "")) for row, name in sorted(table.open)]
        prefilled = Prefilled(by=table.reviewers, decided=len(table.decided), open=still_open)
        self.document.update(prefilled=prefilled.model_dump(mode="json"))

    def write(self, pending: Pending) -> None:
        pending.write(self.document.path, self.document.to_bytes())
        if self.copy:
            pending.write(self.copy[1], read_bytes(self.copy[0]))


class Prefilled(BaseModel):
    """What a draft owes to a blind comparison."""

    by: list[str] = []
    decided: int = 0
    """The number of cells that they decided."""
    open: list[tuple[int, str, str]] = []
    """Row, column and text of the cells on which the pages differ, and that nobody settled."""

    @classmethod
    def of(cls, document: GoldDocument) -> Self:
        written = document.get("confirmed") is False and document.get("prefilled")
        return validated(cls, written or {}, document.path)


def place_of(file: Path, workspace: Workspace) -> str:
    """As a gold file names it."""
    return Path(os.path.relpath(file, workspace.folder)).as_posix()


def free_place(name: str, paper: Path, folder: Path) -> str:
    """Where in a topic's folder a copy of the paper can go."""
    kind, suffix = ("pdfs", "pdf") if paper.suffix.lower() == ".pdf" else ("texts", "txt")
    place = f"{kind}/{name}.{suffix}"
    if os.path.lexists(folder / place):
        return f"{kind}/{name}-{fingerprint(read_bytes(paper))[:8]}.{suffix}"
    return place
