"""Gold numbers that their paper does not bear out, and what may have been meant. No model."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from rapidfuzz.distance import OSA

from metrics.grounding.index import PaperIndex, Passage
from metrics.grounding.sources import find_places
from metrics.grounding.stated import StatedNumbers
from metrics.matching.pairing import Cells
from topics.amounts import Amount, scale_factors
from topics.cells import Cell
from topics.numbers import format_number
from topics.profile import Column, Profile

SlipKind = Literal["scale", "sign", "digit", "not found"]

# A misplaced decimal point is suspected only of a value found nowhere. That goes too for the few
# units that are so little apart, since a paper holds many numbers that are.
_POINT_FACTORS = (10.0, 100.0, 1e4, 1e5)
_SEPARATOR_FACTORS = (1e3, 1e6)
"""What a misread thousands separator does, with or without a unit."""
_KELVIN = 273.15
_ROUNDING = 0.006
_ROUNDING_KELVIN = 0.2


@dataclass(frozen=True)
class Slip:
    """A gold number that its paper does not bear out."""

    row: int
    column: str
    kind: SlipKind
    message: str
    suggestion: str | None = None
    passage: Passage | None = None
    firm: bool = False
    """Whether the paper states the suggestion with its unit."""


@dataclass(frozen=True)
class _Guess:
    kind: SlipKind
    how: str
    amount: Amount
    by_unit: bool = False


class SlipFinder:
    """A search of one paper's gold for slips."""

    def __init__(self, index: PaperIndex, profile: Profile) -> None:
        self._index, self._profile = index, profile
        self._stated = StatedNumbers(index.texts)

    def slips(self, rows: Sequence[Cells]) -> Iterator[Slip]:
        for number, row in enumerate(rows):
            columns = self._profile.by_name
            places = {n: set(at) for n, at in find_places(row, self._index, self._profile).items()}
            for name, cell in row.items():
                if is_checked(cell):
                    company = Counter(p for n, found in places.items() if n != name for p in found)
                    if slip := self._slip(number, cell, columns[name], places[name], company):
                        yield slip

    def _slip(
        self, row: int, cell: Cell, column: Column, loosely: set[int], company: Counter[int]
    ) -> Slip | None:
        """`loosely` are the passages that may hold the value, `company` those of its row."""
        amount = cell.value
        if not isinstance(amount, Amount) or self._where(amount, column):
            return None
        options = [
            (company[passage], -order, passage, guess)
            for order, guess in enumerate(self._guesses(amount, column))
            for passage in self._where(guess.amount, column)
            if not loosely or _outweighs(guess, passage, loosely, company)
        ]
        if not options and loosely:
            return None
        firm = bool(options)
        options = options or [
            (company[passage], -order, passage, guess)
            for order, guess in enumerate(_rescaled(amount, column))
            for passage in self._index.find(Cell("", guess.amount), column)
            if company[passage] or (guess.by_unit and column.family != "temperature")
        ]
        unit = f" {column.unit}" if column.unit else ""
        absent = f"{amount}{unit} is not in the paper"
        if not options:
            return Slip(row, column.name, "not found", f"{absent}.")
        *_, passage, guess = max(options, key=lambda option: (option[3].by_unit, *option[:2]))
        message = f"{absent}, but {guess.amount}{unit} {'is' if firm else 'may be'}: {guess.how}."
        found = self._index.passages[passage]
        return Slip(row, column.name, guess.kind, message, str(guess.amount), found, firm)

    def _guesses(self, amount: Amount, column: Column) -> Iterator[_Guess]:
        yield from _rescaled(amount, column)
        if amount.shape == "range":
            return
        for value in dict.fromkeys(stated.value for stated in self._stated.under(column)):
            if _one_digit_apart(amount.low, value):
                yield _Guess("digit", "one digit differs", replace(amount, low=value, high=value))

    def _where(self, amount: Amount, column: Column) -> list[int]:
        def passages(value: float) -> set[int]:
            margin = _ROUNDING * abs(value)
            if column.family == "temperature":
                margin = min(_ROUNDING_KELVIN, 4 * margin)
            return {s.passage for s in self._stated.under(column) if abs(s.value - value) <= margin}

        return sorted(passages(amount.low) & passages(amount.high))


def is_checked(cell: Cell) -> bool:
    """Zero stands for "none was detected", and room temperature is no number."""
    amount = cell.value
    return (
        isinstance(amount, Amount)
        and amount.dimension is None
        and amount.shape != "room"
        and bool(amount.low or amount.high)
    )


def _outweighs(guess: _Guess, passage: int, loosely: set[int], company: Counter[int]) -> bool:
    """Whether a stated number explains the cell better than the bare ones that equal it."""
    lead = company[passage] - max(company[other] for other in loosely)
    return lead > 0 or (guess.by_unit and (lead == 0 or passage in loosely))


def _rescaled(amount: Amount, column: Column) -> Iterator[_Guess]:
    def mapped(factor: float, offset: float = 0.0) -> Amount:
        low, high = sorted(end * factor + offset for end in (amount.low, amount.high))
        return replace(amount, low=low, high=high)

    yield _Guess("sign", "the sign differs", mapped(-1), by_unit=True)
    if column.family == "temperature":
        for offset in (_KELVIN, -_KELVIN):
            yield _Guess("scale", "kelvin and °C are confused", mapped(1, offset), by_unit=True)
    telling = sorted({*scale_factors(column), *_SEPARATOR_FACTORS} - {*_POINT_FACTORS})
    for factor in (*telling, *_POINT_FACTORS):
        how, by_unit = f"the gold is {format_number(factor)} times too", factor in telling
        yield _Guess("scale", f"{how} large", mapped(1 / factor), by_unit)
        yield _Guess("scale", f"{how} small", mapped(factor), by_unit)


def _one_digit_apart(a: float, b: float) -> bool:
    """One digit is another, or two have changed places."""
    first, second = format_number(a), format_number(b)
    digits = len(first.strip("-0.").replace(".", ""))
    alike = a * b > 0 and abs(math.log10(a / b)) < 1
    return alike and digits > 1 and OSA.distance(first, second) == 1
