"""Publications and their tables, from the wiki's pages. Only what people stand for is gold."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from chembase.errors import InputError
from chemwiki.history import Author, PublicationHistory, TableHistory, named_rows, table_history
from chemwiki.page_contents import PublicationContents, read_investigations, read_publication
from goldsets.gold import bare_doi
from goldsets.importing.headers import Headers
from goldsets.importing.page_store import PageStore, plain_title
from goldsets.importing.targets import Draft, Incoming, Notes, Target, Targets
from goldsets.rows import row_places
from topics.profile import TABLE_SECTION, Row, loose_name


@dataclass(frozen=True)
class WikiPublication:
    """A publication page, with the history of itself and of each of its tables."""

    title: str
    page: PublicationContents
    history: PublicationHistory
    tables: dict[str, TableHistory]

    def hides_import(self, table: TableHistory) -> bool:
        """Whether people may have started from a model's rows that are not known."""
        if table.imported:
            return table.imported.edit.text is None
        by_model = self.history.was_imported or self.history.was_extracted
        return by_model and table.origin is Author.UNKNOWN


class WikiPages:
    """A reader of the publications in the wiki's pages."""

    def __init__(self, store: PageStore) -> None:
        self._store = store

    def publication(self, title: str) -> PublicationContents | None:
        """The page, without the sections that a model wrote."""
        title = plain_title(title)
        if title not in self._store.publications:
            return None
        page = read_publication(self._store.text(title))
        return _by_people(page, PublicationHistory(self._store.history(title)))

    def publications(self, targets: Targets, notes: Notes) -> Iterator[WikiPublication]:
        """Those with a table of a wanted topic. No other history is asked for."""
        store = self._store
        for title in store.subpages.get(None, ()):
            notes.skip(title, f"its publication's page is not in {store.where}")
        if store.others:
            notes.skip(f"{store.others} of the pages", "neither a publication nor an investigation")
        for title in store.publications:
            if not (subpages := store.subpages.get(title)):
                if not store.parent(title):
                    notes.skip(title, f"{store.where} has no investigation of it")
                continue
            page = read_publication(store.text(title))
            for name in page.tables:
                if plain_title(f"{title}/{name}") not in subpages:
                    why = f"the page shows it, but it is not in {store.where}"
                    notes.skip(f"{title}/{name}", why)
            if wanted := [s for s in subpages if self._is_wanted(s, page, targets, notes)]:
                history = PublicationHistory(store.history(title))
                # A live page may be deleted while the wiki is read.
                edits = {name: own for name in wanted if (own := store.history(name))}
                tables = {name: table_history(own, history) for name, own in edits.items()}
                yield WikiPublication(title, page, history, tables)

    def _is_wanted(
        self, title: str, page: PublicationContents, targets: Targets, notes: Notes
    ) -> bool:
        tables, is_wanted = read_investigations(self._store.text(title)), False
        if not tables:
            notes.skip(title, "its templates cannot be read. Is a }} missing?")
        for table in tables:
            target = targets.of_table(table.form, page.categories)
            if not target:
                notes.skip(title, f"no topic has the form {table.form}. Name one with topic=")
            elif targets.only and target is not targets.only:
                notes.skip(title, f"it belongs to {target.topic}")
            else:
                is_wanted = True
        return is_wanted

    def incoming(
        self, found: WikiPublication, targets: Targets, mapping: Mapping[str, str], notes: Notes
    ) -> Iterator[Incoming]:
        """One untouched table makes a draft of all: gold that lacked its rows would be wrong."""
        rows: dict[str, list[Row]] = defaultdict(list)
        drafts: dict[str, Draft] = {}
        for title, history in found.tables.items():
            version = history.curated or history.present
            unticked = [n for n, row in enumerate(version.rows, 1) if row and "include" not in row]
            if history.curated and unticked and found.hides_import(history):
                notes.warnings.append(
                    f"{title}: nobody has ticked {named_rows(unticked)}, and the model's first "
                    "table is not known. Check that this gold is not the model's own."
                )
            elif history.curated and history.unchecked:
                notes.warnings.append(
                    f"{title}: a person has corrected this table, but has neither ticked nor "
                    f"changed {named_rows(history.unchecked)}. Check that these values are right."
                )
            if history.is_overwritten:
                notes.warnings.append(
                    f"{title}: a job has saved other rows over the curators' work. Their last "
                    f"table, of {version.edit.time:%Y-%m-%d}, is taken, and not the present one."
                )
            for table in version.tables:
                target = targets.of_table(table.form, found.page.categories)
                if not target or (targets.only and target is not targets.only):
                    continue
                own = _rows(table.rows, title, target, mapping, notes)
                rows[target.topic] += own
                if own and not history.curated:
                    why = f"{title.removeprefix(f'{found.title}/')}: {history.why_not_curated}"
                    drafts.setdefault(target.topic, Draft(why, version.author is Author.MODEL))
        page, source = _by_people(found.page, found.history), self._store.source(found.title)
        for topic in filter(rows.get, rows):
            target, draft = targets.named(topic), drafts.get(topic)
            texts = {} if draft else prose(page, target)
            yield Incoming(
                target, found.title, bare_doi(page.doi), rows[topic], source, texts, draft
            )


def _by_people(page: PublicationContents, history: PublicationHistory) -> PublicationContents:
    """Empties the sections that stand as a model wrote them, or that may."""
    texts = history.model_texts
    written = {s.text for text in texts or () for s in read_publication(text).sections}
    sections = (
        replace(section, text="") if texts is None or section.text in written else section
        for section in page.sections
    )
    return replace(page, sections=tuple(sections))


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


def prose(page: PublicationContents, target: Target) -> dict[str, str]:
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
