"""Has models answer for some pages, as `evaluate` and `compare` do."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

from chembase.errors import CheckFailed, ChempromptError, InputError
from chembase.files import fingerprint
from goldsets.gold import Publication
from goldsets.goldset import GoldSet, require_papers
from metrics.checks.routing import RoutingReport
from metrics.grounding.context import ContextReport
from metrics.scoring.scorer import PaperScore, Scorer
from optimizers.evaluation.scores import PageScores
from optimizers.records import Spend
from optimizers.runs.observer import Observer
from optimizers.settings import ModelSettings
from programs.gateway.budget import BudgetSpent
from programs.gateway.calls import Rejected, TransientFailure
from programs.gateway.deferred import one_wave
from programs.gateway.first_replies import PAPERS_TO_TELL
from programs.gateway.gateway import Entry
from programs.page import Page

if TYPE_CHECKING:
    from optimizers.evaluation.evaluator import Evaluator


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
    """That of all the models that were asked together."""
    failure: ChempromptError | None
    """Why papers other than the `refused` are missing. With one, no verdict is final."""
    refused: Set[str] = frozenset()
    """Those of `unscored` that the provider refused with every page."""
    ledger: Sequence[Entry] = ()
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
    return ask_each([settings.model], pages, publications, gold, settings, observer)[0]


def ask_each(
    models: Sequence[str],
    pages: Sequence[Page],
    publications: Sequence[Publication],
    gold: GoldSet,
    settings: ModelSettings,
    observer: Observer,
) -> list[Asked]:
    """The models share one budget. All are opened and checked before the first is paid."""
    require_papers(publications, supplements=settings.si)
    chosen, publications = publications, unquoted(publications, pages)
    answers = len(models) * len({page.id for page in pages}) * len(publications) * settings.repeats
    calls = answers * settings.calls_a_paper
    if settings.max_calls is not None and settings.max_calls < calls:
        raise InputError(
            f"max_calls={settings.max_calls} is too few: this needs up to {calls} calls.",
            fix="Raise it, or use fewer papers.",
        )
    observer.preparing()
    from optimizers.evaluation.evaluator import Evaluator

    account = fingerprint([settings.model_dump(), [page.id for page in pages]])
    ledger: list[Entry] = []
    with Evaluator(settings, gold, account) as first:
        pool = first.models
        opened = [first.with_model(pool.open(name)) for name in models]
        evaluators = [each.in_stored_order(pages, publications) for each in opened]
        warnings = [*gold.warnings, *_checked(evaluators, pages, publications)]
        if quoted := sorted({p.id for p in chosen} - {p.id for p in publications}):
            warnings.append(
                f"Left out, since the prompt's examples quote them: {', '.join(quoted)}."
            )
        for warning in (*pool.retirements, *warnings):
            observer.warned(warning)

        def enter(entry: Entry) -> None:
            ledger.append(entry)
            observer.called(pool.spend)

        pool.on_entry = enter
        observer.began("Evaluating", calls)
        results = _evaluated(evaluators, pages, publications, observer)
    asked = []
    for evaluator, measured in zip(evaluators, results, strict=True):
        measured.require_a_score()
        model = evaluator.model.backend.name
        if refusals := _refusal_warnings(measured, model):
            observer.warned(refusals[0])
        asked.append(
            Asked(
                scores=measured.scores,
                unscored=measured.reasons,
                warnings=[*warnings, *refusals],
                scorer=evaluator.scorer,
                model=model,
                spend=pool.spend,
                failure=_failure(measured),
                refused=measured.refused,
                ledger=[entry for entry in ledger if entry.model == model],
                context=evaluator.context_report(publications),
                routing=evaluator.routing_report(measured.scores[-1]),
            )
        )
    return asked


def _checked(
    evaluators: Sequence["Evaluator"], pages: Sequence[Page], publications: Sequence[Publication]
) -> list[str]:
    """Refuses papers that a model cannot read, and returns the warnings."""
    from optimizers.evaluation.paper_checks import reading_warnings, require_readable
    from programs.attachments import unsent_supplements

    warnings = list(evaluators[0].models.warnings)
    for evaluator in evaluators:
        for page in pages:
            require_readable(evaluator, page, publications)
        warnings += reading_warnings(evaluator, publications)
    warnings += unsent_supplements(publications, si=evaluators[0].settings.si)
    return list(dict.fromkeys(warnings))


def _evaluated(
    evaluators: Sequence["Evaluator"],
    pages: Sequence[Page],
    publications: Sequence[Publication],
    observer: Observer,
) -> list[PageScores]:
    structured = evaluators[0].settings.structured
    tolerated = (TransientFailure, Rejected, BudgetSpent)
    parts: list[list[PageScores]] = [[] for _ in evaluators]
    try:
        with one_wave() as attempt:
            for papers in _rounds(evaluators, publications):
                for each, own in zip(evaluators, parts, strict=True):
                    ask = partial(each.evaluate, structured=structured, tolerated=tolerated)
                    own.append(attempt(ask, pages, papers))
    except KeyboardInterrupt:
        observer.stopping()
        raise
    return [PageScores.joined(own) for own in parts]


def _rounds(
    evaluators: Sequence["Evaluator"], publications: Sequence[Publication]
) -> list[Sequence[Publication]]:
    """Several models take turns, since only the papers that all of them answer count.

    So a model that cannot answer is found out early, and the first cannot use up `max_usd`.
    """
    if len(evaluators) == 1 or all(each.model.is_deferred for each in evaluators):
        return [publications]
    settings, count = evaluators[0].settings, len(publications)
    first = max(settings.concurrency, PAPERS_TO_TELL)
    starts = [0, *range(first, count, count if settings.max_usd is None else first), count]
    return [publications[start:end] for start, end in pairwise(starts)]


def _refusal_warnings(measured: PageScores, model: str) -> list[str]:
    if not (names := sorted(measured.refused)):
        return []
    why = measured.reasons[names[0]]
    return [f"Left out, since the provider of {model} refuses them: {', '.join(names)}. {why}"]


def _failure(measured: PageScores) -> ChempromptError | None:
    if not (missing := measured.missing):
        return None
    for cause in missing.values():
        if isinstance(cause, TransientFailure):
            return cause
    if any(isinstance(cause, BudgetSpent) for cause in missing.values()):
        return CheckFailed(f"max_usd ran out, so {len(missing)} publications were not scored.")
    return CheckFailed(
        f"The provider refused {', '.join(sorted(missing))} with only one of the pages. "
        f"{missing[min(missing)]}",
        fix="Repeat the command. If it stays so, reword that page or take the paper out.",
    )
