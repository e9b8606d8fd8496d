"""The numbers, units and words that one passage of a paper prints.

Each is remembered for a while, since the excerpts that are cut from a paper repeat its passages.
Every function expects `typography.plain` text.
"""

import re
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate

from topics.amounts import Scale, unit_at
from topics.numbers import NUMBER, number_from
from topics.units import Unit

_UNIT_START = re.compile(r"[(\[/,|] ?| in ")
_UNIT_END = re.compile(r"[)\]|]")
_HEADER_FACTOR = re.compile(r"[x×]? ?10\^(-?\d{1,2})")
_MONTH = (
    r"(?:January|February|March|April|May|June|July|August|September|October|November|December)"
)
_YEAR = r"(?:1[89]|20)\d\d(?!\d|\.\d)"
_LABEL = r"\(?S?\d{1,3}(?:\.\d{1,2})*[a-z]?\b\)?"
_MARK = re.compile(
    rf"""
    \[\d{{1,3}}(?:[ ]?[,-][ ]?\d{{1,3}})*\]                                # [3] and [4, 7-9]
  | (?:(?<=[a-z]{{3}})|(?<=[a-z]{{3}}[.,)])|(?<=°C))\^?[1-9]\d{{0,2}}(?:[,-]\d{{1,3}})*
    (?=[.,;:]?(?:[ ]|$))                                                  # shown3,4 and shown.^5
  | (?<![\w)])\^\d{{1,3}}(?:[,-]\d{{1,3}})+(?![.\d^])
  | \b(?i:fig(?:ure)?|table|scheme|ref(?:erence)?|eqn?|equation|section|chapter)s\.?[ ]?
    {_LABEL}(?:(?:,[ ]|-|,?[ ]and[ ]){_LABEL})*
  | \b(?i:fig(?:ure)?|table|scheme|ref(?:erence)?|entry|eqn?|equation|section|chapter|page|pp
        |vol(?=\.)|volume(?=[ ]\d+,)|no(?=\.))\.?[ ]{_LABEL}(?:-\d+\b)?
  | (?:\b\d{{1,2}}[ ])?{_MONTH}[ ](?:\d{{1,2}},[ ])?{_YEAR}
  | (?:(?<=et[ ]al\.)|(?<=©)|(?<=[a-z]{{2}},)(?=[ ]{_YEAR}[a-z]?[;)])),?[ ]\(?{_YEAR}
  | !\[[^\]]{{0,200}}\]\([^)]{{0,200}}\) | (?:https?://|\b10\.\d{{4,5}}/)\S+
  | ^\#+[ ]\d+(?:\.\d+)*                                                  # a heading's number
  | ^\d{{1,2}}(?:\.\d{{1,2}})*(?:\.$|\.[ ](?=[A-Z])|[ ](?=[A-Z][a-z]{{3}}[^|]*$))
  | ^\d{{1,4}}(?:[ ]of[ ]\d+)?$                                           # a page's number
    """,
    re.VERBOSE,
)
_BEFORE_REFERENCE = re.compile(r" ?(?:°C|[^\d,;()]{1,14}?m(?:\^?-)?[12])(?=\d)")
_TIE = re.compile(r"(?<=\d) ?~ ?(?=[^\W\d]|°)")
_SERIES = re.compile(r"\d+(?:\.\d+)?(?:[ ,]\d+(?:\.\d+)?)+")
_LISTED = re.compile(r"(?:,|,? and) (?:~|about )?")
_WORD = re.compile(r"[^\W_]+")
_NO_SCALE = Scale(None, None)
_REMEMBERED = 256


def without_marks(text: str) -> str:
    """Without numbers that measure nothing: of citations, figures, sections, pages and dates."""
    return _TIE.sub(" ", _MARK.sub("", text))


def marks_in(text: str) -> list[range]:
    """The spans of those numbers, with the words that lead them."""
    return [range(*mark.span()) for mark in _MARK.finditer(text)]


def unit_after(text: str, position: int, scale: Scale) -> Unit | None:
    """A citation's number may be set against the unit, as in 1.2 W cm-215."""
    unit, end = unit_at(text, position, scale)
    if (cited := _BEFORE_REFERENCE.match(text, position)) and cited.end() > end:
        return unit_at(cited[0], 0, scale)[0] or unit
    return unit


def is_exponent(before: str, value: float, unit: Unit | None) -> bool:
    """Whether a number that follows the character `before` is a unit's power, as in h-1."""
    return before.isalpha() and not unit and value in (-1, -2, -3)


@lru_cache(_REMEMBERED)
def numbers_in(text: str) -> tuple[tuple[float, Unit | None], ...]:
    """Every way to read each number, with the unit that follows it."""
    found: list[tuple[float, Unit | None]] = []
    text = without_marks(text)
    for match in NUMBER.finditer(text):
        number, before = number_from(match), text[match.start() - 1 : match.start()]
        if not number or (before.isalpha() and not match["sign"]) or before == "^":
            continue
        unit = unit_after(text, number.end, _NO_SCALE)
        if is_exponent(before, number.value, unit):
            continue
        found.append((number.value, unit))
        if before.isalnum() or " " in (match["sign"] or ""):  # The dash of a range.
            found.append((abs(number.value), unit))
        if _SERIES.fullmatch(match["digits"] or ""):  # 600,700
            found += [(float(piece), None) for piece in re.split("[ ,]", match["digits"])]
    return tuple(found)


@lru_cache(_REMEMBERED)
def heading_units(text: str) -> frozenset[Unit]:
    """Those that stand without a number, as in a table's heading."""
    units = set()
    for opening in _UNIT_START.finditer(text):
        rest = _UNIT_END.split(text[opening.end() : opening.end() + 20])[0]
        factor = _HEADER_FACTOR.match(rest)  # As in Ka (10^4 M^-1).
        if unit := unit_at(rest, factor.end() if factor else 0, _NO_SCALE)[0]:
            scale = 10.0 ** int(factor[1]) if factor else 1.0
            units.add(replace(unit, factor=unit.factor * scale))
    return frozenset(units)


@lru_cache(_REMEMBERED)
def joined_words(text: str) -> tuple[str, frozenset[int]]:
    """Its letters and digits in lower case, and the places in them at which words start or end."""
    words = _WORD.findall(text.lower())
    return "".join(words), frozenset(accumulate(map(len, words), initial=0))


def series_in(text: str) -> list[list[float]]:
    """The numbers that are listed together, as in "25, 51 and 97"."""
    series: list[list[float]] = []
    text, end = without_marks(text), None
    for match in NUMBER.finditer(text):
        if (number := number_from(match)) and not text[: match.start()][-1:].isalpha():
            if end is None or not _LISTED.fullmatch(text, end, match.start()):
                series.append([])
            series[-1].append(number.value)
            end = number.end
    return [each for each in series if len(each) > 1]
