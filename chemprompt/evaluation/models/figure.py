"""The figure of the models' quality against their cost."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from chemprompt.evaluation.models.records import ComparedModel, ModelComparison
from chemprompt.evaluation.models.summary import verdict_name
from chemprompt.reports.drawing.style import (
    NO_INTERVAL,
    Pen,
    literal,
    new_figure,
    panel,
    pen,
    save_figure,
)
from chemprompt.reports.tables import counted

_LOGARITHMIC_FROM = 10
"""The ratio of the highest price to the lowest."""


def draw_quality_and_cost(result: ModelComparison) -> None:
    save_figure(quality_and_cost(result), Path(result.figures[0]).with_suffix(""))


def quality_and_cost(result: ModelComparison) -> Figure:
    papers = counted(len(result.publications), "paper")
    height = max(4.2, 0.45 * len(result.models) + 1)
    figure = new_figure(f"{result.topic}: quality against cost, on {papers}", height=height)
    axes = figure.subplots()
    panel(axes, "")
    for number, model in enumerate(result.models):
        _draw(axes, model, pen(number))
    measure = "F1" if result.models[0].stored_f1 is None else "Stored F1"
    has_intervals = any(model.quality_interval != NO_INTERVAL for model in result.models)
    axes.set_ylabel(f"{measure}, with 95% intervals" if has_intervals else measure)
    axes.margins(0.12)
    low, high = axes.get_ylim()
    axes.set_ylim(max(low, -0.02), min(high, 1.02))
    _fit_costs(axes, [m.usd_per_paper for m in result.models if m.usd_per_paper is not None])
    figure.legend(loc="outside right center", frameon=False, labelspacing=1, fontsize=9)
    return figure


def _draw(axes: Axes, model: ComparedModel, style: Pen) -> None:
    """A model without a price is a line across the plot."""
    label, interval = f"{literal(model.name)}\n{verdict_name(model)}", model.quality_interval
    if model.usd_per_paper is None:
        axes.axhline(model.quality, color=style.color, ls="--", label=f"{label}, cost unknown")
        if interval != NO_INTERVAL:
            axes.axhspan(*interval, color=style.color, alpha=0.1, linewidth=0)
        axes.use_sticky_edges = False
        return
    if interval != NO_INTERVAL:
        axes.vlines(model.usd_per_paper, *interval, color=style.color)
    axes.scatter(
        model.usd_per_paper, model.quality, 55, style.color, marker=style.marker, label=label
    )


def _fit_costs(axes: Axes, costs: list[float]) -> None:
    if not costs:
        axes.set(xticks=[], xlabel="No cost is known")
    elif 0 < min(costs) < max(costs) / _LOGARITHMIC_FROM:
        axes.set(xscale="log", xlabel="US dollars a paper (logarithmic)")
        axes.set_xlim(min(costs) / 1.6, max(costs) * 1.6)
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda usd, _: f"{usd:g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
    else:
        most = max(costs) or 1
        axes.set(xlim=(-0.04 * most, 1.1 * most), xlabel="US dollars a paper")
