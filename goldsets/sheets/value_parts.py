"""Parts of a value that stand outside its cell: a relation, an exponent, or a footnote's unit."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from goldsets.headings import as_unit, split_factor
from goldsets.sheets.grid import is_number
from goldsets.sheets.header_lines import Header
from goldsets.sheets.layout import Table
from goldsets.sheets.unit_places import HeadingOf, suits
from topics.typography import plain

_RELATION = re.compile(r"'?([<>]=?|[≤≥~≈=])'?")
_EXPONENT_HEADER = re.compile(r"(?i)(?:.+[ _])?exponent|power of (?:ten|10)|[x×*]? ?10\^[nx]?")
_MARK = r"\^?[(\[]?([a-z]|[*†‡§]+)[)\]]?"
_MARKED_NUMBER = re.compile(rf"(.*[\d)]) ?(?=[\^(\[*†‡§]){_MARK}")
_NOTE_OF_A_UNIT = re.compile(
    rf"{_MARK}[ |:]*(?:(?:[^\W\d]+ ){{0,4}}?(?:in (?:units of )?|units?: ?))?(.+?)\.?", re.I
)


def with_columns_joined(table: Table, heading_of: HeadingOf) -> Table:
    """A column of `<` and `=` goes before the numbers beside it, and one of exponents after."""
    headers, lines = [*table.headers], table.lines
    for position, header in enumerate(table.headers):
        parts = [text for line in lines if (text := line.at(position))]
        if not parts or heading_of(header.text):
            continue
        if position + 1 in table.numeric and all(map(_RELATION.fullmatch, parts)):
            target, form = position + 1, "{part}{number}"
        elif position - 1 in table.numeric and _EXPONENT_HEADER.fullmatch(plain(header.text)):
            target, form = position - 1, "{number} × 10^{part}"
        else:
            continue
        headers[position] = Header("")
        lines = [replace(n, cells=_joined(n.cells, position, target, form)) for n in lines]
    return replace(table, headers=headers, lines=lines)


def with_footnotes_applied(
    table: Table, notes: Sequence[str], heading_of: HeadingOf, warnings: list[str]
) -> tuple[Table, list[str]]:
    """A number gets the unit of its own footnote. The other notes may be about whole columns."""
    units, used, lines = dict(_units_by_mark(notes)), dict[str, None](), []
    if not units:
        return table, [*notes]
    headings = [heading_of(header.text) for header in table.headers]
    for line in table.lines:
        cells = [*line.cells]
        for position, (text, heading) in enumerate(zip(line.cells, headings, strict=False)):
            marked = _MARKED_NUMBER.fullmatch(plain(text[:200]))
            if heading and marked and is_number(text) and marked[2] in units:
                unit, note = units[marked[2]]
                if suits(unit, heading.column):
                    times = "× " if unit.startswith("10") and split_factor(unit)[1] else ""
                    cells[position], used[note] = f"{marked[1]} {times}{unit}", None
        lines.append(replace(line, cells=cells))
    warnings += [f'{table.grid.place}: "{note}" is applied to the marked cells.' for note in used]
    return replace(table, lines=lines), [note for note in notes if note not in used]


def _joined(cells: list[str], position: int, target: int, form: str) -> list[str]:
    cells = cells + [""] * (max(position, target) + 1 - len(cells))
    part, number = cells[position].strip("'"), cells[target]
    if part not in ("", "=") and is_number(number):
        kind = type(number)  # A stored number stays one.
        cells[target] = kind(form.format(part=part, number=number))
    cells[position] = ""
    return cells


def _units_by_mark(notes: Sequence[str]) -> Iterator[tuple[str, tuple[str, str]]]:
    for note in notes:
        found = _NOTE_OF_A_UNIT.fullmatch(plain(note[:200]))
        if found and (unit := as_unit(found[2])):
            yield found[1], (unit, note)
