"""Picks the passages and tables of a paper that are most likely to hold its experiments.

It needs the topic's profile alone: no gold, and no model.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from goldsets.pdf import without_references
from goldsets.pdf.text import CELL_BORDER
from metrics.grounding.index import PaperIndex, Passage
from topics.names import Lexicon
from topics.profile import Profile
from topics.typography import plain
from topics.units import unit_or_opaque

_GAP = "[…]"
_TOKEN = re.compile(r"\d{1,3}|[^\W\d_]{1,10}|[^\w\s]")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+\d*|[^\W\d_]+")
_MEASUREMENT = re.compile(r"(?<![\w\[(,^-])(?:\d+\.\d|\d{2,}\b)")
_CAPTION = re.compile(r"\W*Table\b", re.I)
_CAPTION_PASSAGES = 5
_LONGEST_ROW = 600
_STEM_LETTERS = 6
_EMPTY_WORDS = (
    "an and as at by for from if in is it its of on or per such that the to used was with"
)
# A shorter paper is sent whole. Beside its tables, a longer one keeps at least half as many.
_FEWEST_TOKENS = 600
# Against 1 for a column's unit. Recall hardly depends on them.
_WORD_WEIGHT, _NUMBER_WEIGHT, _NEIGHBOUR_WEIGHT = 0.3, 0.1, 0.2


@dataclass(frozen=True)
class Selection:
    """The passages of a paper that were picked, and their text."""

    passages: Sequence[Passage]
    """All of the paper's."""
    kept: frozenset[int]
    text: str


@dataclass(frozen=True)
class Selector:
    """A picker of the passages that are most likely to hold a topic's experiments."""

    profile: Profile
    share: float = 0.4

    def __call__(self, pages: Sequence[str]) -> Selection:
        index = PaperIndex(pages, Lexicon())
        passages = index.passages
        sizes = [count_tokens(passage.text) for passage in passages]
        whole = Selection(passages, frozenset(range(len(sizes))), "\n\n".join(filter(None, pages)))
        if sum(sizes) < _FEWEST_TOKENS or self.share >= 1:
            return whole
        blocks, dimensions = _blocks(passages, pages), index.dimensions()
        texts = [plain(" ".join(passages[n].text for n in block)) for block in blocks]
        units = [self._dimensions & {d for n in block for d in dimensions[n]} for block in blocks]
        scores = self._scores(texts, units)
        # A table with a column's unit is what the model is asked for, however long it is.
        kept = {
            n for block, own in zip(blocks, units, strict=True) if own and block[1:] for n in block
        }
        room = max(self.share * sum(sizes) - sum(sizes[n] for n in kept), _FEWEST_TOKENS / 2)
        body = without_references(pages)
        for _, block in sorted(zip(scores, blocks, strict=True), key=lambda pair: -pair[0]):
            gaps = 1 - (block.start - 1 in kept) - (block.stop in kept)
            size = sum(sizes[n] for n in block) + gaps * count_tokens(_GAP)
            first = passages[block.start]
            if block.start not in kept and size <= room and first.text in body[first.page - 1]:
                room -= size
                kept.update(block)
        if not kept:  # A text without sentences.
            return whole
        lines = [p.text if n in kept else _GAP for n, p in enumerate(passages) if {n, n - 1} & kept]
        return Selection(passages, frozenset(kept), "\n".join(lines))

    def _scores(self, texts: list[str], units: list[set[str]]) -> list[float]:
        words = [_stems(text) & self._stems for text in texts]
        own = [
            by_unit + _WORD_WEIGHT * by_word + _NUMBER_WEIGHT * bool(_MEASUREMENT.search(text))
            for by_unit, by_word, text in zip(_weighed(units), _weighed(words), texts, strict=True)
        ]
        # The sentence beside a result often names its compound or its conditions.
        beside = zip([0.0, *own[:-1]], own, [*own[1:], 0.0], strict=True)
        return [score + _NEIGHBOUR_WEIGHT * max(before, after) for before, score, after in beside]

    @cached_property
    def _dimensions(self) -> set[str]:
        return {unit_or_opaque(c.unit, c.family).dimension for c in self.profile.columns if c.unit}

    @cached_property
    def _stems(self) -> set[str]:
        texts = (text for c in self.profile.columns for text in (c.name, c.description, *c.allowed))
        return _stems(" ".join(texts)) - _stems(_EMPTY_WORDS)


def count_tokens(text: str) -> int:
    """An estimate that, unlike a count of characters, knows that numbers are dear."""
    return len(_TOKEN.findall(text))


def _stems(text: str) -> set[str]:
    return {word.lower()[:_STEM_LETTERS] for word in _WORD.findall(text) if len(word) > 1}


def _weighed(clues: Sequence[set[str]]) -> list[float]:
    """A clue counts for less the more of this paper's passages have it."""
    spread = Counter(clue for own in clues for clue in own)
    weights = {c: math.log1p(len(clues) / n) / math.log1p(len(clues)) for c, n in spread.items()}
    return [math.fsum(weights[clue] for clue in own) for own in clues]


def _blocks(passages: Sequence[Passage], pages: Sequence[str]) -> list[range]:
    """Single sentences, and whole tables with their captions and footnotes."""
    lines = [_line(passage, pages) for passage in passages]
    is_row = [CELL_BORDER in line and len(line) <= _LONGEST_ROW for line in lines]
    blocks: list[range] = []
    while (start := blocks[-1].stop if blocks else 0) < len(passages):
        end = start
        while end < len(lines) and (is_row[end] or (end > start and lines[end].startswith("^"))):
            end += 1
        if end > start:
            above = range(start - 1, max(start - _CAPTION_PASSAGES, 0) - 1, -1)
            start = next((n for n in above if _CAPTION.match(passages[n].text)), start)
            while blocks and blocks[-1].stop > start:
                start = min(start, blocks.pop().start)
        blocks.append(range(start, max(end, start + 1)))
    return blocks


def _line(passage: Passage, pages: Sequence[str]) -> str:
    page = pages[passage.page - 1]
    end = page.find("\n", passage.end)
    return page[page.rfind("\n", 0, passage.start) + 1 : end if end >= 0 else None]
