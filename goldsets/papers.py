"""A paper: a PDF or a text file."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from topics.files import read_text


@dataclass(frozen=True)
class Paper:
    path: Path

    @property
    def is_pdf(self) -> bool:
        return self.path.suffix.lower() == ".pdf"

    @property
    def pages(self) -> tuple[str, ...]:
        """The text of each page. A text file is one page."""
        return self._content[0]

    @property
    def warnings(self) -> tuple[str, ...]:
        """Where the text may differ from what is printed."""
        return self._content[1]

    @property
    def text(self) -> str:
        return "\n\n".join(page for page in self.pages if page)

    @cached_property
    def _content(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        if not self.is_pdf:
            return (read_text(self.path).strip(),), ()
        from goldsets.pdf import read_pdf

        pdf = read_pdf(self.path)
        warnings = [f"{self.path}, page {flag.page}: {flag.message}" for flag in pdf.flags]
        warnings += [f"{self.path}, page {page}: no text layer." for page in pdf.scanned]
        return pdf.pages, tuple(warnings)
