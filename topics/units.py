"""Units. Spellings are parsed here against an allow-list, and pint only ever sees known names.

pint's own parser reads "M−1" as molar and "rt" as a mass, and never returns from "m**9**9**9".
"""

import re
import threading
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from topics.typography import plain

FAMILY_UNITS = {
    "concentration": "M",
    "potential": "V",
    "time": "s",
    "energy_per_mol": "J/mol",
    "wavelength": "nm",
    "association": "M-1",
    "frequency": "s-1",
    "percent": "%",
    "current_density": "A/m2",
    "temperature": "K",
}

_PREFIXES = {
    "f": "femto", "p": "pico", "n": "nano", "μ": "micro", "u": "micro", "m": "milli",
    "c": "centi", "d": "deci", "k": "kilo", "M": "mega", "G": "giga", "": "",
}  # fmt: skip
_PREFIXABLE = {
    "M": "molar", "mol": "mole", "L": "liter", "l": "liter", "m": "meter", "g": "gram",
    "s": "second", "V": "volt", "A": "ampere", "W": "watt", "J": "joule", "cal": "calorie",
    "eV": "electron_volt", "Hz": "hertz", "S": "siemens", "Ω": "ohm", "ohm": "ohm", "Ohm": "ohm",
    "Pa": "pascal", "bar": "bar", "C": "coulomb", "Ah": "ampere_hour", "Wh": "watt_hour",
}  # fmt: skip
_SYMBOLS = {
    prefix + symbol: long_prefix + name
    for prefix, long_prefix in _PREFIXES.items()
    for symbol, name in _PREFIXABLE.items()
    if prefix + symbol != "Ms"  # Ms-1 is molar per second.
} | {
    "h": "hour", "d": "day", "K": "kelvin", "°K": "kelvin", "°C": "degC", "°F": "degF",
    "%": "share", "Å": "angstrom", "F": "faraday", "KJ": "kilojoule", "Kcal": "kilocalorie",
    "kj": "kilojoule",
}  # fmt: skip
# Spelt-out units, in which case means nothing and a plural s may follow.
_WORDS = {
    prefix + name: prefix + name
    for prefix in _PREFIXES.values()
    for name in ("molar", "mole", "liter", "meter", "gram", "second", "volt", "watt", "joule")
} | {
    "hour": "hour", "hr": "hour", "min": "minute", "minute": "minute", "sec": "second",
    "day": "day", "week": "week", "kelvin": "kelvin", "celsius": "degC", "degc": "degC",
    "°c": "degC", "percent": "share", "litre": "liter", "atm": "atmosphere", "torr": "torr",
    "ohm": "ohm", "sun": "sun", "eq": "equivalents", "equiv": "equivalents",
    "equivalent": "equivalents", "mol%": "mole_share", "wt%": "mass_share",
    "vol%": "volume_share", "ppm": "millionths", "rpm": "rpm",
}  # fmt: skip
# Each of these is a dimension of its own, so that 5 mol% is neither 5 % nor 0.05 mol.
_OWN_DIMENSIONS = ("share", "mole_share", "mass_share", "volume_share", "equivalents", "millionths")

# What follows another symbol without a space, as in mWcm-2.
_JOINED = {symbol: _SYMBOLS[symbol] for symbol in ("cm", "m", "mol", "L", "mL", "g", "s", "h")} | {
    "min": "minute",
    "sec": "second",
}
_LETTERS = {"micro": "μ", "mc": "μ", "milli": "m", "nano": "n"}
_RESPELLINGS: list[tuple[re.Pattern[str], Any]] = [
    (re.compile(r"\b(mol|wt|vol)\.?[ -]?%"), r"\1%"),
    (re.compile(r"(?:°|\^?o|deg(?:rees?|\.)?) ?(?:C\b|[Cc]elsius)"), "°C"),
    (re.compile(r"μ (?=[A-Za-z])"), "μ"),
    (re.compile(r"^per cent$"), "%"),
    (re.compile(r"(?<=[a-z]) ?× ?(?=[^\W\d])"), " "),
    # Nobody measures molar per siemens.
    (re.compile(r"(?<=M)(?: ?S\^?-1|/S)$"), "/s"),
    # What is weighed or counted, as in mg Fe/mL and mmol gcat-1.
    (
        re.compile(
            r"(?:(?<=g)|(?<=mol))(?:[ _]|(?=cat))(?:of )?(?:cat(?:alyst|\.)?|(?:[A-Z][a-z]?\d?)+)"
            r"(?= ?/|(?<=[t.])\^?-1| [^\W\d]+\^?-\d)"
        ),
        lambda m: m[0] if _is_unit(m[0]) else "",
    ),
    (re.compile(r"\bper "), "/"),
    (re.compile(r"^(?:TO[NF] ?|turnovers? ?|1 ?(?=/))"), ""),
    (re.compile(r"\b(micro|mc|milli|nano)(?=(?:M|mol|[Llg])\b)"), lambda m: _LETTERS[m[1]]),
    (re.compile(r"(?<=V)[_/ ]?(?:RHE|SHE|NHE|SCE|Ag/AgCl|Fc.*)$"), ""),
    (re.compile(r"^\((\w+)/(\w+)\)\^?-1$"), r"\2/\1"),
    (re.compile(r"\^ ?\(([-+]?\d)\)"), r"^\1"),
    (re.compile(r"(?:(?<=[A-Za-z]-)|(?<=\^-)) (?=[1-4]\b)"), ""),
    (re.compile(r"(?<=[A-Za-z]) (?=\^?-\d\b)"), ""),
]
# Any words after a number are tried as a unit, and few of them need respelling.
_TO_RESPELL = re.compile("|".join(pattern.pattern for pattern, _ in _RESPELLINGS))
_FACTOR = re.compile(r"[ ·*.]*(/ ?\(?)?([^\W\d_]+%?|%|°[A-Za-z])(?:(?:\^|\*\*)?([-+]?[1-4]))?")
_LONGEST_SPELLING = 40
_pint_lock = threading.Lock()


@dataclass(frozen=True, slots=True)
class Unit:
    """A unit of measurement.

    A value in this unit is `value * factor + offset` in the base units of its dimension.
    """

    dimension: str
    factor: float = 1.0
    offset: float = 0.0

    def convert(self, value: float, target: "Unit") -> float:
        if self == target:
            return value
        return (value * self.factor + self.offset - target.offset) / target.factor


@lru_cache(maxsize=4096)
def parse_unit(spelling: str, family: str | None = None) -> Unit | None:
    """The unit spelt so, or None. `family` settles what a spelling alone cannot."""
    factors = _spelt_factors(spelling, family)
    return _from_pint(factors) if factors else None


def unit_names(spelling: str, family: str | None = None) -> list[str]:
    """The units that a spelling is made of, as "milliwatt" and "centimeter". Empty if unknown."""
    return [name for name, _ in _spelt_factors(spelling, family) or ()]


def _spelt_factors(spelling: str, family: str | None) -> tuple[tuple[str, int], ...] | None:
    if len(spelling) > _LONGEST_SPELLING:
        return None
    text = plain(spelling).rstrip(".")
    for pattern, replacement in _RESPELLINGS if _TO_RESPELL.search(text) else ():
        text = pattern.sub(replacement, text)
    if family == "temperature" and text in ("C", "°"):
        text = "°C"
    if family == "association" and text in ("mol^-1", "mol-1"):
        text = "M-1"  # The wiki's name for the unit of Ka.
    return _factors(text)


def unit_or_opaque(spelling: str, family: str | None = None) -> Unit:
    """A profile may name any unit. One that is not known here equals only itself."""
    return parse_unit(spelling, family) or Unit(plain(spelling))


def known_unit(spelling: str) -> Unit:
    unit = parse_unit(spelling)
    if unit is None:
        raise ValueError(f"{spelling} is not on the list of units")
    return unit


def family_of(spelling: str) -> str | None:
    unit = parse_unit(spelling, "temperature")
    for family, example in FAMILY_UNITS.items():
        if unit and unit.dimension == known_unit(example).dimension:
            # Not every length is a wavelength.
            return family if family != "wavelength" or unit == known_unit("nm") else None
    return None


def _factors(text: str) -> tuple[tuple[str, int], ...] | None:
    factors: list[tuple[str, int]] = []
    if "(" in text:
        text = text.removesuffix(")")
    position, sign = 0, 1
    while position < len(text):
        match = _FACTOR.match(text, position)
        if not match:
            return None
        sign = -1 if match[1] else sign  # All that follows a slash is below the line.
        names = _names(match[2], has_exponent=bool(match[3]))
        if not names:
            return None
        factors += [(name, sign) for name in names[:-1]]
        factors.append((names[-1], sign * int(match[3] or 1)))
        position = match.end()
    return tuple(factors)


def _is_unit(word: str) -> bool:
    return bool(_names(word.strip(" _"), has_exponent=False))


def _names(word: str, *, has_exponent: bool) -> list[str]:
    folded = word.casefold()
    if name := _SYMBOLS.get(word) or _WORDS.get(folded) or _WORDS.get(folded.removesuffix("s")):
        return [name]
    if has_exponent:
        for cut in range(len(word) - 1, 0, -1):
            if word[:cut] in _SYMBOLS and word[cut:] in _JOINED:
                return [_SYMBOLS[word[:cut]], _JOINED[word[cut:]]]
    return []


@lru_cache(maxsize=1024)
def _from_pint(factors: tuple[tuple[str, int], ...]) -> Unit:
    with _pint_lock:
        registry = _registry()
        if factors in ((("degC", 1),), (("degF", 1),)):
            zero, one = (registry.Quantity(n, factors[0][0]).to_base_units() for n in (0, 1))
            step = round(one.magnitude - zero.magnitude, 12)
            return Unit(_dimension(zero), step, zero.magnitude)
        quantity = registry.Quantity(1.0)
        for name, exponent in factors:
            name = f"delta_{name}" if name.startswith("deg") else name
            quantity = quantity * registry.Quantity(1.0, name) ** exponent
        quantity = quantity.to_base_units()
        return Unit(_dimension(quantity), float(f"{quantity.magnitude:.12g}"))


def _dimension(quantity: Any) -> str:
    return " ".join(f"{name}^{power:g}" for name, power in sorted(quantity.dimensionality.items()))


@cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry()
    for name in _OWN_DIMENSIONS:
        registry.define(f"{name} = [{name}]")
    registry.define("sun = kilowatt / meter ** 2")
    return registry
