"""Find faults in the gold set, without a model."""

from collections import Counter

from pydantic import BaseModel

from chembase.errors import CheckFailed
from chemprompt.cli.command import Command, Outcome
from chemprompt.curation.checks import Finding, check_gold
from chemprompt.curation.workspace import Shelf
from chemprompt.reports.tables import Block, Table, counted
from optimizers.runs.observer import Observer
from optimizers.settings import GoldSettings, setting


class CheckSettings(GoldSettings):
    strict: bool = setting(False, "Fail on a warning too.")


class GoldCheck(BaseModel):
    topic: str
    publications: int
    errors: int
    warnings: int
    findings: list[Finding]


def check(settings: CheckSettings, observer: Observer) -> Outcome[GoldCheck]:
    shelf = Shelf.open(settings)
    for warning in shelf.gold.resolved.warnings:
        observer.warned(warning)
    findings = check_gold(shelf)
    counts = Counter(finding.severity for finding in findings)
    result = GoldCheck(
        topic=shelf.profile.topic,
        publications=len(shelf.gold.publications),
        errors=counts["error"],
        warnings=counts["warning"],
        findings=findings,
    )
    tally = f"{counted(result.errors, 'error')} and {counted(result.warnings, 'warning')}"
    blocks: list[Block] = [f"{counted(result.publications, 'gold file')}: {tally}."]
    if findings:
        header = ("Severity", "Publication", "Row", "Column", "Finding")
        blocks.insert(0, Table(header, list(map(_line, findings)), text_columns=5))
    if any(finding.suggestion for finding in findings):
        blocks.append(
            "Rows count from 0. To get the suggested values with their quotes, as corrections to "
            f"confirm: chemprompt gold audit {shelf.keys} --no-ask"
        )
    failed = result.errors or (settings.strict and result.warnings)
    return Outcome(result, blocks, CheckFailed(f"The gold set has {tally}.") if failed else None)


def _line(finding: Finding) -> list[str]:
    row = "" if finding.row is None else str(finding.row)
    return [finding.severity, finding.publication, row, finding.column or "", finding.message]


COMMAND = Command(CheckSettings, check, "chemprompt gold check topic=Demo_host_guest", "topic")
