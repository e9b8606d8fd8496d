"""Executes a command whose replies may come later, and with `wait=true` again once they have."""

import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from chemprompt.command import Command, Outcome
from optimizers.observer import Observer
from optimizers.settings import Settings
from programs.gateway.options import is_packets
from programs.packets.folder import PacketFolder, digest_of
from topics.errors import OpenRequest, RepliesPending

_SECONDS_BETWEEN_LOOKS = 0.5
_Stamps = list[tuple[int, int] | None]
"""The size and time of each request's reply file, if it has one."""


def execute(command: Command[Any, Any], settings: Settings, observer: Observer) -> Outcome[Any]:
    waits, seen, is_first = getattr(settings, "wait", False), _Stamps(), True
    while True:
        outcome = None
        try:
            outcome = command.execute(settings, observer)
            failure = outcome.failure
        except RepliesPending as error:
            failure = error
        requests = failure.requests if isinstance(failure, RepliesPending) else ()
        if requests or not failure:
            _note_open(settings, requests, observer, replace=is_first)
        if not (waits and requests):
            if outcome is None:
                raise failure  # type: ignore[misc]
            return outcome
        observer.noted(f"{failure}\nThis command goes on by itself. Ctrl+C ends the wait.")
        seen, is_first = _await_replies(requests, seen), False


def _note_open(
    settings: Settings, requests: Sequence[OpenRequest], observer: Observer, *, replace: bool
) -> None:
    """Removes the requests that this command wrote before it was changed.

    Commands on other topics, or with other strategies, can share the folder.
    """
    values = dict(settings)
    asker = [type(settings).__name__, *map(values.get, ("topic", "optimizer", "suite", "seed"))]
    models = [name for key, name in values.items() if key.endswith("model") and name]
    folders: dict[PacketFolder, list[Path]] = {
        PacketFolder.named(name): [] for name in models if is_packets(name)
    }
    for each in requests:
        folders.setdefault(PacketFolder.holding(each.request), []).append(Path(each.request))
    for folder, paths in folders.items():
        if removed := folder.note_open(str(asker), paths, replace=replace):
            observer.noted(
                f"Requests in {folder.path} that are no longer needed: {removed} removed."
            )


def _await_replies(requests: Sequence[OpenRequest], seen: _Stamps) -> _Stamps:
    """Returns when all have reply files, other than those that were `seen` and refused."""
    before = None
    while True:
        now = _stamps(requests)
        if all(now) and now == before and now != seen:
            return now
        unanswered = (each for each, stamp in zip(requests, now, strict=True) if not stamp)
        if not all(Path(each.request).exists() for each in unanswered):
            return now  # It was removed, and has to be written again.
        before = now
        time.sleep(_SECONDS_BETWEEN_LOOKS)


def _stamps(requests: Sequence[OpenRequest]) -> _Stamps:
    folders = {PacketFolder.holding(each.request) for each in requests}
    files = {folder: folder.reply_files() for folder in folders}
    stamps: _Stamps = [None] * len(requests)
    for number, each in enumerate(requests):
        with suppress(KeyError, OSError):
            found = files[PacketFolder.holding(each.request)][digest_of(Path(each.request))].stat()
            stamps[number] = found.st_size, found.st_mtime_ns
    return stamps
