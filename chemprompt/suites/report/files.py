"""All of a suite's reports, from its folder alone."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from chembase.files import write_text
from chemprompt.reports.drawing import latex
from chemprompt.reports.drawing.figures import convergence, tokens
from chemprompt.reports.drawing.style import svg
from chemprompt.reports.history import run_history
from chemprompt.reports.html.page import render_page, run_section
from chemprompt.reports.tables import Block, Heading, Table
from chemprompt.suites.folder import SuiteFolder
from chemprompt.suites.records import SuiteManifest
from chemprompt.suites.report.figures import suite_figures
from chemprompt.suites.report.summary import suite_summary, suite_title, write_suite_summary


def write_suite_report(folder: SuiteFolder) -> None:
    manifest = folder.read()
    drawn = {name: svg(figure) for name, figure in suite_figures(folder, manifest).items()}
    for name, text in drawn.items():
        write_text(folder.path / "figures" / f"{name}.svg", text)
    write_suite_summary(folder, manifest, list(drawn))
    write_text(folder.path / "metrics.tex", latex.document(_tables(suite_summary(manifest))))
    write_text(folder.path / "report.html", _html(folder, manifest, drawn))


def _tables(blocks: Sequence[Block]) -> list[str]:
    """A caption is the heading before its table and the note after it."""
    parts, caption = [], ""
    for block, following in pairwise([*blocks, None]):
        if isinstance(block, Heading):
            caption = f"{block.text}."
        elif isinstance(block, Table):
            note = f" {following}" if isinstance(following, str) else ""
            parts += latex.tables(block, caption + note)
    return parts


def _html(folder: SuiteFolder, manifest: SuiteManifest, figures: Mapping[str, str]) -> str:
    order = [arm.name for arm in manifest.arms]
    runs = []
    for run in sorted(manifest.runs, key=lambda run: order.index(run.arm)):
        if run.path and run.status == "finished":
            history = run_history(folder.run(run))
            drawn = {}
            if len(history.table):
                drawn = {"convergence": svg(convergence(history)), "tokens": svg(tokens(history))}
            runs.append(run_section(history, drawn, str(run.slot)))
    suite = {"manifest": manifest, "blocks": suite_summary(manifest)[1:], "figures": figures}
    return render_page(suite_title(manifest), suite=suite, runs=runs)
