"""Reading every page of an open document."""

from collections import Counter
from dataclasses import dataclass

import pymupdf

from goldsets.pdf import scans
from goldsets.pdf.document import MUPDF_ERRORS
from goldsets.pdf.doubts import Doubt, grouped, suspect_letters, unreadable_glyphs
from goldsets.pdf.glyph_names import GlyphNames
from goldsets.pdf.hyphens import mended
from goldsets.pdf.layout import page_text
from goldsets.pdf.tesseract import language_folder
from goldsets.pdf.text import PdfText
from goldsets.pdf.words import Line, read_lines

_OCR_TEXT = "The text comes from OCR, which misreads digits, exponents and µ"


@dataclass(frozen=True)
class Reading:
    text: PdfText
    needed_ocr: bool
    ocr_failed: bool
    """Tesseract is there and did not work, so another try may do better."""


def read_pages(document: pymupdf.Document) -> Reading:
    names = GlyphNames()
    texts, lines, doubts, scanned = [], [], [], []
    needed_ocr = ocr_failed = False
    for number, page in enumerate(document, 1):
        lines.append(_upright_lines(page, names))
        text = None
        if scans.lacks_text_layer(page, lines[-1]):
            needed_ocr = True
            try:
                text = _read_by_ocr(page)
            except MUPDF_ERRORS as error:
                ocr_failed = True
                doubts.append(Doubt(number, f"OCR failed ({error})"))
            if text is None:
                scanned.append(number)
            else:
                doubts.append(
                    Doubt(number, _OCR_TEXT if text else "OCR found no text in the picture")
                )
        elif scans.has_ocr_layer(page):
            doubts.append(Doubt(number, _OCR_TEXT))
        texts.append(text or page_text(page, lines[-1]))
    pages = mended(texts)
    flags = grouped([*doubts, *unreadable_glyphs(pages), *suspect_letters(lines)])
    return Reading(PdfText(pages, flags, tuple(scanned)), needed_ocr, ocr_failed)


def _upright_lines(page: pymupdf.Page, names: GlyphNames) -> list[Line]:
    """The page's lines. A page set sideways, as for a wide table, is first turned, in memory."""
    lines = read_lines(page, names)
    turns = Counter(line.turn for line in lines for _ in line.words)
    turn = turns.most_common(1)[0][0] if turns else page.rotation
    if turn % 90 or not (turn or page.rotation):
        return lines
    page.set_rotation(turn)
    page.remove_rotation()
    return read_lines(page, names)


def _read_by_ocr(page: pymupdf.Page) -> str | None:
    if (folder := language_folder()) is None:
        return None
    with scans.recognised(page, folder) as copy:
        seen = copy[0]
        return page_text(seen, _upright_lines(seen, GlyphNames()))
