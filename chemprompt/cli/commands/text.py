"""Print a paper as a model would read it."""

from chemprompt.cli.command import Command
from chemprompt.extraction.paper_text import PaperText, TextSettings, read_paper
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.tables import Verbatim
from optimizers.runs.observer import Observer


def text(settings: TextSettings, observer: Observer) -> Outcome[PaperText]:
    result = read_paper(settings, observer)
    return Outcome(result, [Verbatim(result.text)])


COMMAND = Command(TextSettings, text, "chemprompt text paper.pdf", "file")
