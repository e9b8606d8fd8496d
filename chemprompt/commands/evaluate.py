"""`chemprompt evaluate`."""

from chemprompt.command import Command, Outcome
from chemprompt.selection import SelectionSettings, select
from goldsets.goldset import load_gold_set, require_papers
from metrics.report import ScoreReport, build_report
from optimizers.observer import Observer
from optimizers.settings import ModelSettings, UserPath, setting
from optimizers.setup import build_scorer, load_page
from programs.gateway.budget import BudgetSpent
from programs.gateway.calls import TransientFailure
from reports.score_summary import score_summary
from reports.tables import counted, dollars
from topics.errors import InputError
from topics.files import fingerprint


class EvaluateSettings(SelectionSettings, ModelSettings):
    prompt_file: UserPath | None = setting(
        None, "The page to score. By default the one generated from the profile."
    )


class Evaluation(ScoreReport):
    calls: int
    new_calls: int
    usd: float | None


def evaluate(settings: EvaluateSettings, observer: Observer) -> Outcome[Evaluation]:
    gold = load_gold_set(settings.topic, settings.data)
    publications = select(settings, gold)
    require_papers(publications)
    page = load_page(settings.prompt_file, gold.profile)
    calls = len(publications) * settings.repeats
    if settings.max_calls is not None and settings.max_calls < calls:
        raise InputError(
            f"max_calls={settings.max_calls} is too few: this needs {calls} calls.",
            fix="Raise it, or use fewer papers with limit= or split=.",
        )
    from optimizers.lab import Lab, explain_unscored, nothing_scored
    from optimizers.search import spend

    scorer = build_scorer(settings, gold)
    with Lab(settings, scorer, fingerprint([settings.model_dump(), page.id])) as lab:
        lab.check_papers(page, publications)
        warnings = [*gold.warnings, *lab.text_warnings(publications)]
        for warning in warnings:
            observer.warned(warning)
        lab.on_entry = lambda entry: observer.called(spend(lab.budget))
        observer.began("Evaluating", calls)
        measured = lab.measure(
            lab.bench(publications, structured=settings.structured),
            [page],
            publications,
            repeats=settings.repeats,
            tolerated=(TransientFailure, BudgetSpent),
        )
    if not measured.scores[0]:
        raise nothing_scored(measured)
    report = build_report(measured.scores[0], scorer, explain_unscored(measured), warnings)
    spent = spend(lab.budget)
    result = Evaluation.model_validate(
        dict(report) | dict(spent) | {"model": lab.model.backend.name}
    )
    cost = f"{counted(spent.calls, 'call')}, {spent.new_calls} of them new, {dollars(spent.usd)}."
    failure = next((e for e in measured.unscored.values() if isinstance(e, TransientFailure)), None)
    return Outcome(result, [*score_summary(result, settings.misses), cost], failure)


COMMAND = Command(
    EvaluateSettings,
    evaluate,
    "chemprompt evaluate topic=Demo_host_guest split=validation",
    "topic",
)
