"""A spot check of the gold: the sheet that a reviewer fills in, and what it shows."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field

from chemprompt.curation.workspace import Shelf, quoted
from goldsets.editing.corrections import CellAddress, CellText, address_of
from goldsets.gold import Publication
from metrics.doubts.slips import SlipFinder
from metrics.grounding.index import Passage
from metrics.grounding.sources import find_sources
from metrics.statistics.spot_check import draw, inclusion_chances

# Each multiplies a cell's chance of being drawn.
_CRITICAL, _DOUBTED, _CHECKED_BEFORE = 2.0, 4.0, 0.25
_PASSAGES = 3
_VERDICTS = {"true": "correct", "yes": "correct", "ok": "correct", "false": "wrong", "no": "wrong"}


def _verdict(value: Any) -> Any:
    word = "" if value is None else str(value).strip().lower()
    return _VERDICTS.get(word, word) or None


class SampledCell(CellAddress):
    gold: str = Field(alias="_gold")
    unit: str | None = Field(None, alias="_unit")
    context: str = Field("", alias="_row")
    page: int | None = Field(None, alias="_page")
    excerpt: str = Field("", alias="_evidence")
    chance: float = Field(alias="_chance", gt=0, le=1)
    verdict: Annotated[Literal["correct", "wrong"] | None, BeforeValidator(_verdict)] = None
    value: CellText = None
    """The right value, if the reviewer knows it."""


class Sheet(BaseModel):
    format_version: int = Field(default=1, le=1)
    drawn: str = ""
    """When. It tells this check from a later one of the same cells."""
    population: int
    cells: list[SampledCell]


@dataclass(frozen=True)
class _Cell:
    publication: Publication
    row: int
    column: str
    cells: dict[str, str]
    weight: float
    passages: list[Passage]
    """The value's own first, and then those of the rest of its row."""


def draw_sheet(shelf: Shelf, size: int, seed: int) -> Sheet:
    checked = {
        (cell.publication, cell.row, cell.column, cell.value)
        for change in shelf.journal.reviews()
        for cell in change.checked
    }
    confirmed = [publication for publication in shelf.gold.publications if publication.confirmed]
    cells = [cell for publication in confirmed for cell in _cells(publication, shelf, checked)]
    chances = inclusion_chances([cell.weight for cell in cells], min(size, len(cells)))
    drawn = [_sampled(cells[n], chances[n], shelf) for n in draw(chances, random.Random(seed))]
    return Sheet(drawn=datetime.now(UTC).isoformat(), population=len(cells), cells=drawn)


def _cells(
    publication: Publication, shelf: Shelf, checked: set[tuple[str, int, str, str]]
) -> Iterator[_Cell]:
    if not (index := shelf.index(publication)):
        return
    rows, places = shelf.rows(publication), {(p.page, p.start): p for p in index.passages}
    slips = SlipFinder(index, shelf.profile).slips(shelf.cells(publication))
    doubted = {(slip.row, slip.column): slip.passage for slip in slips}
    sources = find_sources(rows, "saved", index, shelf.rules)
    found = {(s.row, s.column): places[s.page, s.span[0]] for s in sources if s.page and s.span}
    for source in sources:
        cell = source.row, source.column
        weight = _CRITICAL if shelf.profile.by_name[source.column].critical else 1.0
        weight *= _DOUBTED if cell in doubted or cell not in found else 1.0
        weight *= _CHECKED_BEFORE if (publication.id, *cell, source.value) in checked else 1.0
        beside = (passage for (row, _), passage in found.items() if row == source.row)
        passages = dict.fromkeys(filter(None, (doubted.get(cell), found.get(cell), *beside)))
        yield _Cell(publication, *cell, rows[source.row], weight, list(passages)[:_PASSAGES])


def _sampled(cell: _Cell, chance: float, shelf: Shelf) -> SampledCell:
    others = (f"{name} = {text}" for name, text in cell.cells.items() if name != cell.column)
    excerpt = " […] ".join(map(quoted, cell.passages))
    place = {"page": cell.passages[0].page, "excerpt": excerpt} if cell.passages else {}
    return SampledCell.model_validate(
        address_of(cell.publication, shelf.gold)
        | {"row": cell.row, "field": cell.column, "gold": cell.cells[cell.column]}
        | {"unit": shelf.profile.by_name[cell.column].unit, "context": "; ".join(others)}
        | {"chance": float(f"{chance:.6g}"), **place}
    )
