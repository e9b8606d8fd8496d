"""Groundedness: where in the paper each value of a table stands."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from metrics.cells import Rules
from metrics.grounding import PaperIndex
from metrics.tables import read_rows
from topics.cells import Origin
from topics.profile import Frozen, Row


class Source(Frozen):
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
    """The sentence or table row that holds most of it. None if none does."""
    cells: dict[str, int | None]
    """The passage of each filled cell. None for a value that the paper does not print."""


def locate_rows(
    rows: Sequence[Row], origin: Origin, index: PaperIndex, rules: Rules
) -> list[RowLocation]:
    profile, locations = rules.profile, []
    for row in read_rows(rows, profile.columns, origin):
        places = {
            name: index.find(cell, profile.by_name[name])
            for name, cell in row.items()
            if cell.value and not rules.is_unresolved(cell.value)
        }
        # Of the places where a value stands, the likeliest has most of its row beside it.
        company = Counter(passage for found in places.values() for passage in found)
        cells = {
            n: max(found, key=company.__getitem__, default=None) for n, found in places.items()
        }
        locations.append(RowLocation(max(company, key=company.__getitem__, default=None), cells))
    return locations


def find_sources(
    rows: Sequence[Row], origin: Origin, index: PaperIndex, rules: Rules
) -> list[Source]:
    sources = []
    read = read_rows(rows, rules.profile.columns, origin)
    for number, location in enumerate(locate_rows(rows, origin, index, rules)):
        for name, place in location.cells.items():
            passage = None if place is None else index.passages[place]
            sources.append(
                Source(
                    row=number,
                    column=name,
                    value=read[number][name].text,
                    page=passage.page if passage else None,
                    span=(passage.start, passage.end) if passage else None,
                )
            )
    return sources
