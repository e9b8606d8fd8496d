"""The folder that `compare` leaves, which `export` and `publish` take as evidence."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Self

from pydantic import Field

from chembase.errors import CheckFailed, InputError
from chembase.files import fingerprint, read_text, write_text
from chemprompt.reports.tables import counted
from metrics.scoring.changes import Changes
from optimizers.records import Record
from optimizers.runs.folder import create_stamped, read_stored

FORMAT_VERSION = 1
_RECORD = "comparison.json"


class ComparisonRecord(Record):
    """comparison.json. It is a stored format: add fields with defaults."""

    format_version: int = Field(default=FORMAT_VERSION, le=FORMAT_VERSION)
    topic: str
    started: datetime
    model: str
    profile: str
    """Its fingerprint and version."""
    pages: tuple[str, str]
    """The fingerprints of a.wiki and b.wiki."""
    papers: dict[str, list[str]]
    """Those that were scored, by their part of the split."""
    earlier_pages: int
    """The other pages that had been compared on some of these papers before."""
    changes: Changes
    flaw: str | None
    """Why the verdict cannot be relied on, if it cannot."""
    caveats: list[str]

    @property
    def papers_used(self) -> str:
        """Never "unseen": nobody can tell what the author of a page has looked at."""
        parts = ", ".join(f"{len(names)} {part}" for part, names in self.papers.items())
        earlier = f", as were {counted(self.earlier_pages, 'other page')} before"
        return f"Compared on gold papers ({parts}) that its author may have seen" + (
            f"{earlier}." if self.earlier_pages else "."
        )


@dataclass(frozen=True)
class ComparisonFolder:
    """Two pages and how they scored."""

    path: Path
    record: ComparisonRecord
    a: str
    b: str

    @classmethod
    def create(cls, parent: Path, record: ComparisonRecord, a: str, b: str) -> Self:
        path = create_stamped(parent, fingerprint([record.pages, record.model, record.papers]))
        write_text(path / "a.wiki", a)
        write_text(path / "b.wiki", b)
        write_text(path / _RECORD, record.model_dump_json(indent=2) + "\n")
        return cls(path, record, a, b)

    @classmethod
    def read(cls, path: Path) -> Self:
        if not (path / _RECORD).is_file():
            raise InputError(
                f"{path}: this is no folder that `compare` left.",
                fix="evidence= is the folder that it names for two pages. A run's goes into run=.",
            )
        record, texts = read_stored(path / _RECORD, ComparisonRecord), []
        for file, scored in zip((path / "a.wiki", path / "b.wiki"), record.pages, strict=True):
            texts.append(read_text(file))
            if page_fingerprint(texts[-1]) != scored:
                raise CheckFailed(
                    f"{file} was changed after it had been scored.", fix="Compare the pages again."
                )
        return cls(path, record, *texts)


def page_fingerprint(text: str) -> str:
    return fingerprint(text.encode())


def comparisons_in(parent: Path) -> Iterator[ComparisonRecord]:
    """Those that can be read."""
    for path in sorted(parent.glob(f"*/{_RECORD}")):
        with suppress(InputError):
            yield read_stored(path, ComparisonRecord)
