"""The winner against the seed, on the papers that the search never saw."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from metrics.scoring import PaperScore
from metrics.statistics import compare
from metrics.summary import observations, summarize
from metrics.withheld import withheld
from optimizers.examination import examine, routing_of
from optimizers.folder import RunFolder
from optimizers.guards import copied_examples
from optimizers.lab import Lab
from optimizers.measured import TooLittleMoney
from optimizers.observer import Observer, Tested
from optimizers.plan import Plan
from optimizers.records import Comparison
from programs.gateway.budget import BudgetSpent
from programs.gateway.calls import TransientFailure
from programs.page import Page

TEST_SERIES = "test"
"""Replies are drawn afresh: a page may have been chosen for its luck in an earlier evaluation."""


@dataclass(frozen=True)
class FinalTest:
    plan: Plan
    lab: Lab
    folder: RunFolder
    observer: Observer
    warn: Callable[[str], None]

    def run(self, winner: Page) -> dict[str, Comparison]:
        """By their names in a run's result."""
        plan, budget = self.plan, self.lab.budget
        budget.held_calls = 0
        # A winner that is the seed needs no replies of its own.
        pages = list({page.id: page for page in (plan.seed, winner)}.values())
        self.observer.began("Testing", budget.calls + len(pages) * plan.test_calls_a_page)
        tests = {"test": self._compare(pages, structured=False)}
        if plan.settings.structured:
            try:
                tests["structured_test"] = self._compare(pages, structured=True)
            except (TransientFailure, TooLittleMoney) as error:
                self.warn(f"The test with JSON replies did not take place: {error.cause}")
        return tests

    def _compare(self, pages: list[Page], *, structured: bool) -> Comparison:
        lab, test = self.lab, self.plan.splits.test
        bench = replace(lab.bench(test, structured=structured), series=TEST_SERIES)
        measured = examine(lab, bench, pages, test, tolerated=(TransientFailure, BudgetSpent))
        measured.require_a_score()
        seed, winner, unscored = measured.scores[0], measured.scores[-1], measured.reasons
        self.observer.tested(Tested(seed, winner, lab.scorer, structured), self.folder)
        if unscored:
            self.warn(
                f"{len(unscored)} of the {len(test)} test papers are left out for both prompts: "
                f"{next(iter(unscored.values()))}"
            )
        scored = [publication.id for publication in test if publication.id not in unscored]
        return Comparison(
            **dict(compare(observations(seed), observations(winner))),
            seed=summarize(seed),
            winner=summarize(winner),
            publications=scored,
            unscored=unscored,
            copied_examples=self._flag_copies(pages[-1], winner),
            earlier_runs=self.folder.runs_tested_on(scored),
            reviews={
                score.publication.id: list(score.answer.reviews)
                for score in winner
                if score.answer.reviews and not score.answer.sample
            },
            context=lab.context_report(test),
            routing=routing_of(winner, lab),
            seed_routing=routing_of(seed, lab),
            reachable_f1=(self.plan.triage.f1(seed), self.plan.triage.f1(winner)),
            withheld=withheld(seed, winner, self.plan.index, lab.scorer.rules),
        )

    def _flag_copies(self, page: Page, scores: Sequence[PaperScore]) -> list[str]:
        copied = sorted({s.publication.id for s in scores if [*copied_examples(page, s)]})
        if copied:
            self.warn(
                f"On {len(copied)} of the test papers, the winner's reply copies a row of its own "
                f"examples: {', '.join(copied[:3])}{' and others' * (len(copied) > 3)}."
            )
        return copied
