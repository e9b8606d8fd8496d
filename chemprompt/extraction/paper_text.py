"""A paper's text, as a model would read it."""

from goldsets.papers import Paper
from optimizers.records import Record
from optimizers.runs.observer import Observer
from optimizers.settings import Settings, UserPath, setting


class TextSettings(Settings):
    """The keys of `text`."""

    file: UserPath = setting(..., "A PDF or a text file.")
    drop_references: bool = setting(False, "Leave out the reference list.")


class PaperText(Record):
    """A paper's text, whole and by page, with any doubts about how it was read."""

    text: str
    pages: tuple[str, ...]
    warnings: tuple[str, ...]


def read_paper(settings: TextSettings, observer: Observer) -> PaperText:
    paper = Paper(settings.file)
    for warning in paper.warnings:
        observer.warned(warning)
    whole = paper.text_without_references if settings.drop_references else paper.text
    return PaperText(text=whole, pages=paper.pages, warnings=paper.warnings)
