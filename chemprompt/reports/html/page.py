"""Fills the templates."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from chembase.files import read_text
from chemprompt.reports.history import SearchProgress
from chemprompt.reports.html.diff import side_by_side
from chemprompt.reports.html.papers import paper_views
from chemprompt.reports.html.templates import environment, in_base64
from chemprompt.reports.summaries.folds import fold_blocks
from chemprompt.reports.summaries.gold import gold_blocks
from chemprompt.reports.summaries.programs import program_blocks
from chemprompt.reports.summaries.run import measure_blocks, spend_sentence, verdict_sentence
from chemprompt.reports.tables import Table, dollars
from chemprompt.reports.topic_report import effect_cells
from optimizers.records import RunResult
from optimizers.runs.folder import RunFolder
from programs.gateway.calls import EMBEDDING, PROPOSER
from programs.gateway.gateway import Entry

_HERE = Path(__file__).parent


def run_html(history: SearchProgress, figures: Mapping[str, str]) -> str:
    return render_page(history.topic, suite=None, runs=[run_section(history, figures, "")])


def run_section(history: SearchProgress, figures: Mapping[str, str], label: str) -> dict[str, Any]:
    folder, result, test = RunFolder(history.source), history.result, history.test
    assert result
    columns = [column.name for column in folder.read_manifest().profile.columns]
    diff, papers = [], []
    if result.winner:
        pages = (read_text(folder.candidate(page)) for page in (result.seed, result.winner))
        diff = side_by_side(next(pages), next(pages), result.search.edits)
    if history.evidence and test:
        papers = paper_views(history.evidence, test, columns)
    lines = [line for paper in papers for _, own in paper.experiments for line in own]
    return {
        "label": label,
        "history": history,
        "result": result,
        "test": test,
        "verdict": verdict_sentence(result),
        "measures": measure_blocks(result, test) if test else [],
        "folds": fold_blocks(result)[1:],
        "programs": program_blocks(test.context, test.routing) if test else [],
        "gold": gold_blocks(result, whole=True),
        "figures": figures,
        "diff": diff,
        "papers": papers,
        "columns": [name for name in columns if any(line.column == name for line in lines)],
        "errors": sorted({line.error for line in lines} - {""}),
        "spend": [_spend(folder, result), spend_sentence(result)],
    }


def _spend(folder: RunFolder, result: RunResult) -> Table:
    tested = set(result.splits["test"])
    has_folds = folder.read_manifest().settings.get("folds")
    groups: dict[tuple[str, str], dict[str, Entry]] = defaultdict(dict)
    for entry in folder.read_ledger():
        purpose = "Test" if entry.publication in tested else "Search"
        if has_folds:  # Every paper serves both.
            purpose = "Seed" if entry.candidate.startswith(result.seed) else "Other pages"
        if entry.candidate.endswith(".critic"):
            purpose += ", critic"
        purpose = {PROPOSER: "Proposals", EMBEDDING: "Embeddings"}.get(entry.candidate, purpose)
        groups[purpose, entry.model].setdefault(entry.key, entry)
    rows = []
    for (purpose, model), entries in groups.items():
        replies = [entry.reply for entry in entries.values()]
        priced = all(reply.usd is not None for reply in replies)
        counts = (
            len(replies),
            sum(not entry.stored for entry in entries.values()),
            sum(reply.input_tokens for reply in replies),
            sum(reply.output_tokens for reply in replies),
        )
        cost = dollars(sum(reply.usd or 0 for reply in replies) if priced else None)
        rows.append((purpose, model, *(f"{count:,}" for count in counts), cost))
    header = ("For", "Model", "Calls", "New", "Tokens in", "Tokens out", "Cost, stored ones too")
    return Table(header, rows, text_columns=2)


def render_page(title: str, **content: Any) -> str:
    templates = environment()
    templates.filters["effect"] = effect_cells
    script = read_text(_HERE / "report.js")
    return templates.get_template("report.html").render(
        title=title,
        style=read_text(_HERE / "report.css"),
        script=script,
        script_hash=in_base64(hashlib.sha256(script.encode()).digest()),
        **content,
    )
