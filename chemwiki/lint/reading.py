"""A page as the rules see it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from chemwiki.lint.clauses import Clause, read_clauses
from chemwiki.lint.passages import PagePassage, instruction_lines, read_passages
from chemwiki.lint.tables import PageTable, find_tables
from chemwiki.lint.vocabulary import Vocabulary, vocabulary_of
from topics.profile import Column, Profile


@dataclass(frozen=True)
class ParsedPage:
    """A page's CSV tables, and the passages that are neither those nor quotations."""

    page: str
    profile: Profile
    vocabulary: Vocabulary
    tables: list[PageTable]
    passages: list[PagePassage]

    @classmethod
    def of(cls, page: str, profile: Profile) -> Self:
        vocabulary = vocabulary_of(profile.columns + profile.spare_columns)
        lines = instruction_lines(page)
        tables = find_tables(lines, page, vocabulary)
        taken = [part for table in tables for part in (table.header, *table.rows)]
        return cls(page, profile, vocabulary, tables, read_passages(page, lines, taken))

    @cached_property
    def clauses(self) -> list[Clause]:
        return [clause for each in self._by_passage.values() for clause in each]

    @cached_property
    def _by_passage(self) -> dict[int, list[Clause]]:
        prose = self.profile.prose_sections
        return {id(p): read_clauses(p, self.vocabulary, prose) for p in self.passages}

    @cached_property
    def columns(self) -> list[Column]:
        """Those that the page asks for. Without a header it could be any."""
        names = {name for table in self.tables for name in table.names}
        asked = [column for column in self.vocabulary.columns if column.name in names]
        return asked or list(self.profile.columns)

    def beside(self, clause: Clause) -> list[Clause]:
        """The other clauses of its passage."""
        return [c for c in self._by_passage[id(clause.passage)] if c is not clause]

    def near(self, clause: Clause) -> list[Clause]:
        """The other clauses of its passage, and those of the passages before and after it."""
        place = next(n for n, each in enumerate(self.passages) if each is clause.passage)
        passages = self.passages[max(place - 1, 0) : place + 2]
        return [c for p in passages for c in self._by_passage[id(p)] if c is not clause]

    def place_of(self, name: str) -> int:
        """Where the page asks for a column, or else where it should."""
        cells = [cell for table in self.tables for cell in table.cells]
        own = [cell for cell in cells if cell.meant and cell.meant.name == name]
        return (own or cells)[0].start if cells else 0
