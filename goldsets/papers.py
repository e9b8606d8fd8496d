"""A paper: a PDF or a text file."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from chembase.errors import InputError
from chembase.files import read_text
from chembase.limits import PDF_BYTES, TEXT_BYTES
from goldsets.pdf import PdfText, check_pdf, read_pdf, without_references

_TRUST = "Pass that setting if you trust this gold set. Otherwise copy the paper into its pdfs/."


@dataclass(frozen=True)
class Paper:
    """A paper's file: a PDF or a text."""

    path: Path
    refusal: str = ""
    """Why it may not be used. `path` then leads nowhere."""

    def require_allowed(self) -> None:
        if self.refusal:
            raise InputError(self.refusal, fix=_TRUST)

    def check_size(self) -> None:
        (PDF_BYTES if self.is_pdf else TEXT_BYTES).check_file(self.path)

    def check(self) -> None:
        """Refuses a file that is not fit to be sent, without the cost of reading its text."""
        self.require_allowed()
        self.check_size()
        if self.is_pdf:
            check_pdf(self.path)

    @property
    def is_pdf(self) -> bool:
        return self.path.suffix.lower() == ".pdf"

    @property
    def pages(self) -> tuple[str, ...]:
        """The text of each page. A text file is one page."""
        return self._content.pages

    @property
    def scanned(self) -> tuple[int, ...]:
        return self._content.scanned

    @property
    def from_ocr(self) -> tuple[int, ...]:
        return self._content.from_ocr

    @property
    def warnings(self) -> tuple[str, ...]:
        """Where the text may differ from what is printed."""
        notes = [(flag.page, flag.message) for flag in self._content.flags]
        notes += [(page, "there is no text layer, and no OCR read it.") for page in self.scanned]
        return tuple(f"{self.path}, page {page}: {message}" for page, message in sorted(notes))

    @property
    def text(self) -> str:
        return _joined(self.pages)

    @cached_property
    def text_without_references(self) -> str:
        return _joined(without_references(self.pages))

    @cached_property
    def _content(self) -> PdfText:
        self.require_allowed()
        self.check_size()
        return read_pdf(self.path) if self.is_pdf else PdfText((read_text(self.path).strip(),))


def _joined(pages: tuple[str, ...]) -> str:
    return "\n\n".join(page for page in pages if page)
