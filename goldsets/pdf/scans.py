"""Pages that are pictures of text."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np
import pymupdf
from numpy.typing import NDArray

from goldsets.pdf.document import rendered
from goldsets.pdf.tesseract import searchable_pdf
from goldsets.pdf.text import UNREADABLE
from goldsets.pdf.words import Line, Word

OCR_DPI = 300
OCR_LONGEST_SIDE = 4200
# A library's stamp or a page number on a scan has fewer characters than this.
STAMP_LENGTH = 200
# In points. No stroke of a letter is this long.
SHORTEST_RULE = 28
WHITE = (255, 255, 255)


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
    """A PDF of the one page, with the text that Tesseract sees in it.

    Tesseract reads a table's rules as letters, so they are rubbed out, and drawn again afterwards
    as lines that the search for tables can find.
    """
    picture = rendered(page, OCR_DPI, OCR_LONGEST_SIDE)
    pixels = np.frombuffer(picture.samples_mv, np.uint8).reshape(picture.h, picture.w, picture.n)
    ink = pixels[:, :, 1] < 160
    length = max(3, round(SHORTEST_RULE * picture.xres / 72))
    rules = [rule for axis in (0, 1) for rule in _rules(ink, axis, length)]
    for rule in rules:
        picture.set_rect(pymupdf.IRect(rule.x0 - 2, rule.y0 - 2, rule.x1 + 2, rule.y1 + 2), WHITE)
    copy = pymupdf.open(stream=searchable_pdf(picture.tobytes("png"), language_folder))
    seen = copy[0]
    grid = seen.new_shape()
    for rule in rules:
        box = pymupdf.Rect(rule) * (seen.rect.width / picture.w)
        grid.draw_line(box.tl, box.tr if box.width > box.height else box.bl)
    grid.finish(closePath=False)
    grid.commit()
    return copy


def _rules(ink: NDArray[np.bool_], axis: int, length: int) -> Iterator[pymupdf.IRect]:
    """Thin, unbroken runs of ink along the axis, `length` pixels or longer."""
    from scipy import ndimage

    cores = ndimage.minimum_filter1d(ink, length, axis=axis, mode="constant")
    runs = ndimage.maximum_filter1d(cores, length, axis=axis)
    for rows, columns in ndimage.find_objects(ndimage.label(runs)[0]):
        rule = pymupdf.IRect(columns.start, rows.start, columns.stop, rows.stop)
        if min(rule.width, rule.height) < length / 6:
            yield rule


def levelled(lines: Sequence[Line]) -> list[Line]:
    """The lines in one size and each on one baseline: OCR's own are too rough to show scripts."""
    if not lines:
        return []
    size = median(word.main.size for line in lines for word in line.words)

    def level(line: Line) -> Line:
        baseline = median(word.main.baseline for word in line.words)
        words = (
            Word(tuple(g._replace(size=size, baseline=baseline) for g in word.glyphs), True)
            for word in line.words
        )
        return replace(line, words=tuple(words))

    return [level(line) for line in lines]
