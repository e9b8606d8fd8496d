"""Extract new papers with a page or a run's winner, into tables and wiki pages."""

from pathlib import Path
from typing import Any

from chemprompt.cli.command import Command
from chemprompt.extraction.records import Extracted
from chemprompt.extraction.summary import extraction_summary
from chemprompt.extraction.workflow import ExtractSettings, extract_papers
from chemprompt.reports.outcome import Outcome
from optimizers.runs.folder import RunFolder
from optimizers.runs.observer import Observer
from optimizers.settings import ModelSettings

# These were about the run's own papers.
_NOT_FROM_A_RUN = {
    "limit", "repeats", "drafts", "max_calls", "max_usd", "answered_by", "wait", "batch",
}  # fmt: skip


def extract(settings: ExtractSettings, observer: Observer) -> Outcome[Extracted]:
    result, failure = extract_papers(settings, observer)
    return Outcome(result, extraction_summary(result), failure)


def _settings_of_run(values: dict[str, Any]) -> dict[str, Any]:
    if "run" not in values:
        return {}
    stored = RunFolder(Path(values["run"]).expanduser()).read_manifest().settings
    taken = ModelSettings.model_fields.keys() - _NOT_FROM_A_RUN
    return {name: value for name, value in stored.items() if name in taken}


COMMAND = Command(
    ExtractSettings,
    extract,
    "chemprompt extract new_papers/ run=runs/<Topic>/<run> critic=0.7",
    "papers",
    _settings_of_run,
)
