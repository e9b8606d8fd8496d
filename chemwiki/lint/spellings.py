"""Finds units in running text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from topics.profile import Column
from topics.units import Unit, known_unit, parse_unit, unit_or_opaque

_TOKEN = r"""[^\s,;:()\[\]"'|=→>!?]+"""
_STARTS = re.compile(rf"(?<!\w')(?=({_TOKEN}(?: {_TOKEN}){{0,4}})){_TOKEN}")
_OPENERS = re.compile(r"per|deg(?:rees?|\.)?|°|reciprocal|inverse|turnovers?|wt|vol|10\^\S+", re.I)
_POWER = re.compile(r"10\^(-?\d{1,2}) (.+)")
_IN_SYMBOLS = {
    r"^(?:reciprocal|inverse) ": "/",
    r"(?<=[a-z])litre": "liter",
    r"\bkilocalories?\b": "kcal",
    r"^coulombs?$": "C",
    r"^(?:degrees? )?fahrenheit$": "°F",
    r"^degrees? (?=kelvin)": "",
    r"^percentages?$": "%",
    r"^% ?v/v$": "vol%",
}
# A potential means nothing without its reference electrode, which is thus a part of its unit.
_REFERENCE = re.compile(
    r"(?:(?:vs\.?|versus|against|relative to) (?:the )?|(?<=V)[_/ ]?(?=[RSN][HC]E|Ag/AgCl|Fc))"
    r"((?i:(?:reversible|standard|normal|saturated) \w+ electrode)|[A-Z][\w/+]+)"
)


@dataclass(frozen=True)
class Spelling:
    """A unit as a text spells it, or the reference electrode alone."""

    start: int
    end: int
    text: str
    reference: str | None = None

    def unit_for(self, column: Column) -> Unit:
        text = self.text or column.reply_unit or ""
        return _read_unit(text, column.family) or unit_or_opaque(text)

    def fits(self, column: Column) -> bool:
        """Whether it measures what the column does."""
        return stored_unit(column).dimension == self.unit_for(column).dimension

    def is_stored(self, column: Column) -> bool:
        own = reference_of(column)
        initials = "".join(word[0] for word in (self.reference or "").upper().split())
        is_same = not (own and self.reference) or own in (self.reference, initials)
        return is_same and self.unit_for(column) == stored_unit(column)


def stored_unit(column: Column) -> Unit:
    return unit_or_opaque(column.reply_unit or "", column.family)


def reference_of(column: Column) -> str | None:
    found = _REFERENCE.search(f"{column.wiki_property or ''} {column.description}")
    return found[1] if found else None


def find_spellings(text: str, own: Sequence[str]) -> Iterator[Spelling]:
    """`own` are the topic's units, which are found even if they are not known here."""
    reached = 0
    for found in _STARTS.finditer(text):
        if (start := found.start()) < reached or found[0] in ("TOFs", "TONs"):
            continue
        tokens = found[1].split()
        spelt = [" ".join(tokens[:n]).rstrip(".") for n in range(len(tokens), 0, -1)]
        opens = _OPENERS.fullmatch(spelt[-1]) or _read_unit(spelt[-1])
        unit = next((each for each in spelt if each in own or (opens and _read_unit(each))), "")
        reference = _REFERENCE.match(text, start + len(unit) + bool(unit)) or _REFERENCE.search(
            text, start, start + len(unit)
        )
        if unit or reference:
            reached = max(start + len(unit), reference.end() if reference else 0)
            yield Spelling(start, reached, unit, reference[1] if reference else None)


@lru_cache(maxsize=16384)
def _read_unit(text: str, family: str | None = None) -> Unit | None:
    """Also in words, as a fraction, or with a power of ten before it."""
    if (power := _POWER.fullmatch(text)) and (unit := parse_unit(power[2], family)):
        return replace(unit, factor=float(f"{unit.factor * 10 ** int(power[1]):.12g}"))
    if text.lower() in ("fraction", "fractions"):
        return replace(known_unit("%"), factor=100.0)
    for pattern, symbol in _IN_SYMBOLS.items():
        text = re.sub(pattern, symbol, text, flags=re.I)
    return parse_unit(text, family)
