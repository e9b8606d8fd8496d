"""The glyphs that a page shows, each with its font and its number in that font.

MuPDF's text has only the characters that the PDF claims for them, so a device listens as it draws.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import pymupdf
from pymupdf import mupdf

from goldsets.pdf.text import UNREADABLE

# MuPDF cuts a font's name to this length.
_NAME_LENGTH = 31


@dataclass(eq=False)
class Font:
    """A font of an open PDF."""

    face: mupdf.FzFont
    name: str
    is_substitute: bool
    """The file lacks it, so that another font's glyphs are drawn in its place."""


class Run(NamedTuple):
    """Glyphs of one font and size, in the order in which they are drawn."""

    font: Font
    glyphs: list[tuple[int, str, float, float]]
    """The number, the claimed text and the place in the run's own space. A ligature is one."""
    to_page: tuple[float, ...]
    em: tuple[float, float]
    """The vector, in the run's own space, of one em along the line."""

    def on_page(self, x: float, y: float, ems: float = 0.0) -> tuple[float, float]:
        a, b, c, d, e, f = self.to_page
        x, y = x + ems * self.em[0], y + ems * self.em[1]
        return x * a + y * c + e, x * b + y * d + f


def shown_runs(page: pymupdf.Page, fonts: dict[int, Font]) -> list[Run]:
    """`fonts` are those of the document that were met before. New ones are added."""
    listed = page.get_fonts()
    lacking = {name for _, file, kind, name, *_ in listed if file == "n/a" and kind != "Type3"}
    listener = _Listener(fonts, {name[:_NAME_LENGTH] for name in lacking})
    mupdf.fz_run_page(
        page.this, listener, mupdf.FzMatrix(*page.derotation_matrix), mupdf.FzCookie()
    )
    mupdf.fz_close_device(listener)
    return listener.runs


class _Listener(mupdf.FzDevice2):
    def __init__(self, fonts: dict[int, Font], lacking: set[str]) -> None:
        super().__init__()
        self.runs: list[Run] = []
        self._fonts, self._lacking = fonts, lacking
        self.use_virtual_fill_text()
        self.use_virtual_stroke_text()
        self.use_virtual_clip_text()

    def fill_text(self, _: Any, text: Any, matrix: Any, *__: Any) -> None:
        to_page = matrix.a, matrix.b, matrix.c, matrix.d, matrix.e, matrix.f
        span = text.head
        while span:
            em = span.trm.a, span.trm.b
            self.runs.append(Run(self._font(span.font), _glyphs(span), to_page, em))
            span = span.next

    clip_text = fill_text

    def stroke_text(self, context: Any, text: Any, _: Any, matrix: Any, *__: Any) -> None:
        self.fill_text(context, text, matrix)

    def _font(self, face: Any) -> Font:
        # A font that is kept keeps its address, while names are shared by different subsets.
        if (address := int(face.this)) not in self._fonts:
            kept = mupdf.FzFont(mupdf.ll_fz_keep_font(face))
            is_substitute = face.name in self._lacking or bool(face.flags.ft_substitute)
            self._fonts[address] = Font(kept, face.name, is_substitute)
        return self._fonts[address]


def _glyphs(span: Any) -> list[tuple[int, str, float, float]]:
    glyphs: list[tuple[int, str, float, float]] = []
    for item in map(mupdf.FzTextSpan(span).items, range(span.len)):
        number, code = item.gid, item.ucs
        text = chr(code) if 0 <= code <= 0x10FFFF else UNREADABLE
        if number >= 0:
            glyphs.append((number, text, item.x, item.y))
        elif glyphs:  # A further letter of a ligature.
            number, letters, x, y = glyphs[-1]
            glyphs[-1] = number, letters + text, x, y
    return glyphs
