"""Gold numbers that their paper does not bear out, and what may have been meant. No model."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Literal

from rapidfuzz import process
from rapidfuzz.distance import OSA

from metrics.doubts.unreadable import DoubtfulNumbers
from metrics.grounding.index import PaperIndex, Passage, is_room_temperature
from metrics.grounding.sources import find_places
from metrics.grounding.stated import Stated, StatedNumbers
from metrics.matching.pairing import Cells
from topics.amounts import Amount, scale_factors
from topics.cells import Cell
from topics.numbers import format_number
from topics.profile import Column, Profile
from topics.values import Value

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


@dataclass(frozen=True)
class _Suspect:
    """A gold number that the paper does not state with its unit."""

    amount: Amount
    column: Column
    places: set[int]
    """The passages that may hold it all the same."""
    company: Counter[int]
    """For each passage, how many other values of its row it holds."""
    taken: set[Value]
    """Results of the other rows."""

    def is_explained_by(self, guess: _Guess, passage: int) -> bool:
        """Whether a stated number explains it, and better than the bare ones that equal it."""
        if not self.places:
            is_anothers = guess.kind == "digit" and guess.amount in self.taken
            return bool(self.company[passage]) or not is_anothers
        is_temperature = self.column.family == "temperature"
        if (
            guess.kind == "sign"
            and is_temperature
            and is_room_temperature(self.amount.low, self.column)
        ):
            return False
        lead = self.company[passage] - self._best_company
        return lead > 0 or (guess.by_unit and (lead == 0 or passage in self.places))

    @cached_property
    def _best_company(self) -> int:
        return max(self.company[passage] for passage in self.places)


class SlipFinder:
    """A search of one paper's gold for slips."""

    def __init__(self, index: PaperIndex, profile: Profile, from_ocr: Collection[int] = ()) -> None:
        self._index, self._profile = index, profile
        self._stated, self._doubtful = StatedNumbers(index.texts), DoubtfulNumbers(index, from_ocr)
        self._spelt: dict[str, dict[float, str]] = {}

    def slips(self, rows: Sequence[Cells]) -> Iterator[Slip]:
        columns, taken = self._profile.by_name, _unrepeated_values(rows)
        for number, row in enumerate(rows):
            unstated = {
                name: cell.value
                for name, cell in row.items()
                if isinstance(cell.value, Amount) and is_checked(cell)
                if not self._is_stated(cell.value, columns[name])
            }
            places = find_places(row, self._index, self._profile) if unstated else {}
            for name, amount in unstated.items():
                company = Counter(chain.from_iterable(places[n] for n in places if n != name))
                suspect = _Suspect(amount, columns[name], set(places[name]), company, taken[name])
                if slip := self._slip(number, suspect):
                    yield slip

    def _slip(self, row: int, suspect: _Suspect) -> Slip | None:
        amount, column, company = suspect.amount, suspect.column, suspect.company
        unit = f" {column.unit}" if column.unit else ""
        options = [
            (company[passage], -order, passage, guess)
            for order, guess in enumerate(self._guesses(amount, column))
            for passage in self._where(guess.amount, column)
            if passage not in self._doubtful.passages and suspect.is_explained_by(guess, passage)
            if guess.by_unit or company[passage] or self._is_unrounded(guess, passage, column)
        ]
        if not options and suspect.places:
            return None
        if (doubtful := self._doubtful.passage_with(amount, company)) is not None:
            message = f"{amount}{unit} cannot be checked: the PDF's text is unsure at this number."
            return Slip(
                row, column.name, "not found", message, None, self._index.passages[doubtful]
            )
        firm = bool(options)
        options = options or [
            (company[passage], -order, passage, guess)
            for order, guess in enumerate(_rescaled(amount, column))
            for passage in self._index.find(Cell("", guess.amount), column)
            if company[passage] or (guess.by_unit and column.family != "temperature")
            if passage not in self._doubtful.passages
        ]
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
        if column.name not in self._spelt:
            in_order = sorted(self._stated.under(column), key=lambda stated: stated.passage)
            self._spelt[column.name] = {s.value: format_number(s.value) for s in in_order}
        spelt, own = self._spelt[column.name], format_number(amount.low)
        for *_, value in process.extract_iter(own, spelt, scorer=OSA.distance, score_cutoff=1):
            if _one_digit_apart(amount.low, value):
                yield _Guess("digit", "one digit differs", replace(amount, low=value, high=value))

    def _is_stated(self, amount: Amount, column: Column) -> bool:
        if amount.low == amount.high:
            return bool(self._near(amount.low, column))
        return bool(self._where(amount, column))

    def _is_unrounded(self, guess: _Guess, passage: int, column: Column) -> bool:
        """With nothing else for it, a purity of 99.99% is no reason to make 100 of 10."""
        stated = (s.value for s in self._near(guess.amount.low, column) if s.passage == passage)
        return any(math.isclose(value, guess.amount.low, rel_tol=1e-5) for value in stated)

    def _where(self, amount: Amount, column: Column) -> list[int]:
        lows, highs = (
            {s.passage for s in self._near(v, column)} for v in (amount.low, amount.high)
        )
        return sorted(lows & highs)

    def _near(self, value: float, column: Column) -> list[Stated]:
        margin = _ROUNDING * abs(value)
        if column.family == "temperature":
            margin = min(_ROUNDING_KELVIN, 4 * margin)
        return self._stated.between(value - margin, value + margin, column)


def is_checked(cell: Cell) -> bool:
    """Zero stands for "none was detected", and room temperature is no number."""
    amount = cell.value
    return (
        isinstance(amount, Amount)
        and amount.dimension is None
        and amount.shape != "room"
        and bool(amount.low or amount.high)
    )


def _unrepeated_values(rows: Sequence[Cells]) -> dict[str, set[Value]]:
    """By column, its values if no two rows share one. They are then results, not conditions."""
    values: dict[str, list[Value]] = defaultdict(list)
    for name, cell in chain.from_iterable(row.items() for row in rows):
        values[name] += [cell.value] if cell.value else []
    return {n: set(each) if len(set(each)) == len(each) else set() for n, each in values.items()}


def _rescaled(amount: Amount, column: Column) -> Iterator[_Guess]:
    def mapped(factor: float, offset: float = 0.0) -> Amount:
        low, high = sorted(end * factor + offset for end in (amount.low, amount.high))
        return replace(amount, low=low, high=high)

    yield _Guess("sign", "the sign differs", mapped(-1), by_unit=True)
    if column.family == "temperature":
        # It may have been written on the other scale, as -77 K in a column in °C.
        mirror = 2 * _KELVIN if column.unit == "K" else -2 * _KELVIN
        yield _Guess("sign", "the sign differs", mapped(-1, mirror), by_unit=True)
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
