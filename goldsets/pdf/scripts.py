"""Spelling out a row of glyphs: superscripts with a caret, subscripts inline."""

import re
import unicodedata
from collections.abc import Sequence
from enum import Enum, auto
from itertools import groupby

from goldsets.pdf.words import Glyph, Word

_RAISED_CHARACTERS = frozenset("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿ")
_LOWERED_CHARACTERS = frozenset("₀₁₂₃₄₅₆₇₈₉₊₋ₐ")
_ASCII_MINUS = str.maketrans("−–—‒", "----")
_RINGS = frozenset("◦˚º∘○°")
# These are drawn high anyway, and mean the same on the line.
_NO_CARET = re.compile(r"[′″'’®™*∗⁎†‡,.;]+")
_RING_AS_DEGREE = re.compile(r"[◦˚º∘] ?(?=[CF]\b)|(?<=[\dGHSE])[◦˚º]")


class Level(Enum):
    """Whether a glyph stands on the line, above it or below it."""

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
    text = re.sub(r"(?<=[×x·] 10) (?=\^-?\d)|(?<=[×x·]10) (?=\^-?\d)| (?=\^-\d)", "", text)
    text = re.sub(r"(?<=\d )\^[oO](?=C\b)", "°", text)
    return _RING_AS_DEGREE.sub("°", re.sub("˚A|A˚", "Å", text))


def _pieces(words: Sequence[Word], base: Glyph) -> list[tuple[Level, str]]:
    pieces: list[tuple[Level, str]] = []
    edge = 0.0
    for word in words:
        levelled = _subscripts_first([(_level(glyph, base), glyph) for glyph in word.glyphs])
        gap = (word.box.x0 - edge) / base.size
        if pieces and _is_parted(pieces[-1], levelled, gap, word.after_space):
            pieces.append((Level.LINE, " "))
        for level, glyph in levelled:
            is_preset = glyph.text in _RAISED_CHARACTERS or glyph.text in _LOWERED_CHARACTERS
            text = unicodedata.normalize("NFKC", glyph.text) if is_preset else glyph.text
            pieces.append((level, text))
        edge = word.box.x1
    return pieces


def _is_parted(
    last: tuple[Level, str], word: list[tuple[Level, Glyph]], gap: float, after_space: bool
) -> bool:
    """Whether a space goes before the word. The gap is in ems."""
    level = word[0][0]
    # Typesetters leave room after a sign or a comma within one script.
    if level is last[0] is not Level.LINE and last[1] in "−–-+,":
        return False
    # An exponent may stand a little off its base. An isotope's mass belongs to what follows it.
    is_suffix = not any(at is Level.LINE and glyph.text.isalpha() for at, glyph in word)
    is_loose_script = level is not Level.LINE and last[0] is Level.LINE and is_suffix
    return after_space or gap > (0.35 if is_loose_script else 0.1)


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
