"""published.json: the pages that an extraction's folder has created, on which wiki."""

from pathlib import Path

from pydantic import Field

from chembase.files import read_json, validated, write_text
from chemwiki.live.api import Revision
from optimizers.records import Record

FORMAT_VERSION = 1


class Creation(Record):
    """One page. It is noted before it is sent, since the wiki's answer may be lost."""

    wiki: str
    paper: str
    title: str
    summary: str
    """It holds a fingerprint of the text."""
    revision: int | None = None
    """None until the wiki has said that the page was saved."""
    batch: int = 1
    """The pages of one command share a number."""

    def made(self, revision: Revision) -> bool:
        """Whether `revision` is this very creation."""
        is_same = self.revision in (None, revision.id) and revision.summary == self.summary
        return is_same and not revision.parent


class Creations(Record):
    """published.json. It is a stored format: add fields with defaults."""

    format_version: int = Field(default=FORMAT_VERSION, le=FORMAT_VERSION)
    pages: list[Creation] = []
    last_batch: int = 0
    """No number is given twice, so an old command takes back no newer pages."""


class PageLog:
    """The creations on one wiki. Each change is saved at once."""

    def __init__(self, folder: Path, wiki: str) -> None:
        self.wiki, self._path = wiki, folder / "published.json"
        content = read_json(self._path) if self._path.exists() else {}
        stored = validated(Creations, content, self._path)
        self._pages = {(page.wiki, page.title): page for page in stored.pages}
        self._last_batch = max([stored.last_batch, *(page.batch for page in stored.pages)])
        self.new_batch = self._last_batch + 1

    def by_paper(self) -> dict[str, list[Creation]]:
        """In the order of their creation."""
        papers: dict[str, list[Creation]] = {}
        for page in self._pages.values():
            if page.wiki == self.wiki:
                papers.setdefault(page.paper, []).append(page)
        return papers

    def batches(self) -> dict[int, list[str]]:
        """The papers of each. A paper that took two commands belongs to the later."""
        batches: dict[int, list[str]] = {}
        for paper, pages in self.by_paper().items():
            batches.setdefault(max(page.batch for page in pages), []).append(paper)
        return batches

    def note(self, page: Creation) -> None:
        self._last_batch = max(self._last_batch, page.batch)
        self._pages[page.wiki, page.title] = page
        self._save()

    def forget(self, page: Creation) -> None:
        del self._pages[page.wiki, page.title]
        self._save()

    def _save(self) -> None:
        stored = Creations(pages=list(self._pages.values()), last_batch=self._last_batch)
        write_text(self._path, stored.model_dump_json(indent=2) + "\n")
