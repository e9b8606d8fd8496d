"""The folder that `compare` leaves, which `export` and `publish` take as evidence."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Self

from pydantic import Field

from chembase.errors import CheckFailed, InputError
from chembase.files import fingerprint, read_text, write_text
from chembase.secrets import redacted
from chembase.shell import command
from chemprompt.reports.tables import Block, Verbatim, counted
from chemwiki.live.api import is_url
from metrics.scoring.changes import Changes
from optimizers.records import Record
from optimizers.runs.folder import create_stamped, read_stored
from optimizers.settings.scoring import TopicSettings

FORMAT_VERSION = 1
UNLIKE_THE_WIKI = "With structured=true the pages were not sent as the wiki sends them."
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
        write_pages(path, a, b)
        write_text(path / _RECORD, record.model_dump_json(indent=2) + "\n")
        return cls(path, record, a, b)

    @classmethod
    def read(cls, path: Path) -> Self:
        if not (path / _RECORD).is_file():
            raise InputError(
                f"{path}: this is no folder that `compare` left.",
                fix="evidence= is the folder that it names for two pages. A run's goes into run=.",
            )
        record = read_stored(path / _RECORD, ComparisonRecord)
        return cls(path, record, *read_pages(path, record.pages))


def comparisons_folder(runs: Path, topic: str) -> Path:
    return runs / topic / "comparisons"


def write_pages(folder: Path, a: str, b: str) -> None:
    write_text(folder / "a.wiki", a)
    write_text(folder / "b.wiki", b)


def read_pages(folder: Path, fingerprints: tuple[str, str]) -> list[str]:
    """a's text and b's, as they were scored."""
    texts = []
    for file, scored in zip((folder / "a.wiki", folder / "b.wiki"), fingerprints, strict=True):
        texts.append(read_text(file))
        if page_fingerprint(texts[-1]) != scored:
            raise CheckFailed(
                f"{file} was changed after it had been scored.", fix="Compare the pages again."
            )
    return texts


def shipping_keys(settings: TopicSettings) -> dict[str, str]:
    """What `export` or `publish` needs in order to mean the same topic and wiki."""
    data = {"data": str(settings.data)} if "data" in settings.model_fields_set else {}
    return data | {"wiki": redacted(settings.wiki or "wikischema")}


def shipping_blocks(folder: Path, keys: Mapping[str, str], page: Path | None = None) -> list[Block]:
    name = "publish" if is_url(keys.get("wiki", "")) else "export"
    ship = command(name, **({"prompt_file": page} if page else {}), evidence=folder, **keys)
    return ["To ship b with this evidence:", Verbatim(ship)]


def page_fingerprint(text: str) -> str:
    return fingerprint(text.encode())


def comparisons_in(parent: Path) -> Iterator[ComparisonRecord]:
    """Those that can be read."""
    for path in sorted(parent.glob(f"*/{_RECORD}")):
        with suppress(InputError):
            yield read_stored(path, ComparisonRecord)
