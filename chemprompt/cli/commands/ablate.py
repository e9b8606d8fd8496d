"""Run a suite: several settings, times random seeds, compared on the same papers."""

from typing import Any

from chemprompt.cli.command import Command
from chemprompt.suites.request import SuiteSettings
from chemprompt.suites.workflow import ablate


def _as_in_run(values: dict[str, Any]) -> dict[str, Any]:
    """There, `plan=true` is the key that spends nothing."""
    return {"dry_run" if key == "plan" else key: value for key, value in values.items()}


COMMAND = Command(
    SuiteSettings, ablate, "chemprompt ablate suite=smoke", "suite", translated=_as_in_run
)
