"""Reading every page of an open document."""

from collections import Counter
from dataclasses import dataclass, field

import pymupdf

from goldsets.pdf import scans
from goldsets.pdf.doubts import Doubt, grouped, pictured_tables, unreadable_glyphs
from goldsets.pdf.hyphens import LINE_END, mended
from goldsets.pdf.layout import page_text, text_by_blocks
from goldsets.pdf.line_numbers import Margins
from goldsets.pdf.lines import read_lines
from goldsets.pdf.repairs import GlyphReader
from goldsets.pdf.tesseract import OcrFailed, language_folder
from goldsets.pdf.text import PdfText
from goldsets.pdf.words import Line

_OCR_TEXT = "The text comes from OCR, which misreads digits, signs, exponents and µ"


@dataclass(frozen=True)
class PdfResult:
    """The text of a PDF, and how its reading went."""

    text: PdfText
    needed_ocr: bool
    is_final: bool
    """False if OCR or the layout model failed, so that another try may do better."""


@dataclass
class _Page:
    number: int
    text: str = ""
    doubts: list[Doubt] = field(default_factory=list)
    lacks_text_layer: bool = False
    is_unread_scan: bool = False
    is_final: bool = True

    def doubt(self, problem: str) -> None:
        self.doubts.append(Doubt(self.number, problem))


def read_pages(document: pymupdf.Document) -> PdfResult:
    glyphs, margins = GlyphReader(), Margins()
    pages = [_read_page(page, glyphs, margins) for page in document]
    texts = mended([page.text for page in pages])
    flags = grouped([*(d for page in pages for d in page.doubts), *unreadable_glyphs(texts)])
    scanned = tuple(page.number for page in pages if page.is_unread_scan)
    from_ocr = tuple(page.number for page in pages if Doubt(page.number, _OCR_TEXT) in page.doubts)
    return PdfResult(
        PdfText(texts, flags, scanned, from_ocr),
        needed_ocr=any(page.lacks_text_layer for page in pages),
        is_final=all(page.is_final for page in pages),
    )


def _read_page(source: pymupdf.Page, glyphs: GlyphReader, margins: Margins) -> _Page:
    page, lines = _Page(source.number + 1), upright_lines(source, glyphs)
    page.lacks_text_layer = scans.lacks_text_layer(source, lines)
    if page.lacks_text_layer:
        _read_by_ocr(source, page)
    elif scans.has_ocr_layer(source):
        page.doubt(_OCR_TEXT)
    if not page.text:
        _lay_out(source, margins.without_numbers(lines), page)
    if source.get_images():
        page.doubts += pictured_tables(page.number, page.text.replace(LINE_END, ""))
    return page


def _read_by_ocr(source: pymupdf.Page, page: _Page) -> None:
    page.is_unread_scan = True
    if (folder := language_folder()) is None:
        return
    try:
        copy = scans.recognised(source, folder)
    except OcrFailed as error:
        page.doubt(f"OCR failed ({error})")
        page.is_final = False
        return
    with copy:
        seen = copy[0]
        _lay_out(seen, scans.levelled(read_lines(seen, GlyphReader())), page)
    page.is_unread_scan = False
    page.doubt(_OCR_TEXT if page.text else "OCR found no text in the picture")


def _lay_out(source: pymupdf.Page, lines: list[Line], page: _Page) -> None:
    try:
        page.text = page_text(source, lines)
    # The layout model's errors share no class, and one odd page must not cost the whole paper.
    except Exception as error:
        page.text = text_by_blocks(lines)
        page.doubt(f"Columns and tables may be mixed up: layout failed ({type(error).__name__})")
        page.is_final = False


def upright_lines(page: pymupdf.Page, glyphs: GlyphReader) -> list[Line]:
    """The page's lines. A page set sideways, as for a wide table, is first turned, in memory."""
    lines = read_lines(page, glyphs)
    turns = Counter(line.turn for line in lines for _ in line.words)
    turn = turns.most_common(1)[0][0] if turns else page.rotation
    if turn % 90 or not (turn or page.rotation):
        return lines
    page.set_rotation(turn)
    page.remove_rotation()
    return read_lines(page, glyphs)
