"""A verdict for every cell of an extracted table against its gold."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from metrics.matching.cells import ErrorClass, Judgement, Outcome, Rules, agree, judge, outcome
from metrics.matching.pairing import Cells, pair_rows
from topics.amounts import Amount
from topics.cells import EMPTY, Origin, read_cell
from topics.profile import Column, Row


@dataclass(frozen=True, slots=True)
class Counts:
    """The numbers of right, gold and extracted cells, which give precision, recall and F1."""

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
    """A gold cell and the extracted one, with the judgement on them."""

    column: str
    expected: str
    got: str
    verdict: Judgement
    source: str | None = None
    """The related column that the extracted value was written in, if not this one."""


@dataclass(frozen=True, slots=True)
class RowVerdict:
    """The verdicts on the cells of a pair of rows, or of a row without a partner."""

    gold_row: int | None
    extracted_row: int | None
    """Both count from 0. None where the row has no partner."""
    cells: tuple[CellVerdict, ...]
    """Pairs of empty cells are left out."""


def read_rows(rows: Sequence[Row], columns: Sequence[Column], origin: Origin) -> list[Cells]:
    by_name = {column.name: column for column in columns}
    empty = dict.fromkeys(by_name, EMPTY)
    return [
        empty | {n: read_cell(text, by_name[n], origin) for n, text in row.items() if n in by_name}
        for row in rows
    ]


def compare_tables(
    gold: Sequence[Cells],
    extracted: Sequence[Cells],
    columns: Sequence[Column],
    rules: Rules,
    origin: Origin = "saved",
) -> tuple[RowVerdict, ...]:
    rows = []
    for i, j, expected, got in _side_by_side(gold, extracted, columns, rules):
        verdicts = _judge_row(expected, got, columns, rules)
        if j is None:
            cells = blame(verdicts, ErrorClass.MISSING_ROW, "no row answers this experiment")
        elif i is None:
            cells = blame(verdicts, ErrorClass.EXTRA_ROW, "the gold has no such experiment")
        else:
            if origin == "reply":
                verdicts = [_with_units(v, rules) if v.verdict.error else v for v in verdicts]
            cells = _with_shifts(verdicts, expected, rules, origin)
        rows.append(RowVerdict(i, j, cells))
    return tuple(rows)


def count_cells(
    gold: Sequence[Cells], extracted: Sequence[Cells], columns: Sequence[Column], rules: Rules
) -> Counts:
    """The counts of `compare_tables`, without the cost of its reasons."""
    return Counts.of_outcomes(
        [
            outcome(expected[column.name], got[column.name], column, rules)
            for _, _, expected, got in _side_by_side(gold, extracted, columns, rules)
            for column in columns
        ]
    )


def _side_by_side(
    gold: Sequence[Cells], extracted: Sequence[Cells], columns: Sequence[Column], rules: Rules
) -> Iterator[tuple[int | None, int | None, Cells, Cells]]:
    """Gold rows in their order, then the extracted rows that answer none. Empty rows are none."""
    left, right = _filled(gold), _filled(extracted)
    pairs = pair_rows([gold[i] for i in left], [extracted[j] for j in right], columns, rules)
    partner = {left[pair.gold]: (right[pair.extracted], pair.cells) for pair in pairs}
    nothing = dict.fromkeys((column.name for column in columns), EMPTY)
    for i in left:
        j, cells = partner.get(i, (None, nothing))
        yield i, j, gold[i], cells
    for extra in sorted(set(right) - {j for j, _ in partner.values()}):
        yield None, extra, nothing, extracted[extra]


def blame(cells: Iterable[CellVerdict], error: ErrorClass, reason: str) -> tuple[CellVerdict, ...]:
    """The same cells, with every miss put down to one cause."""
    return tuple(
        replace(cell, verdict=Judgement(cell.verdict.outcome, reason, error))
        if cell.verdict.error
        else cell
        for cell in cells
    )


def _filled(rows: Sequence[Cells]) -> list[int]:
    return [i for i, row in enumerate(rows) if any(cell.value for cell in row.values())]


def _judge_row(
    gold: Cells, extracted: Cells, columns: Sequence[Column], rules: Rules
) -> list[CellVerdict]:
    pairs = ((column, gold[column.name], extracted[column.name]) for column in columns)
    return [
        CellVerdict(column.name, a.text, b.text, judge(a, b, column, rules), b.source)
        for column, a, b in pairs
        if a.value or b.value
    ]


def _with_units(cell: CellVerdict, rules: Rules) -> CellVerdict:
    """Or a miss could read: expected 298, got 298."""
    column = rules.profile.by_name[cell.column]
    if cell.verdict.outcome != "mismatch" or column.reply_unit == column.unit:
        return cell
    reason = f"{cell.verdict.reason}; gold is in {column.unit}, a reply in {column.reply_unit}"
    return replace(cell, verdict=replace(cell.verdict, reason=reason))


def _with_shifts(
    cells: list[CellVerdict], gold: Cells, rules: Rules, origin: Origin
) -> tuple[CellVerdict, ...]:
    """Marks the misses whose gold value stands, as a miss too, in another column of the row."""
    misses = [n for n, cell in enumerate(cells) if cell.verdict.error]
    filled = [n for n in misses if cells[n].got]
    if not filled or len(misses) < 2:
        return tuple(cells)
    digits = {n: _first_digit(cells[n].got) for n in filled}
    # Without a tolerance, or any two numbers of the same size would look like a shift.
    exactly = Rules(rules.profile, rules.lexicon, tolerance=0.0)
    for n in misses:
        column = rules.profile.by_name[cells[n].column]
        expected = gold[column.name].value
        if expected is None or cells[n].verdict.error == ErrorClass.WRONG_SCALE:
            continue
        # A value that was only moved keeps its first significant digit.
        digit = _first_digit(cells[n].expected) if isinstance(expected, Amount) else None
        for other in filled:
            if digit and column.reply_unit == column.unit and digit != digits[other]:
                continue
            value = read_cell(cells[other].got, column, origin).value if other != n else None
            if value and agree(expected, value, column, exactly):
                reason = f"the value stands under {cells[other].column}"
                [cells[n]] = blame([cells[n]], ErrorClass.SHIFTED_COLUMN, reason)
                if cells[other].verdict.outcome == "spurious":
                    reason = f"the value belongs under {column.name}"
                    [cells[other]] = blame([cells[other]], ErrorClass.SHIFTED_COLUMN, reason)
                break
    return tuple(cells)


def _first_digit(text: str) -> str:
    return text.lstrip("-−~<> 0.,")[:1]
