"""The cells of a CSV file or of a workbook's sheet, before any is known to be a header."""

import re
from dataclasses import dataclass, field
from functools import cached_property

_NUMBER = re.compile(
    r"(?!10\.\d+/|\d[\d,']*-[^\W\d]{2})"  # Neither a DOI nor 2-propanol.
    r"\(?\s*(?:[<>≤≥~≈]=?|ca\.?|approx\.?)?\s*[-+−–]?\s*[.,]?\d"
)
DATE = "the date "
"""Starts a cell that Excel holds as a date, as it does after 1-2 was typed."""
NO_RESULT = "a formula with no stored result"


class StoredNumber(str):
    """A cell that the workbook holds as a number, so that its point is surely a decimal one."""


class Merged(str):
    """The text of a cell further left that is merged over this one."""


class Linked(str):
    """The text of a cell that is a hyperlink."""

    target = ""

    @classmethod
    def to(cls, target: str, text: str) -> "Linked":
        linked = cls(text)
        linked.target = target
        return linked


@dataclass(frozen=True)
class Line:
    """A filled line of a grid."""

    number: int
    """As a spreadsheet program shows it."""
    cells: list[str]
    sums_up: bool = False
    """Whether a formula in it sums up the cells above."""

    @cached_property
    def filled(self) -> dict[int, str]:
        """By position. A merged cell counts once."""
        return {n: c for n, c in enumerate(self.cells) if c and not isinstance(c, Merged)}

    @property
    def text(self) -> str:
        return " | ".join(self.filled.values())

    def at(self, position: int) -> str:
        return self.cells[position] if position < len(self.cells) else ""


@dataclass(frozen=True)
class Grid:
    """A CSV file, or one sheet of a workbook."""

    place: str
    """How a message names it."""
    lines: list[Line]
    separator: str | None = None
    """None in a workbook."""
    name: str = ""
    is_hidden: bool = False
    hidden_lines: list[int] = field(default_factory=list)
    struck_lines: list[int] = field(default_factory=list)
    """Those with something that is struck through, and so is not among the cells."""
    comments: list[str] = field(default_factory=list)
    """Each after the text of the cell that it is attached to."""
    creator: str = ""
    """Of the workbook."""


def is_number(text: str) -> bool:
    """Whether a cell begins as an amount does, or was one before Excel lost it."""
    return bool(_NUMBER.match(text)) or text.startswith((DATE, NO_RESULT))


def lines_named(numbers: list[int]) -> str:
    """
    >>> lines_named([2]), lines_named([2, 3, 4, 7])
    ('line 2', 'lines 2-4, 7')
    """
    runs: list[list[int]] = []
    for number in sorted(set(numbers)):
        if runs and runs[-1][-1] == number - 1:
            runs[-1][1:] = [number]
        else:
            runs.append([number])
    listed = ", ".join("-".join(map(str, run)) for run in runs)
    return f"lines {listed}" if len(set(numbers)) > 1 else f"line {listed}"
