"""The journal: every change to a topic's folder, with what is needed to take it back.

A change is a folder `journal/<number>/` with `change.json` and a copy of each file as it was.
"""

import getpass
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, BaseModel, Field

from chembase.errors import InputError
from chembase.files import (
    fingerprint,
    read_bytes,
    read_json,
    validated,
    write_atomically,
    write_text,
)
from goldsets.editing.lock import topic_lock
from topics.profile import Row

Action = Literal["import", "draft", "apply", "confirm", "aliases", "sample", "reject", "undo"]
Verdict = Literal["accepted", "corrected", "rejected"]
_REVIEWS = ("apply", "confirm", "sample")
# A journal may be a stranger's, and a topic's folder may hold links to anywhere.
_RECORDED = re.compile(r"aliases\.json|gold/[^/]+\.json|(?:pdfs|texts)/[^/]+\.(?:pdf|txt|md)", re.I)


class CellChange(BaseModel):
    """A cell of the gold before and after a change."""

    publication: str
    row: int
    column: str
    before: str
    after: str


class CheckedCell(BaseModel):
    """A cell of the gold that a person has found right or wrong."""

    publication: str
    row: int
    column: str
    value: str
    correct: bool


class Change(BaseModel):
    """An entry of the journal: who changed which files, and how."""

    format_version: int = Field(default=1, le=1)
    number: int = 0
    time: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    action: Action
    by: str
    summary: str = ""
    files: dict[str, str | None] = {}
    """The digest that each file was left with, by its path in the topic. None if it was removed."""
    cells: list[CellChange] = []
    labels: dict[str, list[Row]] = {}
    """The rows that a reviewer confirmed, by publication."""
    checked: list[CheckedCell] = []
    sheet: str | None = None
    """The digest of the spot check that they come from."""
    decided: dict[str, Verdict] = {}
    """What a reviewer made of items of the review queue, by their ids."""
    undoes: int | None = None


class Pending:
    """A change that is being put together. Files wait on disk, since an import may be huge."""

    def __init__(self, change: Change, topic: Path, stage: Path) -> None:
        self.change, self._topic, self._stage = change, topic, stage

    def write(self, path: Path, content: bytes | None) -> None:
        """None removes the file."""
        name = path.relative_to(self._topic).as_posix()
        if path.exists():
            _write(self._stage / "before" / name, read_bytes(path))
        if content is not None:
            _write(self._stage / "after" / name, content)
        self.change.files[name] = None if content is None else fingerprint(content)


class Journal:
    """The record of every change to a topic's folder."""

    def __init__(self, topic: Path) -> None:
        self.topic, self.folder = topic, topic / "journal"
        self._known: dict[tuple[str, int], Change] = {}

    def changes(self) -> list[Change]:
        """Oldest first. Each entry is read once."""
        known = {}
        for name in self._names():
            with suppress(OSError):
                key = name, os.stat(f"{self.folder}/{name}/change.json").st_mtime_ns  # noqa: PTH116
                known[key] = self._known.get(key) or _read(self.folder / name / "change.json")
        self._known = known
        return sorted(known.values(), key=lambda change: change.number)

    def last_number(self) -> int:
        return max((int(name) for name in self._names() if name.isdecimal()), default=0)

    def in_force(self) -> list[Change]:
        changes = self.changes()
        undone = {change.undoes for change in changes}
        return [c for c in changes if c.action != "undo" and c.number not in undone]

    def reviews(self) -> list[Change]:
        """The changes in which a person held gold against a paper."""
        return [change for change in self.in_force() if change.action in _REVIEWS]

    def last_change_of(self, path: Path) -> Change | None:
        name = path.relative_to(self.topic).as_posix()
        return next((change for change in reversed(self.changes()) if name in change.files), None)

    def locked(self) -> AbstractContextManager[None]:
        """Keeps other writers out. Whoever changes a file takes it before reading that file."""
        return topic_lock(self.topic)

    @contextmanager
    def recording(self, action: Action, by: str | None = None) -> Iterator[Pending]:
        """All files that the block writes are changed, or none is."""
        try:
            with self.locked():
                change = Change(number=self.last_number() + 1, action=action, by=by or _login())
                self.folder.mkdir(exist_ok=True)
                with tempfile.TemporaryDirectory(prefix=".", dir=self.folder) as scratch:
                    stage = Path(scratch) / "change"
                    yield Pending(change, self.topic, stage)
                    if change.files or change.checked or change.decided or change.undoes:
                        self._commit(change, stage)
        except OSError as error:
            raise InputError(f"{self.topic}: cannot be written ({error.strerror}).") from None

    def before(self, change: Change, name: str) -> bytes | None:
        """What a file held before the change. None if it did not exist."""
        path = self._entry(change) / "before" / name
        if not path.exists():
            return None
        if not path.resolve().is_relative_to(self.folder.resolve()):
            raise InputError(f"{path}: this is a link that leads outside the journal.")
        return read_bytes(path)

    def file(self, name: str) -> Path:
        if not _RECORDED.fullmatch(name.replace("\\", "/")):
            raise InputError(
                f"{self.folder}: it names {name}, which is outside the topic's gold and papers."
            )
        return self.topic / name

    def _names(self) -> list[str]:
        names = os.listdir(self.folder) if self.folder.is_dir() else []  # noqa: PTH208 (faster)
        return [name for name in names if name[0].isdecimal()]

    def _entry(self, change: Change) -> Path:
        return self.folder / f"{change.number:04}"

    def _commit(self, change: Change, stage: Path) -> None:
        """The record comes first, so that even a change that was killed halfway can be undone."""
        entry, done = self._entry(change), []
        write_text(stage / "change.json", change.model_dump_json(indent=1) + "\n")
        if entry.exists():
            raise InputError(f"{self.topic}: it was changed meanwhile.", fix="Run this again.")
        stage.rename(entry)
        try:
            for name, digest in change.files.items():
                path = self.file(name)
                _write(path, None if digest is None else read_bytes(entry / "after" / name))
                done.append(name)
        except BaseException:
            for name in done:
                _write(self.file(name), self.before(change, name))
            shutil.rmtree(entry)
            raise
        shutil.rmtree(entry / "after", ignore_errors=True)


def _read(path: Path) -> Change:
    return validated(Change, read_json(path), path)


def _write(path: Path, content: bytes | None) -> None:
    if content is None:
        path.unlink(missing_ok=True)
    else:
        write_atomically(path, lambda draft: draft.write_bytes(content))


def _login() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):
        return "unknown"
