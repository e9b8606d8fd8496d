"""What the queue gives to the screen. Cells are in the units that people see."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from chembase.errors import InputError
from goldsets.editing.journal import Verdict
from topics.profile import Row

Kind = Literal["draft", "new", "finding", "spot", "alias", "withheld"]
Action = Literal["accept", "correct", "reject"]


class Priority:
    """The bands of the queue. Within one, an item adds a figure from 0 to 1.

    They are conventions. What distorts every score and takes one key comes before what adds a
    paper, and what is probably right comes last.
    """

    ERROR = 6
    SUGGESTION = 5
    ALIAS = 4
    WITHHELD = 3
    DRAFT = 2
    NEW = 1.5
    SPOT_CHECK = 1
    WARNING = 0

    @staticmethod
    def after(similar: int, priority: float) -> float:
        """Each further question of a kind tells less, so a hundred of them hold up no draft."""
        return max(priority - similar / 2, Priority.WARNING + 0.5)


class Item(BaseModel):
    """One thing for a person to decide."""

    id: str
    kind: Kind
    paper: str
    papers: list[str] = []
    """All that it concerns."""
    title: str
    reasons: list[str] = []
    priority: float
    row: int | None = None
    """From 0."""
    rows: list[int] = []
    """All rows with this finding. One decision holds for them all."""
    column: str | None = None
    gold: str | None = None
    value: str | None = None
    """What is suggested in the gold's place."""
    unit: str | None = None
    page: int | None = None
    """From 1, counting on through the supplements."""
    quote: str | None = None
    actions: dict[Action, str] = {}
    """Those that it offers, with their labels."""


class PaperTable(BaseModel):
    """A paper's rows as they are now."""

    paper: str
    doi: str
    state: Literal["gold", "draft", "new"]
    rows: list[Row]
    version: str
    """To be given back with the edited rows."""
    drafted_by: str | None = None
    notes: list[str] = []
    settled: list[Row] | None = None
    """What a blind comparison has left, if this draft was made without it."""


class Decision(BaseModel):
    """What a decision did."""

    change: int | None
    """Its number in the journal, by which it is undone."""
    message: str


class Clash(InputError):
    """A refusal to confirm a table whose gold has changed since it was loaded."""

    def __init__(self, table: PaperTable, by: str | None) -> None:
        super().__init__(
            f"{by or 'Somebody'} has changed the gold of {table.paper} meanwhile.",
            fix="Hold your table against the new one, and confirm again.",
        )
        self.table, self.by = table, by


@dataclass(frozen=True)
class Choice:
    """A reviewer's answer to an item."""

    verdict: Verdict
    reviewer: str
    value: str = ""
    """Of a correction, as it was typed."""
    paper: str | None = None
    """The only paper for which an alias holds."""
