"""A workbook's number with what its format shows around it, such as a unit."""

import operator
import re

from goldsets.sheets.grid import StoredNumber

_TOKEN = re.compile(r'"[^"]*"|\\.|[_*].|\[[^\]]*\]|(?i:general)|[eE][-+]|.', re.S)
_PLACEHOLDER = re.compile(r"[0#?]|(?i:general)")
_CONDITION = re.compile(r"\[([<>]=?|=)(-?\d*\.?\d+)\]")
_COMPARISONS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq,
}  # fmt: skip
_CURRENCY = re.compile(r"\[\$(.*?)(?:-[\dA-F]{3,}|-[a-z]+-\w+)?\]")  # Any text may be one.
_ABBREVIATED = re.compile(r"k|K|M|Mio\.?|Tsd\.?|")


def as_shown(value: float, number_format: str) -> StoredNumber:
    """With all its digits, whatever the format rounds away.

    >>> as_shown(2.25, '0.0 "mM"'), as_shown(0.05, "0%")
    ('2.25 mM', '5%')
    """
    tokens = _section(value, _TOKEN.findall(number_format))
    digits = [n for n, token in enumerate(tokens) if _PLACEHOLDER.fullmatch(token)]
    if not digits:
        return StoredNumber(f"{value:.15g}")
    before, after = _literal(tokens[: digits[0]]), _literal(tokens[digits[-1] + 1 :])
    if "%" in tokens:
        return StoredNumber(f"{before}{value * 100:.12g}%")
    if thousands := tokens[digits[-1] :].count(","):  # Each comma there shows thousands.
        value, after = (
            (value, "") if _ABBREVIATED.fullmatch(after) else (value / 1000**thousands, after)
        )
    return StoredNumber(f"{before}{value:.15g} {after}".strip())


def text_as_shown(text: str, number_format: str) -> str:
    """
    >>> text_as_shown("<2", '0" mM";;;@" mM"')
    '<2 mM'
    """
    tokens = _TOKEN.findall(number_format) if "@" in number_format else []
    if not text or "@" not in tokens:
        return text
    return f"{text} {_literal(tokens[tokens.index('@') + 1 :])}".strip()


def _section(value: float, tokens: list[str]) -> list[str]:
    """A format has sections for positive numbers, negative ones and zero, or for conditions."""
    sections: list[list[str]] = [[]]
    for token in tokens:
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    conditions = [_CONDITION.search("".join(section)) for section in sections]
    if not any(conditions):
        return sections[0]  # The others differ in how they show the sign.
    for section, condition in zip(sections, conditions, strict=True):
        if not condition or _COMPARISONS[condition[1]](value, float(condition[2])):
            return section
    return []


def _literal(tokens: list[str]) -> str:
    tokens = [_CURRENCY.sub(r'"\1"', token) for token in tokens]
    shown = (t.strip('"').removeprefix("\\") for t in tokens if t[0] not in "_*[.,")
    return "".join(shown).strip(" +$€£")
