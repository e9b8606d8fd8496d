"""Spelling out a row of glyphs: superscripts with a caret, subscripts inline."""

import re
import unicodedata
from collections.abc import Sequence
from enum import Enum, auto
from itertools import groupby

from goldsets.pdf.words import WORD_GAP, Glyph, Word

_RAISED_CHARACTERS = frozenset("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿ")
_LOWERED_CHARACTERS = frozenset("₀₁₂₃₄₅₆₇₈₉₊₋ₐ")
_ASCII_MINUS = str.maketrans("−–—‒", "----")
_RINGS = frozenset("◦˚º∘○°")
# These are drawn high anyway, and mean the same on the line.
_NO_CARET = re.compile(r"[′″'’®™*∗⁎†‡]+")
_RING_AS_DEGREE = re.compile(r"[◦˚º∘] ?(?=[CF]\b)|(?<=[\dGHSE])[◦˚º]")


class Level(Enum):
    LINE = auto()
    RAISED = auto()
    LOWERED = auto()


def spelled(words: Sequence[Word], base: Glyph) -> str:
    """The text of a row whose ordinary glyphs are like `base`."""
    pieces = _pieces(words, base)
    text = ""
    previous = Level.LINE
    for level, run in groupby(pieces, key=lambda piece: piece[0]):
        part = "".join(piece for _, piece in run)
        would_fuse = text[-1:].isdigit() and part[0].isdigit()
        if level is Level.RAISED:
            text += _superscript(part, before=text)
        elif would_fuse:
            text += f"_{part}" if level is Level.LOWERED else f" {part}"
        elif previous is Level.RAISED and re.match(r"\.\d", part):
            text += f" {part}"
        else:
            text += part
        previous = level
    text = re.sub(r"(?<=\d )\^[oO](?=C\b)", "°", text)
    return _RING_AS_DEGREE.sub("°", text)


def _pieces(words: Sequence[Word], base: Glyph) -> list[tuple[Level, str]]:
    pieces: list[tuple[Level, str]] = []
    edge = 0.0
    for word in words:
        levelled = _subscripts_first([(_level(glyph, base), glyph) for glyph in word.glyphs])
        gap = (word.box.x0 - edge) / base.size
        if pieces and (word.after_space or gap > 0.85 * WORD_GAP):
            level, last = pieces[-1]
            # Typesetters leave room after a sign or a comma within one script.
            is_one_script = level is levelled[0][0] is not Level.LINE and last in "−–-+,"
            if not is_one_script:
                pieces.append((Level.LINE, " "))
        for level, glyph in levelled:
            is_preset = glyph.text in _RAISED_CHARACTERS or glyph.text in _LOWERED_CHARACTERS
            text = unicodedata.normalize("NFKC", glyph.text) if is_preset else glyph.text
            pieces.append((level, text))
        edge = word.box.x1
    return pieces


def _level(glyph: Glyph, base: Glyph) -> Level:
    rise = (base.baseline - glyph.baseline) / base.size
    is_small = glyph.size < 0.92 * base.size
    if glyph.text in _RAISED_CHARACTERS or (
        rise > (0.14 if is_small else 0.24) and glyph.size < 1.1 * base.size
    ):
        return Level.RAISED
    if glyph.text in _LOWERED_CHARACTERS or (is_small and rise < -0.08):
        return Level.LOWERED
    return Level.LINE


def _subscripts_first(word: list[tuple[Level, Glyph]]) -> list[tuple[Level, Glyph]]:
    """Where a charge stands over a count, the file may hold either first."""
    runs = [list(run) for _, run in groupby(word, key=lambda item: item[0])]
    for index in range(len(runs) - 1):
        (level, upper), (next_level, lower) = runs[index][0], runs[index + 1][0]
        if (level, next_level) == (Level.RAISED, Level.LOWERED) and lower.x0 < upper.x1:
            runs[index], runs[index + 1] = runs[index + 1], runs[index]
    return [item for run in runs for item in run]


def _superscript(part: str, before: str) -> str:
    is_letter_as_ring = part == "o" and re.search(r"(\d|Δ\w?[GHS])$", before)
    if part in _RINGS or is_letter_as_ring:
        return "°"
    return part if _NO_CARET.fullmatch(part) else f"^{part.translate(_ASCII_MINUS)}"
