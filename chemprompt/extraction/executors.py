"""Where papers are extracted: in this process, or in several that divide the budget."""

import math
import uuid
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from chemprompt.extraction.inputs import InputPaper
from chemprompt.extraction.job import Batch, ExtractionJob, Failures
from chemprompt.extraction.worker import Worker, extract_batch
from metrics.checks.routing import Stance
from optimizers.evaluation.evaluator import Evaluator
from optimizers.records import Spend
from optimizers.runs.observer import Observer
from optimizers.workers.cluster import WorkerSettings, divided, spread
from programs.gateway.store import ReplyStore

# Enough batches to keep some dozens of workers busy, each large enough to be worth a model's start.
_BATCHES = 32
_FEWEST_PAPERS, _MOST_PAPERS = 4, 50


class InProcessExecutor:
    """Extracts papers in this process."""

    def __init__(self, job: ExtractionJob, account: str, observer: Observer) -> None:
        self.failed: Failures = {}
        self._evaluator = Evaluator(job.settings, job.gold, account)
        self._evaluator.models.on_entry = lambda entry: observer.called(self.spend)
        self.warnings = self._evaluator.models.warnings
        self.retirements = self._evaluator.models.retirements
        self._worker = Worker(job, self._evaluator, self.failed)

    @property
    def spend(self) -> Spend:
        return self._evaluator.models.spend

    def extract(self, inputs: Sequence[InputPaper], stance: Stance) -> None:
        self._worker.extract(inputs, stance)

    def close(self) -> None:
        self._evaluator.models.close()


class PoolExecutor:
    """Extracts batches of papers in worker processes, each with its share of the budget."""

    def __init__(
        self, job: ExtractionJob, account: str, observer: Observer, workers: WorkerSettings
    ) -> None:
        self.failed: Failures = {}
        self.warnings: list[str] = []
        self.retirements: list[str] = []
        self.spend = Spend(calls=0, new_calls=0, usd=0.0)
        self._job, self._account, self._observer, self._workers = job, account, observer, workers
        self._store = ReplyStore(job.settings.store)

    def extract(self, inputs: Sequence[InputPaper], stance: Stance) -> None:
        batches = self._batches(inputs, stance)
        shared = [self._job.folder.path, self._job.settings.store]
        try:
            with closing(spread(extract_batch, batches, self._workers, shared)) as results:
                for _, result in results:
                    self.failed |= result.failed
                    self.spend = _sum(self.spend, result.spend)
                    self._observer.called(self.spend)
        finally:
            # From the accounts, which also hold what a worker paid before it died.
            if paid := sum(self._store.charged(batch.account) for batch in batches):
                self._store.charge(self._account, paid)

    def close(self) -> None:
        """Each batch closes its own evaluator."""

    def _batches(self, inputs: Sequence[InputPaper], stance: Stance) -> list[Batch]:
        settings = self._job.settings
        size = min(max(math.ceil(len(inputs) / _BATCHES), _FEWEST_PAPERS), _MOST_PAPERS)
        groups = [inputs[start : start + size] for start in range(0, len(inputs), size)]
        money = settings.max_usd and max(settings.max_usd - self._store.charged(self._account), 0)
        shares = divided(money, [len(group) for group in groups])
        return [
            Batch(
                replace(self._job, settings=settings.model_copy(update={"max_usd": share})),
                group,
                stance,
                account=uuid.uuid4().hex,
            )
            for group, share in zip(groups, shares, strict=True)
        ]


def _sum(a: Spend, b: Spend) -> Spend:
    return Spend(
        calls=a.calls + b.calls,
        new_calls=a.new_calls + b.new_calls,
        packet_calls=a.packet_calls + b.packet_calls,
        usd=None if a.usd is None or b.usd is None else a.usd + b.usd,
        stored_usd=a.stored_usd + b.stored_usd,
        served_by={
            name: sorted({*a.served_by.get(name, ()), *b.served_by.get(name, ())})
            for name in a.served_by | b.served_by
        },
    )
