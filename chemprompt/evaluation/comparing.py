"""Holds two pages, runs or folders of extractions against each other."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from chembase.errors import InputError
from chembase.secrets import redacted
from chembase.shell import command
from chemprompt.evaluation.answers import Answers, run_answers, saved_answers
from chemprompt.evaluation.asking import Asked, ask, unquoted
from chemprompt.evaluation.comparison_folder import (
    ComparisonFolder,
    ComparisonRecord,
    comparisons_in,
    page_fingerprint,
)
from chemprompt.evaluation.selection import SelectionSettings, select
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.sources import is_run_folder
from chemprompt.reports.summaries.changes import changes_summary
from chemprompt.reports.summaries.forecast import forecast_lines
from chemprompt.reports.summaries.run import spend_sentence
from chemprompt.reports.tables import Block, Heading, Verbatim, counted
from chemwiki.live.api import is_url
from goldsets.gold import Publication, draft_caveat
from goldsets.goldset import GoldSet, require_papers
from goldsets.splits import split
from metrics.scoring.changes import Changes, changes
from optimizers.evaluation.setup import (
    build_scorer,
    load_gold,
    load_page,
    load_seed,
    with_embeddings,
)
from optimizers.records import Forecast, Spend
from optimizers.runs.folder import RunFolder
from optimizers.runs.forecast import forecast_answers
from optimizers.runs.observer import Observer
from optimizers.settings import ModelSettings, UserPath, beyond_the_wiki, setting
from programs.page import Page
from topics.profile import profile_name


class CompareSettings(SelectionSettings, ModelSettings):
    """The keys of `compare`."""

    a: UserPath | None = setting(
        None, "A prompt page, a run's folder, or a folder of saved extractions."
    )
    prompt_page: str | None = setting(
        None, "Without `a`: the page of `wiki` with this title, or with `true` the topic's own."
    )
    b: UserPath = setting(..., "What is held against `a`. Two folders need no model.")
    plan: bool = setting(False, "Print calls, tokens, cost, time and power, and spend nothing.")
    out: UserPath = setting(Path("runs"), "Two pages leave a folder in its `<Topic>/comparisons`.")


class PromptComparison(Changes, Spend):
    """The result of `compare`."""

    main_table = "publications"

    topic: str
    models: tuple[str | None, str | None]
    unscored: dict[str, str]
    warnings: list[str]
    calls: int = 0
    new_calls: int = 0
    usd: float | None = 0.0
    folder: str | None = None
    """What `export` and `publish` take as `evidence`. Only two pages leave one."""


def compare(settings: CompareSettings, observer: Observer) -> Outcome[PromptComparison | Forecast]:
    if not (settings.a or settings.prompt_page):
        raise InputError("Either a= or prompt_page= is required.", fix="It names the old page.")
    gold = load_gold(settings)
    publications = select(settings, gold)
    if settings.a and settings.a.is_dir() and settings.b.is_dir():
        if settings.plan:
            raise InputError("plan=true is for two pages.", fix="Two folders need no model.")
        result = _compare_stored(settings.a, settings, publications, gold, observer)
        caveats = _unlike_runs(settings.a, settings.b)
        return Outcome(result, [*changes_summary(result, result.models), *caveats])
    if (settings.a and settings.a.is_dir()) or settings.b.is_dir():
        raise InputError(
            "One of a= and b= is a folder and the other is not.",
            fix="Give two folders, or two pages. A run's page is its prompt.wiki.",
        )
    started = datetime.now(UTC)
    pages = [
        load_seed(
            settings.a, None if settings.a else settings.prompt_page, settings.wiki, gold.profile
        ),
        load_page(settings.b, gold.profile),
    ]
    if settings.plan:
        return _planned(pages, publications, gold, settings)
    asked = ask(pages, publications, gold, settings, observer)
    moved = changes(*asked.scores)
    folder = _leave_evidence(pages, asked, moved, started, gold, settings)
    result = PromptComparison(
        **dict(moved),
        **dict(asked.spend),
        topic=gold.profile.topic,
        models=(asked.model, asked.model),
        unscored=asked.unscored,
        warnings=asked.warnings,
        folder=str(folder.path),
    )
    blocks = [
        *changes_summary(result, result.models),
        spend_sentence(asked.spend),
        *_way_on(folder, settings),
    ]
    return Outcome(result, blocks, asked.failure)


def _planned(
    pages: Sequence[Page], chosen: Sequence[Publication], gold: GoldSet, settings: CompareSettings
) -> Outcome[PromptComparison | Forecast]:
    require_papers(chosen, supplements=settings.si)
    used = unquoted(chosen, pages)
    expected = forecast_answers(pages, used, settings).model_copy(
        update={"splits": _by_part(used, gold, settings), "warnings": list(gold.warnings)}
    )
    title = f"Plan for {expected.topic}: {counted(len(used), 'paper')} with {expected.model}"
    return Outcome(expected, [Heading(title), *forecast_lines(expected), "Nothing was spent."])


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
    parent, used = (
        settings.out / profile.topic / "comparisons",
        [s.publication for s in asked.scores[0]],
    )
    names, digests = {p.id for p in used}, (page_fingerprint(a), page_fingerprint(b))
    earlier = {
        each.pages[1]
        for each in comparisons_in(parent)
        if any(names.intersection(part) for part in each.papers.values())
    }
    flaw = None
    if asked.failure:
        flaw = f"The verdict is not final: {counted(len(asked.unscored), 'paper')} went unscored."
    elif settings.structured:
        flaw = "With structured=true the pages were not sent as the wiki sends them."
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
    blocks: list[Block] = [*filter(None, [record.flaw]), record.papers_used]
    if record.changes.verdict != "better" or record.flaw:
        return [*blocks, f"It is kept in {folder.path}"]
    keys = {"prompt_file": settings.b, "evidence": folder.path}
    keys |= {"data": settings.data} if "data" in settings.model_fields_set else {}
    wiki = redacted(settings.wiki or "wikischema")
    ship = command("publish" if is_url(wiki) else "export", **keys, wiki=wiki)
    return [*blocks, "To ship b with this evidence:", Verbatim(ship)]


def _compare_stored(
    first: Path,
    settings: CompareSettings,
    publications: Sequence[Publication],
    gold: GoldSet,
    observer: Observer,
) -> PromptComparison:
    a, b = (
        (run_answers if is_run_folder(path) else saved_answers)(path, publications, gold)
        for path in (first, settings.b)
    )
    warnings = [*gold.warnings, *a.warnings, *b.warnings]
    warnings += _unlike_runs(first, settings.b)
    one_sided = _keep_pairs(a, b)
    if not a.found:
        raise InputError(
            f"{first} and {settings.b} have no publication in common.",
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
