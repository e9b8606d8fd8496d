"""Hold two prompts, two runs or several models against each other."""

from pathlib import Path
from typing import Any

from chemprompt.cli.command import Command
from chemprompt.evaluation.answers import settings_of_run
from chemprompt.evaluation.blind.starting import compare_blind
from chemprompt.evaluation.compare_settings import CompareSettings
from chemprompt.evaluation.comparing import compare
from chemprompt.evaluation.models.comparing import compare_models
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.sources import is_run_folder
from optimizers.runs.folder import RunFolder
from optimizers.runs.observer import Observer
from optimizers.settings import ModelSettings

# These were about the run's own papers, or would not send its pages as the wiki does.
_NOT_FROM_A_RUN = {"limit", "repeats", "drafts", "max_calls", "max_usd", "structured", "critic"}


def execute(settings: CompareSettings, observer: Observer) -> Outcome[Any]:
    if not settings.blind:
        return (compare_models if settings.compares_models else compare)(settings, observer)
    from chemprompt.curation.labelling.unlabelled import not_left_out, unlabelled_papers
    from chemprompt.curation.workspace import Workspace

    workspace = Workspace.open(settings, may_be_empty=True, drafts=False)
    return compare_blind(
        settings,
        workspace.gold,
        lambda: not_left_out(unlabelled_papers(workspace), workspace),
        observer,
    )


def _stored(values: dict[str, Any]) -> dict[str, Any]:
    if "run" in values and "b" not in values:
        stored = RunFolder(Path(values["run"]).expanduser()).read_manifest().settings
        taken = ModelSettings.model_fields.keys() - _NOT_FROM_A_RUN
        return {name: value for name, value in stored.items() if name in taken}
    runs = [
        values[side]
        for side in "ab"
        if side in values and is_run_folder(Path(values[side]).expanduser())
    ]
    return settings_of_run(runs[0]) if runs else {}


COMMAND = Command(
    CompareSettings,
    execute,
    "chemprompt compare topic=<Topic> a=old.wiki b=new.wiki",
    "topic",
    _stored,
)
