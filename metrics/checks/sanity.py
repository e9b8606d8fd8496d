"""Checks of a table against chemistry, which need no gold."""

import math
from collections.abc import Iterable, Iterator, Sequence

from metrics.checks.results import Checks, shown
from metrics.matching.cells import Rules
from metrics.matching.pairing import Cells
from topics.amounts import Amount
from topics.binding import BINDING_UNITS, binding_columns
from topics.names import read_name
from topics.profile import Profile
from topics.units import known_unit, parse_unit

_GAS_CONSTANT = 8.314462618e-3  # kJ/(mol K)
_ASSUMED_KELVIN = 298.15
# In log10 K. Wide enough for values that were printed with two digits.
_RELATION_MARGIN = 0.15
# A sum of rounded percentages may pass its limit by a little.
_SUM_MARGIN = 1.005


_Result = tuple[Iterable[str], str | None]
"""The columns that a check is about, and why it failed if it did."""


def sanity(rows: Sequence[Cells], rules: Rules) -> Checks:
    return Checks.of(failure for _, _, failure in checks_by_row(rows, rules))


def checks_by_row(
    rows: Sequence[Cells], rules: Rules
) -> Iterator[tuple[int, Iterable[str], str | None]]:
    profile = rules.profile
    by_role = binding_columns(profile)
    for number, row in enumerate(rows):
        amounts = {
            name: cell.value
            for name, cell in row.items()
            if isinstance(cell.value, Amount) and cell.value.dimension is None
        }
        for names, failure in (*_allowed_values(row, rules), *_limits(amounts, profile)):
            yield number, names, failure
        binding = _binding_values(amounts, by_role, profile)
        for failure in _binding_relations(binding):
            yield number, [by_role[r] for r in binding if r != "temperature"], failure


def _allowed_values(row: Cells, rules: Rules) -> Iterator[_Result]:
    for name, cell in row.items():
        allowed = rules.profile.by_name[name].allowed if cell.value else ()
        if cell.text in allowed:
            yield (name,), None
        elif allowed:
            written = read_name(cell.text[:200])
            known = any(rules.lexicon.same(written, read_name(value)) for value in allowed)
            failure = f"{name}: {shown(cell.text)} is not one of {', '.join(allowed)}"
            yield (name,), None if known else failure


def _limits(amounts: dict[str, Amount], profile: Profile) -> Iterator[_Result]:
    rules = profile.sanity
    for name, amount in amounts.items():
        if name in rules.non_negative:
            yield (name,), None if amount.low >= 0 else f"{name}: {amount} is negative"
        if name in rules.positive:
            yield (name,), None if amount.low > 0 else f"{name}: {amount} is not positive"
        if name in rules.percentage:
            within = amount.low >= 0 and amount.high <= 100
            yield (name,), None if within else f"{name}: {amount} is not between 0 and 100"
    for rule in rules.sum_at_most:
        if names := [n for n in rule.fields if n in amounts and amounts[n].shape != "below"]:
            total = sum(amounts[name].low for name in names)
            within = total <= rule.max * _SUM_MARGIN
            yield names, None if within else f"{rule.label}: {total:g} is more than {rule.max:g}"


def _binding_values(
    amounts: dict[str, Amount], columns: dict[str, str], profile: Profile
) -> dict[str, float]:
    values = {}
    for role, name in columns.items():
        if name not in amounts or amounts[name].shape != "value":
            continue
        column, wanted = profile.by_name[name], BINDING_UNITS[role]
        unit = parse_unit(column.unit, column.family) if column.unit else None
        if wanted is None:
            values[role] = amounts[name].low
        elif unit and unit.dimension == known_unit(wanted).dimension:
            values[role] = unit.convert(amounts[name].low, known_unit(wanted))
    return values


def _binding_relations(values: dict[str, float]) -> Iterator[str | None]:
    """Ka, Kd, log Ka and ΔG each imply a log Ka. The others are held against the first."""
    implied: dict[str, tuple[float, float]] = {}
    if values.get("ka", 0) > 0:
        implied["Ka"] = (math.log10(values["ka"]), _RELATION_MARGIN)
    if values.get("kd", 0) > 0:
        implied["Kd"] = (-math.log10(values["kd"]), _RELATION_MARGIN)
    if "logka" in values:
        implied["log Ka"] = (values["logka"], _RELATION_MARGIN)
    kelvin = values.get("temperature", _ASSUMED_KELVIN)
    if "deltag" in values and kelvin > 1:
        log_ka = -values["deltag"] / (_GAS_CONSTANT * kelvin * math.log(10))
        # Without a temperature, allow for any from about 0 to 55 °C.
        doubt = 0 if "temperature" in values else 0.1 * abs(log_ka)
        implied["ΔG"] = (log_ka, _RELATION_MARGIN + doubt)
    first, *others = implied or [""]
    for name in others:
        (expected, _), (log_ka, margin) = implied[first], implied[name]
        fits = abs(log_ka - expected) <= margin
        yield None if fits else f"{name} implies log Ka = {log_ka:.2f}, but {first} {expected:.2f}"
