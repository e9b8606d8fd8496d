"""The one style of every figure.

Validation figures are lines and dots on white. Test figures are squares with error bars, on a
tinted panel of their own.
"""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from chembase.files import write_atomically, write_text

# Okabe and Ito's palette, which colour-blind readers can tell apart. Its yellow is too faint.
BLUE, VERMILION, GREY = "#0072B2", "#D55E00", "#777777"
_COLOURS = (BLUE, "#E69F00", "#009E73", "#CC79A7", "#56B4E9", VERMILION, "#000000")
_MARKERS = "o^vDPX*<>h"
_DASHES = ("-", "--", ":")
TEST_TINT = "#FBF1E8"
NO_INTERVAL = (0.0, 1.0)
"""What too few DOIs give."""
_LONGEST_LABEL = 40
_LETTERS_AN_INCH = 14


@dataclass(frozen=True)
class Pen:
    """Series differ in marker too, so that a print in grey can be read."""

    color: str
    marker: str
    linestyle: str


def pen(number: int) -> Pen:
    lap, place = divmod(number, len(_COLOURS))
    return Pen(_COLOURS[place], _MARKERS[number % len(_MARKERS)], _DASHES[lap % len(_DASHES)])


def new_figure(title: str, width: float = 8, height: float = 4.2) -> Figure:
    figure = Figure(figsize=(width, height), layout="constrained")
    figure.suptitle(literal(title, 110), fontsize=11)
    return figure


def panel(axes: Axes, title: str, *, test: bool = False, grid: str = "y") -> None:
    axes.set_title(literal(title, 110), fontsize=10)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="x" if grid == "x" else "y", alpha=0.25)
    axes.set_axisbelow(True)
    if test:
        axes.set_facecolor(TEST_TINT)


def seed_and_winner(
    axes: Axes, papers: str, f1s: Sequence[tuple[float, tuple[float, float]]]
) -> None:
    """The test's panel. `f1s` is empty if there was no test."""
    panel(axes, f"Test, on {papers}", test=True)
    axes.set_xticks((0, 1), ("baseline", "winner"))
    axes.set_xlim(-0.5, 1.8)
    if not f1s:
        say(axes, "not tested")
        return
    known = any(interval != NO_INTERVAL for _, interval in f1s)
    axes.set_xlabel("F1, with 95% intervals" if known else "F1; too few DOIs for intervals")
    for place, (f1, interval) in enumerate(f1s):
        if known:
            axes.vlines(place, *interval, color=VERMILION)
        axes.scatter(place, f1, marker="s", color=VERMILION, zorder=3)
        axes.annotate(f"{f1:.2f}", (place, f1), (7, 0), textcoords="offset points", va="center")


def legend_below(figure: Figure) -> None:
    """Outside the plots, in as many columns as its longest label allows."""
    labels = [label for axes in figure.axes for label in axes.get_legend_handles_labels()[1]]
    longest = max((len(line) for label in labels for line in label.split("\n")), default=0)
    columns = max(1, int(_LETTERS_AN_INCH * figure.get_figwidth() / (longest + 9)))
    if labels:
        figure.legend(frameon=False, fontsize=9, loc="outside lower center", ncols=columns)


def say(axes: Axes, text: str) -> None:
    axes.text(0.5, 0.5, text, transform=axes.transAxes, ha="center", color=GREY)


def literal(text: str, longest: int = _LONGEST_LABEL) -> str:
    """Matplotlib would read dollars as mathematics, and hide a label that starts with `_`."""
    text = "".join(c if c.isprintable() else " " for c in text)
    text = text if len(text) <= longest else f"{text[: longest - 1]}…"
    return (f" {text}" if text.startswith("_") else text).replace("$", r"\$")


def svg(figure: Figure) -> str:
    """The same figure gives the same bytes, and its text can be edited."""
    text = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "chemprompt"}):
        figure.savefig(text, format="svg", metadata={"Date": None, "Creator": None})
    return text.getvalue()


def save_pictures(figure: Figure, stem: Path) -> list[Path]:
    """As PNG for a slide, and as PDF for a paper."""
    paths = [Path(f"{stem}.{kind}") for kind in ("png", "pdf")]
    for path in paths:
        write_atomically(path, partial(figure.savefig, format=path.suffix[1:], dpi=150))
    return paths


def save_figure(figure: Figure, stem: Path) -> str:
    """In all three formats. Returns the SVG."""
    drawing = svg(figure)
    write_text(Path(f"{stem}.svg"), drawing)
    figure.set_layout_engine("none")  # It is laid out now, and that is most of the work.
    save_pictures(figure, stem)
    return drawing
