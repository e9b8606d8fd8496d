"""Finds a table's values in the paper, across units and notations, without a model."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from metrics.printed import heading_units, joined_words, numbers_in
from topics.amounts import ROOM_TEMPERATURE, ROOM_TEMPERATURE_C, Amount
from topics.cells import Cell
from topics.kinds.ratio import Ratio, ratio_at
from topics.names import Lexicon, read_name
from topics.profile import Column
from topics.typography import plain
from topics.units import Unit, known_unit, unit_or_opaque

_PASSAGE = re.compile(r"\S.*?(?:(?<!\bFig)(?<!\bca)(?<!\bvs)(?<!\bal)[.!?](?= +[A-Z])|$)", re.M)
_RATIO_START = re.compile(r"(?<![\d.:/])\d[\d.,]{0,9} ?[:/] ?\d")
# Gold and models round what they convert: 298 K is 25 °C.
_ROUNDING = 0.006
_ROUNDING_KELVIN = 0.2


@dataclass(frozen=True, slots=True)
class Passage:
    """A sentence or a table's row."""

    page: int
    """From 1."""
    start: int
    end: int
    """The span in that page's text."""
    text: str


def split_passages(pages: Sequence[str]) -> list[Passage]:
    return [
        Passage(page, match.start(), match.end(), match[0])
        for page, text in enumerate(pages, 1)
        for match in _PASSAGE.finditer(text)
    ]


class PaperIndex:
    def __init__(self, pages: Sequence[str], lexicon: Lexicon) -> None:
        self.passages = split_passages(pages)
        self._plain = [plain(passage.text) for passage in self.passages]
        self._lexicon = lexicon
        self._by_unit: dict[tuple[str | None, str | None], list[tuple[float, int]]] = {}
        self._by_name: dict[str, list[int]] = {}

    def find(self, cell: Cell, column: Column) -> list[int]:
        """The numbers of the passages in which the cell's value stands."""
        match cell.value:
            case None:
                return []
            case Amount(shape="room"):
                return sorted(self._room_temperature)
            case Amount(dimension=None, low=low, high=high):
                found = self._with_number(low, column)
                return sorted(found if low == high else found & self._with_number(high, column))
            case Ratio(parts):
                return [n for n, printed in self._ratios if _in_proportion(parts, printed.parts)]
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
        lines, top = self.passages, passage
        while top > 0 and " | " in lines[top].text and " | " in lines[top - 1].text:
            top -= 1
        return range(top, min(passage, top + 2))

    def has_words(self, name: str) -> bool:
        return any(True for _ in self._with_words(name))

    def _with_number(self, value: float, column: Column) -> set[int]:
        scale = column.unit, column.family if column.unit else None
        if scale not in self._by_unit:
            self._by_unit[scale] = sorted(self._readings(*scale))
        readings = self._by_unit[scale]
        margin = _ROUNDING_KELVIN if column.family == "temperature" else _ROUNDING * abs(value)
        first = bisect_left(readings, (value - margin, 0))
        last = bisect_left(readings, (value + margin, len(self.passages)))
        return {passage for _, passage in readings[first:last]}

    def _readings(self, spelling: str | None, family: str | None) -> Iterator[tuple[float, int]]:
        """What each printed number could be in the unit that is spelt so."""
        if not spelling:
            yield from ((value, passage) for value, _, passage in self._numbers)
            return
        target = unit_or_opaque(spelling, family)
        if family == "temperature":
            for celsius in ROOM_TEMPERATURE_C:
                value = known_unit("°C").convert(celsius, target)
                yield from ((value, passage) for passage in self._room_temperature)
        # A bare number may stand in a series or a table whose unit is elsewhere on the page.
        implied = {
            page: [unit for unit in units if unit.dimension == target.dimension]
            for page, units in self._units_by_page.items()
        }
        for value, unit, passage in self._numbers:
            if unit is None:
                yield value, passage
                for each in implied.get(self.passages[passage].page, ()):
                    yield each.convert(value, target), passage
            elif unit.dimension == target.dimension:
                yield unit.convert(value, target), passage

    @cached_property
    def _room_temperature(self) -> set[int]:
        return {n for n, text in enumerate(self._plain) if ROOM_TEMPERATURE.search(text)}

    @cached_property
    def _ratios(self) -> list[tuple[int, Ratio]]:
        starts = (
            (n, text, m.start())
            for n, text in enumerate(self._plain)
            for m in _RATIO_START.finditer(text)
        )
        return [(n, ratio) for n, text, start in starts if (ratio := ratio_at(text, start)[0])]

    @cached_property
    def _numbers(self) -> list[tuple[float, Unit | None, int]]:
        return [(*number, n) for n, text in enumerate(self._plain) for number in numbers_in(text)]

    @cached_property
    def _units_by_page(self) -> dict[int, set[Unit]]:
        units: dict[int, set[Unit]] = defaultdict(set)
        for passage, unit in self._units:
            units[self.passages[passage].page].add(unit)
        return units

    @cached_property
    def _units(self) -> list[tuple[int, Unit]]:
        units = [(passage, unit) for _, unit, passage in self._numbers if unit]
        return units + [(n, u) for n, text in enumerate(self._plain) for u in heading_units(text)]

    def _with_words(self, name: str) -> Iterator[int]:
        """Passages with the same letters and digits, starting and ending where words do."""
        wanted, formula = _sought(name)
        for n, (joined, edges) in enumerate(self._joined_words if wanted else ()):
            start = joined.find(wanted)
            while start >= 0 and not (start in edges and start + len(wanted) in edges):
                start = joined.find(wanted, start + 1)
            if start >= 0 and (not formula or formula in self._plain[n]):
                yield n

    @cached_property
    def _joined_words(self) -> list[tuple[str, frozenset[int]]]:
        return list(map(joined_words, self._plain))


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
