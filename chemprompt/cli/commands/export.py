"""Write a run's winner, or another prompt page, into the wiki's repository."""

from chemprompt.cli.command import Command
from chemprompt.release.exporting import ExportSettings, export

COMMAND = Command(
    ExportSettings, export, "chemprompt export run=runs/<Topic>/<run> wiki=wikischema", "run"
)
