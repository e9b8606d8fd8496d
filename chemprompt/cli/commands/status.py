"""Show the state of a gold set: papers, rows, fill, splits, drafts and the best run."""

from statistics import median

from chembase.shell import command
from chemprompt.cli.command import Command
from chemprompt.curation.status import (
    GoldStatus,
    StatusSettings,
    gold_status,
)
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.tables import Block, Heading, Table, counted, span
from optimizers.runs.observer import Observer

_MOST_LISTED = 50


def status(settings: StatusSettings, observer: Observer) -> Outcome[GoldStatus]:
    result = gold_status(settings, observer)
    return Outcome(result, _summary(result))


def _summary(result: GoldStatus) -> list[Block]:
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


def _best_run(result: GoldStatus) -> str:
    if not (run := result.best_run):
        return "No run has been tested yet."
    sentence = (
        f"Best of {counted(result.runs, 'run')}: {run.run_dir} ({run.optimizer}, {run.model}), "
        f"test F1 {run.f1:.3f} ({span(run.interval)}), verdict {run.verdict}."
    )
    again = f" The gold has changed since: {command('score', run=run.run_dir)}"
    return sentence + (again if run.gold_changed else "")


COMMAND = Command(StatusSettings, status, "chemprompt status topic=Demo_host_guest", "topic")
