"""What speaks against a table that a person is checking, on the screen or in a workbook."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Self

from pydantic import BaseModel

from chemprompt.curation.labelling.files import Prefilled
from chemprompt.curation.shown import shown
from chemprompt.curation.workspace import Workspace
from goldsets.editing.documents import GoldDocument
from goldsets.gold import Publication
from metrics.scoring.values import (
    NOT_FOUND,
    NOT_STORED,
    CheckedValue,
    check_against,
    unfound_results,
)
from topics.profile import Column, Profile, Row

_THOUSANDS_OR_DECIMALS = re.compile(r"(?<![\d.,])([1-9]\d{0,2}),(\d{3})(?![\d.,])")
_A_PATTERN = 3
_DISPUTED = "two prompts differ here, and nobody has given the right value"


class Doubt(BaseModel):
    """A reason to look at a cell again."""

    row: int
    """From 0."""
    column: str
    kind: Literal["unit", "sanity", "not found", "ambiguous"]
    message: str


@dataclass(frozen=True)
class TableCheck:
    """A table held against its paper and the topic's rules."""

    values: list[dict[str, CheckedValue]]
    doubts: list[Doubt]
    warning: str | None
    """About the table as a whole."""

    @classmethod
    def of(
        cls, paper: Publication, rows: Sequence[Row], document: GoldDocument, workspace: Workspace
    ) -> Self:
        """`rows` are in the units that people see."""
        index, columns = workspace.index(paper), workspace.profile.by_name
        values = check_against(rows, index, workspace.rules)
        doubts = [
            doubt
            for number, row in enumerate(values)
            for name, value in row.items()
            for doubt in _doubts(number, columns[name], value)
        ]
        doubts = _once_a_column(doubts, values, workspace.profile)
        doubts += [
            Doubt(row=number, column=name, kind="ambiguous", message=_DISPUTED)
            for number, name, text in Prefilled.of(document).open
            if name in columns and 0 <= number < len(rows)
            if rows[number].get(name, "") == shown(text, columns[name])
        ]
        unread = "Its paper cannot be read, so no value was looked for."
        return cls(values, doubts, unfound_results(values) if index else unread)


def _once_a_column(
    doubts: Sequence[Doubt], values: Sequence[dict[str, CheckedValue]], profile: Profile
) -> list[Doubt]:
    """Names that are mostly not found follow a convention, as formulas in atomic percent do."""
    kept = list(doubts)
    for name, column in profile.by_name.items():
        unfound = [d for d in doubts if (d.column, d.kind) == (name, "not found")]
        filled = sum(name in row for row in values)
        if not column.numeric and len(unfound) >= _A_PATTERN and 2 * len(unfound) > filled:
            message = f"{len(unfound)} of the {filled} names in this column are not in the paper"
            first = unfound[0].model_copy(update={"message": message})
            kept = [first, *(doubt for doubt in kept if doubt not in unfound)]
    return kept


def _doubts(row: int, column: Column, value: CheckedValue) -> Iterator[Doubt]:
    name = column.name
    if column.numeric and (found := _THOUSANDS_OR_DECIMALS.search(value.written)):
        message = f"{found[0]} is taken as {found[1]}{found[2]}. Write decimals with a point"
        yield Doubt(row=row, column=name, kind="ambiguous", message=message)
    if value.verdicts.unit is False:  # Its other problems follow from this one.
        message = f"it cannot be converted to {column.reply_unit}"
        yield Doubt(row=row, column=name, kind="unit", message=message)
        return
    for problem in value.problems:
        if problem == NOT_FOUND:
            yield Doubt(row=row, column=name, kind="not found", message=problem)
        elif problem != NOT_STORED:  # Gold may hold a range that the wiki has no room for.
            yield Doubt(row=row, column=name, kind="sanity", message=problem)
