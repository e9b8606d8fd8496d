"""A run with folds in words: each fold, what the verdict is about, and the check for harm."""

from collections.abc import Mapping
from typing import Any

from chemprompt.reports.tables import Block, Heading, Table, counted, figure
from optimizers.records import RunResult

ABOUT_THE_PROCEDURE = (
    "This verdict is about the procedure, not about the page to export: each paper was tested with "
    "a page made without it, and the page to export was then made from all papers."
)


def tested_on(settings: Mapping[str, Any]) -> str:
    """The papers of a test, by the settings in its run's manifest."""
    if "fold" in settings:
        return "the held-out fold"
    return "all folds" if settings.get("folds") else "unseen papers"


def fold_blocks(result: RunResult) -> list[Block]:
    if not result.folds:
        return []
    rows = [
        (
            str(number),
            "the baseline" if fold.page == result.seed else fold.page,
            str(len(fold.publications)),
            str(fold.search.calls),
            figure(fold.difference, "+.3f"),
        )
        for number, fold in enumerate(result.folds, 1)
    ]
    header = ("Fold", "Its page", "Papers", "Search calls", "Difference")
    return [Heading("Folds"), Table(header, rows, text_columns=2)]


def harm_sentence(result: RunResult) -> str:
    check = result.harm_check
    if result.winner == result.seed:
        return "The search on all papers kept the baseline, so there is no new page to export."
    if check is None:
        return "The page to export could not be checked for harm."
    return (
        f"The page to export {'passed' if check.passed else 'failed'} its check for harm: on "
        f"{counted(len(check.publications), 'validation paper')} it scores {check.winner:.3f}, and "
        f"the baseline {check.seed:.3f}."
    )


def may_harm(result: RunResult) -> bool:
    """Whether a verdict about the folds' pages must not be carried over to the winner."""
    return bool(result.folds) and not (result.harm_check and result.harm_check.passed)
