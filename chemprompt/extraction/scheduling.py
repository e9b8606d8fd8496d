"""Extracts the papers that are not done yet, within the budget."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from chembase.errors import ChempromptError
from chembase.files import fingerprint
from chemprompt.extraction.inputs import Input
from chemprompt.extraction.job import Failures, Job
from metrics.checks.routing import Audit, RoutingPolicy, Stance
from optimizers.runs.observer import Observer
from optimizers.runs.records import Spend
from optimizers.workers.cluster import WorkerSettings

if TYPE_CHECKING:
    from chemprompt.extraction.executors import Alone, Many


@dataclass(frozen=True)
class Work:
    reused: int
    spend: Spend = field(default_factory=lambda: Spend(calls=0, new_calls=0, usd=0.0))
    failed: Failures = field(default_factory=dict)
    stopped_by: BaseException | None = None
    warnings: Sequence[str] = ()


def extract_all(
    job: Job, inputs: Sequence[Input], workers: WorkerSettings, observer: Observer
) -> Work:
    """After Ctrl+C or a provider's failure, too, this returns. No model loads if all is done."""
    # A reply file costs nothing to read again, and may have been corrected since.
    by_packets = job.settings.uses_packets
    waiting = {source.id: source for source in inputs if by_packets or not job.finished(source)}
    reused = len(inputs) - len(waiting)
    if not waiting:
        return Work(reused)
    observer.preparing()
    from chemprompt.extraction.executors import Alone, Many

    # The same command shares its `max_usd` with its repeats.
    account = fingerprint([job.recipe, str(job.folder.path), [source.id for source in inputs]])
    is_spread = (workers.cluster or workers.jobs > 1) and not by_packets
    crew = Many(job, account, observer, workers) if is_spread else Alone(job, account, observer)
    for warning in crew.warnings:
        observer.warned(warning)
    calls = len(waiting) * job.settings.calls_a_paper
    observer.began("Extracting", min(calls, job.settings.max_calls or calls))
    by_id, stopped_by = {source.id: source for source in inputs}, None
    # Papers that were done before keep their place, so a resumed job decides as a whole one would.
    audit = Audit(by_id, job.settings.routing or RoutingPolicy(audit_share=0))
    with closing(crew):
        try:
            for stance, wave in audit.waves():
                _within_max_calls(crew, [waiting[n] for n in wave if n in waiting], stance, job)
                if stance == "audit":
                    records = (job.finished(by_id[name]) for name in wave)
                    audit.record(record.route for record in records if record)
        except (KeyboardInterrupt, ChempromptError) as error:
            stopped_by = error
            if isinstance(error, KeyboardInterrupt):
                observer.stopping()
    return Work(reused, crew.spend, dict(crew.failed), stopped_by, crew.warnings)


def _within_max_calls(crew: "Alone | Many", inputs: list[Input], stance: Stance, job: Job) -> None:
    """Starts only papers that can be finished, so that it is no race which of them are."""
    limit, most = job.settings.max_calls, job.settings.calls_a_paper
    while inputs and (room := (limit - crew.spend.calls) // most if limit else len(inputs)):
        crew.extract(inputs[:room], stance)
        inputs = inputs[room:]
