"""trend.png and trend.pdf, drawn from a run's metrics.csv."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from chemprompt.reports.drawing.style import (
    BLUE,
    GREY,
    legend_below,
    new_figure,
    panel,
    save_pictures,
    say,
    seed_and_winner,
)
from chemprompt.reports.summaries.folds import tested_on
from optimizers.runs.folder import RunFolder

_Rows = Sequence[dict[str, str]]


def draw_trend(folder: RunFolder) -> None:
    rows, manifest = folder.read_metrics(), folder.read_manifest()
    title = f"{manifest.profile.topic}: {manifest.settings['optimizer']} with {manifest.model}"
    figure = new_figure(title)
    search, test = figure.subplots(1, 2, sharey=True, width_ratios=(3, 1))
    _draw_search(search, [row for row in rows if row["split"] == "validation"])
    papers = tested_on(manifest.settings)
    tested = [row for row in rows if row["split"] == "test"]
    f1s = [(float(row["f1"]), (float(row["f1_low"]), float(row["f1_high"]))) for row in tested]
    seed_and_winner(test, papers, f1s)
    search.set_ylabel("F1")
    search.margins(y=0.12)
    legend_below(figure)
    save_pictures(figure, folder.path / "trend")


def _draw_search(axes: Axes, rows: _Rows) -> None:
    panel(axes, "Search, on validation papers")
    axes.set_xlabel("Model calls")
    if not rows:
        say(axes, "no search")
        return
    best = [row for row in rows if row["status"] == "best"]
    if best:
        calls, f1 = _numbers([*best, rows[-1]], "calls"), _numbers([*best, best[-1]], "f1")
        axes.step(calls, f1, where="post", color=BLUE, label="best score so far")
        axes.annotate(
            "baseline", (calls[0], f1[0]), (0, -14), textcoords="offset points", ha="center"
        )
    for statuses, label, marker, colour in (
        (("best", "complete"), "measured in full", "o", BLUE),
        (("pruned",), "dropped early, on fewer papers", "x", GREY),
    ):
        if own := [row for row in rows if row["status"] in statuses]:
            points = _numbers(own, "calls"), _numbers(own, "f1")
            axes.scatter(*points, marker=marker, color=colour, label=label, zorder=3)
    axes.set_xlim(left=0)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))


def _numbers(rows: _Rows, column: str) -> list[float]:
    return [float(row[column]) for row in rows]
