"""Score one prompt with a model."""

from chemprompt.cli.command import Command, Outcome
from chemprompt.evaluation.asking import ask
from chemprompt.evaluation.reporting import ReportSettings, gated, make_report, read_thresholds
from chemprompt.evaluation.selection import select
from chemprompt.reports.summaries.programs import program_blocks
from chemprompt.reports.summaries.run import spend_sentence
from chemprompt.reports.summaries.score import score_summary
from metrics.checks.routing import RoutingReport
from metrics.grounding.context import ContextReport
from metrics.scoring.report import ScoreReport
from optimizers.evaluation.setup import load_gold, load_seed
from optimizers.runs.observer import Observer
from optimizers.runs.records import Spend
from optimizers.settings import ModelSettings, UserPath, setting


class EvaluateSettings(ReportSettings, ModelSettings):
    prompt_file: UserPath | None = setting(
        None, "The page to score. By default the one generated from the profile."
    )
    prompt_page: str | None = setting(
        None, "Instead: score this page of `wiki`. `true` is the topic's."
    )


class Evaluation(ScoreReport, Spend):
    context: ContextReport | None = None
    routing: RoutingReport | None = None


def evaluate(settings: EvaluateSettings, observer: Observer) -> Outcome[Evaluation]:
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
    blocks = [
        *score_summary(result, settings.misses),
        *program_blocks(asked.context, asked.routing),
        spend_sentence(asked.spend),
    ]
    if settings.split == "all":
        blocks.append("This includes the test papers. While you edit a prompt, use split=train.")
    return Outcome(result, blocks, asked.failure or failure)


COMMAND = Command(
    EvaluateSettings,
    evaluate,
    "chemprompt evaluate topic=Demo_host_guest split=validation",
    "topic",
)
