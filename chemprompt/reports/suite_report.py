"""All of a suite's reports, from its folder alone."""

from collections.abc import Sequence
from itertools import pairwise

from chembase.files import write_text
from chemprompt.reports import latex
from chemprompt.reports.html.page import suite_html
from chemprompt.reports.style import svg
from chemprompt.reports.suite_figures import suite_figures
from chemprompt.reports.suite_summary import suite_summary, write_suite_summary
from chemprompt.reports.tables import Block, Heading, Table
from chemprompt.suites.folder import SuiteFolder


def write_suite_report(folder: SuiteFolder) -> None:
    manifest = folder.read()
    drawn = {name: svg(figure) for name, figure in suite_figures(folder, manifest).items()}
    for name, text in drawn.items():
        write_text(folder.path / "figures" / f"{name}.svg", text)
    write_suite_summary(folder, manifest, list(drawn))
    write_text(folder.path / "metrics.tex", latex.document(_tables(suite_summary(manifest))))
    write_text(folder.path / "report.html", suite_html(folder, manifest, drawn))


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
