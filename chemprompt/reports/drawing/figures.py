"""The figures of one search, and of several topics."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from chemprompt.reports.drawing.style import (
    BLUE,
    GREY,
    NO_INTERVAL,
    VERMILION,
    legend_below,
    literal,
    new_figure,
    panel,
    pen,
    say,
    seed_and_winner,
)
from chemprompt.reports.history import MEASURES, TOKENS, SearchProgress


def convergence(history: SearchProgress) -> Figure:
    figure = new_figure(history.title, 9)
    if history.foreign:
        search = figure.subplots()
    else:
        search, test = figure.subplots(1, 2, sharey=True, width_ratios=(3, 1))
        sides = (history.test.seed, history.test.winner) if history.test else ()
        seed_and_winner(test, history.test_papers, [(s.f1, s.f1_interval) for s in sides])
    rows, pruned = history.complete, history.table[~history.table["complete"]]
    _iterations(search, history, f"Search, on {history.papers}")
    search.set_ylabel("Share")
    for number, (name, label) in enumerate(MEASURES.items()):
        if rows[name].notna().any():
            width = {"linewidth": 2.2, "zorder": 4} if name == "f1" else {"linewidth": 1}
            style = vars(pen(number)) | width
            search.plot(rows["iteration"], rows[name], label=label, markersize=4.5, **style)
    if "f1_low" in rows and not history.foreign:
        known = rows[(rows["f1_low"] > 0) | (rows["f1_high"] < 1)]
        if len(known):
            bounds = known["iteration"], known["f1_low"], known["f1_high"]
            search.vlines(*bounds, color=BLUE, alpha=0.3, linewidth=4, label="F1's 95% interval")
    if len(pruned):
        label = "F1, dropped early"
        search.scatter(pruned["iteration"], pruned["f1"], marker="x", color=GREY, label=label)
    if history.best is not None:
        best = history.best["iteration"], history.best["f1"]
        search.scatter(*best, s=150, facecolors="none", edgecolors="black", label="Best", zorder=5)
    legend_below(figure)
    return figure


def tokens(history: SearchProgress) -> Figure:
    figure = new_figure(history.title, 9, 3.2)
    axes, rows = figure.subplots(), history.table
    _iterations(axes, history, f"Tokens, on {history.papers}")
    axes.set_ylabel("Tokens" if history.foreign else "Tokens a paper")
    present = history.present(TOKENS)
    for number, (name, label) in enumerate(present.items()):
        axes.plot(rows["iteration"], rows[name], label=label, **vars(pen(number)))
    if present:
        legend_below(figure)
        axes.set_ylim(0, 1.1 * axes.get_ylim()[1])
    elif len(rows):
        say(axes, "no tokens were recorded")
    return figure


def _iterations(axes: Axes, history: SearchProgress, title: str) -> None:
    panel(axes, title)
    axes.set_xlabel("Iteration")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    if not len(history.table):
        axes.set_xticks([])
        say(axes, "no search")


def topic_comparison(histories: Sequence[SearchProgress]) -> Figure:
    figure = new_figure("Best F1 by topic", 9, 1.7 + 0.45 * len(histories))
    search, test = figure.subplots(1, 2, sharey=True)
    panel(search, "Best of the search, which flatters it", grid="x")
    panel(test, "Winner on the test, with 95% intervals", test=True, grid="x")
    for place, history in enumerate(histories):
        best, result = history.best, history.test
        if best is not None:
            bounds = (best["f1_low"], best["f1_high"]) if not history.foreign else None
            _bar(search, place, best["f1"], bounds, BLUE)
        else:
            search.text(0.01, place, "no search", va="center", color=GREY)
        if result:
            _bar(test, place, result.winner.f1, result.winner.f1_interval, VERMILION)
        else:
            test.text(0.01, place, "not tested", va="center", color=GREY)
    search.set_yticks(range(len(histories)), [literal(history.topic) for history in histories])
    search.set_ylim(len(histories) - 0.4, -0.6)
    for axes in (search, test):
        axes.set(xlim=(0, 1.12), xlabel="F1")
    return figure


def _bar(
    axes: Axes, place: int, f1: float, bounds: tuple[float, float] | None, colour: str
) -> None:
    axes.barh(place, f1, height=0.6, color=colour)
    end = f1
    if bounds and bounds != NO_INTERVAL:
        axes.hlines(place, *bounds, color="black")
        end = max(f1, bounds[1])
    axes.annotate(f"{f1:.2f}", (end, place), (5, 0), textcoords="offset points", va="center")
