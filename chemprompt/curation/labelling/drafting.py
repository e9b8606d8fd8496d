"""Pre-fills gold files from a model's extraction."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from chembase.errors import CheckFailed, ChempromptError, InputError, did_you_mean
from chembase.files import fingerprint, read_bytes
from chembase.viewable import Viewable
from chemprompt.curation.labelling.unlabelled import (
    linked_outside,
    publication_of,
    unlabelled_papers,
)
from chemprompt.curation.replies import StoredReplies, add_saved
from chemprompt.curation.workspace import Workspace
from chemprompt.evaluation.asking import ask
from chemprompt.reports.tables import counted
from goldsets.editing.documents import GoldDocument
from goldsets.gold import Publication, bare_doi
from goldsets.rows import as_gold
from metrics.checks.review import mean_confidence
from metrics.grounding.sources import find_sources
from optimizers.evaluation.setup import load_page
from optimizers.runs.observer import Observer
from optimizers.settings import ModelSettings, UserPath, setting
from topics.profile import Row


class DraftSettings(ModelSettings):
    """The keys of `gold draft`."""

    paper: str | None = setting(None, "One paper: its file, its file's stem or its DOI.")
    min_count: int | None = setting(
        None, "Instead: draft the richest papers until the topic has so many gold files.", ge=1
    )
    extracted: UserPath | None = setting(
        None, "Take the rows from this folder, as `score` reads it or `extract` wrote it."
    )
    prompt_file: UserPath | None = setting(
        None, "The page to extract with. By default the one generated from the profile."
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


@dataclass(frozen=True)
class _Draft:
    file: DraftFile
    document: GoldDocument
    copy: tuple[Path, Path] | None
    """From where and to where a paper is brought that gold may not name as it lies."""


def draft_gold(
    workspace: Workspace, settings: DraftSettings, observer: Observer
) -> tuple[Drafted, ChempromptError | None]:
    replies = StoredReplies()
    if settings.extracted:
        add_saved(replies, settings.extracted, workspace.profile)
    existing = len(workspace.gold.publications)
    wanted = 1 if settings.min_count is None else max(settings.min_count - existing, 0)
    papers = unlabelled_papers(workspace, replies.papers.values()) if wanted else []
    for path in linked_outside(workspace)[:1]:
        observer.warned(f"Links such as {path} lead outside data=, and need allow_outside=true.")
    if settings.paper:
        papers = [_named(settings.paper, papers, workspace)]
    papers, failure = papers[: settings.limit or None], None
    unread = (paper for paper in papers if not workspace.index(paper))
    skipped = {p.id: (workspace.fault(p) or "it has no text").rstrip(".") for p in unread}
    papers = [paper for paper in papers if paper.id not in skipped]
    if papers and not settings.extracted:
        failure = _extract(papers, replies, workspace, settings, observer)
    for warning in replies.warnings:
        observer.warned(warning)
    drafts = []
    for paper in papers:
        if made := _draft(paper, replies, workspace):
            drafts.append(made)
        else:
            skipped[paper.id] = (
                "its extraction has no row" if replies.of(paper) else "no extraction"
            )
    drafts, number = sorted(drafts, key=lambda each: -each.file.found)[:wanted], None
    if drafts:
        with workspace.journal.recording("draft") as pending:
            pending.change.summary = counted(len(drafts), "draft")
            for each in drafts:
                pending.write(each.document.path, each.document.to_bytes())
                if each.copy:
                    pending.write(each.copy[1], read_bytes(each.copy[0]))
        number = pending.change.number
    files = [each.file for each in drafts]
    result = Drafted(drafts=files, skipped=skipped, gold_files=existing + len(files), change=number)
    if len(drafts) < wanted:
        failure = failure or CheckFailed(
            f"{len(drafts)} of the {counted(wanted, 'wanted draft')} could be made.",
            fix=f"Put more papers into {workspace.folder / 'pdfs'}, or use a stronger model.",
        )
    return result, failure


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
    settings: DraftSettings,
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


def _draft(paper: Publication, replies: StoredReplies, workspace: Workspace) -> _Draft | None:
    answers, index, columns = replies.of(paper), workspace.index(paper), workspace.profile.by_name
    rows: list[Row] = []
    for row in answers[-1].extraction.rows if answers else ():
        cells = {name: as_gold(t, columns[name], answers[-1].origin) for name, t in row.items()}
        if (filled := {name: text for name, text in cells.items() if text}) and filled not in rows:
            rows.append(filled)
    if not rows or not index:
        return None
    document = GoldDocument(workspace.folder / "gold" / f"{paper.id}.json")
    place, copy = Path(os.path.relpath(paper.paper.path, workspace.folder)).as_posix(), None
    if not workspace.gold.bounds.holds(workspace.folder / place):
        place = _place_for_a_copy(paper, workspace.folder)
        copy = paper.paper.path, workspace.folder / place
    document.update(doi=paper.doi, topic=workspace.profile.topic.replace("_", " "))
    document.update(**{"pdf" if paper.paper.is_pdf else "text": place})
    # The model's prose is left out, since confirming the rows would make it gold unread.
    document.update(
        confirmed=False,
        origin="model-labelled",
        drafted_by=replies.models[paper.id],
        confidence=replies.confidence.get(paper.id),
        experiments=rows,
    )
    sources = find_sources(rows, "saved", index, workspace.rules)
    found = sum(source.page is not None for source in sources)
    sizes = {"rows": len(rows), "cells": len(sources), "found": found}
    return _Draft(DraftFile(id=paper.id, path=str(document.path), **sizes), document, copy)


def _place_for_a_copy(paper: Publication, folder: Path) -> str:
    kind, suffix = ("pdfs", "pdf") if paper.paper.is_pdf else ("texts", "txt")
    place = f"{kind}/{paper.id}.{suffix}"
    if os.path.lexists(folder / place):
        return f"{kind}/{paper.id}-{fingerprint(read_bytes(paper.paper.path))[:8]}.{suffix}"
    return place
