"""The prompt that an AI import was sent, and the cells that it asked for in a wrong unit."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from chemwiki.export import ExportedRevision
from chemwiki.history import TableHistory, Version
from chemwiki.importing.storage import is_plain_number
from chemwiki.lint import lint_errors
from chemwiki.page_contents import read_publication
from chemwiki.prompt_page import prompt_title
from chemwiki.source import read_page
from goldsets.importing.page_store import PageStore
from goldsets.importing.wiki_pages import WikiPublication
from topics.profile import Profile

_GENERAL_PROMPT = "MediaWiki:Publication import prompt"
_MOST_NAMED = 10


class ImportPrompts:
    """The prompt pages of a store. Where it lacks one, `wiki` may have its present text."""

    def __init__(self, store: PageStore, wiki: str | None) -> None:
        self._history = cache(store.history)
        self._present = cache(lambda title: read_page(wiki, title) if wiki else None)
        self._wrong_columns: dict[tuple[str, str], set[str]] = {}
        self._suspects: dict[str, dict[str, Counter[str]]] = defaultdict(dict)
        """By prompt and table, the number of cells in each column."""

    def revision(
        self, publication: WikiPublication, start: ExportedRevision
    ) -> ExportedRevision | None:
        """The import takes the page of the first category that has one, and tries no parent."""
        for title in _titles(publication, start):
            edits = self._history(title)
            if earlier := [edit for edit in edits if edit.order <= start.order]:
                return earlier[-1]
            if edits and edits[0].parent:  # The export lacks its older revisions.
                return None
        return None

    def check_units(self, publication: WikiPublication, profile: Profile) -> None:
        """Notes for `warnings` the numbers that were asked for in a wrong unit, and then kept."""
        for title, table in publication.tables.items():
            start = table.imported.edit if table.imported else None
            if not table.curated or not (start or publication.hides_import(table)):
                continue
            name, text = self._prompt(publication, start)
            if (key := (text, profile.topic)) not in self._wrong_columns:
                errors = lint_errors(text, profile) if text else []
                self._wrong_columns[key] = {
                    error.column for error in errors if error.rule == "wrong-unit" and error.column
                }
            kept = (column for column, _ in _kept_numbers(table).elements())
            if cells := Counter(c for c in kept if c in self._wrong_columns[key]):
                self._suspects[name][title] = cells

    @property
    def warnings(self) -> Iterator[str]:
        for prompt, tables in self._suspects.items():
            cells = sum(tables.values(), Counter[str]())
            more = f" and {len(tables) - _MOST_NAMED} more" if len(tables) > _MOST_NAMED else ""
            yield (
                f"{prompt} asks for {', '.join(cells)} in another unit than the wiki stores. "
                f"No curator is known to have changed {cells.total()} of the numbers there, so "
                "they are probably wrong, though they count as right. `chemprompt lint` names the "
                f"units. Correct them in {'; '.join(list(tables)[:_MOST_NAMED])}{more}."
            )

    def _prompt(
        self, publication: WikiPublication, start: ExportedRevision | None
    ) -> tuple[str, str]:
        """Its name and text: of that time if it is known, else of today, else empty."""
        if start and (then := self.revision(publication, start)) and then.text:
            return f"{then.title}, as saved on {then.time:%Y-%m-%d},", then.text
        for title in _titles(publication, start):
            edits = self._history(title)
            if text := (edits and edits[-1].text) or self._present(title):
                return f"{title}, as it is today,", text
        return "", ""


def _titles(publication: WikiPublication, start: ExportedRevision | None) -> Sequence[str]:
    """Of the categories chosen for the import. Curators may have filed the page elsewhere since."""
    imports = publication.history.imports
    saved = next((edit for edit in imports if start and edit.order >= start.order), None)
    page = read_publication(saved.text or "") if saved else publication.page
    return (*map(prompt_title, page.categories), _GENERAL_PROMPT)


def _kept_numbers(table: TableHistory) -> Counter[tuple[str, float]]:
    """The curated table's bare numbers that the import had too, or all if that is not known."""
    last = _numbers(table.curated)
    return last & _numbers(table.imported) if table.imported and table.imported.edit.text else last


def _numbers(version: Version | None) -> Counter[tuple[str, float]]:
    cells = (cell for row in (version.rows if version else ()) for cell in row.items())
    return Counter((name, float(t)) for name, t in cells if is_plain_number(t) and float(t))
