"""The names that `optimizer=` takes."""

import pkgutil
from pathlib import Path


def strategy_names() -> list[str]:
    """Those that ship: a module in `strategies/` for each."""
    folder = Path(__file__).with_name("strategies")
    return sorted(module.name for module in pkgutil.iter_modules([str(folder)]))
