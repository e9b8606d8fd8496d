"""The progress bar, on stderr. Where that is no terminal, there are only the lines above it."""

import sys
from contextlib import suppress
from typing import Any, Self, TextIO, cast

from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeRemainingColumn

from chembase.secrets import redacted
from chemprompt.reports.summaries.run import trial_line
from chemprompt.reports.tables import dollars
from chemprompt.reports.terminal import console_on
from optimizers.records import Spend, Trial
from optimizers.runs.folder import RunFolder
from optimizers.runs.observer import Observer


class _Dispensable:
    """A stream whose failure must not end a paid run: a closed pipe, or a log on a full disk."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        with suppress(OSError):
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with suppress(OSError):
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class ProgressDisplay(Observer):
    """Shows a workflow's progress and warnings on the terminal."""

    def __init__(self) -> None:
        self._console = console_on(cast(TextIO, _Dispensable(sys.stderr)))
        self._bar = Progress(
            TextColumn("{task.description}"),
            BarColumn(bar_width=16),
            TextColumn(
                "{task.completed}/{task.total} calls  {task.fields[spend]}{task.fields[best]}"
            ),
            TimeRemainingColumn(compact=True),
            TextColumn("left"),
            console=self._console,
            disable=not self._console.is_terminal,
            transient=True,
            refresh_per_second=2,
            speed_estimate_period=300,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._task: TaskID | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._task is not None:
            self._bar.stop()

    def warned(self, warning: str) -> None:
        self._console.print(f"Warning: {redacted(warning)}", style="yellow", soft_wrap=True)

    def noted(self, line: str) -> None:
        self._console.print(redacted(line), soft_wrap=True)

    def preparing(self) -> None:
        self._console.print("Checking the model and the papers")

    def began(self, phase: str, calls_at_end: int) -> None:
        if self._task is None:
            self._task = self._bar.add_task(phase, spend=dollars(0), best="")
            self._bar.start()
        self._bar.update(self._task, description=phase, total=calls_at_end)
        self._console.print(f"{phase} (up to {calls_at_end} calls in all)")

    def called(self, spend: Spend) -> None:
        if self._task is not None:
            self._bar.update(self._task, completed=spend.calls, spend=dollars(spend.usd))

    def tried(self, trial: Trial, folder: RunFolder) -> None:
        self._console.print(trial_line(trial), soft_wrap=True)
        if trial.best and self._task is not None:
            self._bar.update(self._task, best=f"  best {trial.summary.score:.3f}")

    def stopping(self) -> None:
        self._console.print("Waiting for the calls in flight. Press Ctrl+C again to give them up.")
