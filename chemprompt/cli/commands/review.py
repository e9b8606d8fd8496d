"""Check tables beside their PDFs, and settle blind comparisons, in the browser."""

import sys

from chemprompt.cli.command import Command
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.tables import Block, counted
from chemprompt.review.workflow import Reviewed, ReviewSettings, review
from optimizers.runs.observer import Observer


def execute(settings: ReviewSettings, observer: Observer) -> Outcome[Reviewed]:
    result = review(settings, observer, _announce)
    blocks: list[Block] = [f"The review has ended. The queue holds {counted(result.open, 'item')}."]
    if result.unconfirmed_edits:
        tables = counted(len(result.unconfirmed_edits), "table")
        blocks.append(f"Your edits of {tables} are kept, and are no gold until you confirm them.")
    return Outcome(result, blocks)


def _announce(address: str) -> None:
    # While a command works, `sys.stdout` leads to stderr.
    print(address, file=sys.__stdout__, flush=True)


COMMAND = Command(ReviewSettings, execute, "chemprompt review topic=Demo_host_guest", "topic")
