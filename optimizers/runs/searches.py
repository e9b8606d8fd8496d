"""A run's searches, each within its share of the budget: one, or with folds one more for each."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from chembase.errors import RepliesPending
from chembase.files import write_text
from goldsets.splits import Splits
from optimizers.evaluation.lab import Lab
from optimizers.evaluation.waves import in_one_wave
from optimizers.runs.final_test import TEST_SERIES
from optimizers.runs.folder import RunFolder
from optimizers.runs.metering import Meter
from optimizers.runs.observer import Observer
from optimizers.runs.plan import Plan
from optimizers.runs.records import SearchOutcome, Trial
from optimizers.search import Brief, Search
from optimizers.strategies import Strategy
from programs.gateway.budget import BudgetSpent
from programs.gateway.calls import Halt
from programs.page import Page

Result = TypeVar("Result")
# What the budget keeps back for a call that it holds, in the price of a usual one.
_PRICE_OF_A_HELD_CALL = 1.5


@dataclass
class SearchState:
    """One search, and how far it has got."""

    title: str
    splits: Splits
    folder: RunFolder
    brief: Brief
    search: Search | None = None
    """None until it begins."""
    calls: int = 0
    stopped: str = ""
    limit: str | None = None

    @property
    def page(self) -> Page:
        return self.search.best_page if self.search else self.brief.start

    @property
    def trials(self) -> list[Trial]:
        return self.search.trials if self.search else []

    def outcome(self, cut_short: str = "") -> SearchOutcome:
        """`cut_short` says why it stopped, if it did not reach its end."""
        search, seed = self.search, self.brief.seed.id
        outcome = SearchOutcome(
            candidates=0,
            skipped=0,
            calls=self.calls,
            stopped=self.stopped or cut_short,
            limit=self.limit,
            seed=next((trial.summary for trial in self.trials if trial.candidate == seed), None),
            winner=None,
        )
        if search is None:
            return outcome
        found = {
            "candidates": len(search.tried - {seed}),
            "skipped": len(search.skipped),
            "unreadable": search.unreadable,
            "edits": search.edits,
            "gold_doubts": search.gold_doubts,
            "winner": search.best.summary if search.best else None,
        }
        return outcome.model_copy(update=found)


class Searches:
    """Runs the searches one after the other. None learns anything of another."""

    def __init__(
        self,
        plan: Plan,
        strategy: Strategy,
        brief: Brief,
        lab: Lab,
        folder: RunFolder,
        observer: Observer,
        warn: Callable[[str], None],
    ) -> None:
        self.plan, self.strategy = plan, strategy
        self._lab, self._observer, self._warn = lab, observer, warn

        def state(title: str, splits: Splits, folder: RunFolder) -> SearchState:
            own = replace(brief, train=splits.train, validation=splits.validation)
            return SearchState(title, splits, folder, own)

        self.of_folds = [
            state(f"Searching without fold {n} of {len(plan.folds)}", splits, folder.of_fold(n))
            for n, splits in enumerate(plan.folds, 1)
        ]
        title = "Searching on all papers" if plan.folds else "Searching"
        self.last = state(title, plan.splits, folder)
        """The one that makes the winner."""
        self.free: set[str] = set()
        """The keys of the calls that were made beforehand, and cost no search anything."""
        self._made: set[str] = set()
        self._share = plan.calls_a_search(searches=strategy.searches)
        self._max_calls = plan.max_calls(searches=strategy.searches)

    @property
    def winner(self) -> Page:
        return self.last.page

    @property
    def calls(self) -> int:
        return sum(state.calls for state in (*self.of_folds, self.last))

    @property
    def test_calls(self) -> int:
        """Those that are still to come after the searches."""
        plan = self.plan
        if not self.strategy.searches:
            return 0
        return plan.test_calls_a_page + (plan.harm_calls if plan.folds else plan.test_calls_a_page)

    def run(self) -> None:
        states, budget = [*self.of_folds, self.last], self._lab.budget
        held_for_each = self._affordable_share(len(states))
        in_one_wave(
            [
                partial(self._run, state, self.test_calls + (len(states) - n) * held_for_each)
                for n, state in enumerate(states, 1)
            ]
        )
        self._lab.restrict_to(TEST_SERIES)
        budget.held_calls = 0
        self._allow(self._max_calls - budget.calls)
        self._warn_of_idle(states)

    def _run(self, state: SearchState, held_calls: int) -> None:
        budget, brief = self._lab.budget, state.brief
        budget.held_calls = held_calls
        self._allow(self._share)
        meter, before = Meter(self._lab, self._made - self.free), budget.calls
        brief = replace(brief, proposer=brief.proposer and meter.metered(brief.proposer))
        search = Search(brief, meter.lab, state.folder, partial(self._on_trial, state))
        state.search = search
        if self.strategy.searches:
            self._observer.began(state.title, self._max_calls)
        try:
            try:
                _unwrapped(partial(self._search, state, search))
            except RepliesPending:
                meter.close()
                self._made |= meter.waiting
                raise
            meter.close()
            _unwrapped(search.close)
        finally:
            state.calls = budget.calls - before
            self._made |= meter.answered

    def _search(self, state: SearchState, search: Search) -> None:
        try:
            state.stopped = _unwrapped(partial(self.strategy.run, search))
        except BudgetSpent as limit:
            state.limit = self.plan.call_limit if str(limit) == "max_calls" else str(limit)
            if self.plan.folds:
                state.stopped = f"its share of {state.limit} leaves no room for another step"
            elif state.limit == "search_calls":
                state.stopped = "search_calls leaves no room for another step"
            else:
                state.stopped = f"the rest of {state.limit} is needed for the test"

    def _allow(self, calls: int) -> None:
        """Moves the limit so that just so many calls are left, whatever was used before."""
        budget = self._lab.budget
        assert budget.max_calls is not None
        budget.max_calls += calls - budget.calls_left

    def _affordable_share(self, searches: int) -> int:
        """The calls to hold for each later search, so that a tight `max_usd` is shared too."""
        budget = self._lab.budget
        spent = budget.usd + budget.stored_usd
        if budget.max_usd is None or not spent:
            return self._share
        held = (budget.max_usd - spent) / (spent / budget.calls * _PRICE_OF_A_HELD_CALL)
        return max(0, min(self._share, int((held - self.test_calls) / searches)))

    def _warn_of_idle(self, states: list[SearchState]) -> None:
        idle = [s for s in states if s.limit and s.search and s.search.tried <= {s.brief.start.id}]
        if idle:
            where = f" in {len(idle)} of the {len(states)} searches" if self.of_folds else ""
            self._warn(f"{idle[0].limit} was too low for any candidate to be tried{where}.")
        search = self.last.search
        if (
            self.strategy.searches
            and self.plan.settings.examples
            and search
            and not search.examples
        ):
            self._warn(
                "No worked example could be cut from the training papers. The gold's names must "
                "stand in the papers, and Molecule pages need a registry (docs/scoring.md)."
            )

    def _on_trial(self, state: SearchState, page: Page, trial: Trial) -> None:
        folder = state.folder
        folder.keep_page(page, structured=self.plan.settings.structured)
        if trial.best:  # Written now, so that even a killed run leaves its best page.
            write_text(folder.prompt, page.render())
        folder.write_progress(state.trials)
        self._observer.tried(trial, folder)


def _unwrapped(step: Callable[[], Result]) -> Result:
    try:
        return step()
    except Halt as halt:
        raise halt.cause from None
