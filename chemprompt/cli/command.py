"""What every command is: settings in, a result out, and that result in words."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from chembase.errors import InputError
from chembase.files import read_yaml
from chemprompt.cli.commands import SUMMARIES, load_command
from chemprompt.reports.outcome import Outcome
from optimizers.runs.observer import Observer
from optimizers.settings import Settings

__all__ = ["Command", "Outcome", "key_name"]

S = TypeVar("S", bound=Settings)
R = TypeVar("R", bound=BaseModel)


@dataclass(frozen=True)
class Command(Generic[S, R]):
    settings: type[S]
    execute: Callable[[S, Observer], Outcome[R]]
    example: str
    positional: str | None = None
    """The key that an argument without one belongs to."""
    stored: Callable[[dict[str, Any]], dict[str, Any]] = lambda values: {}
    """Settings that follow from the given ones, and that those override."""
    translated: Callable[[dict[str, Any]], dict[str, Any]] = dict
    """Turns keys that are no settings into those that are."""

    def settings_from(self, values: dict[str, Any]) -> S:
        values = dict(values)
        if config := values.pop("config", None):
            values = self._config(Path(config).expanduser()) | values
        values = self.translated(values)
        return self.settings.of(self.stored(values) | values)

    def _config(self, path: Path) -> dict[str, Any]:
        content = read_yaml(path) or {}
        if not isinstance(content, dict):
            raise InputError(f"{path}: expected settings.", fix="Write one `key: value` a line.")
        values = {key_name(str(key)): value for key, value in content.items() if value is not None}
        # One file can serve several commands, each of which takes only some of its keys.
        known = {key for name in SUMMARIES for key in load_command(name).settings.model_fields}
        foreign = known - self.settings.model_fields.keys()
        return {key: value for key, value in values.items() if key not in foreign}


def key_name(spelling: str) -> str:
    return spelling.strip().lstrip("-").replace("-", "_").lower()
