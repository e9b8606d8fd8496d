"""Write a run's winner into the wiki's prompt page."""

from chemprompt.cli.command import Command
from chemprompt.release.exporting import ExportSettings, export

COMMAND = Command(
    ExportSettings, export, "chemprompt export run=runs/<Topic>/<run> wiki=wikischema", "run"
)
