"""The columns of a profile that hold a binding constant, and one of its forms as another."""

import math
from dataclasses import replace

from topics.amounts import Amount, Shape
from topics.cells import Cell
from topics.names import Name
from topics.profile import Column, Profile, loose_name
from topics.units import Unit, known_unit, parse_unit

BINDING_UNITS = {"ka": "M-1", "kd": "M", "logka": None, "deltag": "kJ/mol", "temperature": "K"}
"""For each role, the unit that the relations between them are written in."""
_OPPOSITE: dict[Shape, Shape] = {"above": "below", "below": "above"}


def tied_columns(profile: Profile) -> set[str]:
    """Those that give one result in several forms, each of which follows from any other."""
    return {name for role, name in binding_columns(profile).items() if role != "temperature"}


def binding_columns(profile: Profile) -> dict[str, str]:
    """The columns that the binding relations speak of, by their role."""
    roles = {_role(column): column.name for column in profile.columns}
    return {role: name for role, name in roles.items() if role in BINDING_UNITS}


def related_columns(profile: Profile) -> list[str]:
    """Those of Ka, Kd and log Ka, if there are several. ΔG would need a temperature too."""
    names = [
        column.name
        for column in profile.columns
        if column.numeric and (_role(column) == "logka" or _constant_unit(column))
    ]
    return names if names[1:] else []


def as_related(cell: Cell, source: Column, target: Column) -> Cell:
    """A cell of one of the `related_columns`, as it would stand in another."""
    amount = cell.value
    if not isinstance(amount, Amount):
        return replace(cell, source=source.name) if amount else cell
    written = f"{source.name}: {cell.text}"
    try:
        ends = [_from_log_ka(_log_ka(end, source), target) for end in (amount.low, amount.high)]
    except (ValueError, OverflowError):
        ends = []
    if not ends or amount.dimension:
        return Cell(written, Name(written, ""), source.name)
    is_inverse = (_role(source) == "kd") != (_role(target) == "kd")
    shape = _OPPOSITE.get(amount.shape, amount.shape) if is_inverse else amount.shape
    converted = Amount(shape, min(ends), max(ends))
    shown = Amount(shape, float(f"{converted.low:.4g}"), float(f"{converted.high:.4g}"))
    unit = f" {target.unit}" if target.unit else ""
    return Cell(f"{shown}{unit} ({written})", converted, source.name)


def _role(column: Column) -> str:
    return loose_name(column.name).replace(" ", "").replace("δ", "delta")


def _constant_unit(column: Column) -> Unit | None:
    """That of a column of Ka or Kd, if it has the dimension of one."""
    wanted = BINDING_UNITS[_role(column)] if _role(column) in ("ka", "kd") else None
    unit = parse_unit(column.unit or "", column.family) if wanted else None
    return unit if wanted and unit and unit.dimension == known_unit(wanted).dimension else None


def _log_ka(value: float, column: Column) -> float:
    if not (unit := _constant_unit(column)):
        return value
    if _role(column) == "ka":
        return math.log10(unit.convert(value, known_unit("M-1")))
    return -math.log10(unit.convert(value, known_unit("M")))


def _from_log_ka(log_ka: float, column: Column) -> float:
    if not (unit := _constant_unit(column)):
        return log_ka
    if _role(column) == "ka":
        return known_unit("M-1").convert(math.pow(10, log_ka), unit)
    return known_unit("M").convert(math.pow(10, -log_ka), unit)
