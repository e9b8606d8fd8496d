"""Pages that are pictures of text."""

from collections.abc import Sequence
from pathlib import Path

import pymupdf

from goldsets.pdf.document import rendered
from goldsets.pdf.text import UNREADABLE
from goldsets.pdf.words import Line

OCR_DPI = 300
OCR_LONGEST_SIDE = 4200
# A library's stamp or a page number on a scan has fewer characters than this.
STAMP_LENGTH = 200


def lacks_text_layer(page: pymupdf.Page, lines: Sequence[Line]) -> bool:
    text = "".join(word.text for line in lines for word in line.words)
    if not text:
        return not rendered(page, 36, 600).is_unicolor
    if 2 * text.count(UNREADABLE) > len(text):
        return True
    return len(text) < STAMP_LENGTH and _is_one_picture(page) and not has_ocr_layer(page)


def has_ocr_layer(page: pymupdf.Page) -> bool:
    """Whether a scanner has laid invisible text over the picture."""
    return any(kind == "ignore-text" for kind, _ in page.get_bboxlog()) and _is_one_picture(page)


def _is_one_picture(page: pymupdf.Page) -> bool:
    pictured = sum(abs(pymupdf.Rect(image["bbox"])) for image in page.get_image_info())
    return bool(pictured > 0.7 * abs(page.rect))


def recognised(page: pymupdf.Page, language_folder: Path) -> pymupdf.Document:
    """A PDF of the one page, with the text that Tesseract sees in it."""
    picture = rendered(page, OCR_DPI, OCR_LONGEST_SIDE)
    return pymupdf.open(
        stream=picture.pdfocr_tobytes(compress=False, tessdata=str(language_folder))
    )
