"""Scores saved extractions, or a stored run's test, without a model."""

from typing import Literal

from chembase.errors import ChempromptError, InputError
from chemprompt.evaluation.answers import run_answers, saved_answers
from chemprompt.evaluation.reporting import ReportSettings, gated, make_report, read_thresholds
from chemprompt.evaluation.selection import select
from metrics.scoring.report import ScoreReport
from optimizers.evaluation.setup import build_scorer, load_gold, with_embeddings
from optimizers.runs.observer import Observer
from optimizers.settings import UserPath, setting

SCORE_EXAMPLE = "chemprompt score topic=<Topic> extracted=<folder>"


class ScoreSettings(ReportSettings):
    """The keys of `score`."""

    extracted: UserPath | None = setting(
        None, "A folder with `<gold file's stem>` as `.json`, `.csv` or `.txt` (a raw reply)."
    )
    run: UserPath | None = setting(
        None, "Instead of `extracted`: score this run's test again. Its settings are the defaults."
    )
    page: Literal["winner", "seed"] = setting("winner", "Whose replies in `run` to score.")


def score_stored(
    settings: ScoreSettings, observer: Observer
) -> tuple[ScoreReport, ChempromptError | None]:
    gold = load_gold(settings)
    publications, thresholds = select(settings, gold), read_thresholds(settings, gold)
    if settings.run and not settings.extracted:
        answers = run_answers(settings.run, publications, gold, settings.page)
    elif settings.extracted and not settings.run:
        answers = saved_answers(settings.extracted, publications, gold)
    else:
        raise InputError(
            "Either extracted= or run= is required.", fix=f"For example: {SCORE_EXAMPLE}"
        )
    scorer, notes = build_scorer(settings, gold), list[str]()
    if answers.has_prose:
        scorer, notes = with_embeddings(scorer, settings)
    warnings = [*gold.warnings, *answers.warnings, *notes]
    for warning in warnings:
        observer.warned(warning)
    report = make_report(answers.scored(scorer), scorer, gold, settings, observer)
    known = {"model": answers.model, "unscored": answers.unscored}
    report = report.model_copy(update=known | {"warnings": warnings + report.warnings})
    return gated(report, thresholds)
