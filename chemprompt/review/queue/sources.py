"""Where findings come from: `gold check`, `gold audit`, and what a search left out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from chembase.files import read_json, validated
from chemprompt.curation.audit.workflow import GoldAudit
from chemprompt.curation.checks import GoldFinding
from chemprompt.curation.workspace import Workspace
from chemprompt.review.queue.findings import Finding, joined
from chemprompt.review.queue.items import Priority
from chemprompt.review.queue.live_gold import LiveGold
from goldsets.gold import Publication
from goldsets.rows import as_gold
from metrics.doubts.withheld import WithheldValue
from metrics.scoring.scorer import Answer, Scorer
from topics.profile import Row

_UNRATED = 0.5
_TEST_PAPER = " This is a test paper: siding with a model here raises its test score."


def of_check(found: GoldFinding, rows: Sequence[Row], workspace: Workspace) -> Finding:
    is_cell = found.row is not None and found.column in workspace.profile.by_name
    column, number = found.column if is_cell else None, found.row or 0
    priority = Priority.SUGGESTION + _UNRATED if found.suggestion else Priority.WARNING
    if column and workspace.profile.by_name[column].critical:
        priority += 0.25
    return Finding(
        paper=found.publication,
        message=found.message,
        priority=Priority.ERROR if found.severity == "error" else priority,
        column=column,
        gold=rows[number].get(column, "") if column else "",
        value=found.suggestion if column else None,
        rows=() if found.row is None else (number,),
        seen=rows,
        page=found.page,
        quote=found.quote,
        is_absence=found.kind == "not found",
    )


def of_audit(path: Path, gold: LiveGold) -> list[Finding]:
    """The findings that `gold audit` stored, as far as their cells are unchanged."""
    audit = validated(GoldAudit, read_json(path), path)
    return joined(
        Finding(
            paper=each.publication,
            message=f"{each.message} The audit's confidence is {each.confidence:.2f}."
            + (
                _TEST_PAPER
                if each.publication in audit.test_papers and each.sources != ["paper"]
                else ""
            ),
            priority=(Priority.SUGGESTION if each.value else Priority.WITHHELD)
            + min(each.confidence, 0.99),
            column=each.column,
            gold=each.gold,
            value=each.value or None,
            rows=(each.row,),
            seen=rows,
            page=each.page,
            quote=each.quote,
        )
        for each in (*audit.findings, *audit.unsure)
        for rows in [gold.rows(each.publication)]
        if 0 <= each.row < len(rows) and rows[each.row].get(each.column) == each.gold
    )


def of_search(
    values: Iterable[WithheldValue],
    paper: Publication,
    answers: Sequence[Answer],
    workspace: Workspace,
) -> Iterator[Finding]:
    """A stored reply that has the value tells which of the gold's rows lack it."""
    rows, scorer = workspace.rows(paper), Scorer(workspace.rules)
    scores = [scorer(replace(paper, rows=tuple(rows)), answer) for answer in answers]
    for each in values:
        if not (column := workspace.profile.by_name.get(each.column)):
            continue
        lacking = [
            [
                row.gold_row
                for row in score.rows
                for cell in row.cells
                if (cell.column, cell.got, cell.expected) == (each.column, each.value, "")
            ]
            for score in scores
        ]
        if scores and not any(lacking):
            continue  # The gold has got it since.
        numbers = tuple(n for n in max(lacking, key=len, default=[]) if n is not None)
        advice = "" if numbers else " No row of the gold fits it: add one if it is missing."
        yield Finding(
            paper=paper.id,
            message="The paper prints it, the gold lacks it, and a search gained by leaving it "
            f"out. That may be your convention, or a gap in the gold.{advice}",
            priority=Priority.WITHHELD + each.cells / (each.cells + 2),
            kind="withheld",
            column=each.column,
            value=as_gold(each.value, column, "reply"),
            rows=numbers,
            seen=rows,
            page=each.page,
            quote=each.passage,
        )
