"""Scores pages on papers, with the models and the scorer that the settings name."""

from collections import Counter
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any, Self, TypeVar

from goldsets.gold import Publication
from goldsets.goldset import GoldSet
from metrics.checks.routing import Audit, RoutingReport, report_routing
from metrics.grounding.context import ContextReport, report_context
from metrics.grounding.selection import Selector
from metrics.scoring.scorer import PaperScore
from optimizers.evaluation.custom_metric import with_metric
from optimizers.evaluation.models import ModelPool
from optimizers.evaluation.scores import PageScores
from optimizers.evaluation.setup import build_scorer, with_embeddings
from optimizers.settings import ModelSettings
from optimizers.settings.extensions import Extension
from optimizers.workers.threads import together
from programs.attachments import Attachments, excerpts_by
from programs.environment import Environment
from programs.gateway.budget import BudgetSpent
from programs.gateway.calls import Delivery, Halt, Rejected, TransientFailure
from programs.gateway.deferred import one_wave
from programs.gateway.engine import Model
from programs.page import Page
from programs.pipeline import Pipeline
from programs.signature import build_schema

T = TypeVar("T")
TEST_SERIES = "test"
_Job = tuple[int, Publication, int]
"""A program's number, a paper and a sample."""
_Failures = tuple[type[Exception], ...]


class Evaluator:
    """Runs programs on papers and scores their answers. Closing it closes its models."""

    def __init__(
        self, settings: ModelSettings, gold: GoldSet, account: str, metric: Extension | None = None
    ) -> None:
        self.settings, self.models = settings, ModelPool(settings, account)
        self.scorer = build_scorer(settings, gold)
        if any(publication.prose for publication in gold.publications):
            self.scorer, warnings = with_embeddings(self.scorer, settings, self.models.gateway)
            self.models.warnings += warnings
        self.scorer = with_metric(self.scorer, metric) if metric else self.scorer
        self.model = self.models.open(settings.model)
        cheap = self.models.open(settings.cheap_model) if settings.cheap_model else None
        has_own_model = settings.critic is not None and settings.critic_model
        critic = self.models.open(has_own_model or settings.model)
        rules = self.scorer.rules
        self.pipeline = Pipeline(rules, critic, settings.critic, cheap, settings.routing)
        self._schema = build_schema(gold.profile)
        self._selector = Selector(gold.profile, settings.context_share)
        excerpt = excerpts_by(self._selector) if settings.context == "selected" else None
        self._attachments = Attachments(
            settings.si, settings.vision, settings.drop_references, excerpt
        )
        self._system_first = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.models.close()

    def with_model(self, model: Model) -> Self:
        other = copy(self)
        other.model = model
        return other

    def in_stored_order(self, pages: Sequence[Page], publications: Sequence[Publication]) -> Self:
        """One that sends the system part first, if most stored replies were asked for that way.

        Earlier versions sent it first to Claude. Those replies are not bought again, and since the
        order may change a reply, the pages that are held against each other all get the same one.
        """
        if not self.model.backend.delivery.paper_first:
            return self
        earlier = copy(self)
        earlier._system_first = True
        is_stored = earlier._stored(pages, publications) > self._stored(pages, publications)
        return earlier if is_stored else self

    def _stored(self, pages: Sequence[Page], publications: Sequence[Publication]) -> int:
        environment = self.environment(publications, structured=self.settings.structured)
        calls = (environment.call(page, paper.id) for page in pages for paper in publications)
        return sum(
            self.models.holds(self.model, replace(call, series=series))
            for call in calls
            for series in ("", TEST_SERIES)
        )

    @property
    def delivery(self) -> Delivery:
        return self.environment([], structured=False).delivery

    def environment(
        self, publications: Sequence[Publication], *, structured: bool, series: str = ""
    ) -> Environment:
        """One in which a program can read these papers, and no others."""
        papers = {paper.id: self._attachments.files(paper) for paper in publications}
        profile = self.scorer.rules.profile
        usual = Environment(
            profile, self._schema, self.model, papers, structured, series, self._attachments
        )
        return replace(usual, system_first=self._system_first)

    def evaluate(
        self,
        pages: Sequence[Page],
        publications: Sequence[Publication],
        *,
        structured: bool,
        series: str = "",
        tolerated: _Failures = (),
    ) -> PageScores:
        """Scores pages in the whole program that the settings name, with critic and routing."""
        environment = self.environment(publications, structured=structured, series=series)
        program = partial(self.pipeline.program, environment)
        measure = partial(self.measure, repeats=self.settings.repeats, tolerated=tolerated)
        if (policy := self.settings.routing) is None:
            return measure([program(page) for page in pages], publications)
        by_id = {publication.id: publication for publication in publications}
        by_page: list[list[PaperScore]] = [[] for _ in pages]
        unscored: dict[str, Exception] = {}
        refusals: list[str] = []

        def route(page: Page, scores: list[PaperScore]) -> None:
            audit = Audit(by_id, policy)  # The cheap model may follow one page and not another.
            for stance, wave in audit.waves():
                measured = measure([program(page, stance)], [by_id[name] for name in wave])
                audit.record(score.answer.route for score in measured.scores[0])
                scores += measured.scores[0]
                unscored.update(measured.unscored)
                refusals.extend(measured.refused)

        with one_wave() as attempt:
            for page, scores in zip(pages, by_page, strict=True):
                attempt(route, page, scores)
        places = {name: place for place, name in enumerate(by_id)}
        kept = [[s for s in scores if s.publication.id not in unscored] for scores in by_page]
        return PageScores(
            [sorted(each, key=lambda s: places[s.publication.id]) for each in kept],
            unscored,
            {name for name, count in Counter(refusals).items() if count == len(pages)},
        )

    def measure(
        self,
        programs: Sequence[Any],
        publications: Sequence[Publication],
        *,
        repeats: int = 1,
        tolerated: _Failures = (),
    ) -> PageScores:
        """Scores each program on all the papers.

        A `tolerated` failure leaves its publication unscored. Any other is raised.
        """
        numbers = range(len(programs))
        jobs = [(n, p, sample) for p in publications for n in numbers for sample in range(repeats)]
        failures: dict[tuple[str, int, int], Exception] = {}

        def score(n: int, publication: Publication, sample: int) -> PaperScore | None:
            try:
                prediction = programs[n](paper=publication.id, sample=sample)
                return self.scorer(publication, prediction.answer)
            except Halt as halt:
                if not isinstance(halt.cause, tolerated):
                    raise halt.cause from None
                failures[publication.id, n, sample] = halt.cause
                return None

        results = self._in_cache_order(score, jobs)
        unscored = {name: failures[name, n, sample] for name, n, sample in sorted(failures)}
        refusals = {(name, n) for (name, n, _), e in failures.items() if isinstance(e, Rejected)}
        refused = {name for name in unscored if all((name, n) in refusals for n in numbers)}
        scores: list[list[PaperScore]] = [[] for _ in programs]
        for (n, publication, _), result in zip(jobs, results, strict=True):
            if result and publication.id not in unscored:
                scores[n].append(result)
        return PageScores(scores, unscored, refused)

    def measure_each(
        self, program: Callable[[Page], Any], jobs: Sequence[tuple[Page, Publication]]
    ) -> list[PaperScore]:
        """Scores the program of each page on that page's own paper."""
        numbers = {page.id: n for n, (page, _) in enumerate(jobs)}
        programs = {n: program(jobs[n][0]) for n in numbers.values()}

        def score(n: int, publication: Publication, sample: int) -> PaperScore:
            return self.scorer(publication, programs[n](paper=publication.id).answer)

        try:
            return self._in_cache_order(score, [(numbers[page.id], p, 0) for page, p in jobs])
        except Halt as halt:
            raise halt.cause from None

    def reviewed(self, scores: Sequence[PaperScore], page: Page) -> Sequence[PaperScore]:
        """With the critic's reviews, if there is a critic and the budget reaches to all of them."""
        environment = self.environment([score.publication for score in scores], structured=False)
        if (critic := self.pipeline.critic(environment, page)) is None:
            return scores

        def review(score: PaperScore) -> PaperScore:
            answer = critic(paper=score.publication.id, answer=score.answer).answer
            return replace(score, answer=answer)

        try:
            return together(review, [(score,) for score in scores], self.model.concurrency)
        except Halt as halt:
            if isinstance(halt.cause, BudgetSpent | TransientFailure | Rejected):
                return scores
            raise

    def context_report(self, publications: Sequence[Publication]) -> ContextReport | None:
        if self.settings.context == "whole":
            return None
        rules = self.scorer.rules
        return report_context(publications, self._selector, rules, supplements=self.settings.si)

    def routing_report(self, scores: Sequence[PaperScore]) -> RoutingReport | None:
        cheap, policy = self.pipeline.cheap_model, self.settings.routing
        if cheap is None or policy is None:
            return None
        decisions = [score.answer.route for score in scores if score.answer.route]
        return report_routing(decisions, policy, cheap.backend.name, self.model.backend.name)

    def _in_cache_order(self, work: Callable[..., T], jobs: Sequence[_Job]) -> list[T]:
        """Calls that share a prefix follow each other. Results come in the order of `jobs`."""
        delivery, width = self.delivery, self.model.concurrency
        # Where money may run out, a paper's calls stay together, so that pairs are whole.
        page_leads = delivery.api == "embedded" or (
            not delivery.paper_leads and self.settings.max_usd is None
        )
        papers = {name: n for n, name in enumerate(dict.fromkeys(job[1].id for job in jobs))}
        seen: Counter[str] = Counter()
        keys = []
        for page, publication, _ in jobs:
            # A provider caches a paper once it has read it, so its calls go in successive waves.
            wave = papers[publication.id] // (width if self.settings.max_usd is None else 1)
            keys.append((page, 0) if page_leads else (wave, seen[publication.id]))
            seen[publication.id] += 1
        order = sorted(range(len(jobs)), key=keys.__getitem__)
        results = dict(zip(order, together(work, [jobs[n] for n in order], width), strict=True))
        return [results[n] for n in range(len(jobs))]
