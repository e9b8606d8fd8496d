"""Reading a cell under its column."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from topics.amounts import Amount, Scale, read_amount
from topics.names import Name, read_name
from topics.profile import Column
from topics.typography import plain

# Where a table comes from decides the unit of its bare numbers.
Origin = Literal["saved", "reply"]

_EMPTY = re.compile(
    r"""[(\[]?(?: [-?/_.\s]* | n/?a | n\.[ ]?[adrs]\.? | n/[dr] | nd | nr | none | null | nil | nan
      | unknown | unspecified | unreported | unavailable | missing | empty | blank
      | no[ ](?:data|value|information)
      | (?:not|none)[ ](?:explicitly[ ])?(?:reported|stated|given|specified|available|applicable
          |determined|detected|measured|mentioned|provided|found|known|used)\b[^\d]* )\.?[)\]]?""",
    re.VERBOSE | re.I,
)
# These are elements, though in another case they say that a cell is empty.
_ELEMENTS_LIKE_EMPTY = frozenset({"Na", "Nd"})
_PART = r"\d*[.,]?\d+"
_RATIO = re.compile(
    rf"(?:~|ca\.? |about )?(?P<parts>{_PART}%?(?: ?(?:[:/]|to) ?{_PART}%?)+)"
    r"(?:$|,? ?[(\[]|,? [^\W\d])"
)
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
    clean = plain(text)
    numeric = kind in ("quantity", "number")
    if _EMPTY.fullmatch(clean):
        is_element = clean in _ELEMENTS_LIKE_EMPTY and not numeric
        if not is_element and clean.casefold() not in map(str.casefold, allowed):
            return Cell(text, None)
    value: Value | None = None
    if kind == "ratio":
        value = _read_ratio(clean)
    if numeric or (kind == "ratio" and not value):
        value = read_amount(clean, Scale(*units))
    return Cell(text, value or read_name(text))


def _read_ratio(text: str) -> Ratio | None:
    match = _RATIO.match(text)
    if not match:
        return None
    parts = tuple(float(part.replace(",", ".")) for part in re.findall(_PART, match["parts"]))
    return Ratio(parts) if 0 < sum(parts) < 1e15 else None


def as_reply(text: str, column: Column) -> str:
    """A gold cell as a model should write it: a bare number in the wiki's unit, with no comma."""
    value = read_cell(text, column).value
    if value is None:
        return ""
    if isinstance(value, Amount) and value.dimension is None:
        converted = read_amount(plain(text), Scale(column.reply_unit, column.unit, column.family))
        return str(converted)
    return " ".join(text.replace(",", " ").split())
