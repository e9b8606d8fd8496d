"""Score saved extractions, or a stored run, without a model."""

from typing import Any

from chemprompt.cli.command import Command
from chemprompt.evaluation.answers import settings_of_run
from chemprompt.evaluation.scoring import SCORE_EXAMPLE, ScoreSettings, score_stored
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.summaries.score import score_summary
from metrics.scoring.report import ScoreReport
from optimizers.runs.observer import Observer


def score(settings: ScoreSettings, observer: Observer) -> Outcome[ScoreReport]:
    report, failure = score_stored(settings, observer)
    return Outcome(report, score_summary(report, settings.misses), failure)


def _stored(values: dict[str, Any]) -> dict[str, Any]:
    return settings_of_run(values["run"]) if "run" in values else {}


COMMAND = Command(ScoreSettings, score, SCORE_EXAMPLE, "topic", _stored)
