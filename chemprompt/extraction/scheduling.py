"""Extracts the papers that are not done yet, within the budget."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from chembase.errors import ChempromptError
from chembase.files import fingerprint
from chemprompt.extraction.inputs import InputPaper
from chemprompt.extraction.job import ExtractionJob, Failures
from metrics.checks.routing import Audit, RoutingPolicy, Stance
from optimizers.records import Spend
from optimizers.runs.observer import Observer
from optimizers.workers.cluster import WorkerSettings

if TYPE_CHECKING:
    from chemprompt.extraction.executors import InProcessExecutor, PoolExecutor


@dataclass(frozen=True)
class ExtractionProgress:
    """How far an extraction came: what it reused, spent and failed on, and what stopped it."""

    reused: int
    spend: Spend = field(default_factory=lambda: Spend(calls=0, new_calls=0, usd=0.0))
    failed: Failures = field(default_factory=dict)
    stopped_by: BaseException | None = None
    warnings: Sequence[str] = ()


def extract_all(
    job: ExtractionJob, inputs: Sequence[InputPaper], workers: WorkerSettings, observer: Observer
) -> ExtractionProgress:
    """After Ctrl+C or a provider's failure, too, this returns. No model loads if all is done."""
    # A reply file costs nothing to read again, and may have been corrected since.
    by_packets = job.settings.uses_packets
    waiting = {source.id: source for source in inputs if by_packets or not job.finished(source)}
    reused = len(inputs) - len(waiting)
    if not waiting:
        return ExtractionProgress(reused)
    done = (job.finished(source) for source in inputs if source.id not in waiting)
    job = replace(job, has_worked=any(record and record.rows for record in done))
    observer.preparing()
    from chemprompt.extraction.executors import InProcessExecutor, PoolExecutor

    # The same command shares its `max_usd` with its repeats.
    account = fingerprint([job.recipe, str(job.folder.path), [source.id for source in inputs]])
    is_spread = (workers.cluster or workers.jobs > 1) and not (by_packets or job.settings.batch)
    executor = (
        PoolExecutor(job, account, observer, workers)
        if is_spread
        else InProcessExecutor(job, account, observer)
    )
    for warning in (*executor.retirements, *executor.warnings):
        observer.warned(warning)
    calls = len(waiting) * job.settings.calls_a_paper
    observer.began("Extracting", min(calls, job.settings.max_calls or calls))
    by_id, stopped_by = {source.id: source for source in inputs}, None
    # Papers that were done before keep their place, so a resumed job decides as a whole one would.
    audit = Audit(by_id, job.settings.routing or RoutingPolicy(audit_share=0))
    with closing(executor):
        try:
            for stance, wave in audit.waves():
                _within_max_calls(executor, [waiting[n] for n in wave if n in waiting], stance, job)
                if stance == "audit":
                    records = (job.finished(by_id[name]) for name in wave)
                    audit.record(record.route for record in records if record)
        except (KeyboardInterrupt, ChempromptError) as error:
            stopped_by = error
            if isinstance(error, KeyboardInterrupt):
                observer.stopping()
    return ExtractionProgress(
        reused, executor.spend, dict(executor.failed), stopped_by, executor.warnings
    )


def _within_max_calls(
    executor: "InProcessExecutor | PoolExecutor",
    inputs: list[InputPaper],
    stance: Stance,
    job: ExtractionJob,
) -> None:
    """Starts only papers that can be finished, so that it is no race which of them are."""
    limit, most = job.settings.max_calls, job.settings.calls_a_paper
    while inputs and (room := (limit - executor.spend.calls) // most if limit else len(inputs)):
        executor.extract(inputs[:room], stance)
        inputs = inputs[room:]
