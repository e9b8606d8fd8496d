"""All of a suite's reports, from its folder alone."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from chembase.files import write_text
from chemprompt.reports.drawing import latex
from chemprompt.reports.drawing.figures import convergence, tokens
from chemprompt.reports.drawing.style import save_figure, svg
from chemprompt.reports.history import run_history
from chemprompt.reports.html.page import render_page, run_section
from chemprompt.reports.tables import Block, Heading, Link, Table
from chemprompt.suites.folder import SuiteFolder
from chemprompt.suites.records import SuiteManifest
from chemprompt.suites.report.conclusion import conclusion
from chemprompt.suites.report.figures import suite_figures
from chemprompt.suites.report.summary import suite_summary, suite_title, write_suite_summary
from chemprompt.suites.results import Results


def write_suite_report(folder: SuiteFolder) -> SuiteManifest:
    manifest = folder.read()
    if not manifest.pairs:  # The first release did not store them.
        manifest = manifest.model_copy(update={"pairs": Results(folder).pairs(manifest)})
    drawn = {
        name: save_figure(figure, folder.path / "figures" / name)
        for name, figure in suite_figures(folder, manifest).items()
    }
    write_suite_summary(folder, manifest, list(drawn))
    write_text(folder.path / "metrics.tex", latex.document(_tables(suite_summary(manifest))))
    write_text(folder.path / "report.html", _html(folder, manifest, drawn))
    return manifest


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
            runs.append(run_section(history, drawn, Link(str(run.slot), f"{run.arm}.latest.md")))
    leading = conclusion(manifest)  # A screen ends on it, and a page begins with it.
    blocks = [Heading("Arms"), *(b for b in suite_summary(manifest)[1:] if b not in leading)]
    suite = {"manifest": manifest, "conclusion": leading, "blocks": blocks, "figures": figures}
    return render_page(suite_title(manifest), suite=suite, runs=runs)
