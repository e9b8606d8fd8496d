"""One run: search, test the winner against the seed, and keep the records."""

import platform
import tempfile
from contextlib import suppress
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

from chembase.errors import ChempromptError, RepliesPending
from chembase.files import fingerprint, write_text
from optimizers.evaluation.evaluator import Evaluator
from optimizers.evaluation.paper_checks import reading_warnings
from optimizers.records import Manifest, RunResult
from optimizers.runs.alternatives import alternatives
from optimizers.runs.cross_fitting import CrossFitting
from optimizers.runs.final_test import FinalTest
from optimizers.runs.folder import RunFolder
from optimizers.runs.observer import Observer
from optimizers.runs.plan import Plan
from optimizers.runs.search_runner import SearchRunner, in_the_baselines_order, search_inputs
from programs.extractor import Extractor
from programs.gateway.gateway import Entry
from programs.page import Page

_VERSIONED = ("chemprompt", "dspy", "litellm", "optuna", "pint", "pymupdf", "xllamacpp")
_CUT_SHORT = {
    "finished": "it was done",
    "interrupted": "it was interrupted",
    "failed": "it failed",
    "waiting": "it waits for replies",
}


class Experiment:
    """Carries out a plan: its searches, its test and its folder.

    Construction checks all that can be checked, spends nothing and leaves no folder.
    """

    def __init__(self, plan: Plan, observer: Observer, account: str | None = None) -> None:
        self.plan, self.observer = plan, observer
        settings, strategy = plan.settings, plan.strategy
        max_calls = plan.max_calls(searches=strategy.searches)
        self._config_hash = fingerprint(plan.fingerprints)
        self._account = account or self._config_hash
        self.evaluator = Evaluator(settings, plan.gold, self._account, plan.metric)
        self.evaluator.models.budget.max_calls = max_calls
        try:
            self.evaluator = in_the_baselines_order(plan, self.evaluator)
            self._inputs = search_inputs(
                plan, self.evaluator, searches=strategy.searches, proposes=strategy.needs_proposer
            )
        except BaseException:
            self.evaluator.models.close()
            raise
        self._warnings: list[str] = []
        self.failure: BaseException | None = None

    @property
    def winner(self) -> Page:
        """The best page so far, once the run has begun."""
        return self._searches.winner

    def run(self) -> RunResult:
        """After Ctrl+C or a failure, too, the result is written and returned. See its `status`."""
        ending: dict[str, Any] = {"status": "finished", "test": None}
        with self.evaluator:
            manifest = self._begin()
            try:
                ending |= self._search_and_test()
            except KeyboardInterrupt as interrupt:
                self.failure = interrupt
                self.observer.stopping()
                ending["status"] = "interrupted"
            except ChempromptError as error:
                self.failure = error
                status = "waiting" if isinstance(error, RepliesPending) else "failed"
                ending |= {"status": status, "error": error.cause}
        result = self._result(ending)
        if result.winner:
            write_text(self.folder.prompt, self.winner.render())
            self._save_program()
        else:
            self.folder.prompt.unlink(missing_ok=True)
        self.folder.write_progress(self._searches.last.trials, result)
        self.folder.write_result(result)
        self.folder.write_manifest(manifest.model_copy(update={"finished": _now()}))
        return result

    def _save_program(self) -> None:
        environment = self.evaluator.environment([], structured=False)
        with tempfile.TemporaryDirectory() as scratch:  # DSPy writes in place, and we never do.
            saved = Path(scratch, self.folder.program.name)
            Extractor(environment, self.winner).save(saved)
            write_text(self.folder.program, saved.read_text(encoding="utf-8"))

    def _begin(self) -> Manifest:
        plan, backend = self.plan, self.evaluator.model.backend
        place = plan.settings.out / plan.gold.profile.topic, self._config_hash
        self.folder = RunFolder.take_over(*place) or RunFolder.create(*place)
        manifest = Manifest(
            started=_now(),
            settings=plan.stored_settings,
            model=backend.name,
            delivery=self.evaluator.delivery,
            fingerprints=plan.fingerprints,
            account=self._account,
            versions=_versions(),
            profile=plan.gold.profile,
        )
        self.folder.write_manifest(manifest)
        self.observer.opened(self.folder)
        for page in (plan.seed, plan.mended_seed or self._inputs.start):
            self.folder.keep_page(page, structured=plan.settings.structured)
        self.evaluator.models.on_entry = self._on_entry
        self._searches = SearchRunner(
            plan, self._inputs, self.evaluator, self.folder, self.observer, self._warn
        )
        of_papers = reading_warnings(self.evaluator, plan.splits.publications)
        for warning in [*plan.warnings, *self.evaluator.models.warnings, *of_papers]:
            self._warn(warning)
        for warning in self.evaluator.models.retirements:
            self.observer.warned(warning)
        return manifest

    def _search_and_test(self) -> dict[str, Any]:
        """What the test found, by its names in the result."""
        plan, searches = self.plan, self._searches
        test = FinalTest(plan, self.evaluator, self.folder, self.observer, self._warn)
        if not plan.folds:
            searches.run()
            return test.run(searches.winner)
        cross_fitting = CrossFitting(test, searches)
        cross_fitting.measure_seed()
        searches.run()
        return cross_fitting.test()

    def _result(self, ending: dict[str, Any]) -> RunResult:
        searches, plan = self._searches, self.plan
        has_winner = ending["status"] in ("finished", "interrupted")
        outcome = searches.last.outcome(_CUT_SHORT[ending["status"]]).model_copy(
            update={"calls": searches.calls} | ({} if has_winner else {"winner": None})
        )
        refused = {
            n: why for s in (*searches.of_folds, searches.last) for n, why in s.refused.items()
        }
        if test := ending["test"]:
            refused |= {name: test.unscored[name] for name in test.refused}
        return RunResult(
            **dict(self.evaluator.models.spend),
            **ending,
            run_dir=str(self.folder.path),
            topic=plan.gold.profile.topic,
            optimizer=plan.settings.optimizer,
            metric=plan.settings.metric,
            model=self.evaluator.model.backend.name,
            verdict=ending["test"] and ending["test"].verdict,
            seed=plan.seed.id,
            winner=searches.winner.id if has_winner else None,
            search=outcome,
            splits={part: [p.id for p in members] for part, members in plan.splits.parts.items()},
            warnings=self._warnings,
            refused=dict(sorted(refused.items())),
            seed_errors=plan.seed_errors,
            mended_seed=plan.mended_seed.id if plan.mended_seed else None,
            alternatives=alternatives(plan) if ending["status"] == "finished" else [],
            triage=plan.triage_report if ending["status"] == "finished" else None,
        )

    def _on_entry(self, entry: Entry) -> None:
        self.folder.add_entry(entry)
        self.observer.called(self.evaluator.models.spend)

    def _warn(self, warning: str) -> None:
        self._warnings.append(warning)
        self.observer.warned(warning)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for package in _VERSIONED:
        with suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    return versions
