"""Each test paper's gold with both pages' answers lined up beside it, as data for papers.js."""

import math
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

from metrics.checks.review import Review
from metrics.grounding.printed import numbers_in
from optimizers.records import Comparison
from optimizers.runs.evidence import Evidence, JudgedCell, JudgedPaper, Quotation
from topics.cells import read_cell
from topics.numbers import NUMBER, number_from
from topics.profile import Column, Profile
from topics.typography import plain

Json = dict[str, Any]
_Row = Sequence[JudgedCell]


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

    def data(self, reviews: Sequence[Review]) -> Json:
        baseline, winner = self._baseline, self._winner
        sides = (("Baseline", baseline), ("Winner", winner))
        problems = [f"{name}: {'; '.join(own.problems)}" for name, own in sides if own.problems]
        return {
            "name": winner.id + (f" (sample {winner.sample + 1})" if winner.sample else ""),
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
            places = sorted(
                {at for c in row for at in (c.gold_at, c.extracted_at) if at is not None}
            )
            near = [(paper.passages or [])[at] for at in places]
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
        number, is_bare = _leading_number(text) if column.unit else (None, False)
        if is_bare:
            value["unit"] = unit
        if place is not None:
            value["passage"] = self._places[(paper.passages or [])[place]]
        elif paper.passages is not None and read_cell(text, column).value is not None:
            value["doubt"] = "absent"
            if slip := next((p for p in near if number and _prints_with_a_unit(p, number)), None):
                value |= {"passage": self._places[slip], "doubt": "slip"}
        return value


def _leading_number(text: str) -> tuple[float | None, bool]:
    """The number that a cell begins with, and whether nothing follows it."""
    digits = plain(text).lstrip("~<>≤≥≈ ")
    number = number_from(match) if (match := NUMBER.match(digits)) else None
    return (number.value, number.end == len(digits)) if number else (None, False)


def _prints_with_a_unit(passage: Quotation, number: float) -> bool:
    """For a value that was not found, this means that its digits were copied, and not its unit."""
    return any(unit and math.isclose(number, n) for n, unit in numbers_in(plain(passage.text)))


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
