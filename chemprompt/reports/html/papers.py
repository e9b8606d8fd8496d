"""Each test paper's gold with both pages' answers lined up beside it, as data for papers.js."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

from metrics.checks.review import Review
from metrics.grounding.printed import without_marks
from metrics.grounding.stated import numbers_with_units
from optimizers.records import Comparison
from optimizers.runs.evidence import Evidence, JudgedCell, JudgedPaper, Quotation
from topics.amounts import Scale
from topics.cells import read_cell
from topics.numbers import NUMBER
from topics.profile import Column, Profile
from topics.typography import plain

Json = dict[str, Any]
_Row = Sequence[JudgedCell]
_AROUND_BARE_NUMBERS = re.compile(r"(?:[-~<>≤≥≈=\s]|to)*")


def paper_data(evidence: Evidence, test: Comparison, profile: Profile) -> list[Json]:
    """An entry for each pair of replies."""
    baselines = {(paper.id, paper.sample): paper for paper in evidence.seed.papers}
    return [
        _Paper(baselines[winner.id, winner.sample], winner, profile).data(
            [] if winner.sample else test.reviews.get(winner.id, [])
        )
        for winner in evidence.winner.papers
    ]


class _Paper:
    """The two replies to one paper, with the passages that either refers to."""

    def __init__(self, baseline: JudgedPaper, winner: JudgedPaper, profile: Profile) -> None:
        self._baseline, self._winner, self._profile = baseline, winner, profile
        passages = dict.fromkeys([*(baseline.passages or ()), *(winner.passages or ())])
        self._places = {passage: place for place, passage in enumerate(passages)}
        self._by_column: dict[str, dict[Quotation, None]] = defaultdict(dict)
        for paper in (baseline, winner):
            for cell in (cell for row in paper.rows for cell in row):
                self._by_column[cell.column] |= dict.fromkeys(_passages(paper, [cell]))

    def data(self, reviews: Sequence[Review]) -> Json:
        baseline, winner = self._baseline, self._winner
        sides = (("Baseline", baseline), ("Winner", winner))
        problems = [f"{name}: {'; '.join(own.problems)}" for name, own in sides if own.problems]
        return {
            "name": winner.id + (f" (sample {winner.sample + 1})" if winner.sample else ""),
            "id": winner.id,
            "doi": winner.group,
            "baseline": baseline.counts.f1,
            "winner": winner.counts.f1,
            "notes": [*problems, *map(_review_sentence, reviews)],
            "passages": [(passage.page, passage.text) for passage in self._places],
            "experiments": [
                {"label": label, "lines": list(self._lines(old, new))}
                for label, old, new in _aligned(baseline.rows, winner.rows)
            ],
        }

    def _lines(self, old: _Row, new: _Row) -> Iterator[Json]:
        sides = (("baseline", self._baseline, old), ("winner", self._winner, new))
        lines: dict[str, Json] = {}
        for side, paper, row in sides:
            near = _passages(paper, row)
            for cell in row:
                column = self._profile.by_name.get(cell.column) or Column(name=cell.column)
                gold = self._value(cell.gold, column, column.unit, paper, cell.gold_at, near)
                own = self._value(
                    cell.extracted, column, column.reply_unit, paper, cell.extracted_at, near
                )
                own["outcome"] = cell.outcome
                own |= {"error": cell.error} if cell.error else {}
                if cell.outcome != "match" or cell.extracted != cell.gold:
                    own["reason"] = cell.reason
                lines.setdefault(cell.column, {"column": cell.column, "gold": gold})[side] = own
        order = {column.name: place for place, column in enumerate(self._profile.columns)}
        for name in sorted(lines, key=lambda name: order.get(name, len(order))):
            yield lines[name]

    def _value(
        self,
        text: str,
        column: Column,
        unit: str | None,
        paper: JudgedPaper,
        place: int | None,
        near: Sequence[Quotation],
    ) -> Json:
        """`unit` is that of a bare number, and `near` has the passages of the value's row."""
        value: Json = {"text": text}
        if column.unit and _is_bare(text):
            value["unit"] = unit
        if place is not None:
            value["passage"] = self._places[(paper.passages or [])[place]]
        elif paper.passages is not None and read_cell(text, column).value is not None:
            value["doubt"] = "absent"
            # A value in the wrong row, too, stands where its column's other values do.
            around = (*near, *self._by_column[column.name]) if column.unit else ()
            if slip := next((p for p in around if _prints_with_a_unit(p, text)), None):
                value |= {"passage": self._places[slip], "doubt": "slip"}
        return value


def _passages(paper: JudgedPaper, cells: _Row) -> list[Quotation]:
    places = {at for cell in cells for at in (cell.gold_at, cell.extracted_at) if at is not None}
    return [(paper.passages or [])[at] for at in sorted(places)]


def _is_bare(text: str) -> bool:
    """Whether a cell is a number, range or bound that names no unit."""
    rest, count = NUMBER.subn("", plain(text))
    return bool(count and _AROUND_BARE_NUMBERS.fullmatch(rest))


def _prints_with_a_unit(passage: Quotation, cell: str) -> bool:
    """For a value that was not found, this means that its digits were copied, and not its unit."""
    own, printed = (
        list(numbers_with_units(text, Scale(None, None)))
        for text in (plain(cell), without_marks(plain(passage.text)))
    )
    return bool(own) and all(
        any(unit and math.isclose(number, other) for other, unit in printed) for number, _ in own
    )


def _aligned(baseline: Sequence[_Row], winner: Sequence[_Row]) -> Iterator[tuple[str, _Row, _Row]]:
    """Both sides list the gold's rows in its order. Extra rows share lines only to save room."""
    for label, of_gold in (("Experiment", True), ("Extra row", False)):
        sides = ([r for r in s if any(c.gold for c in r) == of_gold] for s in (baseline, winner))
        for number, (old, new) in enumerate(zip_longest(*sides), 1):
            yield f"{label} {number}", old or (), new or ()


def _review_sentence(review: Review) -> str:
    flag = f", flagged because {review.reason}" if review.flagged else ""
    quote = f" Page {review.page}: “{review.quote}”" if review.page else ""
    return (
        f"Critic, on row {review.row + 1} of the winner's reply: "
        f"confidence {review.confidence:.2f}{flag}.{quote}"
    )
