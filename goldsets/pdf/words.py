"""A page's words, with their geometry."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple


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
