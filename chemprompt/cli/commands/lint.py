"""Hold a prompt page against the wiki's schema, without a model."""

from chembase.errors import CheckFailed
from chembase.files import write_text
from chemprompt.cli.command import Command, Outcome
from chemprompt.reports.tables import Block, Heading, counted
from chemwiki.lint import Finding, mend
from chemwiki.lint import lint as findings_on
from chemwiki.prompt_page import page_name
from goldsets.goldset import load_gold_set
from optimizers.evaluation.setup import load_seed, unknown_template_warnings
from optimizers.runs.observer import Observer
from optimizers.runs.records import Record
from optimizers.settings import TopicSettings, UserPath, setting


class LintSettings(TopicSettings):
    prompt_file: UserPath | None = setting(
        None, "The page to check. By default the one generated from the profile."
    )
    prompt_page: str | None = setting(
        None, "Instead: the page of `wiki` with this title, or with `true` the topic's own."
    )
    mended: UserPath | None = setting(None, "Write the page to this file, with its errors mended.")


class LintReport(Record):
    topic: str
    page: str
    findings: list[Finding]
    warnings: list[str]
    """About the profile, not the page."""


def lint(settings: LintSettings, observer: Observer) -> Outcome[LintReport]:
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
        findings=findings_on(page, profile),
        warnings=of_the_profile,
    )
    errors = [finding for finding in report.findings if finding.severity == "error"]
    warnings = [finding for finding in report.findings if finding.severity == "warning"]
    blocks = [*_described("Errors", errors), *_described("Warnings", warnings)]
    tally = f"{counted(len(errors), 'error')} and {counted(len(warnings), 'warning')}"
    blocks += [Heading("Result"), f"{tally} in {report.page}."]
    fix = "mended=FILE writes the page with them corrected."
    if settings.mended:
        write_text(settings.mended, mend(page, profile))
        fix = f"{settings.mended} holds the page with them corrected."
        blocks.append(f"Wrote {settings.mended}")
    failure = CheckFailed(f"The page has {counted(len(errors), 'error')}.", fix=fix)
    return Outcome(report, blocks, failure if errors else None)


def _described(title: str, findings: list[Finding]) -> list[Block]:
    """Dozens of missing columns would bury the rest, so they share a line."""
    missing = [finding for finding in findings if finding.rule == "missing-column"]
    lines = [str(finding) for finding in findings if len(missing) < 2 or finding not in missing]
    if len(missing) > 1:
        names = ", ".join(str(finding.column) for finding in missing)
        lines.append(f"Line {missing[0].line}: The header lacks {names}. Add those to be filled.")
    return [Heading(title), *lines] if lines else []


COMMAND = Command(
    LintSettings,
    lint,
    "chemprompt lint topic=<Topic> prompt_file=page.wiki wiki=wikischema",
    "topic",
)
