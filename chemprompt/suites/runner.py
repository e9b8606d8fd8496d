"""Does a suite's jobs, and keeps its manifest true after every one."""

from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from chembase.errors import CheckFailed, ChempromptError, InputError, ProviderError, RepliesPending
from chembase.files import fingerprint
from chembase.secrets import redacted
from chemprompt.suites.folder import SuiteFolder, suites_in
from chemprompt.suites.job import SuiteJob, input_fingerprints, run_job
from chemprompt.suites.provenance import this_code, versions
from chemprompt.suites.records import Status, SuiteManifest, SuiteRun
from chemprompt.suites.report.summary import run_line
from chemprompt.suites.request import SuiteRequest, SuiteSettings
from chemprompt.suites.results import Results
from optimizers.runs.folder import create_stamped
from optimizers.runs.observer import Observer
from optimizers.runs.plan import Plan
from optimizers.workers.cluster import spread
from programs.gateway.options import is_local
from programs.gateway.packets.backend import waiting_for

_ERRORS = {error.exit_status: error for error in (CheckFailed, InputError, ProviderError)}
_SCORING_RULES = ("tolerance", "matching", "related")


class SuiteRunner:
    """Runs a suite. Construction checks every run's settings and data, and spends nothing."""

    def __init__(self, request: SuiteRequest, settings: SuiteSettings, observer: Observer) -> None:
        self._settings, self._observer = settings, observer
        self.failure: BaseException | None = None
        jobs, inputs, topics, warnings = request.jobs(), {}, [], list[str]()
        tests = set[tuple[int | None, str]]()
        for job in jobs:
            plan = _checked(job)
            inputs[job.slot] = input_fingerprints(plan, job)
            papers = sorted(publication.id for publication in plan.splits.test)
            tests.add((job.slot.fold, fingerprint([inputs[job.slot]["data"], papers])))
            topics.append(plan.gold.profile.topic)
            warnings += plan.gold.warnings if job.measure == "selection" else plan.warnings
            if plan.metric:
                warnings.append("The arms are compared by F1, and not by metric=.")
        if len(tests) > (request.suite.folds or 1):
            warnings.append(
                "The arms differ in their test papers or gold, so their F1 is not measured alike. "
                "A difference covers only the papers that both arms have."
            )
        stored = _without_secrets(
            {"suite": request.suite.model_dump(mode="json"), "overrides": request.overrides}
        )
        self.manifest = SuiteManifest(
            **stored,
            command=redacted(settings.command_line),
            topics=list(dict.fromkeys(topics)),
            status="interrupted",  # Until it has ended: a killed process writes nothing more.
            started=_now(),
            code=this_code(),
            versions=versions(),
            fingerprints={
                "settings": fingerprint([(str(s), own["settings"]) for s, own in inputs.items()]),
                "data": fingerprint([own["data"] for own in inputs.values()]),
            },
            warnings=list(dict.fromkeys([*warnings, *_unlike(jobs)])),
        )
        self.folder = self._stopped_folder() or self._new_folder()
        if self.folder.manifest.exists():
            before = self.folder.read()
            for run in before.runs:
                if run.status == "finished" and run.slot not in inputs:
                    raise InputError(
                        f"{self.folder.path} would lose its finished run of {run.slot}.",
                        fix="Leave out resume= for a new folder. No reply is paid for twice.",
                    )
            kept = [
                run.model_copy(update={"code": run.code or before.code})
                for run in before.runs
                if run.status == "finished"
                and run.slot in inputs
                and not run.has_object  # It may have changed unseen, and a replay is free.
                and inputs[run.slot].items() <= run.fingerprints.items()
                and (not run.path or self.folder.run(run).evidence.is_file())
            ]
            resumed_by = [*before.resumed_by, self.manifest.command]
            self._update(
                command=before.command, resumed_by=resumed_by, started=before.started, runs=kept
            )
            if older := sum(run.code != self.manifest.code for run in kept):
                note = f"{older} of the runs were made before the code changed."
                self._update(warnings=[*self.manifest.warnings, note])
            observer.noted(
                f"Going on in {self.folder.path}: {len(kept)} of {len(jobs)} runs are done"
            )
        done = {run.slot for run in self.manifest.runs}
        where = self.folder.path.absolute()
        self._jobs = [replace(job, suite_dir=where) for job in jobs if job.slot not in done]
        if request.overrides.get("max_usd") is not None:  # Or a new limit would start from zero.
            self._jobs = [replace(j, account=self.folder.account_of(j.slot)) for j in self._jobs]
        self._results = Results(self.folder)

    def run(self) -> SuiteManifest:
        """After Ctrl+C or a failure, too, the manifest is written and returned."""
        self._save()
        try:
            self._do_jobs()
        except (KeyboardInterrupt, ChempromptError) as error:
            self.failure = error
        runs, slots = self.manifest.runs, self.manifest.suite.slots
        if failed := [run for run in runs if run.status == "failed"]:
            cause = (
                f"{len(failed)} of {len(slots)} runs failed. {failed[0].slot}: {failed[0].error}"
            )
            self.failure = self.failure or _ERRORS[failed[0].exit_status](cause, fix=failed[0].fix)
        if waiting := [run for run in runs if run.status == "waiting"]:
            self.failure = self.failure or _pending(waiting)
        metrics = fingerprint([run.fingerprints.get("metrics") for run in runs])
        self._update(
            status=_status_after(self.failure),
            finished=_now(),
            fingerprints=self.manifest.fingerprints | {"metrics": metrics},
        )
        self._save()
        return self.manifest

    def _do_jobs(self) -> None:
        settings, jobs, slots = self._settings, self._jobs, self.manifest.suite.slots
        here = settings.jobs == 1 and not settings.cluster
        if settings.jobs > 1 and self.manifest.suite.measure == "extraction":
            _fetch_models(jobs)
        if not here:
            self._observer.noted(f"Handing out {len(jobs)} runs")
        work = self._run_here if here else run_job
        shared = {self.folder.path, *(Path(job.values["cache"]) for job in jobs)}
        with closing(spread(work, jobs, settings, sorted(shared))) as ended:
            for _, result in ended:
                run = result.model_copy(update={"code": self.manifest.code})
                runs = sorted([*self.manifest.runs, run], key=lambda run: slots.index(run.slot))
                self._update(runs=runs)
                self._save()
                self._observer.noted(f"[{len(runs)}/{len(slots)}] {run_line(run)}")
                if run.status == "interrupted":
                    raise KeyboardInterrupt

    def _run_here(self, job: SuiteJob) -> SuiteRun:
        self._observer.noted(f"Running {job.slot}")
        return run_job(job, self._observer)

    def _stopped_folder(self) -> SuiteFolder | None:
        if self._settings.resume:
            return SuiteFolder(self._settings.resume)
        now = self.manifest
        for folder, before in suites_in(self._parent):
            if before.code == now.code and now.fingerprints.items() <= before.fingerprints.items():
                return None if before.status == "finished" else folder
        return None

    def _new_folder(self) -> SuiteFolder:
        return SuiteFolder(create_stamped(self._parent, fingerprint(self.manifest.fingerprints)))

    @property
    def _parent(self) -> Path:
        return self._settings.out / "suites" / self.manifest.suite.name

    def _update(self, **changes: Any) -> None:
        self.manifest = self.manifest.model_copy(update=changes)

    def _save(self) -> None:
        results, manifest = self._results, self.manifest
        self._update(
            arms=results.arms(manifest),
            pairs=results.pairs(manifest),
            spent=results.spent(manifest),
        )
        self.folder.write(self.manifest)


def _pending(runs: Sequence[SuiteRun]) -> RepliesPending:
    """One error for all the runs that wait, whether or not they have request files to name."""
    requests = {each.request: each for run in runs for each in run.requests}
    waits = [RepliesPending(f"{r.slot}: {r.error}", fix=r.fix) for r in runs if not r.requests]
    if requests:
        waits.append(waiting_for([requests[name] for name in sorted(requests)]))
    fix = " ".join(dict.fromkeys(wait.fix for wait in waits if wait.fix))
    cause = "\n".join(wait.cause for wait in waits)
    return RepliesPending(cause, fix=fix, requests=waits[-1].requests)


def _status_after(failure: BaseException | None) -> Status:
    if isinstance(failure, KeyboardInterrupt):
        return "interrupted"
    if isinstance(failure, RepliesPending):
        return "waiting"
    return "failed" if failure else "finished"


def _checked(job: SuiteJob) -> Plan:
    try:
        plan = job.plan()
        if job.measure == "extraction":
            plan.max_calls(searches=plan.strategy.searches)
    except InputError as error:
        raise InputError(f"The arm {job.slot.arm}: {error.cause}", fix=error.fix) from None
    return plan


def _unlike(jobs: Sequence[SuiteJob]) -> list[str]:
    return [
        f"The arms differ in {key}, so their F1 is not measured alike."
        for key in _SCORING_RULES
        if len({job.values[key] for job in jobs}) > 1
    ]


def _fetch_models(jobs: Sequence[SuiteJob]) -> None:
    """Once, rather than in every process at the same time. A failure is each run's to report."""
    from programs.gateway.local.weights import gguf_file, model_source

    for name in {name for job in jobs for name in job.models}:
        if is_local(name) and "://" not in name:
            with suppress(ChempromptError, ImportError):
                gguf_file(model_source(name))


def _without_secrets(content: Any) -> Any:
    if isinstance(content, dict):
        return {key: _without_secrets(value) for key, value in content.items()}
    if isinstance(content, list):
        return [_without_secrets(value) for value in content]
    return redacted(content) if isinstance(content, str) else content


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
