"""Reading a page's lines of words: each glyph repaired, once, and with its accents."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import atan2, degrees
from typing import Any

import pymupdf

from goldsets.pdf.fonts import family_name, plain
from goldsets.pdf.identify import is_mark
from goldsets.pdf.repairs import GlyphReader, Mark, PageRepairs
from goldsets.pdf.tables import straight_edges
from goldsets.pdf.words import Box, Glyph, Line, Word

# A wider gap, in ems, parts two words.
WORD_GAP = 0.15
# A glyph this near, in ems, to one like it is printed again to make it bold.
OVERPRINT = 0.1

_FLAGS = pymupdf.TEXT_PRESERVE_LIGATURES | pymupdf.TEXT_PRESERVE_WHITESPACE
# What a mark is used for where it stands over nothing. Any other is left out.
_ALONE = {"\u0335": "–", "\u0336": "–", "\u0334": "∼", "\u030a": "°", "\u0337": "/", "\u0338": "/"}
_SHORTEST_FIRST_LINE = 15
_TILE = 16  # In points.
_ACCENTS = dict(zip("`´ˆ˜¨ˇ¸", "\u0300\u0301\u0302\u0303\u0308\u030c\u0327", strict=True))
_UNDERLINED = {"+": "±", "<": "≤", ">": "≥"}
_STROKES = "\u0335\u0336\u0332"


@dataclass
class _RawLine:
    glyphs: list[Glyph]
    """With the file's spaces."""
    block: int
    direction: tuple[float, float]

    def upright(self, x: float, y: float) -> tuple[float, float]:
        cos, sin = self.direction
        return x * cos + y * sin, y * cos - x * sin


def read_lines(page: pymupdf.Page, glyphs: GlyphReader) -> list[Line]:
    repairs, printed = glyphs.repairs(page), _Printed()
    lines, marks = [], set()
    for block, raw in _visible_lines(page):
        line = _RawLine([], block, raw["dir"] if _turn(*raw["dir"]) else (1, 0))
        for glyph in _glyphs(raw, line, repairs):
            if is_mark(glyph.text):
                marks.add(glyph.text)
            elif printed.is_new(glyph):
                line.glyphs.append(glyph)
        _join_accents(line.glyphs)
        lines.append(line)
    for mark in repairs.marks:
        if mark.text in marks:
            _place(mark, lines, printed)
    _read_underlined_signs(page, lines)
    for before, line in pairwise(lines):
        _take_drop_capital(before, line)
    return [
        Line(words, line.block, _turn(*line.direction))
        for line in lines
        if (words := tuple(_words(line.glyphs)))
    ]


def _visible_lines(page: pymupdf.Page) -> Iterator[tuple[int, dict[str, Any]]]:
    """A figure cut from another PDF brings that page's text, clipped out of sight.

    A line that is only partly clipped, such as a heading too long for its cell, is kept whole.
    """

    def lines(text: pymupdf.TextPage) -> Iterator[tuple[int, dict[str, Any]]]:
        for number, block in enumerate(text.extractRAWDICT()["blocks"]):
            yield from ((number, line) for line in block["lines"])

    def characters(line: dict[str, Any]) -> set[tuple[Any, str]]:
        return {(c["origin"], c["c"]) for s in line["spans"] for c in s["chars"] if c["c"].strip()}

    whole, clipped = (page.get_textpage(flags=_FLAGS | more) for more in (0, pymupdf.TEXT_CLIP))
    if whole.extractText() == clipped.extractText():
        return lines(whole)
    visible = set().union(*(characters(line) for _, line in lines(clipped)))
    return ((block, line) for block, line in lines(whole) if characters(line) & visible)


def _turn(cos: float, sin: float) -> int:
    if cos > 0.98:
        return 0
    return round(-degrees(atan2(sin, cos))) % 360


def _glyphs(raw: dict[str, Any], line: _RawLine, repairs: PageRepairs) -> Iterator[Glyph]:
    (cos, sin), covered = line.direction, 0
    for span in raw["spans"]:
        font, size = family_name(span["font"]), max(span["size"], 0.1)
        for character in span["chars"]:
            if character["synthetic"]:
                continue
            if covered:
                covered -= 1
                continue
            (x, y), (left, top, right, bottom) = character["origin"], character["bbox"]
            text = plain(character["c"])
            if repair := repairs.at(character["c"], x, y):
                text, covered = repair.text, repair.length - 1
            if text:
                end = max(left * cos, right * cos) + max(top * sin, bottom * sin)
                yield Glyph(text, x * cos + y * sin, end, y * cos - x * sin, size, font)


class _Printed:
    """The glyphs of a page so far. Some programs make text bold by printing it again."""

    def __init__(self) -> None:
        self._by_tile: dict[tuple[str, int, int], list[Glyph]] = defaultdict(list)

    def is_new(self, glyph: Glyph) -> bool:
        reach, x, y = OVERPRINT * glyph.size, glyph.x0, glyph.baseline
        for column in {int(x - reach) // _TILE, int(x + reach) // _TILE}:
            for row in {int(y - reach) // _TILE, int(y + reach) // _TILE}:
                for other in self._by_tile.get((glyph.text, column, row), ()):
                    apart = other.x0 - x, other.x1 - glyph.x1, other.baseline - y
                    if max(map(abs, apart)) < reach:
                        return False
        self._by_tile[glyph.text, int(x) // _TILE, int(y) // _TILE].append(glyph)
        return True


def _place(mark: Mark, lines: list[_RawLine], printed: _Printed) -> None:
    """Joins the mark to the glyph under it, or lets it stand as the sign that it is used for."""
    beside = []
    for number, line in enumerate(lines):
        (x0, baseline), (x1, _) = line.upright(*mark.start), line.upright(*mark.end)
        if x0 < x1 and any(abs(g.baseline - baseline) < 0.6 * mark.size for g in line.glyphs[:2]):
            middle = (x0 + x1) / 2
            beside += [
                (max(glyph.x0 - middle, middle - glyph.x1), number, index)
                for index, glyph in enumerate(line.glyphs)
                if glyph.text != " "
            ]
    gap, number, index = min(beside, default=(1.0, len(lines) - 1, 0))
    line = lines[number]
    if gap <= 0:
        base = line.glyphs[index]
        if mark.text not in _STROKES + base.text:
            line.glyphs[index] = base._replace(text=_accented(base.text, mark.text))
    elif mark.text in _ALONE:
        (x0, baseline), (x1, _) = line.upright(*mark.start), line.upright(*mark.end)
        sign = Glyph(_ALONE[mark.text], x0, x1, baseline, mark.size, "")
        if not printed.is_new(sign):
            return
        if beside and gap < mark.size:
            line.glyphs.insert(sum(glyph.x0 < x0 for glyph in line.glyphs), sign)
        else:
            is_after = not beside or line.glyphs[index].x0 < x0
            lines.insert(number + is_after, _RawLine([sign], line.block, line.direction))


def _read_underlined_signs(page: pymupdf.Page, lines: list[_RawLine]) -> None:
    """Many who write in Word type ± as an underlined +, and ≤ as an underlined <."""
    level = (line.glyphs for line in lines if line.direction == (1, 0))
    signs = [(row, n) for row in level for n, glyph in enumerate(row) if glyph.text in _UNDERLINED]
    under: dict[int, list[Box]] = defaultdict(list)
    for drawing in page.get_cdrawings() if signs else ():
        # An underline is a drawing of its own. The many lines of a plot are passed over.
        for edge in straight_edges(drawing) if len(drawing["items"]) == 1 else ():
            if edge.y1 - edge.y0 < (edge.x1 - edge.x0) / 3:
                under[int(edge.y0)].append(edge)
    for row, index in signs:
        sign = row[index]
        heights = range(int(sign.baseline), int(sign.baseline + 0.25 * sign.size) + 1)
        overhangs = ((sign.x0 - e.x0, e.x1 - sign.x1) for y in heights for e in under.get(y, ()))
        # It may take in a space on either side.
        if any(all(-0.1 < by / sign.size < 0.35 for by in ends) for ends in overhangs):
            row[index] = sign._replace(text=_UNDERLINED[sign.text])


def _join_accents(glyphs: list[Glyph]) -> None:
    """TeX prints ü as two glyphs at one place, the accent first."""
    for index in reversed([n for n, glyph in enumerate(glyphs[:-1]) if glyph.text in _ACCENTS]):
        accent, letter = glyphs[index : index + 2]
        text = _accented(letter.text, _ACCENTS[accent.text])
        if len(text) == 1 and letter.x0 < (accent.x0 + accent.x1) / 2 < letter.x1:
            glyphs[index : index + 2] = [letter._replace(text=text)]


def _accented(letter: str, mark: str) -> str:
    return unicodedata.normalize("NFC", letter.replace("ı", "i") + mark)


def _take_drop_capital(before: _RawLine, line: _RawLine) -> None:
    """The large first letter of an article stands on a lower baseline than the rest of its word."""
    if len(before.glyphs) != 1 or len(line.glyphs) < _SHORTEST_FIRST_LINE:
        return
    capital, first = before.glyphs[0], line.glyphs[0]
    is_large = capital.text.isupper() and capital.size > 2 * first.size
    is_beside = abs(first.x0 - capital.x1) < first.size
    if is_large and is_beside and 0 < capital.baseline - first.baseline < capital.size:
        line.glyphs.insert(0, first._replace(text=capital.text, x0=capital.x0, x1=first.x0))
        before.glyphs.clear()


def _words(glyphs: Iterable[Glyph]) -> Iterator[Word]:
    word: list[Glyph] = []
    after_space = False
    for glyph in glyphs:
        if word and (glyph.text == " " or glyph.x0 - word[-1].x1 > WORD_GAP * glyph.size):
            yield Word(tuple(word), after_space)
            word, after_space = [], False
        if glyph.text == " ":
            after_space = True
        else:
            word.append(glyph)
    if word:
        yield Word(tuple(word), after_space)
