"""Every place in a paper that may print a value, judged by that value alone."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from chemprompt.review.locating.numbers import PrintedNumber
from chemprompt.review.locating.printed_files import PrintedFile
from chemprompt.review.locating.runs import PrintedPage, Run
from metrics.grounding.index import TELLING_DIGITS
from topics.amounts import ROOM_TEMPERATURE, ROOM_TEMPERATURE_C, Amount
from topics.cells import read_cell
from topics.kinds.ratio import Ratio, ratio_at
from topics.names import Lexicon, read_name
from topics.numbers import NUMBER, number_from, significant_digits
from topics.profile import Column
from topics.typography import plain
from topics.units import Unit, known_unit, unit_or_opaque

STATED, NAMED, ROUNDED, BARE = 3.0, 2.5, 1.5, 0.8
"""What a match is worth: with its unit, by its words, rounded otherwise, or as a number alone."""
ROUNDING, ROUNDING_KELVIN = 0.006, 0.2
_IN_REFERENCES = 2.5
_MOST_MATCHES = 300
_RATIO_START = re.compile(r"(?<![\d.:/])\d[\d.,]{0,9} ?[:/] ?\d")
_WORD = re.compile(r"[^\W\d_]+|\d+")


@dataclass(frozen=True, slots=True)
class Match:
    """A span that may print a value. Files and pages count from 0."""

    file: int
    page: int
    start: int
    end: int
    worth: float
    heading: str = ""


@dataclass(frozen=True, slots=True)
class Quantity:
    """A printed number in some unit, with its place."""

    value: float
    file: int
    page: int
    number: PrintedNumber

    def match(self, worth: float) -> Match:
        number = self.number
        return Match(self.file, self.page, number.start, number.end, worth, number.heading)


class PrintedPaper:
    """A paper with its supplements, ready to be searched for values."""

    def __init__(self, files: Sequence[PrintedFile], lexicon: Lexicon) -> None:
        self.files, self._lexicon = files, lexicon
        self.matches = lru_cache(8192)(self._matches)
        self.stated = lru_cache(None)(self._stated)

    def page(self, match: Match) -> PrintedPage:
        return self.files[match.file].pages[match.page]

    def run(self, match: Match) -> Run:
        return self.page(match).run_at(match.start)

    def in_references(self, match: Match) -> bool:
        return self.files[match.file].in_references(match.page, match.start)

    @cached_property
    def numbers(self) -> list[Quantity]:
        """In rising order, whatever their units."""
        found = (
            Quantity(number.value, file, page, number)
            for file, printed in enumerate(self.files)
            for page, number in printed.all_numbers()
        )
        return sorted(found, key=_value)

    def search(self, words: str) -> list[Match]:
        """As a reader's find: any case, and any part of a word."""
        parts = [re.escape(part) for part in plain(words).split()]
        return list(self._found(re.compile(r"[\s|]*".join(parts), re.I))) if parts else []

    def _stated(self, target: Unit) -> list[Quantity]:
        """The numbers whose unit measures what `target` does, in that unit and rising order."""
        units = {n.number.unit for n in self.numbers} - {""}
        read = {spelling: unit_or_opaque(spelling) for spelling in units}
        alike = {name: unit for name, unit in read.items() if unit.dimension == target.dimension}
        converted = (
            replace(each, value=unit.convert(each.value, target))
            for each in self.numbers
            if (unit := alike.get(each.number.unit))
        )
        return sorted(converted, key=_value)

    def _matches(self, text: str, column: Column) -> list[Match]:
        """Of a cell as it is shown, the best first."""
        match value := read_cell(text, column, "reply").value:
            case None:
                return []
            case Amount(dimension=None):
                found = [*self._amount(value, text, column)]
            case Ratio():
                found = [*self._ratio(value)]
            case _:
                names = dict.fromkeys((text, *self._lexicon.synonyms(read_name(text[:200]))))
                found = [match for name in names for match in self._name(name[:200])]
        best: dict[tuple[int, int, int], Match] = {}
        for each in sorted(found, key=lambda each: each.worth):
            if self.in_references(each):
                each = replace(each, worth=each.worth - _IN_REFERENCES)
            best[each.file, each.page, each.start] = each
        ranked = sorted(best.values(), key=lambda each: -each.worth)
        return ranked[:_MOST_MATCHES]

    def _amount(self, amount: Amount, text: str, column: Column) -> Iterator[Match]:
        if column.family == "temperature" and _is_room_temperature(amount, column):
            yield from self._found(ROOM_TEMPERATURE)
        if amount.shape == "room":
            return
        typed = [abs(n.value) for m in NUMBER.finditer(plain(text)) if (n := number_from(m))]
        if amount.shape != "range":
            bare = {amount.low, *(math.copysign(value, amount.low) for value in typed[:1])}
            yield from self._number(amount.low, bare, column)
            return
        highs = list(self._number(amount.high, {amount.high, *typed[-1:]}, column))
        for low in self._number(amount.low, {amount.low, *typed[:1]}, column):
            for high in highs:
                if (low.file, low.page) == (high.file, high.page) and abs(high.start - low.end) < 6:
                    yield replace(low, end=high.end, worth=max(low.worth, high.worth))

    def _number(self, value: float, bare: set[float], column: Column) -> Iterator[Match]:
        """`bare` is what it would be printed as without a unit."""
        if column.unit:
            target = unit_or_opaque(column.unit, column.family)
            for each in within(self.stated(target), value, margin_of(value, column)):
                digits = significant_digits(value) - 1
                is_converted = unit_or_opaque(each.number.unit) != target
                printed = float(f"{each.value:.{max(digits, 0)}e}") if is_converted else each.value
                is_exact = column.family == "temperature" or math.isclose(printed, value)
                yield each.match(STATED if is_exact else ROUNDED)
        for plain_value in bare:
            telling = significant_digits(plain_value) >= TELLING_DIGITS
            for each in within(self.numbers, plain_value, 1e-9 * abs(plain_value)):
                unit = each.number.unit
                if not unit or (unit == "%" and not column.unit):
                    yield each.match(BARE + (0.9 if column.unit else 1.4) * telling)
                elif each.number.unit_is_far:
                    yield each.match(BARE / 2)

    def _ratio(self, ratio: Ratio) -> Iterator[Match]:
        for match in self._found(_RATIO_START):
            printed, end = ratio_at(self.page(match).text, match.start)
            if printed and len(printed.parts) == len(ratio.parts):
                shares = zip(printed.parts, ratio.parts, strict=True)
                whole, own = sum(printed.parts), sum(ratio.parts)
                if all(math.isclose(a * own, b * whole, rel_tol=ROUNDING) for a, b in shares):
                    yield replace(match, end=end)

    def _name(self, name: str) -> Iterator[Match]:
        """The same letters and digits, whatever brackets, dashes or line ends stand between."""
        text = plain(name)
        if not (words := _WORD.findall(text)):
            return
        # In a formula the case counts: Co is not found in "CO".
        flags = re.NOFLAG if read_name(name).formula_case == text else re.I
        spelt = (r"(?:-\s)?".join(map(re.escape, word)) for word in words)
        body = r"(?:[^\w|]|_){0,3}".join(spelt) + (r"[)\]]?" if text[-1] in ")]" else "")
        yield from self._found(re.compile(rf"(?<![^\W_]){body}(?![^\W_])", flags))

    def _found(self, pattern: re.Pattern[str]) -> Iterator[Match]:
        for file, printed in enumerate(self.files):
            for number, page in enumerate(printed.pages):
                for found in pattern.finditer(page.text):
                    yield Match(file, number, found.start(), found.end(), NAMED)


def margin_of(value: float, column: Column) -> float:
    """How far a printed number may be from a cell's and still be its source."""
    return ROUNDING_KELVIN if column.family == "temperature" else ROUNDING * abs(value)


def within(rising: Sequence[Quantity], value: float, margin: float) -> Sequence[Quantity]:
    first = bisect_left(rising, value - margin, key=_value)
    return rising[first : bisect_right(rising, value + margin, key=_value)]


def _value(quantity: Quantity) -> float:
    return quantity.value


def _is_room_temperature(amount: Amount, column: Column) -> bool:
    unit = unit_or_opaque(column.unit or "°C", column.family)
    low, high = (known_unit("°C").convert(end, unit) for end in ROOM_TEMPERATURE_C)
    return low - ROUNDING_KELVIN <= amount.low and amount.high <= high + ROUNDING_KELVIN
