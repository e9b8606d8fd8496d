"""A spot check of the gold: the sheet that a reviewer fills in, and what it shows."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field

from chembase.errors import InputError
from chembase.files import fingerprint, read_json, validated, write_text
from chembase.shell import shell_words
from chembase.viewable import Viewable
from chemprompt.curation.reviews import Reviewer, ReviewKeys, ReviewState, review_state
from chemprompt.curation.workspace import ReviewFiles, Workspace, quoted
from chemprompt.reports.tables import Block, Heading, counted, markdown
from goldsets.editing.corrections import CellAddress, CellText, address_of
from goldsets.editing.documents import find_publication
from goldsets.editing.journal import CheckedCell
from goldsets.gold import Publication
from metrics.doubts.slips import SlipFinder
from metrics.grounding.index import Passage
from metrics.grounding.sources import find_sources
from metrics.statistics.intervals import Interval
from metrics.statistics.spot_check import draw, error_rate, inclusion_chances
from optimizers.settings import GoldSettings, setting

SAMPLE = "gold_sample.json"
# Each multiplies a cell's chance of being drawn.
_CRITICAL, _DOUBTED, _CHECKED_BEFORE = 2.0, 4.0, 0.25
_PASSAGES = 3
_VERDICTS = {"true": "correct", "yes": "correct", "ok": "correct", "false": "wrong", "no": "wrong"}


def _verdict(value: Any) -> Any:
    word = "" if value is None else str(value).strip().lower()
    return _VERDICTS.get(word, word) or None


class SampledCell(CellAddress):
    """A gold cell that was drawn, with its excerpt and the reviewer's verdict."""

    gold: str = Field(alias="_gold")
    unit: str | None = Field(None, alias="_unit")
    context: str = Field("", alias="_row")
    page: int | None = Field(None, alias="_page")
    excerpt: str = Field("", alias="_evidence")
    chance: float = Field(alias="_chance", gt=0, le=1)
    verdict: Annotated[Literal["correct", "wrong"] | None, BeforeValidator(_verdict)] = None
    value: CellText = None
    """The right value, if the reviewer knows it."""


class SpotCheckSheet(BaseModel):
    """The cells that a reviewer is to judge. This is gold_sample.json."""

    format_version: int = Field(default=1, le=1)
    drawn: str = ""
    """When. It tells this check from a later one of the same cells."""
    population: int
    cells: list[SampledCell]

    @property
    def digest(self) -> str:
        """What the journal knows it by. Older sheets have no `row_number`."""
        return fingerprint(self.model_dump(exclude={"cells": {"__all__": {"row_number"}}}))


@dataclass(frozen=True)
class _Cell:
    publication: Publication
    row: int
    column: str
    cells: dict[str, str]
    weight: float
    passages: list[Passage]
    """The value's own first, and then those of the rest of its row."""


def draw_sheet(workspace: Workspace, size: int, seed: int) -> SpotCheckSheet:
    checked = {
        (cell.publication, cell.row, cell.column, cell.value)
        for change in workspace.journal.reviews()
        for cell in change.checked
    }
    confirmed = [
        publication for publication in workspace.gold.publications if publication.confirmed
    ]
    cells = [cell for publication in confirmed for cell in _cells(publication, workspace, checked)]
    chances = inclusion_chances([cell.weight for cell in cells], min(size, len(cells)))
    drawn = [_sampled(cells[n], chances[n], workspace) for n in draw(chances, random.Random(seed))]
    return SpotCheckSheet(drawn=datetime.now(UTC).isoformat(), population=len(cells), cells=drawn)


def _cells(
    publication: Publication, workspace: Workspace, checked: set[tuple[str, int, str, str]]
) -> Iterator[_Cell]:
    if not (index := workspace.index(publication)):
        return
    rows, places = workspace.rows(publication), {(p.page, p.start): p for p in index.passages}
    slips = SlipFinder(index, workspace.profile).slips(workspace.cells(publication))
    doubted = {(slip.row, slip.column): slip.passage for slip in slips}
    sources = find_sources(rows, "saved", index, workspace.rules)
    found = {(s.row, s.column): places[s.page, s.span[0]] for s in sources if s.page and s.span}
    for source in sources:
        cell = source.row, source.column
        weight = _CRITICAL if workspace.profile.by_name[source.column].critical else 1.0
        weight *= _DOUBTED if cell in doubted or cell not in found else 1.0
        weight *= _CHECKED_BEFORE if (publication.id, *cell, source.value) in checked else 1.0
        beside = (passage for (row, _), passage in found.items() if row == source.row)
        passages = dict.fromkeys(filter(None, (doubted.get(cell), found.get(cell), *beside)))
        yield _Cell(publication, *cell, rows[source.row], weight, list(passages)[:_PASSAGES])


def _sampled(cell: _Cell, chance: float, workspace: Workspace) -> SampledCell:
    others = (f"{name} = {text}" for name, text in cell.cells.items() if name != cell.column)
    excerpt = " […] ".join(map(quoted, cell.passages))
    place = {"page": cell.passages[0].page, "excerpt": excerpt} if cell.passages else {}
    return SampledCell.model_validate(
        address_of(cell.publication, workspace.gold)
        | {"row": cell.row, "field": cell.column, "gold": cell.cells[cell.column]}
        | {"unit": workspace.profile.by_name[cell.column].unit, "context": "; ".join(others)}
        | {"chance": float(f"{chance:.6g}"), **place}
    )


class SampleSettings(ReviewKeys, ReviewFiles, GoldSettings):
    """The keys of `gold sample`."""

    size: int = setting(20, "How many cells to draw.", ge=1)
    seed: int | None = setting(None, "Seeds the draw. By default each recorded check changes it.")
    record: bool = setting(False, "Record the verdicts in gold_sample.json. Needs `reviewer`.")
    reviewer: Reviewer | None = setting(None, "Your name.")


class SpotCheck(Viewable):
    """A drawn spot check and, once it is recorded, the error rate that it shows."""

    main_table = "cells"

    sheet: str
    population: int
    cells: list[SampledCell]
    recorded: bool = False
    wrong: int | None = None
    error_rate: float | None = None
    """Of all cells, estimated with the weights of the draw taken out."""
    interval: Interval | None = None
    review: ReviewState


def draw_check(path: Path, workspace: Workspace, settings: SampleSettings) -> SpotCheck:
    old = read_check(path) if path.exists() else None
    if old and any(cell.verdict for cell in old.cells) and not is_recorded(old, workspace):
        raise InputError(
            f"{path}: it holds verdicts that are not recorded.",
            fix="Record them with --record reviewer=<your name>, or delete the file.",
        )
    seed = len(workspace.journal.reviews()) if settings.seed is None else settings.seed
    sheet = draw_sheet(workspace, settings.size, seed)
    if not sheet.cells:
        raise InputError(
            f"{workspace.folder}: no confirmed gold file has both rows and a paper that can be "
            "read.",
            fix="`chemprompt gold check` says what is missing.",
        )
    how = how_to_record(path, workspace, settings)
    write_text(path, sheet.model_dump_json(indent=1) + "\n")
    write_text(path.with_suffix(".md"), markdown([Heading("Spot check"), how, *_page(sheet)]))
    review = review_state(workspace.journal, settings.review_days)
    return SpotCheck(sheet=str(path), population=sheet.population, cells=sheet.cells, review=review)


def how_to_record(path: Path, workspace: Workspace, settings: SampleSettings) -> str:
    return (
        f'In {path}, set each verdict to "correct" or "wrong", and give the right value where you '
        f"know it. Then run: chemprompt gold sample {workspace.keys} --record "
        f"{shell_words(out=settings.out) + ' ' if settings.out else ''}"
        'reviewer="<your name>"'
    )


def record_check(path: Path, workspace: Workspace, settings: SampleSettings) -> SpotCheck:
    if not settings.reviewer:
        raise InputError("reviewer= is required to record a check.", fix="Give your name.")
    sheet = read_check(path)
    # Those that are left open tend to be the hard ones, so an estimate without them would flatter.
    if (open_cells := sum(not cell.verdict for cell in sheet.cells)) or not sheet.cells:
        raise InputError(
            f"{path}: {counted(open_cells, 'cell')} without a verdict.",
            fix='Set each to "correct" or "wrong", or draw fewer with size=.',
        )
    judged = [judged_cell(cell, workspace) for cell in sheet.cells]
    wrong = [not cell.correct for cell in judged]
    rate, interval = error_rate(wrong, [cell.chance for cell in sheet.cells])
    with workspace.journal.recording("sample", settings.reviewer) as pending:
        if is_recorded(sheet, workspace):
            raise InputError(f"{path}: this check is recorded already.", fix="Draw a new one.")
        pending.change.checked, pending.change.sheet = judged, sheet.digest
        pending.change.summary = f"{sum(wrong)} of {counted(len(wrong), 'cell')} wrong"
    return SpotCheck(
        sheet=str(path),
        population=sheet.population,
        cells=sheet.cells,
        recorded=True,
        wrong=sum(wrong),
        error_rate=rate,
        interval=interval,
        review=review_state(workspace.journal, settings.review_days),
    )


def read_check(path: Path) -> SpotCheckSheet:
    return validated(SpotCheckSheet, read_json(path), path, fix="docs/gold.md describes the sheet.")


def judged_cell(cell: SampledCell, workspace: Workspace) -> CheckedCell:
    return CheckedCell(
        publication=cell.id or find_publication(cell.doi or "", workspace.gold).id,
        row=cell.row,
        column=cell.field,
        value=cell.gold,
        correct=cell.verdict == "correct",
    )


def is_recorded(sheet: SpotCheckSheet, workspace: Workspace) -> bool:
    return sheet.digest in {change.sheet for change in workspace.journal.reviews()}


def _page(sheet: SpotCheckSheet) -> list[Block]:
    blocks: list[Block] = []
    for number, cell in enumerate(sheet.cells, 1):
        value = f"{cell.field} = {cell.gold} {cell.unit or ''}".strip()
        blocks += [
            Heading(f"{number}. {cell.id or cell.doi}, row {cell.row_number}: {value}"),
            f"The rest of the row: {cell.context or 'nothing'}.",
            f"> Page {cell.page}: {cell.excerpt}" if cell.page else "No passage has this row.",
        ]
    return blocks
