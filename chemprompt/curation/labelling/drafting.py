"""Pre-fills gold files from a model's extraction."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from chembase.errors import CheckFailed, ChempromptError, InputError, did_you_mean
from chembase.viewable import Viewable
from chemprompt.curation.labelling.files import GoldFileEdit
from chemprompt.curation.labelling.unlabelled import (
    linked_outside,
    not_left_out,
    publication_of,
    unlabelled_papers,
)
from chemprompt.curation.labelling.workbook_writing import write_tables
from chemprompt.curation.replies import ReplyKeys, StoredReplies, add_saved
from chemprompt.curation.workspace import Workspace
from chemprompt.evaluation.asking import ask
from chemprompt.evaluation.blind import SettledTable, settled_tables
from chemprompt.reports.tables import counted
from goldsets.gold import Publication, bare_doi
from metrics.checks.review import mean_confidence
from metrics.grounding.sources import find_sources
from optimizers.evaluation.setup import load_page
from optimizers.runs.observer import Observer
from optimizers.settings import ModelSettings, UserPath, setting

_MOST_IN_A_WORKBOOK = 100
"""Of earlier drafts, since each one's paper is read. `gold candidates` has them all."""


class DraftKeys(ReplyKeys, ModelSettings):
    """The keys that say where a draft's rows come from."""

    sends_one_page = True

    extracted: UserPath | None = setting(
        None, "Take the rows from this folder, as `score` reads it or `extract` wrote it."
    )
    prompt_file: UserPath | None = setting(
        None, "The page to extract with. By default the one generated from the profile."
    )


class DraftSettings(DraftKeys):
    """The keys of `gold draft`."""

    paper: str | None = setting(None, "One paper: its file, its file's stem or its DOI.")
    min_count: int | None = setting(
        None, "Instead: draft the richest papers until the topic has so many gold files.", ge=1
    )


class DraftFile(BaseModel):
    """An unconfirmed gold file that was filled from a model's extraction."""

    id: str
    path: str
    rows: int
    cells: int
    found: int
    """Cells whose value stands in the paper. The more of them, the richer it is."""


class Drafted(Viewable):
    """The drafts that were written, and the papers that were skipped."""

    main_table = "drafts"

    drafts: list[DraftFile]
    skipped: dict[str, str]
    gold_files: int
    """After drafting, drafts included."""
    change: int | None
    workbook: str | None = None
    """Holds the topic's drafts, to be corrected in Excel."""


@dataclass(frozen=True)
class _Draft:
    file: DraftFile
    new: GoldFileEdit


def draft_gold(
    workspace: Workspace, settings: DraftSettings, observer: Observer
) -> tuple[Drafted, ChempromptError | None]:
    replies, existing = _saved(settings, workspace), len(workspace.gold.publications)
    wanted = 1 if settings.min_count is None else max(settings.min_count - existing, 0)
    papers = unlabelled_papers(workspace, replies.papers.values()) if wanted else []
    for path in linked_outside(workspace)[:1]:
        observer.warned(f"Links such as {path} lead outside data=, and need allow_outside=true.")
    if settings.paper:
        papers = [_named(settings.paper, papers, workspace)]
    else:
        papers = not_left_out(papers, workspace)
    papers = papers[: settings.limit or None]
    result, failure = _draft_richest(papers, wanted, replies, workspace, settings, observer)
    if len(result.drafts) < wanted:
        failure = failure or CheckFailed(
            f"{len(result.drafts)} of the {counted(wanted, 'wanted draft')} could be made.",
            fix=f"Put more papers into {workspace.folder / 'pdfs'}, or use a stronger model.",
        )
    return result, failure


def draft_papers(
    papers: Sequence[Publication], workspace: Workspace, settings: DraftKeys, observer: Observer
) -> tuple[Drafted, ChempromptError | None]:
    """A model that was named is asked for those that `extracted` lacks."""
    replies = _saved(settings, workspace)
    if "model" in settings.model_fields_set and not all(map(replies.of, papers)):
        settings = settings.model_copy(update={"extracted": None})
    return _draft_richest(papers, len(papers), replies, workspace, settings, observer)


def _saved(settings: DraftKeys, workspace: Workspace) -> StoredReplies:
    replies = StoredReplies()
    if settings.extracted:
        add_saved(replies, settings.extracted, workspace.profile)
    return replies


def _draft_richest(
    papers: Sequence[Publication],
    wanted: int,
    replies: StoredReplies,
    workspace: Workspace,
    settings: DraftKeys,
    observer: Observer,
) -> tuple[Drafted, ChempromptError | None]:
    existing, failure = len(workspace.gold.publications), None
    unread = (paper for paper in papers if not workspace.index(paper))
    skipped = {p.id: (workspace.fault(p) or "it has no text").rstrip(".") for p in unread}
    papers = [paper for paper in papers if paper.id not in skipped]
    settled = settled_tables(settings.runs, workspace.profile)
    if (to_ask := [paper for paper in papers if not settled.of(paper)]) and not settings.extracted:
        failure = _extract(to_ask, replies, workspace, settings, observer)
    for warning in replies.warnings:
        observer.warned(warning)
    drafts = []
    for paper in papers:
        if made := _draft(paper, replies, settled.of(paper), workspace):
            drafts.append(made)
        else:
            skipped[paper.id] = (
                "its extraction has no row" if replies.of(paper) else "no extraction"
            )
    drafts, number = sorted(drafts, key=lambda each: -each.file.found)[:wanted], None
    if drafts:
        with workspace.journal.recording("draft") as pending:
            taken = [each for each in drafts if each.new.document.path.exists()]
            skipped |= {each.file.id: "it has got a gold file meanwhile" for each in taken}
            drafts = [each for each in drafts if each not in taken]
            pending.change.summary = counted(len(drafts), "draft")
            for each in drafts:
                each.new.write(pending)
        number = pending.change.number if drafts else None
    files = [each.file for each in drafts]
    result = Drafted(drafts=files, skipped=skipped, gold_files=existing + len(files), change=number)
    return result, failure


def with_workbook(result: Drafted, workspace: Workspace, observer: Observer) -> Drafted:
    """Writes the new drafts, and then the earlier ones, as gold_drafts.xlsx."""
    earlier = [p for p in workspace.gold.publications if not p.confirmed][:_MOST_IN_A_WORKBOOK]
    new = [workspace.gold.read_publication(Path(each.path)) for each in result.drafts]
    workspace.paths |= {each.id: Path(each.path) for each in result.drafts}
    write_tables(path := workspace.folder / "gold_drafts.xlsx", new + earlier, workspace, observer)
    return result.model_copy(update={"workbook": str(path)})


def _named(name: str, papers: Sequence[Publication], workspace: Workspace) -> Publication:
    path = Path(name).expanduser()
    given = publication_of(path) if os.path.isfile(path) else None  # noqa: PTH113 (never raises)
    names = {bare_doi(name).casefold(), *((given.id.casefold(), given.group) if given else ())}
    for known in workspace.gold.publications:
        same_file = given and known.paper.path.resolve() == path.resolve()
        if same_file or names & {known.id.casefold(), known.group}:
            raise InputError(
                f"{name} has the gold file {known.id} already, and a draft replaces none.",
                fix="`chemprompt gold audit` has a model look at existing gold.",
            )
    found = given or next((p for p in papers if names & {p.id.casefold(), p.group}), None)
    if not found:
        raise InputError(
            f"{name} is no file, and no paper in {workspace.folder / 'pdfs'} is called so.",
            fix=did_you_mean(name, [paper.id for paper in papers]),
        )
    return found


def _extract(
    papers: Sequence[Publication],
    replies: StoredReplies,
    workspace: Workspace,
    settings: DraftKeys,
    observer: Observer,
) -> ChempromptError | None:
    page = load_page(settings.prompt_file, workspace.profile)
    asked = ask([page], papers, workspace.gold, settings, observer)
    for score in asked.scores[0]:
        name = score.publication.id
        replies.by_id[name].append(score.answer)
        replies.models[name] = asked.model
        if (confidence := mean_confidence(score.answer.reviews or ())) is not None:
            replies.confidence[name] = confidence
    return asked.failure


def _draft(
    paper: Publication, replies: StoredReplies, settled: SettledTable | None, workspace: Workspace
) -> _Draft | None:
    rows = settled.rows if settled else replies.rows_of(paper, workspace.profile)
    if not rows or not (index := workspace.index(paper)):
        return None
    new = GoldFileEdit.of(paper, workspace)
    if settled:
        new.fill_from(settled, workspace.profile)
    else:
        name = replies.name_of(paper)
        new.fill(rows, replies.models[name], replies.confidence.get(name))
    sources = find_sources(rows, "saved", index, workspace.rules)
    found = sum(source.page is not None for source in sources)
    sizes = {"rows": len(rows), "cells": len(sources), "found": found}
    return _Draft(DraftFile(id=paper.id, path=str(new.document.path), **sizes), new)
