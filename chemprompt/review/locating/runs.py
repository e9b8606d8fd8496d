"""A page as runs of text, each a line of prose or a cell of a table, with its position."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from topics.typography import plain

CELL_JOINT = " | "
LINE_HEIGHT = 10.0
"""Of a text file, whose lines and columns are laid on a grid so that one geometry serves both."""

_TABLE_RULE = re.compile(r"[|:\s-]*---[|:\s-]*")
_PICTURE = re.compile(r"!\[[^\]]*\]\([^)]*\)")
# A browser counts these as two characters, which would shift every span after one.
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


class Run(NamedTuple):
    """A line of prose or a table's cell. Its box is measured as if it were upright."""

    text: str
    """`plain`, so an exponent has a caret."""
    joint: str
    """What stands between it and the run before it in the page's text."""
    left: float
    top: float
    right: float
    bottom: float
    in_table: bool = False
    edges: tuple[float, ...] = ()
    """In a PDF: where each character starts, and where the last one ends."""
    turn: int = 0
    """The rotation of the page, in degrees, that would make it upright."""

    def beside(self, other: "Run") -> bool:
        """Whether the two stand on one printed line."""
        reach = 0.5 * min(self.bottom - self.top, other.bottom - other.top)
        return self.turn == other.turn and abs(self.bottom - other.bottom) <= reach

    def in_line_with(self, other: "Run") -> bool:
        """Whether the two stand in one printed column."""
        return self.turn == other.turn and self.left < other.right and other.left < self.right


@dataclass(frozen=True)
class PrintedPage:
    """A page of a PDF, or a whole text file, which has no size."""

    runs: tuple[Run, ...]
    width: float = 0
    height: float = 0
    rotation: int = 0
    """What the page is set to before it is drawn, so that a sideways table stands upright."""

    @cached_property
    def text(self) -> str:
        return "".join(run.joint + run.text for run in self.runs)

    @cached_property
    def _ends(self) -> list[int]:
        return list(accumulate(len(run.joint) + len(run.text) for run in self.runs))

    def run_at(self, position: int) -> Run:
        return self.runs[min(bisect_right(self._ends, position), len(self.runs) - 1)]


def shown_text(text: str) -> str:
    return _ASTRAL.sub("\ufffd", plain(text))


def text_page(text: str) -> PrintedPage:
    """A text or Markdown file. A line with bars or tabs is a table's row."""
    lines = (line for line in _PICTURE.sub("", text).splitlines() if line.strip())
    kept = [line for line in lines if not _TABLE_RULE.fullmatch(line)]
    return PrintedPage(tuple(run for n, line in enumerate(kept) for run in _line_runs(line, n)))


def _line_runs(line: str, number: int) -> Iterator[Run]:
    top, cells = number * LINE_HEIGHT, _cells(line)
    bottom = top + LINE_HEIGHT
    if len(cells) < 2:
        yield Run(shown_text(line), "\n", 0, top, float(2**20), bottom)
        return
    for column, cell in enumerate(cells):
        joint = CELL_JOINT if column else "\n"
        yield Run(shown_text(cell), joint, column, top, column + 1, bottom, in_table=True)


def _cells(line: str) -> Sequence[str]:
    if "\t" in line.strip():
        return line.split("\t")
    if line.count("|") > 1 or CELL_JOINT in line:
        return line.strip().removeprefix("|").removesuffix("|").split("|")
    return (line,)
