"""The wiki's publication pages and their subpages, with their histories."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from chemwiki.export import ExportedRevision, read_edits, read_time
from chemwiki.live.api import Wiki
from chemwiki.live.revisions import read_history
from chemwiki.page_contents import is_investigation, is_publication

_NO_CONTENT = re.compile(r"(?:Template|Form|Help|Property|Category|MediaWiki|Molecule|User|Talk):")
_TABLES = """
    CREATE TABLE pages (title PRIMARY KEY, age, source, publication, investigation, text);
    CREATE TABLE edits (title, id, parent, time, user, comment, text);
    CREATE INDEX edits_of_page ON edits (title)"""
_KEEP_NEWEST = """
    INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (title) DO UPDATE
    SET (age, source, text, publication, investigation) = (excluded.age, excluded.source,
        excluded.text, excluded.publication, excluded.investigation)
    WHERE excluded.age >= age"""


class PageStore:
    """The pages of Special:Export files, or of a live wiki.

    Files are read to their end, so a broken one is refused before anything is written. A live
    wiki is read by its main namespace and not by category: imports lack `Category:Publication`,
    and a topic's papers are often filed under a subtopic.
    """

    def __init__(self, exports: Sequence[Path] = (), url: str | None = None) -> None:
        # A database without a name lies in a temporary file, and so needs little memory.
        self._store = sqlite3.connect("")
        self._store.executescript(_TABLES)
        self._wiki = Wiki(url) if url else None
        self.where = "the wiki" if url else "the export"
        for path in dict.fromkeys(exports):
            for edit in read_edits(path):
                self._add_edit(edit, str(path))
        for page in self._wiki.pages_in("") if self._wiki else ():
            self._add_page(page.title, "", str(self._wiki), page.text)
        self.publications = dict.fromkeys(self._titles("publication"))

    def close(self) -> None:
        self._store.close()

    @cached_property
    def subpages(self) -> dict[str | None, list[str]]:
        """The investigations of each publication. Those of none are under None."""
        found = defaultdict(list)
        for title in self._titles("investigation"):
            found[self.parent(title)].append(title)
        return dict(found)

    @property
    def others(self) -> int:
        """How many exported pages are neither a publication nor an investigation."""
        return 0 if self._wiki else len(self._titles("NOT publication AND NOT investigation"))

    def text(self, title: str) -> str:
        return self._field("text", title)

    def source(self, title: str) -> str:
        """The file or the wiki that the page came from."""
        return self._field("source", title)

    def history(self, title: str) -> list[ExportedRevision]:
        """The known revisions of any page, oldest first."""
        if self._wiki:
            return read_history(self._wiki, title)
        query = """SELECT id, parent, time, user, comment, text FROM edits WHERE title = ?
            GROUP BY id, parent, time, user, comment, text ORDER BY time, id, max(rowid)"""
        return [
            ExportedRevision(title, number, parent, read_time(time), user, comment, text)
            for number, parent, time, user, comment, text in self._store.execute(query, (title,))
        ]

    def parent(self, title: str) -> str | None:
        """A publication's title may hold a slash, and so may an investigation's name."""
        while "/" in title:
            title = title.rpartition("/")[0]
            if title in self.publications:
                return title
        return None

    def _add_edit(self, edit: ExportedRevision, source: str) -> None:
        time, text = edit.time.isoformat(), edit.text or ""
        is_used = self._add_page(edit.title, f"{time} {edit.id:020}", source, text)
        is_kept = is_used or edit.title.startswith("MediaWiki:") or "Imported from:" in text
        kept = edit.text if is_kept else edit.text and ""
        row = (plain_title(edit.title), edit.id, edit.parent, time, edit.user, edit.comment, kept)
        self._store.execute("INSERT INTO edits VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def _add_page(self, title: str, age: str, source: str, text: str) -> bool:
        """Whether it is a publication or an investigation."""
        content = not _NO_CONTENT.match(title)
        kinds = [content and test(text) for test in (is_publication, is_investigation)]
        row = (plain_title(title), age, source, *kinds, text if any(kinds) else "")
        self._store.execute(_KEEP_NEWEST, row)
        return any(kinds)

    def _titles(self, condition: str) -> list[str]:
        found = self._store.execute(f"SELECT title FROM pages WHERE {condition}")
        # inv2 comes before inv10.
        return sorted((t for (t,) in found), key=lambda t: re.sub(r"\d+", _padded, t))

    def _field(self, name: str, title: str) -> str:
        query = f"SELECT {name} FROM pages WHERE title = ?"
        return str(self._store.execute(query, (title,)).fetchone()[0])


def plain_title(text: str) -> str:
    return re.sub(r"[\s_]+", " ", text).strip()


def _padded(number: re.Match[str]) -> str:
    return number[0].zfill(12)
