"""Show how much of the gold a selection of passages keeps, without a model."""

from chemprompt.cli.command import Command, Outcome
from chemprompt.evaluation.selection import SelectionSettings, select
from chemprompt.reports.summaries.programs import CONTEXT_HEADER, context_row, program_blocks
from chemprompt.reports.tables import Heading, Table
from goldsets.goldset import require_papers
from metrics.grounding.context import ContextReport, report_context
from metrics.grounding.selection import Selector
from optimizers.evaluation.setup import build_scorer, load_gold
from optimizers.runs.observer import Observer
from optimizers.settings import ContextSettings


class ContextReportSettings(ContextSettings, SelectionSettings):
    pass


def context(settings: ContextReportSettings, observer: Observer) -> Outcome[ContextReport]:
    gold = load_gold(settings)
    publications = select(settings, gold)
    require_papers(publications, supplements=settings.si)
    for warning in gold.warnings:
        observer.warned(warning)
    selector, rules = (
        Selector(gold.profile, settings.context_share),
        build_scorer(settings, gold).rules,
    )
    report = report_context(publications, selector, rules, supplements=settings.si)
    papers = sorted(report.publications, key=lambda each: (each.recall, each.id))
    table = Table(("Publication", *CONTEXT_HEADER), [(p.id, *context_row(p)) for p in papers])
    blocks = [Heading("Publications, worst first"), table, *program_blocks(report, None)]
    return Outcome(report, blocks)


COMMAND = Command(
    ContextReportSettings, context, "chemprompt context topic=<Topic> context_share=0.4", "topic"
)
