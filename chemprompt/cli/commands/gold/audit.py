"""Have a model hold the gold against the papers, and suggest corrections."""

from chemprompt.cli.command import Command
from chemprompt.curation.audit.findings import AuditFinding
from chemprompt.curation.audit.workflow import (
    AuditSettings,
    GoldAudit,
    audit_gold,
    audit_summary,
    how_to_confirm,
)
from chemprompt.curation.workspace import Workspace
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.summaries.run import spend_sentence
from chemprompt.reports.tables import Block, Table
from optimizers.runs.observer import Observer


def audit(settings: AuditSettings, observer: Observer) -> Outcome[GoldAudit]:
    workspace = Workspace.open(settings)
    result, kept, failure = audit_gold(workspace, settings, observer)
    listed = [*result.findings, *result.unsure]
    blocks = [*([_table(listed)] if listed else []), *audit_summary(result)]
    blocks += [spend_sentence(result)] if result.model else []
    how = f" {how_to_confirm(workspace.keys)}" if result.findings else ""
    blocks.append(f"{result.review} has the quotes.{how}")
    blocks += [f"The earlier review is kept in {kept}."] if kept else []
    return Outcome(result, blocks, failure)


def _table(findings: list[AuditFinding]) -> Block:
    header = ("Publication", "Row", "Column", "Gold", "Suggested", "From", "Confidence")
    rows = [
        (
            d.publication,
            str(d.row + 1),
            d.column,
            d.gold,
            d.value,
            ", ".join(d.sources),
            f"{d.confidence:.2f}",
        )
        for d in findings
    ]
    return Table(header, rows, text_columns=6)


COMMAND = Command(
    AuditSettings, audit, "chemprompt gold audit topic=Demo_host_guest paper=demo-02", "topic"
)
