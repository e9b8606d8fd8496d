"""Holds an open PDF against the limits. A small file can unpack, or draw, without end."""

from pathlib import Path
from typing import Any

import pymupdf
from pymupdf import mupdf

from chembase import limits

_CHUNK = 2**20


def check_structure(document: pymupdf.Document, path: Path) -> None:
    """What can be told without drawing a page."""
    limits.PDF_PAGES.check(document.page_count, path)
    limits.PDF_OBJECTS.check(document.xref_length(), path)
    pdf, unpacked = mupdf.pdf_specifics(document.this), 0
    for number in range(1, document.xref_length()):
        try:
            if not mupdf.pdf_obj_num_is_stream(pdf, number):
                continue
            if pixels := _pixels(mupdf.pdf_load_object(pdf, number)):
                limits.PICTURE_PIXELS.check(pixels, path)
                continue
            stream = mupdf.pdf_open_stream_number(pdf, number)
            while size := mupdf.fz_skip(stream, _CHUNK):
                unpacked += size
                limits.PDF_UNPACKED.check(unpacked, path)
        except mupdf.FzErrorBase:  # Sound papers hold broken objects that no page uses.
            continue
    for page in document:
        side = max(page.rect.width, page.rect.height)
        limits.PAGE_SIDE.check(side, f"{path}, page {page.number + 1}")


def _pixels(stream: Any) -> int:
    """0 for what is no picture."""
    kind, width, height = (mupdf.pdf_dict_gets(stream, k) for k in ("Subtype", "Width", "Height"))
    is_picture = mupdf.pdf_to_name(kind) == "Image"
    return int(mupdf.pdf_to_int(width) * mupdf.pdf_to_int(height)) if is_picture else 0


def checked_characters(page: pymupdf.Page, path: Path) -> int:
    """How many the page draws. Drawing stops at a limit, since forms can repeat each other."""
    tally, place = _Tally(), f"{path}, page {page.number + 1}"
    mupdf.fz_run_page(page.this, tally, mupdf.FzMatrix(), tally.cookie)
    mupdf.fz_close_device(tally)
    limits.PAGE_CHARACTERS.check(tally.characters, place)
    limits.PAGE_MARKS.check(tally.marks, place)
    return tally.characters


class _Tally(mupdf.FzDevice2):
    def __init__(self) -> None:
        super().__init__()
        self.cookie, self.marks, self.characters = mupdf.FzCookie(), 0, 0
        for name in _MARKS + _TEXTS:
            getattr(self, f"use_virtual_{name}")()

    def _mark(self, *_: Any) -> None:
        self.marks += 1
        if self.marks > limits.PAGE_MARKS.most:
            self.cookie.set_abort()

    def _text(self, _: Any, text: Any, *__: Any) -> None:
        span = text.head
        while span:
            self.characters, span = self.characters + span.len, span.next
        if self.characters > limits.PAGE_CHARACTERS.most:
            self.cookie.set_abort()

    fill_path = stroke_path = clip_path = fill_shade = fill_image = fill_image_mask = _mark
    fill_text = stroke_text = clip_text = ignore_text = _text


_MARKS = ("fill_path", "stroke_path", "clip_path", "fill_shade", "fill_image", "fill_image_mask")
_TEXTS = ("fill_text", "stroke_text", "clip_text", "ignore_text")
