"""`chemprompt score`."""

from chemprompt.command import Command, Outcome
from chemprompt.selection import SelectionSettings, select
from goldsets.goldset import load_gold_set
from goldsets.saved import find_saved, read_saved
from metrics.report import ScoreReport, build_report
from metrics.scoring import Answer
from optimizers.observer import Observer
from optimizers.settings import UserPath, setting
from optimizers.setup import build_scorer
from reports.score_summary import score_summary
from topics.errors import InputError, did_you_mean


class ScoreSettings(SelectionSettings):
    extracted: UserPath = setting(
        ..., "A folder with `<gold file's stem>` as `.json`, `.csv` or `.txt` (a raw reply)."
    )


def score(settings: ScoreSettings, observer: Observer) -> Outcome[ScoreReport]:
    gold = load_gold_set(settings.topic, settings.data)
    publications, files = select(settings, gold), find_saved(settings.extracted)
    scorer = build_scorer(settings, gold)
    known = {publication.id for publication in gold.publications}
    warnings = list(gold.warnings) + [
        f"{path} has no gold file. {did_you_mean(stem, known - files.keys())}".strip()
        for stem, path in files.items()
        if stem not in known
    ]
    scores, unscored = [], {}
    for publication in publications:
        if publication.id not in files:
            unscored[publication.id] = f"there is no file for it in {settings.extracted}"
            continue
        saved = read_saved(files[publication.id], gold.profile)
        warnings += saved.warnings
        scores.append(scorer(publication, Answer(saved.extraction, saved.origin)))
    if not scores:
        raise InputError(
            f"{settings.extracted}: no file there is named after a gold file.",
            fix=f"Name each after its gold file, such as {publications[0].id}.csv.",
        )
    for warning in warnings:
        observer.warned(warning)
    report = build_report(scores, scorer, unscored, warnings)
    return Outcome(report, score_summary(report, settings.misses))


COMMAND = Command(
    ScoreSettings, score, "chemprompt score topic=<Topic> extracted=<folder>", "topic"
)
