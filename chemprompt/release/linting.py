"""Holds a prompt page against the wiki's schema, and mends it."""

from functools import partial
from pathlib import Path

from chembase.files import read_text, write_text
from chembase.secrets import redacted
from chembase.shell import command
from chemprompt.release.checks import Candidate
from chemprompt.release.exporting import replacing_in
from chemwiki.lint import Finding, lint, lint_errors, mend
from chemwiki.live.api import is_url
from chemwiki.prompt_page import GENERAL_TITLE, is_prompt_title, page_name, prompt_title
from chemwiki.source import read_page
from goldsets.goldset import load_gold_set
from optimizers.evaluation.setup import load_seed, unknown_template_warnings
from optimizers.records import Record
from optimizers.runs.observer import Observer
from optimizers.settings import TopicSettings, UserPath, setting


class LintSettings(TopicSettings):
    """The keys of `lint`."""

    prompt_file: UserPath | None = setting(
        None, "The page to check. By default the one generated from the profile."
    )
    prompt_page: str | None = setting(
        None, "Instead: the page of `wiki` with this title, or with `true` the topic's own."
    )
    mended: UserPath | None = setting(None, "Write the page to this file, with its errors mended.")


class LintReport(Record):
    """The errors and warnings of a prompt page."""

    main_table = "findings"

    topic: str
    page: str
    findings: list[Finding]
    warnings: list[str]
    """About the profile, not the page."""
    hand_edits: int = 0
    """The errors that mending leaves."""


def lint_page(settings: LintSettings, observer: Observer) -> LintReport:
    gold = load_gold_set(settings.topic, settings.data, wiki=settings.wiki, names=False)
    profile = gold.profile
    page = load_seed(settings.prompt_file, settings.prompt_page, settings.wiki, profile).render()
    of_the_profile = [*gold.resolved.warnings, *unknown_template_warnings(page, gold)]
    for warning in of_the_profile:
        observer.warned(warning)
    title = settings.prompt_page and page_name(settings.prompt_page, profile.topic)
    mended = mend(page, profile)
    report = LintReport(
        topic=profile.topic,
        page=str(settings.prompt_file or title or "the generated page"),
        findings=lint(page, profile),
        warnings=of_the_profile,
        hand_edits=len(lint_errors(mended, profile)),
    )
    if settings.mended:
        write_text(settings.mended, mended)
    return report


def way_to_the_wiki(settings: LintSettings, topic: str) -> list[str]:
    """The commands that are left to mend the page and ship it. None if it would be refused."""
    file, wiki, mended = settings.prompt_file, settings.wiki, settings.mended or Path("mended.wiki")
    if not wiki and file and file.parent.name == "MediaWiki":
        wiki = str(file.parent.parent)
    if not wiki or not (title := _page_it_mends(settings, topic, wiki)):
        return []
    keys: dict[str, object] = {"topic": topic}
    if "data" in settings.model_fields_set:
        keys["data"] = settings.data
    source = {"prompt_file": file} if file else {"prompt_page": settings.prompt_page}
    mending = command("lint", **keys, wiki=redacted(wiki), **source, mended=mended)
    keys["prompt_file"] = mended
    if title != prompt_title(topic):
        keys["prompt_page"] = title.partition(":")[2].replace(" ", "_")
    if is_url(wiki):
        shipping = f"{command('publish', **keys, wiki=redacted(wiki))} --write"
    else:
        shipping = command("export", **keys, wiki=_schema_folder(wiki))
    return [shipping] if settings.mended else [mending, shipping]


def _page_it_mends(settings: LintSettings, topic: str, wiki: str) -> str | None:
    """The title of the page that the mended one may replace without evidence."""
    gold = load_gold_set(topic, settings.data, wiki=wiki, names=False)
    file, named = settings.prompt_file, settings.prompt_page
    if settings.mended:
        page = read_text(settings.mended)
    else:
        page = mend(load_seed(file, named, wiki, gold.profile).render(), gold.profile)
    candidate = Candidate(topic, page, Path(), gold.profile, None, gold)
    for title in [page_name(named, topic)] if named else [prompt_title(topic), GENERAL_TITLE]:
        if is_url(wiki):
            release = candidate.replacing(title, partial(read_page, wiki))
        else:
            release = replacing_in(_schema_folder(wiki), candidate, title)
        if is_prompt_title(title) and release.sent == title and not release.refusal(force=False):
            return title
    return None


def _schema_folder(wiki: str) -> Path:
    folder = Path(wiki).expanduser()
    return folder / "wikischema" if (folder / "wikischema").is_dir() else folder
