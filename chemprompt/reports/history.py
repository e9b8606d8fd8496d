"""A search by iteration, from a run's folder or from the metrics.csv of the wiki's present loop."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from chembase.errors import InputError
from chemprompt.reports.summaries.folds import tested_on
from goldsets.sheets.spreadsheet import read_sheet
from metrics import measures
from optimizers.records import Comparison, RunResult
from optimizers.runs.evidence import Evidence
from optimizers.runs.folder import RunFolder

TOKENS = {"input_tokens": "Input", "output_tokens": "Output", "tokens": "Input and output"}
_TEXT_COLUMNS = ("split", "candidate", "status", "note")
# The present loop's scripts name one measure in several ways. Matched on letters and digits alone.
_SPELLINGS = {
    "iteration": r"iter(ation)?|round",
    "f1": r"f1(score)?",
    "precision": r"precision",
    "recall": r"recall",
    "unit_correctness": r"unit(s|correct(ness)?)?",
    "sanity": r"sanity(pass)?(rate)?",
    "confidence": r"(critic)?conf(idence)?",
    "prose_similarity": r"prose(sim(ilarity)?)?",
    "input_tokens": r"(input|prompt)tokens(perpub(lication)?)?",
    "output_tokens": r"(output|completion)tokens(perpub(lication)?)?",
    "tokens": r"(total)?tokens(total|perpub(lication)?|perpaper)?",
}
_LABELS = {
    "f1": "F1",
    "stored_f1": "Stored F1",
    "precision": "Precision",
    "recall": "Recall",
    "confidence": "Confidence",
    **{name: measure.label for name, measure in measures.MEASURES.items() if measure.plotted},
}
MEASURES = {name: _LABELS[name] for name in (*_SPELLINGS, *_LABELS) if name in _LABELS}
"""Those that are followed by iteration. The present loop's come first, in its order."""
_ABSENT = {"", "-", "–", "na", "n/a", "nan", "none", "null"}


@dataclass(frozen=True)
class SearchProgress:
    """A search's measures by iteration, with its result if it has one."""

    topic: str
    source: Path
    table: Any
    """A DataFrame with a row for each iteration. `complete` and `best` are truth values."""
    subtitle: str = "the present loop"
    result: RunResult | None = None
    evidence: Evidence | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    foreign: bool = False
    """Whether it is the present loop's, which has no split and no test."""
    extras: tuple[str, ...] = ()
    """The present loop's columns of figures that are none of our measures."""

    @property
    def title(self) -> str:
        return f"{self.topic}: {self.subtitle}"

    @property
    def papers(self) -> str:
        """What the search's figures were measured on."""
        return "the loop's own papers" if self.foreign else "validation papers"

    @property
    def test(self) -> Comparison | None:
        """With `structured=true`, that of the JSON replies, which the search used too."""
        return (self.result.structured_test or self.result.test) if self.result else None

    @property
    def test_papers(self) -> str:
        return tested_on(self.settings)

    @property
    def complete(self) -> Any:
        return self.table[self.table["complete"]]

    @property
    def best(self) -> Any:
        """The winner's row, or None."""
        rows = self.table[self.table["best"]]
        return rows.iloc[-1] if len(rows) else None

    def present(self, names: dict[str, str]) -> dict[str, str]:
        return {n: label for n, label in names.items() if self.table[n].notna().any()}


def run_history(folder: RunFolder) -> SearchProgress:
    """A run that was killed, or is still going, has no result yet."""
    manifest = folder.read_manifest()
    rows = folder.read_metrics() if folder.metrics.exists() else []
    table = pd.DataFrame([row for row in rows if row.get("split") == "validation"])
    figures = ("iteration", *MEASURES, *TOKENS, "score", "f1_low", "f1_high", "calls")
    table = table.reindex(columns=[*figures, "publications", *_TEXT_COLUMNS])
    for name in (*figures, "publications"):
        table[name] = pd.to_numeric(table[name], errors="coerce")
    table["complete"], table["best"] = table["status"] != "pruned", table["status"] == "best"
    fold = f", fold {manifest.settings['fold']}" if "fold" in manifest.settings else ""
    return SearchProgress(
        topic=manifest.profile.topic,
        source=folder.path,
        table=table,
        subtitle=f"{manifest.settings['optimizer']} with {manifest.model}{fold}",
        result=folder.read_result() if (folder.path / "result.json").exists() else None,
        evidence=folder.read_evidence(),
        settings=manifest.settings,
    )


def loop_history(path: Path, topic: str) -> SearchProgress:
    sheet = read_sheet(path, lambda name: _ours(name) in _SPELLINGS, list(_SPELLINGS))
    header = [name for name in (sheet.rows[0] if sheet.rows else ()) if name]
    names: dict[str, str] = {}
    for name in header:
        names[name] = name if _ours(name) in names.values() else _ours(name)
    if not {"iteration", "f1"} <= set(names.values()):
        raise InputError(
            f"{path}: there is no row under the columns iteration and f1.",
            fix="Its header should begin: iteration,f1,precision,recall",
        )
    cells = {ours: [row.get(name, "") for row in sheet.rows] for name, ours in names.items()}
    # A share has no thousands, so F1 shows which sign marks the decimals.
    thousands = "." if "," in "".join(cells["f1"]) else ","
    columns = {}
    for name, ours in names.items():
        try:
            columns[ours] = [_number(text, thousands, ours in MEASURES) for text in cells[ours]]
        except ValueError as error:
            if ours in _SPELLINGS:
                raise InputError(f"{path}: the column {name} holds {error}.") from None
    known = list(_SPELLINGS | MEASURES)
    reserved = (*known, "complete", "best", *_TEXT_COLUMNS)
    extras = tuple(name for name in columns if name not in reserved)
    table = pd.DataFrame(columns).reindex(columns=[*known, *extras])
    table = table.dropna(subset=["iteration", "f1"]).sort_values("iteration", kind="stable")
    if table.empty:
        raise InputError(f"{path}: no row has both an iteration and an f1.")
    table["complete"] = True
    table["best"] = table["f1"] > table["f1"].cummax().shift(fill_value=-1.0)
    return SearchProgress(topic, path, table.reset_index(drop=True), foreign=True, extras=extras)


def _ours(name: str) -> str:
    bare = re.sub(r"^(avg|mean|average)", "", re.sub(r"[^a-z0-9]", "", name.lower()))
    return next((ours for ours, form in _SPELLINGS.items() if re.fullmatch(form, bare)), name)


def _number(text: str, thousands: str, is_share: bool) -> float:
    if text.lower() in _ABSENT:
        return math.nan
    digits = re.sub(r"[\s%']", "", text)
    if not is_share and re.match(rf"[1-9]\d{{0,2}}([{thousands}]\d{{3}})+(?!\d)", digits):
        digits = digits.replace(thousands, "")
    try:
        value = float(digits.replace(",", ".")) / (100 if "%" in text else 1)
    except ValueError:
        value = math.nan
    if not math.isfinite(value) or (is_share and not -1 <= value <= 1):
        raise ValueError(
            f'"{text[:40]}", which is no {"share from 0 to 1" if is_share else "number"}'
        )
    return value
