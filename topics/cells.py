"""Reading a cell under its column."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from topics.amounts import ABOUT, LABEL, Amount, Scale, read_amount
from topics.names import Name, read_name
from topics.numbers import number_at
from topics.profile import Column
from topics.typography import plain

# Where a table comes from decides the unit of its bare numbers.
Origin = Literal["saved", "reply"]

_EMPTY = re.compile(
    r"""$ | [(\[]?(?: [-?/_.][-?/_.\s]* | \#?n/?a | n\.[ ]?[adrs]\.? | n/[dr] | nd | nr
      | none | null | nil | nan
      | un(?:known|specified|reported|available|determined|detected|stated|clear)
      | missing | empty | blank | no[ ](?:data|value|information|additives?|cofactor)
      | (?:not|none)[ _](?:explicitly[ ])?(?:\w+(?:ed|able)|given|shown|known|found|present)\b.*
    )\.?[)\]]? (?: [ ][(\[][^()\[\]]*[)\]] | \[[a-z]\] | [*†‡]+ | \^[a-z] )?""",
    re.VERBOSE | re.I,
)
# These are elements, though in another case they say that a cell is empty.
_ELEMENTS_LIKE_EMPTY = frozenset({"Na", "Nd"})
_RATIO_OPENING = re.compile(rf"{LABEL}(?:{ABOUT} ?)?\(?", re.I)
_RATIO_LINK = re.compile(r"(?: ?%)? ?(?:[:/]|to) ?")
_AFTER_RATIO = re.compile(r"(?: ?%)?(?:$|[.)*]$|[,;]? ?(?:[(\[]|(?!or\b|and\b)[^\W\d]))")
_SIMPLE_NUMBER = re.compile(r"-?[0-9]{1,15}(?:\.[0-9]{1,15})?")
_LONGEST_READ = 2000


@dataclass(frozen=True, slots=True)
class Ratio:
    parts: tuple[float, ...]


Value = Amount | Ratio | Name


@dataclass(frozen=True, slots=True)
class Cell:
    text: str
    value: Value | None
    """None if the cell is empty."""


EMPTY = Cell("", None)


def read_cell(text: str, column: Column, origin: Origin = "saved") -> Cell:
    """What `text` means in `column`. What is no number or ratio is kept as a name."""
    if not text:
        return EMPTY
    if len(text) > _LONGEST_READ:
        text = text.strip()
        return Cell(text, Name(text, "") if text else None)
    bare = column.reply_unit if origin == "reply" else column.unit
    return _read(text, column.kind, (column.unit, bare, column.family), column.allowed)


@lru_cache(maxsize=65536)
def _read(
    text: str, kind: str, units: tuple[str | None, str | None, str | None], allowed: tuple[str, ...]
) -> Cell:
    numeric = kind in ("quantity", "number")
    if numeric and units[0] == units[1] and _SIMPLE_NUMBER.fullmatch(text):  # Most cells are.
        return Cell(text, Amount("value", float(text), float(text)))
    clean = plain(text)
    if _EMPTY.fullmatch(clean):
        is_element = clean.partition(" ")[0] in _ELEMENTS_LIKE_EMPTY and not numeric
        if not is_element and clean.casefold() not in map(str.casefold, allowed):
            return Cell(text, None)
    value: Value | None = None
    if kind == "ratio":
        value = _read_ratio(clean)
    if numeric or (kind == "ratio" and not value):
        value = read_amount(clean, Scale(*units))
    return Cell(text, value or read_name(text))


def ratio_at(text: str, position: int) -> tuple[Ratio | None, int]:
    """The ratio that starts at `position`, and where it ends."""
    parts = []
    while (number := number_at(text, position)) and 0 <= number.value < 1e15:
        parts.append(number.value)
        link = _RATIO_LINK.match(text, number.end)
        if not link or not number_at(text, link.end()):
            return Ratio(tuple(parts)) if len(parts) > 1 and any(parts) else None, number.end
        position = link.end()
    return None, position


def _read_ratio(text: str) -> Ratio | None:
    opening = _RATIO_OPENING.match(text)
    ratio, end = ratio_at(text, opening.end() if opening else 0)
    return ratio if _AFTER_RATIO.match(text, end) else None


def as_reply(text: str, column: Column) -> str:
    """A gold cell as a model should write it: a bare number in the wiki's unit, with no comma."""
    value = read_cell(text, column).value
    if value is None:
        return ""
    if isinstance(value, Amount) and value.dimension is None:
        converted = read_amount(plain(text), Scale(column.reply_unit, column.unit, column.family))
        return str(converted)
    return " ".join(text.replace(",", " ").split())
