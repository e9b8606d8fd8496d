"""Printed lines, rebuilt from words by their baselines."""

from bisect import bisect, insort
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from goldsets.pdf.scripts import spelled
from goldsets.pdf.words import Box, Glyph, Word, box_around


@dataclass(frozen=True)
class PrintedLine:
    """The words of a PDF that share a baseline."""

    words: tuple[Word, ...]
    """From left to right."""

    @cached_property
    def base(self) -> Glyph:
        """A glyph of the ordinary size, on the row's baseline."""
        glyphs = [glyph for word in self.words for glyph in word.glyphs]
        letters = [
            glyph for glyph in glyphs if glyph.text.isalnum() or glyph.text in "-–—−"
        ] or glyphs
        usual = Counter(round(glyph.size, 1) for glyph in letters).most_common(1)[0][0]
        # Scripts can outnumber what they hang on. Anything twice their size is a drop capital.
        largest = max(glyph.size for glyph in letters if glyph.size < 2 * usual)
        full_size = [glyph for glyph in letters if glyph.size > 0.88 * largest]
        levels = Counter(round(glyph.baseline) for glyph in full_size)
        return max(full_size, key=lambda glyph: (levels[round(glyph.baseline)], glyph.baseline))

    @cached_property
    def box(self) -> Box:
        return box_around(self.words)

    @cached_property
    def text(self) -> str:
        return spelled(self.words, self.base)

    def parts(self, gap: float) -> list["PrintedLine"]:
        """The row, cut at each gap of more than `gap` ems."""
        parts = [[self.words[0]]]
        for before, word in pairwise(self.words):
            if word.box.x0 - before.box.x1 > gap * self.base.size:
                parts.append([])
            parts[-1].append(word)
        return [self] if len(parts) == 1 else [PrintedLine(tuple(part)) for part in parts]


def rows_of(words: Iterable[Word]) -> list[PrintedLine]:
    """From top to bottom. Large words found the rows, so that a lone script can join its own."""
    groups: list[list[Word]] = []
    for word in sorted(words, key=lambda word: (-round(word.main.size), -len(word.glyphs))):
        baseline, reach = word.main.baseline, 1.3 * word.main.size
        first, last = (bisect(groups, baseline + by, key=_baseline) for by in (-reach, reach))
        nearest = min(groups[first:last], key=lambda group: _distance(word, group[0]), default=None)
        if nearest and _distance(word, nearest[0]) < 1:
            nearest.append(word)
        else:
            insort(groups, [word], key=_baseline)
    return [PrintedLine(tuple(sorted(group, key=lambda word: word.box.x0))) for group in groups]


def _baseline(group: list[Word]) -> float:
    return group[0].main.baseline


def _distance(word: Word, founder: Word) -> float:
    """From the founder's baseline. Less than 1 is within reach of its scripts."""
    rise = founder.main.baseline - word.main.baseline
    size = min(founder.main.size, 1.8 * word.main.size)
    is_small = word.main.size < 0.88 * founder.main.size
    return abs(rise) / (size * (0.7 if is_small and rise > 0 else 0.48))
