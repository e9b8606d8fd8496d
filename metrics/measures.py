"""What is measured of a reply beside its F1. A measure is one field of `Measures`.

From there it reaches every score, summary, screen, metrics.csv and figure.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated

from chembase.frozen import Frozen
from chemwiki.importing.reply import Extraction
from goldsets.gold import Publication
from metrics.checks.prose import Embed, prose_similarity
from metrics.checks.results import Checks, shown
from metrics.checks.sanity import sanity
from metrics.matching.cells import Rules
from metrics.matching.pairing import Cells
from metrics.stored import StoredTable
from topics.cells import Cell, Origin
from topics.profile import Column, Profile, loose_name

MIN_SECTION_WORDS = 5
MAX_SECTION_WORDS = 400
_PLACEHOLDER = re.compile(r"<[^<>]{0,200}>|\[[^\[\]]{0,200}\]")
_WORD = re.compile(r"[^\W_]+")
_PHRASE_WORDS = 5
_MAX_REPEATED_SHARE = 0.5


Share = float | None
"""From 0 to 1."""


@dataclass(frozen=True)
class Subject:
    """All that a measure may look at."""

    publication: Publication
    extraction: Extraction
    origin: Origin
    rows: Sequence[Cells]
    """As read, with the columns that F1 does not count."""
    rules: Rules
    embed: Embed | None
    stored: StoredTable | None = None
    """None without a wiki schema, and for a saved table, which passes no import."""

    @property
    def profile(self) -> Profile:
        return self.rules.profile


@dataclass(frozen=True)
class Measure:
    """How one measure is taken of a reply, and how it is shown."""

    label: str
    take: Callable[[Subject], Checks | Share]
    """Over several publications, checks are pooled and shares averaged."""
    told_as: str = ""
    """Heads its failed checks in feedback. Without it, they are not listed anywhere."""
    plotted: bool = True


def filled_cells(rows: Sequence[Cells], profile: Profile) -> Iterator[tuple[Column, Cell]]:
    for row in rows:
        yield from ((profile.by_name[name], cell) for name, cell in row.items() if cell.value)


def unit_correctness(rows: Sequence[Cells], profile: Profile) -> Checks:
    return Checks.of(
        None
        if column.accepts(cell.value)
        else f"{column.name}: {shown(cell.text)} cannot be converted to {column.reply_unit}"
        for column, cell in filled_cells(rows, profile)
        if column.unit
    )


def _units(subject: Subject) -> Checks:
    return unit_correctness(subject.rows, subject.profile)


def _sanity(subject: Subject) -> Checks:
    return sanity(subject.rows, subject.rules)


def _storable(subject: Subject) -> Checks:
    return subject.stored.checks(subject.rows) if subject.stored else Checks()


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


def _layout(subject: Subject) -> Checks:
    return layout(subject.extraction, subject.profile)


def _conciseness(subject: Subject) -> Checks:
    results: list[str | None] = []
    earlier: set[tuple[str, ...]] = set()
    for name, text in required_prose(subject.extraction, subject.profile).items():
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


def _prose(subject: Subject) -> Share:
    gold, embed = subject.publication.prose, subject.embed
    return prose_similarity(gold, subject.extraction, embed) if embed else None


def required_prose(extraction: Extraction, profile: Profile) -> dict[str, str | None]:
    written = {loose_name(name): text for name, text in (extraction.sections or {}).items()}
    return {name: written.get(loose_name(name)) for name in profile.prose_sections}


class Measures(Frozen):
    """The measures of replies, beside their F1.

    Each is None where it does not apply, and in a run that was stored before it existed.
    """

    unit_correctness: Annotated[Share, Measure("Unit correctness", _units, told_as="Units")] = None
    sanity: Annotated[Share, Measure("Sanity", _sanity, told_as="Sanity")] = None
    storable: Annotated[Share, Measure("Storable", _storable, "Storage", plotted=False)] = None
    layout: Annotated[Share, Measure("Layout", _layout, "Layout", plotted=False)] = None
    conciseness: Annotated[Share, Measure("Conciseness", _conciseness, plotted=False)] = None
    prose_similarity: Annotated[Share, Measure("Prose similarity", _prose)] = None


MEASURES: dict[str, Measure] = {
    name: field.metadata[0] for name, field in Measures.model_fields.items()
}
