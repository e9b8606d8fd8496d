"""A number, range or bound with its unit: when two agree, and how a cell is read as one."""

import math
import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from topics.electrodes import reference_electrode
from topics.exponents import with_exponents_closed_up
from topics.footnotes import without_footnotes, without_last_power, without_raised_numbers
from topics.numbers import Number, format_number, number_at
from topics.typography import plain
from topics.units import FAMILY_UNITS, Unit, known_unit, parse_unit, unit_names, unit_or_opaque
from topics.values import ComparedColumn, Margins, Mistake, Terms, Value

Shape = Literal["value", "range", "above", "below", "room"]
_Ends = list[tuple[float, Unit | None]]

ROOM_TEMPERATURE_C = (20.0, 25.0)
ROOM_TEMPERATURE = re.compile(
    r"\b(?:r\.? ?t\b\.?|(?:room|ambient)[ -]temp(?:erature|\.)?|ambient\b(?: conditions)?)", re.I
)
LABEL = r"(?:(?:[^\W\d][\w/ ]{0,15})?=[ ]?)?"
"""As in "Ka = 5"."""
ABOUT = r"(?:~|about|approx(?:imately|\.)?|around|roughly|nearly|circa|ca\.?|c\.)"
_OPENING = re.compile(
    rf"""{LABEL}(?:(?:λ\w*|pH|TO[NF]|after|at(?![ ](?:least|most)))[ ]?)?
    (?: (?P<above>>=?|≥|≫|≳|above|over|(?:more|greater|higher|longer)[ ]than|at[ ]least)
      | (?P<below><=?|≤|≪|≲|below|under|(?:less|lower|shorter)[ ]than|at[ ]most|up[ ]to)
      | (?P<between>between|from) )?
    [ ]?(?:{ABOUT}[ ]?)?""",
    re.VERBOSE | re.I,
)
_RANGE_LINK = re.compile(r" ?(?:-|~|\.\.\.?|to |[<≤] ?λ\w* ?[<≤]|(?P<and>and )) ?")
_DASH_AFTER_UNIT = re.compile(r"(?<=[^\W\d])- ?(?=\d)")
_TRAILING_BOUND = re.compile(
    r" (?:or|and) (?:(?P<above>more|above|higher|longer|greater)|less|below|lower|shorter)\b"
)
_IN = re.compile(r" (?:in|per) ")
_BEFORE_UNIT = re.compile(r"-(?=[^\W\d])| ?\[[a-z]\]")
_LOOSE_POWER = re.compile(r"[ .]10(?:\^|(?=-))(?P<power>[-+]? ?\d{1,2}|\(-?\d{1,2}\))(?![.,]?\d)")
_BRACKETED_POWER = re.compile(
    r""" [ ]?[(\[] (?:in[ ])?
    (?: [x×*·][ ]?1(?P<zeros>0+|(?:[, ]000)+)(?![-+^])
      | (?: [x×*·][ ]?10\^? | 1[eE]
          | 10(?:\^|(?=-[1-9](?!\d) | -1\d[ ]?(?:M|mol)\b | [2-9][ ]M\^?-1)) )  # A lost caret.
        (?P<power>[-+]?[ ]?\d{1,2})
    )(?![.,]?\d) (?P<unit>(?:[^()\[\]]|\([^()]*\))*) [)\]]""",
    re.VERBOSE,
)
# HV0.5 names the load of a hardness test. Alone, HV372 is the hardness.
_HARDNESS_LOAD = re.compile(r"(?<=.)(?<![A-Za-z~<>])H[Vv]_?[\d.]*|H[Vv](?:_?[\d.]+(?= =? ?\d))?")
_WRAPPED = re.compile(r"\(([^()]+)\)(.*)")
_TRAILING_ERROR = re.compile(r" ?(?:±|\+/-) ?[\d.]+")
# Not a single small letter, which is a footnote's mark.
_BRACKETED = re.compile(r" ?[(\[](?![a-z][)\]])([^()\[\]]+)[)\]]")
_UNIT_END = re.compile(r"(?=[ ,;()\[\]*†±-])|$")
_ASIDE = r"$|[*∗⁎]+(?: [^\W\d]|$)|\^[A-Za-z]|\.$| ?[(\[@](?![x×] ?10|10\^-?\d+[)\]])|[,;] ?[^\W\d]"
# After a unit any word opens a remark. After a bare number it could be a unit that we do not know.
_REMARK_AFTER_UNIT = re.compile(rf"{_ASIDE}| (?!(?:and|or|to) [-~]?\d|x ?10)[^\W\d]")
_REMARK_AFTER_NUMBER = re.compile(
    rf"{_ASIDE}| (?:at|after|vs|versus|in|for|under|with|within|over|by|based|TONs?|turnovers)\b"
)
_LONGEST_AMOUNT = 300
_POWERS_OF_TEN = tuple(10.0**power for power in range(1, 13))
_PREFIX_FACTORS = (1e3, 1e6, 1e9)
# By how a unit's name ends: the factors between the units that papers use in its place.
_UNIT_FACTORS = {
    ("second", "minute", "hour", "day", "week", "hertz"): (24.0, 60.0, 3600.0, *_PREFIX_FACTORS),
    ("joule", "calorie"): (4.184, *_PREFIX_FACTORS),
    ("meter", "angstrom", "pascal", "bar"): (10.0, 100.0, 1e4, *_PREFIX_FACTORS),
    ("share",): (100.0,),
    ("kelvin", "degC", "degF"): (),
}


@dataclass(frozen=True, slots=True)
class Amount(Value):
    """A number, range or bound.

    In the column's unit if `dimension` is None, and otherwise in that dimension's base units.
    """

    noun = "a number"

    shape: Shape
    low: float
    high: float
    dimension: str | None = None
    reference: str | None = None
    """The electrode that a potential is given against, if the cell names one."""

    def __str__(self) -> str:
        low, high = format_number(self.low), format_number(self.high)
        forms = {"value": low, "above": f">{low}", "below": f"<{low}", "room": "room temperature"}
        return forms.get(self.shape, f"{low}{' to ' if self.low < 0 else '-'}{high}")

    def agrees(self, other: "Amount", column: ComparedColumn, terms: Terms) -> bool:
        if self.dimension != other.dimension or references_differ(self.reference, other.reference):
            return False
        shapes, margins = {self.shape, other.shape}, terms.margins(column, self.dimension)
        if shapes == {"room", "value"}:
            room, value = (self, other.low) if self.shape == "room" else (other, self.low)
            return margins.allow(value, min(max(value, room.low), room.high))
        if len(shapes) > 1 and shapes != {"room", "range"}:
            return False
        return margins.allow(self.low, other.low) and margins.allow(self.high, other.high)

    def mistake(self, other: "Amount", column: ComparedColumn, terms: Terms) -> Mistake:
        if self.dimension != other.dimension:
            return Mistake("the unit measures something else", "wrong dimension")
        if references_differ(self.reference, other.reference):
            return Mistake(f"against {other.reference} where the gold is against {self.reference}")
        if self.shape != other.shape and "room" not in (self.shape, other.shape):
            words = {"value": "a single value", "range": "a range", "above": "a lower bound"}
            got, expected = (words.get(each.shape, "an upper bound") for each in (other, self))
            return Mistake(f"{got} where the gold has {expected}")
        a, b = self.low, other.low
        if column.family == "temperature" and Margins(absolute=2.0).allow(abs(a - b), 273.15):
            return Mistake("kelvin and °C are confused", "wrong scale")
        if a and math.isclose(a, -b, rel_tol=0.02):
            return Mistake("the sign is wrong")
        if a * b > 0:
            factor = max(a / b, b / a)
            # A power of ten needs no unit: a decimal point or a heading's factor will do.
            for scale in (*_POWERS_OF_TEN, *scale_factors(column)):
                if math.isclose(factor, scale, rel_tol=0.02):
                    size = "large" if abs(b) > abs(a) else "small"
                    return Mistake(f"{format_number(scale)} times too {size}", "wrong scale")
        relative, absolute = terms.margins(column, self.dimension)
        margin = f"{absolute:g} {column.unit or ''}".strip() if absolute else f"{relative * 100:g}%"
        return Mistake(f"differs by more than {margin}")


def references_differ(a: str | None, b: str | None) -> bool:
    """A potential that names no electrode is taken to be against the other's."""
    return a is not None and b is not None and a != b


def scale_factors(column: ComparedColumn) -> tuple[float, ...]:
    """The factors above 1, in rising order, that a wrong unit can explain in a column.

    There are none without a unit, and none for a temperature, whose units differ by an offset.
    """
    spelling = column.unit or FAMILY_UNITS.get(column.family or "")
    if not spelling:
        return ()
    names = unit_names(spelling, column.family) or unit_names(
        FAMILY_UNITS.get(column.family or "", "")
    )
    factors = set() if names else set(_PREFIX_FACTORS)
    for name in names:
        own = (each for endings, each in _UNIT_FACTORS.items() if name.endswith(endings))
        factors.update(next(own, _PREFIX_FACTORS))
    return tuple(sorted(factors))


@dataclass(frozen=True, slots=True)
class Scale:
    """The units that a cell is read under."""

    target: str | None
    """The unit to convert into."""
    bare: str | None
    """The unit of a number that names none."""
    family: str | None = None

    def amount(self, shape: Shape, ends: _Ends) -> Amount | None:
        target = unit_or_opaque(self.target, self.family) if self.target else None
        bare = unit_or_opaque(self.bare, self.family) if self.bare else None
        units = [unit or bare for _, unit in ends]
        if len({unit and unit.dimension for unit in units}) > 1:
            return None
        values, dimension = [value for value, _ in ends], None
        # A column without a unit may hold percentages, with or without the sign.
        if units[0] and (target or self.family == "count" or units[0] != known_unit("%")):
            if not target or target.dimension != units[0].dimension:
                dimension = units[0].dimension
                target = Unit(dimension)
            values = [u.convert(v, target) for v, u in zip(values, units, strict=True) if u]
        return Amount(shape, min(values), max(values), dimension)


def read_amount(text: str, scale: Scale) -> Amount | None:
    """The amount that `text` is as a whole, or None. `text` is `typography.plain`."""
    if len(text) > _LONGEST_AMOUNT:
        return None
    text = without_footnotes(text)
    if scale.target == "HV":
        text = _HARDNESS_LOAD.sub("HV", text)
    text = with_exponents_closed_up(text, scale.target, scale.family)
    text = without_raised_numbers(text)
    amount = _amount(text, scale)
    # In "25 °C^2" the 2 is a footnote's, since only then does the unit suit the column.
    if (not amount or amount.dimension) and (unmarked := without_last_power(text)) != text:
        other = _amount(unmarked, scale)
        amount = other if other and other.dimension is None else amount
    if amount and (reference := reference_electrode(text)) and _is_potential(amount, scale):
        return replace(amount, reference=reference)
    return amount


def _is_potential(amount: Amount, scale: Scale) -> bool:
    dimension = amount.dimension or unit_or_opaque(scale.target or "", scale.family).dimension
    return scale.family == "potential" or dimension == known_unit("V").dimension


def _amount(text: str, scale: Scale) -> Amount | None:
    opening = _OPENING.match(text)
    start = opening.end() if opening else 0
    if scale.family == "temperature" and (room := ROOM_TEMPERATURE.match(text, start)):
        if not _REMARK_AFTER_NUMBER.match(text, room.end()) and text[room.end()] != ",":
            return None
        return scale.amount("room", [(end, known_unit("°C")) for end in ROOM_TEMPERATURE_C])
    # A scale that is no unit of measurement may stand before its number, as in HV 372.
    own = scale.target
    if own and text.startswith(own, start) and not parse_unit(own, scale.family):
        rest = text[start + len(own) :].lstrip(" :")
        return _amount(text[:start] + rest, replace(scale, bare=own))
    text = _with_power_joined(text, start, scale)
    first = number_at(text, start)
    if not opening or not first:
        wrapped = _WRAPPED.fullmatch(text)
        return _amount(wrapped[1] + wrapped[2], scale) if wrapped else None
    shape: Shape = "above" if opening["above"] else "below" if opening["below"] else "value"
    if shape == "value" and (ends := _range(text, first, scale, bool(opening["between"]))):
        return scale.amount("range", ends)
    return _single(text, first, shape, scale)


def _with_power_joined(text: str, position: int, scale: Scale) -> str:
    """With a times sign between the number at `position` and a power of ten that scales it.

    In brackets, that is a power alone or with a unit. "850 (10^-3 M catalyst)" has a remark.
    """
    number = number_at(text, position)
    if not number or number.exponent is not None:
        return text
    if found := _LOOSE_POWER.match(text, number.end):
        unit = ""
    elif found := _BRACKETED_POWER.match(text, number.end):
        unit = found["unit"].rstrip()
        is_unit = scale.target and unit_at(unit, 0, scale)[1] == len(unit)
        if unit and not is_unit and unit.strip() not in ("TON", "turnovers"):
            return text
    else:
        return text
    power = found["power"] or found["zeros"].count("0")
    return f"{text[: number.end]} × 10^{power}{unit}{text[found.end() :]}"


def _single(text: str, number: Number, shape: Shape, scale: Scale) -> Amount | None:
    value, (unit, end) = number.value, unit_at(text, number.end, scale)
    if unit is None and (mark := _BEFORE_UNIT.match(text, end)):  # 450-nm and 50[a] mM
        unit, after = unit_at(text, mark.end(), scale)
        end = after if unit else end
    unit = unit or _bracketed_unit(text, end, scale)
    if error := _TRAILING_ERROR.match(text, end):  # 5 mM ± 1 mM
        _, end = unit_at(text, error.end(), scale)
    if bound := _TRAILING_BOUND.match(text, end):
        return scale.amount("above" if bound["above"] else "below", [(value, unit)])
    if unit and (dissolved := _in_a_volume(text, number, end, scale)):
        return scale.amount(shape, [dissolved])
    if _ends_here(text, end, unit):
        return scale.amount(shape, [(value, unit)])
    separator = text[end : end + 2] if text[end : end + 2] in (", ", "; ") else " "
    second = number_at(text, end + len(separator)) if text.startswith(separator, end) else None
    other, end = unit_at(text, second.end, scale) if second else (None, end)
    amount = scale.amount(shape, [(value, unit)])
    if not second or not other or not _ends_here(text, end, other):
        return None
    if separator == " ":  # 1 h 30 min
        if not unit or scale.family != "time" or other.dimension != unit.dimension:
            return None
        return scale.amount(shape, [(value + other.convert(second.value, unit), unit)])
    # A second quantity is a remark if it measures something else: 50 µM, 1 equiv.
    remark = scale.amount("value", [(second.value, other)])
    return amount if amount and remark and remark.dimension != amount.dimension else None


def _in_a_volume(text: str, number: Number, end: int, scale: Scale) -> tuple[float, Unit] | None:
    """ "5 mg in 2 mL" as a concentration, in a column of such. Its first unit stops at `end`."""
    link = _IN.match(text, end)
    volume = number_at(text, link.end()) if link and scale.target else None
    if not volume or volume.value <= 0:
        return None
    _, last = unit_at(text, volume.end, scale)
    unit = parse_unit(f"{text[number.end : end].strip()}/{text[volume.end : last].strip()}")
    own = unit_or_opaque(scale.target or "", scale.family)
    return (number.value / volume.value, unit) if unit and unit.dimension == own.dimension else None


def unit_at(text: str, position: int, scale: Scale) -> tuple[Unit | None, int]:
    """The longest unit that starts at `position`, and where it ends."""
    unit, length = _leading_unit(text[position : position + 40], scale)
    return unit, position + length


@lru_cache(maxsize=4096)
def _leading_unit(text: str, scale: Scale) -> tuple[Unit | None, int]:
    own = {plain(spelling) for spelling in (scale.target, scale.bare) if spelling}
    for end in reversed([boundary.start() for boundary in _UNIT_END.finditer(text)]):
        spelling = text[:end].strip()
        if not spelling or text[end - 1] == " ":
            continue
        if spelling in own:
            return unit_or_opaque(spelling, scale.family), end
        # In capitals, mM and mm are both MM, and nothing is megamolar.
        if not spelling.startswith("MM") and (unit := parse_unit(spelling, scale.family)):
            return unit, end
    return None, 0


def _bracketed_unit(text: str, position: int, scale: Scale) -> Unit | None:
    """In "50 (mM)" the brackets hold no remark."""
    bracketed = _BRACKETED.match(text, position) if scale.target else None
    return parse_unit(bracketed[1], scale.family) if bracketed else None


def _range(text: str, first: Number, scale: Scale, between: bool) -> _Ends | None:
    # In "30 min-2 h" the dash is no minus, since the units on its two sides measure one thing.
    for dash in _DASH_AFTER_UNIT.finditer(text, first.end):
        unit, end = unit_at(text[: dash.start()], first.end, scale)
        second = number_at(text, dash.end())
        other = unit_at(text, second.end, scale)[0] if second and end == dash.start() else None
        if unit and other and unit.dimension == other.dimension:
            return _range_from(text, first, (unit, end), scale, between)
    return _range_from(text, first, unit_at(text, first.end, scale), scale, between)


def _range_from(
    text: str, first: Number, unit_and_end: tuple[Unit | None, int], scale: Scale, between: bool
) -> _Ends | None:
    first_unit, end = unit_and_end
    # Two dashes are LaTeX's long one, unless the range is of negative numbers.
    link = _RANGE_LINK.match(text, end + (first.value >= 0 and text.startswith("--", end)))
    if not link or (link["and"] and not between):
        return None
    text = _with_power_joined(text, link.end(), scale)
    second = number_at(text, link.end())
    if not second:
        return None
    second_unit, end = unit_at(text, second.end, scale)
    if not _ends_here(text, end, second_unit):
        return None
    start = first.value
    if first.exponent is None and second.exponent is not None and first_unit is None:
        shared = float(f"{start:f}e{int(second.exponent)}")  # 1-2 × 10^5, but not 500-2 × 10^5
        start = shared if abs(shared) <= abs(second.value) else start
    return [(start, first_unit or second_unit), (second.value, second_unit or first_unit)]


def _ends_here(text: str, position: int, unit: Unit | None) -> bool:
    return bool((_REMARK_AFTER_UNIT if unit else _REMARK_AFTER_NUMBER).match(text, position))
