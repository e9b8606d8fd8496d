"""What a table's header says: a name, and perhaps a unit, a factor or a sign."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

from topics.footnotes import without_footnotes
from topics.profile import Column, Profile
from topics.typography import plain
from topics.units import parse_unit, unit_names, unit_or_opaque

UNSTATED = "?"
"""Stands for a unit that somebody has yet to give, as in `kd [?]`."""

_WITH_UNIT = re.compile(r"(.+?)\s*(?:\[(.*)\]|\((.*)\))|(.+?)(?:\s*/\s*|\s+in\s+|,\s*)(.+)")
_FACTOR = re.compile(
    r"""(?:(?P<times>(?:[×*·/]|(?<![^\W\d])[xX])[ ]?)|(?<![\w.^-]))
    (?: (?: 10[ ]?(?:\^|\*\*|[eE])[ ]?\(? | 10[ ]?(?=-) | 1[eE] )
        (?P<power>[-+]?[ ]?\d\d?)(?:(?<=\(\d)\)|(?<=\(-\d)\))?
      | 10(?P<flat>[2-9])                                # A superscript that was lost.
      | 1(?P<zeros>0+|(?:[,. ]000)+)(?(times)|(?=s?[)\]]|s?$|[ ][^ ]+-1))s?
      | (?i:in[ ])?(?P<word>(?i:thousand|million|tausend))s?
    )(?![.,]?\d)""",
    re.VERBOSE,
)
_EMPTY_BRACKETS = re.compile(r"[(\[] ?(?:in ?)?[)\]]")
_UNIT_LEAD = re.compile(r"^(?:(?:units?|einheit) ?[:=]? |in |/ ?)", re.I)
_UNCERTAINTY = re.compile(r"±|\+/-|err(?:or)?s?|s\.?d\.?|std\.?(?: ?dev\.?)?|sem?|σ", re.I)
_MARKS = re.compile(r"(?:(?<=[)\]])\^[\d,]+|\*+)$")
_WORD = re.compile(r"[^\s_,;:()\[\]]+")
_FULL_WIDTH = str.maketrans("（）［］【】，／", "()[][],/")  # As a Chinese keyboard types them.
_LONGEST_HEADER = 200
_MOST_LETTERS = 9


@dataclass(frozen=True)
class ColumnHeading:
    """The column that a table's header means, and what the header says about its numbers."""

    column: Column
    unit: str | None
    power: int | None = None
    """The exponent of a factor, as it is written."""
    negated: bool = False
    """Whether the header is that of the column's negative, as -ΔG is."""


def split_unit(header: str) -> tuple[str, str | None]:
    """`cat conc [mM]` as its name and its unit."""
    header = header.translate(_FULL_WIDTH)
    match = _WITH_UNIT.fullmatch(header.strip()) if len(header) < _LONGEST_HEADER else None
    if not match:
        return header.strip(), None
    return match[1] or match[4], (match[2] or match[3] or match[5] or "").strip() or None


@lru_cache(maxsize=4096)
def split_factor(header: str) -> tuple[str, int | None]:
    """The header without its power of ten and its footnote marks, and the exponent.

    >>> split_factor("Ka × 10⁻⁴ (M-1)")
    ('Ka (M-1)', -4)
    """
    written = " ".join(header[:_LONGEST_HEADER].translate(_FULL_WIDTH).split())
    clean = plain(written)
    text = _MARKS.sub("", without_footnotes(clean))
    if not (found := _FACTOR.search(text)):
        return (written if text == clean else text), None
    if found["word"]:
        power = 6 if found["word"].casefold() == "million" else 3
    elif found["zeros"]:
        power = found["zeros"].count("0")
    else:
        power = int((found["power"] or found["flat"]).replace(" ", ""))
    slash = "/" if "/" in found[0] and text[found.end() :].strip(" )]")[:1].isalpha() else " "
    rest = f"{text[: found.start()]}{slash}{text[found.end() :].lstrip(' ×·*')}"
    rest = re.sub(r"(?<=[(\[])[ /]+| +(?=[)\]])", "", _EMPTY_BRACKETS.sub("", rest))
    return " ".join(rest.split()).strip(" /,"), power


@lru_cache(maxsize=4096)
def as_unit(text: str) -> str | None:
    """The unit, with any factor, that a cell consists of: `mM` for `in mM` or `[mM]`."""
    if len(text) > _LONGEST_HEADER:
        return None
    text = _UNIT_LEAD.sub("", text.translate(_FULL_WIDTH).strip())
    if re.fullmatch(r"\[[^\[\]]*\]|\([^()]*\)", text):
        text = _UNIT_LEAD.sub("", text[1:-1].strip())
    rest, power = split_factor(text)
    rest = rest.strip("[]()") if power is not None else rest
    is_unit = parse_unit(rest, "temperature") if rest else power is not None
    return (rest if power is None else text) if is_unit else None


def is_unit_of(text: str, column: Column) -> bool:
    dimension = unit_or_opaque(text, column.family).dimension
    own = filter(None, (column.unit, *column.other_units))
    return any(unit_or_opaque(unit, column.family).dimension == dimension for unit in own)


@lru_cache(maxsize=4096)
def in_proper_case(spelling: str, column: Column) -> str:
    """`mM` for the MM or mm over a concentration. Unchanged unless one reading alone fits."""

    def fits(text: str) -> bool:
        is_huge = any(name.startswith(("mega", "giga")) for name in unit_names(text))
        may_be_huge = any(name.startswith(("mega", "giga")) for name in unit_names(own))
        return is_unit_of(text, column) and (may_be_huge or not is_huge)

    own, is_one_case = column.unit or "", spelling.isupper() or spelling.islower()
    if not own or not is_one_case or sum(map(str.isalpha, spelling)) > _MOST_LETTERS:
        return spelling
    if fits(spelling):
        return spelling
    cases = map("".join, product(*(dict.fromkeys((c.lower(), c.upper())) for c in spelling)))
    readings = {parse_unit(text, column.family): text for text in reversed([*filter(fits, cases)])}
    return next(iter(readings.values())) if len(readings) == 1 else spelling


def unit_within(text: str, column: Column) -> tuple[str, str] | None:
    """The longest unit of the column anywhere in a header, and the header without it."""
    for start, end in sorted(_spans(text), key=lambda span: (span[0] - span[1], -span[0])):
        spelling = text[start:end]
        # A lone letter is a unit only in its own case, and "25 °C" is a condition.
        spelling = in_proper_case(spelling, column) if spelling[1:] else spelling
        if is_unit_of(spelling, column) and not re.search(r"(?<![\w^-])[\d.]+ ?$", text[:start]):
            before = re.sub(r"(?:\bin )?$", "", text[:start])
            return spelling, _EMPTY_BRACKETS.sub("", before + text[end:]).strip(" _/,")
    return None


def _spans(text: str) -> Iterator[tuple[int, int]]:
    words = [word.span() for word in _WORD.finditer(text)]
    for index, (start, end) in enumerate(words):
        starts = [start, *(start + n + 1 for n, c in enumerate(text[start:end]) if c == "/")]
        for _, last in words[index : index + 4]:
            yield from ((first, last) for first in starts if 0 < first < last)


def read_heading(header: str, profile: Profile) -> ColumnHeading | None:
    if column := profile.find_column(header):
        return ColumnHeading(column, None)
    name, unit = split_unit(header)
    if (column := profile.find_column(name)) and unit == column.unit:  # It may hold a factor.
        return ColumnHeading(column, unit)
    text, power = split_factor(header)
    negated = plain(text).startswith("-")
    text = text[1:] if negated else text
    for name, unit in _readings(text, profile):
        name = re.sub(r"(?i)[ _]values?$", "", name) if not profile.find_column(name) else name
        if not (column := profile.find_column(name) or profile.find_column(name.replace(" ", ""))):
            continue
        if _UNCERTAINTY.fullmatch(unit or ""):
            return None
        if column.numeric:
            unit = unit and in_proper_case(_UNIT_LEAD.sub("", unit), column)
            return ColumnHeading(column, unit, power, negated)
        # "host (mM)" is the host's concentration, and not its name.
        if not negated and not (unit and (unit[1:] or unit == "M") and parse_unit(unit)):
            return ColumnHeading(column, unit)
    return None


def _readings(text: str, profile: Profile) -> Iterator[tuple[str, str | None]]:
    yield text, None
    yield split_unit(text)
    folded = text.casefold().replace("_", " ")
    for column in profile.columns:
        is_named = folded.startswith(column.name.casefold().replace("_", " "))
        if is_named and (found := unit_within(text, column)):
            yield found[1], found[0]
