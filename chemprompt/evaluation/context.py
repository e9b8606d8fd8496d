"""How much of the gold a selection of passages keeps."""

from chemprompt.evaluation.selection import SelectionSettings, select
from goldsets.goldset import require_papers
from metrics.grounding.context import ContextReport, report_context
from metrics.grounding.selection import Selector
from optimizers.evaluation.setup import build_scorer, load_gold
from optimizers.runs.observer import Observer
from optimizers.settings import ContextSettings


class ContextReportSettings(ContextSettings, SelectionSettings):
    """The keys of `context`."""


def measure_context(settings: ContextReportSettings, observer: Observer) -> ContextReport:
    gold = load_gold(settings)
    publications = select(settings, gold)
    require_papers(publications, supplements=settings.si)
    for warning in gold.warnings:
        observer.warned(warning)
    selector, rules = (
        Selector(gold.profile, settings.context_share),
        build_scorer(settings, gold).rules,
    )
    return report_context(publications, selector, rules, supplements=settings.si)
