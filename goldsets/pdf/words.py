"""A page's words with their geometry, each glyph repaired by its font."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from math import atan2, degrees
from typing import Any, NamedTuple

import pymupdf

from goldsets.pdf.fonts import family_name, repaired
from goldsets.pdf.glyph_names import GlyphNames, Place, place

# A wider gap, in ems, parts two words.
WORD_GAP = 0.15


class Box(NamedTuple):
    """A rectangle on a PDF's page."""

    x0: float
    y0: float
    x1: float
    y1: float

    def holds(self, x: float, y: float) -> bool:
        return self.x0 <= x < self.x1 and self.y0 <= y < self.y1


class Glyph(NamedTuple):
    """A character on a PDF's page.

    Measured as if its line were upright, with y growing down the page.
    """

    text: str
    x0: float
    x1: float
    baseline: float
    size: float
    font: str


@dataclass(frozen=True)
class Word:
    """A run of glyphs on a PDF's page."""

    glyphs: tuple[Glyph, ...]
    after_space: bool
    """The file has a space character before it, and not just a gap."""

    @cached_property
    def text(self) -> str:
        return "".join(glyph.text for glyph in self.glyphs)

    @cached_property
    def main(self) -> Glyph:
        """A glyph that is neither superscript nor subscript, if the word has one."""
        return max(self.glyphs, key=lambda glyph: (round(glyph.size), glyph.text.isalnum()))

    @cached_property
    def box(self) -> Box:
        top = self.main.baseline - 0.7 * self.main.size
        return Box(self.glyphs[0].x0, top, max(g.x1 for g in self.glyphs), self.main.baseline)

    @property
    def centre(self) -> tuple[float, float]:
        return (self.box.x0 + self.box.x1) / 2, (self.box.y0 + self.box.y1) / 2


@dataclass(frozen=True)
class Line:
    """Words that MuPDF found in one run. A printed line may be several of these."""

    words: tuple[Word, ...]
    block: int
    turn: int
    """The rotation of the page, in degrees, that would make it upright."""


def box_around(words: Iterable[Word]) -> Box:
    x0, y0, x1, y1 = zip(*(word.box for word in words), strict=True)
    return Box(min(x0), min(y0), max(x1), max(y1))


def read_lines(page: pymupdf.Page, names: GlyphNames) -> list[Line]:
    # Subsets of one font number their glyphs differently, so their full names are needed.
    pymupdf.TOOLS.set_subset_fontnames(True)
    try:
        repairs = names.repairs(page)
    finally:
        pymupdf.TOOLS.set_subset_fontnames(False)
    # A figure cut from another PDF brings that page's text, clipped out of sight. A line that is
    # only partly clipped, such as a heading too long for its spreadsheet cell, is kept whole.
    visible = {
        (character["origin"], character["c"])
        for _, line in _raw_lines(page, pymupdf.TEXT_CLIP)
        for span in line["spans"]
        for character in span["chars"]
        if character["c"].strip()
    }
    lines = []
    drawn: set[tuple[str, int, int]] = set()
    for block, raw in _raw_lines(page, 0):
        if not any((c["origin"], c["c"]) in visible for s in raw["spans"] for c in s["chars"]):
            continue
        words = []
        for word in _words(raw, repairs):
            # Some programs make text bold by printing it twice.
            mark = word.text, round(word.box.x0), round(word.box.y1)
            if mark not in drawn:
                words.append(word)
            drawn.add(mark)
        if words:
            lines.append(Line(tuple(words), block, _turn(*raw["dir"])))
    return lines


def _raw_lines(page: pymupdf.Page, flags: int) -> Iterator[tuple[int, dict[str, Any]]]:
    flags |= pymupdf.TEXT_PRESERVE_LIGATURES | pymupdf.TEXT_PRESERVE_WHITESPACE
    for number, block in enumerate(page.get_text("rawdict", flags=flags)["blocks"]):
        for line in block["lines"]:
            yield number, line


def _turn(cos: float, sin: float) -> int:
    if cos > 0.98:
        return 0
    return round(-degrees(atan2(sin, cos))) % 360


def _words(line: dict[str, Any], repairs: dict[tuple[Place, str], str]) -> Iterator[Word]:
    cos, sin = line["dir"] if _turn(*line["dir"]) else (1, 0)
    glyphs: list[Glyph] = []
    after_space = False
    for span in line["spans"]:
        font, size = family_name(span["font"]), max(span["size"], 0.1)
        for character in span["chars"]:
            (x, y), (left, top, right, bottom) = character["origin"], character["bbox"]
            reported = repairs.get((place((x, y)), character["c"]), character["c"])
            text = "".join(repaired(letter, font) for letter in reported)
            start = x * cos + y * sin
            end = max(left * cos, right * cos) + max(top * sin, bottom * sin)
            if glyphs and (text == " " or start - glyphs[-1].x1 > WORD_GAP * size):
                yield Word(tuple(glyphs), after_space)
                glyphs, after_space = [], False
            if text == " ":
                after_space = after_space or not character["synthetic"]
            elif text:
                glyphs.append(Glyph(text, start, end, y * cos - x * sin, size, font))
    if glyphs:
        yield Word(tuple(glyphs), after_space)
