"""The edits of tables that are not confirmed yet. They are no gold, and no command reads them."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from pydantic import Field

from chembase.errors import CheckFailed, InputError
from chembase.files import read_json, unwritable, validated, write_text
from chembase.frozen import Frozen
from chembase.limits import check_table
from chemprompt.review.editing.merging import EditedRow, Table, merged
from chemprompt.review.queue import Decision, Item, PaperTable, Queue
from goldsets.editing.documents import safe_stem

FOLDER = "gold_edits"


class EditFile(Frozen):
    """gold_edits/<id>.json. It is a stored format: add fields with defaults."""

    format_version: int = Field(default=1, le=1)
    paper: str
    started_from: list[EditedRow]
    """The gold or the draft, by which a later change of it is told from these edits."""
    rows: list[EditedRow]


@dataclass(frozen=True)
class EditedTable:
    """A paper's table as it is stored, and as the screen shows it."""

    stored: PaperTable
    rows: list[EditedRow]


class Edits:
    """A topic's unconfirmed edits, which all tabs and all servers share."""

    def __init__(self, queue: Queue) -> None:
        self._queue, self._folder = queue, queue.workspace.folder / FOLDER
        self._closed: dict[int, EditFile] = {}
        """By the change in the journal that confirmed or rejected their table."""

    def papers(self) -> list[str]:
        found = []
        for path in sorted(self._folder.glob("[!.]*.json")):
            with suppress(InputError):  # It is reported when its paper is opened.
                found.append(_read(path).paper)
        return found

    def table(self, paper: str) -> EditedTable:
        """With whatever has changed in its gold file since the edits began."""
        stored, path = self._queue.table(paper), self._path(paper)
        rows = _rows_of(stored)
        if path.exists():
            edits = _read(path)
            rows = merged(edits.started_from, edits.rows, rows)
        return EditedTable(stored, rows)

    def save(self, paper: str, base: Table, rows: Table, sent: Table | None = None) -> EditedTable:
        """Merges what a tab made of `base`. `sent` is an earlier save that got no answer."""
        check_table([row.cells for row in rows], paper)
        columns = self._queue.workspace.profile.by_name
        for name in {name for row in rows for name in row.cells} - columns.keys():
            raise InputError(f"{name} is no column of the topic.")
        with self._locked():
            now = self.table(paper)
            arrived = sent is not None and now.rows == list(sent)
            table = EditedTable(now.stored, merged(now.rows if arrived else base, rows, now.rows))
            self._write(_file(paper, table))
        return table

    def confirm(self, paper: str, seen: Table, reviewer: str) -> Decision:
        """Makes gold of exactly the rows that the reviewer has `seen`."""
        with self._locked():
            table = self.table(paper)
            if table.rows != list(seen):
                raise CheckFailed(
                    "The table has changed elsewhere meanwhile, so it is not confirmed.",
                    fix="Look at it again.",
                )
            if any(row.rivals for row in seen):
                raise CheckFailed("Some cells have two values.", fix="Choose one for each.")
            cells = [row.cells for row in seen]
            decision = self._queue.confirm(paper, cells, table.stored.version, reviewer)
            self._close(_file(paper, table), decision)
        return decision

    def reject(self, item: Item, reviewer: str) -> Decision:
        """Leaves a draft or a new paper out, with its edits."""
        with self._locked():
            edits = _file(item.paper, self.table(item.paper))
            decision = self._queue.reject(item.id, reviewer)
            self._close(edits, decision)
        return decision

    def undo(self, change: int, reviewer: str) -> Decision:
        """Takes a decision back. A table that was confirmed or rejected gets its edits again."""
        decision = self._queue.undo(change, reviewer)
        if edits := self._closed.pop(change, None):
            self.save(edits.paper, edits.started_from, edits.rows)
        return decision

    def _close(self, edits: EditFile, decision: Decision) -> None:
        if decision.change is not None:
            self._closed[decision.change] = edits
        self._remove(edits.paper)

    def _write(self, edits: EditFile) -> None:
        if edits.rows == edits.started_from:
            self._remove(edits.paper)
        else:
            text = edits.model_dump_json(indent=1)
            write_text(self._path(edits.paper), text + "\n")

    def _remove(self, paper: str) -> None:
        try:
            self._path(paper).unlink(missing_ok=True)
        except OSError as error:
            raise unwritable(self._path(paper), error) from None

    def _path(self, paper: str) -> Path:
        stem = safe_stem(paper)
        # "a b" and "a_b" are two papers.
        return self._folder / f"{stem if stem == paper else safe_stem(paper.encode().hex())}.json"

    @contextmanager
    def _locked(self) -> Iterator[None]:
        lock = FileLock(self._folder / ".lock")
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except OSError as error:
            raise unwritable(self._folder, error) from None
        try:
            yield
        finally:
            lock.release()


def _rows_of(stored: PaperTable) -> list[EditedRow]:
    return [EditedRow(cells={n: text for n, text in row.items() if text}) for row in stored.rows]


def _file(paper: str, table: EditedTable) -> EditFile:
    return EditFile(paper=paper, started_from=_rows_of(table.stored), rows=table.rows)


def _read(path: Path) -> EditFile:
    fix = "It holds unconfirmed edits. Mend it, or delete it to drop them."
    return validated(EditFile, read_json(path), path, fix=fix)
