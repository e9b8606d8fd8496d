"""A command's screen as HTML, for a notebook."""

from collections.abc import Sequence

from chembase.secrets import redacted
from chemprompt.reports.tables import Block
from optimizers.runs.observer import Observer


class WarningLog(Observer):
    """Keeps the warnings that a terminal would have shown while the command ran."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    def warned(self, warning: str) -> None:
        self.lines.append(f"Warning: {redacted(warning)}")


def notebook_html(blocks: Sequence[Block]) -> str:
    from chemprompt.reports.html.templates import environment

    return environment().get_template("notebook.html").render(screen=blocks)
