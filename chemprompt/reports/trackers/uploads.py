"""What a tracker gets of a run."""

import csv
import io
from collections.abc import Mapping
from pathlib import Path

from chembase.files import read_text, write_text
from chemprompt.reports.tables import csv_text
from chemprompt.reports.trackers import Upload
from optimizers.runs.folder import RunFolder

_FIGURES = ("*.svg", "figures/*.*", "trend.png", "trend.pdf", "metrics.tex")
# Pages and edits quote worked examples, and the reports show passages.
_WITH_TEXT = ("*.md", "report.html", "prompt.wiki", "result.json")
_STEP_MEASURES = ("f1", "precision", "recall", "score", "calls")


def stored_files(folder: Path, *, with_text: bool) -> dict[str, Path]:
    """The files to upload, by their path in the folder."""
    patterns = (*_FIGURES, "*manifest.json", "metrics.csv", *(_WITH_TEXT if with_text else ()))
    return {p.relative_to(folder).as_posix(): p for each in patterns for p in folder.glob(each)}


def metrics_table(folder: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(read_text(folder / "metrics.csv"))))


def pack_run(folder: Path, project: str, scratch: Path, with_text: bool) -> Upload:
    files, table = stored_files(folder, with_text=with_text), metrics_table(folder)
    result = RunFolder(folder).read_result()
    if table and not with_text:  # A note may quote an edit.
        table = [row | {"note": ""} for row in table]
        files["metrics.csv"] = scratch / "metrics.csv"
        write_text(files["metrics.csv"], csv_text([_typed(row) for row in table]))
    summary = numbers_in({"calls": result.calls, "usd": result.usd})
    if test := result.test:
        summary["test/difference"] = test.difference
        for side, own in (("seed", test.seed), ("winner", test.winner)):
            summary |= {f"test/{side}/{name}": v for name, v in numbers_in(dict(own)).items()}
    steps = [
        (int(row["iteration"]), {f"validation/{n}": float(row[n]) for n in _STEP_MEASURES})
        for row in table
        if row["split"] == "validation" and row["status"] != "pruned"
    ]
    settings = RunFolder(folder).read_manifest().settings | {"verdict": result.verdict}
    title, drawn = f"{result.topic} {folder.name}", frozenset(filter(_is_a_report, files))
    return Upload(project, title, settings, summary, steps, table, files, drawn)


def _is_a_report(name: str) -> bool:
    return name.endswith((".svg", ".tex", ".png", ".pdf")) or name.startswith("report.")


def numbers_in(values: Mapping[str, object]) -> dict[str, float]:
    return {name: float(v) for name, v in values.items() if isinstance(v, int | float)}


def _typed(row: Mapping[str, str]) -> dict[str, object]:
    """A negative score is a number, and must not be quoted like a formula."""
    return {name: float(text) if text.startswith("-") else text for name, text in row.items()}
