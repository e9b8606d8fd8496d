"""A critic's opinion of a row, held against the paper."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from chembase.frozen import Frozen
from metrics.grounding.index import PaperIndex
from metrics.grounding.quotes import QuoteFinder
from metrics.grounding.sources import find_places, result_columns
from metrics.matching.cells import Rules
from topics.cells import read_cell
from topics.profile import Row

_LONGEST_NOTE = 200


class Review(Frozen):
    """The confidence in an extracted row, once the critic's quote was held against the paper."""

    row: int
    """From 0."""
    confidence: float
    """What the critic claimed, or 0 if its quote is no support."""
    claimed: float | None = None
    quote: str = ""
    """The paper's own words if the quote was found, and else the critic's."""
    page: int | None = None
    """None if the quote is not in the paper."""
    flagged: bool = True
    reason: str = ""
    """Why it is flagged."""
    columns: list[str] = []
    """Those whose values the critic takes to be wrong, in a row that it doubts."""


class Claim(NamedTuple):
    """What a critic says of a row."""

    confidence: float
    quote: str
    wrong: Sequence[str] = ()
    """Names of columns, as the critic wrote them."""
    note: str = ""


class Reviewer:
    """A check of a critic's opinions against one paper."""

    def __init__(self, pages: Sequence[str], rules: Rules, threshold: float) -> None:
        self._quotes, self._index = QuoteFinder(pages), PaperIndex(pages, rules.lexicon)
        self._rules, self._threshold = rules, threshold

    def review(self, number: int, row: Row, claim: Claim) -> Review:
        quoted = self._quotes.locate(claim.quote)
        passage = self._quotes.joined(quoted) if quoted else None
        unsupported = self._why_no_support(claim.quote, quoted, row)
        is_doubted = claim.confidence < self._threshold
        named = (self._rules.profile.find_column(name) for name in claim.wrong if is_doubted)
        columns = list(dict.fromkeys(c.name for c in named if c and row.get(c.name)))
        if columns:  # That tells a curator more than a quote which lacks the wrong value.
            note = " ".join(claim.note.split())[:_LONGEST_NOTE].rstrip(".")
            reason = f"the critic doubts {', '.join(columns)}" + (f" ({note})" if note else "")
        elif is_doubted and not unsupported:
            reason = f"the critic's confidence is {claim.confidence:g}, below {self._threshold:g}"
        else:
            reason = unsupported
        return Review(
            row=number,
            confidence=0 if unsupported else claim.confidence,
            claimed=claim.confidence,
            quote=passage.text if passage else claim.quote,
            page=passage.page if passage else None,
            flagged=bool(reason),
            reason=reason,
            columns=columns,
        )

    def _why_no_support(self, quote: str, quoted: list[int], row: Row) -> str:
        if not quoted:
            return "the quote is not in the paper" if quote.strip() else "there is no quote"
        return "" if self._shows(quoted, row) else "the quote does not show the row's result"

    def _shows(self, quoted: list[int], row: Row) -> bool:
        """By its most telling values: invented rows share names and conditions with true ones."""
        profile = self._rules.profile
        cells = {n: read_cell(text, profile.by_name[n], "reply") for n, text in row.items()}
        # Looked up in the whole paper, since the unit of a table's row stands elsewhere.
        places = find_places(cells, self._index, profile)
        return any(places[name].keys() & quoted for name in result_columns(cells, places, profile))


def mean_confidence(reviews: Sequence[Review]) -> float | None:
    return fmean(review.confidence for review in reviews) if reviews else None
