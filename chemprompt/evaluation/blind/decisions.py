"""A curator's decisions, in a log that is only ever added to."""

import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from filelock import FileLock
from pydantic import ValidationError

from chembase.errors import CheckFailed
from chembase.files import append_line, read_bytes, unwritable
from chembase.frozen import Frozen

Choice = Literal["first", "second", "both", "neither", "varies", "right", "wrong", "unsure"]


class Decision(Frozen):
    """The answer to a `Question`."""

    choice: Choice
    value: str = ""
    """With `neither`: the right value, if the curator gave it."""
    wrong_columns: tuple[str, ...] = ()
    """With `right`: the cells of the row that are wrong all the same."""


class Recorded(Frozen):
    """A line of decisions.jsonl. It is a stored format: add fields with defaults."""

    question: str
    decision: Decision | None
    """None takes the earlier one back."""
    reviewer: str
    time: datetime
    revision: int
    """Its number in the log, from 1."""


class DecisionClash(CheckFailed):
    """Somebody else has decided the question meanwhile."""

    def __init__(self, current: Recorded | None) -> None:
        what = f"{current.reviewer} has decided this" if current else "This was taken back"
        super().__init__(f"{what} meanwhile.", fix="Look at it again.")
        self.current = current


class DecisionLog:
    """The file that holds the decisions. Several processes may add to it at once."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def __iter__(self) -> Iterator[Recorded]:
        """A line that a crash left unfinished is passed over, so its question is open again."""
        for line in read_bytes(self._path).splitlines() if self._path.exists() else ():
            with suppress(ValidationError):
                yield Recorded.model_validate_json(line)

    def standing(self) -> dict[str, Recorded]:
        """The last decision on each question."""
        last = {each.question: each for each in self}
        return {question: each for question, each in last.items() if each.decision}

    def add(self, question: str, decision: Decision | None, reviewer: str, seen: int | None) -> int:
        """Returns the revision that now stands, once the decision is on the disk."""
        try:
            with FileLock(self._path.with_suffix(".lock")):
                lines = list(self)
                last = next((each for each in reversed(lines) if each.question == question), None)
                current = last if last and last.decision else None
                if seen not in (None, last and last.revision, current.revision if current else 0):
                    raise DecisionClash(current)
                line = Recorded(
                    question=question,
                    decision=decision,
                    reviewer=reviewer,
                    time=datetime.now(UTC),
                    revision=lines[-1].revision + 1 if lines else 1,
                )
                append_line(self._path, line.model_dump_json())
                with self._path.open("r+b") as file:
                    os.fsync(file.fileno())
        except OSError as error:
            raise unwritable(self._path, error) from None
        return line.revision
