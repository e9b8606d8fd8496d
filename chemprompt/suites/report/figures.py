"""A suite's figures: F1 by arm, and F1 against what it took."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from chemprompt.reports.drawing.style import (
    GREY,
    VERMILION,
    legend_below,
    literal,
    new_figure,
    panel,
    pen,
)
from chemprompt.suites.folder import SuiteFolder
from chemprompt.suites.records import ArmResult, SuiteManifest
from chemprompt.suites.report.summary import arm_label, held_out, suite_title
from optimizers.runs.folder import RunFolder
from programs.gateway.calls import EMBEDDING, Reply


@dataclass(frozen=True)
class Effort:
    """What F1 is held against."""

    label: str
    of_reply: Callable[[Reply], float]
    of_arm: Callable[[ArmResult], float]
    in_the_test: str


_CALLS = Effort("Search calls", lambda _: 1, lambda arm: arm.search_calls, "Search calls a run")
_ALL_CALLS = replace(_CALLS, of_arm=lambda arm: arm.calls, in_the_test="Calls a run")
_USD = Effort(
    "US dollars charged",
    lambda r: r.usd or 0,
    lambda a: a.usd or 0,
    "Dollars charged for a run, with its test",
)
_TOKENS = Effort(
    "Cost in thousands of tokens",
    lambda reply: (reply.input_tokens + reply.output_tokens) / 1000,
    lambda arm: arm.tokens / 1000,
    "Thousands of tokens a run, with its test",
)


def suite_figures(folder: SuiteFolder, manifest: SuiteManifest) -> dict[str, Figure]:
    arms = [arm for arm in manifest.arms if arm.f1 is not None]
    figures = {"quality": _quality(manifest, arms)} if len(arms) > 1 else {}
    if arms and manifest.suite.measure == "selection":
        figures["recall_by_tokens"] = _selection(manifest, arms)
    elif arms:
        cost = _USD if all(arm.usd for arm in arms) else _TOKENS
        calls = _CALLS if any(arm.search_calls for arm in arms) else _ALL_CALLS
        figures["f1_by_calls"] = _against(calls, folder, manifest, arms)
        figures["f1_by_cost"] = _against(cost, folder, manifest, arms)
    return figures


def _quality(manifest: SuiteManifest, arms: Sequence[ArmResult]) -> Figure:
    figure = new_figure(suite_title(manifest), 9, 2 + 0.42 * len(arms))
    if paired := any(arm.against_first for arm in arms):
        level, gaps = figure.subplots(1, 2, sharey=True, width_ratios=(3, 2))
    else:
        level = figure.subplots()
    panel(level, f"On the {held_out(manifest)}", test=True, grid="x")
    places = range(len(arms))
    level.set_yticks(places, [_label(arm, manifest) for arm in arms])
    level.margins(x=0.14)
    level.set(ylim=(len(arms) - 0.4, -0.6), xlabel="F1")
    if starts := [(a.seed_f1, n) for n, a in enumerate(arms) if a.search_calls]:
        style = {"marker": "s", "facecolors": "none", "edgecolors": GREY, "label": "Baseline"}
        level.scatter(*zip(*starts, strict=True), **style)
    seeds = [(f, n) for n, a in enumerate(arms) if a.runs > 1 for f in a.f1_by_seed.values()]
    if any(len(arm.f1_by_seed) > 1 for arm in arms):
        x, y = zip(*seeds, strict=True)
        level.scatter(x, y, s=90, marker="|", color="black", linewidths=1, label="Each random seed")
    label = "F1, with its 95% interval" if any(arm.interval for arm in arms) else "F1"
    for place, arm in enumerate(arms):
        f1 = arm.f1 or 0.0
        _estimate(level, place, f1, arm.interval, "" if place else label)
        end = max(f1, *(arm.interval or ()), *arm.f1_by_seed.values(), arm.seed_f1 or 0)
        level.annotate(f"{f1:.2f}", (end, place), (8, 0), textcoords="offset points", va="center")
    if paired:
        panel(gaps, f"Against {manifest.arms[0].name}, paired", test=True, grid="x")
        enough = any(arm.against_first and arm.against_first.interval for arm in arms)
        bars = ", with joint 95% intervals" if enough else "; too few DOIs for intervals"
        gaps.set_xlabel(f"Difference in F1{bars}")
        gaps.axvline(0, color=GREY, linewidth=1)
        gaps.locator_params(axis="x", nbins=6)
        for place, arm in enumerate(arms):
            if gap := arm.against_first:
                _estimate(gaps, place, gap.difference, gap.interval)
    legend_below(figure)
    return figure


def _label(arm: ArmResult, manifest: SuiteManifest) -> str:
    return "\n".join(map(literal, arm_label(arm, manifest)))


def _estimate(
    axes: Axes, place: int, value: float, interval: tuple[float, float] | None, label: str = ""
) -> None:
    if interval:
        axes.hlines(place, *interval, color=VERMILION)
    axes.scatter(value, place, marker="s", color=VERMILION, zorder=3, label=label or None)


def _against(
    effort: Effort, folder: SuiteFolder, manifest: SuiteManifest, arms: Sequence[ArmResult]
) -> Figure:
    figure = new_figure(suite_title(manifest), 9, 4.8)
    if any(arm.search_calls for arm in arms):
        search, test = figure.subplots(1, 2, sharey=True, width_ratios=(3, 2))
        _searches(search, effort, folder, manifest, arms)
    else:
        test = figure.subplots()
    bars = " (95% intervals)" if any(arm.interval for arm in arms) else ""
    panel(test, f"Winner, on the {held_out(manifest)}{bars}", test=True)
    test.locator_params(axis="x", nbins=5)
    places = _dodged([effort.of_arm(arm) / arm.runs for arm in arms])
    for number, (arm, x) in enumerate(zip(arms, places, strict=True)):
        if arm.interval:
            test.vlines(x, *arm.interval, color=pen(number).color)
        test.plot(x, arm.f1 or 0.0, label=_label(arm, manifest), markersize=7, **vars(pen(number)))
    test.margins(x=0.12)
    test.set_xlim(left=0)
    test.set_xlabel(effort.in_the_test)
    figure.axes[0].set_ylabel("F1")
    legend_below(figure)
    return figure


def _searches(
    axes: Axes,
    effort: Effort,
    folder: SuiteFolder,
    manifest: SuiteManifest,
    arms: Sequence[ArmResult],
) -> None:
    of_runs = " (mean and range of runs)" if any(arm.runs > 1 for arm in arms) else ""
    panel(axes, f"Best so far, on validation papers{of_runs}")
    for number, arm in enumerate(arms):
        runs = [r for r in manifest.runs if r.arm == arm.name and r.status == "finished"]
        curves = [c for r in runs if len(c := _curve(folder.run(r), r.search_calls, effort))]
        if curves:
            # The mean begins once every run has a figure, or it would jump as they join.
            table = pd.concat(curves, axis=1).sort_index().ffill().dropna()
            mean, last, style = table.mean(axis=1), [len(table) - 1], pen(number)
            axes.step(table.index, mean, where="post", markevery=last, **vars(style))
            band = table.index, table.min(axis=1), table.max(axis=1)
            axes.fill_between(*band, step="post", color=style.color, alpha=0.1, linewidth=0)
    axes.set_xlabel(effort.label)
    axes.set_xlim(left=0)


def _curve(run: RunFolder, search_calls: int, effort: Effort) -> "pd.Series[float]":
    """The F1 of the best page so far, by the effort until then."""
    answers = {e.key: e.reply for e in run.read_ledger() if e.candidate != EMBEDDING}
    spent = [0.0, *accumulate(map(effort.of_reply, answers.values()))]
    best = [row for row in run.read_metrics() if row["status"] == "best"]
    points = {spent[min(int(row["calls"]), len(answers))]: float(row["f1"]) for row in best}
    if best:
        points[spent[min(search_calls, len(answers))]] = float(best[-1]["f1"])
    return pd.Series(points, dtype=float)


def _dodged(places: Sequence[float]) -> list[float]:
    """Arms of about equal budget are moved slightly apart, or they would hide each other."""
    step = 0.015 * (max(places) or 1)
    shifted, least = list(places), -math.inf
    for number in sorted(range(len(places)), key=places.__getitem__):
        shifted[number] = max(places[number], least)
        least = shifted[number] + step
    return shifted


def _selection(manifest: SuiteManifest, arms: Sequence[ArmResult]) -> Figure:
    figure = new_figure(suite_title(manifest), 6.5)
    axes = figure.subplots()
    panel(axes, f"On the {held_out(manifest)}", test=True)
    axes.set(xlabel="Share of tokens kept", ylabel="Recall of gold")
    for number, arm in enumerate(arms):
        if arm.context:
            point = arm.context.token_share, arm.context.recall
            axes.plot(*point, label=literal(arm.name), markersize=7, **vars(pen(number)))
    legend_below(figure)
    return figure
