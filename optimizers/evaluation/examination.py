"""Measures the whole program that the settings name: with its critic, and its routing."""

from collections.abc import Sequence
from functools import partial

from goldsets.gold import Publication
from metrics.checks.routing import Audit, RoutingReport, report_routing
from metrics.scoring.scorer import PaperScore
from optimizers.evaluation.lab import Lab
from optimizers.evaluation.measured import Measured
from programs.adapter import Bench
from programs.gateway.deferred import one_wave
from programs.page import Page


def examine(
    lab: Lab,
    bench: Bench,
    pages: Sequence[Page],
    publications: Sequence[Publication],
    tolerated: tuple[type[Exception], ...],
) -> Measured:
    measure = partial(lab.measure, bench, repeats=lab.settings.repeats, tolerated=tolerated)
    policy = lab.settings.routing
    if policy is None:
        return measure(pages, publications, program=lab.program)
    by_id = {publication.id: publication for publication in publications}
    by_page: list[list[PaperScore]] = [[] for _ in pages]
    unscored: dict[str, Exception] = {}

    def route(page: Page, scores: list[PaperScore]) -> None:
        audit = Audit(by_id, policy)  # The cheap model may follow one page and not another.
        for stance, wave in audit.waves():
            program = partial(lab.program, stance=stance)
            measured = measure([page], [by_id[name] for name in wave], program=program)
            audit.record(score.answer.route for score in measured.scores[0])
            scores += measured.scores[0]
            unscored.update(measured.unscored)

    with one_wave() as attempt:
        for page, scores in zip(pages, by_page, strict=True):
            attempt(route, page, scores)
    places = {name: place for place, name in enumerate(by_id)}
    kept = [[s for s in scores if s.publication.id not in unscored] for scores in by_page]
    return Measured(
        [sorted(each, key=lambda s: places[s.publication.id]) for each in kept], unscored
    )


def routing_of(scores: Sequence[PaperScore], lab: Lab) -> RoutingReport | None:
    if lab.cheap is None or lab.settings.routing is None:
        return None
    decisions = [score.answer.route for score in scores if score.answer.route]
    names = lab.cheap.backend.name, lab.model.backend.name
    return report_routing(decisions, lab.settings.routing, *names)
