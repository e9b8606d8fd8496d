"""Gold files: one JSON file a publication."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from chembase.errors import InputError
from chembase.files import read_json, validated
from goldsets.papers import Paper
from topics.profile import Row

Part = Literal["train", "validation", "test"]
DRAFT_CAVEAT = "The gold includes model-labelled drafts that nobody has confirmed"

_DOI_PREFIX = re.compile(r"^(?:https?://(?:dx\.)?doi\.org/|doi:\s*)", re.I)
_Names = Annotated[tuple[str, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]
_Part = Annotated[Part, BeforeValidator(lambda v: v.strip().lower() if isinstance(v, str) else v)]


class GoldFile(BaseModel):
    """The format of a gold file."""

    model_config = ConfigDict(extra="allow", str_strip_whitespace=True)

    format_version: int = Field(1, le=1)
    doi: str = ""
    topic: str = ""
    pdf: str = ""
    text: str = ""
    si: _Names = ()
    attachments: _Names = ()
    experiments: Any
    prose: str | dict[str, str] = ""
    unlabelled: _Names = ()
    split: _Part | None = None
    confirmed: bool = True
    """False for a model's draft."""
    paper_aliases: tuple[tuple[str, ...], ...] = ()
    """Groups of names that mean one thing in this paper alone."""

    @property
    def bare_doi(self) -> str:
        return bare_doi(self.doi)

    def paper_path(self, stem: str) -> str:
        return self.pdf or self.text or f"pdfs/{self.bare_doi.replace('/', '_') or stem}.pdf"


@dataclass(frozen=True)
class Publication:
    """A paper with its gold: the rows and prose that curators took from it."""

    id: str
    doi: str
    rows: tuple[Row, ...]
    paper: Paper
    supplements: tuple[Paper, ...] = ()
    prose: str | dict[str, str] = ""
    unlabelled: frozenset[str] = frozenset()
    """Columns that the curators did not look at."""
    fixed_part: Part | None = None
    confirmed: bool = True
    aliases: tuple[tuple[str, ...], ...] = ()
    """Groups of names that mean one thing in this paper alone, such as a compound and "1a"."""

    @property
    def group(self) -> str:
        """What is split and resampled as one: passages of a paper are not independent."""
        return self.doi.casefold() or self.id

    def files(self, *, supplements: bool) -> tuple[Paper, ...]:
        return (self.paper, *(self.supplements if supplements else ()))


def bare_doi(text: str) -> str:
    return _DOI_PREFIX.sub("", text.strip())


def draft_caveat(drafts: Sequence[str]) -> str:
    named = ", ".join(drafts[:5]) + (f" and {len(drafts) - 5} more" if drafts[5:] else "")
    return f"{DRAFT_CAVEAT} ({named}). On them a score shows agreement with a model, not accuracy."


def read_gold_file(path: Path) -> GoldFile:
    content = read_json(path)
    if isinstance(content, dict):
        content = {
            key.strip().lower() if key.strip().lower() in GoldFile.model_fields else key: value
            for key, value in content.items()
            if value not in (None, "")
        }
    file = validated(GoldFile, content, path, fix="docs/topics.md describes a gold file.")
    if any("\0" in name for name in (file.paper_path(path.stem), *file.si, *file.attachments)):
        raise InputError(f"{path}: a paper's path holds a control character.")
    return file
