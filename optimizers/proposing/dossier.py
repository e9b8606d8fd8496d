"""What a proposer is shown of some papers: what a colleague would need to see the conventions."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from chemwiki.importing.importer import FatalCell
from goldsets.gold import Publication
from metrics.grounding.index import PaperIndex
from metrics.grounding.sources import RowLocation, locate_rows
from metrics.matching.cells import ErrorClass, Rules, is_page
from metrics.matching.tables import Counts
from metrics.scoring.feedback import describe
from metrics.scoring.scorer import PaperScore
from topics.cells import as_reply, read_cell
from topics.names import read_name
from topics.profile import Row
from topics.units import unit_or_opaque

MOST_CHARACTERS = 100_000
"""About 25,000 tokens, which is what one paper costs."""
_MOST_PASSED_OVER = 12
_MOST_LOSSES = 10
# A unit marks a result if so many of the passages with it gave a row. A temperature seldom does.
_TELLING_SHARE = 0.15


@dataclass(frozen=True)
class _Table:
    rows: Sequence[Row]
    """Their filled cells, as a reply would give them."""
    locations: Sequence[RowLocation]
    blanks: Sequence[Row] = ()
    """For each row, the cells that read as empty but harm the import, such as "not reported"."""


@dataclass(frozen=True)
class _Case:
    index: PaperIndex
    gold: _Table
    reply: _Table | None = None
    score: PaperScore | None = None

    @property
    def tables(self) -> list[_Table]:
        return [table for table in (self.gold, self.reply) if table]


class Dossier:
    """The evidence on a page: figures over all its replies, and as many whole papers as fit."""

    def __init__(
        self,
        scores: Sequence[PaperScore],
        unread: Sequence[Publication],
        index: Callable[[Publication], PaperIndex],
        rules: Rules,
    ) -> None:
        """The `unread` papers have no reply. Their gold shows the conventions all the same."""
        self._scores, self._unread, self._index, self._rules = scores, unread, index, rules
        self._cases = [self._case(score.publication, score) for score in scores]

    def figures(self) -> str:
        """Fill rates and error counts."""
        cells = [cell for score in self._scores for cell in score.as_stored.cells]
        counts = Counts.of(cells)
        sides = [case.gold for case in self._cases], [c.reply for c in self._cases if c.reply]
        gold_rows, reply_rows = (sum(len(table.rows) for table in side) for side in sides)
        errors = Counter(cell.verdict.error for cell in cells if cell.verdict.error)
        lines = [
            f"The model read {len(self._scores)} papers. The curators have {gold_rows} rows with "
            f"{counts.gold} cells, and the model has {reply_rows} rows with {counts.extracted}. "
            f"{counts.true_positives} cells match: precision {counts.precision:.2f}, recall "
            f"{counts.recall:.2f}.",
            f"Wrong cells by cause: {', '.join(f'{e} {n}' for e, n in errors.most_common())}.",
            "Rows that repeat another row of their table in every cell: the curators have "
            "{}, and the model {}.".format(*(sum(map(_repeats, side)) for side in sides)),
            *self._on_the_import(),
            "",
            "A row's own passage is the sentence or table row that holds most of it.",
            "column | rows filled by the curators | of those, from the row's own passage | "
            "rows filled by the model | of those, from the row's own passage | "
            "matches | differing | only the curators' | only the model's",
        ]
        for name in self._rules.profile.by_name:
            outcomes = Counter(cell.verdict.outcome for cell in cells if cell.column == name)
            rates = [rate for side in sides for rate in _fill_rates(side, name)]
            tally = [str(outcomes[each]) for each in ("match", "mismatch", "missing", "spurious")]
            if outcomes:
                lines.append(" | ".join([name, *rates, *tally]))
        return "\n".join(lines)

    def _on_the_import(self) -> Iterator[str]:
        """What the wiki's import does to these replies. Nothing, if it takes them as they are."""
        stored = [score.stored for score in self._scores if score.stored]
        if any(score.ending or score.as_stored is not score for score in self._scores):
            yield "A cell counts only as the wiki stores it, after its import of the reply."
        if endings := [score.ending for score in self._scores if score.ending]:
            yield f"{len(endings)} of the replies score 0. {max(endings, key=len)}"
        lost = Counter(
            (cell.column, cell.verdict.reason)
            for score in self._scores
            for cell in score.as_stored.cells
            if cell.verdict.error == ErrorClass.LOST_CELL
        )
        for (name, reason), count in lost.most_common(_MOST_LOSSES):
            yield f"Lost cells in {name}, {count}: {reason}."
        if faults := Counter(fault.column for each in stored for fault in each.faults):
            listed = ", ".join(f"{name} {count}" for name, count in faults.most_common())
            yield f"Curators' cells that no reply can store, and that do not count: {listed}."

    def papers(self, room: int) -> str:
        """Whole papers, in at most `room` characters. One that is too long is passed over."""
        shown: list[str] = []
        for case in self._in_order():
            text = "\n".join(self._lines(case, len(shown) + 1))
            if len(text) <= room:
                shown.append(text)
                room -= len(text) + 2
        return "\n\n".join(shown)

    def _in_order(self) -> Iterator[_Case]:
        """Bad and good replies in turn: a point must mend the first, and not spoil the second."""
        ranked = sorted(self._cases, key=lambda c: c.score.as_stored.counts.f1 if c.score else 0)
        while ranked:
            yield from ranked[:2]
            ranked = ranked[2:]
            yield from [ranked.pop()] if ranked else []
        yield from map(self._case, self._unread)

    def _case(self, publication: Publication, score: PaperScore | None = None) -> _Case:
        index, rules = self._index(publication), self._rules
        gold = [self._filled(row, publication) for row in publication.rows]
        written = [{n: self._as_reply(text, n) for n, text in row.items()} for row in gold]
        table = _Table(written, locate_rows(gold, "saved", index, rules))
        if score is None:
            return _Case(index, table)
        rows = [self._filled(row, publication) for row in score.answer.extraction.rows]
        locations = locate_rows(rows, "reply", index, rules)
        return _Case(index, table, _Table(rows, locations, _harmful_blanks(score)), score)

    def _filled(self, row: Row, publication: Publication) -> Row:
        """The cells that count."""
        return {
            column.name: row[column.name]
            for column in self._rules.profile.columns
            if column.scored
            and column.name not in publication.unlabelled
            and read_cell(row.get(column.name, ""), column).value
        }

    def _as_reply(self, text: str, name: str) -> str:
        column = self._rules.profile.by_name[name]
        if is_page(read_cell(text, column).value):
            return next(iter(self._rules.lexicon.synonyms(read_name(text))), "(a molecule)")
        return as_reply(text, column)

    def _lines(self, case: _Case, number: int) -> Iterator[str]:
        tables = case.tables
        used = {name for table in tables for row in (*table.rows, *table.blanks) for name in row}
        columns = [name for name in self._rules.profile.by_name if name in used]
        places = {
            line
            for table in tables
            for location in table.locations
            for place in (location.passage, *location.cells.values())
            if place is not None
            for line in (*case.index.header_of(place), place)
        }
        labels = {place: f"P{n}" for n, place in enumerate(sorted(places), 1)}
        yield f"=== Paper {number} ==="
        yield "The curators' table:"
        yield from _table_lines(case.gold, columns, labels, "C")
        if case.reply and case.score:
            yield "The model's table:"
            yield from _table_lines(case.reply, columns, labels, "M")
            yield from _comparison(case.score)
        yield "Passages, in the paper's order:"
        yield from (f"[{label}] {case.index.passages[n].text}" for n, label in labels.items())
        if passed_over := self._passed_over(case, places):
            yield "Other passages with such quantities, behind no row:"
            yield from (f"- {case.index.quote(n)}" for n in passed_over)

    def _passed_over(self, case: _Case, used: set[int]) -> list[int]:
        """What the curators did not take shows their conventions as well as what they took."""
        worth = {
            n: max((self._telling.get(dimension, 0.0) for dimension in dimensions), default=0.0)
            for n, dimensions in enumerate(case.index.dimensions())
            if n not in used and re.search(r"\d", case.index.passages[n].text)
        }
        ranked = sorted((n for n in worth if worth[n] >= _TELLING_SHARE), key=lambda n: -worth[n])
        return sorted(ranked[:_MOST_PASSED_OVER])

    @cached_property
    def _telling(self) -> dict[str, float]:
        """For each column's dimension, the share of the passages with it that gave a gold row."""
        columns = self._rules.profile.columns
        asked = {unit_or_opaque(c.unit, c.family).dimension for c in columns if c.unit}
        printed, taken = Counter[str](), Counter[str]()
        for case in self._cases:
            homes = {location.passage for location in case.gold.locations}
            homes |= {n for home in homes if home is not None for n in case.index.header_of(home)}
            for number, dimensions in enumerate(case.index.dimensions()):
                printed.update(dimensions & asked)
                taken.update(dimensions & asked if number in homes else ())
        return {dimension: taken[dimension] / count for dimension, count in printed.items()}


def _harmful_blanks(score: PaperScore) -> list[Row]:
    if not (score.stored and score.stored.table.changes):
        return []
    table = score.stored.table
    return [
        {n: text for n, text in row.items() if n in changes or FatalCell(n, text) in table.fatal}
        for row, changes in zip(score.answer.extraction.rows, table.changes, strict=True)
    ]


def _repeats(table: _Table) -> int:
    rows = [frozenset(row.items()) for row in table.rows if row]
    return len(rows) - len(set(rows))


def _fill_rates(tables: Sequence[_Table], name: str) -> tuple[str, str]:
    rows = [pair for table in tables for pair in zip(table.rows, table.locations, strict=True)]
    filled = [location for row, location in rows if name in row]
    at_home = sum(
        each.passage is not None and each.cells.get(name) == each.passage for each in filled
    )
    return _share(len(filled), len(rows)), _share(at_home, len(filled))


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.0%}" if whole else "-"


def _table_lines(
    table: _Table, columns: Sequence[str], labels: dict[int, str], letter: str
) -> Iterator[str]:
    yield " | ".join(["row", *columns, "stands in"])
    for number, (row, location) in enumerate(zip(table.rows, table.locations, strict=True), 1):
        where = [labels[location.passage]] if location.passage is not None else []
        where += [
            f"{name} {'not found' if place is None else f'in {labels[place]}'}"
            for name, place in location.cells.items()
            if place is None or place != location.passage
        ]
        blanks = table.blanks[number - 1] if table.blanks else {}
        cells = (row.get(name) or blanks.get(name, "") for name in columns)
        yield " | ".join([f"{letter}{number}", *cells, "; ".join(where)])


def _comparison(score: PaperScore) -> Iterator[str]:
    yield from filter(None, [score.ending, *score.answer.extraction.problems])
    pairs = [
        (f"C{row.gold_row + 1}=M{row.extracted_row + 1}", row.cells)
        for row in score.as_stored.rows
        if row.gold_row is not None and row.extracted_row is not None
    ]
    yield f"Rows that the scorer paired: {', '.join(name for name, _ in pairs) or 'none'}."
    for name, cells in pairs:
        for cell in cells:
            error = cell.verdict.error
            is_wrong = cell.verdict.by_import and error not in (None, ErrorClass.ENDED_IMPORT)
            if is_wrong or cell.verdict.outcome == "mismatch" or error == ErrorClass.SHIFTED_COLUMN:
                yield f"{name}, {describe(cell)}"
