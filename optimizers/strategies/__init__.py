"""Each module here is a strategy, named after its file, and offers it as `STRATEGY`."""

import importlib
from typing import TYPE_CHECKING

from optimizers.extensions import strategy_names

if TYPE_CHECKING:
    from optimizers.search import Strategy

__all__ = ["load_strategy", "strategy_names"]


def load_strategy(name: str) -> "Strategy":
    strategy: Strategy = importlib.import_module(f"{__name__}.{name}").STRATEGY
    return strategy
