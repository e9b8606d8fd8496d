"""Holds a prompt page against the wiki's schema, and mends it."""

from chembase.files import write_text
from chemwiki.lint import Finding, lint, mend
from chemwiki.prompt_page import page_name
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
