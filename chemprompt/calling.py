"""Calls a command from Python. Only then is anything heavy imported."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from chembase.errors import CheckFailed


def call_command(name: str, keys: Mapping[str, Any], *, may_say_no: bool = False) -> Any:
    """The command's result, which a notebook shows as the command's screen.

    A key whose value is None is left out. Any failure is raised, except with `may_say_no` that of
    a check, whose findings are the result.
    """
    from chembase.secrets import without_known_secrets
    from chembase.viewable import show_as
    from chemprompt.cli.arguments import read_settings
    from chemprompt.cli.commands import load_command
    from chemprompt.cli.waiting import execute
    from chemprompt.reports.html.notebook import WarningLog, notebook_html

    command, log = load_command(name), WarningLog()
    given = {key: value for key, value in keys.items() if value is not None}
    outcome = execute(command, read_settings(given, command), log)
    if outcome.failure and not (may_say_no and isinstance(outcome.failure, CheckFailed)):
        raise outcome.failure
    blocks = [*outcome.blocks, *(line for line in log.lines if line not in outcome.blocks)]
    show_as(outcome.result, partial(notebook_html, without_known_secrets(blocks)))
    return outcome.result
