"""Tables: PyMuPDF finds the grid, and the repaired words are put into it."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pymupdf

from goldsets.pdf.paragraphs import joined
from goldsets.pdf.rows import PrintedLine, rows_of
from goldsets.pdf.text import CELL_BORDER
from goldsets.pdf.words import Box, Word

# A page with more strokes holds a plot, and searching them for a grid takes many seconds.
MOST_STROKES = 6000
# A wider gap, in ems, in every line of a cell is a border that was not drawn or not found.
MISSED_BORDER = 1.2
# In points.
_THICKEST_RULE, _LOWEST_CELL, _HIGHEST_CELL = 3, 6, 40

Cell = list[Word]


@dataclass(frozen=True)
class PdfTable:
    """A table of a PDF, with the words in each cell."""

    cells: list[list[Cell]]

    @property
    def words(self) -> list[Word]:
        return [word for band in self.cells for cell in band for word in cell]

    def lines(self) -> list[str]:
        used = [any(column) for column in zip(*self.cells, strict=True)]
        lines = []
        for band in filter(any, self.cells):
            cells = [rows_of(cell) for cell, is_used in zip(band, used, strict=True) if is_used]
            for row in _printed_rows(cells):
                lines.append(CELL_BORDER.join(map(_cell_text, row)).rstrip(CELL_BORDER))
        return lines


def _cell_text(rows: list[PrintedLine]) -> str:
    parts = [row.parts(MISSED_BORDER) for row in rows]
    if len(set(map(len, parts))) > 1:
        return joined(row.text for row in rows)
    columns = zip(*parts, strict=True)
    return CELL_BORDER.join(joined(part.text for part in column) for column in columns)


def _printed_rows(cells: list[list[PrintedLine]]) -> list[list[list[PrintedLine]]]:
    """One row whose cells wrap, or several rows that have no rule between them."""
    first, *others = filter(None, cells)
    # A second line that opens with a bracket or a sign is the unit or the error of the first.
    continues = any(
        before.text.endswith(("±", "×")) or row.text.startswith(("(", "±", "×"))
        for cell in cells
        for before, row in pairwise(cell)
    )
    is_shared_label = len(first) == 1 and _are_stacked_values(others)
    labels = [row.base.baseline for row in (min(others, key=len) if is_shared_label else first)]

    def label_of(row: PrintedLine) -> int:
        return max(0, bisect(labels, row.base.baseline + 0.7 * row.base.size) - 1)

    full_columns = sum(len(set(map(label_of, cell))) == len(labels) for cell in others)
    if 2 * full_columns < max(len(others), 1) or (continues and len(labels) < 3):
        return [cells]
    stack = [
        [[row for row in cell if label_of(row) == index] for cell in cells]
        for index in range(len(labels))
    ]
    if is_shared_label:
        for row in stack:
            row[cells.index(first)] = first
    return stack


def _are_stacked_values(cells: list[list[PrintedLine]]) -> bool:
    """Several lines in every cell, and in some cell a number on each: not just wrapped words."""
    has_numbers = any(all(row.text.lstrip("-–−<>~ ")[:1].isdigit() for row in c) for c in cells)
    return len(cells) > 1 and min(map(len, cells)) > 1 and has_numbers


def ruled_tables(page: pymupdf.Page, words: Sequence[Word]) -> list[PdfTable]:
    """Tables whose cells are drawn. No word is in two of them."""
    if not (area := _ruled_area(page.get_cdrawings(), words)):
        return []
    free = list(words)
    tables = []
    found = page.find_tables(clip=area, strategy="lines_strict", use_layout=False)
    for grid in found.tables if found else ():
        boxes = [[cell and Box(*cell) for cell in row.cells] for row in grid.rows]
        inside = [word for word in free if Box(*grid.bbox).holds(*word.centre)]
        table = PdfTable([[_taken(inside, box) for box in row] for row in boxes])
        if _is_filled(table) and not inside:
            tables.append(table)
            placed = set(map(id, table.words))
            free = [word for word in free if id(word) not in placed]
    return tables


def _ruled_area(drawings: Sequence[dict[str, Any]], words: Sequence[Word]) -> Box | None:
    """Around the rules that may part two cells. Searching a whole page for a grid is slow."""
    if sum(len(drawing["items"]) for drawing in drawings) > MOST_STROKES:
        return None
    edges = {edge for drawing in drawings for edge in straight_edges(drawing)}
    level = [edge for edge in edges if edge.y1 - edge.y0 <= _THICKEST_RULE < edge.x1 - edge.x0]
    upright = [e for e in edges if e.x1 - e.x0 <= _THICKEST_RULE and e.y1 - e.y0 > _LOWEST_CELL]
    if not (level and upright):
        return None
    boxes = np.array(level)
    found = []
    xs, ys = np.array([word.centre for word in words]).T
    for rule in upright:
        reach = _grown(rule, _THICKEST_RULE)
        meets = (boxes[:, :2] <= reach[2:]).all(axis=1) & (boxes[:, 2:] >= reach[:2]).all(axis=1)
        if meets.any():
            x0, x1 = boxes[meets, 0].min(), boxes[meets, 2].max()
            beside = xs[(rule.y0 < ys) & (ys < rule.y1) & (x0 < xs) & (xs < x1)]
            is_border = len(beside) > 1 and beside.min() < rule.x0 < beside.max()
            found.append((is_border, Box(x0, rule.y0, x1, rule.y1)))
    if not any(is_border for is_border, _ in found):
        return None
    corners = np.array([box for _, box in found])
    hull = Box(*corners[:, :2].min(axis=0).tolist(), *corners[:, 2:].max(axis=0).tolist())
    return _grown(hull, _HIGHEST_CELL)


def straight_edges(drawing: dict[str, Any]) -> Iterator[Box]:
    """The box of each line that a drawing has, be it stroked or a thin, filled rectangle."""
    for kind, *points in drawing["items"]:
        if kind == "l" or kind == "qu":
            xs, ys = zip(*(points if kind == "l" else points[0]), strict=True)
        elif kind == "re":
            xs, ys = points[0][::2], points[0][1::2]
        else:
            continue
        x0, y0, x1, y1 = box = Box(min(xs), min(ys), max(xs), max(ys))
        if kind == "l" or min(x1 - x0, y1 - y0) <= _THICKEST_RULE:
            yield box
        elif "s" in drawing["type"]:
            yield from (Box(x, y0, x, y1) for x in (x0, x1))
            yield from (Box(x0, y, x1, y) for y in (y0, y1))


def _grown(box: Box, by: float) -> Box:
    return Box(box.x0 - by, box.y0 - by, box.x1 + by, box.y1 + by)


def _taken(words: list[Word], box: Box | None) -> Cell:
    """Removes the words in the box from `words`, and returns them."""
    if box is None:
        return []
    cell = [word for word in words if box.holds(*word.centre)]
    words[:] = [word for word in words if not box.holds(*word.centre)]
    return cell


def _is_filled(table: PdfTable) -> bool:
    """The frames and grid lines of a plot make cells too, but leave most of them empty."""
    counts = [sum(map(bool, band)) for band in table.cells]
    return sum(count >= 2 for count in counts) >= max(2, len(counts) / 3)


def open_table(words: Sequence[Word], xs: Sequence[float], ys: Sequence[float]) -> PdfTable:
    """A table without drawn cells, given the borders between its columns and between its rows."""
    cells: list[list[Cell]] = [[[] for _ in range(len(xs) + 1)] for _ in range(len(ys) + 1)]
    for row in rows_of(words):
        band = cells[bisect(ys, row.base.baseline - 0.35 * row.base.size)]
        column, edge = 0, float("-inf")
        for word in row.words:
            # A border that runs through a phrase, such as a heading over two columns, cuts nothing.
            gap = (word.box.x0 - edge) / row.base.size
            if gap > (0.6 if word.after_space else 0.1):
                column = bisect(xs, word.centre[0])
            band[column].append(word)
            edge = word.box.x1
    return PdfTable(cells)
