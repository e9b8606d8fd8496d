"""Fills the templates."""

import gzip
import hashlib
import json
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from chembase.files import read_text
from chemprompt.reports.history import SearchProgress
from chemprompt.reports.html.diff import page_hunks
from chemprompt.reports.html.papers import paper_data
from chemprompt.reports.html.templates import environment, in_base64
from chemprompt.reports.summaries import losses
from chemprompt.reports.summaries.folds import fold_blocks
from chemprompt.reports.summaries.gold import gold_blocks, withheld_sentence
from chemprompt.reports.summaries.programs import program_blocks
from chemprompt.reports.summaries.run import (
    measure_blocks,
    spend_sentence,
    verdict_name,
    verdict_sentences,
)
from chemprompt.reports.tables import Link, Table, dollars
from chemprompt.reports.topic_report import effect_cells
from optimizers.records import Comparison, RunResult
from optimizers.runs.evidence import Evidence
from optimizers.runs.folder import RunFolder
from programs.gateway.calls import EMBEDDING, PROPOSER
from programs.gateway.gateway import Entry

_HERE = Path(__file__).parent


def run_html(history: SearchProgress, figures: Mapping[str, str]) -> str:
    return render_page(history.topic, suite=None, runs=[run_section(history, figures)])


def run_section(
    history: SearchProgress, figures: Mapping[str, str], link: Link | None = None
) -> dict[str, Any]:
    """`link` is the one by which a suite's tables refer to the run."""
    folder, result, test = RunFolder(history.source), history.result, history.test
    assert result
    section: dict[str, Any] = {
        "label": link or "",
        "address": link.address if link else "",
        "history": history,
        "result": result,
        "test": test,
        "verdict_name": verdict_name(result, history.evidence),
        "verdict": verdict_sentences(result),
        "measures": measure_blocks(result, test) if test else [],
        "folds": fold_blocks(result)[1:],
        "programs": program_blocks(test.context, test.routing) if test else [],
        "gold": gold_blocks(result, whole=True),
        "withheld": _withheld(test) if test else "",
        "figures": figures,
        "spend": [_spend(folder, result), spend_sentence(result)],
        **dict.fromkeys(("diff", "papers", "evidence", "losses", "mixed"), ()),
    }
    if result.winner:
        baseline, winner = (read_text(folder.candidate(n)) for n in (result.seed, result.winner))
        section["diff"] = page_hunks(baseline, winner, result.search.edits)
        section["page"] = in_base64(folder.candidate(result.winner).read_bytes())
    if history.evidence and test:
        evidence = history.evidence.as_stored
        papers = paper_data(evidence, test, folder.read_manifest().profile)
        section |= _cells(evidence)
        section["papers"] = in_base64(gzip.compress(json.dumps(papers).encode(), mtime=0))
    return section


def _withheld(test: Comparison) -> str:
    """Stands beside the verdict if most of the gain came from leaving out printed values."""
    if test.withheld and 2 * test.withheld.f1_gain > test.f1_difference > 0:
        return withheld_sentence(test.withheld, test.f1_difference)
    return ""


def _cells(evidence: Evidence) -> dict[str, Any]:
    columns, papers = losses.column_moves(evidence), losses.paper_moves(evidence)
    critical = losses.critical_columns(evidence)
    cells = (cell for paper in evidence.winner.papers for row in paper.rows for cell in row)
    fell = {"column": losses.fallen(columns, critical), "paper": losses.fallen(papers)}
    measure = losses.measure_name(evidence)
    return {
        "evidence": evidence,
        "measure": measure,
        "column_moves": sorted(columns, key=lambda move: (move.difference, move.name)),
        "critical": critical,
        "fallen_columns": fell["column"],
        "losses": [
            (noun, fell[noun], losses.fall_phrase(measure, len(fell[noun]), len(moves), noun))
            for noun, moves in (("column", columns), ("paper", papers))
            if fell[noun]
        ],
        "mixed": bool(losses.caveat(evidence)),
        "columns": sorted((move.name for move in columns), key=str.casefold),
        "errors": sorted({cell.error for cell in cells if cell.error}),
    }


def _spend(folder: RunFolder, result: RunResult) -> Table:
    tested = set(result.splits["test"])
    has_folds = folder.read_manifest().settings.get("folds")
    groups: dict[tuple[str, str], dict[str, Entry]] = defaultdict(dict)
    for entry in folder.read_ledger():
        purpose = "Test" if entry.publication in tested else "Search"
        if has_folds:  # Every paper serves both.
            purpose = "Baseline" if entry.candidate.startswith(result.seed) else "Other pages"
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
    parts = (read_text(_HERE / name) for name in ("papers.js", "report.js"))
    script = "\n".join(['"use strict";', *parts])
    return templates.get_template("report.html").render(
        title=title,
        style=read_text(_HERE / "report.css"),
        script=script,
        most_named=losses.MOST_NAMED,
        script_hash=in_base64(hashlib.sha256(script.encode()).digest()),
        **content,
    )
