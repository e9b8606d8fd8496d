"""Groundedness: where in the paper each value of a table stands."""

from collections import Counter
from collections.abc import Sequence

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


def find_sources(
    rows: Sequence[Row], origin: Origin, index: PaperIndex, rules: Rules
) -> list[Source]:
    profile, sources = rules.profile, []
    for number, row in enumerate(read_rows(rows, profile.columns, origin)):
        places = {
            name: index.find(cell, profile.by_name[name])
            for name, cell in row.items()
            if cell.value and not rules.is_unresolved(cell.value)
        }
        # Of the places where a value stands, the likeliest has most of its row beside it.
        company = Counter(passage for found in places.values() for passage in found)
        for name, found in places.items():
            passage = index.passages[max(found, key=company.__getitem__)] if found else None
            sources.append(
                Source(
                    row=number,
                    column=name,
                    value=row[name].text,
                    page=passage.page if passage else None,
                    span=(passage.start, passage.end) if passage else None,
                )
            )
    return sources
