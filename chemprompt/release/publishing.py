"""Puts a prompt page on the live wiki, or takes it back."""

from datetime import datetime
from itertools import zip_longest

from chembase.errors import CheckFailed, InputError
from chembase.shell import command
from chemprompt.release.checks import NOT_THE_SEED, Release, page_diff
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.summaries.run import verdict_sentence
from chemprompt.reports.tables import Block, Verbatim, span
from chemwiki.lint import Finding
from chemwiki.live.api import EditConflict, Revision, Wiki, as_saved, is_url
from chemwiki.prompt_page import page_name, prompt_title
from chemwiki.schema.derive import Schema
from metrics.statistics.intervals import Verdict
from optimizers.records import Record
from optimizers.runs.observer import Observer
from optimizers.settings import Settings, UserPath, WikiSource, setting
from topics.profile import profile_name

EXAMPLE = "chemprompt publish run=runs/<Topic>/<run> wiki=https://wiki.example.org --write"
_PUBLISHED = "chemprompt: "
"""Opens the summary of each edit that can be rolled back."""
_PREVIEW = "Nothing was written. To make this edit, add --write."


class PublishSettings(Settings):
    run: UserPath | None = setting(None, "A run's folder.")
    wiki: WikiSource = setting(..., "The wiki's URL. The bot password is in the environment.")
    write: bool = setting(False, "Make the edit. Without this, only its diff is shown.")
    force: bool = setting(False, "Publish without evidence that it beats the present page.")
    overwrite: int | None = setting(
        None, "Replace this revision of the page, although it came after the seed was read."
    )
    rollback: bool = setting(False, "Restore what the page held before it was last published.")
    topic: str | None = setting(None, "With `rollback`, instead of `run`: the page's topic.")


class Publication(Record):
    title: str
    url: str
    written: bool
    revision: int | None = None
    """The one that was made."""
    replaces: int | None = None
    verdict: Verdict | None = None
    summary: str
    diff: str
    findings: list[Finding] = []
    """The errors that `lint` finds."""
    warnings: list[str] = []


def publish(settings: PublishSettings, observer: Observer) -> Outcome[Publication]:
    if not settings.run and not (settings.rollback and settings.topic):
        raise InputError("run= is required.", fix=f"For example: {EXAMPLE}")
    release = Release.of(settings.run) if settings.run else None
    wiki = open_wiki(settings.wiki)
    title = prompt_title(release.result.topic if release else settings.topic or "")
    present = wiki.read(title)
    if release and not settings.rollback:
        return _publish(release, wiki, title, present, settings, observer)
    return _roll_back(release, wiki, title, present, write=settings.write)


def open_wiki(url: str | None) -> Wiki:
    if not url or not is_url(url):
        raise InputError(
            "Publishing needs the URL of the live wiki.",
            fix="Add wiki=https://... A folder is written by export and --export-prompt.",
        )
    return Wiki(url)


def _publish(
    release: Release,
    wiki: Wiki,
    title: str,
    present: Revision | None,
    settings: PublishSettings,
    observer: Observer,
) -> Outcome[Publication]:
    result, page = release.result, as_saved(release.page)
    schema = Schema.read(wiki.api)
    untested = present is not None and not release.was_measured(present.text)
    done = Publication(
        title=title,
        url=wiki.link(title),
        written=False,
        replaces=present.id if present else None,
        verdict=result.verdict,
        summary=_evidence(release, untested=untested),
        diff=page_diff(present.text if present else "", page, title, release.folder.prompt),
        findings=release.errors(schema),
        warnings=[*release.warnings, *[NOT_THE_SEED] * untested],
    )
    for warning in done.warnings:
        observer.warned(warning)
    if present and present.text == page:
        return Outcome(done, [f"{title} already holds this page, as revision {present.id}."])
    blocks: list[Block] = [Verbatim(done.diff, is_diff=True), f"Edit summary: {done.summary}"]
    refusal = _conflict(release, title, present, settings) or release.refusal(
        schema, force=settings.force
    )
    if not refusal and untested and not settings.force and not settings.overwrite:
        refusal = CheckFailed(
            f"The page was not written. {NOT_THE_SEED}",
            fix="Test against it with run prompt_page=true, or add force=true.",
        )
    refusal = refusal or _changed_by_saving(page, wiki.would_save(title, page))
    if refusal or not settings.write:
        return Outcome(done, blocks if refusal else [*blocks, _PREVIEW], refusal)
    observer.noted(done.diff)
    if present:
        release.keep(present.text)
    saved = wiki.edit(title, page, done.summary, present)
    undo = command("publish", run=release.folder.path, wiki=wiki) + " --rollback --write"
    blocks = [
        f"Edit summary: {done.summary}",
        f"{verdict_sentence(result)} The model was {result.model}.",
        f"Published as revision {saved.id}: {done.url}",
        "To take it back:",
        Verbatim(undo),
    ]
    return Outcome(done.model_copy(update={"written": True, "revision": saved.id}), blocks)


def _changed_by_saving(page: str, saved: str) -> CheckFailed | None:
    if saved == page:
        return None
    place = next(n for n, (ours, theirs) in enumerate(zip_longest(page, saved)) if ours != theirs)
    line = page.count("\n", 0, place) + 1
    return CheckFailed(
        "The page was not written: on saving, the wiki would change the text that was scored, in "
        f"line {line} at {page[place : place + 20]!r}.",
        fix="Remove any ~~~, {{subst:...}}, [[...|]] or control character from the seed, and run "
        "again.",
    )


def _conflict(
    release: Release, title: str, present: Revision | None, settings: PublishSettings
) -> CheckFailed | None:
    """Whether the page has changed since the run read its seed."""
    seed_page = release.manifest.settings.get("prompt_page")
    was_seed = seed_page is not None and page_name(seed_page, release.result.topic) == title
    if present is None:
        gone = EditConflict(f"Edit conflict: {title} was deleted after the seed was read.")
        return gone if was_seed else None
    if present.text == as_saved(release.seed) or settings.overwrite == present.id:
        return None
    is_newer = present.time > datetime.fromisoformat(release.manifest.started)
    if not (was_seed or is_newer or settings.overwrite):
        return None
    return EditConflict(
        f"Edit conflict: {title} has changed since the seed was read. {present.user} saved "
        f"revision {present.id} on {present.time:%Y-%m-%d at %H:%M} UTC.",
        fix="Start a new run from it with prompt_page=true. "
        f"To discard that edit instead, add overwrite={present.id}.",
    )


def _evidence(release: Release, *, untested: bool) -> str:
    """The wiki cuts a summary at 500 characters, so the figures go first."""
    result, test, profile = release.result, release.result.test, release.manifest.profile
    claim = "not tested"
    if test:
        claim = (
            f"verdict {test.verdict} on {test.dois} unseen papers, F1 {test.seed.f1:.3f} → "
            f"{test.winner.f1:.3f}, score {test.difference:+.3f} "
            f"(95% interval {span(test.interval, '+.3f')})"
        )
    claim += " against another page than the one replaced" * untested
    run = release.folder.path.resolve().name
    return (
        f"{_PUBLISHED}{claim}. Model {result.model}, page {result.winner}, profile "
        f"{profile_name(profile.fingerprint, profile.version)}, run {run}."
    )


def _roll_back(
    release: Release | None, wiki: Wiki, title: str, present: Revision | None, *, write: bool
) -> Outcome[Publication]:
    """The wiki's history says what to restore, so this works from any machine."""
    if present is None:
        raise CheckFailed(f"{wiki} has no page {title}, so there is nothing to roll back.")
    ours = present.summary.startswith(_PUBLISHED)
    if not ours or (release and present.text != as_saved(release.page)):
        raise CheckFailed(
            f"The last edit of {title}, revision {present.id} by {present.user}, is not the "
            f"publication of {'this' if release else 'a'} run, so it was left alone.",
            fix=f"See the history: {wiki.link(title)}&action=history",
        )
    before = wiki.revision(present.parent) if present.parent else None
    if present.parent and not before:
        raise CheckFailed(f"The wiki hides the text of revision {present.parent} of {title}.")
    restored = f"revision {before.id}" if before else "the state without this page"
    done = Publication(
        title=title,
        url=wiki.link(title),
        written=write,
        replaces=present.id,
        summary=f"Rolled back revision {present.id} with chemprompt, restoring {restored}.",
        diff=page_diff(present.text, before.text if before else "", title, restored),
    )
    if write and before:
        saved = wiki.edit(title, before.text, done.summary, present)
        done = done.model_copy(update={"revision": saved.id})
    elif write:  # An empty page would be sent as the prompt, instead of the general one.
        wiki.delete(present, done.summary)
    return Outcome(done, [Verbatim(done.diff, is_diff=True), done.summary if write else _PREVIEW])
