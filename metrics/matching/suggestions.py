"""Names that may be one thing, for a person to confirm. A suggestion never changes a score."""

import re
from collections import Counter
from collections.abc import Sequence

from rapidfuzz import fuzz

from chembase.frozen import Frozen
from metrics.matching.cells import ErrorClass, Rules
from metrics.matching.tables import CellVerdict
from topics.names import Lexicon, Name, read_name

_LEAST_SIMILARITY = 75
_MOST = 20
_LONGEST_NAME = 200
# A dash parts Ni-YSZ, but neither N-methylglycine nor CB-7. A comma parts no 2,6-lutidine.
_BETWEEN_COMPONENTS = re.compile(
    r"[+/;&@]|,\s|\s(?:and|with|plus|in|on|containing)\s|(?<=\w\w)[-–:](?=\d*[A-Z])"
    # A formula explains a word, as in ceria (CeO2), but is added to an abbreviation: TMB (H2O2).
    r"|(?<=[A-Z]{2})\s[(\[]?(?=(?:[A-Z][a-z]?\d*){2,}(?<=\d)[)\]]?$)"
)


class AliasSuggestion(Frozen):
    """Two names that may mean one thing."""

    gold: str
    extracted: str
    cells: int


def differ_by_a_component(a: str, b: str, lexicon: Lexicon) -> bool:
    """Whether one names all that the other does and more, as "TMB + H2O2" does for "TMB"."""
    fewer, more = sorted(map(_components, (a, b)), key=len)
    shared = [any(lexicon.same(part, other) for other in fewer) for part in more]
    is_within = all(any(lexicon.same(part, other) for other in more) for part in fewer)
    return len(fewer) < len(more) and is_within and not all(shared)


def _components(text: str) -> list[Name]:
    return [name for name in map(read_name, _BETWEEN_COMPONENTS.split(text)) if name.key]


def suggest_aliases(cells: Sequence[CellVerdict], rules: Rules) -> list[AliasSuggestion]:
    # Two terms that the gold uses in one text column, as oxidase and peroxidase, are two things.
    kinds = {column.name: column.kind for column in rules.profile.columns}
    terms = {(c.column, c.expected.casefold()) for c in cells if kinds[c.column] == "text"}
    pairs = Counter(
        (c.expected, c.got)
        for c in cells
        if c.verdict.error == ErrorClass.NAMING and (c.column, c.got.casefold()) not in terms
    )
    return [
        AliasSuggestion(gold=gold, extracted=got, cells=count)
        for (gold, got), count in pairs.most_common()
        if len(gold + got) < 2 * _LONGEST_NAME
        and fuzz.WRatio(gold, got, processor=str.casefold) >= _LEAST_SIMILARITY
        and not differ_by_a_component(gold, got, rules.lexicon)
    ][:_MOST]
