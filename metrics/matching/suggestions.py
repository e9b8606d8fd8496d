"""Names that may be one thing, for a person to confirm. A suggestion never changes a score."""

from collections import Counter
from collections.abc import Sequence

from rapidfuzz import fuzz

from chembase.frozen import Frozen
from metrics.matching.cells import ErrorClass
from metrics.matching.tables import CellVerdict

_LEAST_SIMILARITY = 75
_MOST = 20
_LONGEST_NAME = 200


class AliasSuggestion(Frozen):
    """Two names that may mean one thing."""

    gold: str
    extracted: str
    cells: int


def suggest_aliases(cells: Sequence[CellVerdict]) -> list[AliasSuggestion]:
    pairs = Counter((c.expected, c.got) for c in cells if c.verdict.error == ErrorClass.NAMING)
    return [
        AliasSuggestion(gold=gold, extracted=got, cells=count)
        for (gold, got), count in pairs.most_common()
        if len(gold + got) < 2 * _LONGEST_NAME
        and fuzz.WRatio(gold, got, processor=str.casefold) >= _LEAST_SIMILARITY
    ][:_MOST]
