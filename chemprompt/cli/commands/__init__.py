"""Each module here is a command, and offers it as `COMMAND`. A folder is a group of commands.

The first line of a module's docstring is its summary. It is read as text, so that
`chemprompt --help` imports none of them.
"""

import importlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from chemprompt.cli.command import Command

HELP_FILE = Path(__file__).with_name("help.json")
"""Each command's help, from scripts/command_reference.py. Loading its settings takes a second."""

_FIRST = ("run", "export", "publish", "lint", "evaluate", "score", "compare")


def _summaries() -> dict[str, str]:
    folder, found = Path(__file__).parent, {}
    for path in folder.rglob("[!_]*.py"):
        name = " ".join(path.relative_to(folder).with_suffix("").parts)
        found[name] = path.read_text(encoding="utf-8").partition("\n")[0].strip('".')
    rest = sorted(found.keys() - set(_FIRST), key=lambda name: (" " in name, name))
    return {name: found[name] for name in (*_FIRST, *rest) if name in found}


SUMMARIES = _summaries()
"""By the command's name, such as `run` or `gold check`."""


def load_command(name: str) -> "Command[Any, Any]":
    module = importlib.import_module(".".join((__name__, *name.split())))
    command: Command[Any, Any] = module.COMMAND
    return command
