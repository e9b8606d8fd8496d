"""The quantities of a paper that could stand in a column and that no row uses."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from chemprompt.review.locating.matches import ROUNDED, STATED, Match, PrintedPaper, Quantity
from chemprompt.review.locating.places import Place
from chemprompt.review.locating.runs import Run
from topics.amounts import Amount
from topics.cells import read_cell
from topics.profile import Column, Profile, Row
from topics.units import unit_or_opaque

_CONTEXT = 45
_LISTED = re.compile(r"[\d.]*,?\s(?:(?:and|or)\s)?")
_MOST = 200
_TALLEST_TABLE = 60
"""In lines."""

_Position = tuple[int, int, int]


@dataclass(frozen=True)
class Unused:
    """A quantity that no row has, at the likeliest of its places."""

    text: str
    columns: tuple[str, ...]
    """Those that it could stand in."""
    context: str
    place: Place
    rank: int
    """0 in a table's column or a series that rows draw on, 1 for a result, 2 for the rest."""


def unused_quantities(paper: PrintedPaper, rows: Sequence[Row], profile: Profile) -> list[Unused]:
    """Each once. Those that most look like a missing row come first."""
    columns = [column for column in profile.columns if column.numeric]
    used = {column.name: list(_used(paper, rows, column)) for column in columns}
    taken = {
        (match.file, match.page, position)
        for matches in used.values()
        for match in matches
        for position in range(match.start, match.end)
    }
    fits: dict[_Position, tuple[Quantity, dict[str, int]]] = {}
    for column in columns:
        for quantity, rank in _candidates(paper, column, used[column.name]):
            position = quantity.file, quantity.page, quantity.number.start
            if position not in taken and not paper.in_references(quantity.match(0)):
                fits.setdefault(position, (quantity, {}))[1][column.name] = rank
    found: dict[tuple[float, str], Unused] = {}
    for position in sorted(fits, key=lambda each: (min(fits[each][1].values()), each)):
        quantity, ranks = fits[position]
        number, best = quantity.number, min(ranks.values())
        names = tuple(name for name, rank in ranks.items() if rank == best)
        unused = Unused(
            number.text, names, _context(paper, quantity), Place(*position, number.end), best
        )
        found.setdefault((number.value, number.unit), unused)
    with_a_unit = {value for value, unit in found if unit}
    kept = (each for (value, unit), each in found.items() if unit or value not in with_a_unit)
    return list(kept)[:_MOST]


def _used(paper: PrintedPaper, rows: Sequence[Row], column: Column) -> Iterator[Match]:
    for text in {row.get(column.name, "") for row in rows}:
        if isinstance(read_cell(text, column, "reply").value, Amount):
            yield from paper.matches(text, column)


def _candidates(
    paper: PrintedPaper, column: Column, used: Sequence[Match]
) -> Iterator[tuple[Quantity, int]]:
    """Numbers in the column's dimension, and bare ones under a heading that rows draw on."""
    cells: dict[tuple[int, int, str], list[Run]] = defaultdict(list)
    for match in used:
        if match.heading and (match.worth >= ROUNDED or not column.unit):
            cells[match.file, match.page, _top(match.heading)].append(paper.run(match))
    in_prose = [match for match in used if not match.heading and match.worth >= STATED]
    words = [word for word in re.split(r"[\W_]+", column.name) if len(word) > 1]
    named = re.compile(rf"\b(?:{'|'.join(map(re.escape, words))})\b", re.I) if words else None
    stated = paper.stated(unit_or_opaque(column.unit, column.family)) if column.unit else []
    bare = [each for each in paper.numbers if each.number.heading and not each.number.unit]
    for quantity in (*stated, *bare):
        key = quantity.file, quantity.page, _top(quantity.number.heading)
        match = quantity.match(0)
        in_their_column = key in cells and _among(paper.run(match), cells[key])
        if in_their_column or (quantity.number.unit and _follows(paper, match, in_prose)):
            yield quantity, 0
        elif quantity.number.unit:
            is_named = named and named.search(_context(paper, quantity))
            yield quantity, 1 if is_named or column.critical else 2
        elif not column.unit and named and named.search(key[2]):
            yield quantity, 1


def _follows(paper: PrintedPaper, match: Match, used: Sequence[Match]) -> bool:
    """Whether it is listed with a value that a row uses, with no word between but "and"."""
    text = paper.page(match).text
    return any(
        _LISTED.fullmatch(text, min(match.end, other.end), max(match.start, other.start))
        for other in used
        if (other.file, other.page) == (match.file, match.page)
    )


def _top(heading: str) -> str:
    return heading.partition(" · ")[0]


def _among(cell: Run, others: Sequence[Run]) -> bool:
    reach = _TALLEST_TABLE * (cell.bottom - cell.top)
    return any(cell.in_line_with(other) and abs(cell.top - other.top) < reach for other in others)


def _context(paper: PrintedPaper, quantity: Quantity) -> str:
    number, text = quantity.number, paper.page(quantity.match(0)).text
    around = text[max(number.start - _CONTEXT, 0) : number.end + _CONTEXT // 2]
    return number.heading or f"… {' '.join(around.replace(' | ', ' ').split()[1:-1])} …"
