"""What a suite would ask for, as far as that can be told without calling a model."""

from collections.abc import Sequence
from typing import Any

from chembase.errors import InputError
from chemprompt.reports.tables import Block, Heading, Table, counted, dollars, figure
from chemprompt.suites.job import SuiteJob
from chemprompt.suites.report.summary import duration
from chemprompt.suites.request import SuiteRequest
from optimizers.records import Record
from optimizers.runs.forecast import forecast
from optimizers.settings import DEFAULT_SEARCH_CALLS, SearchSettings
from programs.gateway.backends import model_warnings
from programs.gateway.options import is_hosted


class ArmPlan(Record):
    """The forecast for all of an arm's runs. A figure is None where it cannot be estimated."""

    name: str
    optimizer: str
    model: str
    seeds: list[int]
    runs: int
    calls: int = 0
    """At most."""
    test_included: bool = True
    """False if the final tests are not in `calls`, since their size follows from the data."""
    tokens: int | None = None
    usd: float | None = None
    max_usd: float | None = None
    seconds: float | None = None
    problem: str | None = None
    """Why the arm could not be run now."""
    warnings: list[str] = []
    """About its models, such as a retirement."""


def forecast_arms(request: SuiteRequest) -> list[ArmPlan]:
    jobs = request.jobs()
    return [_arm([job for job in jobs if job.slot.arm == a.name]) for a in request.suite.arms]


def _arm(jobs: Sequence[SuiteJob]) -> ArmPlan:
    values, selection = jobs[0].values, jobs[0].measure == "selection"
    seeds = list(dict.fromkeys(job.slot.seed for job in jobs))
    cost: dict[str, Any] = {"tokens": 0, "usd": 0.0}
    try:
        plans = [job.plan() for job in jobs if job.slot.seed == seeds[0]]  # Seeds cost the same.
        if forecasts := [forecast(plan) for plan in plans if not selection]:
            cost = {
                "calls": sum(each.calls for each in forecasts),
                "tokens": sum(each.input_tokens + each.output_tokens for each in forecasts),
                "usd": _sum([each.usd for each in forecasts]),
                "seconds": sum(each.seconds for each in forecasts),
            }
            cost = {name: value and value * len(seeds) for name, value in cost.items()}
    except InputError as error:
        cost = (cost if selection else _without_data(jobs)) | {"problem": error.cause}
    return ArmPlan(
        name=jobs[0].slot.arm,
        optimizer=values["optimizer"],
        model="none" if selection else values["model"],
        seeds=seeds,
        runs=len(jobs),
        max_usd=_sum([job.values["max_usd"] for job in jobs]),
        warnings=[] if selection else _model_warnings(jobs[0]),
        **cost,
    )


def _model_warnings(job: SuiteJob) -> list[str]:
    settings = SearchSettings.of(job.values)
    try:
        return [w for name in job.models for w in model_warnings(settings.model_options(name))]
    except InputError:  # It is the arm's `problem`.
        return []


def _without_data(jobs: Sequence[SuiteJob]) -> dict[str, Any]:
    values = jobs[0].values
    search = (values["search_calls"] or DEFAULT_SEARCH_CALLS) * (values["optimizer"] != "baseline")
    return {
        "calls": len(jobs) * (values["max_calls"] or search),
        "test_included": bool(values["max_calls"]),
        "usd": None if any(map(is_hosted, jobs[0].models)) else 0.0,
    }


def forecast_summary(request: SuiteRequest, arms: Sequence[ArmPlan]) -> list[Block]:
    suite = request.suite
    rows = [(a.name, a.optimizer, a.model, ",".join(map(str, a.seeds)), *_cost([a])) for a in arms]
    rows.append(("In all", "", "", "", *_cost(arms)))
    header = ("Arm", "Optimizer", "Model", "Seeds", "Runs", "Most calls", "Tokens", "Cost", "Time")
    folds = f", each random seed on {suite.folds} folds" if suite.folds else ""
    problems = dict.fromkeys(arm.problem for arm in arms if arm.problem)
    return [
        Heading(f"{suite.name}: {counted(len(arms), 'arm')}{folds}"),
        *([suite.description] if suite.description else []),
        Table(header, rows, text_columns=4),
        f"{cost_sentence(arms)} Nothing was spent.",
        *dict.fromkeys(f"Warning: {warning}" for arm in arms for warning in arm.warnings),
        *(f"Before it can run: {problem}" for problem in problems),
    ]


def cost_sentence(arms: Sequence[ArmPlan]) -> str:
    usd, limit = _sum([arm.usd for arm in arms]), _sum([arm.max_usd for arm in arms])
    if usd == 0:
        return "The suite costs no money."
    cost = "cost cannot be estimated" if usd is None else f"cost is about {dollars(usd)}"
    less = "" if usd is None else ", less the replies that are stored or that arms share"
    cap = "max_usd= would cap it" if limit is None else f"max_usd stops it at {dollars(limit)}"
    return f"The suite's {cost}{less}. {cap}."


def _cost(arms: Sequence[ArmPlan]) -> tuple[str, ...]:
    tests = "" if all(arm.test_included for arm in arms) else " and the tests"
    usd, seconds = _sum([arm.usd for arm in arms]), _sum([arm.seconds for arm in arms])
    return (
        str(sum(arm.runs for arm in arms)),
        f"{sum(arm.calls for arm in arms):,}{tests}",
        figure(_sum([arm.tokens for arm in arms]), ",.0f"),
        "–" if usd is None else dollars(usd),
        "–" if seconds is None else duration(seconds),
    )


def _sum(figures: Sequence[float | None]) -> float | None:
    return None if None in figures else sum(filter(None, figures))
