"""Leaving out the numbers in a manuscript's margin, which would join the values beside them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from goldsets.pdf.paragraphs import COLUMN_GAP
from goldsets.pdf.rows import rows_of
from goldsets.pdf.words import Box, Line, Word, box_around

_STEPS = (1, 5, 10)
_FEWEST_NUMBERS, _FEWEST_LINES = 3, 5
_WORDS_OF_PROSE = 5
_MOST_COLUMNS = 20
# In points: how well the numbers of a margin line up.
_SLACK = 1.5


class Margins:
    """The margins in which a document's pages have had line numbers so far."""

    def __init__(self) -> None:
        self._samples: list[Word] = []

    def without_numbers(self, lines: Sequence[Line]) -> list[Line]:
        words = [word for line in lines if not line.turn for word in line.words]
        dropped: set[int] = set()
        for column in _columns_of_numbers(words):
            # A page of references or of one figure does not show by itself what its numbers are.
            is_known = any(_line_up(column[0], sample) for sample in self._samples)
            if not (is_known or len(column) >= _FEWEST_NUMBERS) or not _stands_clear(column, words):
                continue
            if not is_known:
                if not _counts_lines(column, words):
                    continue
                self._samples.append(column[0])
            dropped.update(map(id, column))
        kept = (replace(n, words=tuple(w for w in n.words if id(w) not in dropped)) for n in lines)
        return [line for line in kept if line.words]


def _columns_of_numbers(words: Sequence[Word]) -> Iterator[list[Word]]:
    """Whole numbers that stand under each other and count up evenly, from top to bottom."""
    numbers = [word for word in words if word.text.isdecimal() and len(word.text) < 5]
    awaited: dict[int, list[list[Word]]] = {}
    columns: list[list[Word]] = []
    for word in sorted(numbers, key=lambda word: word.box.y1):
        value = int(word.text)
        nearest = awaited.get(value, [])[-_MOST_COLUMNS:]
        column = next((c for c in nearest if _continues(c, word)), None)
        if column is None:
            columns.append(column := [])
        column.append(word)
        for step in _STEPS:
            awaited.setdefault(value + step, []).append(column)
    return iter(columns)


def _continues(column: Sequence[Word], word: Word) -> bool:
    steps = {int(b.text) - int(a.text) for a, b in pairwise([*column[-2:], word])}
    is_below = word.box.y1 > column[-1].box.y1
    return len(steps) == 1 and steps <= {*_STEPS} and is_below and _line_up(column[-1], word)


def _line_up(a: Word, b: Word) -> bool:
    apart = min(abs(a.box.x0 - b.box.x0), abs(a.box.x1 - b.box.x1))
    return apart < _SLACK and abs(a.main.size - b.main.size) < 0.2


def _stands_clear(column: Sequence[Word], words: Sequence[Word]) -> bool:
    """A table's column of entries has its heading above it, and prose crosses any other strip."""
    box, em = box_around(column), column[0].main.size
    strip = Box(box.x0 - em / 4, box.y0 - 2.5 * em, box.x1 + em / 4, box.y1)
    return not any(
        word.box.x0 < strip.x1 and strip.x0 < word.box.x1 and strip.y0 < word.box.y1 <= strip.y1
        for word in words
        if not (word.text.isdecimal() and _line_up(word, column[0]))
    )


def _counts_lines(column: Sequence[Word], words: Sequence[Word]) -> bool:
    """Whether running text stands beside it, with no more lines than it counts."""
    counted = int(column[-1].text) - int(column[0].text) + 1
    if counted < _FEWEST_LINES:
        return False
    box, em = box_around(column), column[0].main.size
    level = [word for word in words if box.y0 < word.box.y1 < box.y1 + em / 2]
    right = [word for word in level if word.box.x0 > box.x1]
    left = [word for word in level if word.box.x1 < box.x0]
    for side, nearest in ((right, 0), (left, -1)):
        # The next column of text may be only a narrow gutter away, and on other baselines.
        parts = [row.parts(COLUMN_GAP)[nearest] for row in rows_of(side)]
        gaps = [max(part.box.x0 - box.x1, box.x0 - part.box.x1) for part in parts]
        beside = [p for p, gap in zip(parts, gaps, strict=True) if gap < min(gaps) + 8 * em]
        prose = [part for part in beside if len(part.words) >= _WORDS_OF_PROSE]
        # The items of a numbered list begin with capitals.
        running = sum(not part.text[0].isupper() for part in prose)
        if prose and 2 * len(prose) >= len(beside) <= 1.2 * counted and 3 * running >= len(prose):
            return True
    return False
