"""Items about cells: findings of `check` and `audit`, and values that a search left out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from chembase.errors import InputError
from chembase.files import fingerprint
from chemprompt.curation.checks import GoldFinding
from chemprompt.curation.workspace import Workspace
from chemprompt.review.queue.items import Action, Choice, Decision, Item, Kind, Priority
from chemprompt.review.queue.live_gold import LiveGold
from goldsets.editing.corrections import Correction, read_corrections
from goldsets.editing.documents import find_publication
from goldsets.gold import Publication
from goldsets.rows import as_gold
from metrics.doubts.withheld import WithheldValue
from metrics.scoring.scorer import Answer, Scorer
from topics.cells import read_cell
from topics.profile import Row

_UNRATED = 0.5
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


def of_check(found: GoldFinding, rows: Sequence[Row], workspace: Workspace) -> Finding:
    is_cell = found.row is not None and found.column in workspace.profile.by_name
    column, number = found.column if is_cell else None, found.row or 0
    priority = Priority.SUGGESTION + _UNRATED if found.suggestion else Priority.WARNING
    if column and workspace.profile.by_name[column].critical:
        priority += 0.25
    return Finding(
        paper=found.publication,
        message=found.message,
        priority=Priority.ERROR if found.severity == "error" else priority,
        column=column,
        gold=rows[number].get(column, "") if column else "",
        value=found.suggestion if column else None,
        rows=() if found.row is None else (number,),
        seen=rows,
        page=found.page,
        quote=found.quote,
        is_absence=found.kind == "not found",
    )


def of_audit(path: Path, gold: LiveGold) -> list[Finding]:
    """The entries of the template that `gold audit` wrote, as far as their cells are unchanged."""
    found = (_of_correction(each, gold) for each in read_corrections(path))
    return joined(filter(None, found))


def _of_correction(entry: Correction, gold: LiveGold) -> Finding | None:
    try:
        paper = find_publication(entry.id or entry.doi or "", gold.workspace.gold).id
    except InputError:
        return None
    column, rows = gold.profile.find_column(entry.field), gold.rows(paper)
    if not (column and 0 <= entry.row < len(rows)):
        return None
    if (now := rows[entry.row].get(column.name, "")) != (entry.gold or ""):
        return None
    confidence = entry.confidence if isinstance(entry.confidence, int | float) else _UNRATED
    reading = f"reads {gold.shown(entry.value, column.name)}" if entry.value else "doubts it"
    return Finding(
        paper=paper,
        message=f"The audit {reading} (confidence {confidence:.2f}).",
        priority=(Priority.SUGGESTION if entry.value else Priority.WARNING) + min(confidence, 0.99),
        column=column.name,
        gold=now,
        value=entry.value or None,
        rows=(entry.row,),
        seen=rows,
        quote=entry.evidence if isinstance(entry.evidence, str) else None,
    )


def of_search(
    values: Iterable[WithheldValue],
    paper: Publication,
    answers: Sequence[Answer],
    workspace: Workspace,
) -> Iterator[Finding]:
    """A stored reply that has the value tells which of the gold's rows lack it."""
    rows, scorer = workspace.rows(paper), Scorer(workspace.rules)
    scores = [scorer(replace(paper, rows=tuple(rows)), answer) for answer in answers]
    for each in values:
        if not (column := workspace.profile.by_name.get(each.column)):
            continue
        lacking = [
            [
                row.gold_row
                for row in score.rows
                for cell in row.cells
                if (cell.column, cell.got, cell.expected) == (each.column, each.value, "")
            ]
            for score in scores
        ]
        if scores and not any(lacking):
            continue  # The gold has got it since.
        numbers = tuple(n for n in max(lacking, key=len, default=[]) if n is not None)
        advice = "" if numbers else " No row of the gold fits it: add one if it is missing."
        yield Finding(
            paper=paper.id,
            message="The paper prints it, the gold lacks it, and a search gained by leaving it "
            f"out. That may be your convention, or a gap in the gold.{advice}",
            priority=Priority.WITHHELD + each.cells / (each.cells + 2),
            kind="withheld",
            column=each.column,
            value=as_gold(each.value, column, "reply"),
            rows=numbers,
            seen=rows,
            page=each.page,
            quote=each.passage,
        )
