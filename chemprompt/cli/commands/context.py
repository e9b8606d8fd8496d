"""Show how much of the gold a selection of passages keeps, without a model."""

from chemprompt.cli.command import Command
from chemprompt.evaluation.context import ContextReportSettings, measure_context
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.summaries.programs import CONTEXT_HEADER, context_row, program_blocks
from chemprompt.reports.tables import Heading, Table
from metrics.grounding.context import ContextReport
from optimizers.runs.observer import Observer


def context(settings: ContextReportSettings, observer: Observer) -> Outcome[ContextReport]:
    report = measure_context(settings, observer)
    papers = sorted(report.publications, key=lambda each: (each.recall, each.id))
    table = Table(("Publication", *CONTEXT_HEADER), [(p.id, *context_row(p)) for p in papers])
    blocks = [Heading("Publications, worst first"), table, *program_blocks(report, None)]
    return Outcome(report, blocks)


COMMAND = Command(
    ContextReportSettings, context, "chemprompt context topic=<Topic> context_share=0.4", "topic"
)
