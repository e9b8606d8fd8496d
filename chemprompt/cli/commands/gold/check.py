"""Find faults in the gold set, without a model."""

from chembase.errors import CheckFailed
from chemprompt.cli.command import Command
from chemprompt.curation.checks import CheckSettings, GoldCheck, GoldFinding, check_all
from chemprompt.curation.workspace import Workspace
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.tables import Block, Table, counted
from optimizers.runs.observer import Observer


def check(settings: CheckSettings, observer: Observer) -> Outcome[GoldCheck]:
    workspace = Workspace.open(settings)
    result = check_all(workspace, observer)
    tally = f"{counted(result.errors, 'error')} and {counted(result.warnings, 'warning')}"
    blocks: list[Block] = [f"{counted(result.publications, 'gold file')}: {tally}."]
    if result.findings:
        header = ("Severity", "Publication", "Row", "Column", "Finding")
        blocks.insert(0, Table(header, list(map(_line, result.findings)), text_columns=5))
    if any(finding.suggestion for finding in result.findings):
        blocks.append(
            "To get the suggested values with their quotes, as corrections to confirm: "
            f"chemprompt gold audit {workspace.keys} --no-ask"
        )
    failed = result.errors or (settings.strict and result.warnings)
    return Outcome(result, blocks, CheckFailed(f"The gold set has {tally}.") if failed else None)


def _line(finding: GoldFinding) -> list[str]:
    row = "" if finding.row is None else str(finding.row + 1)
    return [finding.severity, finding.publication, row, finding.column or "", finding.message]


COMMAND = Command(CheckSettings, check, "chemprompt gold check topic=Demo_host_guest", "topic")
