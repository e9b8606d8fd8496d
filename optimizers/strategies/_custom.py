"""`optimizer=` with the user's code: a strategy, or any DSPy optimizer made into one."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from chembase.errors import InputError
from optimizers.dspy_bridge import labelled, page_of, watched
from optimizers.search import Search, Strategy
from optimizers.settings.extensions import Extension
from programs.extractor import following_context
from programs.foreign_lm import on_foreign_lm
from programs.gateway.budget import BudgetSpent
from programs.gateway.calls import Halt


@dataclass
class _CustomStrategy:
    """A strategy whose failures are told as those of the user's code."""

    extension: Extension
    search: Callable[[Search], object]
    needs_proposer: bool
    searches: bool

    def run(self, search: Search) -> str:
        if self.searches:
            search.measure_start()  # Or the first page that it records would win, however bad.
        with self.extension.blamed(BudgetSpent), on_foreign_lm(_refuse):
            stopped = self.search(search)
        if not isinstance(stopped, str | None):
            raise InputError(
                f"{self.extension}: `run` returned a {type(stopped).__name__}, and not text.",
                fix="Return why it stopped. A page competes through `search.record`.",
            )
        return stopped or "it was done"


def _refuse(cause: str) -> None:
    fix = (
        "Name that model as proposer_model=, and give the optimizer `dspy.settings.lm`, as in "
        "`reflection_lm=dspy.settings.lm`. A strategy has `search.proposer.lm`."
    )
    raise Halt(InputError(f"{cause} Nothing was sent to it.", fix=fix))


def custom_strategy(extension: Extension) -> Strategy:
    target = extension.target
    if hasattr(target, "run"):
        with extension.blamed():
            own = target() if isinstance(target, type) else target
        proposes, searches = getattr(own, "needs_proposer", False), getattr(own, "searches", True)
        return _CustomStrategy(extension, own.run, proposes, searches)
    if not (callable(target) or hasattr(target, "compile")):
        raise InputError(
            f"optimizer={extension}: this is neither a strategy nor a function that takes the "
            "metric and returns a DSPy optimizer.",
            fix="See docs/extending.md.",
        )
    return _CustomStrategy(extension, partial(_compile, target), needs_proposer=True, searches=True)


def _compile(target: Any, search: Search) -> str:
    """Runs a DSPy optimizer. Its program competes on the panel with all that it evaluated."""
    sets = {"trainset": labelled(search, search.train), "valset": labelled(search, search.panel)}
    with watched(search, lm=search.proposer.lm), following_context(search.proposer.lm):
        optimizer = _optimizer(target, search.metric)
        if "valset" not in inspect.signature(optimizer.compile).parameters:
            del sets["valset"]
        page = page_of(search, optimizer.compile(search.program(search.start), **sets))
    search.record(page, search.measure(page, search.panel), search.changes(page))
    return f"{type(optimizer).__name__} was done"


def _optimizer(target: Any, metric: Any) -> Any:
    if isinstance(target, type):
        takes_metric = "metric" in inspect.signature(target).parameters
        return target(metric=metric) if takes_metric else target()
    return target if hasattr(target, "compile") else target(metric)
