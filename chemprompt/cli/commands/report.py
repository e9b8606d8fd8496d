"""Draw figures, tables and report.html from stored runs. It needs no key."""

from typing import TYPE_CHECKING

from chemprompt.cli.command import Command
from chemprompt.runs.reporting import ReportCommandSettings, report

if TYPE_CHECKING:
    pass


COMMAND = Command(ReportCommandSettings, report, "chemprompt report runs/<Topic>/<run>", "run")
