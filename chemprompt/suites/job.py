"""One run of a suite, as it travels to a worker and is done there."""

import sys
import time
import traceback
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from chembase.errors import CheckFailed, ChempromptError, RepliesPending
from chembase.files import fingerprint
from chembase.secrets import redacted
from chemprompt.suites.definition import Measure, Slot
from chemprompt.suites.folder import SuiteFolder
from chemprompt.suites.folds import on_fold
from chemprompt.suites.records import Status, SuiteRun
from chemprompt.suites.results import cost_of, metrics_fingerprint
from metrics.grounding.context import ContextFigures, ContextReport, report_context
from metrics.grounding.selection import Selector
from optimizers.evaluation.setup import build_scorer
from optimizers.records import Spend
from optimizers.runs.observer import Observer, Observers
from optimizers.runs.plan import Plan, make_plan
from optimizers.settings import SearchSettings
from optimizers.workers.cluster import abandonment


@dataclass(frozen=True)
class SuiteJob:
    """One run of a suite that is still to be done."""

    slot: Slot
    values: dict[str, Any]
    """Its settings, with every path absolute."""
    folds: int | None = None
    measure: Measure = "extraction"
    suite_dir: Path = Path()
    account: str | None = None
    """That of an earlier attempt, whose payments count against `max_usd` too."""

    @property
    def models(self) -> list[str]:
        roles = ("model", "proposer_model", "critic_model", "cheap_model")
        return [self.values[role] for role in roles if self.values[role]]

    def plan(self) -> Plan:
        out = SuiteFolder(self.suite_dir).runs_of(self.slot.arm)
        plan = make_plan(SearchSettings.of(self.values | {"out": out}))
        return on_fold(plan, self.slot.fold, self.folds) if self.slot.fold and self.folds else plan


def input_fingerprints(plan: Plan, job: SuiteJob) -> dict[str, str]:
    inputs = dict(plan.fingerprints)
    settings = [inputs.pop("settings"), inputs.pop("seed page"), job.measure]
    return {"settings": fingerprint(settings), "data": fingerprint(inputs)}


class _InAWorker(Observer):
    def __init__(self) -> None:
        self._abandoned = abandonment()

    def called(self, spend: Spend) -> None:
        if self._abandoned():
            raise KeyboardInterrupt

    def stopping(self) -> None:
        print("A worker is waiting for its calls in flight.", file=sys.stderr)


def run_job(job: SuiteJob, observer: Observer | None = None) -> SuiteRun:
    """A failure is a result too, even a strategy's own fault, so that the other arms go on."""
    try:
        return _select(job) if job.measure == "selection" else _run(job, observer or _InAWorker())
    except ChempromptError as error:
        failure = error
    except Exception as error:
        print(redacted(traceback.format_exc()), file=sys.stderr)
        failure = CheckFailed(f"{type(error).__name__}: {error}", fix="This is a bug.")
    status: Status = "waiting" if isinstance(failure, RepliesPending) else "failed"
    return SuiteRun(**asdict(job.slot), **_failure(failure), status=status)


def _run(job: SuiteJob, observer: Observer) -> SuiteRun:
    from chemprompt.reports.recorder import Recorder
    from optimizers.runs.experiment import Experiment

    started, recorder = time.monotonic(), Recorder(draws=False)
    plan = job.plan()
    experiment = Experiment(plan, Observers(observer, recorder), job.account)
    result, folder = experiment.run(), experiment.folder
    record: dict[str, Any] = asdict(job.slot) | dict(cost_of(folder, time.monotonic() - started))
    recorder.finish(folder, result)
    fingerprints = input_fingerprints(plan, job)
    if test := result.structured_test or result.test:
        fingerprints["metrics"] = metrics_fingerprint(folder)
        decisions = test.routing.decisions if test.routing else ()
        record |= {"f1": test.winner.f1, "routing": Counter(each.outcome for each in decisions)}
        record |= {"unscored": test.unscored, "stored_f1": test.winner.stored_f1}
        record["context"] = test.context and _figures(test.context)
    if isinstance(experiment.failure, ChempromptError):
        record |= _failure(experiment.failure)
    return SuiteRun(
        **record,
        status=result.status,
        path=folder.path.relative_to(job.suite_dir).as_posix(),
        model=result.model,
        served_by=result.served_by.get(result.model, []),
        metric=result.metric,
        has_object=plan.has_object,
        search_calls=result.search.calls,
        fingerprints=fingerprints,
    )


def _select(job: SuiteJob) -> SuiteRun:
    started, plan = time.monotonic(), job.plan()
    settings, rules = plan.settings, build_scorer(plan.settings, plan.gold).rules
    selector = Selector(rules.profile, 1 if settings.context == "whole" else settings.context_share)
    report = report_context(plan.splits.test, selector, rules, supplements=settings.si)
    return SuiteRun(
        **asdict(job.slot),
        status="finished",
        seconds=round(time.monotonic() - started, 2),
        f1=report.f1,
        context=_figures(report),
        fingerprints=input_fingerprints(plan, job) | {"metrics": fingerprint(report.model_dump())},
    )


def _figures(report: ContextReport) -> ContextFigures:
    return ContextFigures.model_validate(report.model_dump(exclude={"publications"}))


def _failure(error: ChempromptError) -> dict[str, Any]:
    told = {"error": error.cause, "fix": error.fix, "exit_status": error.exit_status}
    return told | ({"requests": error.requests} if isinstance(error, RepliesPending) else {})
