"""The queue itself, which several threads may use."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from chembase.errors import CheckFailed, InputError
from chemprompt.curation.audit.workflow import RESULT
from chemprompt.curation.editing.undoing import take_back
from chemprompt.curation.labelling.doubts import Doubt, TableCheck
from chemprompt.curation.labelling.drafting import DraftKeys, draft_papers
from chemprompt.curation.labelling.unlabelled import publication_of
from chemprompt.curation.reviews import paper_item, reviewer_name
from chemprompt.curation.sampling import SAMPLE, SampleSettings, draw_check
from chemprompt.curation.workspace import Workspace
from chemprompt.review.queue.items import Action, Choice, Decision, Item, PaperTable, Priority
from chemprompt.review.queue.live_gold import LiveGold, Stamp, stamp
from chemprompt.review.queue.papers import Unconfirmed, store_paper
from chemprompt.review.queue.scanning import Scan
from chemprompt.review.queue.sources import of_audit
from chemprompt.review.queue.spot_checks import spot_cells
from chemprompt.review.queue.tables import Tables
from goldsets.gold import Publication
from optimizers.runs.observer import Observer
from topics.profile import Row


class QueueSettings(DraftKeys):
    """The keys of the review queue. No model is asked unless `model` is given."""


class Entry(Protocol):
    """What stands behind an item."""

    def item(self, gold: LiveGold) -> Item | None:
        """None once it is decided, or no longer applies."""

    def decide(self, item: Item, choice: Choice, gold: LiveGold) -> Decision: ...


_RIGHT_OF_WAY = 0.2
"""The seconds for which a scan pauses after a call, since threads share one interpreter."""
_FILES: dict[str, Callable[[Path, LiveGold], Sequence[Entry]]] = {
    RESULT: of_audit,
    SAMPLE: spot_cells,
}


class Queue:
    """All that waits for a person in one topic, the most informative first.

    It notices what other processes change. Only `scan`, `draft`, `add_paper`, `draw_spot_check`
    and a paper's first `doubts` read papers, and the others do not wait for them.
    """

    def __init__(self, settings: QueueSettings, observer: Observer) -> None:
        self._settings, self._observer = settings, observer
        self.workspace = Workspace.open(settings, may_be_empty=True)
        self.can_draft = "model" in settings.model_fields_set or settings.extracted is not None
        self.scanned = 0, 0
        """The steps of `scan` that are done, and their number."""
        self.needs_scan = True
        """Whether the topic has changed since the last `scan` began."""
        self._gold, self._scan = LiveGold(self.workspace), Scan(settings, observer)
        self._tables = Tables(self._gold, settings.runs)
        self._lock, self._scanning = threading.RLock(), threading.Lock()
        self._last_use, self._uploaded = 0.0, dict[str, str]()
        self._files: dict[str, tuple[Stamp, Sequence[Entry]]] = {}
        self._listed: dict[str, tuple[Item, Entry | None]] | None = None

    def items(self) -> list[Item]:
        with self._current():
            return [item for item, _ in self._listing().values()]

    def item(self, name: str) -> Item:
        with self._current():
            return self._find(name)[0]

    def papers(self) -> list[str]:
        with self._current() as gold:
            return sorted([*gold.publications, *gold.new_files])

    def publication(self, paper: str) -> Publication:
        """Only a paper of the topic has one."""
        with self._current():
            return self._tables.publication(paper)

    def table(self, paper: str) -> PaperTable:
        with self._current():
            return self._tables.table(self._tables.publication(paper))

    def doubts(self, paper: str, rows: Sequence[Row]) -> list[Doubt]:
        """`rows` are as shown or typed."""
        publication = self.publication(paper)
        with self._lock:
            document, rows = self._tables.file(publication).document, self._tables.checked(rows)
        return TableCheck.of(publication, rows, document, self.workspace).doubts

    def confirm(self, paper: str, rows: Sequence[Row], version: str, reviewer: str) -> Decision:
        """Raises `Clash` unless `version` is still the table's."""
        publication = self._with_doi(paper)
        with self._writing():
            return self._tables.confirm(publication, rows, version, reviewer_name(reviewer))

    def accept(self, name: str, reviewer: str, *, paper: str | None = None) -> Decision:
        """With `paper`, an alias holds for that paper only."""
        return self._decide(
            name, "accept", Choice("accepted", reviewer_name(reviewer), paper=paper)
        )

    def correct(self, name: str, value: str, reviewer: str) -> Decision:
        return self._decide(name, "correct", Choice("corrected", reviewer_name(reviewer), value))

    def reject(self, name: str, reviewer: str) -> Decision:
        return self._decide(name, "reject", Choice("rejected", reviewer_name(reviewer)))

    def undo(self, change: int, reviewer: str) -> Decision:
        with self._writing():
            workspace = self.workspace
            undone = take_back(
                workspace.journal, change, lambda: workspace.gold, reviewer_name(reviewer)
            )
            return Decision(change=None, message=f"Taken back: {undone.summary.rstrip('.')}.")

    def add_paper(self, filename: str, content: bytes, reviewer: str) -> Item:
        """A supplement gives the item of its paper."""
        workspace = self._own_workspace()
        paper = store_paper(filename, content, reviewer_name(reviewer), workspace, self._uploaded)
        with self._current():
            if found := self._listing().get(paper_item(paper)):
                return found[0]
        reasons = ["Its gold file lacked this one."]
        return Item(
            id=paper_item(paper),
            kind="finding",
            paper=paper,
            title=paper,
            reasons=reasons,
            priority=0,
        )

    def draft(self, paper: str) -> Item:
        """Has the model extract a new paper. `max_usd` holds for all drafts together."""
        if not self.can_draft:
            raise InputError("No model is set.", fix="Start the review with model=.")
        publication, workspace = self._with_doi(paper), self._own_workspace()
        if paper in workspace.paths:
            raise InputError(f"{paper} has a gold file already, and a draft replaces none.")
        result, failure = draft_papers([publication], workspace, self._settings, self._observer)
        if not result.drafts:
            raise failure or CheckFailed(f"{paper} was not drafted: {result.skipped[paper]}.")
        return self.item(paper_item(paper))

    def draw_spot_check(self, size: int = 20) -> None:
        """One that is begun is finished first, since the cells that are left are the hard ones."""
        with self._current() as gold:
            entries = self._files[SAMPLE][1]
            if 0 < sum(entry.item(gold) is not None for entry in entries) < len(entries):
                raise InputError("A spot check is under way.", fix="Decide its other cells first.")
        keys = SampleSettings(topic=self.workspace.profile.topic, size=size)
        draw_check(self.workspace.folder / SAMPLE, self._own_workspace(), keys)

    def scan(self, stop: Callable[[], bool] = lambda: False) -> None:
        """Reads the papers and the stored runs. Called again, it reads only what has changed."""
        with self._scanning:
            with self._current() as gold:
                steps = self._scan.steps(self._own_workspace(), set(gold.new_files))
                self.needs_scan = False
            self.scanned, self._last_use = (0, len(steps)), 0.0
            for done, step in enumerate(steps, 1):
                time.sleep(max(self._last_use + _RIGHT_OF_WAY - time.monotonic(), 0))
                if stop():
                    return
                try:
                    step()
                except InputError as error:
                    self._observer.warned(error.cause)
                with self._lock:
                    self.scanned, self._listed = (done, len(steps)), None

    def _with_doi(self, paper: str) -> Publication:
        found = self.publication(paper)
        return found if paper in self.workspace.paths else publication_of(found.paper.path)

    def _own_workspace(self) -> Workspace:
        """For slow work, which must not push the open paper's index out of the shared one."""
        with self._current():
            return self.workspace.twin()

    @contextmanager
    def _current(self) -> Iterator[LiveGold]:
        with self._lock:
            self._last_use = time.monotonic()
            if any([self._gold.refresh(), *map(self._read_file, _FILES)]):
                self._listed, self.needs_scan = None, True
            yield self._gold

    @contextmanager
    def _writing(self) -> Iterator[LiveGold]:
        """Waits for other writers first, so that readers need not wait meanwhile."""
        with self.workspace.journal.locked(), self._current() as gold:
            yield gold

    def _read_file(self, name: str) -> bool:
        now = stamp(path := self.workspace.folder / name)
        if name in self._files and self._files[name][0] == now:
            return False
        try:
            self._files[name] = now, _FILES[name](path, self._gold) if now else []
        except InputError as error:
            self._files[name] = now, []
            self._observer.warned(error.cause)
        return True

    def _listing(self) -> dict[str, tuple[Item, Entry | None]]:
        if self._listed is None:
            found: list[tuple[Item, Entry | None]] = [
                (item, entry) for entry in self._entries() if (item := entry.item(self._gold))
            ]
            found += [(_unreadable(*each), None) for each in self._gold.unreadable.items()]
            self._listed = {}
            for item, entry in sorted(found, key=lambda each: (-each[0].priority, each[0].paper)):
                self._listed.setdefault(item.id, (item, entry))
        return self._listed

    def _entries(self) -> Iterator[Entry]:
        gold, scan = self._gold, self._scan
        yield from (
            scan.drafts.get(name) or Unconfirmed(name) for name in self.workspace.gold.drafts
        )
        yield from (Unconfirmed(name, is_copy=name in scan.copies) for name in gold.new_files)
        yield from (entry for _, entries in self._files.values() for entry in entries)
        yield from (finding for findings in scan.findings.values() for finding in findings)
        yield from scan.aliases
        yield from scan.withheld

    def _find(self, name: str) -> tuple[Item, Entry | None]:
        if not (found := self._listing().get(name)):
            raise InputError("This item has been decided meanwhile, or its gold has changed.")
        return found

    def _decide(self, name: str, action: Action, choice: Choice) -> Decision:
        with self._writing() as gold:
            item, entry = self._find(name)
            if not entry or action not in item.actions:
                raise InputError(f"{item.title}: there is nothing to {action} here.")
            return entry.decide(item, choice, gold)


def _unreadable(name: str, why: str) -> Item:
    title, priority = f"{name} cannot be read", Priority.ERROR
    return Item(
        id=f"file:{name}", kind="finding", paper=name, title=title, reasons=[why], priority=priority
    )
