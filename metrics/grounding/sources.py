"""Where in the paper a table's rows and values stand. Every use of passages goes by this rule."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from chembase.frozen import Frozen
from metrics.grounding.index import TELLING_DIGITS, Match, PaperIndex
from metrics.matching.cells import Rules
from metrics.matching.pairing import Cells
from metrics.matching.tables import read_rows
from topics.amounts import Amount
from topics.binding import tied_columns
from topics.cells import Origin
from topics.numbers import significant_digits
from topics.profile import Profile, Row

Places = dict[str, dict[int, Match]]
"""For each filled cell of a row, the passages that print its value."""

# A number is a condition if this many rows share it, or if this many passages state it.
_SHARED_BY = 3
_STATED_IN = 8
_WORTH = {Match.BARE: 0.5, Match.LIKELY: 0.75, Match.EXACT: 1.0}


class ValueSource(Frozen):
    """Where a value of a table stands in its paper."""

    row: int
    """From 0."""
    column: str
    value: str
    page: int | None = None
    """From 1, counting on through any supplements. None if the value was not found."""
    span: tuple[int, int] | None = None
    """Of the sentence or table row, in that page's text."""


@dataclass(frozen=True)
class RowLocation:
    """Where a table's row stands in its paper. Passages go by their numbers in the index."""

    passage: int | None
    """The sentence or table row that holds most of it, a result included. None if none does."""
    cells: dict[str, int | None]
    """The passage of each filled cell. None for a value that the paper does not print."""
    results: tuple[str, ...] = ()
    """The cells that the row is known by, whether or not they are printed."""


def locate_rows(
    rows: Sequence[Row], origin: Origin, index: PaperIndex, rules: Rules
) -> list[RowLocation]:
    """A row's results weigh most, and any value weighs less the more rows share it."""
    read = [
        {n: cell for n, cell in row.items() if cell.value and not rules.is_unresolved(cell.value)}
        for row in read_rows(rows, rules.profile.columns, origin)
    ]
    sharing = Counter((name, cell.value) for row in read for name, cell in row.items())
    return [
        _locate(row, {n: sharing[n, cell.value] for n, cell in row.items()}, index, rules.profile)
        for row in read
    ]


def find_places(row: Cells, index: PaperIndex, profile: Profile) -> Places:
    """A bare number may be there by chance, so it counts only beside another value of its row."""
    found = {n: index.matches(cell, profile.by_name[n]) for n, cell in row.items() if cell.value}
    company = Counter(passage for matches in found.values() for passage in matches)
    return {
        name: {p: match for p, match in matches.items() if match > Match.BARE or company[p] > 1}
        for name, matches in found.items()
    }


def result_columns(
    row: Cells, places: Places, profile: Profile, sharing: dict[str, int] | None = None
) -> tuple[str, ...]:
    """The cells that tell a row from its neighbours, and from an invented one.

    They are its critical numbers in any of their forms, else its rare numbers, else its common
    ones, else its temperatures, else its names.
    """
    critical, tied = {c.name for c in profile.columns if c.critical}, tied_columns(profile)
    if critical & tied:
        critical |= tied

    def rank(name: str) -> int:
        if not isinstance(row[name].value, Amount):
            return 4
        if name in critical:
            return 0
        if profile.by_name[name].family == "temperature":
            return 3
        stated = sum(match is Match.EXACT for match in places[name].values())
        return 2 if stated >= _STATED_IN or (sharing and sharing[name] >= _SHARED_BY) else 1

    best = min(map(rank, places), default=0)
    return tuple(name for name in places if rank(name) == best)


def _locate(
    row: Cells, sharing: dict[str, int], index: PaperIndex, profile: Profile
) -> RowLocation:
    places = find_places(row, index, profile)
    results = result_columns(row, places, profile, sharing)
    held: dict[int, dict[str, Match]] = {}
    for name, matches in places.items():
        for passage, match in matches.items():
            held.setdefault(passage, {})[name] = match

    def worth(passage: int) -> float:
        return sum(
            _WORTH[match] * (2 if name in results else 1) * (1 + 1 / sharing[name])
            for name, match in held[passage].items()
        )

    homes = [p for p in sorted(held) if _holds(row, results, held[p], in_table=index.in_table(p))]
    home = max(homes, key=worth, default=None)
    own = () if home is None else (home, *index.header_of(home))

    def likelihood(passage: int) -> tuple[bool, bool, float, int]:
        distance = passage if home is None else abs(passage - home)
        return passage == home, passage in own, worth(passage), -distance

    cells = {name: max(matches, key=likelihood, default=None) for name, matches in places.items()}
    return RowLocation(home, cells, results)


def _holds(row: Cells, results: Sequence[str], held: dict[str, Match], *, in_table: bool) -> bool:
    """Whether a passage with these of a row's values states the row, and is no coincidence."""
    shown = next((name for name in results if name in held), None)
    if shown is None:
        return False
    amount = row[shown].value
    if not isinstance(amount, Amount):
        return 2 * len(held) >= len(row)
    if len(held) > 1 or len(row) == 1:
        return True
    # One number alone. In a table, which is full of them, it would have its row beside it.
    if significant_digits(amount.low) >= TELLING_DIGITS and held[shown] is Match.EXACT:
        return True
    return not in_table and len(results) <= (2 if held[shown] is Match.EXACT else 1)


def find_sources(
    rows: Sequence[Row], origin: Origin, index: PaperIndex, rules: Rules
) -> list[ValueSource]:
    sources = []
    read = read_rows(rows, rules.profile.columns, origin)
    for number, location in enumerate(locate_rows(rows, origin, index, rules)):
        for name, place in location.cells.items():
            passage = None if place is None else index.passages[place]
            sources.append(
                ValueSource(
                    row=number,
                    column=name,
                    value=read[number][name].text,
                    page=passage.page if passage else None,
                    span=(passage.start, passage.end) if passage else None,
                )
            )
    return sources
