"""What the page asks about a paper's table: its rows, its doubts, and to save or confirm it."""

import threading
from collections import defaultdict
from typing import Any

from chemprompt.curation.reviews import Reviewer
from chemprompt.review.editing.edits import EditedTable, Edits
from chemprompt.review.editing.merging import EditedRow
from chemprompt.review.queue import Decision, Doubt, Queue
from topics.profile import Row


class Tables:
    """The topic's tables with their unconfirmed edits."""

    def __init__(self, queue: Queue, edits: Edits) -> None:
        self._queue, self._edits = queue, edits
        self._checking: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def table(self, paper: str) -> dict[str, Any]:
        return _shown(self._edits.table(paper))

    def save(
        self,
        paper: str,
        base: list[EditedRow],
        rows: list[EditedRow],
        sent: list[EditedRow] | None = None,
    ) -> dict[str, Any]:
        return _shown(self._edits.save(paper, base, rows, sent))

    def doubts(self, paper: str, rows: list[Row]) -> list[Doubt]:
        # The first call reads the paper, which a second one would begin again.
        with self._checking[self._queue.publication(paper).id]:
            return self._queue.doubts(paper, rows)

    def confirm(self, paper: str, rows: list[EditedRow], reviewer: Reviewer) -> Decision:
        return self._edits.confirm(paper, rows, reviewer)

    def undo(self, change: int, reviewer: Reviewer) -> Decision:
        return self._edits.undo(change, reviewer)


def _shown(table: EditedTable) -> dict[str, Any]:
    return {"stored": table.stored, "rows": table.rows}
