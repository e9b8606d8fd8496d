"""Scores one prompt page with a model."""

from chembase.errors import ChempromptError
from chemprompt.evaluation.asking import ask
from chemprompt.evaluation.reporting import ReportSettings, gated, make_report, read_thresholds
from chemprompt.evaluation.selection import select
from metrics.checks.routing import RoutingReport
from metrics.grounding.context import ContextReport
from metrics.scoring.report import ScoreReport
from optimizers.evaluation.setup import load_gold, load_seed
from optimizers.records import Spend
from optimizers.runs.observer import Observer
from optimizers.settings import ModelSettings, UserPath, setting


class EvaluateSettings(ReportSettings, ModelSettings):
    """The keys of `evaluate`."""

    sends_one_page = True

    prompt_file: UserPath | None = setting(
        None, "The page to score. By default the one generated from the profile."
    )
    prompt_page: str | None = setting(
        None, "Instead: score this page of `wiki`. `true` is the topic's."
    )


class Evaluation(ScoreReport, Spend):
    """One page's scores with a model, and what they cost."""

    context: ContextReport | None = None
    routing: RoutingReport | None = None


def evaluate_page(
    settings: EvaluateSettings, observer: Observer
) -> tuple[Evaluation, ChempromptError | None]:
    gold = load_gold(settings)
    publications, thresholds = select(settings, gold), read_thresholds(settings, gold)
    page = load_seed(settings.prompt_file, settings.prompt_page, settings.wiki, gold.profile)
    asked = ask([page], publications, gold, settings, observer)
    report = make_report(asked.scores[0], asked.scorer, gold, settings, observer)
    known = {"model": asked.model, "unscored": asked.unscored}
    report = report.model_copy(update=known | {"warnings": asked.warnings + report.warnings})
    report, failure = gated(report, thresholds)
    programs = {"context": asked.context, "routing": asked.routing}
    result = Evaluation.model_validate(dict(report) | dict(asked.spend) | programs)
    return result, asked.failure or failure
