"""The numbers that a paper states with their unit: beside them, or in their series or table.

Groundedness gives a bare number every unit of its page, so that it misses none. That is too
generous to tell 5 mM from 5 µM, which is what this is for.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

from metrics.grounding.printed import is_exponent, unit_after, without_marks
from topics.amounts import Scale, unit_at
from topics.numbers import NUMBER, number_from
from topics.profile import Column
from topics.units import Unit, parse_unit, unit_or_opaque

_VALUE = attrgetter("value")
_DIGIT = re.compile(r"\d")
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
        """Those that could stand in `column`, by size. If it has no unit, those that have none."""
        if column.name not in self._by_column:
            self._by_column[column.name] = sorted(self._converted(column), key=_VALUE)
        return self._by_column[column.name]

    def between(self, low: float, high: float, column: Column) -> list[Stated]:
        stated = self.under(column)
        return stated[bisect_left(stated, low, key=_VALUE) : bisect_right(stated, high, key=_VALUE)]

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
        if "|" not in text and not _DIGIT.search(text):  # Most sentences.
            headers = []
            continue
        cells, of_row = without_marks(text).split("|"), None
        if len(cells) == 1:
            headers = []
        elif any(units := [_header_unit(cell, scale) for cell in cells]):
            # A table may have a row for each quantity, and a column for each sample.
            label = next(n for n, cell in enumerate(cells) if cell.strip())
            rest = [cell.strip() for cell in cells[label + 1 :] if cell.strip()]
            has_values = 2 * sum(bool(NUMBER.match(cell)) for cell in rest) > len(rest)
            if units[label] and has_values and not any(units[label + 1 :]):
                of_row = units[label]
            else:
                headers = units
        above = headers if len(headers) == len(cells) else [None] * len(cells)
        for cell, header in zip(cells, above, strict=True):
            unit = header or of_row
            yield from (
                (value, own or unit, number) for value, own in numbers_with_units(cell, scale)
            )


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


def numbers_with_units(text: str, scale: Scale) -> Iterator[tuple[float, Unit | None]]:
    """From the last to the first, since a series gives its unit at its end."""
    unit, following = None, len(text)
    for match in reversed(list(NUMBER.finditer(text))):
        number, before = number_from(match), text[match.start() - 1 : match.start()]
        if not number or before == "^" or (before.isalpha() and not match["sign"]):
            continue
        in_series = _SERIES_LINK.fullmatch(text, number.end, following)
        own = unit_after(text, number.end, scale) or _subscripted_unit(text, number.end, scale)
        if is_exponent(before, number.value, own):
            continue
        unit = own or (unit if in_series else None)
        following = match.start()
        is_dash = before.isalnum() or " " in (match["sign"] or "")
        yield abs(number.value) if is_dash else number.value, unit


def _subscripted_unit(text: str, position: int, scale: Scale) -> Unit | None:
    """A column's own unit, with a subscript that is written inline, such as the load of HV0.1."""
    if scale.target and re.match(rf" ?{re.escape(scale.target)}\d", text[position : position + 40]):
        return unit_or_opaque(scale.target, scale.family)
    return None
