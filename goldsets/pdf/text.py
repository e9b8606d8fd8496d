"""What reading a PDF gives."""

import re
from dataclasses import dataclass

CELL_BORDER = " | "
UNREADABLE = "\ufffd"
"""Stands for a glyph that could not be identified."""
# As a number's sign, inside it, or in its unit.
BESIDE_A_NUMBER = re.compile(r"\ufffd[ (]?\.?\d|\d\)? ?[^\s|]{0,6}\ufffd")


@dataclass(frozen=True)
class Flag:
    """Something that could not be repaired, so a value near it may be wrong."""

    page: int
    """Counted from 1. The first page, where the message names several."""
    message: str


@dataclass(frozen=True)
class PdfText:
    """The text of a PDF by page, with flags on what may be wrong."""

    pages: tuple[str, ...]
    flags: tuple[Flag, ...] = ()
    scanned: tuple[int, ...] = ()
    """Pages, counted from 1, that have no text layer and were not read by OCR."""
    from_ocr: tuple[int, ...] = ()
    """Pages, counted from 1, whose text comes from OCR."""
