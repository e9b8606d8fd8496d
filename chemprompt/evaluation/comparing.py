"""Holds two pages, runs or folders of extractions against each other."""

from collections.abc import Sequence
from pathlib import Path

from chembase.errors import InputError
from chemprompt.evaluation.answers import Answers, run_answers, saved_answers
from chemprompt.evaluation.asking import ask
from chemprompt.evaluation.selection import SelectionSettings, select
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.sources import is_run_folder
from chemprompt.reports.summaries.changes import changes_summary
from chemprompt.reports.summaries.run import spend_sentence
from goldsets.gold import Publication
from goldsets.goldset import GoldSet
from metrics.scoring.changes import Changes, changes
from optimizers.evaluation.setup import build_scorer, load_gold, load_page, with_embeddings
from optimizers.records import Spend
from optimizers.runs.folder import RunFolder
from optimizers.runs.observer import Observer
from optimizers.settings import ModelSettings, UserPath, setting
from topics.profile import profile_name


class CompareSettings(SelectionSettings, ModelSettings):
    a: UserPath = setting(..., "A prompt page, a run's folder, or a folder of saved extractions.")
    b: UserPath = setting(..., "What is held against `a`. Two folders need no model.")


class PromptComparison(Changes, Spend):
    main_table = "publications"

    topic: str
    models: tuple[str | None, str | None]
    unscored: dict[str, str]
    warnings: list[str]
    calls: int = 0
    new_calls: int = 0
    usd: float | None = 0.0


def compare(settings: CompareSettings, observer: Observer) -> Outcome[PromptComparison]:
    gold = load_gold(settings)
    publications = select(settings, gold)
    if settings.a.is_dir() and settings.b.is_dir():
        result = _compare_stored(settings, publications, gold, observer)
        caveats = _unlike_runs(settings.a, settings.b)
        return Outcome(result, [*changes_summary(result, result.models), *caveats])
    if settings.a.is_dir() or settings.b.is_dir():
        raise InputError(
            "One of a= and b= is a folder and the other is not.",
            fix="Give two folders, or two pages. A run's page is its prompt.wiki.",
        )
    pages = [load_page(path, gold.profile) for path in (settings.a, settings.b)]
    asked = ask(pages, publications, gold, settings, observer)
    result = PromptComparison(
        **dict(changes(*asked.scores)),
        **dict(asked.spend),
        topic=gold.profile.topic,
        models=(asked.model, asked.model),
        unscored=asked.unscored,
        warnings=asked.warnings,
    )
    blocks = [*changes_summary(result, result.models), spend_sentence(asked.spend)]
    return Outcome(result, blocks, asked.failure)


def _compare_stored(
    settings: CompareSettings,
    publications: Sequence[Publication],
    gold: GoldSet,
    observer: Observer,
) -> PromptComparison:
    a, b = (
        (run_answers if is_run_folder(path) else saved_answers)(path, publications, gold)
        for path in (settings.a, settings.b)
    )
    warnings = [*gold.warnings, *a.warnings, *b.warnings]
    warnings += _unlike_runs(settings.a, settings.b)
    one_sided = _keep_pairs(a, b)
    if not a.found:
        raise InputError(
            f"{settings.a} and {settings.b} have no publication in common.",
            fix="Compare runs with the same split_seed, or their prompt.wiki files.",
        )
    if one_sided:
        warnings.append(f"{len(one_sided)} publications are on one side only, and are left out.")
    scorer = build_scorer(settings, gold)
    if a.has_prose and b.has_prose:
        scorer, notes = with_embeddings(scorer, settings)
        warnings += notes
    for warning in warnings:
        observer.warned(warning)
    return PromptComparison(
        **dict(changes(a.scored(scorer), b.scored(scorer))),
        topic=gold.profile.topic,
        models=(a.model, b.model),
        unscored=dict.fromkeys(one_sided, "only one side has an answer") | a.unscored | b.unscored,
        warnings=warnings,
    )


def _unlike_runs(a: Path, b: Path) -> list[str]:
    if not (is_run_folder(a) and is_run_folder(b)):
        return []
    manifests = [RunFolder(path).read_manifest() for path in (a, b)]
    warnings = []
    for part in ("profile", "gold"):
        digests = [manifest.fingerprints.get(part, "") for manifest in manifests]
        versions = [manifest.profile.version * (part == "profile") for manifest in manifests]
        if digests[0] != digests[1]:
            first, second = map(profile_name, digests, versions)
            warnings.append(
                f"The runs differ in their {part}: a had {first}, and b had {second}. Both are "
                "scored under today's, which may favour one of them."
            )
    return warnings


def _keep_pairs(a: Answers, b: Answers) -> list[str]:
    """Drops the answers that have no partner. Returns the publications that are left with none."""
    left, right = ({(p.id, answer.sample) for p, answer in side.found} for side in (a, b))
    paired = left & right
    for side in (a, b):
        side.found = [(p, answer) for p, answer in side.found if (p.id, answer.sample) in paired]
    return sorted({name for name, _ in left | right} - {name for name, _ in paired})
