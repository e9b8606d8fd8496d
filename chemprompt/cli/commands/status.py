"""Show the state of a gold set: papers, rows, fill, splits, drafts and the best run."""

from contextlib import suppress
from pathlib import Path
from statistics import median

from pydantic import BaseModel

from chembase.errors import InputError
from chembase.shell import command
from chemprompt.cli.command import Command, Outcome
from chemprompt.curation.replies import RunsKey, run_folders
from chemprompt.curation.reviews import ReviewKeys, ReviewState, review_state
from chemprompt.curation.workspace import Shelf
from chemprompt.reports.tables import Block, Heading, Table, counted, span
from goldsets.splits import split
from metrics.matching.tables import read_rows
from metrics.measures import filled_cells
from metrics.statistics.intervals import Interval
from optimizers.runs.observer import Observer
from optimizers.settings import GoldSettings, setting

_MOST_LISTED = 50


class StatusSettings(ReviewKeys, RunsKey, GoldSettings):
    split_seed: int = setting(0, "Changes the split into train, validation and test.")


class PaperStatus(BaseModel):
    id: str
    doi: str
    split: str
    rows: int
    has_paper: bool


class ColumnFill(BaseModel):
    name: str
    filled: int
    share: float


class BestRun(BaseModel):
    run_dir: str
    model: str
    optimizer: str
    verdict: str | None
    f1: float
    """The winner's, on the test papers."""
    interval: Interval
    gold_changed: bool


class Status(BaseModel):
    """Drafts count in nothing but `drafts`."""

    topic: str
    folder: str
    papers: int
    rows: int
    columns: list[ColumnFill]
    splits: dict[str, list[str]]
    drafts: list[str]
    runs: int
    best_run: BestRun | None
    review: ReviewState
    publications: list[PaperStatus]


def status(settings: StatusSettings, observer: Observer) -> Outcome[Status]:
    shelf = Shelf.open(settings, may_be_empty=True, drafts=False)
    gold = shelf.gold
    splits = split(gold.publications, settings.split_seed)
    for warning in (*gold.warnings, *gold.withheld, *splits.warnings):
        observer.warned(warning)
    rows = read_rows([r for p in gold.publications for r in p.rows], gold.profile.columns, "saved")
    filled = [column.name for column, _ in filled_cells(rows, gold.profile)]
    counts = {name: filled.count(name) for name in gold.profile.by_name}
    parts = {p.id: part for part, members in splits.parts.items() for p in members}
    runs = _tested_runs(settings.runs, shelf)
    result = Status(
        topic=gold.profile.topic,
        folder=str(gold.folder),
        papers=len(gold.publications),
        rows=len(rows),
        columns=[
            ColumnFill(name=n, filled=c, share=c / max(len(rows), 1)) for n, c in counts.items()
        ],
        splits={part: [p.id for p in members] for part, members in splits.parts.items()},
        drafts=list(gold.drafts),
        runs=len(runs),
        best_run=max(runs, key=lambda run: run.f1, default=None),
        review=review_state(shelf.journal, settings.review_days),
        publications=[
            PaperStatus(
                id=p.id,
                doi=p.doi,
                split=parts[p.id],
                rows=len(p.rows),
                has_paper=p.paper.path.is_file(),
            )
            for p in gold.publications
        ],
    )
    return Outcome(result, _summary(result))


def _tested_runs(folder: Path, shelf: Shelf) -> list[BestRun]:
    runs, now = [], shelf.gold.fingerprints["gold"]
    for run in run_folders(folder, shelf.profile.topic):
        with suppress(InputError):  # It is still running, or was killed.
            result = run.read_result()
            if result.test:
                runs.append(
                    BestRun(
                        run_dir=str(run.path),
                        model=result.model,
                        optimizer=result.optimizer,
                        verdict=result.verdict,
                        f1=result.test.winner.f1,
                        interval=result.test.winner.f1_interval,
                        gold_changed=run.read_manifest().fingerprints.get("gold", now) != now,
                    )
                )
    return runs


def _summary(result: Status) -> list[Block]:
    parts = ", ".join(f"{len(names)} {part}" for part, names in result.splits.items())
    blocks: list[Block] = [
        Heading(f"{result.topic} ({result.folder})"),
        f"{counted(result.papers, 'paper')} with {counted(result.rows, 'row')}: {parts}. "
        f"{counted(len(result.drafts), 'unconfirmed draft')}.",
    ]
    if missing := sum(not paper.has_paper for paper in result.publications):
        blocks.append(
            f"{counted(missing, 'paper')} missing. `chemprompt gold fetch` looks for them."
        )
    blocks += [_best_run(result), result.review.sentence]
    if not result.rows:
        return blocks
    fills = [(c.name, str(c.filled), f"{c.share:.0%}") for c in result.columns if c.filled]
    blocks += [Heading("Fill by column"), Table(("Column", "Cells", "Of the rows"), fills)]
    if empty := [column.name for column in result.columns if not column.filled]:
        blocks.append(f"Never filled: {', '.join(empty)}.")
    papers = sorted(result.publications, key=lambda paper: -paper.rows)
    blocks += [
        Heading("Rows per paper"),
        f"From {papers[-1].rows} to {papers[0].rows}, median {median(p.rows for p in papers):g}.",
    ]
    listed = papers if len(papers) <= _MOST_LISTED else papers[:10]
    blocks.append(
        Table(("Paper", "Split", "Rows"), [(p.id, p.split, str(p.rows)) for p in listed], 2)
    )
    rest = len(papers) - len(listed)
    return [*blocks, f"--json lists the other {rest}."] if rest else blocks


def _best_run(result: Status) -> str:
    if not (run := result.best_run):
        return "No run has been tested yet."
    sentence = (
        f"Best of {counted(result.runs, 'run')}: {run.run_dir} ({run.optimizer}, {run.model}), "
        f"test F1 {run.f1:.3f} ({span(run.interval)}), verdict {run.verdict}."
    )
    again = f" The gold has changed since: {command('score', run=run.run_dir)}"
    return sentence + (again if run.gold_changed else "")


COMMAND = Command(StatusSettings, status, "chemprompt status topic=Demo_host_guest", "topic")
