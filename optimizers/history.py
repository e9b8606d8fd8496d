"""What a search has tried and found so far."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext

from chembase.printable import printable
from metrics.scoring.scorer import Answer
from optimizers.records import EditEffect, Trial
from programs.page import Page


class History:
    """The state of one search. A strategy writes it through `Search`, and the run reads it.

    This one keeps nothing on disk. A run's also writes it into its folder.
    """

    def __init__(self, start: Page) -> None:
        self.best_page = start
        self.best: Trial | None = None
        self.trials: list[Trial] = []
        self.tried: set[str] = set()
        self.skipped: set[str] = set()
        """Both hold the ids of pages."""
        self.unreadable = 0
        """Proposals that could not be read."""
        self.edits: list[EditEffect] = []
        self.gold_doubts: list[str] = []
        self.answers: dict[str, tuple[Page, dict[str, Answer]]] = {}
        """By page, and then by publication."""
        self.refused: dict[str, str] = {}
        """The publications that the provider refuses, which are left out, with its reasons."""
        self.is_closed = False
        self._lock = threading.Lock()

    def add_trial(self, page: Page, trial: Trial) -> None:
        self.trials.append(trial)
        if trial.best:
            self.best, self.best_page = trial, page

    def add_answer(self, page: Page, paper: str, answer: Answer) -> None:
        with self._lock:
            if not answer.sample and not self.is_closed:
                self.answers.setdefault(page.id, (page, {}))[1][paper] = answer

    def answer_of(self, page: Page, paper: str) -> Answer | None:
        with self._lock:
            return self.answers.get(page.id, (page, {}))[1].get(paper)

    def count_unreadable(self) -> None:
        with self._lock:
            self.unreadable += 1

    def close(self) -> None:
        """Takes no more answers. A stopped optimizer's threads may run on."""
        with self._lock:
            self.is_closed = True

    def keep_page(self, page: Page) -> None:
        """The page is about to be sent."""

    def save(self, name: str, text: str) -> None:
        """A strategy leaves a file of its own."""

    def logging(self) -> AbstractContextManager[None]:
        """Takes what is printed meanwhile."""
        return nullcontext()


def memory(trials: Sequence[Trial]) -> str:
    """The trials in words: a run's memory.md."""
    return printable("\n".join(_paragraphs(trials))) + "\n"


def _paragraphs(trials: Sequence[Trial]) -> Iterator[str]:
    yield "# What the search tried\n\nScores are on validation papers."
    for trial in trials:
        fate = "best so far" if trial.best else "no better" if trial.complete else "dropped early"
        yield (
            f"\n## {trial.iteration}: {trial.note}\n\n"
            f"candidates/{trial.candidate}.wiki, {fate}. Score {trial.summary.score:.3f} and "
            f"F1 {trial.summary.f1:.3f} on {trial.publications} papers. {trial.weakness}"
        ).rstrip()
