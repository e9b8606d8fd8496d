"""The report that `score` and `evaluate` share, and the gate on it."""

from collections.abc import Sequence
from pathlib import Path

from chembase.errors import CheckFailed, InputError
from chembase.files import read_json, validated
from chemprompt.evaluation.answers import stored_answers
from chemprompt.evaluation.selection import SelectionSettings
from goldsets.gold import Publication
from goldsets.goldset import GoldSet
from metrics.scoring.gate import Thresholds, gate_failures
from metrics.scoring.report import PublicationReport, ScoreReport, build_report
from metrics.scoring.scorer import PaperScore, Scorer
from optimizers.evaluation.setup import build_scorer
from optimizers.records import Record
from optimizers.runs.observer import Observer
from optimizers.settings import UserPath, setting


class ReportSettings(SelectionSettings):
    """The keys that `score` and `evaluate` share."""

    grounding: bool = setting(True, "Look for each value in its paper, where the paper is there.")
    misses: int = setting(40, "How many misses to print.", ge=0)
    min_f1: float | None = setting(None, "Gate: the least F1.", ge=0, le=1)
    min_critical_f1: float | None = setting(
        None, "Gate: the least F1 of each critical column.", ge=0, le=1
    )
    min_exact: float | None = setting(
        None, "Gate: the least share of publications without an error.", ge=0, le=1
    )
    no_worse_than: UserPath | None = setting(
        None, "Gate: a run, a folder of extractions, or the saved `--json` of a report."
    )
    max_drop: float = setting(0.0, "How far F1 may fall below `no_worse_than`.", ge=0, le=1)


class _StoredReport(Record):
    scored_under: dict[str, str]
    publications: list[PublicationReport]


def read_thresholds(settings: ReportSettings, gold: GoldSet) -> Thresholds | None:
    """None if no gate was asked for. Read before any call, so that a slip here costs nothing."""
    if settings.min_critical_f1 is not None and not any(c.critical for c in gold.profile.columns):
        raise InputError(
            f"min_critical_f1 has nothing to check: {gold.profile.topic} has no critical column.",
            fix='Mark some in profile.json: "columns": {"<name>": {"critical": true}}.',
        )
    path = settings.no_worse_than
    if settings.max_drop and not path:
        raise InputError("max_drop has nothing to be held against.", fix="Add no_worse_than=.")
    reference = _reference(path, settings, gold) if path else None
    asked = (settings.min_f1, settings.min_critical_f1, settings.min_exact, reference)
    return Thresholds(*asked, settings.max_drop) if any(a is not None for a in asked) else None


def make_report(
    scores: Sequence[PaperScore],
    scorer: Scorer,
    gold: GoldSet,
    settings: ReportSettings,
    observer: Observer,
) -> ScoreReport:
    problems: dict[str, None] = {}

    def pages_of(publication: Publication) -> list[str] | None:
        files = publication.files(supplements=settings.si)
        if not settings.grounding or not publication.paper.path.is_file():
            return None
        try:
            return [page for paper in files for page in paper.pages]
        except InputError as error:
            problems[f"{error.cause} Its values were not looked for."] = None
            return None

    report = build_report(scores, scorer, pages_of)
    for problem in problems:
        observer.warned(problem)
    return report.model_copy(
        update={"warnings": list(problems), "scored_under": _rules(settings, gold)}
    )


def gated(
    report: ScoreReport, thresholds: Thresholds | None
) -> tuple[ScoreReport, CheckFailed | None]:
    if thresholds is None:
        return report, None
    failures = list(gate_failures(report, thresholds))
    failed = CheckFailed("\n  ".join(["The gate failed:", *failures])) if failures else None
    return report.model_copy(update={"gate_failures": failures}), failed


def _reference(path: Path, settings: ReportSettings, gold: GoldSet) -> list[PublicationReport]:
    if path.is_dir():
        scorer, answers = (
            build_scorer(settings, gold),
            stored_answers(path, gold.publications, gold),
        )
        return build_report(answers.scored(scorer), scorer).publications
    fix = "Give a run's folder, or a file with the output of `score --json` or `evaluate --json`."
    stored = validated(_StoredReport, read_json(path), path, fix=fix)
    for part, now in _rules(settings, gold).items():
        if stored.scored_under.get(part, now) != now:
            raise InputError(
                f"{path}: it was scored with another {part}, so its F1 cannot be compared.",
                fix="Save it again, or give a folder, which is scored anew each time.",
            )
    return stored.publications


def _rules(settings: ReportSettings, gold: GoldSet) -> dict[str, str]:
    rules = {key: str(getattr(settings, key)) for key in ("tolerance", "matching", "related")}
    return rules | gold.fingerprints
