"""What reading a PDF gives."""

from dataclasses import dataclass

CELL_BORDER = " | "
UNREADABLE = "\ufffd"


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
