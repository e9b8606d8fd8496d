"""Hold a prompt page against the wiki's schema, without a model."""

from chembase.errors import CheckFailed
from chemprompt.cli.command import Command
from chemprompt.release.linting import LintReport, LintSettings, lint_page, way_to_the_wiki
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.tables import Block, Heading, Verbatim, counted
from chemwiki.lint import Finding
from optimizers.runs.observer import Observer


def lint(settings: LintSettings, observer: Observer) -> Outcome[LintReport]:
    report = lint_page(settings, observer)
    errors = [finding for finding in report.findings if finding.severity == "error"]
    warnings = [finding for finding in report.findings if finding.severity == "warning"]
    blocks = [*_described("Errors", errors), *_described("Warnings", warnings)]
    tally = f"{counted(len(errors), 'error')} and {counted(len(warnings), 'warning')}"
    blocks += [Heading("Result"), f"{tally} in {report.page}."]
    fix = "mended=FILE writes the page with them corrected."
    if settings.mended:
        fix = f"{settings.mended} holds the page with them corrected."
        blocks.append(f"Wrote {settings.mended}")
    if report.hand_edits:
        left = f"{counted(report.hand_edits, 'error')} must be edited by hand"
        fix = f"{left} in {settings.mended}." if settings.mended else f"{left}."
        if not settings.mended and report.hand_edits < len(errors):
            fix += " mended=FILE corrects the others."
    if errors and (settings.prompt_file or settings.prompt_page):
        if commands := way_to_the_wiki(settings, report.topic):
            blocks.append("A pure mend of the wiki's present page ships without gold or a model:")
            blocks.append(Verbatim("\n".join(commands)))
        else:
            blocks.append(
                "Only a pure mend of a page in wiki=, a folder or a URL, ships untested. For any "
                "other page, `chemprompt compare` leaves the evidence."
            )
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
