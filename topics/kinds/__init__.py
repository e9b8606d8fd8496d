"""Each module here is a kind of cell, named after its file, and offers it as `KIND`."""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from topics.amounts import Scale
from topics.values import Value


@dataclass(frozen=True)
class Kind:
    """A kind of cell: how a page asks for it, and how it is read."""

    asked_as: str
    """How the reply format on a page describes such a cell."""
    read: Callable[[str, Scale], Value | None] = lambda text, scale: None
    """The value of a filled cell, from its `typography.plain` text. None keeps it as a name."""
    in_figures: bool = False
    """Whether a cell starts with a digit, which the embedded model is then held to."""
    numeric: bool = False
    """Whether its values are amounts in the column's unit."""
    copied: bool = False
    """Whether `asked_as` asks for the paper's own words, which a description may overrule."""


@cache
def kind_names() -> tuple[str, ...]:
    return tuple(sorted(module.name for module in pkgutil.iter_modules(__path__)))


@cache
def load_kind(name: str) -> Kind:
    kind: Kind = importlib.import_module(f"{__name__}.{name}").KIND
    return kind
