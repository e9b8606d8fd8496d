"""Live F1: the tables that the wiki's model imported, against what the curators made of them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypeVar

from chembase.frozen import Frozen
from chemwiki.importing.storage import as_cell, stored_values
from metrics.matching.cells import UNRESOLVED, Rules
from metrics.matching.pairing import Cells
from metrics.matching.tables import CellVerdict, Counts, compare_tables, read_rows
from metrics.scoring.report import Tally
from metrics.statistics.intervals import MIN_GROUPS, Interval, Observation, f1_interval
from topics.cells import read_cell
from topics.profile import Profile, Row

K = TypeVar("K")


class PromptRevision(Frozen):
    """A prompt page as it stood at the time of an import."""

    page: str
    revision: int
    saved: datetime


@dataclass(frozen=True)
class CuratedTable:
    """One publication's rows as they were imported, and as the curators left them."""

    id: str
    title: str
    doi: str
    imported: datetime
    prompt: PromptRevision | None
    first: Sequence[Row]
    last: Sequence[Row]
    """Both are template parameters, so a bare number is in the wiki's unit."""


class LivePublication(Tally):
    """The score of one import."""

    id: str
    title: str
    doi: str
    imported: datetime
    prompt: PromptRevision | None


class Slice(Tally):
    """The score of a month, a revision of the prompt or a column."""

    name: str
    dois: int
    interval: Interval | None
    """95%, of F1. None for fewer than six DOIs."""


class PromptSlice(Slice):
    """The score of the imports that one revision of a prompt made."""

    prompt: PromptRevision | None
    """None for those whose prompt is not known."""


class LiveReport(Frozen):
    """Live F1. Without a corrected import, the figures are None."""

    topic: str
    f1: float | None = None
    f1_interval: Interval | None = None
    precision: float | None = None
    recall: float | None = None
    dois: int = 0
    unresolved_cells: int = 0
    """Molecule pages of unknown names, opposite no page. They count on neither side."""
    unstored_cells: dict[str, int] = {}
    """By column, the curators' cells that the wiki does not store. They are no gold."""
    months: list[Slice] = []
    prompts: list[PromptSlice] = []
    columns: list[Slice] = []
    """Those with the most errors first."""
    publications: list[LivePublication] = []


_Scored = tuple[CuratedTable, list[CellVerdict]]


def live_report(corrections: Sequence[CuratedTable], rules: Rules) -> LiveReport:
    ordered = sorted(corrections, key=lambda each: (each.imported, each.id))
    scored = [(each, _verdicts(each, rules)) for each in ordered]
    unresolved = sum(cell.verdict == UNRESOLVED for _, cells in scored for cell in cells)
    unstored = _unstored(corrections, rules.profile)
    # Two empty tables would have an F1 of 1.
    if not (scored := _with_cells(scored)):
        return LiveReport(
            topic=rules.profile.topic, unresolved_cells=unresolved, unstored_cells=unstored
        )
    whole = Slice(name="", **_figures(scored))
    months = _grouped(scored, lambda each: each.imported.date().isoformat()[:7])
    prompts = _grouped(scored, lambda each: each.prompt)
    columns = [
        Slice(name=name, **_figures(own))
        for name in rules.profile.by_name
        if (own := _with_cells([(each, _under(name, cells)) for each, cells in scored]))
    ]
    return LiveReport(
        topic=rules.profile.topic,
        f1=whole.f1,
        f1_interval=whole.interval,
        precision=whole.precision,
        recall=whole.recall,
        dois=whole.dois,
        unresolved_cells=unresolved,
        unstored_cells=unstored,
        months=[Slice(name=name, **_figures(own)) for name, own in months.items()],
        prompts=[PromptSlice(name=_name(p), prompt=p, **_figures(o)) for p, o in prompts.items()],
        columns=sorted(
            columns, key=lambda c: 2 * c.true_positives - c.gold_cells - c.extracted_cells
        ),
        publications=[_publication(each, cells) for each, cells in scored],
    )


def _unstored(corrections: Sequence[CuratedTable], profile: Profile) -> dict[str, int]:
    lost: Counter[str] = Counter()
    for row in (row for each in corrections for row in each.last if profile.has_wiki):
        kept = stored_values(row, profile)
        lost.update(
            column.name
            for column in profile.columns
            if column.scored and column.name not in kept
            if read_cell(row.get(column.name, ""), column).value is not None
        )
    return dict(lost.most_common())


def _verdicts(correction: CuratedTable, rules: Rules) -> list[CellVerdict]:
    profile = rules.profile
    columns = [column for column in profile.columns if column.scored]

    def stored(row: Row) -> Row:
        values = stored_values(row, profile)
        return {name: as_cell(value, profile.by_name[name]) for name, value in values.items()}

    def read(rows: Sequence[Row]) -> list[Cells]:
        return read_rows(
            [stored(row) if profile.has_wiki else row for row in rows], columns, "reply"
        )

    compared = compare_tables(read(correction.last), read(correction.first), columns, rules)
    return [cell for row in compared for cell in row.cells]


def _under(column: str, cells: Sequence[CellVerdict]) -> list[CellVerdict]:
    return [cell for cell in cells if cell.column == column]


def _with_cells(scored: Sequence[_Scored]) -> list[_Scored]:
    return [(each, cells) for each, cells in scored if Counts.of(cells) != Counts()]


def _grouped(scored: Sequence[_Scored], key: Callable[[CuratedTable], K]) -> dict[K, list[_Scored]]:
    groups = defaultdict(list)
    for each in scored:
        groups[key(each[0])].append(each)
    return groups


def _figures(scored: Sequence[_Scored]) -> dict[str, Any]:
    """The fields of a `Slice`, but for its name."""
    observations = [
        Observation(each.id, each.doi.casefold() or each.id, 0.0, Counts.of(cells))
        for each, cells in scored
    ]
    dois = len({each.group for each in observations})
    interval = f1_interval(observations) if dois >= MIN_GROUPS else None
    counts = sum((each.counts for each in observations), Counts())
    return _tally(counts) | {"dois": dois, "interval": interval}


def _tally(counts: Counts) -> dict[str, Any]:
    return {
        "true_positives": counts.true_positives,
        "gold_cells": counts.gold,
        "extracted_cells": counts.extracted,
        "precision": counts.precision,
        "recall": counts.recall,
        "f1": counts.f1,
    }


def _publication(of: CuratedTable, cells: Sequence[CellVerdict]) -> LivePublication:
    return LivePublication(
        id=of.id,
        title=of.title,
        doi=of.doi,
        imported=of.imported,
        prompt=of.prompt,
        **_tally(Counts.of(cells)),
    )


def _name(prompt: PromptRevision | None) -> str:
    return f"#{prompt.revision}, {prompt.saved:%Y-%m-%d}" if prompt else "not known"
