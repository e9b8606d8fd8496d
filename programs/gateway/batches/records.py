"""What the reply store remembers of a model's batches, so that none is lost or submitted twice."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from chembase.errors import InputError
from chembase.files import MOST_FILE_MB, read_json, validated, write_text
from programs.gateway.store import ReplyStore

SetbackKind = Literal["transient", "rejected", "filtered", "capped"]
_NOTES = "notes"
DAY = 24 * 3600
DAYS_RESULTS_LIVE = 30
_DAYS_A_FAILURE_IS_KEPT = 30


class Order(BaseModel):
    """One request of a batch."""

    publication: str | None
    usd: float
    """The most that it can cost."""
    output_cap: int | None = None
    """The limit that `max_usd` put on its reply."""


class Batch(BaseModel):
    """A batch that has not been collected. It is written down before the provider is asked."""

    name: str
    id: str | None = None
    """The provider's. None while it is not known whether the provider took the batch."""
    input_file: str
    submitted: float
    account: str
    """The one whose `max_usd` it counts against."""
    orders: dict[str, Order]
    """By the call's key."""


class Setback(BaseModel):
    """Why a request came back without a reply."""

    kind: SetbackKind
    cause: str = ""
    fix: str = ""
    attempts: int = 1
    output_cap: int = 0
    """The limit that has cut its reply off."""
    time: float


class Upload(BaseModel):
    """A PDF at the provider."""

    id: str
    expires: float


class Notes(BaseModel):
    """What outlasts a batch. Losing it costs an upload or an attempt, and no reply."""

    setbacks: dict[str, Setback] = {}
    """By the call's key."""
    uploads: dict[str, Upload] = {}
    """By the file's fingerprint."""
    most_requests: int | None = None
    """Set once the account's queue has proved too short for a batch."""


class BatchFolder:
    """The batches of one deployment. Several processes may share it."""

    def __init__(self, store: ReplyStore, deployment: str) -> None:
        self._store, self._folder = store, store.batches / deployment
        self.batches: dict[str, Batch] = {}
        self.notes = Notes()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Reads the folder anew, and keeps other processes out of it."""
        with self._store.claim(f"batches-{self._folder.name}", time.sleep):
            files = (path for path in self._folder.glob("[!.]*.json") if path.stem != _NOTES)
            self.batches = {path.stem: _read_batch(path) for path in sorted(files)}
            with suppress(InputError):
                self.notes = validated(Notes, read_json(self.path(_NOTES)), self.path(_NOTES))
            yield

    def path(self, name: str) -> Path:
        return self._folder / f"{name}.json"

    def holding(self, key: str) -> Batch | None:
        return next((batch for batch in self.batches.values() if key in batch.orders), None)

    def save(self, batch: Batch) -> None:
        write_text(self.path(batch.name), batch.model_dump_json())
        self.batches[batch.name] = batch

    def remove(self, batch: Batch) -> None:
        self.path(batch.name).unlink(missing_ok=True)
        self.batches.pop(batch.name, None)

    def save_notes(self) -> None:
        notes, now = self.notes, time.time()
        oldest = now - _DAYS_A_FAILURE_IS_KEPT * DAY
        notes.setbacks = {key: each for key, each in notes.setbacks.items() if each.time > oldest}
        notes.uploads = {key: each for key, each in notes.uploads.items() if each.expires > now}
        write_text(self.path(_NOTES), notes.model_dump_json())


def keys_in_batches(store: ReplyStore) -> dict[str, Path]:
    """The calls that are paid for in a batch which can still be collected, with its record."""
    found: dict[str, Path] = {}
    for path in store.batches.glob("*/[!.]*.json"):
        with suppress(InputError):
            batch = None if path.stem == _NOTES else _read_batch(path)
            if batch and batch.submitted > time.time() - DAYS_RESULTS_LIVE * DAY:
                found |= dict.fromkeys(batch.orders, path)
    return found


def _read_batch(path: Path) -> Batch:
    try:
        return validated(Batch, read_json(path, MOST_FILE_MB), path)
    except InputError:
        raise InputError(
            f"{path}: this record of a submitted batch is damaged.",
            fix="Delete it to go on. The requests of that batch are then paid for again.",
        ) from None
