"""A verdict for every cell of an extracted table against its gold."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from metrics.cells import BOTH_EMPTY, ErrorClass, Outcome, Rules, Verdict, agree, judge
from metrics.pairing import Cells, pair_rows
from topics.cells import EMPTY, Origin, read_cell
from topics.profile import Column, Row


@dataclass(frozen=True, slots=True)
class Counts:
    true_positives: int = 0
    gold: int = 0
    extracted: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.true_positives + other.true_positives,
            self.gold + other.gold,
            self.extracted + other.extracted,
        )

    @classmethod
    def of(cls, cells: Iterable["CellVerdict"]) -> "Counts":
        return cls.of_outcomes([cell.verdict.outcome for cell in cells])

    @classmethod
    def of_outcomes(cls, outcomes: Sequence[Outcome]) -> "Counts":
        matched = outcomes.count("match")
        both = matched + outcomes.count("mismatch")
        return cls(matched, both + outcomes.count("missing"), both + outcomes.count("spurious"))

    @property
    def precision(self) -> float:
        return self.true_positives / self.extracted if self.extracted else float(not self.gold)

    @property
    def recall(self) -> float:
        return self.true_positives / self.gold if self.gold else float(not self.extracted)

    @property
    def f1(self) -> float:
        cells = self.gold + self.extracted
        return 2 * self.true_positives / cells if cells else 1.0

    @property
    def exact(self) -> bool:
        return self.true_positives == self.gold == self.extracted


@dataclass(frozen=True, slots=True)
class CellVerdict:
    column: str
    expected: str
    got: str
    verdict: Verdict


@dataclass(frozen=True, slots=True)
class RowVerdict:
    gold_row: int | None
    extracted_row: int | None
    """Both count from 0. None where the row has no partner."""
    cells: tuple[CellVerdict, ...]
    """Pairs of empty cells are left out."""


def read_rows(rows: Sequence[Row], columns: Sequence[Column], origin: Origin) -> list[Cells]:
    return [{c.name: read_cell(row.get(c.name, ""), c, origin) for c in columns} for row in rows]


def compare_tables(
    gold: Sequence[Cells],
    extracted: Sequence[Cells],
    columns: Sequence[Column],
    rules: Rules,
    origin: Origin = "saved",
) -> tuple[RowVerdict, ...]:
    """Gold rows in their order, then the extracted rows that answer none. Empty rows are none."""
    left, right = _filled(gold), _filled(extracted)
    pairs = pair_rows([gold[i] for i in left], [extracted[j] for j in right], columns, rules)
    partner = {left[pair.gold]: (right[pair.extracted], pair.cells) for pair in pairs}
    nothing = dict.fromkeys((column.name for column in columns), EMPTY)
    rows = []
    for i in left:
        if i in partner:
            j, cells = partner[i]
            verdicts = _judge_row(gold[i], cells, columns, rules)
            if origin == "reply":
                verdicts = [
                    _with_units(each, rules.profile.by_name[each.column]) for each in verdicts
                ]
            rows.append(RowVerdict(i, j, _with_shifts(verdicts, gold[i], rules, origin)))
        else:
            verdicts = _judge_row(gold[i], nothing, columns, rules)
            blamed = blame(verdicts, ErrorClass.MISSING_ROW, "no row answers this experiment")
            rows.append(RowVerdict(i, None, blamed))
    for j in sorted(set(right) - {j for j, _ in partner.values()}):
        verdicts = _judge_row(nothing, extracted[j], columns, rules)
        blamed = blame(verdicts, ErrorClass.EXTRA_ROW, "the gold has no such experiment")
        rows.append(RowVerdict(None, j, blamed))
    return tuple(rows)


def blame(cells: Iterable[CellVerdict], error: ErrorClass, reason: str) -> tuple[CellVerdict, ...]:
    """The same cells, with every miss put down to one cause."""
    return tuple(
        replace(cell, verdict=Verdict(cell.verdict.outcome, reason, error))
        if cell.verdict.error
        else cell
        for cell in cells
    )


def _filled(rows: Sequence[Cells]) -> list[int]:
    return [i for i, row in enumerate(rows) if any(cell.value for cell in row.values())]


def _judge_row(
    gold: Cells, extracted: Cells, columns: Sequence[Column], rules: Rules
) -> list[CellVerdict]:
    return [
        CellVerdict(column.name, gold[column.name].text, extracted[column.name].text, verdict)
        for column in columns
        if (verdict := judge(gold[column.name], extracted[column.name], column, rules))
        is not BOTH_EMPTY
    ]


def _with_units(cell: CellVerdict, column: Column) -> CellVerdict:
    """Or a miss could read: expected 298, got 298."""
    if cell.verdict.outcome != "mismatch" or column.reply_unit == column.unit:
        return cell
    reason = f"{cell.verdict.reason}; gold is in {column.unit}, a reply in {column.reply_unit}"
    return replace(cell, verdict=replace(cell.verdict, reason=reason))


def _with_shifts(
    cells: list[CellVerdict], gold: Cells, rules: Rules, origin: Origin
) -> tuple[CellVerdict, ...]:
    """Marks the misses whose gold value stands, as a miss too, in another column of the row."""
    misses = [n for n, cell in enumerate(cells) if cell.verdict.error]
    for n in misses:
        column = rules.profile.by_name[cells[n].column]
        expected = gold[column.name].value
        if expected is None or cells[n].verdict.error == ErrorClass.WRONG_SCALE:
            continue
        for other in misses:
            value = read_cell(cells[other].got, column, origin).value if other != n else None
            # Without a tolerance, or any two numbers of the same size would look like a shift.
            if value and agree(expected, value, column, replace(rules, tolerance=0.0)):
                reason = f"the value stands under {cells[other].column}"
                [cells[n]] = blame([cells[n]], ErrorClass.SHIFTED_COLUMN, reason)
                if cells[other].verdict.outcome == "spurious":
                    reason = f"the value belongs under {column.name}"
                    [cells[other]] = blame([cells[other]], ErrorClass.SHIFTED_COLUMN, reason)
                break
    return tuple(cells)
