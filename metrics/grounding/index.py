"""Finds a table's values in the paper, across units and notations, without a model."""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

from metrics.grounding.passages import Passage as Passage
from metrics.grounding.passages import find_apparatus, find_tables, header_length, split_passages
from metrics.grounding.printed import heading_units, joined_words, numbers_in
from topics.amounts import ROOM_TEMPERATURE, ROOM_TEMPERATURE_C, Amount
from topics.cells import Cell, read_cell
from topics.kinds.ratio import Ratio, ratio_at
from topics.names import Lexicon, read_name
from topics.numbers import significant_digits
from topics.profile import Column
from topics.typography import plain
from topics.units import Unit, known_unit, parse_unit, unit_or_opaque

_RATIO_START = re.compile(r"(?<![\d.:/])\d[\d.,]{0,9} ?[:/] ?\d")
# Gold and models round what they convert: 298 K is 25 °C.
_ROUNDING = 0.006
_ROUNDING_KELVIN = 0.2
_COUNTED_UP_TO = 20
"""Whole numbers up to this also number compounds, entries and steps."""
_CAPTION_PASSAGES = 2
_OFTEN = 10
TELLING_DIGITS = 3
"""A number with this many seldom equals another by chance."""


class Match(IntEnum):
    """How surely a passage prints a value."""

    BARE = 1
    """A number that could be it, with nothing in the passage or its table to say that it is."""
    LIKELY = 2
    """Rounded otherwise, or a telling number in a table that names no unit."""
    EXACT = 3
    """The very number, or what converting its unit makes of it."""


class _Reading(NamedTuple):
    """What a printed number could be in a column's unit."""

    value: float
    passage: int
    bare: bool
    factor: float = 1.0
    """What the printed number was multiplied by."""


class PaperIndex:
    """An index of the numbers and words in a paper's passages."""

    def __init__(self, pages: Sequence[str], lexicon: Lexicon) -> None:
        self.passages = split_passages(pages)
        texts = [plain(passage.text) for passage in self.passages]
        apparatus = find_apparatus(self.passages, texts, pages)
        self.texts = ["" if n in apparatus else text for n, text in enumerate(texts)]
        """What is searched of each passage: its `plain` text. A reference or address has none."""
        self._tables = {n: table for table in find_tables(self.passages, pages) for n in table}
        self._lexicon = lexicon
        self._by_unit: dict[tuple[str | None, str | None], list[_Reading]] = {}
        self._by_name: dict[str, list[int]] = {}
        self._by_amount: dict[tuple[float, float, str | None, str | None], dict[int, Match]] = {}

    def find(self, cell: Cell, column: Column) -> list[int]:
        """The numbers of the passages in which the cell's value may stand."""
        return sorted(self.matches(cell, column))

    def matches(self, cell: Cell, column: Column) -> dict[int, Match]:
        """Those passages, each with how surely it prints the value."""
        match cell.value:
            case None:
                found = []
            case Amount(shape="room"):
                found = sorted(self._room_temperature)
            case Amount(dimension=None, low=low, high=high):
                return self._with_amount(low, high, column)
            case Amount(dimension=str(dimension)) if other := column.other_unit(dimension):
                as_own = Column(name=column.name, kind=column.kind, unit=other)
                return self.matches(read_cell(cell.text, as_own), as_own)
            case Ratio(parts):
                found = [n for n, printed in self._ratios if _in_proportion(parts, printed.parts)]
            case _:
                found = self._with_name(cell)
        return dict.fromkeys(found, Match.EXACT)

    def _with_amount(self, low: float, high: float, column: Column) -> dict[int, Match]:
        """A condition that every row of a long table repeats is looked up once."""
        key = low, high, column.unit, column.family
        if (found := self._by_amount.get(key)) is None:
            lows = self._with_number(low, column)
            highs = lows if high == low else self._with_number(high, column)
            found = {n: min(lows[n], highs[n]) for n in sorted(lows) if n in highs}
            if len(found) >= _OFTEN:
                self._by_amount[key] = found
        return found.copy()

    def _with_name(self, cell: Cell) -> list[int]:
        text = cell.text[:200]
        if text not in self._by_name:
            names = [text, *self._lexicon.synonyms(read_name(text))]
            self._by_name[text] = sorted({n for name in names for n in self._with_words(name)})
        return self._by_name[text]

    def dimensions(self) -> list[set[str]]:
        """For each passage, those of its units: after a number, or in a table's heading."""
        found: list[set[str]] = [set() for _ in self.passages]
        for passage, unit in self._units:
            found[passage].add(unit.dimension)
        return found

    def header_of(self, passage: int) -> range:
        """The first lines of the table that a passage is a row of. Empty for a sentence."""
        table = self._tables.get(passage)
        if not table:
            return range(passage, passage)
        length = header_length(self.texts[table.start : table.stop])
        return range(table.start, min(passage, table.start + length))

    def quote(self, passage: int) -> str:
        """The whole passage, under its table's header if it has one."""
        return "\n".join(self.passages[n].text for n in (*self.header_of(passage), passage))

    def in_table(self, passage: int) -> bool:
        return passage in self._tables

    def has_words(self, name: str) -> bool:
        return any(True for _ in self._with_words(name))

    def _with_number(self, value: float, column: Column) -> dict[int, Match]:
        scale = column.unit, column.family if column.unit else None
        if scale not in self._by_unit:
            self._by_unit[scale] = sorted(self._readings(*scale))
        readings, is_temperature = self._by_unit[scale], column.family == "temperature"
        margin = _ROUNDING_KELVIN if is_temperature else _ROUNDING * abs(value)
        first = bisect_left(readings, (value - margin, 0))
        last = bisect_left(readings, (value + margin, len(self.passages)))
        found: dict[int, Match] = {}
        if is_temperature and is_room_temperature(value, column):
            found = dict.fromkeys(self._room_temperature, Match.EXACT)
        for reading in readings[first:last]:
            is_exact = is_temperature or _is_exactly(value, reading)
            if not reading.bare:
                match = Match.EXACT if is_exact else Match.LIKELY
            elif is_exact and reading.factor == 1 and self.in_table(reading.passage):
                match = Match.LIKELY if significant_digits(value) >= TELLING_DIGITS else Match.BARE
            elif is_exact or self.in_table(reading.passage):
                match = Match.BARE
            else:
                continue
            found[reading.passage] = max(match, found.get(reading.passage, match))
        return found

    def _readings(self, spelling: str | None, family: str | None) -> Iterator[_Reading]:
        """What each printed number could be in the unit that is spelt so."""
        if not spelling:
            for value, unit, passage in self._numbers:
                counts = value.is_integer() and 0 <= value <= _COUNTED_UP_TO
                yield _Reading(value, passage, counts if unit is None else unit != known_unit("%"))
            return
        target = unit_or_opaque(spelling, family)
        on_page, in_passage = defaultdict[int, set[Unit]](set), defaultdict[int, set[Unit]](set)
        spelt = re.compile(rf"(?<![^\W\d]){re.escape(plain(spelling))}(?![^\W\d])", re.I)
        unknown = () if parse_unit(spelling, family) else self.texts
        own = [(n, target) for n, text in enumerate(unknown) if spelt.search(text)]
        for passage, unit in (*self._units, *own):
            if unit.dimension == target.dimension:
                on_page[self.passages[passage].page].add(unit)
                in_passage[passage].add(unit)
        for value, printed, passage in self._numbers:
            if printed is None:
                # It may stand in a series or a table, or have its unit elsewhere on the page.
                near = {unit for n in self._context(passage) for unit in in_passage.get(n, ())}
                for unit in {target, *near, *on_page[self.passages[passage].page]}:
                    yield _reading(value, unit, target, passage, bare=unit not in near)
            elif printed.dimension == target.dimension:
                yield _reading(value, printed, target, passage, bare=False)

    def _context(self, passage: int) -> list[int]:
        """Where its numbers' units may stand: in itself, or in its table's header or caption."""
        return [passage, *self._headings.get(self._tables.get(passage, range(0)), ())]

    @cached_property
    def _headings(self) -> dict[range, range]:
        return {
            table: range(max(table.start - _CAPTION_PASSAGES, 0), self.header_of(table[-1]).stop)
            for table in set(self._tables.values())
        }

    @cached_property
    def _room_temperature(self) -> set[int]:
        return {n for n, text in enumerate(self.texts) if ROOM_TEMPERATURE.search(text)}

    @cached_property
    def _ratios(self) -> list[tuple[int, Ratio]]:
        starts = (
            (n, text, m.start())
            for n, text in enumerate(self.texts)
            for m in _RATIO_START.finditer(text)
        )
        return [(n, ratio) for n, text, start in starts if (ratio := ratio_at(text, start)[0])]

    @cached_property
    def _numbers(self) -> list[tuple[float, Unit | None, int]]:
        return [(*number, n) for n, text in enumerate(self.texts) for number in numbers_in(text)]

    @cached_property
    def _units(self) -> list[tuple[int, Unit]]:
        units = [(passage, unit) for _, unit, passage in self._numbers if unit]
        return units + [(n, u) for n, text in enumerate(self.texts) for u in heading_units(text)]

    def _with_words(self, name: str) -> Iterator[int]:
        """Passages with the same letters and digits, starting and ending where words do."""
        wanted, formula = _sought(name)
        for n, (joined, edges) in enumerate(self._joined_words if wanted else ()):
            start = joined.find(wanted)
            while start >= 0 and not (start in edges and start + len(wanted) in edges):
                start = joined.find(wanted, start + 1)
            if start >= 0 and (not formula or formula in self.texts[n]):
                yield n

    @cached_property
    def _joined_words(self) -> list[tuple[str, frozenset[int]]]:
        return list(map(joined_words, self.texts))


def _reading(value: float, unit: Unit, target: Unit, passage: int, *, bare: bool) -> _Reading:
    return _Reading(unit.convert(value, target), passage, bare, unit.factor / target.factor)


def is_room_temperature(value: float, column: Column) -> bool:
    celsius, unit = known_unit("°C"), unit_or_opaque(column.unit or "°C", column.family)
    low, high = (celsius.convert(end, unit) for end in ROOM_TEMPERATURE_C)
    return low - _ROUNDING_KELVIN <= value <= high + _ROUNDING_KELVIN


def _is_exactly(value: float, reading: _Reading) -> bool:
    """A conversion by more than a power of ten has to be rounded."""
    power = math.log10(reading.factor)
    digits = 6 if math.isclose(power, round(power), abs_tol=1e-9) else significant_digits(value)
    return math.isclose(float(f"{reading.value:.{max(digits - 1, 0)}e}"), value, rel_tol=1e-5)


@lru_cache(maxsize=1024)
def _sought(name: str) -> tuple[str, str]:
    """A name's letters and digits, and the name itself if it is a formula."""
    text = plain(name)
    # In a formula the case counts: Co is not found in "CO", nor In in "in".
    return joined_words(text)[0], text if read_name(name).formula_case == text else ""


def _in_proportion(a: Sequence[float], b: Sequence[float]) -> bool:
    shares = zip(a, b, strict=False)
    return len(a) == len(b) and all(
        abs(x / sum(a) - y / sum(b)) <= _ROUNDING * x / sum(a) for x, y in shares
    )
