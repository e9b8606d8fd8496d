"""What follows from a column's name, unit and values where no layer says otherwise."""

import re
from collections.abc import Sequence
from typing import Any

from topics.amounts import Amount
from topics.cells import read_cell
from topics.kinds.ratio import Ratio
from topics.profile import Column, SanityRules, SumRule, loose_name
from topics.units import family_of, known_unit, parse_unit
from topics.values import Tolerance

_LOGARITHMIC = re.compile(r"^(?:ph|pk[abd]?|log ?(?:k\w*|[pdβ]|beta|10\w*)?)(?: |$)")
_COUNT = re.compile(r"turnover number|^ton\b")
_SHARE = re.compile(r"\b(?:yield|efficiency|selectivity|conversion)\b")
_RATIO = re.compile(r"\bratio\b|stoichiometry")
_BINDING_CONSTANT = re.compile(r"^k[ad]$")
_ABSOLUTE_TOLERANCES = {"temperature": (2.0, "K"), "wavelength": (10.0, "nm")}


def default_attributes(column: Column, stated: set[str], values: Sequence[str]) -> dict[str, Any]:
    """Values for the attributes of `column` that are not in `stated`."""
    found: dict[str, Any] = {}
    unit = column.unit or column.wiki_unit
    family = column.family or (family_of(unit) if unit else None)
    family = family or ("count" if not unit and _COUNT.search(loose_name(column.name)) else None)
    if "kind" not in stated:
        found["kind"] = "quantity" if unit else _kind(column, values)
    if unit and not column.unit:
        found["unit"] = unit
    if family and not column.family:
        found["family"] = family
    if "tolerance" not in stated and (tolerance := _tolerance(column.name, unit, family)):
        found["tolerance"] = tolerance
    return found


def _kind(column: Column, values: Sequence[str]) -> str:
    name = loose_name(column.name)
    if column.allowed:
        return "text"
    if _RATIO.search(name):
        return "ratio"
    if _LOGARITHMIC.match(name) or _COUNT.search(name):
        return "number"
    as_ratio = Column(name=column.name, kind="ratio")
    read = [value for text in values if (value := read_cell(text, as_ratio).value)]
    if sum(isinstance(value, Ratio) for value in read) * 2 > len(read):
        return "ratio"
    return "number" if sum(isinstance(v, Amount) for v in read) * 2 > len(read) else "text"


def _tolerance(name: str, unit: str | None, family: str | None) -> Tolerance | None:
    if _LOGARITHMIC.match(loose_name(name)):
        return Tolerance(absolute=0.1)
    if family in _ABSOLUTE_TOLERANCES and unit and (own := parse_unit(unit, family)):
        size, spelling = _ABSOLUTE_TOLERANCES[family]
        return Tolerance(absolute=round(size * known_unit(spelling).factor / own.factor, 9))
    return None


def default_sanity(columns: Sequence[Column]) -> SanityRules:
    numeric = {column.name: column for column in columns if column.numeric}
    names = {name: loose_name(name) for name in numeric}
    positive = [
        name
        for name, column in numeric.items()
        if column.family == "association" or _BINDING_CONSTANT.match(names[name])
    ]
    non_negative = [
        name
        for name, column in numeric.items()
        if column.family in ("concentration", "time", "frequency", "wavelength")
        or _COUNT.search(names[name])
    ]
    percentage = [
        name
        for name, column in numeric.items()
        if column.family == "percent" or (column.unit is None and _SHARE.search(names[name]))
    ]
    by_product = tuple(name for name in percentage if "efficiency__" in name.casefold())
    sums = [SumRule(label="efficiencies of all products", max=100, fields=by_product)]
    return SanityRules(
        non_negative=tuple(name for name in non_negative if name not in positive),
        positive=tuple(positive),
        percentage=tuple(percentage),
        sum_at_most=tuple(sums) if len(by_product) > 1 else (),
    )
