"""The files that report on one search, and on several topics."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from chembase.files import write_text
from chemprompt.reports.drawing import figures, latex
from chemprompt.reports.drawing.style import svg
from chemprompt.reports.history import MEASURES, TOKENS, SearchProgress
from chemprompt.reports.summaries.folds import fold_blocks
from chemprompt.reports.summaries.losses import measure_name, run_losses
from chemprompt.reports.summaries.run import measure_blocks, verdict_name, verdict_sentence
from chemprompt.reports.tables import (
    Block,
    Heading,
    Table,
    counted,
    csv_text,
    figure,
    markdown,
    span,
)
from metrics.statistics.intervals import MIN_GROUPS, Interval, Verdict
from optimizers.records import EditEffect, Record

# So many iterations without a new best count as settled.
_QUIET_ITERATIONS = 3


class TopicFigures(Record):
    """What `report` says of a topic."""

    topic: str
    source: str
    iterations: int
    best_iteration: int | None = None
    start_f1: float | None = None
    best_f1: float | None = None
    """Both in the search, where choosing the best flatters it."""
    converged: bool = False
    test_seed_f1: float | None = None
    test_f1: float | None = None
    test_f1_interval: Interval | None = None
    verdict: Verdict | None = None


def topic_figures(history: SearchProgress) -> TopicFigures:
    values: dict[str, Any] = {}
    if (best := history.best) is not None:
        values = {
            "best_iteration": int(best["iteration"]),
            "start_f1": history.complete["f1"].iloc[0],
            "best_f1": best["f1"],
            "converged": _since_best(history) >= _QUIET_ITERATIONS,
        }
    if test := history.test:
        values |= {
            "test_seed_f1": test.seed.f1,
            "test_f1": test.winner.f1,
            "test_f1_interval": test.winner.f1_interval if test.dois >= MIN_GROUPS else None,
            "verdict": test.verdict,
        }
    return TopicFigures(
        topic=history.topic, source=str(history.source), iterations=len(history.table), **values
    )


def write_topic_report(history: SearchProgress, to: Path) -> dict[str, str]:
    """Returns the figures by name."""
    drawn = {
        "convergence": svg(figures.convergence(history)),
        "tokens": svg(figures.tokens(history)),
    }
    for name, text in drawn.items():
        write_text(to / f"{name}.svg", text)
    pictures = "\n![Measures by iteration](convergence.svg)\n\n![Tokens](tokens.svg)\n"
    write_text(to / "report.md", markdown([*topic_summary(history), *_edits(history)]) + pictures)
    write_text(to / "metrics.tex", latex.document(_latex_parts(history)))
    own = history.source if history.foreign else history.source / "metrics.csv"
    if history.foreign and own.resolve() != (to / "metrics.csv").resolve():
        table = history.table[["iteration", *history.present(MEASURES | TOKENS), *history.extras]]
        records = table.astype(object).where(table.notna(), None).to_dict("records")
        write_text(to / "metrics.csv", csv_text(records))
    elif own.exists() and own.resolve() != (to / "metrics.csv").resolve():
        write_text(to / "metrics.csv", own.read_text(encoding="utf-8", errors="replace"))
    return drawn


def topic_summary(history: SearchProgress) -> list[Block]:
    blocks: list[Block] = [Heading(history.title), f"From {history.source}."]
    if (best := history.best) is not None:
        start, since = history.complete.iloc[0], _since_best(history)
        rows = [
            (label, _figure(start[n]), _figure(best[n]), _figure(best[n] - start[n], "+.3f"))
            for n, label in history.present(MEASURES).items()
        ]
        state = "has converged" if since >= _QUIET_ITERATIONS else "may not have converged"
        blocks += [
            Heading(f"Search, on {history.papers}"),
            f"Best iteration: {best['iteration']:g}. From start to best, F1 went from "
            f"{start['f1']:.3f} to {best['f1']:.3f}. Choosing the best flatters these figures.",
            Table(("", "Start", "Best", "Change"), rows),
            f"Convergence: the search {state}, with {counted(since, 'iteration')} after its best.",
        ]
    blocks.append(Heading(f"Test, on {history.test_papers}"))
    if history.result and (test := history.test):
        blocks += [*measure_blocks(history.result, test), *fold_blocks(history.result)]
    if result := history.result:
        blocks.append(
            f"Verdict: {verdict_name(result, history.evidence)}. {verdict_sentence(result)}"
        )
        blocks += run_losses(history.evidence)
        return blocks + [f"Warning: {warning}" for warning in result.warnings]
    why = "The present loop records no test" if history.foreign else "The run has not ended"
    return [*blocks, f"{why}, so there is no evidence of a gain."]


def _edits(history: SearchProgress) -> list[Block]:
    if not history.result:
        return []
    search, blocks = history.result.search, list[Block]()
    if search.edits:
        rows = [(e.fate, e.kind, e.text, e.why, *effect_cells(e)) for e in search.edits]
        header = ("Fate", "Kind", "Edit", "Why", "Effect on the score", "Interval", "Tokens")
        blocks += [Heading("Edits, on training papers"), Table(header, rows, text_columns=4)]
    if search.gold_doubts:
        blocks += [Heading("Doubts about the gold"), *search.gold_doubts]
    return blocks


def effect_cells(edit: EditEffect) -> tuple[str, str, str]:
    interval = span(edit.interval, "+.3f") if edit.interval else "–"
    return figure(edit.effect, "+.3f"), interval, f"{edit.tokens:+,}"


def _latex_parts(history: SearchProgress) -> list[str]:
    parts = []
    if len(rows := history.complete):
        names = history.present(MEASURES) | {name: name for name in history.extras}
        cells = [
            [
                f"{row['iteration']:g}",
                *(_figure(row[n], ".3f" if n in MEASURES else "g") for n in names),
            ]
            for row in rows.to_dict("records")
        ]
        table = Table(("Iteration", *names.values()), cells)
        parts += [latex.plot(history), *latex.tables(table, f"The search, on {history.papers}.")]
    if history.result and (test := history.test):
        caption = f"The test, on {history.test_papers} ({counted(test.dois, 'DOI')})."
        for block in measure_blocks(history.result, test):
            parts += latex.tables(block, caption) if isinstance(block, Table) else []
    if history.evidence:
        before = {column.name: column.f1 for column in history.evidence.seed.as_stored.columns}
        by_column = [
            (
                c.name,
                str(c.gold_cells),
                figure(before.get(c.name)),
                figure(c.f1),
                figure(c.headroom),
            )
            for c in history.evidence.winner.as_stored.columns
        ]
        header = ("Column", "Gold cells", "Baseline", "Winner", "Headroom")
        caption = f"The test's {measure_name(history.evidence)}, by column."
        parts += latex.tables(Table(header, by_column), caption)
    return parts or [latex.escaped(f"{history.title}. Nothing has been measured yet.")]


def comparison_summary(histories: Sequence[SearchProgress]) -> list[Block]:
    rows = [
        (
            each.topic,
            each.verdict or "not tested",
            figure(each.best_iteration, "d"),
            *map(figure, (each.start_f1, each.best_f1, each.test_seed_f1, each.test_f1)),
            span(each.test_f1_interval) if each.test_f1_interval else "–",
        )
        for each in map(topic_figures, histories)
    ]
    header = (
        "Topic", "Verdict", "Best iteration", "Start F1", "Best F1", "Test: baseline",
        "Test: winner", "95% interval",
    )  # fmt: skip
    return [
        Heading("Topics"),
        Table(header, rows, text_columns=2),
        "Start and best are the search's own figures. Only the test is on unseen papers.",
        *(f"{history.title}, from {history.source}." for history in histories),
    ]


def write_comparison(histories: Sequence[SearchProgress], to: Path) -> None:
    write_text(to / "topic_comparison.svg", svg(figures.topic_comparison(histories)))
    text = markdown(comparison_summary(histories)) + "\n![Best F1](topic_comparison.svg)\n"
    write_text(to / "topic_comparison.md", text)
    rows = []
    for each in map(topic_figures, histories):
        low, high = each.test_f1_interval or (None, None)
        rows.append(
            each.model_dump(exclude={"test_f1_interval"}) | {"test_low": low, "test_high": high}
        )
    write_text(to / "topic_comparison.csv", csv_text(rows))


def _since_best(history: SearchProgress) -> int:
    iterations = history.table["iteration"]
    return int(iterations[iterations > history.best["iteration"]].nunique())


def _figure(value: float, form: str = ".3f") -> str:
    return figure(None if pd.isna(value) else value, form)
