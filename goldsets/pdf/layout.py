"""Putting a page's words in reading order.

A page in one column is read from top to bottom, and one in several is read column by column. Where
a table without drawn cells may be, PyMuPDF's layout model, which is slow, is asked for its grid.
"""

import importlib
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any

import pymupdf

from goldsets.pdf.columns import GUTTER, may_hold_table, stacks
from goldsets.pdf.paragraphs import joined, paragraphs, runs_on
from goldsets.pdf.rows import rows_of
from goldsets.pdf.tables import PdfTable, open_table, ruled_tables
from goldsets.pdf.words import Box, Line, Word, box_around

# A box with fewer words may be a label or a running head, which can come anywhere.
PARAGRAPH_WORDS = 20
LABEL_WORDS = 3
_CAPTION = re.compile(r"(?:fig(?:ure)?|table|scheme|chart)\b", re.I)


@dataclass
class Region:
    """A part of a PDF's page, such as a paragraph or a table, with its words."""

    box: Box
    kind: str = "text"
    words: list[Word] = field(default_factory=list)
    column_borders: Sequence[float] = ()
    row_borders: Sequence[float] = ()
    ruled: PdfTable | None = None

    def lines(self) -> list[str]:
        if self.ruled:
            return self.ruled.lines()
        if self.column_borders:
            return open_table(self.words, self.column_borders, self.row_borders).lines()
        return paragraphs(rows_of(self.words))


def page_text(page: pymupdf.Page, lines: Sequence[Line]) -> str:
    upright = [line for line in lines if not line.turn]
    text: list[str] = []
    previous = ""
    for region in _regions(page, upright) if upright else ():
        first, *rest = region.lines()
        if previous == region.kind == "text" and runs_on(text[-1], first):
            first = joined([text.pop(), first])
        text += [first, *rest]
        previous = region.kind
    turned: dict[int, list[Word]] = defaultdict(list)
    for line in lines:
        if line.turn:
            turned[line.turn] += line.words
    for words in turned.values():
        text += paragraphs(rows_of(words))
    return "\n".join(text)


def text_by_blocks(lines: Sequence[Line]) -> str:
    """The text in the file's own order, for a page whose layout cannot be worked out."""
    blocks: dict[tuple[int, int], list[Word]] = defaultdict(list)
    for line in lines:
        blocks[line.block, line.turn] += line.words
    return "\n".join(text for words in blocks.values() for text in paragraphs(rows_of(words)))


def _regions(page: pymupdf.Page, lines: Sequence[Line]) -> list[Region]:
    words = [word for line in lines for word in line.words]
    tables = [
        Region(box_around(table.words), "table", table.words, ruled=table)
        for table in ruled_tables(page, words)
    ]
    rows = rows_of(word for line in _without(lines, tables) for word in line.words)
    if all(len(row.parts(GUTTER)) == 1 for row in rows):
        stretches: dict[int, list[Word]] = defaultdict(list)
        for row in rows:
            stretches[sum(table.box.y0 < row.box.y0 for table in tables)] += row.words
        prose = [Region(box_around(stretch), words=stretch) for stretch in stretches.values()]
        return sorted(prose + tables, key=lambda region: region.box.y0)

    if may_hold_table(rows, has_ruled_table=bool(tables)):
        tables += _open_tables(_without(lines, tables), _modelled(page))
    regions = [_stack_as_region(stack) for stack in stacks(_without(lines, tables))] + tables
    # Publishers write their text in reading order, which no guess from the boxes can better.
    position = {id(word): index for index, word in enumerate(words)}
    regions.sort(key=lambda region: min(position[id(word)] for word in region.words))
    return _by_position(regions) if _is_shuffled(regions) else regions


def _stack_as_region(words: list[Word]) -> Region:
    is_aside = len(words) <= LABEL_WORDS or _CAPTION.match(words[0].text)
    return Region(box_around(words), "aside" if is_aside else "text", words)


def _without(lines: Sequence[Line], tables: Sequence[Region]) -> list[Line]:
    placed = {id(word) for table in tables for word in table.words}
    return [
        replace(line, words=rest)
        for line in lines
        if (rest := tuple(word for word in line.words if id(word) not in placed))
    ]


def _open_tables(lines: Sequence[Line], boxes: Sequence[Region]) -> list[Region]:
    for line in lines:
        if home := _home(box_around(line.words), line.words[0].main.size, boxes):
            home.words += line.words
    return [region for region in boxes if region.words and region.kind == "table"]


def _is_shuffled(regions: Sequence[Region]) -> bool:
    """Whether some paragraph comes after one that is below it, or beside it on the right."""
    boxes = [r.box for r in regions if r.kind == "text" and len(r.words) >= PARAGRAPH_WORDS]
    return any(
        (later.y1 <= earlier.y0 and later.x0 < earlier.x1 and earlier.x0 < later.x1)
        or (later.x1 <= earlier.x0 and later.y0 < earlier.y1 and earlier.y0 < later.y1)
        for earlier, later in combinations(boxes, 2)
    )


def _modelled(page: pymupdf.Page) -> list[Region]:
    # Importing the model takes seconds, so it waits for a page that needs it.
    importlib.import_module("pymupdf.layout")

    page.get_layout(return_raw=True)
    return [_region(found) for found in page.layout_information or ()]


def _region(found: dict[str, Any]) -> Region:
    region = Region(Box(*found["group_bbox"]), found["class_name"])
    if grid := found.get("table_grid"):
        region.column_borders = sorted(region.box.x0 + x for x in grid.v_lines)
        region.row_borders = sorted(region.box.y0 + y for y in grid.h_lines)
    return region


def _home(line: Box, em: float, regions: Sequence[Region]) -> Region | None:
    """The region that covers most of the line. A script may stick out of its region."""

    def cover(region: Region, slack: float) -> float:
        width = min(line.x1, region.box.x1 + slack) - max(line.x0, region.box.x0 - slack)
        height = min(line.y1, region.box.y1 + slack) - max(line.y0, region.box.y0 - slack)
        return max(width, 0) * max(height, 0)

    touching = [region for region in regions if cover(region, em / 2)]
    return max(touching, key=lambda r: (round(cover(r, 0)), r.kind != "picture"), default=None)


def _by_position(regions: list[Region]) -> list[Region]:
    """Column by column, between the regions that span the columns."""
    if len(parts := _parted(regions, axis=0)) == 1:
        parts = []
        for band in _parted(regions, axis=1):
            if parts and len(_parted(parts[-1] + band, axis=0)) > 1:
                parts[-1] += band
            else:
                parts.append(band)
    if len(parts) == 1:
        return sorted(regions, key=lambda region: region.box.y0)
    return [region for part in parts for region in _by_position(part)]


def _parted(regions: Sequence[Region], axis: int) -> list[list[Region]]:
    """At each gap that runs between them all: from left to right for 0, downwards for 1."""
    parts: list[list[Region]] = []
    edge = float("-inf")
    for region in sorted(regions, key=lambda region: region.box[axis]):
        if region.box[axis] > edge:
            parts.append([])
        parts[-1].append(region)
        edge = max(edge, region.box[axis + 2])
    return parts
