"""Measures pages on papers: the models, their gateway and the scorer, put together."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Self, TypeVar

from goldsets.gold import Publication
from goldsets.goldset import GoldSet
from metrics.checks.routing import Stance
from metrics.grounding.context import ContextReport, report_context
from metrics.grounding.selection import Selector
from metrics.scoring.scorer import PaperScore
from optimizers.evaluation.measured import Measured
from optimizers.evaluation.setup import build_scorer, with_embeddings
from optimizers.runs.records import Spend
from optimizers.settings import ModelSettings
from optimizers.workers.threads import together
from programs.adapter import Bench
from programs.attachments import Reading, excerpts_by
from programs.critic import Critic
from programs.extractor import Extractor
from programs.gateway.budget import Budget, BudgetSpent
from programs.gateway.calls import Halt, TransientFailure
from programs.gateway.engine import Model
from programs.gateway.gateway import Entry, Gateway, Policy
from programs.gateway.options import open_backend
from programs.gateway.store import ReplyStore
from programs.page import Page
from programs.pipeline import Cascade, Reviewed, cheap_bench
from programs.replies import CHEAP, CRITIC
from programs.signature import build_schema

T = TypeVar("T")
_Job = tuple[int, Publication, int]
"""A page's number, a paper and a sample."""


class Lab:
    def __init__(self, settings: ModelSettings, gold: GoldSet, account: str) -> None:
        """Runs with the same `account` share `max_usd`, so a repeat cannot spend it again."""
        self.settings = settings
        self.on_entry: Callable[[Entry], None] = lambda entry: None
        store = ReplyStore(settings.store)
        store.check_writable()
        self.budget = Budget(settings.max_calls, settings.max_usd, store.charged(account))
        policy = Policy(settings.concurrency, settings.retries, account)
        self._gateway = Gateway(store, self.budget, policy, lambda entry: self.on_entry(entry))
        self._schema = build_schema(gold.profile)
        self._selector = Selector(gold.profile, settings.context_share)
        excerpt = excerpts_by(self._selector) if settings.context == "selected" else None
        self._reading = Reading(settings.si, settings.vision, settings.drop_references, excerpt)
        self._models: dict[str, Model] = {}
        self.scorer, self.warnings = build_scorer(settings, gold), list[str]()
        if any(publication.prose for publication in gold.publications):
            self.scorer, self.warnings = with_embeddings(self.scorer, settings, self._gateway)
        if settings.answered_by and not settings.uses_packets:
            self.warnings.append("answered_by= is only for model=packets/<folder>.")
        self.model = self.open_model(settings.model)
        self.cheap = self.open_model(settings.cheap_model) if settings.cheap_model else None
        has_own_model = settings.critic is not None and settings.critic_model
        self._critic_model = self.open_model(has_own_model or settings.model)

    @property
    def spend(self) -> Spend:
        budget = self.budget
        usd = budget.usd if budget.price_known else None
        return Spend(
            calls=budget.calls, new_calls=budget.bought, usd=usd, stored_usd=budget.stored_usd
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        with suppress(KeyboardInterrupt):  # A second Ctrl+C gives up the calls in flight.
            self._gateway.close()
            for model in self._models.values():
                model.backend.close()
            self._gateway.submit_open_requests()

    def restrict_to(self, series: str) -> None:
        self._gateway.restrict_to(series)

    def open_model(self, name: str) -> Model:
        if name not in self._models:
            backend = open_backend(self.settings.model_options(name))
            self._gateway.require_price(backend)
            self.warnings += getattr(backend, "warnings", ())
            self._models[name] = Model(self._gateway, backend)
        return self._models[name]

    def bench(self, publications: Sequence[Publication], *, structured: bool) -> Bench:
        papers = {publication.id: self._reading.files(publication) for publication in publications}
        profile = self.scorer.rules.profile
        return Bench(profile, self._schema, self.model, papers, structured, reading=self._reading)

    def program(
        self, bench: Bench, page: Page, stance: Stance = "audit", *, as_meant: bool = False
    ) -> Reviewed | Cascade:
        """The extractor, with the critic and the routing that the settings ask for."""
        label = page.id + ".json" * bench.structured
        strong = Reviewed(bench, page, self._critic(bench, label), as_meant=as_meant)
        if self.cheap is None or self.settings.routing is None:
            return strong
        critic = self._critic(bench, label + CHEAP)
        cheap = Reviewed(cheap_bench(bench, self.cheap), page, critic, as_meant=as_meant)
        return Cascade(cheap, strong, self.scorer.rules, self.settings.routing, stance)

    def reviewed(self, scores: Sequence[PaperScore], page: Page) -> Sequence[PaperScore]:
        """With the critic's reviews, if there is a critic and the budget reaches to all of them."""
        if self.settings.critic is None:
            return scores
        bench = self.bench([score.publication for score in scores], structured=False)
        critic = self._critic(bench, page.id)
        assert critic

        def review(score: PaperScore) -> PaperScore:
            answer = critic(paper=score.publication.id, answer=score.answer).answer
            return replace(score, answer=answer)

        try:
            return together(review, [(score,) for score in scores], self.model.concurrency)
        except Halt as halt:
            if isinstance(halt.cause, BudgetSpent | TransientFailure):
                return scores
            raise

    def context_report(self, publications: Sequence[Publication]) -> ContextReport | None:
        if self.settings.context == "whole":
            return None
        rules = self.scorer.rules
        return report_context(publications, self._selector, rules, supplements=self.settings.si)

    def _critic(self, bench: Bench, label: str) -> Critic | None:
        if self.settings.critic is None:
            return None
        bench = replace(bench, model=self._critic_model)
        return Critic(bench, self.scorer.rules, self.settings.critic, label=label + CRITIC)

    def measure(
        self,
        bench: Bench,
        pages: Sequence[Page],
        publications: Sequence[Publication],
        *,
        repeats: int = 1,
        tolerated: tuple[type[Exception], ...] = (),
        program: Callable[[Bench, Page], Any] = Extractor,
    ) -> Measured:
        """A `tolerated` failure leaves its publication unscored. Any other is raised."""
        programs = [program(bench, page) for page in pages]
        jobs = [(n, p, s) for p in publications for n in range(len(pages)) for s in range(repeats)]
        unscored: dict[str, Exception] = {}

        def score(n: int, publication: Publication, sample: int) -> PaperScore | None:
            try:
                prediction = programs[n](paper=publication.id, sample=sample)
                return self.scorer(publication, prediction.answer)
            except Halt as halt:
                if not isinstance(halt.cause, tolerated):
                    raise halt.cause from None
                unscored[publication.id] = halt.cause
                return None

        results = self._in_cache_order(score, jobs)
        scores: list[list[PaperScore]] = [[] for _ in pages]
        for (n, publication, _), result in zip(jobs, results, strict=True):
            if result and publication.id not in unscored:
                scores[n].append(result)
        return Measured(scores, unscored)

    def measure_each(
        self, bench: Bench, jobs: Sequence[tuple[Page, Publication]]
    ) -> list[PaperScore]:
        """Each page on its own paper."""
        numbers = {page.id: n for n, (page, _) in enumerate(jobs)}
        programs = {n: Extractor(bench, jobs[n][0]) for n in numbers.values()}

        def score(n: int, publication: Publication, sample: int) -> PaperScore:
            return self.scorer(publication, programs[n](paper=publication.id).answer)

        try:
            return self._in_cache_order(score, [(numbers[page.id], p, 0) for page, p in jobs])
        except Halt as halt:
            raise halt.cause from None

    def _in_cache_order(self, work: Callable[..., T], jobs: Sequence[_Job]) -> list[T]:
        """Calls that share a prefix follow each other. Results come in the order of `jobs`."""
        api, width = self.model.backend.delivery.api, self.model.concurrency
        papers = {name: n for n, name in enumerate(dict.fromkeys(job[1].id for job in jobs))}
        seen: Counter[str] = Counter()
        keys = []
        for page, publication, _ in jobs:
            # Where money may run out, a paper's calls stay together, so that pairs are whole.
            page_leads = api == "embedded" or (api == "chat" and self.budget.max_usd is None)
            # A provider caches a paper once it has read it, so its calls go in successive waves.
            wave = papers[publication.id] // (width if self.budget.max_usd is None else 1)
            keys.append((page, 0) if page_leads else (wave, seen[publication.id]))
            seen[publication.id] += 1
        order = sorted(range(len(jobs)), key=keys.__getitem__)
        results = dict(zip(order, together(work, [jobs[n] for n in order], width), strict=True))
        return [results[n] for n in range(len(jobs))]
