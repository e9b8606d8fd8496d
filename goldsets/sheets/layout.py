"""Finds the tables in a grid: their headers, their rows, and the notes around them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

from chembase.limits import COLUMNS, SHEET_ROWS
from goldsets.headings import as_unit, split_unit
from goldsets.sheets.asides import IS_NOTE, asides
from goldsets.sheets.grid import Grid, Line, is_number
from goldsets.sheets.header_lines import (
    Header,
    NameOf,
    continues_header,
    headers_of,
    is_units_line,
    labels_header,
)
from goldsets.sheets.spreadsheet import LINES_ABOVE_HEADER

IsLikely = Callable[[str], bool]
"""Whether a text that names no column is likely to be a header for one."""

_MORE_HEADER_LINES = 2
_LINES_SAMPLED = 200


@dataclass(frozen=True)
class Table:
    """Rows under one header."""

    grid: Grid
    start: int
    """The number of the header's line."""
    headers: list[Header]
    lines: list[Line]
    numeric: frozenset[int]
    """The positions of the columns that mostly hold numbers."""


@dataclass
class Layout:
    """What a grid consists of."""

    tables: list[Table] = field(default_factory=list)
    notes: list[Line] = field(default_factory=list)
    """Titles, footnotes and legends, which may name a unit or a paper."""
    left_out: dict[int, str] = field(default_factory=dict)
    """Why, for each line that somebody might have taken for a row."""


def lay_out(grid: Grid, name_of: NameOf, is_likely: IsLikely) -> Layout:
    lines, layout = grid.lines, Layout()
    starts = _header_indices(lines, name_of, is_likely)
    tops = [_top(lines, start, earlier) for earlier, start in pairwise([-1, *starts])]
    layout.notes += lines[: tops[0]] if tops else lines
    for line in layout.notes if tops else ():
        if len(line.filled) > 1 and any(map(is_number, line.filled.values())):
            layout.left_out[line.number] = "it stands above the header"
    for top, start, end in zip(tops, starts, [*tops[1:], len(lines)], strict=False):
        above, header, body = lines[top:start], lines[start], lines[start + 1 : end]
        SHEET_ROWS.check(len(body), grid.place)
        numeric, depth = _numeric_columns(body), 0
        while depth < min(_MORE_HEADER_LINES, len(body)) and continues_header(
            body[depth], header, _numeric_columns(body[depth + 1 :])
        ):
            depth += 1
            numeric = _numeric_columns(body[depth:])
        layout.notes += [line for line in above if not _has_units(line, numeric)]
        for below, rows in _runs(body[:depth], body[depth:], numeric):
            left_out = asides(rows, numeric, len(header.filled))
            layout.left_out |= left_out
            layout.notes += [line for line in rows if left_out.get(line.number) == IS_NOTE]
            headers = headers_of(above, header, below, numeric, name_of)
            kept = [line for line in rows if line.number not in left_out]
            layout.tables += _side_by_side(Table(grid, header.number, headers, kept, numeric))
    return layout


def names_run_down(grid: Grid, name_of: NameOf) -> bool:
    """Whether columns are named one below the other, as in a legend or a table on its side."""
    lines = grid.lines[:LINES_ABOVE_HEADER]
    down = {name_of(next(iter(line.filled.values()))) for line in lines} - {None}
    return len(down) > 1 and all(_named(line, name_of) < 2 for line in lines)


def _header_indices(lines: Sequence[Line], name_of: NameOf, is_likely: IsLikely) -> list[int]:
    first = _first_header(lines[:LINES_ABOVE_HEADER], name_of)
    if first is None:
        return []
    starts: list[int] = []
    for index, line in enumerate(lines):
        is_header = index == first
        if not is_header and not any(map(_is_value, line.filled.values())):
            named, after_gap = _named(line, name_of), _is_after_gap(lines, index)
            is_apart = after_gap and index > first
            is_header = named > 1 and (2 * named > len(line.filled) or is_apart)
            if not is_header and (is_apart or (named and index > first + 1)):
                body = lines[max(starts[-1] + 1, index - _LINES_SAMPLED) : index]
                is_header = _heads_other_table(line, body, lines[index + 1 : index + 3], named)
                is_header = is_header or sum(map(is_likely, {*line.filled.values()})) > 1
        if is_header and starts and starts[-1] == index - 1:  # One header of two lines.
            is_header = _named(line, name_of) > _named(lines[index - 1], name_of)
            starts = starts[:-1] if is_header else starts
        starts += [index] if is_header else []
    return starts


def _first_header(lines: Sequence[Line], name_of: NameOf) -> int | None:
    """The line that names most columns, or else the first full line of words."""
    named = [_named(line, name_of) for line in lines]
    if max(named, default=0) > 1:
        return named.index(max(named))
    for index, line in enumerate(lines):
        texts = list(line.filled.values())
        width = max(len(each.filled) for each in lines[index : index + 5])
        is_words = not any(map(_is_value, texts)) and 2 * sum(map(bool, map(as_unit, texts))) < len(
            texts
        )
        if is_words and 2 * len(texts) > width and (named[index] or texts[1:] or not any(named)):
            return index
    return named.index(1) if 1 in named else None


def _heads_other_table(line: Line, body: Sequence[Line], below: Sequence[Line], named: int) -> bool:
    """Whether a line of words is a header that we do not know, and not a row without numbers."""
    if len(line.filled) < 2 or not body or is_units_line(line, _numeric_columns(body)):
        return False
    if any(text == row.at(n) for row in body for n, text in line.filled.items()):
        return False
    over_numbers = {line.at(n) for n in _numeric_columns(below)} - {""}
    has_unit = any(as_unit(split_unit(text)[1] or "") for text in over_numbers)
    has_moved = bool(_numeric_columns(below) - _numeric_columns(body))
    return bool(over_numbers) and bool(named or has_unit or has_moved or len(over_numbers) > 1)


def _is_after_gap(lines: Sequence[Line], index: int) -> bool:
    before = lines[index - 1]
    return index > 0 and (lines[index].number > before.number + 1 or len(before.filled) == 1)


def _top(lines: Sequence[Line], start: int, earlier: int) -> int:
    """The index of the first line that belongs to the header at `start`."""
    top = start
    while top > max(earlier + 1, start - _MORE_HEADER_LINES):
        line = lines[top - 1]
        may_be_a_row = earlier >= 0 and min(lines[earlier].filled) in line.filled
        if not labels_header(line, lines[start]) or (
            may_be_a_row and not _is_after_gap(lines, top - 1)
        ):
            break
        top -= 1
    return top


def _runs(
    below: list[Line], body: Sequence[Line], numeric: frozenset[int]
) -> Iterator[tuple[list[Line], list[Line]]]:
    """The rows with the header's lower lines. A line of units among them replaces those."""
    rows: list[Line] = []
    for index, line in enumerate(body):
        if not is_units_line(line, numeric) or all(map(is_number, line.filled.values())):
            rows.append(line)
        elif any(_is_value(later.at(n)) for later in body[index + 1 :] for n in numeric):
            yield below, rows
            kept = [_without(each, line) for each in below]
            below, rows = [*kept, line], []
        else:  # Under the last row, it is about those above.
            below = [*below, line]
    yield below, rows


def _without(line: Line, other: Line) -> Line:
    return replace(line, cells=["" if other.at(n) else c for n, c in enumerate(line.cells)])


def _side_by_side(table: Table) -> list[Table]:
    """Parted at an empty column after which a header comes again."""
    blocks = groupby(enumerate(table.headers), key=lambda each: bool(each[1].text))
    cuts, seen = [0], set[str]()
    for is_headed, block in blocks:
        positions, texts = zip(*((n, header.text) for n, header in block), strict=True)
        if is_headed and seen & set(texts[:2]):
            cuts, seen = [*cuts, positions[0]], set()
        seen |= set(texts) - {""}
    if not cuts[1:]:
        return [table]
    parts = []
    for start, end in pairwise([*cuts, len(table.headers)]):
        cut = (replace(line, cells=line.cells[start:end]) for line in table.lines)
        lines = [line for line in cut if line.filled]
        numeric = frozenset(n - start for n in table.numeric if start <= n < end)
        parts.append(replace(table, headers=table.headers[start:end], lines=lines, numeric=numeric))
    return parts


def _numeric_columns(lines: Sequence[Line]) -> frozenset[int]:
    filled, numbers = Counter[int](), Counter[int]()
    for line in lines[:_LINES_SAMPLED]:
        filled.update(line.filled.keys())
        numbers.update(n for n, text in line.filled.items() if is_number(text))
    return frozenset(n for n, count in numbers.items() if 3 * count >= filled[n])


def _has_units(line: Line, numeric: frozenset[int]) -> bool:
    texts = (line.at(position) for position in numeric)
    return any(as_unit(text) or as_unit(split_unit(text)[1] or "") for text in texts)


def _is_value(text: str) -> bool:
    return is_number(text) and not any(map(str.isalpha, text.partition(" ")[2][3:]))


def _named(line: Line, name_of: NameOf) -> int:
    return len({name_of(text) for text in list(line.filled.values())[: COLUMNS.most]} - {None})
