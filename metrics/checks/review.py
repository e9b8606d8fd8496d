"""A critic's opinion of a row, held against the paper."""

from collections.abc import Sequence
from statistics import fmean

from chembase.frozen import Frozen
from metrics.grounding.index import PaperIndex
from metrics.grounding.quotes import QuoteFinder
from metrics.grounding.sources import find_places, result_columns
from metrics.matching.cells import Rules
from topics.cells import read_cell
from topics.profile import Row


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


class Reviewer:
    """A check of a critic's opinions against one paper."""

    def __init__(self, pages: Sequence[str], rules: Rules, threshold: float) -> None:
        self._quotes, self._index = QuoteFinder(pages), PaperIndex(pages, rules.lexicon)
        self._rules, self._threshold = rules, threshold

    def review(self, number: int, row: Row, claimed: float, quote: str) -> Review:
        quoted = self._quotes.locate(quote)
        if not quoted:
            reason = "the quote is not in the paper" if quote.strip() else "there is no quote"
            return Review(row=number, confidence=0, claimed=claimed, quote=quote, reason=reason)
        passage, confidence, reason = self._quotes.joined(quoted), claimed, ""
        if not self._shows(quoted, row):
            confidence, reason = 0, "the quote does not show the row's result"
        elif claimed < self._threshold:
            reason = f"the critic's confidence is {claimed:g}, below {self._threshold:g}"
        return Review(
            row=number,
            confidence=confidence,
            claimed=claimed,
            quote=passage.text,
            page=passage.page,
            flagged=bool(reason),
            reason=reason,
        )

    def _shows(self, quoted: list[int], row: Row) -> bool:
        """By its most telling values: invented rows share names and conditions with true ones."""
        profile = self._rules.profile
        cells = {n: read_cell(text, profile.by_name[n], "reply") for n, text in row.items()}
        # Looked up in the whole paper, since the unit of a table's row stands elsewhere.
        places = find_places(cells, self._index, profile)
        return any(places[name].keys() & quoted for name in result_columns(cells, places, profile))


def mean_confidence(reviews: Sequence[Review]) -> float | None:
    return fmean(review.confidence for review in reviews) if reviews else None
