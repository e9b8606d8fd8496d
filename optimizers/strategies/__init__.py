"""Each public module here is a strategy, named after its file, and offers it as `STRATEGY`."""

import importlib
from typing import TYPE_CHECKING

from optimizers.settings.extensions import Extension, strategy_names

if TYPE_CHECKING:
    from optimizers.search import Strategy

__all__ = ["load_strategy", "strategy_names"]


def load_strategy(name: str) -> "Strategy":
    """A shipped one, or the user's own."""
    if isinstance(name, Extension):
        from optimizers.strategies._custom import custom_strategy

        return custom_strategy(name)
    strategy: Strategy = importlib.import_module(f"{__name__}.{name}").STRATEGY
    return strategy
