"""Draw a spot check of the gold with excerpts, or record its outcome."""

from chemprompt.cli.command import Command
from chemprompt.curation.sampling import (
    SAMPLE,
    SampleSettings,
    SpotCheck,
    draw_check,
    how_to_record,
    record_check,
)
from chemprompt.curation.workspace import Workspace
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.tables import Block, counted, span
from goldsets.editing.corrections import CORRECTIONS
from optimizers.runs.observer import Observer


def sample(settings: SampleSettings, observer: Observer) -> Outcome[SpotCheck]:
    workspace = Workspace.open(settings)
    path = (settings.out or workspace.folder) / SAMPLE
    if settings.record:
        result = record_check(path, workspace, settings)
        return Outcome(result, _recorded(result))
    result = draw_check(path, workspace, settings)
    drawn = f"{len(result.cells)} of {counted(result.population, 'cell')} drawn."
    excerpts = f"{path.with_suffix('.md')} has the excerpts."
    return Outcome(result, [f"{drawn} {excerpts}", how_to_record(path, workspace, settings)])


def _recorded(result: SpotCheck) -> list[Block]:
    assert result.interval
    blocks: list[Block] = [
        f"Of all {result.population} cells, an estimated {result.error_rate:.0%} are wrong "
        f"(95% interval {span(result.interval, '.0%')}).",
        result.review.sentence,
    ]
    if result.wrong:
        blocks.append(f"The gold is unchanged. To mend it, copy those entries into {CORRECTIONS}.")
    return blocks


COMMAND = Command(SampleSettings, sample, "chemprompt gold sample topic=<Topic> size=20", "topic")
