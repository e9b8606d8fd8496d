"""Reads `key=value`, `--key value`, `--flag` and `config=FILE`, and writes the help."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from chembase.errors import InputError
from chembase.files import given_twice, read_yaml
from chembase.secrets import remember, secrets_in
from chemprompt.cli.command import Command
from chemprompt.cli.commands import SUMMARIES, load_command
from optimizers.settings import Settings
from optimizers.settings.extensions import CODE_KEYS, require_named

_TRUTH_VALUES = ("true", "false", "yes", "no")


def parse_arguments(arguments: Sequence[str], command: Command[Any, Any]) -> dict[str, Any]:
    fields = command.settings.model_fields
    flags = {name for name, info in fields.items() if info.annotation is bool}
    values: dict[str, Any] = {}
    waiting = list(arguments)
    while waiting:
        argument = waiting.pop(0)
        spelling, equals, text = argument.partition("=")
        key, following = key_name(spelling), waiting[0] if waiting else None
        if equals and key.isidentifier():
            values[key] = text
        elif not argument.startswith("--"):
            if command.positional is None or command.positional in values:
                raise InputError(
                    f"The argument {argument} has no key.", fix=f"For example: {command.example}"
                )
            values[command.positional] = argument
        elif key in flags:
            values[key] = waiting.pop(0) if (following or "").lower() in _TRUTH_VALUES else True
        elif key.removeprefix("no_") in flags:
            values[key.removeprefix("no_")] = False
        elif following is not None and not following.startswith("--"):
            values[key] = waiting.pop(0)
        elif (key in fields and key != "critic") or key == "config":
            meaning = f" {fields[key].description}" if key in fields else ""
            raise InputError(f"{argument} needs a value.", fix=f"Write {key}=<value>.{meaning}")
        else:
            values[key] = True  # A bare --critic, or a key that validation names as unknown.
    if empty := [key for key, value in values.items() if value == ""]:
        raise InputError(f"{empty[0]}= has no value.", fix="Give one, or leave the key out.")
    return values


def read_settings(values: dict[str, Any], command: Command[Any, Any]) -> Settings:
    """The command's settings. The given values override those in a `config` file."""
    values, named = dict(values), [values.get(key) for key in (*CODE_KEYS, "allow_code")]
    if config := values.pop("config", None):
        values = read_config(Path(config).expanduser(), command) | values
    settings: Settings = command.settings_from(values)
    remember(s for _, value in settings if isinstance(value, str) for s in secrets_in(value))
    source = " or ".join(map(str, filter(None, (config, values.get("resume")))))
    require_named([getattr(settings, key, None) for key in CODE_KEYS], named, source)
    return settings


def read_config(path: Path, command: Command[Any, Any]) -> dict[str, Any]:
    content = read_yaml(path) or {}
    if not isinstance(content, dict):
        raise InputError(f"{path}: expected settings.", fix="Write one `key: value` a line.")
    for key, count in Counter(key_name(str(key)) for key in content).most_common(1):
        if count > 1:  # As max-usd and as max_usd.
            raise given_twice(path, key)
    values = {key_name(str(key)): value for key, value in content.items() if value is not None}
    # One file can serve several commands, each of which takes only some of its keys.
    known = {key for name in SUMMARIES for key in load_command(name).settings.model_fields}
    foreign = (known - command.settings.model_fields.keys()) | {"allow_code"}
    return {key: value for key, value in values.items() if key not in foreign}


def key_name(spelling: str) -> str:
    return spelling.strip().lstrip("-").replace("-", "_").lower()


def command_help(summary: str, command: Command[Any, Any]) -> str:
    lines = [f"{summary}.", "", f"  {command.example}", ""]
    for name, info in command.settings.model_fields.items():
        lines.append(f"  {name}={default_of(info)}")
        lines += textwrap.wrap(
            meaning_of(info), 96, initial_indent=" " * 6, subsequent_indent=" " * 6
        )
    lines += ["", "config=FILE reads these from YAML. --key value works too. --json prints JSON."]
    return "\n".join(lines)


def default_of(info: FieldInfo) -> str:
    if info.is_required():
        return "(required)"
    return (
        ""
        if info.default is None
        else str(info.default).replace("False", "false").replace("True", "true")
    )


def meaning_of(info: FieldInfo) -> str:
    choices = get_args(info.annotation) if get_origin(info.annotation) is Literal else ()
    return f"{info.description}" + (f" One of {', '.join(choices)}." if choices else "")
