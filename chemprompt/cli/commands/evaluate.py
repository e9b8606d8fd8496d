"""Score one prompt with a model."""

from chemprompt.cli.command import Command
from chemprompt.evaluation.evaluating import EvaluateSettings, Evaluation, evaluate_page
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.summaries.programs import program_blocks
from chemprompt.reports.summaries.run import spend_sentence
from chemprompt.reports.summaries.score import score_summary
from optimizers.runs.observer import Observer


def evaluate(settings: EvaluateSettings, observer: Observer) -> Outcome[Evaluation]:
    result, failure = evaluate_page(settings, observer)
    blocks = [
        *score_summary(result, settings.misses),
        *program_blocks(result.context, result.routing),
        spend_sentence(result),
    ]
    if settings.split == "all":
        blocks.append("This includes the test papers. While you edit a prompt, use split=train.")
    return Outcome(result, blocks, failure)


COMMAND = Command(
    EvaluateSettings,
    evaluate,
    "chemprompt evaluate topic=Demo_host_guest split=validation",
    "topic",
)
