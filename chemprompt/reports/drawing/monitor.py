"""The figure of `monitor`: live F1 by month, by revision of the prompt, and by column."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from chemprompt.reports.drawing.style import (
    BLUE,
    GREY,
    VERMILION,
    literal,
    new_figure,
    panel,
    save_pictures,
    say,
)
from metrics.scoring.live import LiveReport, Slice

_MOST_ROWS, _MOST_MONTH_LABELS = 14, 8
_NOTE = (
    "Bars are 95% intervals over DOIs (their number in brackets). A hollow dot has too few for "
    "one.\nCurators start from the model's table, so an error that they overlook counts as right."
)


def draw_monitor(report: LiveReport, folder: Path, min_f1: float | None) -> list[Path]:
    return save_pictures(monitor_figure(report, min_f1), folder / "monitor")


def monitor_figure(report: LiveReport, min_f1: float | None = None) -> Figure:
    title = f"{report.topic.replace('_', ' ')}: the model's tables against the curators'"
    figure = new_figure(title, 11, 6.4)
    axes = figure.subplot_mosaic([["months", "columns"], ["prompts", "columns"]])
    figure.supxlabel(_NOTE, fontsize=9, color=GREY)
    _months(axes["months"], report.months, min_f1)
    prompts, columns = report.prompts[-_MOST_ROWS // 2 :], report.columns[:_MOST_ROWS]
    _rows(axes["prompts"], "By revision of the prompt", prompts, len(report.prompts))
    _rows(axes["columns"], "By column, most errors first", columns, len(report.columns))
    return figure


def _months(axes: Axes, months: Sequence[Slice], min_f1: float | None) -> None:
    panel(axes, "By month of the import")
    axes.set(ylim=(-0.02, 1.04), ylabel="F1")
    if not months:
        axes.set_xticks([])
        say(axes, "no corrected import")
        return
    places = [int(month.name[:4]) * 12 + int(month.name[5:]) for month in months]
    axes.plot(places, [month.f1 for month in months], color=BLUE, linewidth=1)
    for place, month in zip(places, months, strict=True):
        if month.interval:
            axes.vlines(place, *month.interval, color=BLUE)
        _dot(axes, place, month.f1, month)
    step = -(-len(months) // _MOST_MONTH_LABELS)
    labels = [f"{month.name}\n({month.dois})" for month in months]
    axes.set_xticks(places[::step], labels[::step], fontsize=8)
    axes.set_xlim(places[0] - 0.5, places[-1] + 0.5)
    if min_f1 is not None:
        axes.axhline(min_f1, color=VERMILION, linestyle="--", linewidth=1, label="min_f1")
        axes.legend(frameon=False, fontsize=9, loc="lower right")


def _rows(axes: Axes, title: str, slices: Sequence[Slice], total: int) -> None:
    shown = f" ({len(slices)} of {total})" if len(slices) < total else ""
    panel(axes, title + shown, grid="x")
    for place, each in enumerate(slices):
        if each.interval:
            axes.hlines(place, *each.interval, color=BLUE)
        _dot(axes, each.f1, place, each)
    labels = [f"{literal(each.name)} ({each.dois})" for each in slices]
    axes.set_yticks(range(len(slices)), labels, fontsize=9)
    axes.set(xlim=(-0.02, 1.04), ylim=(max(len(slices), 1) - 0.5, -0.5), xlabel="F1")


def _dot(axes: Axes, x: float, y: float, of: Slice) -> None:
    axes.scatter(x, y, edgecolors=BLUE, facecolors=BLUE if of.interval else "white", zorder=3)
