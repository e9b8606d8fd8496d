"""The rules under which one paper is scored: the topic's, with that paper's own aliases."""

from dataclasses import replace
from functools import lru_cache

from goldsets.gold import Publication
from metrics.matching.cells import Rules
from topics.names import Lexicon, read_name


def rules_for(publication: Publication, rules: Rules) -> Rules:
    if not publication.aliases:
        return rules
    return replace(rules, lexicon=_extended(rules.lexicon, publication.aliases))


@lru_cache(maxsize=256)
def _extended(lexicon: Lexicon, aliases: tuple[tuple[str, ...], ...]) -> Lexicon:
    """A label loses what it means elsewhere in the topic, or two compounds would become one."""
    labels = set()
    for group in aliases:
        longest_first = map(read_name, sorted(group, key=len, reverse=True))
        meant, *others = sorted(longest_first, key=lambda name: not name.is_page)
        labels |= {name for name in others if not lexicon.same(name, meant)}
    kept = ([text for text in group if read_name(text) not in labels] for group in lexicon.groups)
    return Lexicon([*kept, *aliases])
