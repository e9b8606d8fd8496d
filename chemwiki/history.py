"""Who wrote a table: what the histories of a subpage and of its publication page tell.

The wiki records neither a model nor the kind of a job. An AI import, a spreadsheet import and a
molecule replacement all say `auto-generated`, so they are told apart by what they change, and by
the publication page, which an AI import saves last and begins with `Imported from:`.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property

from chemwiki.export import ExportedRevision
from chemwiki.importing.storage import is_true
from chemwiki.page_contents import Investigation, read_investigations
from topics.profile import BOOKKEEPING, Row

_JOB, _IN_THE_TABLE = "auto-generated", "auto-updated"
_SCRIPTS = re.compile(r"WikiImport-Script|\bchemprompt\b", re.I)
_SYSTEM_USERS = ("127.0.0.1", "::1", "0:0:0:0:0:0:0:1", "Maintenance script", "MediaWiki default")
# MediaWiki's own summaries of a move, a change of protection and an XML import.
_NO_CHANGE = re.compile(
    r"moved page \[\[|^(?:Protected|Changed protection|Removed protection) .*\[\[|"
    r"^\d+ revisions? imported"
)
_REPLACE_TEXT = "Text replacement - "
"""Opens the summary of Special:ReplaceText, which edits pages unseen under a person's name."""
_IMPORT_NOTICE = re.compile(r"^\s*(?:<[^<>]*>\s*)*Imported from:", re.M)
_EXTRACTED = re.compile(r"<!--[^<>]*Model-written by [^<>]* with chemprompt")
_IMPORTED_NAME = re.compile(r"/inv\d+$")
_MOLECULE = re.compile(r"Molecule:\d+")
_CHANGED_BY_JOBS = re.compile(r"Molecule:\d+|\{\{\s*Tags\b[^{}]*\}\}|\[\[Category:[^\[\]]*\]\]|\s+")
_LONGEST_IMPORT_SECONDS = 600
"""From saving a table to saving its publication page."""


class Author(Enum):
    """Where a revision's table came from. The value says it of a table."""

    PERSON = "a person wrote it"
    SPREADSHEET = "it came from a spreadsheet"
    MODEL = "the wiki's model wrote it, and no person has touched it"
    SCRIPT = "a script put it there, and no person has touched it"
    UNKNOWN = "its history does not tell whether a person has touched it"


@dataclass(frozen=True)
class Version:
    """A table as one revision has it."""

    edit: ExportedRevision
    author: Author

    @cached_property
    def tables(self) -> Sequence[Investigation]:
        return read_investigations(self.edit.text or "")

    @cached_property
    def rows(self) -> list[Row]:
        """Without empty parameters and a false `include`, which a form adds and drops at will."""
        rows = (
            row | {"include": "Yes" if is_true(row.get("include", "")) else ""}
            for table in self.tables
            for row in table.rows
        )
        return [{name: text for name, text in row.items() if text} for row in rows]


@dataclass(frozen=True)
class PublicationHistory:
    """The known revisions of a publication page, oldest first."""

    edits: Sequence[ExportedRevision]

    @cached_property
    def imports(self) -> list[ExportedRevision]:
        """The revisions that an AI import made. Tagging keeps the notice, and is none."""
        found, before = [], None
        for edit in self.edits:
            content = _CHANGED_BY_JOBS.sub("", edit.text or "")
            is_new = content != before if before is not None else not edit.parent
            if is_new and edit.comment in (_JOB, None) and _IMPORT_NOTICE.search(edit.text or ""):
                found.append(edit)
            before = before if edit.text is None else content
        return found

    @cached_property
    def was_imported(self) -> bool:
        return any(_IMPORT_NOTICE.search(edit.text or "") for edit in self.edits)

    @cached_property
    def was_extracted(self) -> bool:
        """Whether `chemprompt extract` wrote the page."""
        return any(_EXTRACTED.search(edit.text or "") for edit in self.edits)

    @cached_property
    def is_by_people(self) -> bool:
        """Whether it is certain that no model wrote it. A curator may delete the notice."""
        is_whole = _is_whole(self.edits) and all(edit.text is not None for edit in self.edits)
        return is_whole and not (self.was_imported or self.was_extracted)

    @property
    def model_texts(self) -> list[str] | None:
        """The page as models wrote it. None if one did, and that text is not known."""
        first = self.edits[0] if self.edits and not self.edits[0].parent else None
        known = [*self.imports, *([first] if first and self.was_extracted else [])]
        if (self.was_imported or self.was_extracted) and not (known and _is_whole(self.edits)):
            return None
        return [edit.text or "" for edit in known]


@dataclass
class TableHistory:
    """What became of one investigation subpage."""

    present: Version
    """The newest revision, under the author of its last real change."""
    curated: Version | None = None
    """The last table that people stand for, with the molecule replacements that followed it."""
    imported: Version | None = None
    """The model's table that `curated` started from."""
    replaced: dict[str, str] = field(default_factory=dict)
    """What molecule replacements put in the place of what, from `imported` to `curated`."""
    origin: Author = Author.UNKNOWN
    """Who made the page."""
    unchecked: list[int] = field(default_factory=list)
    """The rows, from 1, that people have neither ticked nor changed in a table they worked on."""

    @property
    def why_not_curated(self) -> str:
        if self.unchecked:
            return f"nobody has ticked or changed {named_rows(self.unchecked)}"
        return self.present.author.value

    @property
    def is_overwritten(self) -> bool:
        """Whether a job has saved other rows over the curators' work."""
        return self.curated is not None and self.curated.rows != self.present.rows


@dataclass(frozen=True)
class _Work:
    """What people have made of the rows that a model or a script saved."""

    version: Version
    source: Version | None
    imported: Version | None
    replaced: dict[str, str]

    @cached_property
    def is_undone(self) -> bool:
        return bool(self._given) and self.version.rows == self._given

    @cached_property
    def is_corrected(self) -> bool:
        """Whether a value has changed, or a row was added or deleted."""
        return _filled(self.version.rows) != _filled(self._given)

    @cached_property
    def unchecked(self) -> list[int]:
        """The rows, from 1, that are not ticked, and whose values are still the source's."""
        given, rows = _filled(self._given), enumerate(self.version.rows, 1)
        return [number for number, row in rows if "include" not in row and _values(row) in given]

    @cached_property
    def _given(self) -> list[Row]:
        rows = self.source.rows if self.source else []
        return [{name: self.replaced.get(t, t) for name, t in row.items()} for row in rows]


def table_history(
    edits: Sequence[ExportedRevision], publication: PublicationHistory
) -> TableHistory:
    """`edits` are the known revisions of a subpage, oldest first. There is at least one."""
    imports = _imports(edits, publication)
    history = TableHistory(Version(edits[-1], Author.UNKNOWN))
    before: Version | None = None
    start: Version | None = None
    source: Version | None = None
    replaced: dict[str, str] = {}
    works: dict[Version | None, _Work] = {}
    for edit in edits:
        author = Author.MODEL if edit in imports else _author(edit, edits, publication)
        now = Version(edit, author)
        if edit is edits[0] and not edit.parent:
            history.origin = author
        if edit.text is None and author is not Author.MODEL:
            continue
        # Each edited cell is a revision, and these need not be parsed.
        if before and author is not Author.MODEL and edit.comment != _IN_THE_TABLE:
            is_job = author is not Author.PERSON
            if now.rows == before.rows:  # A move, or a change beside the table.
                now = Version(edit, before.author)
            elif is_job and start and start.edit.text and now.rows == start.rows:
                now = Version(edit, Author.MODEL)  # The same import again.
            elif is_job and (swaps := _swaps(before.rows, now.rows)):
                now = Version(edit, before.author)
                replaced = swaps | {old: swaps.get(new, new) for old, new in replaced.items()}
        if author is Author.MODEL:
            start, source, replaced = now, now, {}
        elif author is Author.SCRIPT and now.author is Author.SCRIPT:
            source = now
        if now.author in (Author.PERSON, Author.SPREADSHEET):
            works[source] = _Work(now, source, start, replaced)
        history.present = before = now
    for work in works.values():
        if not work.source or work.is_corrected or not (work.is_undone or work.unchecked):
            history.curated, history.imported = work.version, work.imported
            history.replaced, history.unchecked = work.replaced, work.unchecked
        elif work.version is history.present:
            history.present = Version(work.version.edit, work.source.author)
            if not history.curated and not work.is_undone:
                history.unchecked = work.unchecked
    return history


def named_rows(numbers: Sequence[int]) -> str:
    return f"{'rows' if numbers[1:] else 'row'} {', '.join(map(str, numbers))}"


def _values(row: Row) -> Row:
    return {name: text for name, text in row.items() if name not in BOOKKEEPING}


def _filled(rows: Sequence[Row]) -> list[Row]:
    return [values for row in rows if (values := _values(row))]


def _imports(
    edits: Sequence[ExportedRevision], publication: PublicationHistory
) -> list[ExportedRevision]:
    """The revisions of a subpage that are certain to be an AI import's."""
    found = []
    for page in publication.imports:
        last = next((edit for edit in reversed(edits) if edit.order <= page.order), None)
        soon = last and (page.time - last.time).total_seconds() <= _LONGEST_IMPORT_SECONDS
        if last and soon and last.comment in (_JOB, None):
            found.append(last)
    first = edits[0]
    is_by_a_job = first.comment == _JOB or (first.comment is None and first.user in _SYSTEM_USERS)
    if publication.was_imported and is_by_a_job and not first.parent and _may_be_imported(edits):
        # Where the page's own history is known, a table that came later is not of its import.
        is_later = _is_whole(publication.edits) and publication.imports and not found
        late = is_later and (first.time - publication.imports[-1].time).total_seconds()
        found += [] if late and late > _LONGEST_IMPORT_SECONDS else [first]
    return found


def _author(
    edit: ExportedRevision, edits: Sequence[ExportedRevision], publication: PublicationHistory
) -> Author:
    """Of a revision that is not known as an import, going by its user and its summary."""
    comment, is_first = edit.comment, edit is edits[0]
    if comment == _IN_THE_TABLE:
        return Author.PERSON
    if comment and comment.startswith(_REPLACE_TEXT):
        return Author.UNKNOWN
    if comment == _JOB:
        is_no_import = publication.is_by_people or not _may_be_imported(edits)
        return Author.SPREADSHEET if is_no_import else Author.UNKNOWN
    is_extracted = publication.was_extracted and not edit.parent and _may_be_imported(edits)
    if _SCRIPTS.search(comment or "") or edit.user in _SYSTEM_USERS or (is_first and is_extracted):
        return Author.SCRIPT
    if publication.is_by_people:
        return Author.PERSON
    if comment is None:  # A job may run under a curator's name, unless this wiki's jobs do not.
        jobs = {each.user for each in (*edits, *publication.edits) if each.comment == _JOB}
        is_person = edit.user and jobs and jobs <= set(_SYSTEM_USERS)
        return Author.PERSON if is_person else Author.UNKNOWN
    if not comment and not edit.user:
        by_model = publication.was_imported or publication.was_extracted
        is_hidden_curator = edit.user is None and not is_first
        return Author.UNKNOWN if by_model and not is_hidden_curator else Author.PERSON
    return Author.UNKNOWN if _NO_CHANGE.search(comment) else Author.PERSON


def _may_be_imported(edits: Sequence[ExportedRevision]) -> bool:
    """An AI import names its tables inv0, inv1 and so on. One may have been renamed since."""
    was_moved = any(_NO_CHANGE.search(edit.comment or "") for edit in edits)
    return bool(_IMPORTED_NAME.search(edits[0].title)) or was_moved or not _is_whole(edits)


def _is_whole(edits: Sequence[ExportedRevision]) -> bool:
    return bool(edits) and not edits[0].parent


def _swaps(before: Sequence[Row], after: Sequence[Row]) -> dict[str, str]:
    """The Molecule pages that took the place of others. Empty if anything else has changed."""
    if [row.keys() for row in before] != [row.keys() for row in after]:
        return {}
    cells = {(old[n], new[n]) for old, new in zip(before, after, strict=True) for n in old}
    swaps = {old: new for old, new in cells if old != new}
    is_everywhere = all(swaps.get(old, old) == new for old, new in cells)
    are_pages = all(_MOLECULE.fullmatch(text) for swap in swaps.items() for text in swap)
    return swaps if is_everywhere and are_pages else {}
