"""Reading a cell under its column."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from topics.amounts import Amount, Scale, read_amount
from topics.footnotes import without_footnotes
from topics.kinds import load_kind
from topics.names import Name, read_name
from topics.profile import Column
from topics.typography import plain
from topics.values import Value

# Where a table comes from decides the unit of its bare numbers.
Origin = Literal["saved", "reply"]

_EMPTY = re.compile(
    r"""$ | [(\[]?(?: [-?/_.][-?/_.\s]* | \#?n/?a | n\.[ ]?[adrs]\.? | n/[dr] | nd | nr
      | none | null | nil | nan
      | un(?:known|specified|reported|available|determined|detected|stated|clear)
      | missing | empty | blank | no[ ](?:data|value|information|additives?|cofactor)
      | (?:not|none)[ _](?:explicitly[ ])?(?:\w+(?:ed|able)|given|shown|known|found|present)\b.*
    )\.?[)\]]? (?: [ ][(\[][^()\[\]]*[)\]] | \[[a-z]\] | \*+ | \^\d[\d,-]* )?""",
    re.VERBOSE | re.I,
)
# These are elements, though in another case they say that a cell is empty.
_ELEMENTS_LIKE_EMPTY = frozenset({"Na", "Nd"})
_SIMPLE_NUMBER = re.compile(r"-?[0-9]{1,15}(?:\.[0-9]{1,15})?")
_LONGEST_READ = 2000


@dataclass(frozen=True, slots=True)
class Cell:
    """A cell's text, and the value that is read from it."""

    text: str
    value: Value | None
    """None if the cell is empty."""
    source: str | None = None
    """The related column that it was written in, if it has been converted from one."""


EMPTY = Cell("", None)


def read_cell(text: str, column: Column, origin: Origin = "saved") -> Cell:
    """What `text` means in `column`. What its kind cannot read is kept as a name."""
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
    numeric = load_kind(kind).numeric
    if numeric and units[0] == units[1] and _SIMPLE_NUMBER.fullmatch(text):  # Most cells are.
        return Cell(text, Amount("value", float(text), float(text)))
    clean = without_footnotes(plain(text))
    if _EMPTY.fullmatch(clean):
        is_element = clean.partition(" ")[0] in _ELEMENTS_LIKE_EMPTY and not numeric
        if not is_element and clean.casefold() not in map(str.casefold, allowed):
            return Cell(text, None)
    return Cell(text, load_kind(kind).read(clean, Scale(*units)) or read_name(text))


def as_reply(text: str, column: Column) -> str:
    """A gold cell as a model should write it: a bare number in the wiki's unit, with no comma."""
    value = read_cell(text, column).value
    if value is None:
        return ""
    if isinstance(value, Amount) and value.dimension is None:
        converted = read_amount(plain(text), Scale(column.reply_unit, column.unit, column.family))
        return str(converted)
    return " ".join(text.replace(",", " ").split())
