"""Whether a model's quote really stands in a paper, and where."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

from metrics.grounding.passages import Passage, split_passages
from topics.typography import plain

# Spaces, dashes and carets depend on who read the PDF. Letters, digits and decimal points do not.
_TOKEN = re.compile(r"\d+(?:\.\d+)*|[^\W\d_]+")
_OMISSION = re.compile(r"\[?\.{3,}\]?")
_SIGN = re.compile(r"[^\x00-\x7f]|[<>=+]|(?<=\^)-")
_ANY = "?"
# Claimed for = [ + ( and ), and read as digits and letters if they were left in.
_STAND_INS = re.compile("[¼½þðÞ]")
_LONGEST_OMISSION = 2000
"""Further apart, two pieces are no longer one statement, or a table's header and its row."""
_Span = tuple[int, int]


class QuoteFinder:
    """A search of one paper for a model's quotes."""

    def __init__(self, pages: Sequence[str]) -> None:
        self._passages = split_passages(pages)
        self._exact = _Letters([_tokens(passage.text) for passage in self._passages])

    def find(self, quote: str) -> Passage | None:
        """The sentences or table rows that hold the quote, in the paper's own words.

        Case and punctuation may differ, and "…" may stand for an omission. No word or digit may.
        The page and span are those of the first page that the quote touches.
        """
        numbers = self.locate(quote)
        return self.joined(numbers) if numbers else None

    def locate(self, quote: str) -> list[int]:
        """The numbers of those passages, as `PaperIndex` counts them."""
        return self._exact.locate(quote) or self._with_any_signs.locate(_STAND_INS.sub(" ", quote))

    @cached_property
    def _with_any_signs(self) -> "_Letters":
        split = (_SIGN.split(passage.text) for passage in self._passages)
        return _WithAnySigns(
            [[t for p in parts for t in (_ANY, *_tokens(p))][1:] for parts in split]
        )

    def joined(self, numbers: Sequence[int]) -> Passage:
        passages = [self._passages[n] for n in numbers]
        first = passages[0]
        end = max(passage.end for passage in passages if passage.page == first.page)
        text = " ".join(
            passage.text if n - 1 in numbers or passage is first else f"[…] {passage.text}"
            for n, passage in zip(numbers, passages, strict=True)
        )
        return Passage(first.page, first.start, end, text)


class _Letters:
    """The letters and digits of a paper's passages, run together."""

    fewest_characters = 8

    def __init__(self, tokens: Sequence[Sequence[str]]) -> None:
        flat = [token for passage in tokens for token in passage]
        self._text = "".join(flat)
        self._edges = {0, *accumulate(map(len, flat))}
        self._ends = list(accumulate(sum(map(len, passage)) for passage in tokens))

    def locate(self, quote: str) -> list[int]:
        pieces = ["".join(_tokens(piece)) for piece in _OMISSION.split(plain(quote))]
        pieces = [piece for piece in pieces if piece]
        if sum(map(len, pieces)) < self.fewest_characters:
            return []
        firsts, *others = map(self._spans, pieces)
        for first in firsts:
            spans = [first]
            for places in others:
                reached = spans[-1][1]
                spans += [at for at in places if 0 <= at[0] - reached <= _LONGEST_OMISSION][:1]
            if len(spans) == len(pieces):
                return self._touched(spans)
        return []

    def _spans(self, piece: str) -> list[_Span]:
        """Only whole words and numbers count, so 41 is not found in 410."""
        starts = (found.start() for found in re.finditer(f"(?={re.escape(piece)})", self._text))
        return [(at, at + len(piece)) for at in starts if {at, at + len(piece)} <= self._edges]

    def _touched(self, spans: list[_Span]) -> list[int]:
        ranges = [
            range(bisect_right(self._ends, start), bisect_right(self._ends, end - 1) + 1)
            for start, end in spans
        ]
        return sorted({n for touched in ranges for n in touched})


class _WithAnySigns(_Letters):
    """Here a sign or a Greek letter may be quoted as any one character, or as none.

    A model that is sent a PDF reads what its fonts claim: "B50% at 378C" for ∼50% at 37°C.
    """

    fewest_characters = 20

    def _spans(self, piece: str) -> list[_Span]:
        text = self._text
        spans = {
            (start, start) for start in self._edges if text.startswith((piece[0], _ANY), start)
        }
        for character in piece:
            signs = spans
            while signs := {(start, end + 1) for start, end in signs if text.startswith(_ANY, end)}:
                spans = spans | signs
            spans = {(a, b + 1) for a, b in spans if text.startswith((character, _ANY), b)}
        return sorted(span for span in spans if span[1] in self._edges)


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(plain(text).casefold())
