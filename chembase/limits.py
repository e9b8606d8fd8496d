"""How large an input may be. Each limit is far above real use, and docs/limits.md lists them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from chembase.errors import InputError

MB = 1_000_000


@dataclass(frozen=True)
class Limit:
    """The most that an input may have of something, and the advice for one that has more."""

    most: int
    unit: str
    scope: str
    fix: str = ""

    @property
    def amount(self) -> str:
        return f"{self.most // MB:,} MB" if self.unit == "bytes" else f"{self.most:,} {self.unit}"

    @property
    def excess(self) -> str:
        return f"more than {self.amount}, which is the limit for {self.scope}"

    def refusal(self, place: object) -> InputError:
        return InputError(f"{place}: it has {self.excess}.", fix=self.fix)

    def check(self, amount: float, place: object) -> None:
        if amount > self.most:
            raise self.refusal(place)

    def check_file(self, path: Path) -> None:
        """Without reading it. What keeps a file from being read is left for its reader to say."""
        with suppress(OSError):
            self.check(path.stat().st_size, path)


_FEWER_PAGES = "Save the pages that hold the experiments as a PDF of their own."
_PRINT_IT = "If it is a paper, print it to a new PDF."
_ONLY_THE_TABLE = "Copy the table alone into a new file, or split it."

PDF_BYTES = Limit(200 * MB, "bytes", "a PDF", _FEWER_PAGES)
PDF_PAGES = Limit(1_000, "pages", "a PDF", _FEWER_PAGES)
PDF_OBJECTS = Limit(500_000, "objects", "a PDF", _PRINT_IT)
PDF_UNPACKED = Limit(100 * MB, "bytes", "a PDF's unpacked contents, pictures apart", _PRINT_IT)
PICTURE_PIXELS = Limit(200_000_000, "pixels", "a picture in a PDF", _PRINT_IT)
PAGE_SIDE = Limit(14_400, "points", "the side of a page", _PRINT_IT)
PAGE_MARKS = Limit(300_000, "strokes, shapes and pictures", "a page", _PRINT_IT)
PAGE_CHARACTERS = Limit(100_000, "characters", "a page", _PRINT_IT)
PDF_CHARACTERS = Limit(5_000_000, "characters", "a PDF", _FEWER_PAGES)
TEXT_BYTES = Limit(5 * MB, "bytes", "a paper's text", "Keep the part with the experiments.")

# Pairing takes time and memory for every pair of a gold row and an extracted one.
ROWS = Limit(1_000, "rows", "one publication", "Give each part of the paper a file of its own.")
COLUMNS = Limit(500, "columns", "a table", "Keep the columns that the topic needs.")
CELL_CHARACTERS = Limit(20_000, "characters", "a cell", "A cell holds one value or name.")
# And every order of a mixture's columns is tried.
MIXTURE_COLUMNS = Limit(6, "columns", "a mixture", "Leave the others out of its `members`.")
REPLY_CHARACTERS = Limit(1_000_000, "characters", "a reply")
REPLY_LEVELS = Limit(100, "levels of nesting", "a reply in JSON")

SHEET_BYTES = Limit(20 * MB, "bytes", "a CSV file", _ONLY_THE_TABLE)
SHEET_ROWS = Limit(100_000, "filled rows", "a sheet", _ONLY_THE_TABLE)
WORKBOOK_UNPACKED = Limit(150 * MB, "bytes", "an unpacked workbook", _ONLY_THE_TABLE)
WORKBOOK_CELLS = Limit(500_000, "cells", "a workbook", _ONLY_THE_TABLE)
WORKBOOK_ELEMENTS = Limit(2_000_000, "XML elements", "a workbook", _ONLY_THE_TABLE)

EXPORT_BYTES = Limit(2_000 * MB, "bytes", "an XML export", "Export fewer pages, without history.")
REVISION_BYTES = Limit(10 * MB, "bytes", "one revision in an export", "Leave that page out.")
EXPORT_LEVELS = Limit(100, "levels of nesting", "an XML export", "Export the pages again.")

RECORD_BYTES = Limit(20 * MB, "bytes", "a reply of Unpaywall")


def limit_passed_by(rows: Sequence[Mapping[str, str]]) -> Limit | None:
    """The first limit that one publication's table is past."""
    if len(rows) > ROWS.most:
        return ROWS
    if len({name for row in rows for name in row}) > COLUMNS.most:
        return COLUMNS
    is_long = any(len(text) > CELL_CHARACTERS.most for row in rows for text in row.values())
    return CELL_CHARACTERS if is_long else None


def check_table(rows: Sequence[Mapping[str, str]], place: object) -> None:
    if limit := limit_passed_by(rows):
        raise limit.refusal(place)
