"""The disputes between two tables, and the questions that put them to a curator blind."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from chembase.frozen import Frozen
from chemprompt.evaluation.blind.alignment import AlignedRow
from chemprompt.evaluation.blind.decisions import Choice, Decision
from topics.profile import Row

Decisions = Mapping[str, Decision]
"""By the id of the question."""
_NOTHING = "(empty)"
_MOST_SIMILAR = 3


class Question(Frozen):
    """What a curator is shown. Nothing in it tells which page wrote what."""

    id: str
    paper: str
    kind: Literal["cell", "row"]
    column: str | None
    options: tuple[str, str] | None
    """A cell's two values, in random order. An empty one says that the paper gives none."""
    rows: list[Row]
    """The row that only one table has, or the other cells of the rows that a cell is about."""
    similar: list[Row] = []
    """For a row: those like it that both tables have. If it only repeats one, it is wrong."""
    choices: list[Choice]


class Dispute(Frozen):
    """A row that one table lacks, or a cell on which they differ, in one row or alike in many."""

    id: str
    rows: tuple[int, ...]
    column: str | None
    """None for a whole row."""
    first: Literal[0, 1]
    """The side that is shown first."""

    def parts(self) -> list["Dispute"]:
        """One for each row, for when the answer varies among them."""
        return [
            self.model_copy(update={"id": f"{self.id}.{n}", "rows": (row,)})
            for n, row in enumerate(self.rows, 1)
        ]

    def right_sides(self, choice: Choice) -> set[int]:
        """Those whose cell this choice finds right."""
        shown = {"first": self.first, "second": 1 - self.first}
        return {side for place, side in shown.items() if choice in (place, "both")}


class ComparedPaper(Frozen):
    """A paper, with its two tables and what is to be decided about them."""

    id: str
    doi: str
    file: str
    """Relative to the comparison's folder."""
    fingerprint: str
    layout: tuple[float, float]
    """The share of the required sections that a's reply has, and b's."""
    rows: list[AlignedRow]
    disputes: list[Dispute]

    @property
    def group(self) -> str:
        return self.doi.casefold() or self.id

    def asked(self, decisions: Decisions) -> Iterator[Dispute]:
        """Its disputes, each followed by its parts if its answer varies."""
        for dispute in self.disputes:
            yield dispute
            if dispute.id in decisions and decisions[dispute.id].choice == "varies":
                yield from dispute.parts()

    def settled(self, decisions: Decisions) -> Iterator[tuple[int, Dispute, Decision]]:
        """Each decision that says what is right, once for each row that it is about."""
        for dispute in self.asked(decisions):
            decision = decisions.get(dispute.id)
            if decision and decision.choice not in ("varies", "unsure"):
                yield from ((row, dispute, decision) for row in dispute.rows)

    def question(self, dispute: Dispute) -> Question:
        rows, column, first = [self.rows[n] for n in dispute.rows], dispute.column, dispute.first
        if column is None:
            cells = rows[0].sides[0] or rows[0].sides[1]
            return Question(
                id=dispute.id,
                paper=self.id,
                kind="row",
                column=None,
                options=None,
                rows=[cells],
                similar=self._similar(cells, first),
                choices=["right", "wrong", "unsure"],
            )
        one, other = (rows[0].sides[side].get(column, "") for side in (first, 1 - first))
        choices: list[Choice] = ["first", "second", "both", "neither", "unsure", "varies"]
        offered = {"both": bool(one and other), "varies": len(rows) > 1}
        return Question(
            id=dispute.id,
            paper=self.id,
            kind="cell",
            column=column,
            options=(one, other),
            rows=[{n: t for n, t in _merged(row, first).items() if n != column} for row in rows],
            choices=[choice for choice in choices if offered.get(choice, True)],
        )

    def _similar(self, cells: Row, first: int) -> list[Row]:
        def overlap(row: AlignedRow) -> int:
            return len(cells.items() & (row.sides[0].items() | row.sides[1].items()))

        shared = [row for row in self.rows if row.is_shared and overlap(row)]
        return [
            _merged(r, first) for r in sorted(shared, key=overlap, reverse=True)[:_MOST_SIMILAR]
        ]


def find_disputes(rows: Sequence[AlignedRow], prefix: str, rng: random.Random) -> list[Dispute]:
    """In random order. The same two values in the same column are asked about once."""
    alike: dict[tuple[str, str, str], list[int]] = defaultdict(list)
    found: list[tuple[str | None, list[int]]] = []
    for number, row in enumerate(rows):
        if not row.is_shared:
            found.append((None, [number]))
        for name in row.disputed:
            alike[name, row.sides[0].get(name, ""), row.sides[1].get(name, "")].append(number)
    found += [(name, numbers) for (name, _, _), numbers in alike.items()]
    rng.shuffle(found)
    return [
        Dispute(id=f"{prefix}-{n}", rows=tuple(numbers), column=column, first=rng.choice((0, 1)))
        for n, (column, numbers) in enumerate(found, 1)
    ]


def _merged(row: AlignedRow, first: int) -> Row:
    one, other = row.sides[first], row.sides[1 - first]
    both = {n: f"{one.get(n, _NOTHING)} | {other.get(n, _NOTHING)}" for n in row.disputed}
    return row.unjudged | one | both
