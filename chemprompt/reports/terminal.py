"""Prints blocks on a terminal."""

from collections.abc import Iterable
from typing import Any, TextIO

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from chembase.printable import printable
from chemprompt.reports.tables import Block, Heading, Table, Verbatim

_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}
_WIDTH_IN_A_FILE = 160


class _Console(Console):
    def render_str(self, text: str, **options: Any) -> Text:
        """Every string that is printed passes here, a table's cells too."""
        return super().render_str(printable(text), **options)

    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # rich would exit with 1, which here means that a check said no.


def console_on(file: TextIO) -> Console:
    # No markup, or CB[7] and [b] in a cell would be read as styles.
    width = None if file.isatty() else _WIDTH_IN_A_FILE
    return _Console(file=file, markup=False, highlight=False, emoji=False, width=width)


def show(blocks: Iterable[Block], file: TextIO) -> None:
    console = console_on(file)
    for number, block in enumerate(blocks):
        match block:
            case Heading(text):
                console.print(("\n" if number else "") + text, style="bold")
            case Verbatim(text, is_diff):
                for line in printable(text).splitlines():
                    style = _DIFF_STYLES.get(line[:1]) if is_diff else None
                    console.print(line, style=style, soft_wrap=True)
            case Table():
                console.print(_table(block))
            case _:
                console.print(block, soft_wrap=not console.is_terminal)


def _table(block: Table) -> RichTable:
    table = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for n, name in enumerate(block.header):
        table.add_column(
            name, justify="left" if n < block.text_columns else "right", overflow="fold"
        )
    for row in block.rows:
        table.add_row(*row)
    return table
