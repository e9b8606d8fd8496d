"""The command line: a command is its keys and its screen."""

from chemprompt.cli.entry import main, run_command_line

__all__ = ["main", "run_command_line"]
