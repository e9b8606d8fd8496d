"""Repairs from the names that an embedded font gives its glyphs.

A PDF's map to Unicode may turn the "fi" ligature into "f", or "=" into nothing, while the font
still calls those glyphs `f_i` and `equals`.
"""

import re
from collections import defaultdict
from contextlib import suppress

import pymupdf

from goldsets.pdf.document import MUPDF_ERRORS
from goldsets.pdf.text import UNREADABLE

Place = tuple[float, float]

_UNLISTED_NAMES = {"equals": "=", "times": "×", "lessorequal": "≤", "greaterorequal": "≥"}
# MuPDF cuts a font's name to this length.
_NAME_LENGTH = 31


def place(origin: tuple[float, float]) -> Place:
    return round(origin[0], 1), round(origin[1], 1)


class GlyphNames:
    """The names in one document's fonts, each font read once."""

    def __init__(self) -> None:
        self._by_font: dict[int, list[str]] = {}

    def repairs(self, page: pymupdf.Page) -> dict[tuple[Place, str], str]:
        """What is printed, by the place and the reported character of each misreported glyph."""
        fonts: dict[str, list[list[str]]] = defaultdict(list)
        for xref, kind, _, name, *_ in page.get_fonts():
            if kind in ("cff", "pfa"):
                fonts[name[:_NAME_LENGTH]].append(self._meanings(page.parent, xref))
        repairs = {}
        for span in page.get_texttrace() if fonts else ():
            namesakes = fonts.get(span["font"][:_NAME_LENGTH], [])
            characters = span["chars"]
            for index, (code, glyph, origin, _) in enumerate(characters):
                meanings = {font[glyph] for font in namesakes if 0 <= glyph < len(font)}
                if len(meanings) != 1 or not (meaning := meanings.pop()):
                    continue
                # The further letters of a ligature that is mapped in full have no glyph.
                is_whole = index + 1 < len(characters) and characters[index + 1][1] < 0
                reported = chr(code)
                is_cut_ligature = len(meaning) > 1 and meaning[0] == reported and not is_whole
                if is_cut_ligature or reported == UNREADABLE or not reported.isprintable():
                    repairs[place(origin), reported] = meaning
        return repairs

    def _meanings(self, document: pymupdf.Document, xref: int) -> list[str]:
        if xref not in self._by_font:
            self._by_font[xref] = []
            with suppress(*MUPDF_ERRORS):
                font = pymupdf.Font(fontbuffer=document.extract_font(xref)[3])
                self._by_font[xref] = [
                    _meaning(pymupdf.mupdf.fz_get_glyph_name2(font.this, glyph))
                    for glyph in range(font.glyph_count)
                ]
        return self._by_font[xref]


def _meaning(name: str) -> str:
    name = re.sub(r"(\..*|[Bb]igg?)$", "", name)
    if name in _UNLISTED_NAMES:
        return _UNLISTED_NAMES[name]
    if re.fullmatch(r"[A-Za-z](_[a-z])+|f[filt]|ff[il]", name):
        return name.replace("_", "")
    # Symbol fonts name their glyphs after letters, or by number, whatever they draw.
    if len(name) < 2 or not name.isalpha():
        return ""
    code = pymupdf.mupdf.fz_unicode_from_glyph_name_strict(name)
    return chr(code) if code and chr(code).isprintable() else ""
