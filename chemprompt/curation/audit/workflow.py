"""Audits a gold set, and writes the review and the template of corrections."""

import json
import os
from collections import Counter
from itertools import count, groupby
from operator import attrgetter
from pathlib import Path

from chembase.errors import CheckFailed, ChempromptError
from chembase.files import read_text, write_text
from chemprompt.curation.audit.findings import AuditFinding, PaperAudit, merged
from chemprompt.curation.replies import ReplyKeys, gather
from chemprompt.curation.workspace import ReviewFiles, Workspace
from chemprompt.evaluation.selection import SelectionSettings, select
from chemprompt.reports.tables import Block, Heading, counted, markdown
from goldsets.editing.corrections import CORRECTIONS, TEMPLATE, Correction, address_of
from goldsets.editing.documents import find_publication
from goldsets.splits import split
from optimizers.records import Spend
from optimizers.runs.observer import Observer
from optimizers.settings import ModelSettings, setting

REVIEW = "gold_review.md"
RESULT = "gold_review.json"
"""The whole result, from which the review screen takes its findings."""
_NO_TEXT = "its paper is missing or has no text, so no quote can be found"


class AuditSettings(ReviewFiles, ReplyKeys, SelectionSettings, ModelSettings):
    """The keys of `gold audit`."""

    threshold: float = setting(0.7, "Leave out findings of lower confidence.", ge=0, le=1)
    paper: str | None = setting(None, "Audit only the gold file with this id or DOI.")
    ask: bool = setting(True, "Ask the model. `--no-ask` uses the papers and stored runs alone.")


class GoldAudit(Spend):
    """The findings of an audit, and the files that hold them for review."""

    main_table = "findings"

    topic: str
    model: str | None
    publications: int
    cells: int
    findings: list[AuditFinding]
    unsure: list[AuditFinding] = []
    """Cells to look up in the paper, for which no value can safely be suggested."""
    dropped: dict[str, int]
    """Claims that are not shown, and cells that the model passed over, by reason."""
    unread: dict[str, str]
    """Publications that the model did not read, with the reason."""
    test_papers: list[str] = []
    review: str
    template: str


def audit_gold(
    workspace: Workspace, settings: AuditSettings, observer: Observer
) -> tuple[GoldAudit, Path | None, ChempromptError | None]:
    """The result, where an earlier review was kept, and why the audit is not complete."""
    gold, replies = workspace.gold, gather(settings, workspace.profile)
    for warning in replies.warnings:
        observer.warned(warning)
    chosen = [find_publication(settings.paper, gold)] if settings.paper else select(settings, gold)
    for file in (file for p in chosen for file in p.files(supplements=settings.si)):
        file.require_allowed()
    audits, doubts, unread = [], list[AuditFinding](), {}
    for publication in chosen:
        if index := workspace.index(publication):
            audits.append(each := PaperAudit(publication, index, workspace))
            doubts += [*each.from_paper(), *each.from_runs(replies.of(publication))]
        else:
            why = workspace.fault(publication) if publication.paper.path.is_file() else None
            unread[publication.id] = why or _NO_TEXT
    model, spend, failure = None, Spend(calls=0, new_calls=0, usd=0), None
    if settings.ask and audits:
        from chemprompt.curation.audit.consulting import consult

        asked = consult(audits, gold, settings, observer)
        model, spend, failure = asked.model, asked.spend, asked.failure
        by_id = {each.publication.id: each for each in audits}
        doubts = [by_id[doubt.publication].weighed(doubt) for doubt in doubts] + asked.doubts
        unread |= asked.unread
    elif not audits:
        failure = CheckFailed("No paper can be read.", fix="`chemprompt gold check` says why.")
    findings, unsure, below = _shown(doubts, settings.threshold, workspace)
    dropped = Counter({"below the threshold": below})
    folder = settings.out or workspace.folder
    result = GoldAudit(
        **dict(spend),
        topic=workspace.profile.topic,
        model=model,
        publications=len(audits),
        cells=sum(len(each.cells) for each in audits),
        findings=findings,
        unsure=unsure,
        test_papers=sorted(p.id for p in split(gold.publications, settings.split_seed).test),
        dropped=+sum((each.dropped for each in audits), dropped),
        unread=dict(sorted(unread.items())),
        review=str(folder / REVIEW),
        template=str(folder / TEMPLATE),
    )
    entries = [_correction(doubt, workspace).model_dump() for doubt in findings]
    files = {
        folder / REVIEW: markdown(_review(result, workspace.keys)),
        folder / TEMPLATE: json.dumps(entries, indent=1, ensure_ascii=False) + "\n",
    }
    kept = _keep_earlier(files)
    for path, text in files.items():
        write_text(path, text)
    write_text(folder / RESULT, result.model_dump_json(indent=1) + "\n")
    return result, kept, failure


def _shown(
    doubts: list[AuditFinding], threshold: float, workspace: Workspace
) -> tuple[list[AuditFinding], list[AuditFinding], int]:
    """Those with a suggestion, those without, and how many doubted cells are in neither."""
    cell = attrgetter("publication", "row", "column")
    suggested = merged((doubt for doubt in doubts if doubt.value), workspace)
    findings = [doubt for doubt in suggested if doubt.confidence >= threshold]
    taken = set(map(cell, findings))
    others = merged((d for d in doubts if not d.value and cell(d) not in taken), workspace)
    unsure = [doubt for doubt in others if doubt.confidence >= threshold]
    return findings, unsure, len(set(map(cell, doubts))) - len(findings) - len(unsure)


def _keep_earlier(files: dict[Path, str]) -> Path | None:
    """A review may hold a model's paid findings, and a curator's notes. Returns where it went."""
    earlier = {path: read_text(path) for path in files if path.is_file() and not path.is_symlink()}
    if earlier.items() <= files.items():
        return None
    places = (next(iter(files)).with_name(f"gold_review.{number}") for number in count(1))
    place = next(place for place in places if not os.path.lexists(place))
    for path, text in earlier.items():
        write_text(place / path.name, text)
    return place


def _correction(doubt: AuditFinding, workspace: Workspace) -> Correction:
    return Correction.model_validate(
        address_of(find_publication(doubt.publication, workspace.gold), workspace.gold)
        | {"row": doubt.row, "field": doubt.column, "value": doubt.value, "_gold": doubt.gold}
        | {"_confidence": doubt.confidence, "_evidence": doubt.quote}
    )


def audit_summary(result: GoldAudit) -> list[Block]:
    reader = f"The model was {result.model}." if result.model else "No model was asked."
    blocks: list[Block] = [
        f"{counted(len(result.findings), 'finding')} in {counted(result.cells, 'cell')} of "
        f"{counted(result.publications, 'publication')}. {reader} The gold is unchanged."
    ]
    if result.unsure:
        cells = counted(len(result.unsure), "other cell")
        blocks.append(f"Look up {cells} in the paper: no value can safely be suggested there.")
    if result.dropped:
        blocks.append(f"Not shown: {', '.join(f'{n} {why}' for why, n in result.dropped.items())}.")
    for why in dict.fromkeys(result.unread.values()):
        names = [name for name, reason in result.unread.items() if reason == why]
        more = f" and {len(names) - 5} more" if names[5:] else ""
        blocks.append(f"Not read: {', '.join(names[:5])}{more} ({why.rstrip('.')}).")
    return blocks


def how_to_confirm(keys: str) -> str:
    return (
        f"Decide each finding beside its paper with `chemprompt review`. Or copy the entries that "
        f"you confirm from {TEMPLATE} into {CORRECTIONS} in the topic's folder, then run: "
        f"chemprompt gold apply {keys}"
    )


def _review(result: GoldAudit, keys: str) -> list[Block]:
    blocks = [Heading(f"Review of {result.topic}"), *audit_summary(result)]
    if result.findings:
        blocks.append(f"These are suggestions by a program. {how_to_confirm(keys)}")
    every = sorted([*result.findings, *result.unsure], key=attrgetter("publication", "row"))
    for name, group in groupby(every, key=attrgetter("publication")):
        doubts = list(group)
        blocks.append(Heading(name))
        if name in result.test_papers and any(doubt.sources != ["paper"] for doubt in doubts):
            blocks.append("This is a test paper. Siding with a model here raises its test score.")
        for d in doubts:
            blocks += [
                f"Row {d.row + 1}, {d.column}: {d.gold} → {d.value or 'look it up'} "
                f"(confidence {d.confidence:.2f}). {d.message}",
                f"> Page {d.page}: {d.quote}",
            ]
    return blocks
