"""The slow part of the queue: what only the papers' texts and the stored runs can tell."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from chembase.errors import InputError
from chemprompt.curation.checks import check_publication
from chemprompt.curation.editing.synonyms import propose
from chemprompt.curation.labelling.doubts import TableCheck
from chemprompt.curation.labelling.queue import Assessment, assess, ranked
from chemprompt.curation.labelling.unlabelled import unlabelled_papers
from chemprompt.curation.replies import ReplyKeys, StoredReplies, gather, run_folders
from chemprompt.curation.shown import shown_rows
from chemprompt.curation.workspace import Workspace
from chemprompt.review.queue.aliases import Alias
from chemprompt.review.queue.findings import Finding, joined
from chemprompt.review.queue.items import Priority
from chemprompt.review.queue.live_gold import Stamp, stamp
from chemprompt.review.queue.papers import Unconfirmed
from chemprompt.review.queue.sources import of_check, of_search
from goldsets.gold import Publication
from metrics.doubts.withheld import WithheldValue
from optimizers.runs.observer import Observer

_MOST_ALIASES = 30
_TERMS_OF_DOUBT = 3


class Scan:
    """The results so far. Each step replaces one of them whole, so other threads may read them."""

    def __init__(self, keys: ReplyKeys, observer: Observer) -> None:
        self._keys, self._observer = keys, observer
        self.findings: dict[str, list[Finding]] = {}
        self.withheld: list[Finding] = []
        self.drafts: dict[str, Unconfirmed] = {}
        self.aliases: list[Alias] = []
        self.copies: set[str] = set()
        """New papers that are another one over again."""
        self._replies: StoredReplies | None = None
        self._done: dict[str, tuple[Publication, Stamp]] = {}
        self._has_read_runs = False
        self._assessed: dict[str, Assessment] = {}
        self._warnings: dict[str, str | None] = {}

    def steps(self, workspace: Workspace, new: set[str]) -> list[Callable[[], None]]:
        """For what has changed since the last scan. Drafts come first, as they wait for it."""
        papers = [p for p in workspace.gold.publications if self._done.get(p.id) != _state(p)]
        steps = [partial(self._draft, p, workspace) for p in papers if not p.confirmed]
        if not self._has_read_runs:
            steps += [partial(self._aliases, workspace), partial(self._withheld, workspace)]
        steps += [partial(self._check, p, workspace) for p in papers if p.confirmed]
        return [*steps, partial(self._copies, workspace, new)] if new else [*steps]

    def _stored(self, workspace: Workspace) -> StoredReplies:
        if self._replies is None:
            self._replies = gather(self._keys, workspace.profile)
            for warning in self._replies.warnings:
                self._observer.warned(warning)
        return self._replies

    def _draft(self, paper: Publication, workspace: Workspace) -> None:
        self.findings = self.findings | {paper.id: []}  # It may have been gold before.
        document = workspace.document(paper)
        rows = shown_rows(paper.rows, workspace.profile)
        self._warnings[paper.id] = TableCheck.of(paper, rows, document, workspace).warning
        self._assessed[paper.id] = assess(paper, "draft", self._stored(workspace), workspace)
        self._done[paper.id] = _state(paper)
        waiting = [name for name in workspace.gold.drafts if name in self._assessed]
        # Ranking weighs each draft against all others, so it is repeated ever more seldom.
        if len(waiting).bit_count() == 1 or len(waiting) == len(workspace.gold.drafts):
            self.drafts = {each.paper: each for each in self._ranked(waiting)}

    def _ranked(self, names: list[str]) -> Iterator[Unconfirmed]:
        for each in ranked([self._assessed[name] for name in names], set()):
            warning = self._warnings[each.id]
            sentences = [f"{doubt[0].upper()}{doubt[1:]}." for doubt in each.doubts]
            if any(error.startswith("replies") for error in each.new_errors):
                sentences.append("A stored extraction differs from it in a way not seen so far.")
            doubt = (each.priority + bool(warning)) / (_TERMS_OF_DOUBT + 1)
            yield Unconfirmed(each.id, doubt, [*filter(None, [warning]), *sentences])

    def _check(self, paper: Publication, workspace: Workspace) -> None:
        rows = workspace.rows(paper)
        found = check_publication(paper, workspace)
        if workspace.rows(paper) == rows:  # Or it was corrected meanwhile, and rows may have moved.
            own = joined(of_check(each, rows, workspace) for each in found)
            self.findings = self.findings | {paper.id: own}
            self._done[paper.id] = _state(paper)

    def _aliases(self, workspace: Workspace) -> None:
        replies, gold = self._stored(workspace), workspace.gold
        if answers := [(p, a) for p in gold.publications if p.confirmed for a in replies.of(p)]:
            proposals = propose(answers, workspace.rules, gold.synonyms, _MOST_ALIASES)[1]
            self.aliases = [Alias(proposal, rank) for rank, proposal in enumerate(proposals)]

    def _withheld(self, workspace: Workspace) -> None:
        self._has_read_runs = True
        values = defaultdict[str, list[WithheldValue]](list)
        for folder in run_folders(self._keys.runs, workspace.profile.topic):
            with suppress(InputError):  # A run that has not ended has no result.
                test = folder.read_result().test
                if test and test.withheld and test.withheld.f1_gain > 0:
                    for each in test.withheld.values:
                        values[each.publication].append(each)
        replies = self._stored(workspace)
        found = joined(
            finding
            for paper in workspace.gold.publications
            if paper.id in values
            for finding in of_search(values[paper.id], paper, replies.of(paper), workspace)
        )
        withheld, asked = [], Counter[str | None]()
        for finding in sorted(found, key=lambda each: -each.priority):
            priority = Priority.after(asked[finding.column], finding.priority)
            withheld.append(replace(finding, priority=priority))
            asked[finding.column] += 1
        self.withheld = withheld

    def _copies(self, workspace: Workspace, new: set[str]) -> None:
        self.copies = new - {paper.id for paper in unlabelled_papers(workspace)}


def _state(paper: Publication) -> tuple[Publication, Stamp]:
    return paper, stamp(paper.paper.path)
