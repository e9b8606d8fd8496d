"""Each module here is a strategy, named after its file, and offers it as `STRATEGY`."""

import importlib
import pkgutil
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from optimizers.search import Search


class Strategy(Protocol):
    needs_proposer: bool
    searches: bool
    """Whether it makes any call."""

    def run(self, search: "Search") -> str:
        """Records what it tries in `search`, and says why it stopped.

        It may be stopped at any call, by the budget or by Ctrl+C. The best recorded page then wins.
        """


def strategy_names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(__path__))


def load_strategy(name: str) -> Strategy:
    strategy: Strategy = importlib.import_module(f"{__name__}.{name}").STRATEGY
    return strategy
