"""A small document model that prints on a terminal and as Markdown."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from chembase.printable import printable
from metrics.statistics.intervals import Interval


class Link(str):
    """A table's cell that leads to a file near the document. A terminal shows its text."""

    address: str

    def __new__(cls, text: str, path: str = "") -> "Link":
        link = super().__new__(cls, text)
        link.address = quote(path)
        return link


@dataclass(frozen=True)
class Table:
    """Rows of formatted text under a header."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1
    """So many columns on the left hold text. The others hold figures."""


@dataclass(frozen=True)
class Heading:
    """The title of the blocks that follow."""

    text: str


@dataclass(frozen=True)
class Verbatim:
    """A command, a page or a diff, which must not be wrapped."""

    text: str
    is_diff: bool = False


Block = str | Heading | Table | Verbatim


def figure(value: float | None, form: str = ".3f") -> str:
    return "–" if value is None else format(value, form)


def span(interval: Interval, form: str = ".3f") -> str:
    return f"{interval[0]:{form}} to {interval[1]:{form}}"


def dollars(usd: float | None) -> str:
    return "price unknown" if usd is None else f"${usd:.4f}" if 0 < usd < 0.1 else f"${usd:.2f}"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def csv_text(rows: Sequence[Mapping[str, object]]) -> str:
    """Rows with the same keys. Text that a spreadsheet would take for a formula stays text."""

    def cell(value: object) -> object:
        if isinstance(value, str):
            return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
        if isinstance(value, bool):
            return str(value).lower()
        return f"{value:.10g}" if isinstance(value, float) else value

    table = io.StringIO()
    lines: list[Sequence[object]] = [list(rows[0]), *(list(row.values()) for row in rows)]
    csv.writer(table, lineterminator="\n").writerows(map(cell, line) for line in lines)
    return table.getvalue()


def markdown(blocks: Sequence[Block]) -> str:
    return printable("\n\n".join(map(_markdown, blocks))) + "\n"


def _markdown(block: Block) -> str:
    match block:
        case Heading(text):
            return f"## {_escaped(text)}"
        case Verbatim(text):
            return "\n".join(f"    {line}" for line in text.splitlines())
        case Table(header, rows, text_columns):
            rule = ["---" if n < text_columns else "---:" for n in range(len(header))]
            lines = [map(_escaped, header), rule, *(map(_escaped, row) for row in rows)]
            return "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return _escaped(block)


def _escaped(text: str) -> str:
    escaped = re.sub(r"([\\|<*`\[])", r"\\\1", " ".join(text.split()))
    return f"[{escaped}]({text.address})" if isinstance(text, Link) else escaped
