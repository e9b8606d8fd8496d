"""Holds a prompt page against the wiki's schema, and mends it."""

from pathlib import Path

from chembase.files import write_text
from chembase.secrets import redacted
from chembase.shell import command
from chemwiki.lint import Finding, lint, mend
from chemwiki.live.api import is_url
from chemwiki.prompt_page import page_name, topic_of_file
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


def lint_page(settings: LintSettings, observer: Observer) -> LintReport:
    gold = load_gold_set(settings.topic, settings.data, wiki=settings.wiki, names=False)
    profile = gold.profile
    page = load_seed(settings.prompt_file, settings.prompt_page, settings.wiki, profile).render()
    of_the_profile = [*gold.resolved.warnings, *unknown_template_warnings(page, gold)]
    for warning in of_the_profile:
        observer.warned(warning)
    title = settings.prompt_page and page_name(settings.prompt_page, profile.topic)
    report = LintReport(
        topic=profile.topic,
        page=str(settings.prompt_file or title or "the generated page"),
        findings=lint(page, profile),
        warnings=of_the_profile,
    )
    if settings.mended:
        write_text(settings.mended, mend(page, profile))
    return report


def way_to_the_wiki(settings: LintSettings, topic: str) -> list[str]:
    """The commands that are left to mend the page and ship it."""
    file, wiki, mended = settings.prompt_file, settings.wiki, settings.mended or Path("mended.wiki")
    data = {"data": settings.data} if "data" in settings.model_fields_set else {}
    if not wiki and file and topic_of_file(file) and file.parent.name == "MediaWiki":
        wiki = str(file.parent.parent)
    source = {"prompt_file": file} if file else {"prompt_page": settings.prompt_page}
    schema = {"wiki": redacted(wiki)} if wiki else {}
    mending = command("lint", topic=topic, **data, **schema, **source, mended=mended)
    keys = {"topic": topic, **data, "prompt_file": mended}
    if wiki and is_url(wiki):
        shipping = f"{command('publish', **keys, **schema)} --write"
    else:
        is_folder = wiki and Path(wiki).expanduser().is_dir()
        shipping = command("export", **keys, wiki=wiki if is_folder else "wikischema")
    return [shipping] if settings.mended else [mending, shipping]
