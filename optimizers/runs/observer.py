"""How a run tells the layers above it what is happening."""

from collections.abc import Sequence
from dataclasses import dataclass

from metrics.scoring.scorer import PaperScore, Scorer
from optimizers.records import Spend, Trial
from optimizers.runs.folder import RunFolder


@dataclass(frozen=True)
class Tested:
    """Every scored reply of a final test."""

    seed: Sequence[PaperScore]
    winner: Sequence[PaperScore]
    scorer: Scorer
    structured: bool = False


class Observer:
    """Does nothing. Override what you need. `called` comes from worker threads."""

    def warned(self, warning: str) -> None: ...

    def noted(self, line: str) -> None:
        """A step of a long job has begun or ended."""

    def preparing(self) -> None:
        """The model is being loaded, and the papers read. That can take a while."""

    def opened(self, folder: RunFolder) -> None:
        """The run has a folder, and can be resumed from it."""

    def began(self, phase: str, calls_at_end: int) -> None:
        """A phase begins, and the whole job is now expected to end at this many calls."""

    def called(self, spend: Spend) -> None: ...

    def tried(self, trial: Trial, folder: RunFolder) -> None:
        """The folder's metrics.csv already holds the trial."""

    def tested(self, test: Tested, folder: RunFolder) -> None: ...

    def stopping(self) -> None:
        """Ctrl+C was pressed, and the calls in flight are being waited for."""


class Observers(Observer):
    """Tells several about a run, once it has been prepared."""

    def __init__(self, *observers: Observer) -> None:
        self._observers = observers

    def warned(self, warning: str) -> None:
        for observer in self._observers:
            observer.warned(warning)

    def opened(self, folder: RunFolder) -> None:
        for observer in self._observers:
            observer.opened(folder)

    def began(self, phase: str, calls_at_end: int) -> None:
        for observer in self._observers:
            observer.began(phase, calls_at_end)

    def called(self, spend: Spend) -> None:
        for observer in self._observers:
            observer.called(spend)

    def tried(self, trial: Trial, folder: RunFolder) -> None:
        for observer in self._observers:
            observer.tried(trial, folder)

    def tested(self, test: Tested, folder: RunFolder) -> None:
        for observer in self._observers:
            observer.tested(test, folder)

    def stopping(self) -> None:
        for observer in self._observers:
            observer.stopping()
