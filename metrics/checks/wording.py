"""Finds the free-text columns whose gold no prompt can match, since text must be equal."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from chembase.errors import InputError
from goldsets.gold import Publication
from goldsets.papers import Paper
from metrics.checks.results import shown
from metrics.matching.cells import Rules
from topics.cells import read_cell
from topics.names import Name
from topics.profile import Column

_FEWEST_PAPERS = 3
_LONGEST_COPIED = 8
"""In words. Of a longer phrase, nobody can tell where the curator began and ended it."""


@dataclass(frozen=True)
class FreeWording:
    """A column in which most cells are in a curator's own words."""

    column: str
    cells: int
    filled: int
    example: str

    @property
    def message(self) -> str:
        return (
            f"No prompt can match {self.cells} of the {self.filled} gold cells of {self.column}, "
            f"such as {shown(self.example)}: text must be equal, and their wording is neither a "
            "term of the paper nor that of another gold file. A search would chase them in vain."
        )

    @property
    def fix(self) -> str:
        return (
            f'Under columns in profile.json, give {self.column} "scored": false, or list its '
            '"allowed" values and use those in the gold.'
        )


def free_wording(publications: Sequence[Publication], rules: Rules) -> list[FreeWording]:
    columns = (c for c in rules.profile.columns if c.kind == "text" and c.scored and not c.allowed)
    return [found for column in columns if (found := _of_column(column, publications, rules))]


def _of_column(
    column: Column, publications: Sequence[Publication], rules: Rules
) -> FreeWording | None:
    """A prompt can teach a wording that recurs, and can ask for a term to be copied."""
    cells = [
        (publication, cell.text, cell.value)
        for publication in publications
        for row in publication.rows
        if column.name not in publication.unlabelled
        and isinstance((cell := read_cell(row.get(column.name, ""), column)).value, Name)
    ]
    papers = Counter(key for _, key in {(p.group, name.key) for p, _, name in cells})
    rare = [
        (publication, text)
        for publication, text, name in cells
        if papers[name.key] == 1 and text.split()[1:] and rules.lexicon.identity(name) is None
    ]
    if 2 * len(rare) <= len(cells):  # Then no paper need be read.
        return None
    own = [(p, text) for p, text in rare if not _may_be_copied(text, p.paper)]
    if 2 * len(own) <= len(cells) or len({p.group for p, _ in own}) < _FEWEST_PAPERS:
        return None
    return FreeWording(column.name, len(own), len(cells), own[0][1])


def _may_be_copied(text: str, paper: Paper) -> bool:
    """A short phrase gets the benefit of the doubt where the paper cannot be read."""
    if len(text.split()) > _LONGEST_COPIED:
        return False
    try:
        printed = _letters(paper.text)
    except InputError:
        return True
    return not printed or _letters(text) in printed


@lru_cache(maxsize=16)
def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())
