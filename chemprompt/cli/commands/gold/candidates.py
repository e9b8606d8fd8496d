"""Export a review queue, with the most informative papers first."""

from chemprompt.cli.command import Command
from chemprompt.curation.labelling.candidates import (
    CandidatesSettings,
    ReviewQueue,
    queue_table,
    write_queue,
)
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.tables import Block, counted
from optimizers.runs.observer import Observer

_ON_SCREEN = 10


def candidates(settings: CandidatesSettings, observer: Observer) -> Outcome[ReviewQueue]:
    result, path = write_queue(settings, observer)
    queue, review = result.candidates, result.review
    blocks: list[Block] = [queue_table(queue[:_ON_SCREEN])] if queue else []
    files = f"{path}, .md and .xlsx"
    blocks.append(f"{counted(len(queue), 'paper')} to review, in {files}. {review.sentence}")
    return Outcome(result, blocks)


COMMAND = Command(
    CandidatesSettings, candidates, "chemprompt gold candidates topic=<Topic>", "topic"
)
