"""Keeps a run's log, figures and summary up to date."""

import io
import logging
import threading
import time
from contextlib import suppress

from chembase.errors import InputError
from chembase.files import write_text
from chembase.secrets import redacted
from chemprompt.reports.drawing.trend import draw_trend
from chemprompt.reports.summaries.run import run_summary, trial_line
from chemprompt.reports.tables import markdown
from chemprompt.reports.terminal import show
from optimizers.records import RunResult, Trial
from optimizers.runs.evidence import Evidence, gather
from optimizers.runs.folder import RunFolder
from optimizers.runs.observer import Observer, Tested

# Drawing takes longer than a replayed trial, so it is done aside, and no more often than this.
_SECONDS_BETWEEN_FIGURES = 3.0
_SHARE_FOR_FIGURES = 0.07


class Recorder(Observer):
    """The observer that writes a run's log, evidence, trend figure and summary."""

    def __init__(self, *, draws: bool = True) -> None:
        self._draws = draws
        self._drawing = threading.Lock()
        self._is_finished = False
        self.evidence: Evidence | None = None
        self._timer: threading.Timer | None = None
        self._not_before = time.monotonic() + _SECONDS_BETWEEN_FIGURES

    def tried(self, trial: Trial, folder: RunFolder) -> None:
        folder.log(trial_line(trial))
        if not self._draws:
            return
        self._cancel()
        self._timer = threading.Timer(self._not_before - time.monotonic(), self._redraw, (folder,))
        self._timer.daemon = True
        self._timer.start()

    def tested(self, test: Tested, folder: RunFolder) -> None:
        """With `structured=true` this comes twice, and the JSON replies are what stays."""
        self.evidence = gather(
            test.seed,
            test.winner,
            test.scorer,
            structured=test.structured,
            supplements=bool(folder.read_manifest().settings.get("si")),
        )
        folder.write_evidence(self.evidence)

    def finish(self, folder: RunFolder, result: RunResult) -> None:
        """These files only show the result, so a failure to write them must not hide it."""
        self._cancel()
        with self._drawing:  # A process that exits while a thread draws is aborted.
            self._is_finished = True
        try:
            self._write_views(folder, result)
        except InputError as error:
            logging.getLogger(__name__).warning("Warning: %s", error.cause)

    def _write_views(self, folder: RunFolder, result: RunResult) -> None:
        blocks = [
            *run_summary(result, self.evidence, whole=True),
            *(f"Warning: {warning}" for warning in result.warnings),
        ]
        waits = result.status == "waiting"
        if result.error:
            blocks.append(result.error if waits else f"Error: {result.error}")
        draws = self._draws and not waits
        screen = io.StringIO()
        show(blocks, screen)
        folder.log(screen.getvalue())
        picture = "\n![F1 by calls](trend.png)\n" if draws else ""
        write_text(folder.path / "summary.md", redacted(markdown(blocks)) + picture)
        if draws:
            draw_trend(folder)

    def _cancel(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _redraw(self, folder: RunFolder) -> None:
        started = time.monotonic()
        self._not_before = started + _SECONDS_BETWEEN_FIGURES
        # A folder that cannot be written is reported by the run itself.
        with self._drawing, suppress(InputError):
            if not self._is_finished:
                draw_trend(folder)
        # Drawing holds up the threads that send calls, so it gets a small share of the time.
        self._not_before = max(
            self._not_before, started + (time.monotonic() - started) / _SHARE_FOR_FIGURES
        )
