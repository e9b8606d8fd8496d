"""Whether a model's quote really stands in a paper, and where."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from metrics.grounding.passages import Passage, split_passages
from topics.typography import plain

# Spaces, dashes and carets depend on who read the PDF. Letters, digits and decimal points do not.
_TOKEN = re.compile(r"\d+(?:\.\d+)*|[^\W\d_]+")
_OMISSION = re.compile(r"\[?\.{3,}\]?")
_FEWEST_CHARACTERS = 8
_LONGEST_OMISSION = 2000
"""Further apart, two pieces are no longer one statement, or a table's header and its row."""


class QuoteFinder:
    """A search of one paper for a model's quotes."""

    def __init__(self, pages: Sequence[str]) -> None:
        self._passages = split_passages(pages)
        tokens = [_tokens(passage.text) for passage in self._passages]
        flat = [token for passage in tokens for token in passage]
        self._text = "".join(flat)
        self._edges = {0, *accumulate(map(len, flat))}
        self._ends = list(accumulate(sum(map(len, passage)) for passage in tokens))

    def find(self, quote: str) -> Passage | None:
        """The sentences or table rows that hold the quote, in the paper's own words.

        Case and punctuation may differ, and "…" may stand for an omission. No word or digit may.
        The page and span are those of the first page that the quote touches.
        """
        numbers = self.locate(quote)
        return self.joined(numbers) if numbers else None

    def locate(self, quote: str) -> list[int]:
        """The numbers of those passages, as `PaperIndex` counts them."""
        pieces = ["".join(_tokens(piece)) for piece in _OMISSION.split(plain(quote))]
        pieces = [piece for piece in pieces if piece]
        if sum(map(len, pieces)) < _FEWEST_CHARACTERS:
            return []
        start = self._next(pieces[0], 0)
        while start >= 0:
            if spans := self._spans(pieces, start):
                return self._touched(spans)
            start = self._next(pieces[0], start + 1)
        return []

    def _next(self, piece: str, position: int) -> int:
        """Only whole words and numbers count, so 41 is not found in 410."""
        start = self._text.find(piece, position)
        while start >= 0 and not {start, start + len(piece)} <= self._edges:
            start = self._text.find(piece, start + 1)
        return start

    def _spans(self, pieces: list[str], position: int) -> list[tuple[int, int]] | None:
        spans = []
        for piece in pieces:
            start = self._next(piece, position)
            if not 0 <= start <= position + _LONGEST_OMISSION:
                return None
            position = start + len(piece)
            spans.append((start, position))
        return spans

    def _touched(self, spans: list[tuple[int, int]]) -> list[int]:
        ranges = [
            range(bisect_right(self._ends, start), bisect_right(self._ends, end - 1) + 1)
            for start, end in spans
        ]
        return sorted({n for touched in ranges for n in touched})

    def joined(self, numbers: Sequence[int]) -> Passage:
        passages = [self._passages[n] for n in numbers]
        first = passages[0]
        end = max(passage.end for passage in passages if passage.page == first.page)
        text = " ".join(
            passage.text if n - 1 in numbers or passage is first else f"[…] {passage.text}"
            for n, passage in zip(numbers, passages, strict=True)
        )
        return Passage(first.page, first.start, end, text)


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(plain(text).casefold())
