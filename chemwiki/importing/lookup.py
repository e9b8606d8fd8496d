"""The import's search for a molecule, which it makes for every cell that is no number."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from fnmatch import translate
from functools import cached_property
from itertools import accumulate

from chemwiki.importing.storage import is_plain_number
from chemwiki.molecules import Molecule


class MoleculeLookup:
    """The wiki's search for the lowest Molecule page with a name that holds a cell."""

    def __init__(self, molecules: Iterable[Molecule] = ()) -> None:
        paged = {molecule.page: molecule for molecule in molecules if molecule.page}
        self.molecules = dict(sorted(paged.items(), key=lambda each: (len(each[0]), each[0])))
        self._found: dict[str, str | None] = {}

    def find(self, cell: str) -> str | None:
        """The title of the page that takes the cell's place, if one does."""
        if not (cell and self.molecules) or is_plain_number(cell):
            return None
        if cell not in self._found:
            self._found[cell] = self._search(cell.lower())
        return self._found[cell]

    def label(self, page: str) -> str:
        """How a page is named to people."""
        molecule = self.molecules[page]
        name = next(iter((*molecule.names, *molecule.synonyms)), "")
        return f"{page} ({name})" if name else page

    def _search(self, text: str) -> str | None:
        if not re.search(r"[*?|]", text):
            all_names, starts = self._joined
            at = all_names.find(text)
            return None if at < 0 else self._names[bisect_right(starts, at) - 1][1]
        # The cell is pasted into a query, where * and ? are wildcards and | ends the pattern.
        pattern = f"*{text}*".partition("|")[0].rstrip()
        matches = re.compile(translate(pattern.replace("[", "[[]"))).match
        return next((page for name, page in self._names if matches(name)), None)

    @cached_property
    def _names(self) -> list[tuple[str, str]]:
        return [
            (name.lower(), page)
            for page, molecule in self.molecules.items()
            for name in (*molecule.names, *molecule.synonyms)
        ]

    @cached_property
    def _joined(self) -> tuple[str, list[int]]:
        """All names as one text, and where each starts."""
        names = [name for name, _ in self._names]
        return "\n".join(names), [0, *accumulate(len(name) + 1 for name in names)]
