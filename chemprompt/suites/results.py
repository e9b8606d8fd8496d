"""From a suite's runs to a result for each arm."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean
from typing import Any

from chembase.errors import InputError
from chembase.files import fingerprint
from chemprompt.suites.folder import SuiteFolder, suites_in
from chemprompt.suites.records import (
    ArmPair,
    ArmResult,
    Cost,
    ReplyOrigin,
    SuiteManifest,
    SuiteRun,
    total,
)
from metrics.grounding.context import ContextFigures
from metrics.matching.tables import Counts
from metrics.statistics.intervals import MIN_GROUPS, Observation, f1_interval
from metrics.statistics.multiple import contrast
from optimizers.runs.folder import RunFolder
from programs.gateway.calls import EMBEDDING
from programs.gateway.packets.backend import VIA_PACKETS
from programs.gateway.recorded import RECORDED


def cost_of(folder: RunFolder, seconds: float) -> Cost:
    """A run is charged for a stored reply as if it had bought it, so its order does not matter."""
    entries = folder.read_ledger()
    bought = {entry.key for entry in entries if not entry.stored}
    calls = list({entry.key: entry for entry in entries}.values())
    answers = [entry for entry in calls if entry.candidate != EMBEDDING]
    priced = all(entry.reply.usd is not None for entry in calls)
    prices = {entry.key: entry.reply.usd or 0.0 for entry in calls}
    return Cost(
        calls=len(answers),
        new_calls=sum(entry.key in bought for entry in answers),
        tokens=sum(entry.reply.input_tokens + entry.reply.output_tokens for entry in answers),
        usd=round(sum(prices.values()), 9) if priced else None,
        paid_usd=round(sum(prices[key] for key in bought), 9) if priced else None,
        seconds=round(seconds, 2),
    )


def metrics_fingerprint(folder: RunFolder) -> str:
    """Of every figure that the run measured, apart from times and what was paid."""
    rows = [row | {"usd": ""} for row in folder.read_metrics()]
    return fingerprint(
        [rows, [(o.id, round(o.score, 9), o.counts) for o in _tested(folder).winner]]
    )


@dataclass(frozen=True)
class _Tested:
    seed: list[Observation]
    winner: list[Observation]
    stored: list[Counts]
    """The winner's, after the wiki's import. Empty without a wiki schema."""


def _tested(folder: RunFolder) -> _Tested:
    evidence = folder.read_evidence()
    if evidence is None:
        raise InputError(f"{folder.evidence} is missing.", fix="Copy the suite's whole folder.")
    seed, winner = (
        [p.observation for p in page.papers] for page in (evidence.seed, evidence.winner)
    )
    stored = [paper.stored_counts for paper in evidence.winner.papers if paper.stored_counts]
    return _Tested(seed, winner, stored)


class Results:
    """Keeps what it has read, since the arms are summed up again after every run."""

    def __init__(self, folder: SuiteFolder) -> None:
        self._folder = folder
        self._tests: dict[str | None, _Tested] = {}
        self._earlier = [s for s in suites_in(folder.path.parent) if s[0].path != folder.path]

    def arms(self, manifest: SuiteManifest) -> list[ArmResult]:
        suite, results = manifest.suite, []
        first: list[Observation] = []
        for place, arm in enumerate(suite.arms):
            slots = [slot for slot in suite.slots if slot.arm == arm.name]
            done = {run.slot: run for run in manifest.runs if run.status == "finished"}
            runs = [done[slot] for slot in slots if slot in done]
            values: dict[str, Any] = {"name": arm.name, "runs": len(runs)}
            if runs:
                values |= dict(total(runs)) | _programs(runs)
            if runs and suite.measure == "selection":
                values |= values["context"].model_dump(include={"precision", "recall", "f1"})
            elif runs:
                observed = self._observed(runs)
                first = first if place else observed
                values |= self._measures(runs)
                if place:
                    values["against_first"] = contrast(first, observed, len(suite.arms) - 1)
            if any(run.has_object for run in runs):
                values["has_object"] = True
            elif len(runs) == len(slots):
                values |= self._repetition(runs, manifest)
            results.append(ArmResult(**values, planned_runs=len(slots)))
        return results

    def pairs(self, manifest: SuiteManifest) -> list[ArmPair]:
        """Corrected for all pairs, so that it does no harm to pick the best arm afterwards."""
        names = [arm.name for arm in manifest.suite.arms]
        tested = [run for run in manifest.runs if run.status == "finished" and run.path]
        observed = {name: self._observed([r for r in tested if r.arm == name]) for name in names}
        pairs = list(combinations(names, 2))
        return [
            ArmPair(**dict(gap), first=first, second=second)
            for first, second in pairs
            if (gap := contrast(observed[first], observed[second], len(pairs)))
        ]

    def spent(self, manifest: SuiteManifest) -> Cost:
        listed = {self._folder.run(run).path for run in manifest.runs}
        attempts = {path.parent for path in self._folder.path.glob("runs/*/*/*/ledger.jsonl")}
        others = [cost_of(RunFolder(path), 0) for path in sorted(attempts - listed)]
        return total([*manifest.runs, *others])

    def _test(self, run: SuiteRun) -> _Tested:
        if run.path not in self._tests:
            self._tests[run.path] = _tested(self._folder.run(run))
        return self._tests[run.path]

    def _observed(self, runs: Sequence[SuiteRun]) -> list[Observation]:
        return [each for run in runs for each in self._test(run).winner]

    def _measures(self, runs: Sequence[SuiteRun]) -> dict[str, Any]:
        observed = self._observed(runs)
        counts, enough = _counts(observed), len({each.group for each in observed}) >= MIN_GROUPS
        stored = [each for run in runs for each in self._test(run).stored]
        return {
            "model": runs[0].model,
            "served_by": sorted({name for run in runs for name in run.served_by}),
            "metric": runs[0].metric,
            "score": fmean(each.score for each in observed) if observed else None,
            "search_calls": sum(run.search_calls for run in runs),
            "precision": counts.precision,
            "recall": counts.recall,
            "f1": counts.f1,
            "stored_f1": sum(stored, Counts()).f1 if len(stored) == len(observed) else None,
            "interval": f1_interval(observed) if enough else None,
            "f1_by_seed": {
                seed: _counts(self._observed([run for run in runs if run.seed == seed])).f1
                for seed in dict.fromkeys(run.seed for run in runs)
            },
            "seed_f1": _counts([each for run in runs for each in self._test(run).seed]).f1,
            "replies": _replies(runs),
        }

    def _repetition(self, runs: Sequence[SuiteRun], manifest: SuiteManifest) -> dict[str, Any]:
        now = {
            part: fingerprint([run.fingerprints[part] for run in runs])
            for part in ("settings", "data", "metrics")
        }
        code = manifest.code.version, manifest.code.revision
        for folder, earlier in self._earlier:
            for arm in earlier.arms:
                alike = all(
                    arm.fingerprints.get(part) == now[part] for part in ("settings", "data")
                )
                if alike and (earlier.code.version, earlier.code.revision) == code:
                    return {
                        "fingerprints": now,
                        "reproducible": arm.fingerprints.get("metrics") == now["metrics"],
                        "compared_with": folder.path.name,
                    }
        return {"fingerprints": now}


def _programs(runs: Sequence[SuiteRun]) -> dict[str, Any]:
    """No seed changes a selection. Over folds, its counts add up and its shares are averaged."""
    folds = list({run.fold: dict(run.context) for run in runs if run.context}.values())
    context = None
    if folds:
        columns = {name: [fold[name] for fold in folds] for name in folds[0]}
        context = ContextFigures.model_validate(
            {n: sum(c) if isinstance(c[0], int) else fmean(c) for n, c in columns.items()}
        )
    return {"context": context, "routing": sum((Counter(run.routing) for run in runs), Counter())}


def _counts(observed: Sequence[Observation]) -> Counts:
    return sum((each.counts for each in observed), Counts())


def _replies(runs: Sequence[SuiteRun]) -> ReplyOrigin:
    if (runs[0].model or "").startswith(f"{RECORDED}/"):
        return "recorded"
    if (runs[0].model or "").endswith(VIA_PACKETS):
        return "packets"
    new, calls = sum(run.new_calls for run in runs), sum(run.calls for run in runs)
    return "replayed" if not new else "bought" if new == calls else "mixed"
