"""The folder that `extract` writes. A paper's record is the truth, and the rest follows from it."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from chembase.errors import InputError
from chembase.files import read_json, validated, write_text
from chemprompt.extraction.records import FORMAT_VERSION, ExtractedPaper
from programs.page import Page


@dataclass(frozen=True)
class ExtractionFolder:
    """The files of an extraction: a record for each paper, and the pages that were run."""

    path: Path

    def add(self, paper: ExtractedPaper) -> None:
        if earlier := self.paper(paper.id):
            paper = paper.with_corrections_of(earlier)
        write_text(self._record(paper.id), paper.model_dump_json(indent=2) + "\n")

    def keep(self, page: Page) -> None:
        write_text(self.path / "prompts" / f"{page.id}.wiki", page.render())

    def paper(self, name: str) -> ExtractedPaper | None:
        """A damaged record counts as absent, and is made again from the stored reply."""
        path, content = self._record(name), None
        with suppress(InputError):
            content = read_json(path)
            return validated(ExtractedPaper, content, path)
        version = content.get("format_version") if isinstance(content, dict) else None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise InputError(f"{path}: written by a newer chemprompt.", fix="Upgrade to read it.")
        return None

    def papers(self) -> list[ExtractedPaper]:
        names = sorted(path.stem for path in (self.path / "papers").glob("[!.]*.json"))
        return [paper for name in names if (paper := self.paper(name)) and paper.id == name]

    def _record(self, name: str) -> Path:
        return self.path / "papers" / f"{name}.json"
