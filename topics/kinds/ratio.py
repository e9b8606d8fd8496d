"""A proportion, such as 4:1. A cell that holds a single number is read as that."""

import re
from dataclasses import dataclass

from topics.amounts import ABOUT, LABEL, Scale, read_amount
from topics.kinds import Kind
from topics.numbers import number_at
from topics.values import ComparedColumn, Mistake, Terms, Value

_OPENING = re.compile(rf"{LABEL}(?:{ABOUT} ?)?\(?", re.I)
_LINK = re.compile(r"(?: ?%)? ?(?:[:/]|to) ?")
_AFTER = re.compile(r"(?: ?%)?(?:$|[.)*]$|[,;]? ?(?:[(\[]|(?!or\b|and\b)[^\W\d]))")


@dataclass(frozen=True, slots=True)
class Ratio(Value):
    """A proportion, by its parts."""

    noun = "a ratio"

    parts: tuple[float, ...]

    def agrees(self, other: "Ratio", column: ComparedColumn, terms: Terms) -> bool:
        if len(self.parts) != len(other.parts):
            return False
        # Against the largest part, since shares of the sum would make 9:1 and 8:1 look alike.
        largest, margins = self.parts.index(max(self.parts)), terms.margins(column)
        return other.parts[largest] > 0 and all(
            margins.allow(x / self.parts[largest], y / other.parts[largest])
            for x, y in zip(self.parts, other.parts, strict=True)
        )

    def mistake(self, other: "Ratio", column: ComparedColumn, terms: Terms) -> Mistake:
        is_reversed = self.agrees(Ratio(other.parts[::-1]), column, terms)
        return Mistake("the parts are reversed" if is_reversed else "another proportion")


def ratio_at(text: str, position: int) -> tuple[Ratio | None, int]:
    """The ratio that starts at `position`, and where it ends."""
    parts = []
    while (number := number_at(text, position)) and 0 <= number.value < 1e15:
        parts.append(number.value)
        link = _LINK.match(text, number.end)
        if not link or not number_at(text, link.end()):
            return Ratio(tuple(parts)) if len(parts) > 1 and any(parts) else None, number.end
        position = link.end()
    return None, position


def _read(text: str, scale: Scale) -> Value | None:
    opening = _OPENING.match(text)
    ratio, end = ratio_at(text, opening.end() if opening else 0)
    return ratio if ratio and _AFTER.match(text, end) else read_amount(text, scale)


KIND = Kind("a ratio such as 2:1", _read, in_figures=True)
