"""Holds two pages, runs or folders of extractions against each other."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from chembase.errors import InputError
from chemprompt.evaluation.answers import Answers, stored_answers
from chemprompt.evaluation.asking import Asked, ask, unquoted
from chemprompt.evaluation.compare_settings import (
    NOTHING_SPENT,
    CompareSettings,
    planned,
    two_pages,
)
from chemprompt.evaluation.comparison_folder import (
    UNLIKE_THE_WIKI,
    ComparisonFolder,
    ComparisonRecord,
    comparisons_folder,
    comparisons_in,
    page_fingerprint,
    shipping_blocks,
    shipping_keys,
)
from chemprompt.evaluation.selection import select
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.sources import is_run_folder
from chemprompt.reports.summaries.changes import changes_summary, listed, not_final_sentence
from chemprompt.reports.summaries.run import spend_sentence
from chemprompt.reports.tables import Block
from goldsets.gold import Publication, draft_caveat
from goldsets.goldset import GoldSet, require_papers
from goldsets.splits import split
from metrics.scoring.changes import Changes, changes
from optimizers.evaluation.setup import build_scorer, load_gold, with_embeddings
from optimizers.records import Forecast, Spend
from optimizers.runs.folder import RunFolder
from optimizers.runs.observer import Observer
from optimizers.settings import beyond_the_wiki
from programs.page import Page
from topics.profile import profile_name


class PromptComparison(Changes, Spend):
    """The result of `compare`."""

    main_table = "publications"

    topic: str
    models: tuple[str | None, str | None]
    unscored: dict[str, str]
    missing: list[str] = []
    """Those of `unscored` whose absence may favour one side."""
    final: bool = True
    """False while there are any."""
    warnings: list[str]
    calls: int = 0
    new_calls: int = 0
    usd: float | None = 0.0
    folder: str | None = None
    """What `export` and `publish` take as `evidence`. Only two pages leave one."""


def compare(settings: CompareSettings, observer: Observer) -> Outcome[PromptComparison | Forecast]:
    a, b = settings.sides
    gold = load_gold(settings)
    publications = select(settings, gold)
    if a and a.is_dir() and b.is_dir():
        if settings.plan:
            raise InputError("plan=true is for two pages.", fix="Two folders need no model.")
        result = _compare_stored(a, b, settings, publications, gold, observer)
        return Outcome(result, [*_summary(result, gold), *_unlike_runs(a, b)])
    started, pages = datetime.now(UTC), two_pages(settings, gold.profile)
    if settings.plan:
        require_papers(publications, supplements=settings.si)
        used = unquoted(publications, pages)
        plan = planned(pages, used, _by_part(used, gold, settings), gold, settings)
        return Outcome(plan.result, [*plan.blocks, NOTHING_SPENT])
    asked = ask(pages, publications, gold, settings, observer)
    moved = changes(*asked.scores)
    if asked.failure:  # The papers that are left may be just those that suit one page.
        moved = moved.model_copy(update={"verdict": "no_evidence"})
    folder = _leave_evidence(pages, asked, moved, started, gold, settings)
    result = PromptComparison(
        **dict(moved),
        **dict(asked.spend),
        topic=gold.profile.topic,
        models=(asked.model, asked.model),
        unscored=asked.unscored,
        missing=sorted(asked.unscored.keys() - asked.refused),
        final=not asked.failure,
        warnings=asked.warnings,
        folder=str(folder.path),
    )
    blocks = [*_summary(result, gold), spend_sentence(asked.spend), *_way_on(folder, settings)]
    return Outcome(result, blocks, asked.failure)


def _summary(result: PromptComparison, gold: GoldSet) -> list[Block]:
    critical = {column.name for column in gold.profile.columns if column.critical}
    blocks = changes_summary(result, result.models, result.missing, critical)
    if others := [name for name in result.unscored if name not in result.missing]:
        blocks.append(f"Left out on both sides: {listed(others)}. {result.unscored[others[0]]}")
    return blocks


def _by_part(
    used: Sequence[Publication], gold: GoldSet, settings: CompareSettings
) -> dict[str, list[str]]:
    names, parts = {p.id for p in used}, split(gold.publications, settings.split_seed).parts
    found = {part: [p.id for p in members if p.id in names] for part, members in parts.items()}
    return {part: members for part, members in found.items() if members}


def _leave_evidence(
    pages: Sequence[Page],
    asked: Asked,
    moved: Changes,
    started: datetime,
    gold: GoldSet,
    settings: CompareSettings,
) -> ComparisonFolder:
    profile, (a, b) = gold.profile, (page.render() for page in pages)
    parent = comparisons_folder(settings.out, profile.topic)
    used = [score.publication for score in asked.scores[0]]
    names, digests = {p.id for p in used}, (page_fingerprint(a), page_fingerprint(b))
    earlier = {
        each.pages[1]
        for each in comparisons_in(parent)
        if any(names.intersection(part) for part in each.papers.values())
    }
    flaw = None
    if asked.failure:
        flaw = not_final_sentence(sorted(asked.unscored.keys() - asked.refused))
    elif settings.structured:
        flaw = UNLIKE_THE_WIKI
    drafts = sorted({p.id for p in used if not p.confirmed})
    record = ComparisonRecord(
        topic=profile.topic,
        started=started,
        model=asked.model,
        profile=profile_name(profile.fingerprint, profile.version),
        pages=digests,
        papers=_by_part(used, gold, settings),
        earlier_pages=len(earlier - {*digests}),
        changes=moved,
        flaw=flaw,
        caveats=[*beyond_the_wiki(dict(settings)), *([draft_caveat(drafts)] if drafts else [])],
    )
    return ComparisonFolder.create(parent, record, a, b)


def _way_on(folder: ComparisonFolder, settings: CompareSettings) -> list[Block]:
    record = folder.record
    if record.flaw or record.changes.verdict != "better":
        flaws = [record.flaw] if record.flaw and settings.structured else []
        return [*flaws, record.papers_used, f"It is kept in {folder.path}"]
    return [record.papers_used, *shipping_blocks(folder.path, shipping_keys(settings), settings.b)]


def _compare_stored(
    first: Path,
    second: Path,
    settings: CompareSettings,
    publications: Sequence[Publication],
    gold: GoldSet,
    observer: Observer,
) -> PromptComparison:
    a, b = (stored_answers(path, publications, gold) for path in (first, second))
    warnings = [*gold.warnings, *a.warnings, *b.warnings, *_unlike_runs(first, second)]
    one_sided = _keep_pairs(a, b)
    if not a.found:
        raise InputError(
            f"{first} and {second} have no publication in common.",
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
    moved, failed = changes(a.scored(scorer), b.scored(scorer)), a.failed | b.failed
    if failed:
        moved = moved.model_copy(update={"verdict": "no_evidence"})
    unscored = a.unscored | b.unscored
    # A paper that was not in a run's test is absent whatever its reply would have been.
    missing = sorted(failed | (unscored.keys() & set(one_sided)))
    return PromptComparison(
        **dict(moved),
        topic=gold.profile.topic,
        models=(a.model, b.model),
        unscored=dict.fromkeys(one_sided, "only one side has an answer") | unscored,
        missing=missing,
        final=not missing,
        warnings=warnings,
    )


def _unlike_runs(a: Path, b: Path) -> list[str]:
    if not (is_run_folder(a) and is_run_folder(b)):
        return []
    manifests = [RunFolder(path).read_manifest() for path in (a, b)]
    warnings = []
    for part in ("profile", "gold"):
        digests = [manifest.fingerprints.get(part, "") for manifest in manifests]
        versions = [manifest.profile.version if part == "profile" else "" for manifest in manifests]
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
