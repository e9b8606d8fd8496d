"""One run: search, test the winner against the seed, and keep the records."""

import platform
from contextlib import suppress
from datetime import UTC, datetime
from importlib import metadata
from typing import Any

from optimizers.final_test import TEST_SERIES, FinalTest
from optimizers.folder import RunFolder
from optimizers.lab import Lab
from optimizers.observer import Observer
from optimizers.paper_checks import reading_warnings, require_readable
from optimizers.plan import Plan
from optimizers.records import Manifest, RunResult, SearchOutcome, Trial
from optimizers.search import Brief, Search
from optimizers.strategies import load_strategy
from programs.gateway.budget import BudgetSpent
from programs.gateway.calls import Halt
from programs.gateway.gateway import Entry
from programs.page import Page
from topics.errors import ChempromptError, RepliesPending
from topics.files import fingerprint, write_text

_VERSIONED = ("chemprompt", "dspy", "litellm", "optuna", "pint", "pymupdf", "xllamacpp")
_CUT_SHORT = {
    "finished": "it was done",
    "interrupted": "it was interrupted",
    "failed": "it failed",
    "waiting": "it waits for replies",
}


class Experiment:
    """Construction checks all that can be checked, spends nothing and leaves no folder."""

    def __init__(self, plan: Plan, observer: Observer, account: str | None = None) -> None:
        self.plan, self.observer = plan, observer
        settings = plan.settings
        self.strategy = load_strategy(settings.optimizer)
        self._max_calls = plan.max_calls(searches=self.strategy.searches)
        self._config_hash = fingerprint(plan.fingerprints)
        self._account = account or self._config_hash
        self.lab = Lab(settings, plan.gold, self._account)
        self.lab.budget.max_calls = self._max_calls
        try:
            proposer_name = settings.proposer_model or settings.model
            room = require_readable(self.lab, plan.seed, plan.splits.publications)
            self._brief = Brief(
                seed=plan.seed,
                start=plan.start if self.strategy.searches else plan.seed,
                is_sound=plan.is_sound,
                index=plan.index,
                train=plan.splits.train,
                validation=plan.splits.validation,
                random_seed=settings.seed,
                variants=plan.variants,
                proposer=self.lab.open_model(proposer_name)
                if self.strategy.needs_proposer
                else None,
                spare_tokens=min(
                    settings.max_growth, settings.max_growth if room is None else room
                ),
                iterations=settings.iterations,
                with_examples=settings.examples,
                lines=settings.candidates,
            )
        except BaseException:
            self.lab.close()
            raise
        self._warnings: list[str] = []
        self._stopped = ""
        self._limit: str | None = None
        self._search_calls: int | None = None
        self.failure: BaseException | None = None

    def run(self) -> RunResult:
        """After Ctrl+C or a failure, too, the result is written and returned. See its `status`."""
        ending: dict[str, Any] = {"status": "finished", "test": None}
        with self.lab:
            manifest = self._begin()
            try:
                self._search()
                test = FinalTest(self.plan, self.lab, self.folder, self.observer, self._warn)
                ending |= test.run(self.search.best_page)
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
            write_text(self.folder.prompt, self.search.best_page.render())
        else:
            self.folder.prompt.unlink(missing_ok=True)
        self.folder.write_progress(self.search.trials, result)
        self.folder.write_result(result)
        self.folder.write_manifest(manifest.model_copy(update={"finished": _now()}))
        return result

    def _begin(self) -> Manifest:
        plan, backend = self.plan, self.lab.model.backend
        place = plan.settings.out / plan.gold.profile.topic, self._config_hash
        self.folder = RunFolder.take_over(*place) or RunFolder.create(*place)
        manifest = Manifest(
            started=_now(),
            settings=plan.stored_settings,
            model=backend.name,
            delivery=backend.delivery,
            fingerprints=plan.fingerprints,
            account=self._account,
            versions=_versions(),
            profile=plan.gold.profile,
        )
        self.folder.write_manifest(manifest)
        self.observer.opened(self.folder)
        self._keep(plan.seed)
        self._keep(self._brief.start)
        self.lab.on_entry = self._on_entry
        self.lab.budget.held_calls = 2 * plan.test_calls_a_page if self.strategy.searches else 0
        self.search = Search(self._brief, self.lab, self.folder, self._on_trial)
        of_papers = reading_warnings(self.lab, plan.splits.publications)
        for warning in [*plan.warnings, *self.lab.warnings, *of_papers]:
            self._warn(warning)
        return manifest

    def _search(self) -> None:
        if self.strategy.searches:
            self.observer.began("Searching", self._max_calls)
        try:
            try:
                self._stopped = self.strategy.run(self.search)
            except Halt as halt:
                raise halt.cause from None
        except BudgetSpent as limit:
            self._limit = self.plan.call_limit if str(limit) == "max_calls" else str(limit)
            self._stopped = f"the rest of {self._limit} is needed for the test"
            if self._limit == "search_calls":
                self._stopped = "search_calls leaves no room for another step"
            if not self.search.tried - {self.search.start.id}:
                self._warn(f"{self._limit} was too low for any candidate to be tried.")
        self.lab.restrict_to(TEST_SERIES)
        self._search_calls = self.lab.budget.calls
        if self.strategy.searches and self.plan.settings.examples and not self.search.examples:
            self._warn(
                "No worked example could be cut from the training papers. The gold's names must "
                "stand in the papers, and Molecule pages need a registry (docs/scoring.md)."
            )

    def _result(self, ending: dict[str, Any]) -> RunResult:
        search, plan = self.search, self.plan
        has_winner = ending["status"] in ("finished", "interrupted")
        seed_trial = next((t for t in search.trials if t.candidate == plan.seed.id), None)
        outcome = SearchOutcome(
            candidates=len(search.tried - {plan.seed.id}),
            skipped=len(search.skipped),
            unreadable=search.unreadable,
            edits=search.edits,
            gold_doubts=search.gold_doubts,
            calls=self.lab.budget.calls if self._search_calls is None else self._search_calls,
            stopped=self._stopped or _CUT_SHORT[ending["status"]],
            limit=self._limit,
            seed=seed_trial.summary if seed_trial else None,
            winner=search.best.summary if search.best and has_winner else None,
        )
        return RunResult(
            **dict(self.lab.spend),
            **ending,
            run_dir=str(self.folder.path),
            topic=plan.gold.profile.topic,
            optimizer=plan.settings.optimizer,
            model=self.lab.model.backend.name,
            verdict=ending["test"] and ending["test"].verdict,
            seed=plan.seed.id,
            winner=search.best_page.id if has_winner else None,
            search=outcome,
            splits={part: [p.id for p in members] for part, members in plan.splits.parts.items()},
            warnings=self._warnings,
            triage=plan.triage_report if ending["status"] == "finished" else None,
        )

    def _keep(self, page: Page) -> None:
        self.folder.keep_page(page, structured=self.plan.settings.structured)

    def _on_trial(self, page: Page, trial: Trial) -> None:
        self._keep(page)
        if trial.best:  # Written now, so that even a killed run leaves its best page.
            write_text(self.folder.prompt, page.render())
        self.folder.write_progress(self.search.trials)
        self.observer.tried(trial, self.folder)

    def _on_entry(self, entry: Entry) -> None:
        self.folder.add_entry(entry)
        self.observer.called(self.lab.spend)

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
