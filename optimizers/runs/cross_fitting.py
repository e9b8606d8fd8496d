"""The test of a run with folds: every paper once, with a page that was made without it."""

from collections.abc import Sequence
from functools import partial
from statistics import fmean
from typing import Any

from goldsets.gold import Publication
from metrics.scoring.scorer import PaperScore
from optimizers.evaluation.scores import PageScores, TooLittleMoney
from optimizers.records import Comparison, Fold, HarmCheck
from optimizers.runs.final_test import FinalTest
from optimizers.runs.metering import Meter
from optimizers.runs.search_runner import SearchRunner, SearchState
from programs.gateway.budget import BudgetSpent
from programs.gateway.calls import Rejected
from programs.gateway.deferred import one_wave
from programs.page import Page


class CrossFitting:
    """Measures the seed before the searches, and their pages against it afterwards."""

    def __init__(self, test: FinalTest, searches: SearchRunner) -> None:
        self._test, self._searches, self._plan = test, searches, test.plan
        self._formats = [False, True] if self._plan.settings.structured else [False]
        self._seed: dict[bool, PageScores] = {}
        """By whether the replies are JSON."""

    def measure_seed(self) -> None:
        """In the searches' series, so that they find these replies when they ask for them."""
        plan, evaluator = self._plan, self._test.evaluator
        meter = Meter(evaluator.models.budget)
        metered = evaluator.with_model(meter.metered(evaluator.model))
        evaluate = partial(metered.evaluate, tolerated=(Rejected,))
        self._searches.keep_money_for_the_test()
        most_calls = plan.max_calls(searches=plan.strategy.searches)
        self._test.observer.began("Measuring the baseline", most_calls)
        try:
            with one_wave() as attempt:
                measured = {
                    form: attempt(evaluate, [plan.seed], plan.splits.test, structured=form)
                    for form in self._formats
                }
        except BudgetSpent as limit:
            raise TooLittleMoney(
                f"{limit} is too low for the baseline and the folds' pages to read every paper.",
                fix="Raise it. Replies that were already bought are not paid for again.",
            ) from None
        self._seed = measured
        self._searches.free = meter.answered

    def test(self) -> dict[str, Any]:
        """By their names in a run's result."""
        plan, folds, winner = self._plan, self._searches.of_folds, self._searches.winner
        jobs = [(f.best_page, f.splits.test, form) for form in self._formats for f in folds]
        jobs.append((winner, tuple(plan.harm_papers), False))
        replies = sum(len(papers) for page, papers, _ in jobs if page.id != plan.seed.id)
        calls = replies * plan.settings.repeats * plan.settings.calls_a_paper
        self._test.observer.began("Testing", self._test.evaluator.models.budget.calls + calls)
        with one_wave() as attempt:
            *measured, harm = [attempt(self._against_seed, *job) for job in jobs]
        as_csv, as_json = measured[: len(folds)], measured[len(folds) :]
        found: dict[str, Any] = {
            "test": self._compare(as_csv, structured=False),
            "folds": [_fold(state, own) for state, own in zip(folds, as_csv, strict=True)],
            "harm_check": None if winner.id == plan.seed.id else self._harm_check(harm),
        }
        if as_json:
            with self._test.tolerating_failure():
                found["structured_test"] = self._compare(as_json, structured=True)
        return found

    def _against_seed(
        self, page: Page, papers: Sequence[Publication], structured: bool
    ) -> PageScores:
        """The seed's scores and the page's. A page that is the seed needs no replies of its own."""
        names, seed = {publication.id for publication in papers}, self._seed[structured]
        is_seed = page.id == self._plan.seed.id
        own = seed if is_seed else self._test.sample([page], papers, structured=structured)
        unscored = {n: cause for n, cause in (seed.unscored | own.unscored).items() if n in names}
        scored = names - unscored.keys()
        sides = [[s for s in side.scores[0] if s.publication.id in scored] for side in (seed, own)]
        return PageScores(sides, unscored, seed.refused & own.refused & names)

    def _compare(self, folds: Sequence[PageScores], *, structured: bool) -> Comparison:
        places = {publication.id: n for n, publication in enumerate(self._plan.splits.test)}
        sides = [[score for fold in folds for score in fold.scores[side]] for side in (0, 1)]
        pooled = PageScores(
            [sorted(side, key=lambda score: places[score.publication.id]) for side in sides],
            {name: cause for fold in folds for name, cause in fold.unscored.items()},
            {name for fold in folds for name in fold.refused},
        )
        pages = {p.id: fold.best_page for fold in self._searches.of_folds for p in fold.splits.test}
        return self._test.compare(pooled, pages, structured=structured)

    def _harm_check(self, measured: PageScores) -> HarmCheck | None:
        if measured.missing or not measured.scores[0]:  # The rest might just be the easy ones.
            reason = measured.reasons[min(measured.missing or measured.unscored)]
            self._test.warn(f"The winner could not be checked for harm: {reason}")
            return None
        seed, winner = map(_mean, measured.scores)
        return HarmCheck(
            publications=sorted({score.publication.id for score in measured.scores[0]}),
            seed=seed,
            winner=winner,
            passed=winner >= seed,
        )


def _fold(state: SearchState, measured: PageScores) -> Fold:
    seed, own = measured.scores
    return Fold(
        page=state.best_page.id,
        publications=[publication.id for publication in state.splits.test],
        difference=_mean(own) - _mean(seed) if own else None,
        train=[publication.id for publication in state.splits.train],
        validation=[publication.id for publication in state.splits.validation],
        search=state.outcome(),
    )


def _mean(scores: Sequence[PaperScore]) -> float:
    return fmean(score.score for score in scores)
