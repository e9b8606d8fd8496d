"""Marks of footnotes and citations in a cell. Every function expects `typography.plain` text."""

import re

_LETTERS = r"[a-z](?:(?:, ?|-)\^?[a-z](?![^\W_]))*"
_NUMBERS = r"\d{1,3}(?:[,-]\d{1,3})*"
_BRACKETED = rf"\[(?:{_LETTERS}|{_NUMBERS}|[*†‡§])\]|\({_LETTERS}\)"
_MARK_ENDS = r"(?=$|[ ,;:/)\]^*†‡§±%])"
_MARK = re.compile(
    rf"""(?<=\S)[ ]?(?:
        \^(?:{_BRACKETED})(?:,?[ ]?\^?(?:{_BRACKETED}))*     # ^[a], ^[a,b], ^(a) and ^[12]
      | \(\^[a-z]\)
      | \^(?!o[ ]?[CF]\b)                                   # not a degree sign,
        (?!(?<=[A-Z][a-z]\^)[iv]\b)                         # nor the oxidation state of Cu^i
        {_LETTERS}(?:,(?:\d{{1,3}}|[*†‡§]))*{_MARK_ENDS}
      | \^?[†‡§¶]+ | \^[#*]+
      | \[[a-h](?:,[ ]?[a-h])*\]$
    )""",
    re.VERBOSE,
)
_HALF_BRACKETED = re.compile(r"(?<=\^[a-z])\)|(?<=\^[a-z],[a-z])\)")
_RAISED_NUMBER = re.compile(
    rf"(?P<base>[\d.,]*\d|[^\W\d]|[%)])[ ]?\^(?P<raised>{_NUMBERS})(?:,[a-z])*{_MARK_ENDS}"
)
# A letter that is raised together with an exponent gets no caret of its own.
_AFTER_EXPONENT = re.compile(rf"(\^-?\d{{1,2}})(?:(?:,?[a-f])+$|\^{_NUMBERS}{_MARK_ENDS})")
_LAST_POWER = re.compile(r"(?<=[^\W\dmÅ])\^[2-4]$")
_UNIT_POWERS = ("2", "3", "4")


def without_footnotes(text: str) -> str:
    """Without the marks that can mean nothing else, in a name as after a number.

    >>> without_footnotes("[Ru(bpy)3]^2+^[a]")
    '[Ru(bpy)3]^2+'
    """
    if text.count(")") > text.count("("):  # ^a)
        text = _HALF_BRACKETED.sub("", text)
    return _MARK.sub("", text)


def without_raised_numbers(text: str) -> str:
    """An amount without the raised numbers that are no exponents.

    >>> without_raised_numbers("900^2"), without_raised_numbers("9 × 10^2 cm^2")
    ('900', '9 × 10^2 cm^2')
    """
    if "^" not in text:
        return text
    return _RAISED_NUMBER.sub(_unless_exponent, _AFTER_EXPONENT.sub(r"\1", text))


def without_last_power(text: str) -> str:
    """Without a raised 2, 3 or 4 after the unit, unless it makes an area or volume of a length."""
    return _LAST_POWER.sub("", text)


def _unless_exponent(match: re.Match[str]) -> str:
    base = match["base"]
    if base[-1].isalpha() or base == ")":
        is_exponent = match["raised"] in _UNIT_POWERS and not _closes_number(match)
    else:  # 4.10^3 may be 4 × 10^3, and is better left unread than taken for 4.1.
        is_exponent = base == "10" or (base.endswith("10") and not base.isdigit())
    return match[0] if is_exponent else base


def _closes_number(match: re.Match[str]) -> bool:
    return match["base"] == ")" and match.string[match.start() - 1].isdigit()
