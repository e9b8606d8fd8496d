"""Numbers as papers and models print them. Every function here expects `typography.plain` text."""

import math
import re
from dataclasses import dataclass

_DIGITS = r"""
    [1-9]\d{0,2}(?:(?:\.\d{3}){2,}(?:,\d+)?|\.\d{3},\d+)    # 1.200.000 and 1.200,5
  | [1-9]\d{0,2}(?:[, ']\d{3})+(?:\.\d+|,\d{1,2})?(?!\d)    # 1,200 and 12 000.5
  | \d+[.,]\d+ | \.\d+ | \d+
"""
_SPREAD = r"\d*[.,]?\d+(?:[eE][-+]?\d{1,3}|,\d{3})?(?:[ ]?%)?"
_ERROR = rf"[ ]?(?:(?:±|\+/?-)[ ]?{_SPREAD}|\((?:±|\+/?-)?[ ]?{_SPREAD}\))"
_EXPONENT = r"[-+]?[ ]?\d{1,3}(?!\.?\d)"
NUMBER = re.compile(
    rf"""
    (?P<outer_sign>-(?=\())? (?P<bracket>\()? (?P<sign>[-+][ ]?)?
    (?:
        10(?: [ ]?(?:\^|\*\*)[ ]?(?P<power_bracket>\()?(?P<power>[-+]?\d{{1,2}}\.\d+|{_EXPONENT})
              (?(power_bracket)\))
            | (?P<flat_power>-[1-9](?![.,]?\d)               # no range runs from 10 down to 5,
                | -1\d(?=[ ]?(?:M\b|mol\b))) )                # nor from 10 to 12 molar
      | (?P<digits>{_DIGITS}) (?P<error>{_ERROR})? (?(bracket)\))
        (?: [ ]?[eE](?P<e>[-+]?\d{{1,3}})(?!\d)
          | [ ]?[x×X*·][ ]?10[ ]?(?:\^|\*\*)?[ ]?
            (?P<times_bracket>\()?(?P<times>{_EXPONENT})(?(times_bracket)\)) )?
        (?:(?:{_ERROR})(?:[ ]?[x×][ ]?10\^{_EXPONENT})?)?
    )
    """,
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Number:
    """A number that was found in a text, and where it ends."""

    value: float
    exponent: float | None
    """The power of ten that was written, if any. It is already part of `value`."""
    end: int


def number_at(text: str, position: int = 0) -> Number | None:
    match = NUMBER.match(text, position)
    return number_from(match) if match else None


def number_from(match: re.Match[str]) -> Number | None:
    written = match["power"] or match["flat_power"] or match["e"] or match["times"]
    exponent = float(written.replace(" ", "")) if written else None
    whole, fraction = divmod(exponent or 0.0, 1)
    value = float(f"{_decimal(match['digits'] or '1')}e{int(whole)}") * 10**fraction
    if not math.isfinite(value):
        return None
    negative = (match["outer_sign"] or match["sign"] or "").startswith("-")
    return Number(-value if negative else value, exponent, match.end())


def _decimal(digits: str) -> str:
    digits = digits.replace(" ", "").replace("'", "")
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", digits):
        return digits.replace(",", "")
    if "," in digits or digits.count(".") > 1:
        whole, comma, fraction = digits.replace(".", "").rpartition(",")
        return f"{whole.replace(',', '')}.{fraction}" if comma else fraction
    return digits


def format_number(value: float) -> str:
    """Six significant digits, in a notation that the wiki stores."""
    rounded = float(f"{value:.6g}")
    if 1 <= abs(rounded) < 1e9 and rounded.is_integer():
        return str(int(rounded))
    return re.sub(r"e\+?(-?)0*", r"e\1", f"{rounded:g}")


def significant_digits(value: float) -> int:
    """Of the number as `format_number` writes it, without zeros at either end."""
    return len(f"{abs(value):.5e}".partition("e")[0].replace(".", "").strip("0"))
