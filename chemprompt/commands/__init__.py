"""Each module here is a command, and offers it as `COMMAND`."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from chemprompt.command import Command

# Listed here so that `chemprompt --help` need not import them.
SUMMARIES = {
    "run": "Search for a better prompt, and test it against the seed",
    "export": "Write a run's winner into the wiki's prompt page",
    "evaluate": "Score one prompt with a model",
    "score": "Score saved extractions, or a stored run, without a model",
    "compare": "Hold two prompts or two runs against each other",
    "topic": "Show a topic's profile and where each part came from",
    "text": "Print a paper as a model would read it",
}


def load_command(name: str) -> "Command[Any, Any]":
    command: Command[Any, Any] = importlib.import_module(f"{__name__}.{name}").COMMAND
    return command
