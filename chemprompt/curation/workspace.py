"""A gold set as its curator sees it: with its drafts, and with rows numbered as in its files."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Self

from chembase.errors import InputError
from chembase.secrets import redacted
from chembase.shell import shell_words
from goldsets.editing.documents import GoldDocument, gold_paths
from goldsets.editing.journal import Journal
from goldsets.gold import Publication
from goldsets.goldset import GoldSet, load_gold_set
from goldsets.papers import Paper
from metrics.grounding.index import PaperIndex, Passage
from metrics.matching.cells import Rules
from metrics.matching.pairing import Cells
from metrics.matching.tables import read_rows
from metrics.scoring.paper_rules import rules_for
from optimizers.settings import GoldSettings, ScoringSettings, Settings, UserPath, setting
from topics.names import Lexicon
from topics.profile import Row

_LONGEST_QUOTE = 2000


class ReviewFiles(Settings):
    """The key that says where files for a reviewer go."""

    out: UserPath | None = setting(None, "The folder for its files. By default the topic's.")


class Workspace:
    """A gold set opened for curation: its files, its journal and an index of each paper."""

    def __init__(self, gold: GoldSet, tolerance: float = 0.1, wiki: str | None = None) -> None:
        self.gold, self.profile, self.folder = gold, gold.profile, gold.folder
        self.journal, self._wiki = Journal(gold.folder), wiki
        self._tolerance, self.paths = tolerance, gold_paths(gold.folder)
        self._index = lru_cache(maxsize=8)(self._read)

    @property
    def keys(self) -> str:
        """What a printed command needs in order to mean this gold set, and no other copy."""
        keys, data = [f"topic={self.profile.topic}"], self.folder.parent
        if data.absolute() != Path("datasets").absolute():
            keys.append(f"data={data}")
        if self._wiki:  # Without it, the columns that it gives would have no units.
            keys.append(f"wiki={redacted(self._wiki)}")
        if self.gold.bounds.allow_outside:
            keys.append("allow_outside=true")
        return shell_words(*keys)

    @classmethod
    def open(
        cls,
        settings: GoldSettings | ScoringSettings,
        *,
        may_be_empty: bool = False,
        drafts: bool = True,
    ) -> Self:
        gold = load_gold_set(
            settings.topic,
            settings.data,
            settings.molecules,
            wiki=settings.wiki,
            drafts=drafts,
            allow_outside=settings.allow_outside,
        )
        if not may_be_empty:
            gold.require_gold()
        if isinstance(settings, ScoringSettings):
            return cls(gold, settings.tolerance, settings.wiki)
        return cls(gold, wiki=settings.wiki)

    @cached_property
    def rules(self) -> Rules:
        return Rules(self.profile, Lexicon(self.gold.synonyms), self._tolerance)

    def twin(self) -> Self:
        """The same state, with a journal and indexes of its own, for another thread."""
        twin = type(self)(self.gold, self._tolerance, self._wiki)
        twin.rules, twin.paths = self.rules, dict(self.paths)
        return twin

    def update(self, gold: GoldSet, paths: dict[str, Path]) -> None:
        """Goes on with a later state of the same gold set, and keeps the papers' indexes."""
        if gold.synonyms is not self.gold.synonyms:
            self.rules = replace(self.rules, lexicon=Lexicon(gold.synonyms))
        self.gold, self.paths = gold, paths

    def document(self, publication: Publication) -> GoldDocument:
        return GoldDocument(self.paths[publication.id])

    def rows(self, publication: Publication) -> list[Row]:
        return self.document(publication).rows(self.profile)

    def cells(self, publication: Publication) -> list[Cells]:
        return read_rows(self.rows(publication), self.profile.columns, "saved")

    def index(self, publication: Publication) -> PaperIndex | None:
        """Of the paper and the supplements that are there. None if the paper cannot be read."""
        lexicon = rules_for(publication, self.rules).lexicon
        return self._index(publication.paper, publication.supplements, lexicon)

    def fault(self, publication: Publication) -> str | None:
        """Why its paper or a supplement cannot be read."""
        try:
            pages_of(publication.paper, publication.supplements)
        except InputError as error:
            return error.cause
        return None

    def relative(self, path: Path) -> str:
        return (
            path.relative_to(self.folder) if path.is_relative_to(self.folder) else path
        ).as_posix()

    def _read(
        self, paper: Paper, supplements: Sequence[Paper], lexicon: Lexicon
    ) -> PaperIndex | None:
        try:
            pages = pages_of(paper, supplements)
        except InputError:
            return None
        return PaperIndex(pages, lexicon) if any(pages) else None


def pages_of(paper: Paper, supplements: Sequence[Paper]) -> list[str]:
    """Gold is taken from supplements too, whether or not a model is sent them."""
    present = [paper, *(file for file in supplements if file.path.is_file())]
    return [page for file in present for page in file.pages]


def quoted(passage: Passage) -> str:
    text = " ".join(passage.text.split())
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + " […]"
