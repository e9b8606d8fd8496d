"""The numbers that a paper states with their unit: beside them, after their series, or above them.

Groundedness gives a bare number every unit of its page, so that it misses none. That is too
generous to tell 5 mM from 5 µM, which is what this is for.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from metrics.grounding.printed import unit_after, without_marks
from topics.amounts import Scale, unit_at
from topics.numbers import NUMBER, number_from
from topics.profile import Column
from topics.units import Unit, parse_unit, unit_or_opaque

_SERIES_LINK = re.compile(r" ?(?:[,/~-]|,? ?(?:and|or|to|vs\.?))? ?(?:~|about )?")
_UNIT_OPENING = re.compile(r"[(\[/,] ?| in ")
_HEADER_FACTOR = re.compile(r"[x×]? ?10\^(-?\d{1,2}) ?")


@dataclass(frozen=True, slots=True)
class Stated:
    """A number that a paper states with its unit, and the passage that does."""

    value: float
    """In the column's unit."""
    passage: int


class StatedNumbers:
    """The numbers that one paper states with their units."""

    def __init__(self, texts: Sequence[str]) -> None:
        """`texts` are those of a `PaperIndex`."""
        self._texts = texts
        self._by_scale: dict[Scale, list[tuple[float, Unit | None, int]]] = {}
        self._by_column: dict[str, list[Stated]] = {}

    def under(self, column: Column) -> list[Stated]:
        """Those that could stand in `column`. Without a unit of its own, those that have none."""
        if column.name not in self._by_column:
            self._by_column[column.name] = list(self._converted(column))
        return self._by_column[column.name]

    def _converted(self, column: Column) -> Iterator[Stated]:
        target = unit_or_opaque(column.unit, column.family) if column.unit else None
        # Reading units is the slow part, so all columns with a known one share a reading.
        own = column.unit and not parse_unit(column.unit)
        scale = Scale(column.unit, column.unit, column.family) if own else Scale(None, None)
        if scale not in self._by_scale:
            self._by_scale[scale] = list(_printed(self._texts, scale))
        for value, unit, passage in self._by_scale[scale]:
            if unit and target and unit.dimension == target.dimension:
                yield Stated(unit.convert(value, target), passage)
            elif not unit and not target:
                yield Stated(value, passage)


def _printed(texts: Sequence[str], scale: Scale) -> Iterator[tuple[float, Unit | None, int]]:
    headers: list[Unit | None] = []
    for number, text in enumerate(texts):
        cells = without_marks(text).split("|")
        if len(cells) == 1:
            headers = []
        elif any(units := [_header_unit(cell, scale) for cell in cells]):
            headers = units
        above = headers if len(headers) == len(cells) else [None] * len(cells)
        for cell, header in zip(cells, above, strict=True):
            yield from ((value, own or header, number) for value, own in _numbers(cell, scale))


def _header_unit(cell: str, scale: Scale) -> Unit | None:
    """As in c (mM) and Ka / 10^4 M^-1."""
    if NUMBER.match(cell.strip()):
        return None
    for opening in _UNIT_OPENING.finditer(cell):
        rest = re.split(r"[)\]]", cell[opening.end() :])[0]
        factor = _HEADER_FACTOR.match(rest)
        if unit := unit_at(rest, factor.end() if factor else 0, scale)[0]:
            return replace(unit, factor=unit.factor * 10.0 ** int(factor[1] if factor else 0))
    return None


def _numbers(text: str, scale: Scale) -> Iterator[tuple[float, Unit | None]]:
    """From the last to the first, since a series gives its unit at its end."""
    unit, following = None, len(text)
    for match in reversed(list(NUMBER.finditer(text))):
        number, before = number_from(match), text[match.start() - 1 : match.start()]
        if not number or before == "^" or (before.isalpha() and not match["sign"]):
            continue
        in_series = _SERIES_LINK.fullmatch(text, number.end, following)
        unit = unit_after(text, number.end, scale) or (unit if in_series else None)
        following = match.start()
        is_dash = before.isalnum() or " " in (match["sign"] or "")
        yield abs(number.value) if is_dash else number.value, unit
