"""Hold two prompts or two runs against each other."""

from pathlib import Path
from typing import Any

from chemprompt.cli.command import Command
from chemprompt.evaluation.answers import settings_of_run
from chemprompt.evaluation.comparing import CompareSettings, compare
from chemprompt.reports.sources import is_run_folder


def _stored(values: dict[str, Any]) -> dict[str, Any]:
    runs = [
        values[side]
        for side in "ab"
        if side in values and is_run_folder(Path(values[side]).expanduser())
    ]
    return settings_of_run(runs[0]) if runs else {}


COMMAND = Command(
    CompareSettings,
    compare,
    "chemprompt compare topic=<Topic> a=old.wiki b=new.wiki",
    "topic",
    _stored,
)
