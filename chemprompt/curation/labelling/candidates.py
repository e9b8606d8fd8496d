"""Writes the review queue as JSON, as Markdown and as a workbook."""

from pathlib import Path

from chembase.files import write_text
from chembase.viewable import Viewable
from chemprompt.curation.labelling.queue import QueuedPaper, review_queue
from chemprompt.curation.labelling.unlabelled import unlabelled_papers
from chemprompt.curation.labelling.workbook_writing import write_tables
from chemprompt.curation.replies import ReplyKeys, gather
from chemprompt.curation.reviews import ReviewKeys, ReviewState, recently_confirmed, review_state
from chemprompt.curation.workspace import ReviewFiles, Workspace
from chemprompt.reports.tables import Block, Heading, Table, markdown
from optimizers.runs.observer import Observer
from optimizers.settings import GoldSettings, setting


class CandidatesSettings(ReviewKeys, ReviewFiles, ReplyKeys, GoldSettings):
    """The keys of `gold candidates`."""

    limit: int = setting(0, "List at most this many papers. 0 lists all.", ge=0)


class ReviewQueue(Viewable):
    """The papers to review, most informative first. This is gold_candidates.json."""

    main_table = "candidates"

    format_version: int = 1
    topic: str
    candidates: list[QueuedPaper]
    review: ReviewState


def write_queue(settings: CandidatesSettings, observer: Observer) -> tuple[ReviewQueue, Path]:
    workspace = Workspace.open(settings, may_be_empty=True)
    replies = gather(settings, workspace.profile)
    for warning in replies.warnings:
        observer.warned(warning)
    unlabelled = unlabelled_papers(workspace, replies.papers.values()) if settings.extracted else []
    settled = recently_confirmed(workspace.journal, settings.review_days)
    queue = review_queue(workspace, replies, unlabelled, settled)[: settings.limit or None]
    review = review_state(workspace.journal, settings.review_days)
    result = ReviewQueue(topic=workspace.profile.topic, candidates=queue, review=review)
    path = (settings.out or workspace.folder) / "gold_candidates.json"
    write_text(path, result.model_dump_json(indent=1) + "\n")
    write_text(path.with_suffix(".md"), markdown(_page(result)))
    by_id = {publication.id: publication for publication in workspace.gold.publications}
    labelled = [by_id[each.id] for each in queue if each.state != "unlabelled"]
    write_tables(path.with_suffix(".xlsx"), labelled, workspace, observer)
    return result, path


def queue_table(queue: list[QueuedPaper]) -> Table:
    rows = [(c.id, c.state, "; ".join(c.reasons), f"{c.priority:.2f}") for c in queue]
    return Table(("Paper", "State", "Why", "Priority"), rows, text_columns=3)


def _page(result: ReviewQueue) -> list[Block]:
    blocks: list[Block] = [Heading(f"Review queue of {result.topic}"), result.review.sentence]
    blocks.append(queue_table(result.candidates) if result.candidates else "No paper stands out.")
    for number, each in enumerate(result.candidates, 1):
        whose = "The gold's rows." if each.state == "gold" else "These rows are model-labelled."
        blocks += [
            Heading(f"{number}. {each.id}"),
            f"{each.paper} {each.doi}".strip() + f". {whose}",
        ]
        if header := list(dict.fromkeys(name for row in each.rows for name in row)):
            rows = [[row.get(name, "") for name in header] for row in each.rows]
            blocks.append(Table(header, rows, text_columns=len(header)))
    return blocks
