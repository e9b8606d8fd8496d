"""The topics that an import can fill, and what it brings for them."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel

from chembase.errors import did_you_mean
from chemwiki.live.api import is_url
from goldsets.editing.documents import gold_paths, safe_stem
from goldsets.goldset import topic_folders
from topics.profile import Profile, Row, loose_name
from topics.resolve import topic_layers


@dataclass(frozen=True)
class Target:
    """A topic that an import can fill."""

    topic: str
    folder: Path
    profile: Profile | None
    """None for a new topic."""
    takes_any_column: bool
    """Whether its columns come from its gold files."""


@dataclass(frozen=True)
class Draft:
    """Why rows cannot be taken as gold."""

    why: str
    is_by_model: bool
    """Whether that is certain."""


@dataclass(frozen=True)
class Incoming:
    """One publication's labels, in the gold's terms."""

    target: Target
    title: str
    doi: str
    rows: list[Row]
    source: Path | str
    """A file, or the URL of a wiki."""
    prose: dict[str, str] = field(default_factory=dict)
    draft: Draft | None = None

    @property
    def source_name(self) -> str:
        return str(self.source) if is_url(str(self.source)) else Path(self.source).name


class Skipped(BaseModel):
    """Something that an import left out, and why."""

    what: str
    why: str


@dataclass
class Notes:
    """What an import has to tell besides its files."""

    skipped: list[Skipped] = field(default_factory=list)
    unknown_headers: dict[str, str | None] = field(default_factory=dict)
    """Each with the column that it may mean."""
    warnings: list[str] = field(default_factory=list)

    def skip(self, what: object, why: str) -> None:
        self.skipped.append(Skipped(what=str(what), why=why))


class Targets:
    """The topics that an import can fill."""

    def __init__(
        self,
        data: Path,
        only: str | None,
        load: Callable[[str], Profile],
        in_wiki: Sequence[str] = (),
    ) -> None:
        self._data, self._load, self._in_wiki = data, load, in_wiki
        self._folders = topic_folders(data, in_wiki)
        self._opened: dict[str, Target] = {}
        self.only = self.named(only) if only else None

    def named(self, name: str) -> Target:
        """The topic that is so called, or a new one."""
        topic = next((t for t in self._folders if loose_name(t) == loose_name(name)), None)
        topic = topic or safe_stem(re.sub(r"\s+", "_", name.strip()))
        if topic not in self._opened:
            folder = self._folders.get(topic, self._data / topic)
            layers = topic_layers(topic, folder)
            fixed = topic in self._in_wiki or any(layer.fields for layer in layers)
            known = fixed or gold_paths(folder) or any(layer.columns for layer in layers)
            profile = self._load(topic) if known else None
            self._opened[topic] = Target(topic, folder, profile, not fixed)
        return self._opened[topic]

    def new_topic_warning(self, target: Target) -> str:
        hint = did_you_mean(target.topic, self._folders)
        return f"{target.topic} is a new topic, so every header becomes a column. {hint}".strip()

    def known(self) -> list[Target]:
        return [self.named(topic) for topic in self._folders]

    @cached_property
    def _forms(self) -> dict[str, str]:
        """Found without loading any gold, so that a fault in another topic's stops no import."""
        forms = {}
        for topic, folder in self._folders.items():
            named = [layer.settings.get("form") for layer in topic_layers(topic, folder)]
            derived = f"{topic} experiments" if topic in self._in_wiki else ""
            forms[topic] = loose_name(next(filter(None, reversed(named)), derived))
        return forms

    def of_table(self, form: str, categories: Iterable[str]) -> Target | None:
        """The form decides, since a page is often filed under a subtopic."""
        filed = {loose_name(name): name for name in categories}
        forms = self._forms
        owners = [topic for topic in forms if forms[topic] == form]
        if self.only and self.only.topic in owners:
            return self.only
        if owners:
            return self.named(max(owners, key=lambda topic: loose_name(topic) in filed))
        if own := filed.get(form.removesuffix(" experiments")):
            return self.named(own)
        formless = [self.only.topic] if self.only else forms
        chosen = [t for t in formless if not forms.get(t) and loose_name(t) in filed]
        return self.named(chosen[0]) if chosen else None
