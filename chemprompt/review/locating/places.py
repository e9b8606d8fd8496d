"""Where a cell's value stands. Of its matches, the one among the rest of its row comes first."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from chemprompt.review.locating.matches import BARE, Match, PrintedPaper
from topics.profile import Column, Profile, Row

_SURE = 2.0
"""Below this score a match may be chance, and the screen says so."""
_MOST_PLACES = 20
_MOST_COMPANIONS = 60
_MOST_TRIED = 3
_SENTENCE = 160
"""In characters. Further apart, two values in prose have less and less to do with each other."""
_TALLEST_TABLE = 25
"""In lines."""
_ROW_WEIGHT, _COLUMN_WEIGHT, _WORDS_WEIGHT = 2.0, 0.6, 0.8
_CLOSE = 0.5
_COLUMN_WORD = re.compile(r"[^\W\d_]{2,}")

_ByPage = dict[tuple[int, int], list[Match]]


@dataclass(frozen=True)
class Place:
    """A span that prints a cell's value. Files and pages count from 0."""

    file: int
    page: int
    start: int
    end: int
    sure: bool = True
    company: tuple[tuple[int, int], ...] = ()
    """The spans of the row's other values that stand beside it."""


def find_places(
    paper: PrintedPaper, rows: Sequence[Row], row: int, column: Column, profile: Profile
) -> list[Place]:
    """The likeliest first. `rows` are as the screen shows them."""
    own = rows[row].get(column.name, "")
    if not (matches := paper.matches(own, column)):
        return []
    companions = [
        (_by_page(found), _weight(found, sum(r.get(other.name) == text for r in rows)))
        for other in profile.columns
        if other is not column and (text := rows[row].get(other.name))
        if (found := paper.matches(text, other)[:_MOST_COMPANIONS])
    ]
    neighbours = {r.get(column.name, "") for r in rows[max(row - 3, 0) : row + 4]} - {own}
    in_column = _by_page(m for text in neighbours for m in paper.matches(text, column))
    words = _COLUMN_WORD.findall(column.name.lower())
    ranked = []
    for match in matches:
        named, in_table = _named(paper, match, words), paper.run(match).in_table
        score, company = match.worth + _WORDS_WEIGHT * named, []
        for by_page, weight in companions:
            closeness, nearest = _nearest(paper, match, by_page)
            score += _ROW_WEIGHT * weight * closeness
            if nearest and closeness >= _CLOSE:
                company.append((nearest.start, nearest.end))
        if in_table:
            score += _COLUMN_WEIGHT * _nearest(paper, match, in_column)[0]
        # A wide row always has some company for a short number in prose.
        sure = score >= _SURE and (match.worth > BARE or in_table or named > 0)
        span = match.file, match.page, match.start, match.end
        ranked.append((-score, span, Place(*span, sure, tuple(company))))
    places = [place for *_, place in sorted(ranked, key=lambda each: each[:2])[:_MOST_PLACES]]
    return [place for place in places if place.sure] or places


def find_row(paper: PrintedPaper, rows: Sequence[Row], row: int, profile: Profile) -> Place | None:
    """Where to look for a value that is not printed: at the rarest of its row's that is."""
    found = ((c, paper.matches(rows[row].get(c.name, ""), c)) for c in profile.columns)
    rarity = {column.name: len(matches) for column, matches in found if matches}
    for name in sorted(rarity, key=rarity.__getitem__)[:_MOST_TRIED]:
        if (best := find_places(paper, rows, row, profile.by_name[name], profile)[0]).sure:
            return best
    return None


def closeness(paper: PrintedPaper, a: Match, b: Match) -> float:
    """From 0 to 1, for two spans of one page. A table's row is the closest there is."""
    if a.start == b.start:
        return 0.0
    first, second = paper.run(a), paper.run(b)
    if not (first.in_table and second.in_table):
        between = paper.page(a).text[min(a.end, b.end) : max(a.start, b.start)][: 10 * _SENTENCE]
        return 0.9 * math.exp(-len(between) / _SENTENCE) * 0.6 ** between.count(". ")
    if first.beside(second):
        return 1.0
    lines = abs(first.bottom - second.bottom) / max(first.bottom - first.top, 1)
    if lines > _TALLEST_TABLE:
        return 0.0
    return (0.7 if first.in_line_with(second) else 0.4) * math.pow(0.95, lines)


def _nearest(paper: PrintedPaper, match: Match, others: _ByPage) -> tuple[float, Match | None]:
    near = ((closeness(paper, match, o), o) for o in others.get((match.file, match.page), ()))
    return max(near, key=lambda each: each[0], default=(0.0, None))


def _weight(matches: Sequence[Match], rows_that_share_it: int) -> float:
    """A value tells the more of a place, the fewer places and rows have it."""
    return float(len(matches) ** -0.35 * rows_that_share_it**-0.25)


def _named(paper: PrintedPaper, match: Match, words: Sequence[str]) -> float:
    """The share of the column's words that stand in the number's heading or just before it."""
    before = paper.page(match).text[max(match.start - _SENTENCE // 2, 0) : match.end + 20]
    around = set(_COLUMN_WORD.findall((match.heading or before).lower()))
    return sum(word in around for word in words) / max(len(words), 1)


def _by_page(matches: Iterable[Match]) -> _ByPage:
    grouped: _ByPage = defaultdict(list)
    for match in matches:
        grouped[match.file, match.page].append(match)
    return grouped
