"""The review queue: the papers that a person would learn most from come first."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean
from typing import Literal

from pydantic import BaseModel

from chemprompt.curation.checks import check_publication
from chemprompt.curation.replies import StoredReplies
from chemprompt.curation.workspace import Workspace
from chemprompt.reports.tables import counted
from chemwiki.importing.reply import Extraction
from goldsets.gold import Publication
from metrics.checks.sanity import sanity
from metrics.grounding.sources import find_sources
from metrics.matching.tables import read_rows
from metrics.scoring.agreement import agreement
from metrics.scoring.scorer import Answer, Scorer
from metrics.scoring.values import is_classification
from topics.profile import Row

_LAST_REPLIES = 5
_MOST_NAMED = 3


class QueuedPaper(BaseModel):
    """A paper in the review queue, with the reasons for its place."""

    id: str
    doi: str
    paper: str
    state: Literal["gold", "draft", "unlabelled"]
    priority: float = 0
    """The sum of three terms from 0 to 1: doubt, ungrounded values and new kinds of error."""
    confidence: float | None
    confidence_from: Literal["critic", "agreement"] | None
    ungrounded: list[str]
    """Values under review that are not in the paper."""
    values: int
    new_errors: list[str] = []
    """Kinds of error that no earlier or recently confirmed paper shows."""
    rows: list[Row]
    """The gold's, or for an unlabelled paper a model's."""

    @property
    def reasons(self) -> list[str]:
        new = [f"new: {_some(self.new_errors)}"] if self.new_errors else []
        return [*self.doubts, *new] or ["nobody has confirmed it"]

    @property
    def doubts(self) -> list[str]:
        reasons = []
        if self.confidence is not None and self.confidence < 1:
            by = (
                "the critic's confidence"
                if self.confidence_from == "critic"
                else "agreement of replies"
            )
            reasons.append(f"{by} is {self.confidence:.2f}")
        if self.ungrounded:
            share = f"{len(self.ungrounded)} of {counted(self.values, 'value')}"
            reasons.append(f"{share} not in the paper ({_some(self.ungrounded)})")
        return reasons


@dataclass(frozen=True)
class Assessment:
    """A paper's doubts and kinds of error, before it is weighed against the others."""

    candidate: QueuedPaper
    group: str
    errors: frozenset[str]

    def priority(self, seen: set[str]) -> float:
        own, new = self.candidate, len(self.errors - seen)
        doubt = 0.0 if own.confidence is None else 1 - own.confidence
        return doubt + len(own.ungrounded) / max(own.values, 1) + new / (new + 2)


def review_queue(
    workspace: Workspace,
    replies: StoredReplies,
    unlabelled: Sequence[Publication],
    settled: set[str],
) -> list[QueuedPaper]:
    """One entry for each DOI. `settled` are the ids that were confirmed recently."""
    entries = [
        *(
            assess(p, "gold" if p.confirmed else "draft", replies, workspace)
            for p in workspace.gold.publications
        ),
        *(assess(p, "unlabelled", replies, workspace) for p in unlabelled if replies.of(p)),
    ]
    return ranked(entries, settled)


def ranked(entries: Sequence[Assessment], settled: set[str]) -> list[QueuedPaper]:
    seen = {error for e in entries if e.candidate.id in settled for error in e.errors}
    waiting, queue = [entry for entry in entries if entry.candidate.id not in settled], []
    while waiting:
        best = max(waiting, key=lambda entry: entry.priority(seen))
        priority, new = best.priority(seen), sorted(best.errors - seen)
        if priority or best.candidate.state != "gold":
            update = {"priority": round(priority, 3), "new_errors": new}
            queue.append(best.candidate.model_copy(update=update))
            waiting = [entry for entry in waiting if entry.group != best.group]
        else:
            waiting.remove(best)
        seen |= best.errors
    return queue


def assess(
    publication: Publication,
    state: Literal["gold", "draft", "unlabelled"],
    replies: StoredReplies,
    workspace: Workspace,
) -> Assessment:
    answers, rules = replies.of(publication)[-_LAST_REPLIES:], workspace.rules
    confidence = replies.confidence.get(replies.name_of(publication))
    if state == "unlabelled":
        table = answers[-1]
        cells = read_rows(table.extraction.rows, workspace.profile.columns, table.origin)
        errors = {f"sanity of {each.partition(':')[0]}" for each in sanity(cells, rules).failures}
    else:
        table = Answer(Extraction(publication.rows), "saved")
        findings = [f for f in check_publication(publication, workspace) if f.kind != "unconfirmed"]
        errors = {f"gold: {f.kind}" + (f" in {f.column}" if f.column else "") for f in findings}
        judged = Scorer(rules)(publication, answers[-1]).cells if answers else []
        errors |= {_kind(c.verdict.error, c.column) for c in judged if c.verdict.error}
        recorded = workspace.document(publication).get("confidence")
        if state == "draft" and isinstance(recorded, int | float):
            confidence = recorded
    source: Literal["critic", "agreement"] | None = None if confidence is None else "critic"
    if confidence is None and len(answers) > 1:
        confidence = fmean(agreement(a, b, rules) for a, b in pairwise(answers))
        source = "agreement"
    index = workspace.index(publication)
    sources = find_sources(table.extraction.rows, table.origin, index, rules) if index else []
    columns = workspace.profile.by_name
    sources = [each for each in sources if not is_classification(each.value, columns[each.column])]
    candidate = QueuedPaper(
        id=publication.id,
        doi=publication.doi,
        paper=publication.paper.refusal or str(publication.paper.path),
        state=state,
        confidence=confidence,
        confidence_from=source,
        ungrounded=[f"{s.column} = {s.value[:60]}" for s in sources if s.page is None],
        values=len(sources),
        rows=list(table.extraction.rows),
    )
    return Assessment(candidate, publication.group, frozenset(errors))


def _kind(error: str, column: str) -> str:
    """A whole row that is missing is one kind of error, however many columns it has."""
    return f"replies: {error}" + ("" if error.endswith((" row", " reply")) else f" in {column}")


def _some(names: Sequence[str]) -> str:
    names = list(dict.fromkeys(names))
    more = f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else ""
    return ", ".join(names[:_MOST_NAMED]) + more
