"""Executes a command whose replies may come later, and with `wait=true` again once they have."""

import time
from collections import Counter
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from chembase.errors import OpenRequest, RepliesPending
from chemprompt.cli.command import Command
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.tables import counted
from optimizers.records import Spend, Trial
from optimizers.runs.folder import RunFolder
from optimizers.runs.observer import Observer, Tested
from optimizers.settings import Settings
from programs.gateway.options import is_packets
from programs.gateway.packets.backend import waiting_for
from programs.gateway.packets.folder import PacketFolder, digest_of

_SECONDS_BETWEEN_LOOKS = 0.5
_LONGEST_PAUSE = 300
_MOST_NAMED = 3
# Commands that differ in one of these can share a folder. Any other difference is a change of mind.
_OWN_COMMAND = (
    "topic", "optimizer", "seed", "suite", "split", "prompt_file", "a", "b", "paper", "papers",
    "ask",
)  # fmt: skip
_Stamps = list[tuple[int, int] | None]
"""The size and time of each request's reply file, if it has one."""


class _News(Observer):
    """Passes on only what no earlier wave has told, since each wave replays those before it."""

    def __init__(self, listener: Observer, *, all_notes: bool) -> None:
        self._listener, self._all_notes = listener, all_notes
        self._before, self._now = Counter[Hashable](), Counter[Hashable]()
        self._run: Path | None = None

    def next_wave(self) -> Self:
        self._before, self._now, self._run = self._before | self._now, Counter(), None
        return self

    def _is_new(self, *event: Hashable) -> bool:
        self._now[event] += 1
        return self._now[event] > self._before[event]

    def warned(self, warning: str) -> None:
        if self._is_new("warned", warning):
            self._listener.warned(warning)

    def noted(self, line: str) -> None:
        if self._all_notes or self._is_new("noted", line):
            self._listener.noted(line)

    def preparing(self) -> None:
        if self._is_new("preparing"):
            self._listener.preparing()

    def opened(self, folder: RunFolder) -> None:
        self._run = folder.path
        self._listener.opened(folder)

    def began(self, phase: str, calls_at_end: int) -> None:
        if self._is_new("began", self._run, phase, calls_at_end):
            self._listener.began(phase, calls_at_end)

    def called(self, spend: Spend) -> None:
        self._listener.called(spend)

    def tried(self, trial: Trial, folder: RunFolder) -> None:
        if self._is_new("tried", folder.path, trial.iteration, trial.candidate):
            self._listener.tried(trial, folder)

    def tested(self, test: Tested, folder: RunFolder) -> None:
        self._listener.tested(test, folder)

    def stopping(self) -> None:
        self._listener.stopping()


def execute(command: Command[Any, Any], settings: Settings, observer: Observer) -> Outcome[Any]:
    values, seen, is_first = dict(settings), _Stamps(), True
    # A suite's notes say which run the next lines are of, and how it stands in this wave.
    news = _News(observer, all_notes="suite" in values)
    batch, pause = "", 0.0
    while True:
        outcome = None
        try:
            outcome = command.execute(settings, news.next_wave())
            failure = outcome.failure
        except RepliesPending as error:
            failure = error
        if outcome and not isinstance(failure, RepliesPending):
            if not (failure or values.get("plan") or values.get("dry_run")):
                _note_open(settings, [], observer, anew=is_first)
            return outcome
        assert isinstance(failure, RepliesPending)
        requests = failure.requests
        _note_open(settings, requests, observer, anew=is_first)
        if not values.get("wait"):
            pending = RepliesPending(failure.cause, fix=failure.fix, requests=requests)
            if outcome is None:
                raise pending
            return replace(outcome, failure=pending)
        if requests:
            observer.noted(str(waiting_for(requests, goes_on=True)))
            seen = _await_replies(requests, seen)
        else:  # A batch. Executing the command again asks the provider.
            if failure.cause != batch:
                observer.noted(f"{failure.cause}\nThis command goes on by itself.")
                batch, pause = failure.cause, _SECONDS_BETWEEN_LOOKS
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)
        is_first = False


def _note_open(
    settings: Settings, requests: Sequence[OpenRequest], observer: Observer, *, anew: bool
) -> None:
    """Removes what the command asked for before it was changed, and tells of others' requests."""
    values = dict(settings)
    asker = str([type(settings).__name__, *(str(values.get(key)) for key in _OWN_COMMAND)])
    models = [name for key, name in values.items() if key.endswith("model") and name]
    folders: dict[PacketFolder, set[Path]] = {
        PacketFolder.named(name): set() for name in models if is_packets(name)
    }
    for each in requests:
        folders.setdefault(PacketFolder.holding(each.request), set()).add(Path(each.request))
    for folder, paths in folders.items():
        if removed := folder.note_open(asker, paths, replace=anew):
            observer.noted(
                f"Removed from {folder.path}, as no longer needed: {counted(removed, 'request')}."
            )
        if paths and (others := set(folder.unanswered()) - paths):
            places = ", ".join(sorted({path.parent.name for path in others})[:_MOST_NAMED])
            observer.noted(
                f"Other commands have left {counted(len(others), 'request')} open in "
                f"{folder.path}, such as in {places}. This one does not need them."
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
