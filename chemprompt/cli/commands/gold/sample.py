"""Draw a spot check of the gold with excerpts, or record its outcome."""

from pathlib import Path

from pydantic import BaseModel

from chembase.errors import InputError
from chembase.files import fingerprint, read_json, validated, write_text
from chembase.shell import shell_words
from chemprompt.cli.command import Command, Outcome
from chemprompt.curation.reviews import Reviewer, ReviewKeys, ReviewState, review_state
from chemprompt.curation.sampling import SampledCell, Sheet, draw_sheet
from chemprompt.curation.workspace import ReviewFiles, Shelf
from chemprompt.reports.tables import Block, Heading, counted, markdown, span
from goldsets.editing.corrections import CORRECTIONS
from goldsets.editing.documents import find_publication
from goldsets.editing.journal import CheckedCell
from metrics.statistics.intervals import Interval
from metrics.statistics.spot_check import error_rate
from optimizers.runs.observer import Observer
from optimizers.settings import GoldSettings, setting


class SampleSettings(ReviewKeys, ReviewFiles, GoldSettings):
    size: int = setting(20, "How many cells to draw.", ge=1)
    seed: int | None = setting(None, "Seeds the draw. By default each recorded check changes it.")
    record: bool = setting(False, "Record the verdicts in gold_sample.json. Needs `reviewer`.")
    reviewer: Reviewer | None = setting(None, "Your name.")


class SpotCheck(BaseModel):
    sheet: str
    population: int
    cells: list[SampledCell]
    recorded: bool = False
    wrong: int | None = None
    error_rate: float | None = None
    """Of all cells, estimated with the weights of the draw taken out."""
    interval: Interval | None = None
    review: ReviewState


def sample(settings: SampleSettings, observer: Observer) -> Outcome[SpotCheck]:
    shelf = Shelf.open(settings)
    path = (settings.out or shelf.folder) / "gold_sample.json"
    return (_record if settings.record else _draw)(path, shelf, settings)


def _draw(path: Path, shelf: Shelf, settings: SampleSettings) -> Outcome[SpotCheck]:
    old = _read(path) if path.exists() else None
    if old and any(cell.verdict for cell in old.cells) and not _is_recorded(old, shelf):
        raise InputError(
            f"{path}: it holds verdicts that are not recorded.",
            fix="Record them with --record reviewer=<your name>, or delete the file.",
        )
    seed = len(shelf.journal.reviews()) if settings.seed is None else settings.seed
    sheet = draw_sheet(shelf, settings.size, seed)
    if not sheet.cells:
        raise InputError(
            f"{shelf.folder}: no confirmed gold file has both rows and a paper that can be read.",
            fix="`chemprompt gold check` says what is missing.",
        )
    how = (
        f'In {path}, set each verdict to "correct" or "wrong", and give the right value where you '
        f"know it. Then run: chemprompt gold sample {shelf.keys} --record "
        f"{shell_words(out=settings.out) + ' ' if settings.out else ''}"
        'reviewer="<your name>"'
    )
    write_text(path, sheet.model_dump_json(indent=1) + "\n")
    write_text(path.with_suffix(".md"), markdown([Heading("Spot check"), how, *_page(sheet)]))
    review = review_state(shelf.journal, settings.review_days)
    result = SpotCheck(
        sheet=str(path), population=sheet.population, cells=sheet.cells, review=review
    )
    drawn = f"{len(sheet.cells)} of {counted(sheet.population, 'cell')} drawn."
    return Outcome(result, [f"{drawn} {path.with_suffix('.md')} has the excerpts.", how])


def _record(path: Path, shelf: Shelf, settings: SampleSettings) -> Outcome[SpotCheck]:
    if not settings.reviewer:
        raise InputError("reviewer= is required to record a check.", fix="Give your name.")
    sheet = _read(path)
    # Those that are left open tend to be the hard ones, so an estimate without them would flatter.
    if (open_cells := sum(not cell.verdict for cell in sheet.cells)) or not sheet.cells:
        raise InputError(
            f"{path}: {counted(open_cells, 'cell')} without a verdict.",
            fix='Set each to "correct" or "wrong", or draw fewer with size=.',
        )
    judged = _judged(sheet, shelf)
    if _is_recorded(sheet, shelf):
        raise InputError(f"{path}: this check is recorded already.", fix="Draw a new one.")
    wrong = [not cell.correct for cell in judged]
    rate, interval = error_rate(wrong, [cell.chance for cell in sheet.cells])
    with shelf.journal.recording("sample", settings.reviewer) as pending:
        pending.change.checked, pending.change.sheet = judged, fingerprint(sheet.model_dump())
        pending.change.summary = f"{sum(wrong)} of {counted(len(wrong), 'cell')} wrong"
    result = SpotCheck(
        sheet=str(path),
        population=sheet.population,
        cells=sheet.cells,
        recorded=True,
        wrong=sum(wrong),
        error_rate=rate,
        interval=interval,
        review=review_state(shelf.journal, settings.review_days),
    )
    blocks: list[Block] = [
        f"Of all {sheet.population} cells, an estimated {rate:.0%} are wrong "
        f"(95% interval {span(interval, '.0%')}).",
        result.review.sentence,
    ]
    if any(wrong):
        blocks.append(f"The gold is unchanged. To mend it, copy those entries into {CORRECTIONS}.")
    return Outcome(result, blocks)


def _read(path: Path) -> Sheet:
    return validated(Sheet, read_json(path), path, fix="docs/gold.md describes the sheet.")


def _judged(sheet: Sheet, shelf: Shelf) -> list[CheckedCell]:
    return [
        CheckedCell(
            publication=cell.id or find_publication(cell.doi or "", shelf.gold).id,
            row=cell.row,
            column=cell.field,
            value=cell.gold,
            correct=cell.verdict == "correct",
        )
        for cell in sheet.cells
    ]


def _is_recorded(sheet: Sheet, shelf: Shelf) -> bool:
    return fingerprint(sheet.model_dump()) in {change.sheet for change in shelf.journal.reviews()}


def _page(sheet: Sheet) -> list[Block]:
    blocks: list[Block] = []
    for number, cell in enumerate(sheet.cells, 1):
        value = f"{cell.field} = {cell.gold} {cell.unit or ''}".strip()
        blocks += [
            Heading(f"{number}. {cell.id or cell.doi}, row {cell.row}: {value}"),
            f"The rest of the row: {cell.context or 'nothing'}.",
            f"> Page {cell.page}: {cell.excerpt}" if cell.page else "No passage has this row.",
        ]
    return blocks


COMMAND = Command(SampleSettings, sample, "chemprompt gold sample topic=<Topic> size=20", "topic")
