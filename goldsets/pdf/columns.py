"""Columns of running text, found without the layout model."""

import re
from collections.abc import Iterator, Sequence

from goldsets.pdf.rows import PrintedLine
from goldsets.pdf.words import Box, Line, Word, box_around

# In ems: the narrowest gutter between columns, and the widest step between the lines of one.
GUTTER = 0.9
WIDEST_STEP = 2.6
# The two ends of a running head are further apart.
_WIDEST_CELL_GAP = 10

_CAPTION = re.compile(r"(?:Supplementary |Extended Data )?T(?i:ab(?:le|elle|leau|la|\.)) ?[A-Z]?\d")
_CITES_TABLE = re.compile(r"\d[a-z]?(?:[),;]|\.\)| [a-z]{2})")
_CELL_WORDS = 4
_TABLE_ROWS = 3


def may_hold_table(rows: Sequence[PrintedLine], *, has_ruled_table: bool) -> bool:
    """Whether the rows have a table's caption, or short cells that stand under each other."""
    parted = [row.parts(GUTTER) for row in rows]
    starts = (" ".join(word.text for word in part.words[:5]) for row in parted for part in row)
    captions = sum(map(_is_caption, starts))
    return captions > has_ruled_table or _has_grid(parted)


def _is_caption(text: str) -> bool:
    caption = _CAPTION.match(text)
    return bool(caption and not _CITES_TABLE.match(text, caption.end() - 1))


def _has_grid(rows: Sequence[Sequence[PrintedLine]]) -> bool:
    """The labels of a figure may pass too, which costs only time."""
    open_grids: list[tuple[list[Box], int]] = []
    for parts in rows:
        cells = [part.box for part in parts if len(part.words) <= _CELL_WORDS]
        if len(cells) < 2:
            continue
        reach = WIDEST_STEP * parts[0].base.size
        open_grids = [grid for grid in open_grids if cells[0].y1 - grid[0][0].y1 < reach]
        under = (height for above, height in open_grids if _stand_under(cells, above))
        if (height := 1 + max(under, default=0)) >= _TABLE_ROWS:
            return True
        open_grids.append((cells, height))
    return False


def _stand_under(cells: Sequence[Box], above: Sequence[Box]) -> bool:
    return sum(any(_overlap(cell, other) > 0 for other in above) for cell in cells) >= 2


def _overlap(a: Box, b: Box) -> float:
    return min(a.x1, b.x1) - max(a.x0, b.x0)


def stacks(lines: Sequence[Line]) -> list[list[Word]]:
    """The words of lines that follow each other in the file, and under each other on the page."""
    found: list[list[Word]] = []
    wholes: list[Box] = []
    last, em = Box(0, 0, 0, 0), 0.0
    for piece in _pieces(lines):
        box, size = box_around(piece), max(word.main.size for word in piece)
        if found and _follows(box, last, wholes[-1], min(em, size)):
            found[-1] += piece
            wholes[-1] = _union(wholes[-1], box)
        else:
            found.append(piece)
            wholes.append(box)
        # The parts of a formula come in any order.
        while (
            len(found) > 1 and _interlock(wholes[-2], wholes[-1], size) and _is_formula(*found[-2:])
        ):
            found[-2:], wholes[-2:] = [found[-2] + found[-1]], [_union(*wholes[-2:])]
        last, em = box, size
    return found


def _union(a: Box, b: Box) -> Box:
    return Box(min(a.x0, b.x0), min(a.y0, b.y0), max(a.x1, b.x1), max(a.y1, b.y1))


def _interlock(a: Box, b: Box, em: float) -> bool:
    return _overlap(a, b) > -em / 2 and min(a.y1, b.y1) - max(a.y0, b.y0) > -em / 2


def _is_formula(a: Sequence[Word], b: Sequence[Word]) -> bool:
    """Whether either has no line of prose."""
    return any(sum(len(word.glyphs) > 2 for word in words) <= _CELL_WORDS for words in (b, a))


def _follows(box: Box, last: Box, whole: Box, em: float) -> bool:
    """A much wider line begins another layout, as a caption does under a column."""
    if not -em < box.y1 - last.y1 < WIDEST_STEP * em or _overlap(box, whole) <= 0:
        return False
    return box.x1 - box.x0 < 1.5 * (whole.x1 - whole.x0) + 2 * em


def _pieces(lines: Sequence[Line]) -> Iterator[list[Word]]:
    """Printed lines of one column. MuPDF cuts them at scripts, at wide spaces and at cells."""
    piece: list[Line] = []
    for line in lines:
        if piece and not _goes_on(piece, line):
            yield [word for part in piece for word in part.words]
            piece = []
        piece.append(line)
    if piece:
        yield [word for part in piece for word in part.words]


def _goes_on(piece: Sequence[Line], line: Line) -> bool:
    words = [word for part in piece for word in part.words]
    before, after = box_around(words), box_around(line.words)
    em = max(word.main.size for word in (*words, line.words[0]))
    is_level = after.y0 < before.y1 + 0.2 * em and before.y0 < after.y1 + 0.2 * em
    is_after = after.x0 > max(before.x1 - 3 * em, before.x0 - em)
    # Two full lines side by side are in two columns, even if the file has one after the other.
    are_full = min(len(piece[-1].words), len(line.words)) > _CELL_WORDS
    widest = GUTTER if are_full else _WIDEST_CELL_GAP
    return is_level and is_after and after.x0 - before.x1 <= widest * em
