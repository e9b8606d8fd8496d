"""The state of a gold set: its papers, fill, splits, drafts, runs and reviews."""

from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from chembase.errors import InputError
from chembase.viewable import Viewable
from chemprompt.curation.replies import RunsKey, run_folders
from chemprompt.curation.reviews import ReviewKeys, ReviewState, review_state
from chemprompt.curation.workspace import Workspace
from goldsets.splits import split
from metrics.matching.tables import read_rows
from metrics.measures import filled_cells
from metrics.statistics.intervals import Interval
from optimizers.runs.observer import Observer
from optimizers.settings import GoldSettings, setting


class StatusSettings(ReviewKeys, RunsKey, GoldSettings):
    """The keys of `status`."""

    split_seed: int = setting(0, "Changes the split into train, validation and test.")


class PaperStatus(BaseModel):
    """A gold file's split and size, and whether its paper is there."""

    id: str
    doi: str
    split: str
    rows: int
    has_paper: bool


class ColumnFill(BaseModel):
    """How many of the gold's rows fill a column."""

    name: str
    filled: int
    share: float


class BestRun(BaseModel):
    """The run of a topic with the highest test F1."""

    run_dir: str
    model: str
    optimizer: str
    verdict: str | None
    f1: float
    """The winner's, on the test papers."""
    interval: Interval
    gold_changed: bool


class GoldStatus(Viewable):
    """The state of a gold set. Drafts count in nothing but `drafts`."""

    main_table = "publications"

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


def gold_status(settings: StatusSettings, observer: Observer) -> GoldStatus:
    workspace = Workspace.open(settings, may_be_empty=True, drafts=False)
    gold = workspace.gold
    splits = split(gold.publications, settings.split_seed)
    for warning in (*gold.warnings, *gold.withheld, *splits.warnings):
        observer.warned(warning)
    rows = read_rows([r for p in gold.publications for r in p.rows], gold.profile.columns, "saved")
    filled = [column.name for column, _ in filled_cells(rows, gold.profile)]
    counts = {name: filled.count(name) for name in gold.profile.by_name}
    parts = {p.id: part for part, members in splits.parts.items() for p in members}
    runs = _tested_runs(settings.runs, workspace)
    return GoldStatus(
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
        review=review_state(workspace.journal, settings.review_days),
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


def _tested_runs(folder: Path, workspace: Workspace) -> list[BestRun]:
    runs, now = [], workspace.gold.fingerprints["gold"]
    for run in run_folders(folder, workspace.profile.topic):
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
