"""Exponents as a PDF's text has them, with spaces before and inside."""

import re

from topics.units import parse_unit

_SPACED = (
    (re.compile(r" ?\^ ?"), "^"),
    # No range runs from 10 down to 5, but "10 - 12 M" may be one.
    (re.compile(r"(?<![-\d.,])10 ?- ?(?=[1-9](?![.,eE]?\d| ?[x×·*] ?10| \d))"), "10-"),
    (re.compile(r"(?<![-\d.,])10(?: -|- )(?=1\d ?(?:M|mol)\b)"), "10-"),
    (re.compile(r"(?<=[\d)] )([(\[]?10) (?=[1-9] [^\W\d])"), r"\1^"),
    (re.compile(r"(?<=[cd]m) (?=[23](?:$| ?[(;]))"), ""),
)
_DASH_AFTER_WORD = re.compile(r"(?<![^\W\d])([^\W\d]+) - (?=[1-4]\b)")


def with_exponents_closed_up(text: str, unit: str | None, family: str | None) -> str:
    """The `typography.plain` text of a cell in a column of that unit, without those spaces.

    >>> with_exponents_closed_up("10 -3 mW cm - 2", "W/m2", None)
    '10-3 mW cm-2'
    """

    def unless_range(dash: re.Match[str]) -> str:
        """In a column of times, "1 h - 2" is a range."""
        before, own = parse_unit(f"{dash[1]}-1", family), parse_unit(unit or "", family)
        whole = parse_unit(dash[1], family)
        is_range = whole and own and whole.dimension == own.dimension
        return f"{dash[1]}-" if before and not is_range else dash[0]

    for pattern, closed_up in _SPACED:
        text = pattern.sub(closed_up, text)
    return _DASH_AFTER_WORD.sub(unless_range, text)
