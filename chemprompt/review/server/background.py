"""Slow work behind the screen, such as checking all papers or drafting one."""

import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass

from chembase.errors import ChempromptError
from chembase.secrets import redacted
from optimizers.runs.observer import Observer

MODEL_LANE = "model"
_QUIET_SECONDS = 0.7


@dataclass
class Job:
    """Work that is waiting, running, or has failed."""

    label: str
    error: str = ""


class Background:
    """Runs jobs in threads that do not outlive the command. Those of one lane take turns."""

    def __init__(self, observer: Observer) -> None:
        self._observer, self._stopped, self._last_use = observer, threading.Event(), 0.0
        self._jobs: dict[str, Job] = {}
        self._lanes: dict[str, threading.Lock] = {}

    def jobs(self) -> list[Job]:
        return list(self._jobs.values())

    def start(self, label: str, work: Callable[[], object], lane: str) -> None:
        """A job that is under way is not started twice, so that no draft is paid for twice."""
        if label in self._jobs and not self._jobs[label].error:
            return
        job = self._jobs[label] = Job(label)
        turn = self._lanes.setdefault(lane, threading.Lock())
        threading.Thread(target=self._run, args=(job, work, turn), daemon=True).start()

    def note_use(self) -> None:
        self._last_use = time.monotonic()

    def give_way(self) -> bool:
        """Waits while the screen is in use, as threads share one core. True once it has closed."""
        while time.monotonic() - self._last_use < _QUIET_SECONDS and not self._stopped.is_set():
            self._stopped.wait(_QUIET_SECONDS / 4)
        return self._stopped.is_set()

    def close(self) -> None:
        """Waits for a model's reply that is under way, since it is paid for."""
        self._stopped.set()
        if (turn := self._lanes.get(MODEL_LANE)) and turn.locked():
            self._observer.stopping()
            with turn:
                pass

    def _run(self, job: Job, work: Callable[[], object], turn: threading.Lock) -> None:
        try:
            with turn:
                if not self._stopped.is_set():
                    work()
            del self._jobs[job.label]
        except ChempromptError as error:
            job.error = f"{error.cause} {error.fix}".strip()
        except BaseException as error:
            job.error = redacted(f"{type(error).__name__}: {error}. This is a bug.")
            if not self._stopped.is_set():
                self._observer.warned(traceback.format_exc())
