"""Whether Semantic MediaWiki would store a cell as it was meant."""

import re

from topics.profile import Column

_NUMBER_THEN_REST = re.compile(
    r"[-+]?(?:\d{1,3}(?:,\d{3})+|\d+|(?=\.\d))(?:\.\d+)?(?:[eE][-+]?\d+)?\s*(.*)", re.DOTALL
)


def is_storable(text: str, column: Column) -> bool:
    if column.allowed:
        return text in column.allowed
    if column.wiki_accepts is None:
        return True
    # All that follows the number is taken for a unit, and must be spelt as the property spells it.
    number = _NUMBER_THEN_REST.fullmatch(text)
    return number is not None and number[1] in ("", *column.wiki_accepts)
