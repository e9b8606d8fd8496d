"""The tables in a reply, cut out and split as the wiki's import does it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from chemwiki.text import TRIMMED
from topics.profile import Row

TABLE_START = re.compile(r"```csv|<pre>")
_TABLE_END = re.compile(r"```|</pre>")


@dataclass(frozen=True)
class ReplyTable:
    """A table of a reply. Its rows are as wide as its header."""

    header: tuple[str, ...]
    rows: tuple[Row, ...]
    units: dict[str, str] = field(default_factory=dict, compare=False)
    """By column, the header's text in square brackets, which the wiki discards."""


def blocks(reply: str) -> Iterator[tuple[bool, str]]:
    """The reply in pieces, each marked as a table or not. Either ending closes either opening."""
    position = 0
    while (start := TABLE_START.search(reply, position)) and (
        end := _TABLE_END.search(reply, start.end())
    ):
        yield False, reply[position : start.start()]
        yield True, reply[start.end() : end.start()]
        position = end.end()
    yield False, reply[position:]


def table_lines(block: str) -> list[str]:
    return block.strip(TRIMMED).split("\n")


def split_table(lines: list[str]) -> ReplyTable:
    """Quotes mean nothing. Of a repeated column the last cell counts, also if it is padding."""
    written = lines[0].split(",")
    header = tuple(_without_brackets(name).strip(TRIMMED) for name in written)
    units = {
        name: unit
        for name, text in dict(zip(header, written, strict=True)).items()
        if (unit := text.partition("[")[2].rpartition("]")[0].strip())
    }
    padding = [""] * len(header)
    cells = ([cell.strip(TRIMMED) for cell in line.split(",")] for line in lines[1:])
    rows = tuple(dict(zip(header, row + padding, strict=False)) for row in cells)
    return ReplyTable(header, rows, units)


def _without_brackets(name: str) -> str:
    closed, bracket, rest = name.rpartition("]")
    return re.sub(r"\[[^\]]*\]", "", closed + bracket) + rest
