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

_JOBS = {
    "Find a better prompt": ("run", "report", "export", "publish"),
    "Judge prompts and models": ("compare", "evaluate", "score", "lint", "preview", "monitor"),
    "Import papers": ("extract", "text", "context"),
    "Make gold": (
        "review",
        "gold import",
        "gold fetch",
        "gold candidates",
        "gold draft",
        "gold confirm",
    ),
    "Check gold": (
        "gold check",
        "gold audit",
        "gold sample",
        "gold aliases",
        "gold apply",
        "gold undo",
    ),
    "Set up a topic": ("status", "topic", "doctor"),
    "Compare optimizers": ("ablate",),
}


def _summaries() -> dict[str, str]:
    folder, found = Path(__file__).parent, {}
    for path in folder.rglob("[!_]*.py"):
        name = " ".join(path.relative_to(folder).with_suffix("").parts)
        found[name] = path.read_text(encoding="utf-8").partition("\n")[0].strip('".')
    listed = [name for names in _JOBS.values() for name in names if name in found]
    return {name: found[name] for name in (*listed, *sorted(found))}


SUMMARIES = _summaries()
"""By the command's name, such as `run` or `gold check`."""


def commands_by_job() -> dict[str, list[str]]:
    """Every command once. One that no job lists comes last."""
    jobs = {name: job for job, names in _JOBS.items() for name in names}
    grouped: dict[str, list[str]] = {}
    for name in SUMMARIES:
        grouped.setdefault(jobs.get(name, "More"), []).append(name)
    return grouped


def load_command(name: str) -> "Command[Any, Any]":
    module = importlib.import_module(".".join((__name__, *name.split())))
    command: Command[Any, Any] = module.COMMAND
    return command
