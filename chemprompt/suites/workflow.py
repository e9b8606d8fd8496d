"""Plans or runs a suite, and writes its reports."""

from typing import Literal

from chemprompt.reports.outcome import Outcome
from chemprompt.reports.trackers.tracking import Tracked, track, warn_of_tracker
from chemprompt.suites.forecast import ArmPlan, cost_sentence, forecast_arms, forecast_summary
from chemprompt.suites.records import ArmPair, ArmResult, Cost, Status, SuiteRun
from chemprompt.suites.report.conclusion import best_arm, level_with_best
from chemprompt.suites.report.summary import suite_summary, suite_warnings, write_suite_summary
from chemprompt.suites.report.tracking import pack_suite
from chemprompt.suites.request import SuiteSettings, read_request
from chemprompt.suites.runner import SuiteRunner
from optimizers.runs.observer import Observer
from programs.gateway.options import is_hosted


class SuiteResult(Cost):
    """A suite's result for each arm and run, or with `dry_run` its plan."""

    main_table = "arms"

    suite: str
    status: Status | Literal["planned"]
    suite_dir: str | None = None
    arms: list[ArmResult]
    best: str | None = None
    """The arm with the highest F1."""
    level_with_best: list[str] = []
    """The arms that cannot be told from it."""
    pairs: list[ArmPair] = []
    runs: list[SuiteRun] = []
    plan: list[ArmPlan] = []
    """Only with `dry_run`."""
    tracked: Tracked | None = None
    warnings: list[str] = []


def ablate(settings: SuiteSettings, observer: Observer) -> Outcome[SuiteResult]:
    request = read_request(settings)
    if settings.dry_run:
        plan = forecast_arms(request)
        arms = [ArmResult(name=arm.name, runs=0, planned_runs=arm.runs) for arm in plan]
        result = SuiteResult(suite=request.suite.name, status="planned", arms=arms, plan=plan)
        return Outcome(result, forecast_summary(request, plan))
    warn_of_tracker(settings, observer)
    runner = SuiteRunner(request, settings, observer)
    if any(is_hosted(name) for job in request.jobs() for name in job.models):
        observer.noted(cost_sentence(forecast_arms(request)))
    manifest, folder = runner.run(), runner.folder
    write_suite_summary(folder, manifest)
    tracked = None
    if manifest.status in ("finished", "failed"):
        if settings.figures:
            from chemprompt.suites.report.files import write_suite_report

            write_suite_report(folder)
        tracked = track(folder.path, pack_suite, settings, observer)
    result = SuiteResult(
        **dict(manifest.spent),
        suite=manifest.suite.name,
        status=manifest.status,
        suite_dir=str(folder.path),
        arms=manifest.arms,
        best=best.name if (best := best_arm(manifest)) else None,
        level_with_best=[arm.name for arm in level_with_best(manifest)],
        pairs=manifest.pairs,
        runs=manifest.runs,
        tracked=tracked,
        warnings=suite_warnings(manifest),
    )
    blocks = [*suite_summary(manifest), f"The records are in {folder.path}."]
    return Outcome(result, blocks, runner.failure)
