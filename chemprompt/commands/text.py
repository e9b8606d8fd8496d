"""`chemprompt text`."""

from chemprompt.command import Command, Outcome
from goldsets.papers import Paper
from optimizers.observer import Observer
from optimizers.records import Record
from optimizers.settings import Settings, UserPath, setting
from reports.tables import Verbatim


class TextSettings(Settings):
    file: UserPath = setting(..., "A PDF or a text file.")


class PaperText(Record):
    text: str
    pages: tuple[str, ...]
    warnings: tuple[str, ...]


def text(settings: TextSettings, observer: Observer) -> Outcome[PaperText]:
    paper = Paper(settings.file)
    for warning in paper.warnings:
        observer.warned(warning)
    result = PaperText(text=paper.text, pages=paper.pages, warnings=paper.warnings)
    return Outcome(result, [Verbatim(paper.text)])


COMMAND = Command(TextSettings, text, "chemprompt text paper.pdf", "file")
