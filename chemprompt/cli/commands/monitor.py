"""Score the wiki's imports against its curators' corrections, without a model."""

from collections import Counter
from collections.abc import Sequence

from chemprompt.cli.command import Command
from chemprompt.release.monitoring import EXAMPLE, Monitoring, MonitorSettings, monitor
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.tables import Block, Heading, Table, counted, figure, span
from metrics.scoring.live import Slice
from optimizers.runs.observer import Observer

_FIGURES = ("DOIs", "Cells", "F1", "95% interval")
_MOST_COLUMNS = 15


def execute(settings: MonitorSettings, observer: Observer) -> Outcome[Monitoring]:
    result, failure = monitor(settings, observer)
    blocks = _scores(result) if result.publications else [_no_evidence(settings)]
    if reasons := Counter(each.why for each in result.left_out):
        lines = [(why, str(tables)) for why, tables in reasons.most_common()]
        blocks += [Heading("No evidence (--json names them)"), Table(("Why", "Tables"), lines)]
    blocks.append(f"The figure is {result.figures[0]}.")
    if result.passed:
        blocks.append(f"The gate is passed: F1 is at least {settings.min_f1:g}.")
    return Outcome(result, blocks, failure)


def _no_evidence(settings: MonitorSettings) -> Block:
    when = f" of the last {counted(settings.days, 'day')}" if settings.days else ""
    hint = (
        " Exports need their history." if settings.publications or settings.investigations else ""
    )
    return f"There is no live F1: no import{when} was found that a person has corrected.{hint}"


def _scores(result: Monitoring) -> list[Block]:
    interval = result.f1_interval
    certainty = f"95% interval {span(interval)}" if interval else "too few DOIs for an interval"
    prompts = [
        (each.prompt.page.removeprefix("MediaWiki:") if each.prompt else "–", *_row(each))
        for each in result.prompts
    ]
    return [
        f"Live F1 is {figure(result.f1)} ({certainty}), on "
        f"{counted(len(result.publications), 'corrected import')}. Precision is "
        f"{figure(result.precision)}, and recall {figure(result.recall)}.",
        result.caveat,
        Heading("By month of the import"),
        _table("Month", result.months),
        Heading("By revision of the prompt, each on other papers"),
        Table(("Page", "Revision", *_FIGURES), prompts, 2),
        Heading("By column, most errors first"),
        _table("Column", result.columns[:_MOST_COLUMNS]),
    ]


def _table(name: str, slices: Sequence[Slice]) -> Table:
    return Table((name, *_FIGURES), [_row(each) for each in slices])


def _row(of: Slice) -> tuple[str, ...]:
    interval = span(of.interval) if of.interval else "–"
    return of.name, str(of.dois), str(of.gold_cells), figure(of.f1), interval


COMMAND = Command(MonitorSettings, execute, EXAMPLE, "topic")
