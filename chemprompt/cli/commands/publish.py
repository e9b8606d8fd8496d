"""Put a run's winner on the live wiki, or take it back."""

from chemprompt.cli.command import Command
from chemprompt.release.publishing import EXAMPLE, PublishSettings, publish

COMMAND = Command(PublishSettings, publish, EXAMPLE, "run")
