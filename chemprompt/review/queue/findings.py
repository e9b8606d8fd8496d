"""Items about cells: findings of `check` and `audit`, and values that a search left out."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from chembase.files import fingerprint
from chemprompt.review.queue.items import Action, Choice, Decision, Item, Kind
from chemprompt.review.queue.live_gold import LiveGold
from topics.cells import read_cell
from topics.profile import Row

_MOST_ROWS_NAMED = 6


@dataclass(frozen=True)
class Finding:
    """A doubt about a paper's gold, or about the cells of a column that hold one value."""

    paper: str
    message: str
    priority: float
    kind: Kind = "finding"
    column: str | None = None
    gold: str = ""
    value: str | None = None
    """Like `gold`, in the gold's unit."""
    rows: tuple[int, ...] = ()
    seen: Sequence[Row] = ()
    """The table that `rows` count in."""
    page: int | None = None
    quote: str | None = None
    is_absence: bool = False
    """Whether it says only that the value was not found, which a person's word outweighs."""

    @property
    def id(self) -> str:
        """The same for `check` and `audit`, and after rows have moved."""
        about = self.value if self.value is not None else self.message
        return f"{self.kind}:{fingerprint([self.paper, self.column, self.gold, about])[:12]}"

    def item(self, gold: LiveGold) -> Item | None:
        name, column = self.id, self.column
        if self.paper not in gold.publications or gold.decided.get(name) == "rejected":
            return None
        table, followed = (
            gold.rows(self.paper),
            (gold.follow(self.paper, n, self.seen) for n in self.rows),
        )
        rows = [n for n in followed if n is not None and self._still_holds(table[n])]
        if (self.rows and not rows) or self._is_settled(gold):
            return None
        about = {}
        if column:
            value = None if self.value is None else gold.shown(self.value, column)
            unit = gold.profile.by_name[column].reply_unit
            about = {"gold": gold.shown(self.gold, column), "value": value, "unit": unit}
        return Item(
            id=name,
            kind=self.kind,
            paper=self.paper,
            papers=[self.paper],
            title=cell_title(self.paper, rows, column),
            reasons=[self.message],
            priority=self.priority,
            row=min(rows, default=None),
            rows=rows,
            column=column,
            page=self.page,
            quote=self.quote,
            actions=self._actions(
                about.get("value") if rows else None, is_cell=bool(rows and column)
            ),
            **about,
        )

    def decide(self, item: Item, choice: Choice, gold: LiveGold) -> Decision:
        is_rejected = choice.verdict == "rejected"
        with gold.deciding("reject" if is_rejected else "apply", item, choice) as pending:
            if is_rejected or not self.column:
                message = "The gold stays as it is."
            else:
                is_typed = choice.verdict == "corrected"
                text = gold.stored(choice.value, self.column) if is_typed else self.value or ""
                gold.correct(item, text, pending)
                message = f"{item.title} is now {gold.shown(text, self.column) or 'empty'}."
        return Decision(change=pending.change.number, message=message)

    def _still_holds(self, row: Row) -> bool:
        return row.get(self.column, "") == self.gold if self.column else row in self.seen

    def _is_settled(self, gold: LiveGold) -> bool:
        if not self.column:
            return not self.rows and gold.rows(self.paper) != self.seen
        if self.rows:
            return self.is_absence and gold.is_vouched_for(self.paper, self.column, self.gold)
        column = gold.profile.by_name[self.column]  # Its row is missing, until somebody adds it.
        value = read_cell(self.value or "", column).value

        def count(rows: Sequence[Row]) -> int:
            return sum(read_cell(row.get(column.name, ""), column).value == value for row in rows)

        return count(gold.rows(self.paper)) > count(self.seen)

    def _actions(self, value: str | None, *, is_cell: bool) -> dict[Action, str]:
        actions: dict[Action, str] = {"accept": f"Write {value}"} if value else {}
        if is_cell:
            actions["correct"] = "Write another value" if value else "Correct it"
        stays = "The gold rightly lacks it" if self.kind == "withheld" else "The gold is right"
        return actions | {"reject": stays if self.column else "Dismiss"}


def cell_title(paper: str, rows: Sequence[int], column: str | None) -> str:
    numbers = ", ".join(str(row + 1) for row in rows)
    place = f"rows {numbers}" if rows[1:] else f"row {numbers}" if rows else None
    place = f"{len(rows)} rows" if rows[_MOST_ROWS_NAMED:] else place
    return ", ".join(filter(None, (paper, place, column)))


def joined(findings: Iterable[Finding]) -> list[Finding]:
    """A condition that many rows share is one question."""
    by_id = defaultdict(list)
    for finding in findings:
        by_id[finding.id].append(finding)
    return [
        replace(same[0], rows=tuple(sorted({row for each in same for row in each.rows})))
        for same in by_id.values()
    ]
