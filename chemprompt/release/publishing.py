"""Puts a prompt page on the live wiki, or takes it back."""

from itertools import zip_longest

from chembase.errors import CheckFailed, InputError
from chembase.shell import command
from chemprompt.release.checks import Candidate, Release, ReleaseSettings, page_diff
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.tables import Block, Verbatim
from chemwiki.lint import Finding
from chemwiki.live.api import EditConflict, Revision, Wiki, as_saved, is_url
from chemwiki.prompt_page import prompt_title
from metrics.statistics.intervals import Verdict
from optimizers.records import Record
from optimizers.runs.observer import Observer
from optimizers.settings import UserPath, WikiSource, setting

EXAMPLE = "chemprompt publish run=runs/<Topic>/<run> wiki=https://wiki.example.org --write"
BATCH_ALONE = "batch= goes only with pages= and --rollback."
_PUBLISHED = "chemprompt: "
"""Opens the summary of each edit that can be rolled back."""
_PREVIEW = "Nothing was written. To make this edit, add --write."
_SKIPPED_BY_IMPORTS = (
    "Once this page has been published, WikiImport.php skips it as a conflict, even after a "
    "rollback, and with --force overwrites it. Export it too, so that wikischema/ agrees."
)


class PublishSettings(ReleaseSettings):
    """The keys of `publish`."""

    pages: UserPath | None = setting(
        None, "Instead of a prompt: create the pages of the papers in this folder of `extract`."
    )
    molecules: UserPath | None = setting(
        None, "With `pages`: the molecule registry. By default the topic's, or else the wiki's."
    )
    wiki: WikiSource = setting(..., "The wiki's URL. The bot password is in the environment.")
    write: bool = setting(False, "Change the wiki. Without this, there is only a preview.")
    force: bool = setting(False, "Publish without evidence that it beats the present page.")
    overwrite: int | None = setting(
        None, "Replace this revision of the page, although it came after the test."
    )
    rollback: bool = setting(
        False, "Restore the prompt that was last replaced, or delete the last batch of `pages`."
    )
    batch: int | None = setting(None, "With `pages` and `rollback`: this batch instead.", ge=1)


class PublishedPrompt(Record):
    """The result of `publish` for a prompt page."""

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
    losses: list[str] = []
    """The columns and papers that got worse, in words."""


def publish(settings: PublishSettings, observer: Observer) -> Outcome[PublishedPrompt]:
    if settings.batch:
        raise InputError(BATCH_ALONE)
    by_topic = settings.rollback and settings.topic and not settings.run
    if not (by_topic or settings.run or settings.prompt_file or settings.evidence):
        raise InputError("run=, prompt_file= or pages= is required.", fix=f"For example: {EXAMPLE}")
    wiki = open_wiki(settings.wiki)
    candidate = None if by_topic else Candidate.of(settings, wiki.api)
    title = settings.title(candidate.topic if candidate else settings.topic or "")
    present = wiki.read(title)
    if candidate and not settings.rollback:

        def read(name: str) -> str | None:
            found = present if name == title else wiki.read(name)
            return found.text if found else None

        release = candidate.replacing(title, read)
        return _publish(release, wiki, title, present, settings, observer)
    return _roll_back(candidate, wiki, title, present, write=settings.write)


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
) -> Outcome[PublishedPrompt]:
    evidence, page = release.evidence, as_saved(release.candidate.page)
    against = " against another page than the one replaced" if release.other_baseline else ""
    done = PublishedPrompt(
        title=title,
        url=wiki.link(title),
        written=False,
        replaces=present.id if present else None,
        verdict=evidence.verdict,
        summary=f"{_PUBLISHED}{evidence.claim}{against}. {evidence.source}",
        diff=page_diff(present.text if present else "", page, title, release.candidate.file),
        findings=release.errors,
        losses=list(evidence.losses),
        warnings=list(
            filter(None, (*evidence.warnings, release.other_baseline, _SKIPPED_BY_IMPORTS))
        ),
    )
    for warning in done.warnings:
        observer.warned(warning)
    if present and present.text == page:
        return Outcome(done, [f"{title} already holds this page, as revision {present.id}."])
    blocks: list[Block] = [
        Verbatim(done.diff, is_diff=True),
        f"Edit summary: {done.summary}",
        *done.losses,
    ]
    refusal = _conflict(release, title, present, settings) or release.refusal(force=settings.force)
    if not (refusal or settings.force or settings.overwrite):
        refusal = release.untested_refusal()
    refusal = refusal or _changed_by_saving(page, wiki.would_save(title, page))
    if refusal or not settings.write:
        return Outcome(done, blocks if refusal else [*blocks, _PREVIEW], refusal)
    observer.noted(done.diff)
    if present:
        release.keep(present.text)
    saved = wiki.edit(title, page, done.summary, present)
    named = {"run": settings.run} if settings.run else {"topic": release.candidate.topic}
    is_own = title == prompt_title(release.candidate.topic)
    target = {} if is_own else {"prompt_page": settings.prompt_page}
    undo = command("publish", **named, **target, wiki=wiki) + " --rollback --write"
    blocks = [
        f"Edit summary: {done.summary}",
        evidence.sentence,
        *done.losses,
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
        fix="Remove any ~~~, {{subst:...}}, [[...|]] or control character from the page, and test "
        "it again.",
    )


def _conflict(
    release: Release, title: str, present: Revision | None, settings: PublishSettings
) -> CheckFailed | None:
    """Whether the page has changed since it was read for the test."""
    if not (baseline := release.evidence.baseline):
        return None
    is_live = baseline.is_live and title == prompt_title(release.candidate.topic)
    if present is None:
        gone = EditConflict(f"Edit conflict: {title} was deleted after {baseline.name} was read.")
        return gone if is_live else None
    if present.text == as_saved(baseline.text) or settings.overwrite == present.id:
        return None
    if not (is_live or present.time > baseline.read or settings.overwrite):
        return None
    return EditConflict(
        f"Edit conflict: {title} has changed since {baseline.name} was read. {present.user} saved "
        f"revision {present.id} on {present.time:%Y-%m-%d at %H:%M} UTC.",
        fix=f"{release.retest} To discard that edit instead, add overwrite={present.id}.",
    )


def _roll_back(
    candidate: Candidate | None, wiki: Wiki, title: str, present: Revision | None, *, write: bool
) -> Outcome[PublishedPrompt]:
    """The wiki's history says what to restore, so this works from any machine."""
    if present is None:
        raise CheckFailed(f"{wiki} has no page {title}, so there is nothing to roll back.")
    ours = present.summary.startswith(_PUBLISHED)
    if not ours or (candidate and present.text != as_saved(candidate.page)):
        raise CheckFailed(
            f"The last edit of {title}, revision {present.id} by {present.user}, is not the "
            f"publication of {'this page' if candidate else 'a page'}, so it was left alone.",
            fix=f"See the history: {wiki.link(title)}&action=history",
        )
    before = wiki.revision(present.parent) if present.parent else None
    if present.parent and not before:
        raise CheckFailed(f"The wiki hides the text of revision {present.parent} of {title}.")
    restored = f"revision {before.id}" if before else "the state without this page"
    done = PublishedPrompt(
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
