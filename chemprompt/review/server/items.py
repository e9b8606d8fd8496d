"""What the page asks about the queue: its items, a decision on one, and to add to it."""

from functools import partial
from typing import Any, Literal

from chembase.errors import InputError
from chemprompt.curation.reviews import Reviewer
from chemprompt.review.editing.edits import Edits
from chemprompt.review.queue import Decision, Item, Queue
from chemprompt.review.server.background import MODEL_LANE, Background
from chemprompt.review.server.comparisons import Comparisons

_LISTED = {"id", "kind", "paper", "title", "reasons"}
_TABLES = ("draft", "new")


class Items:
    """The queue, with the blind comparisons and the edited tables among its items."""

    def __init__(
        self, queue: Queue, edits: Edits, comparisons: Comparisons, background: Background
    ) -> None:
        self._queue, self._edits = queue, edits
        self._comparisons, self._background = comparisons, background

    def queue(self) -> dict[str, Any]:
        items = [item.model_dump(include=_LISTED) for item in self._queue.items()]
        edited, papers = self._edits.papers(), self._queue.papers()
        with_an_item = {item["paper"] for item in items if item["kind"] in _TABLES}
        corrected = [
            {"id": name, "kind": "edited", "paper": name, "title": name, "reasons": []}
            for name in edited
            if name in papers and name not in with_an_item
        ]
        blind = self._comparisons.listed()
        return {
            "items": [*(each for each in blind if not each["done"]), *corrected, *items],
            "finished": [each for each in blind if each["done"]],
            "papers": papers,
            "edited": edited,
            "scanned": self._queue.scanned,
            "jobs": self._background.jobs(),
        }

    def item(self, id: str) -> Item:
        return self._queue.item(id)

    def decide(
        self,
        id: str,
        action: Literal["accept", "correct", "reject"],
        reviewer: Reviewer,
        value: str = "",
        paper: str | None = None,
    ) -> Decision:
        """With `paper`, an accepted alias holds for that paper only."""
        if action == "accept":
            return self._queue.accept(id, reviewer, paper=paper)
        if action == "correct":
            return self._queue.correct(id, value, reviewer)
        if (item := self._queue.item(id)).kind in _TABLES:
            return self._edits.reject(item, reviewer)
        return self._queue.reject(id, reviewer)

    def add(self, name: str, content: bytes, reviewer: Reviewer) -> Item:
        return self._queue.add_paper(name, content, reviewer)

    def draft(self, paper: str) -> None:
        if not self._queue.can_draft:
            raise InputError("No model is set.", fix="Start the review with model=.")
        self._queue.publication(paper)
        self._background.start(f"Drafting {paper}", partial(self._queue.draft, paper), MODEL_LANE)

    def scan(self) -> None:
        """Adds what only the papers' texts can tell, whenever the screen is idle."""
        scan = partial(self._queue.scan, self._background.give_way)
        self._background.start("Checking the gold", scan, "scan")

    def spot_check(self) -> None:
        self._background.start("Drawing a spot check", self._queue.draw_spot_check, "sample")
