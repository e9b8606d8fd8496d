"""Measures of a reply's form: units, what the wiki can store, layout and conciseness."""

import re
from collections.abc import Iterator, Sequence

from chemwiki.reply import Extraction
from chemwiki.storage import is_storable
from metrics.checks import Checks, shown
from metrics.pairing import Cells
from topics.amounts import Amount
from topics.cells import Cell
from topics.profile import Column, Profile, loose_name

MIN_SECTION_WORDS = 5
MAX_SECTION_WORDS = 400
_PLACEHOLDER = re.compile(r"<[^<>]{0,200}>|\[[^\[\]]{0,200}\]")
_WORD = re.compile(r"[^\W_]+")
_PHRASE_WORDS = 5
_MAX_REPEATED_SHARE = 0.5


def filled_cells(rows: Sequence[Cells], profile: Profile) -> Iterator[tuple[Column, Cell]]:
    for row in rows:
        yield from ((profile.by_name[name], cell) for name, cell in row.items() if cell.value)


def unit_correctness(rows: Sequence[Cells], profile: Profile) -> Checks:
    return Checks.of(
        None
        if isinstance(cell.value, Amount) and cell.value.dimension is None
        else f"{column.name}: {shown(cell.text)} cannot be converted to {column.reply_unit}"
        for column, cell in filled_cells(rows, profile)
        if column.unit
    )


def storable(rows: Sequence[Cells], profile: Profile) -> Checks:
    if all(column.wiki_accepts is None for column in profile.columns):
        return Checks()  # The topic has no wiki.
    return Checks.of(
        None
        if is_storable(cell.text, column)
        else f"{column.name}: the wiki would not store {shown(cell.text)}"
        for column, cell in filled_cells(rows, profile)
    )


def layout(extraction: Extraction, profile: Profile) -> Checks:
    if extraction.sections is None:
        return Checks()
    results = [None if extraction.has_table else "there is no table that the wiki can read"]
    for name, text in required_prose(extraction, profile).items():
        if text is None:
            results.append(f"the section == {name} == is missing")
        else:
            real = len(_WORD.findall(_PLACEHOLDER.sub("", text))) >= MIN_SECTION_WORDS
            results.append(None if real else f"the section == {name} == has no real content")
    return Checks.of(results)


def conciseness(extraction: Extraction, profile: Profile) -> Checks:
    results: list[str | None] = []
    earlier: set[tuple[str, ...]] = set()
    for name, text in required_prose(extraction, profile).items():
        if not text:
            continue
        words = _WORD.findall(text.casefold())
        phrases = set(zip(*(words[n:] for n in range(_PHRASE_WORDS)), strict=False))
        if len(words) > MAX_SECTION_WORDS:
            results.append(f"the section {name} has {len(words)} words, over {MAX_SECTION_WORDS}")
        elif len(phrases & earlier) > _MAX_REPEATED_SHARE * len(phrases):
            results.append(f"the section {name} repeats earlier ones")
        else:
            results.append(None)
        earlier |= phrases
    return Checks.of(results)


def required_prose(extraction: Extraction, profile: Profile) -> dict[str, str | None]:
    written = {loose_name(name): text for name, text in (extraction.sections or {}).items()}
    return {name: written.get(loose_name(name)) for name in profile.prose_sections}
