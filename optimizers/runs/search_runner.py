"""A run's searches, each within its share of the budget: one, or with folds one more for each."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import TypeVar

from chembase.errors import RepliesPending
from chembase.files import write_text
from goldsets.splits import Splits
from optimizers.evaluation.evaluator import TEST_SERIES, Evaluator
from optimizers.evaluation.paper_checks import require_readable
from optimizers.history import History
from optimizers.leads import conclude
from optimizers.records import SearchOutcome, Trial
from optimizers.runs.allowance import (
    MOST_PILOTS,
    RunMoney,
    SearchAllowance,
    costs_of_the_dearest_reader,
)
from optimizers.runs.call_costs import CallCosts, Reads
from optimizers.runs.folder import RunFolder
from optimizers.runs.metering import Meter
from optimizers.runs.observer import Observer
from optimizers.runs.plan import Plan
from optimizers.search import Search, SearchInputs, SearchOptions
from optimizers.settings.extensions import Extension
from programs.gateway.budget import BudgetSpent
from programs.gateway.calls import Halt
from programs.gateway.deferred import one_wave
from programs.page import Page

Result = TypeVar("Result")
_CALLS_A_PILOT = 16


def in_the_baselines_order(plan: Plan, evaluator: Evaluator) -> Evaluator:
    """One that orders its requests as those of the baseline's stored replies."""
    return evaluator.in_stored_order([plan.seed, plan.start], plan.splits.publications)


def search_inputs(
    plan: Plan, evaluator: Evaluator, *, searches: bool, proposes: bool
) -> SearchInputs:
    """Those of the search on all papers. Raises if the model cannot read them."""
    settings, model = plan.settings, evaluator.model
    room = require_readable(evaluator, plan.seed, plan.splits.publications)
    options = SearchOptions(
        random_seed=settings.seed,
        iterations=settings.iterations,
        candidates=settings.candidates,
        variants=plan.variants,
        with_examples=settings.examples,
        supplements=settings.si,
        spare_tokens=settings.max_growth if room is None else min(settings.max_growth, room),
        # With routing, the seed's replies may all be the cheap model's.
        seed_is_measured=bool(plan.folds) and settings.routing is None,
        api=model.backend.delivery.api,
        paper_leads=evaluator.delivery.paper_leads,
        concurrency=model.concurrency,
        deferred=model.is_deferred,
    )
    proposer = settings.proposer_model or settings.model
    return SearchInputs(
        seed=plan.seed,
        start=plan.start if searches else plan.seed,
        train=plan.splits.train,
        validation=plan.splits.validation,
        index=plan.index,
        is_sound=plan.is_sound,
        options=options,
        proposer=evaluator.models.open(proposer) if proposes else None,
    )


class SearchState(History):
    """One search of a run: its papers, its history, which it keeps in a folder, and its end."""

    def __init__(
        self, title: str, splits: Splits, folder: RunFolder, plan: Plan, observer: Observer
    ) -> None:
        self.start = plan.start if plan.strategy.searches else plan.seed
        super().__init__(self.start)
        self.title, self.splits, self.folder = title, splits, folder
        self._plan, self._observer = plan, observer
        self._kept: set[str] = set()
        self.calls = 0
        self.stopped = ""
        self.limit: str | None = None
        """The setting that stopped it, if one did."""

    def add_trial(self, page: Page, trial: Trial) -> None:
        super().add_trial(page, trial)
        self.keep_page(page)
        if trial.best:  # Written now, so that even a killed run leaves its best page.
            write_text(self.folder.prompt, page.render())
        self.folder.write_progress(self.trials)
        self._observer.tried(trial, self.folder)

    def keep_page(self, page: Page) -> None:
        if page.id not in self._kept:
            self._kept.add(page.id)
            self.folder.keep_page(page, structured=self._plan.settings.structured)

    def save(self, name: str, text: str) -> None:
        write_text(self.folder.path / name, text)

    @contextmanager
    def logging(self) -> Iterator[None]:
        with (
            self.folder.log_file.open("a", encoding="utf-8", buffering=1) as log,
            redirect_stdout(log),
            redirect_stderr(log),
        ):
            yield

    def outcome(self, cut_short: str = "") -> SearchOutcome:
        """`cut_short` says why it stopped, if it did not reach its end."""
        seed = self._plan.seed.id
        return SearchOutcome(
            candidates=len(self.tried - {seed}),
            skipped=len(self.skipped),
            unreadable=self.unreadable,
            calls=self.calls,
            stopped=self.stopped or cut_short,
            limit=self.limit,
            seed=next((trial.summary for trial in self.trials if trial.candidate == seed), None),
            winner=self.best.summary if self.best else None,
            edits=self.edits,
            gold_doubts=self.gold_doubts,
        )


class SearchRunner:
    """Runs a run's searches one after the other. None learns anything of another."""

    def __init__(
        self,
        plan: Plan,
        inputs: SearchInputs,
        evaluator: Evaluator,
        folder: RunFolder,
        observer: Observer,
        warn: Callable[[str], None],
    ) -> None:
        self.plan, self.strategy, self._inputs = plan, plan.strategy, inputs
        self._evaluator, self._observer, self._warn = evaluator, observer, warn
        state, folds = partial(SearchState, plan=plan, observer=observer), len(plan.folds)
        self.of_folds = [
            state(f"Searching without fold {n} of {folds}", splits, folder.of_fold(n))
            for n, splits in enumerate(plan.folds, 1)
        ]
        self.last = state("Searching on all papers" if folds else "Searching", plan.splits, folder)
        """The one that makes the winner."""
        self.free: set[str] = set()
        """The keys of the calls that were made beforehand, and cost no search anything."""
        self._made: set[str] = set()
        self._share = plan.calls_a_search(searches=self.strategy.searches)
        self._max_calls = plan.max_calls(searches=self.strategy.searches)

    @property
    def winner(self) -> Page:
        return self.last.best_page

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

    def keep_money_for_the_test(self) -> None:
        """For the calls that come before the searches."""
        if money := self._money(1):
            money.budget.allowance = SearchAllowance(money, [self.plan.splits.test], set(), 0)

    def run(self) -> None:
        states, budget = [*self.of_folds, self.last], self._evaluator.models.budget
        money = self._money(len(states))
        with one_wave() as attempt:
            searches = [
                attempt(self._run, state, money, len(states) - n)
                for n, state in enumerate(states, 1)
            ]
        self._evaluator.models.gateway.restrict_to(TEST_SERIES)
        budget.allowance, budget.prepaid = None, set()
        self._allow(self._max_calls - budget.calls)
        self._warn_of_idle(states, searches[-1])
        if isinstance(self.plan.settings.optimizer, Extension):  # Ours sift what they propose.
            self._warn_of_gold_values(searches)

    def _run(self, state: SearchState, money: RunMoney | None, searches_after: int) -> Search:
        budget, proposer = self._evaluator.models.budget, self._inputs.proposer
        self._allow(self._share)
        meter, before = Meter(budget, self._made - self.free), budget.calls
        evaluator = self._evaluator.with_model(meter.metered(self._evaluator.model))
        inputs = replace(
            self._inputs,
            train=state.splits.train,
            validation=state.splits.validation,
            proposer=proposer and meter.metered(proposer),
        )
        if self.strategy.searches:
            self._observer.began(state.title, self._max_calls)
        if money:
            parts = [inputs.train, inputs.validation]
            budget.allowance = SearchAllowance(money, parts, meter.answered, searches_after)
            if not (money.before or inputs.options.deferred):
                self._pilot(Search(inputs, evaluator, History(inputs.start)), meter)
        search = Search(inputs, evaluator, state)
        try:
            try:
                _unwrapped(partial(self._search, state, search))
            except RepliesPending:
                meter.close()
                self._made |= meter.waiting
                raise
            meter.close()
            _unwrapped(partial(conclude, search, state, evaluator.scorer))
        finally:
            state.calls = budget.calls - before
            self._made |= meter.answered
        return search

    def _search(self, state: SearchState, search: Search) -> None:
        try:
            state.stopped = _unwrapped(partial(self.strategy.run, search))
        except BudgetSpent as limit:
            by_calls = str(limit) == "max_calls" and search.calls_left == search.calls_allowed
            state.limit = self.plan.call_limit if by_calls else "max_usd"
            if self.plan.folds:
                state.stopped = f"its share of {state.limit} leaves no room for another step"
            elif state.limit == "search_calls":
                state.stopped = "search_calls leaves no room for another step"
            else:
                state.stopped = f"the rest of {state.limit} is needed for the test"

    def _allow(self, calls: int) -> None:
        """Moves the limit so that just so many calls are left, whatever was used before."""
        budget = self._evaluator.models.budget
        assert budget.max_calls is not None
        budget.max_calls += calls - budget.calls_allowed

    @cached_property
    def _costs(self) -> CallCosts | None:
        return costs_of_the_dearest_reader(self.plan)

    def _money(self, searches: int) -> RunMoney | None:
        """None if the searches need not mind `max_usd`, beyond keeping it."""
        plan, evaluator, budget = self.plan, self._evaluator, self._evaluator.models.budget
        if budget.max_usd is None or not self.strategy.searches:
            return None
        if (costs := self._costs) is None:
            return None
        papers = plan.splits.test
        longest = max(papers, key=lambda paper: costs.sizes[paper.id])
        call = evaluator.environment([longest], structured=False).call(plan.seed, longest.id)
        test = Reads(papers, self.test_calls, 0 if plan.folds else len(papers))
        quote = evaluator.model.backend.quote(call)
        return RunMoney(budget, costs, budget.receipts.copy(), test, quote, searches)

    def _pilot(self, search: Search, meter: Meter) -> None:
        """Makes some of a search's first calls ahead, so that it can size itself to their price."""
        budget = self._evaluator.models.budget
        papers = search.validation[: min(max(self._share // _CALLS_A_PILOT, 1), MOST_PILOTS)]
        with suppress(BudgetSpent):
            _unwrapped(partial(search.measure, search.start, papers[:1]))
            budget.prepaid = set(meter.answered)
            if _CALLS_A_PILOT <= budget.calls_left < budget.calls_allowed:
                _unwrapped(partial(search.measure, search.start, papers))
        budget.prepaid = set(meter.answered)

    def _warn_of_gold_values(self, searches: list[Search]) -> None:
        for search in searches:
            if search.best_page.instructions == search.start.instructions:
                continue
            lines = search.best_page.instructions.splitlines()
            if leaks := [leak for line in lines for leak in search.gold_values.sift(line)[1]]:
                self._warn(
                    "The winner's instructions hold a value from the gold, which flatters its "
                    f"score on those papers and may be copied into others: {leaks[0]!r:.200}"
                )
                return

    def _warn_of_idle(self, states: list[SearchState], last: Search) -> None:
        idle = [s for s in states if s.limit and s.tried <= {s.start.id}]
        if idle:
            where = f" in {len(idle)} of the {len(states)} searches" if self.of_folds else ""
            self._warn(f"{idle[0].limit} was too low for any candidate to be tried{where}.")
        if self.strategy.searches and self.plan.settings.examples and not last.examples:
            self._warn(
                "No worked example could be cut from the training papers. The gold's names must "
                "stand in the papers, and Molecule pages need a registry (docs/scoring.md)."
            )


def _unwrapped(step: Callable[[], Result]) -> Result:
    try:
        return step()
    except Halt as halt:
        raise halt.cause from None
