"""Search for a better prompt, and test it against the baseline."""

from chemprompt.cli.command import Command
from chemprompt.cli.present_loop import translated
from chemprompt.runs.resuming import resumed_settings
from chemprompt.runs.running import RunSettings, run

COMMAND = Command(
    RunSettings,
    run,
    "chemprompt run topic=Demo_host_guest max_calls=140",
    "topic",
    resumed_settings,
    translated,
)
