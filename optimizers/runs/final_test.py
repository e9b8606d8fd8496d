"""The winner against the seed, on the papers that the search never saw."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from goldsets.gold import Publication
from metrics.doubts.withheld import withheld
from metrics.scoring.scorer import PaperScore
from metrics.scoring.summary import observations, summarize
from metrics.statistics.intervals import compare
from optimizers.evaluation.evaluator import TEST_SERIES, Evaluator
from optimizers.evaluation.scores import PageScores, TooLittleMoney
from optimizers.guards import copied_examples
from optimizers.records import Comparison
from optimizers.runs.folder import RunFolder
from optimizers.runs.observer import Observer, Tested
from optimizers.runs.plan import Plan
from programs.gateway.budget import BudgetSpent
from programs.gateway.calls import Rejected, TransientFailure
from programs.page import Page

"""Replies are drawn afresh: a page may have been chosen for its luck in an earlier evaluation."""


@dataclass(frozen=True)
class FinalTest:
    """Compares pages on the test papers, with replies that are drawn afresh."""

    plan: Plan
    evaluator: Evaluator
    folder: RunFolder
    observer: Observer
    warn: Callable[[str], None]

    def run(self, winner: Page) -> dict[str, Any]:
        """By their names in a run's result."""
        plan, budget = self.plan, self.evaluator.models.budget
        # A winner that is the seed needs no replies of its own.
        pages = list({page.id: page for page in (plan.seed, winner)}.values())
        self.observer.began("Testing", budget.calls + len(pages) * plan.test_calls_a_page)

        def test(structured: bool) -> Comparison:
            measured = self.sample(pages, plan.splits.test, structured=structured)
            pages_by_paper = {publication.id: winner for publication in plan.splits.test}
            return self.compare(measured, pages_by_paper, structured=structured)

        tests = {"test": test(structured=False)}
        if plan.settings.structured:
            with self.tolerating_failure():
                tests["structured_test"] = test(structured=True)
        return tests

    def sample(
        self, pages: Sequence[Page], papers: Sequence[Publication], *, structured: bool
    ) -> PageScores:
        tolerated = (TransientFailure, Rejected, BudgetSpent)
        return self.evaluator.evaluate(
            pages, papers, structured=structured, series=TEST_SERIES, tolerated=tolerated
        )

    @contextmanager
    def tolerating_failure(self) -> Iterator[None]:
        """For the test with JSON replies, on which the verdict does not depend."""
        try:
            yield
        except (TransientFailure, Rejected, TooLittleMoney) as error:
            self.warn(f"The test with JSON replies did not take place: {error.cause}")

    def compare(
        self, measured: PageScores, pages: Mapping[str, Page], *, structured: bool
    ) -> Comparison:
        """Holds the last scores against the first. `pages` has the page behind each of the last."""
        evaluator, test = self.evaluator, self.plan.splits.test
        measured.require_a_score()
        seed, winner, unscored = measured.scores[0], measured.scores[-1], measured.reasons
        self.observer.tested(Tested(seed, winner, evaluator.scorer, structured), self.folder)
        difference = compare(observations(seed), observations(winner), len(self.plan.folds))
        if missing := sorted(measured.missing):
            self.warn(
                f"{len(missing)} of the {len(test)} test papers are left out for both prompts: "
                f"{unscored[missing[0]]}"
            )
            # The papers that are left may be just those that suit one page.
            difference = difference.model_copy(update={"verdict": "no_evidence"})
        scored = [publication.id for publication in test if publication.id not in unscored]
        return Comparison(
            **dict(difference),
            seed=summarize(seed),
            winner=summarize(winner),
            publications=scored,
            unscored=unscored,
            refused=sorted(measured.refused),
            copied_examples=self._flag_copies(pages, winner),
            earlier_runs=self.folder.runs_tested_on(scored),
            reviews={
                score.publication.id: list(score.answer.reviews)
                for score in winner
                if score.answer.reviews and not score.answer.sample
            },
            context=evaluator.context_report(test),
            routing=evaluator.routing_report(winner),
            seed_routing=evaluator.routing_report(seed),
            reachable_f1=(self.plan.triage.f1(seed), self.plan.triage.f1(winner)),
            withheld=withheld(seed, winner, self.plan.index, evaluator.scorer.rules),
        )

    def _flag_copies(self, pages: Mapping[str, Page], scores: Sequence[PaperScore]) -> list[str]:
        copied = sorted(
            {s.publication.id for s in scores if [*copied_examples(pages[s.publication.id], s)]}
        )
        if copied:
            self.warn(
                f"On {len(copied)} of the test papers, the winner's reply copies a row of its own "
                f"examples: {', '.join(copied[:3])}{' and others' if len(copied) > 3 else ''}."
            )
        return copied
