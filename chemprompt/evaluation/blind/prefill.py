"""The tables that the decisions of blind comparisons leave, from which drafts of gold start."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from math import isclose
from pathlib import Path
from typing import Literal

from chembase.errors import InputError
from chembase.files import file_fingerprint
from chemprompt.evaluation.blind.alignment import AlignedRow, with_unit
from chemprompt.evaluation.blind.comparison import BlindComparison, blind_comparisons
from chemprompt.evaluation.blind.decisions import Decision
from chemprompt.evaluation.blind.questions import ComparedPaper, Decisions, Dispute
from goldsets.gold import Publication
from topics.amounts import Amount
from topics.cells import read_cell
from topics.profile import Column, Profile, Row

_MOST_DIGITS = 6
_Standing = Literal["agreed", "decided", "open"]
_Settled = dict[str | None, tuple[Dispute, Decision]]
"""The decisions on one row, by column. None stands for the whole row."""


@dataclass(frozen=True)
class SettledTable:
    """The cells on which two pages agree, and those that a curator chose. It is no gold yet."""

    model: str
    reviewers: list[str]
    folder: Path
    rows: list[Row] = field(default_factory=list)
    decided: set[tuple[int, str]] = field(default_factory=set)
    """The cells that a person has judged, by row from 0 and column."""
    open: set[tuple[int, str]] = field(default_factory=set)
    """Those that are disputed, and whose right value nobody has given."""


class SettledTables:
    """The newest `SettledTable` of each paper."""

    def __init__(self, by_fingerprint: dict[str, SettledTable]) -> None:
        self._tables = by_fingerprint

    def of(self, publication: Publication) -> SettledTable | None:
        """A paper is known by its bytes, whatever its file is called now."""
        path = publication.paper.path
        return self._tables.get(file_fingerprint(path)) if self._tables and path.is_file() else None


def settled_tables(runs: Path, profile: Profile) -> SettledTables:
    """Of the papers about which something has been decided, or nothing had to be."""
    tables: dict[str, SettledTable] = {}
    for comparison in reversed(blind_comparisons(runs, profile.topic)):
        with suppress(InputError):
            tables.update(_tables_of(comparison, profile))
    return SettledTables(tables)


def _tables_of(comparison: BlindComparison, profile: Profile) -> Iterator[tuple[str, SettledTable]]:
    recorded, made = comparison.decisions(), comparison.made()
    for paper in comparison.papers:
        reviewers = {recorded[d.id].reviewer for _, d, _ in paper.settled(made) if d.id in recorded}
        if reviewers or not paper.disputes:
            table = SettledTable(comparison.record.model, sorted(reviewers), comparison.path)
            _fill(table, paper, made, profile)
            yield paper.fingerprint, table


def _fill(table: SettledTable, paper: ComparedPaper, made: Decisions, profile: Profile) -> None:
    settled: list[_Settled] = [{} for _ in paper.rows]
    for number, dispute, decision in paper.settled(made):
        settled[number][dispute.column] = dispute, decision
    for row, own in zip(paper.rows, settled, strict=True):
        if None in own and own[None][1].choice == "wrong":
            continue
        named = row.unjudged | row.sides[0] | row.sides[1]
        cells = {c.name: _cell(row, c, own) for c in profile.columns if c.name in named}
        filled = {n: _bare(text, profile.by_name[n]) for n, (text, _) in cells.items() if text}
        if not filled:
            continue
        number = len(table.rows)
        table.rows.append(filled)
        table.decided.update((number, n) for n, (_, how) in cells.items() if how == "decided")
        table.open.update((number, n) for n, (_, how) in cells.items() if how == "open")


def _cell(row: AlignedRow, column: Column, settled: _Settled) -> tuple[str, _Standing]:
    name = column.name
    # Not simply a's, which would tell the pages apart.
    held = min((side[name] for side in row.sides if name in side), default="")
    written = row.unjudged.get(name, held)
    if not held or (row.is_shared and name not in row.disputed):
        return (written, "agreed") if name in row.unjudged else _agreed(row, column)
    if (found := settled.get(name if row.is_shared else None)) is None:
        return written, "open"
    dispute, decision = found
    if not row.is_shared:
        return ("", "open") if name in decision.wrong_columns else (held, "decided")
    if decision.choice == "neither":
        # The two options were shown in the reply's unit, so a bare number is in that one.
        typed = with_unit(decision.value, column, "reply")
        return typed, "decided" if typed else "open"
    side = min(dispute.right_sides(decision.choice))
    # Both may be right because they are two experiments, and the draft holds only one of them.
    return row.sides[side].get(name, ""), "open" if decision.choice == "both" else "decided"


def _agreed(row: AlignedRow, column: Column) -> tuple[str, _Standing]:
    """Nobody was asked about two numbers within the tolerance, but gold needs the printed one."""
    texts = sorted((side.get(column.name, "") for side in row.sides), key=lambda t: (len(t), t))
    short, long = (read_cell(text, column).value for text in texts)
    if not (isinstance(short, Amount) and isinstance(long, Amount)):
        return texts[1], "agreed"  # Of two names, the longer is seldom a paper's own label.
    if short == long:
        return texts[0], "agreed"
    if short.shape == long.shape == "value":
        for text, exact, rough in ((texts[0], short, long), (texts[1], long, short)):
            if any(isclose(float(f"{exact.low:.{n}e}"), rough.low) for n in range(_MOST_DIGITS)):
                return text, "agreed"
    return texts[0], "agreed" if "room" in (short.shape, long.shape) else "open"


def _bare(text: str, column: Column) -> str:
    """Without the column's own unit, as gold files are written."""
    short = text.removesuffix(f" {column.unit}")
    return short if read_cell(short, column).value == read_cell(text, column).value else text
