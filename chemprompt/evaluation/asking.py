"""Has a model answer for some pages, as `evaluate` and `compare` do."""

from collections.abc import Sequence
from dataclasses import dataclass

from chembase.errors import CheckFailed, ChempromptError, InputError
from chembase.files import fingerprint
from goldsets.gold import Publication
from goldsets.goldset import GoldSet, require_papers
from metrics.checks.routing import RoutingReport
from metrics.grounding.context import ContextReport
from metrics.scoring.scorer import PaperScore, Scorer
from optimizers.records import Spend
from optimizers.runs.observer import Observer
from optimizers.settings import ModelSettings
from programs.gateway.budget import BudgetSpent
from programs.gateway.calls import TransientFailure
from programs.page import Page


@dataclass(frozen=True)
class Asked:
    """A model's scored answers for some pages, and what they cost."""

    scores: list[list[PaperScore]]
    """For each page, on the same publications."""
    unscored: dict[str, str]
    warnings: list[str]
    scorer: Scorer
    model: str
    spend: Spend
    failure: ChempromptError | None
    context: ContextReport | None = None
    routing: RoutingReport | None = None
    """Of the last page."""


def unquoted(publications: Sequence[Publication], pages: Sequence[Page]) -> list[Publication]:
    """Those that are no worked example of a page, and so can judge them all."""
    left = [p for p in publications if not any(page.quotes(p.paper) for page in pages)]
    if not left:
        raise InputError(
            "Every chosen paper is a worked example of the prompt.", fix="Use split=test."
        )
    return left


def ask(
    pages: Sequence[Page],
    publications: Sequence[Publication],
    gold: GoldSet,
    settings: ModelSettings,
    observer: Observer,
) -> Asked:
    require_papers(publications, supplements=settings.si)
    chosen, publications = publications, unquoted(publications, pages)
    quoted = sorted({p.id for p in chosen} - {p.id for p in publications})
    answers = len({page.id for page in pages}) * len(publications) * settings.repeats
    calls = answers * settings.calls_a_paper
    if settings.max_calls is not None and settings.max_calls < calls:
        raise InputError(
            f"max_calls={settings.max_calls} is too few: this needs up to {calls} calls.",
            fix="Raise it, or use fewer papers with limit= or split=.",
        )
    observer.preparing()
    from optimizers.evaluation.evaluator import Evaluator
    from optimizers.evaluation.paper_checks import reading_warnings, require_readable
    from programs.attachments import unsent_supplements

    account = fingerprint([settings.model_dump(), [page.id for page in pages]])
    with Evaluator(settings, gold, account) as evaluator:
        for page in pages:
            require_readable(evaluator, page, publications)
        warnings = [
            *gold.warnings,
            *evaluator.models.warnings,
            *reading_warnings(evaluator, publications),
        ]
        warnings += unsent_supplements(publications, si=settings.si)
        if quoted:
            warnings.append(
                f"Left out, since the prompt's examples quote them: {', '.join(quoted)}."
            )
        for warning in warnings:
            observer.warned(warning)
        evaluator.models.on_entry = lambda entry: observer.called(evaluator.models.spend)
        observer.began("Evaluating", calls)
        try:
            measured = evaluator.evaluate(
                pages,
                publications,
                structured=settings.structured,
                tolerated=(TransientFailure, BudgetSpent),
            )
        except KeyboardInterrupt:
            observer.stopping()
            raise
    measured.require_a_score()
    failure = None
    if measured.unscored:
        causes = measured.unscored.values()
        cut_short = CheckFailed(f"max_usd ran out, so {len(causes)} publications were not scored.")
        failure = next((e for e in causes if isinstance(e, TransientFailure)), cut_short)
    unscored, model = measured.reasons, evaluator.model.backend.name
    programs = evaluator.context_report(publications), evaluator.routing_report(measured.scores[-1])
    return Asked(
        measured.scores,
        unscored,
        warnings,
        evaluator.scorer,
        model,
        evaluator.models.spend,
        failure,
        *programs,
    )
