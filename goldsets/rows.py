"""Rows as people save them, brought into the profile's terms."""

import json
import re
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from typing import Any

from chembase.errors import InputError, did_you_mean
from chembase.limits import ROWS, check_table
from goldsets.headings import UNSTATED, ColumnHeading, read_heading
from goldsets.qualifiers import is_qualified, with_unit_inserted
from goldsets.sheets.decimals import WRITE_POINTS, AmbiguousNumber, Convention, has_ambiguous_number
from topics.amounts import Amount, Scale, Shape, read_amount
from topics.cells import Origin, read_cell
from topics.numbers import NUMBER, number_from
from topics.profile import BOOKKEEPING, Column, Profile, Row
from topics.typography import plain
from topics.units import parse_unit, unit_or_opaque

BARE = Scale(None, None)
_PLAIN_NUMBER = re.compile(r"[-+]?\d*\.?\d+")


def rows_from_json(content: Any, path: Path) -> list[Row]:
    """A JSON list of objects, with every value as text."""
    if not isinstance(content, list) or not all(isinstance(row, dict) for row in content):
        raise InputError(
            f"{path}: experiments must be a list of objects.",
            fix='Write it as "experiments": [{"column": "value", ...}, ...].',
        )
    ROWS.check(len(content), path)
    rows = []
    for place, row in zip(row_places(path, len(content)), content, strict=True):
        for name, value in row.items():
            if isinstance(value, list | dict):
                raise InputError(
                    f"{place} has a list or object under {name}.",
                    fix="Give each cell one text or number, and each experiment its own row.",
                )
        rows.append({name: cell_text(value) for name, value in row.items()})
    check_table(rows, path)
    return rows


def row_places(source: object, rows: int) -> list[str]:
    """Numbered as in corrections and findings. A spreadsheet's rows go by their line instead."""
    return [f"{source}: row {number}" for number in range(1, rows + 1)]


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value.strip()
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def align(
    rows: Sequence[Row], profile: Profile, places: Sequence[object]
) -> tuple[tuple[Row, ...], list[str]]:
    """The rows under the profile's column names, and the headers that are none of them.

    A header's unit is written into its bare numbers.
    """
    names = dict.fromkeys(name for row in rows for name in row)
    headings = {name: read_heading(name, profile) for name in names}
    known = {name: heading for name, heading in headings.items() if heading}
    numbers = (t for row in rows for n, t in row.items() if n in known and known[n].column.numeric)
    convention = Convention.of(((text, None) for text in numbers), expects_point=True)
    aligned = []
    for where, row in zip(places, rows, strict=True):
        cells: Row = {}
        for name, text in row.items():
            if name not in known or not text:
                continue
            column, place = known[name].column, f"{where}, {name}"
            if known[name].power is not None:
                raise InputError(f"{place}: the header has a factor.", fix="Multiply it out.")
            if column.numeric:
                if convention.has_decimal_commas and has_ambiguous_number(text):
                    text = with_points(text, convention, column, place)
                text = under_heading(text, known[name], place)
            if cells.setdefault(column.name, text) != text:
                raise InputError(f"{place}: a second value for {column.name}.", fix="Keep one.")
        if cells:
            aligned.append(cells)
    return tuple(aligned), [name for name in headings if name not in {*known, *BOOKKEEPING, ""}]


def as_gold(text: str, column: Column, origin: Origin) -> str:
    """An extracted cell as a gold file holds it. A reply's bare number is in the wiki's unit."""
    value = read_cell(text, column, origin).value
    if value is None:
        return ""
    same = value == read_cell(text, column).value
    if same or not isinstance(value, Amount):
        return text.strip()
    kept = is_qualified(text) and with_unit_inserted(text, column.reply_unit or "", column)
    return kept or str(value)


def unknown_column_warning(place: str, name: str, profile: Profile) -> str:
    hint = did_you_mean(name, profile.by_name)
    return f"{place}: {name} is no column of the topic and is not scored. {hint}".strip()


def with_points(text: str, convention: Convention, column: Column, place: str) -> str:
    try:
        return convention.with_points(text, column)
    except AmbiguousNumber as doubt:
        raise InputError(f"{place}: {doubt}.", fix=f"{WRITE_POINTS}.") from None


def under_heading(text: str, heading: ColumnHeading, place: str, *, to_write: bool = False) -> str:
    """The cell with its header's factor, sign and unit. The factor multiplies the number.

    `to_write` keeps the `~` and `±` of such a number, which mean nothing to a score.
    """
    if (heading.power or heading.negated) and read_cell(text, heading.column).value:
        text = _rescaled(text, heading, place)
    column, spelling = heading.column, heading.unit
    if not spelling or not column.unit:
        return text
    if unit_or_opaque(spelling, column.family) == unit_or_opaque(column.unit, column.family):
        return text
    if (bare := bare_amount(text)) is None:
        return text
    if spelling == UNSTATED:
        raise InputError(
            f"{place}: the number has no unit.",
            fix="Give the unit in the sheet, or in place of the ? in the mapping.",
        )
    if not is_known_unit(spelling, column):
        raise InputError(
            f"{place}: the header's unit {spelling} is not known.",
            fix=f"Use a unit that converts to {column.unit}, or write it in each cell.",
        )
    short = f"{bare} {spelling}"
    if not to_write or not parse_unit(spelling, column.family):
        return short
    # In `50, 100 µM` and `50 (mM)` the number only seems bare.
    if read_amount(plain(text), Scale(spelling, spelling, column.family)) != bare:
        return text
    return (is_qualified(text) and with_unit_inserted(text, spelling, column)) or short


def is_known_unit(spelling: str, column: Column) -> bool:
    is_known = parse_unit(spelling, column.family) or converts(spelling, column)
    return bool(is_known) and " or " not in spelling


def converts(unit: str, column: Column) -> bool:
    """Whether a number in this unit is read as an amount that the column may hold."""
    value = read_cell(f"1 {unit}", column).value
    is_remark = bare_amount(f"1 {unit}") is not None and "%" not in unit  # As "at 25 °C" is.
    return isinstance(value, Amount) and not is_remark and column.accepts(value)


@lru_cache(maxsize=4096)
def bare_amount(text: str) -> Amount | None:
    """The amount of a cell that names no unit."""
    amount = read_amount(plain(text), BARE)
    return amount if amount and amount.dimension is None and "%" not in text else None


def _rescaled(text: str, heading: ColumnHeading, place: str) -> str:
    clean, power, sign = plain(text), heading.power or 0, -1 if heading.negated else 1
    if _PLAIN_NUMBER.fullmatch(clean):
        return f"{float(Decimal(clean).scaleb(power) * sign):.15g}"
    if not any(map(str.isdigit, clean)):
        return text
    amount, number = bare_amount(text), NUMBER.search(clean)
    written = number_from(number) if number else None
    if not amount or not written or (power and written.exponent is not None):
        raise InputError(
            f"{place}: it is not clear how the header's factor or sign applies to {text}.",
            fix="Write a bare number there.",
        )
    low, high = sorted(end * sign * 10.0**power for end in (amount.low, amount.high))
    opposites: dict[Shape, Shape] = {"above": "below", "below": "above"} if sign < 0 else {}
    scaled = str(Amount(opposites.get(amount.shape, amount.shape), low, high))
    times = f" × 10^{power}" if power else ""
    spellings = (f"{clean}{times}", f"({clean}){times}", f"-{clean}{times}")
    worded = (each for each in spellings if str(bare_amount(each)) == scaled)
    return next(worded, scaled) if is_qualified(text) else scaled
