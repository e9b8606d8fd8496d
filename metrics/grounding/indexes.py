"""The indexes of papers that are looked into again and again."""

from functools import lru_cache

from goldsets.gold import Publication
from goldsets.papers import Paper
from metrics.grounding.index import PaperIndex
from topics.names import Lexicon

# An index takes several megabytes.
_REMEMBERED = 64


class PaperIndexes:
    """A cache of the index of the files that a model is sent for each publication."""

    def __init__(self, lexicon: Lexicon, *, supplements: bool = False) -> None:
        @lru_cache(_REMEMBERED)
        def of_files(files: tuple[Paper, ...]) -> PaperIndex:
            return PaperIndex([page for file in files for page in file.pages], lexicon)

        self._of_files, self._supplements = of_files, supplements

    def __call__(self, publication: Publication) -> PaperIndex:
        return self._of_files(publication.files(supplements=self._supplements))

    def of_paper(self, publication: Publication) -> PaperIndex:
        """The index of the paper alone, whether or not its supplements are sent."""
        return self._of_files((publication.paper,))
