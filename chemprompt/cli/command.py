"""What every command is: settings in, a result out, and that result in words."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from chembase.viewable import Viewable
from chemprompt.reports.outcome import Outcome
from optimizers.runs.observer import Observer
from optimizers.settings import Settings

S = TypeVar("S", bound=Settings)
R = TypeVar("R", bound=Viewable)


@dataclass(frozen=True)
class Command(Generic[S, R]):
    """A command: its keys, and the function that does its work and words the result."""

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
        values = self.translated(values)
        return self.settings.of(self.stored(values) | values)
