"""What Semantic MediaWiki stores of a row template's parameters, and why it loses the rest."""

import html
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from topics.amounts import Amount, Scale, read_amount
from topics.profile import Column, Profile
from topics.typography import plain

StoredValue = float | str | bool

# PHP's is_numeric.
_PLAIN_NUMBER = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?", re.ASCII)
_NUMBER = re.compile(r"([-+]?(?:[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?|\.[0-9]+))\s*([eE][-+]?[0-9]+)?")
_SPACES = re.compile(" |&nbsp;|&#160;|&thinsp;")
_FULL_WIDTH = str.maketrans("[]", "［］")
_ILLEGAL_IN_A_TITLE = re.compile(
    r"[<>\[\]{}|\x00-\x1f\x7f\ufffd]|%[0-9A-Fa-f]{2}|&\w+;|~~~|(?:^|/)\.\.?(?:/|$)|^:"
)
_LONGEST_TITLE = 255
_TRUTH = dict.fromkeys(("true", "t", "yes", "y", "1"), True) | dict.fromkeys(
    ("false", "f", "no", "n", "0"), False
)


class Cause(StrEnum):
    """The step of the import at which a cell is lost."""

    OTHER_TYPE = "other type"
    UNKNOWN_COLUMN = "unknown column"
    LOOKUP = "molecule lookup"
    SYNTAX = "template syntax"
    ENDS_IMPORT = "ends the import"
    PLACEHOLDERS = "placeholder list"
    NOT_ALLOWED = "not allowed"
    NOT_A_NUMBER = "not a number"
    UNIT = "undeclared unit"
    TITLE = "illegal title"
    RECORD = "semicolon"


@dataclass(frozen=True, slots=True)
class Loss:
    """Why a cell is not stored as it was written."""

    cause: Cause
    reason: str


_ENDS_IMPORT = Loss(
    Cause.ENDS_IMPORT,
    "anything but a plain number or an empty cell in this column ends the whole import",
)


def is_plain_number(text: str) -> bool:
    return _PLAIN_NUMBER.fullmatch(text) is not None


def is_true(text: str) -> bool:
    return _TRUTH.get(text.lower(), False)


def store(text: str, column: Column) -> StoredValue | Loss:
    """What a query returns of a filled parameter. A number is in the property's main unit."""
    if column.ends_import and not is_plain_number(text):
        return _ENDS_IMPORT
    if column.placeholders and text not in column.placeholders:
        listed = ", ".join(column.placeholders)
        return Loss(Cause.PLACEHOLDERS, f"the wiki allows only {listed}, which no reply can mend")
    if column.allowed and not column.placeholders and text not in column.allowed:
        return Loss(Cause.NOT_ALLOWED, f"the wiki allows only {', '.join(column.allowed)}")
    if "__" in column.name and ";" in text:  # It feeds a Record, as "value; context".
        return Loss(Cause.RECORD, "a semicolon splits a value of this column")
    match column.stored_as:
        case "number" | "quantity":
            return _number(text, column)
        case "molecule":
            return _page(text.translate(_FULL_WIDTH))
        case "page":
            return _page(text.lstrip(" [").rstrip(" ]"))
        case "boolean":
            return _TRUTH.get(text.lower(), Loss(Cause.NOT_ALLOWED, "the wiki takes Yes or No"))
    return text


def stored_values(parameters: Mapping[str, str], profile: Profile) -> dict[str, StoredValue]:
    """What queries return of one saved row, under the topic's columns. Lost cells are left out.

    >>> from topics.resolve import resolve, topic_layers
    >>> topic = "Photocatalytic_CO2_conversion"
    >>> profile = resolve(topic, topic_layers(topic, None)).profile
    >>> stored_values({"cat conc": "5 mM", "irr time": "30 min"}, profile)
    {'cat conc': 5000.0}
    """
    stored = {
        name: store(text, profile.by_name[name])
        for name, text in parameters.items()
        if text and name in profile.by_name
    }
    return {name: value for name, value in stored.items() if not isinstance(value, Loss)}


def as_cell(value: StoredValue, column: Column) -> str:
    """A stored value as a reply would write it, so that it can be read and scored like one."""
    if isinstance(value, float):
        return f"{value * _factor('', column):.12g}"
    return str(value).replace("［", "[").replace("］", "]")


def stored_unit(column: Column) -> str | None:
    """That of a stored number. It is a bare number's, unless the template applies a factor."""
    if _factor("", column) == 1:
        return column.wiki_unit
    return next((unit for unit, factor in column.wiki_factors if factor == 1), None)


def is_storable(text: str, column: Column) -> bool:
    return not isinstance(store(text, column), Loss)


def _number(text: str, column: Column) -> float | Loss:
    """Whatever stands before the first number is taken for its unit, or else all that follows."""
    text = _SPACES.sub("", text)
    found = _NUMBER.search(text)
    number = float(found[1].replace(",", "") + (found[2] or "")) if found else math.inf
    declared = (column.wiki_accepts or ()) if column.stored_as == "quantity" else ()
    if found and math.isfinite(number):
        unit = _unit_key(text[: found.start()] or text[found.end() :])
        if not unit:
            # A template's own factor applies only to what PHP takes for a number.
            return _rounded(number / _factor("", column)) if is_plain_number(text) else number
        for spelling in declared:
            if _unit_key(spelling) == unit:
                return _rounded(number / _factor(spelling, column))
        if not found.start() and re.match(r"[^\W\d]|[%°℃]", unit) and not re.match(r"x\d", unit):
            takes = f"only the units {', '.join(declared)}" if declared else "no unit"
            return Loss(Cause.UNIT, f"the wiki takes {takes} in this column")
    return Loss(
        Cause.NOT_A_NUMBER,
        "the wiki takes one number such as -1.2e4, with no range, bound, ± or words",
    )


def _unit_key(unit: str) -> str:
    return unit.replace(" ", "").replace("<sup>2</sup>", "²").replace("<sup>3</sup>", "³")


def _factor(spelling: str, column: Column) -> float:
    """How many of this unit make one main unit. The empty spelling is that of a bare number."""
    for declared, factor in column.wiki_factors:
        if declared == spelling:
            return factor
    if not spelling or not column.wiki_unit:
        return 1.0
    # Without the schema at hand, the property is taken to convert as the units do.
    scale = Scale(column.wiki_unit, column.wiki_unit, column.family)
    one = read_amount(plain(f"1 {spelling}"), scale)
    return 1 / one.low if isinstance(one, Amount) and one.dimension is None and one.low else 1.0


def _rounded(number: float) -> float:
    return float(f"{number:.15g}")


def _page(text: str) -> str | Loss:
    if ";" in text:
        text = re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text)
    title, _, fragment = " ".join(text.replace("_", " ").split()).removeprefix(":").partition("#")
    title = title.strip()
    if illegal := _ILLEGAL_IN_A_TITLE.search(title):
        problem = f"may not hold {illegal[0]}" if illegal[0].isprintable() else "must be printable"
    elif not title or len(title.encode(errors="replace")) > _LONGEST_TITLE:
        problem = f"has 1 to {_LONGEST_TITLE} bytes"
    else:
        title = re.sub(r"(?i)^molecule ?: ?", "Molecule:", title)
        first = title[0].upper() if len(title[0].upper()) == 1 else title[0]
        return first + title[1:] + (f"#{fragment}" if fragment else "")
    return Loss(Cause.TITLE, f"the wiki stores this column as a page title, which {problem}")
