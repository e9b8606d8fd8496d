"""Publications and their tables, from Special:Export files."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from chembase.errors import InputError
from chemwiki.export import read_export
from chemwiki.page_contents import (
    PublicationPage,
    is_investigation,
    is_publication,
    read_investigations,
    read_publication,
)
from goldsets.gold import bare_doi
from goldsets.importing.headers import Headers
from goldsets.importing.targets import Incoming, Notes, Target, Targets
from goldsets.rows import row_places
from topics.profile import TABLE_SECTION, Row, loose_name

_NO_CONTENT = re.compile(r"(?:Template|Form|Help|Property|Category|MediaWiki|Molecule|User|Talk):")
_KEEP_NEWEST = """
    INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (title) DO UPDATE
    SET (time, source, text, publication, investigation) = (excluded.time, excluded.source,
        excluded.text, excluded.publication, excluded.investigation)
    WHERE excluded.time >= time"""


class WikiPages:
    """Reads the files to their end, so a broken one is refused before anything is written."""

    def __init__(self, exports: Sequence[Path]) -> None:
        # A database without a name lies in a temporary file, and so needs little memory.
        self._store = sqlite3.connect("")
        self._store.execute(
            "CREATE TABLE pages (title PRIMARY KEY, time, source, publication, investigation, text)"
        )
        for path in dict.fromkeys(exports):
            for page in read_export(path):
                content = not _NO_CONTENT.match(page.title)
                kinds = [content and test(page.text) for test in (is_publication, is_investigation)]
                row = (_title(page.title), page.timestamp, str(path), *kinds)
                self._store.execute(_KEEP_NEWEST, (*row, page.text if any(kinds) else ""))
        self._publications = dict.fromkeys(self._titles("publication"))

    def close(self) -> None:
        self._store.close()

    def publication(self, title: str) -> PublicationPage | None:
        known = _title(title) in self._publications
        return read_publication(self._page(_title(title))[0]) if known else None

    def incoming(
        self, targets: Targets, mapping: Mapping[str, str], notes: Notes
    ) -> Iterator[Incoming]:
        subpages = defaultdict(list)
        for title in self._titles("investigation"):
            if parent := self._parent(title):
                subpages[parent].append(title)
            else:
                notes.skip(title, "its publication's page is not in the export")
        if others := len(self._titles("NOT publication AND NOT investigation")):
            notes.skip(f"{others} of the pages", "neither a publication nor an investigation")
        for title in self._publications:
            if title not in subpages:
                if not self._parent(title):
                    notes.skip(title, "the export has no investigation of it")
                continue
            text, source = self._page(title)
            page = read_publication(text)
            for name in page.tables:
                if _title(f"{title}/{name}") not in subpages[title]:
                    notes.skip(f"{title}/{name}", "the page shows it, but it is not in the export")
            tables = self._tables(subpages[title], page, targets, mapping, notes)
            for target, rows in tables:
                yield Incoming(target, title, bare_doi(page.doi), rows, source, prose(page, target))

    def _tables(
        self,
        titles: Sequence[str],
        page: PublicationPage,
        targets: Targets,
        mapping: Mapping[str, str],
        notes: Notes,
    ) -> list[tuple[Target, list[Row]]]:
        by_topic: dict[str, list[Row]] = defaultdict(list)
        for title in titles:
            tables = read_investigations(self._page(title)[0])
            if not tables:
                notes.skip(title, "its templates cannot be read. Is a }} missing?")
            for table in tables:
                target = targets.of_table(table.form, page.categories)
                if not target:
                    notes.skip(title, f"no topic has the form {table.form}. Name one with topic=")
                elif targets.only and target is not targets.only:
                    notes.skip(title, f"it belongs to {target.topic}")
                else:
                    by_topic[target.topic] += _rows(table.rows, title, target, mapping, notes)
        return [(targets.named(topic), rows) for topic, rows in by_topic.items() if rows]

    def _parent(self, title: str) -> str | None:
        """A publication's title may hold a slash, and so may an investigation's name."""
        while "/" in title:
            title = title.rpartition("/")[0]
            if title in self._publications:
                return title
        return None

    def _titles(self, condition: str) -> list[str]:
        found = self._store.execute(f"SELECT title FROM pages WHERE {condition}")
        # inv2 comes before inv10.
        return sorted((t for (t,) in found), key=lambda t: re.sub(r"\d+", _padded, t))

    def _page(self, title: str) -> tuple[str, Path]:
        query = "SELECT text, source FROM pages WHERE title = ?"
        text, source = self._store.execute(query, (title,)).fetchone()
        return text, Path(source)


def _rows(
    rows: Sequence[Row], title: str, target: Target, mapping: Mapping[str, str], notes: Notes
) -> list[Row]:
    places = row_places(title, len(rows))
    try:
        read = Headers(target, mapping).rows(rows, title, places, notes, in_wiki_units=True)
    except InputError as error:
        notes.skip(title, error.cause)
        return []
    if not all(read) or not read:
        what = f"{read.count({})} of the rows of {title}" if any(read) else title
        notes.skip(what, "no value in any column of the topic")
    return [row for row in read if row]


def prose(page: PublicationPage, target: Target) -> dict[str, str]:
    """A subsection is part of its section, unless the topic asks for it by name."""
    required = target.profile.required_sections if target.profile else ()
    asked = {loose_name(name): name for name in (*required, TABLE_SECTION)}
    texts: dict[str, list[str]] = defaultdict(list)
    title, level = "", 7
    for section in page.sections:
        if section.level <= level or loose_name(section.title) in asked:
            title, level = asked.get(loose_name(section.title), section.title), section.level
        if section.text and title != TABLE_SECTION:
            texts[title].append(section.text)
    return {title: "\n\n".join(parts) for title, parts in texts.items()}


def _title(text: str) -> str:
    return re.sub(r"[\s_]+", " ", text).strip()


def _padded(number: re.Match[str]) -> str:
    return number[0].zfill(12)
