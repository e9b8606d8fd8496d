"""The verdicts on a reply's cells once the wiki has imported it, with its own faults left out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from chemwiki.importing.importer import FatalCell, Import, ImportedRow, ImportedTable, Importer
from chemwiki.importing.reply import Extraction
from chemwiki.importing.storage import Cause, Loss, as_cell, is_plain_number
from metrics.checks.results import Checks, shown
from metrics.matching.cells import ErrorClass, Judgement, Rules, agree, is_page, judge, outcome
from metrics.matching.pairing import Cells
from metrics.matching.tables import CellVerdict, RowVerdict
from topics.amounts import Amount
from topics.binding import as_related
from topics.cells import EMPTY, Cell, as_reply, read_cell
from topics.names import Name
from topics.profile import Column
from topics.typography import plain

_ROUND_BRACKETS = str.maketrans("{}[]", "()()")


@dataclass(frozen=True, slots=True)
class AlteredCell:
    """A cell that the wiki does not hold as it was meant."""

    written: str
    held: Cell
    """Empty if it holds nothing."""
    loss: Loss


@dataclass(frozen=True)
class StoredTable:
    """How the wiki's copy differs from the rows of an extraction."""

    changes: Sequence[Mapping[str, AlteredCell]]
    """For each row, by column."""
    fatal: tuple[FatalCell, ...] = ()

    @property
    def ending(self) -> str:
        """Why the import ends, in words. Empty if it does not."""
        if not self.fatal:
            return ""
        cells = [f"{shown(cell.text)} in {cell.column}" for cell in dict.fromkeys(self.fatal)]
        listed = ", ".join(cells[:3]) + (" and more" if cells[3:] else "")
        return (
            f"The wiki's import ends, and saves nothing of the paper, because of {listed}. "
            "Such a column takes only a plain number, like -1.2e4, or an empty cell."
        )

    def checks(self, rows: Sequence[Cells]) -> Checks:
        """One for each cell that is filled, or that the wiki fills."""
        results: list[str | None] = []
        for row, changes in zip(rows, self.changes, strict=True):
            for name, cell in row.items():
                if self.fatal and cell.value:
                    results.append(self.ending)
                elif change := changes.get(name):
                    what = f"the wiki would not store {shown(change.written)}"
                    results.append(f"{name}: {what} ({change.loss.reason})")
                elif cell.value:
                    results.append(None)
        return Checks.of(results)


@dataclass(frozen=True)
class WikiFault:
    """A gold cell that no reply can get into the wiki."""

    column: str
    gold: str
    loss: Loss


class StoredJudge:
    """A judge of replies by what the wiki would hold. Rows stay paired as they were written."""

    def __init__(self, rules: Rules) -> None:
        self._rules, self._profile = rules, rules.profile
        self.importer = rules.importer or Importer(rules.profile)
        self._faults: dict[tuple[str, str], WikiFault | None] = {}
        self._mixed_with = {
            name: (*mixture.members, *filter(None, [mixture.ratio]))
            for mixture in rules.profile.mixtures
            for name in (*mixture.members, mixture.ratio)
        }

    def table(self, extraction: Extraction) -> StoredTable:
        importer = self.importer
        if extraction.tables:
            imported, places = importer.run(extraction.tables), extraction.places
        else:  # Rows that came as JSON count as one table of the topic's type.
            rows = tuple(map(importer.row, extraction.rows))
            imported = Import((ImportedTable(importer.template, rows),))
            places = tuple((0, number) for number in range(len(rows)))
        changes = []
        for row, (number, place) in zip(extraction.rows, places, strict=True):
            table = imported.tables[number]
            found = {n: self._change(table.rows[place], n, table.template) for n in row if row[n]}
            changes.append({name: change for name, change in found.items() if change})
        return StoredTable(changes, imported.fatal)

    def _change(
        self, row: ImportedRow, name: str, template: str | None = None
    ) -> AlteredCell | None:
        """None if the wiki holds what the cell means, or if a cell that means nothing is lost."""
        text, loss, value = row.written[name], row.losses.get(name), row.stored.get(name)
        if template and template != self.importer.template:
            reason = f"the header has more in common with {template}, so the table goes there"
            loss, value = Loss(Cause.OTHER_TYPE, reason), None
        if not loss and (isinstance(value, str) or is_plain_number(text)):
            return None  # Most cells. A page title is only spelt differently.
        column = self._profile.by_name[name]
        written = read_cell(text, column, "reply")
        held = EMPTY if value is None else read_cell(as_cell(value, column), column, "reply")
        a, b = written.value, held.value
        if a == b or (a and b and agree(a, b, column, self._rules)):
            return None
        loss = loss or Loss(Cause.UNIT, f"the wiki reads it as {held.text}")
        return AlteredCell(text, held, loss)

    def fault(self, gold: str, column: Column) -> WikiFault | None:
        """The wiki's fault, if every way to write this gold cell is lost or comes out wrong."""
        if column.numeric and not (column.allowed or column.placeholders) and is_plain_number(gold):
            return None  # Most cells.
        key = column.name, gold
        if key not in self._faults:
            cell = read_cell(gold, column)
            is_judged = cell.value and not self._rules.is_unresolved(cell.value)
            loss = self._unavoidable(cell, column) if is_judged else None
            self._faults[key] = WikiFault(column.name, gold, loss) if loss else None
        return self._faults[key]

    def verdicts(
        self, rows: Sequence[RowVerdict], table: StoredTable, columns: Sequence[Column]
    ) -> tuple[RowVerdict, ...]:
        """`rows` are the verdicts on the cells as they were written, under the scored `columns`."""
        scored, paired = {column.name for column in columns}, {row.extracted_row for row in rows}
        # A row of dashes is no row as it is written, but may become one of molecules.
        blank = [n for n, changes in enumerate(table.changes) if changes and n not in paired]
        judged = []
        for row in (*rows, *(RowVerdict(None, number, ()) for number in blank)):
            changes = {} if row.extracted_row is None else table.changes[row.extracted_row]
            if table.fatal:  # What ends the import is not a lost cell besides.
                changes = {n: c for n, c in changes.items() if c.loss.cause != Cause.ENDS_IMPORT}
            cells = tuple(self._cells(row, {n: c for n, c in changes.items() if n in scored}))
            if table.fatal:
                cells = tuple(_ended(cell, table.fatal[0]) for cell in cells if _has_gold(cell))
            judged.append(row if cells == row.cells else replace(row, cells=cells))
        return tuple(judged)

    def faults(self, rows: Sequence[RowVerdict]) -> list[WikiFault]:
        """Of the gold cells under these verdicts."""
        by_name = self._profile.by_name
        found = (self.fault(c.expected, by_name[c.column]) for row in rows for c in row.cells)
        return [fault for fault in found if fault]

    def _cells(self, row: RowVerdict, changes: dict[str, AlteredCell]) -> Iterator[CellVerdict]:
        moved = [(c, changes.pop(c.source)) for c in row.cells if c.source and c.source in changes]
        changes |= {cell.column: self._as_related(cell, change) for cell, change in moved}
        for cell in row.cells:
            column, change = self._profile.by_name[cell.column], None
            if changes and (name := self._source(cell, changes)):
                change = changes.pop(name)
            if cell.expected and (fault := self.fault(cell.expected, column)):
                reason = f"the wiki's own fault: {fault.loss.reason}"
                yield replace(cell, verdict=Judgement("ignored", reason))
            elif not change:
                yield cell
            elif change.held.value or cell.verdict.outcome != "spurious":
                yield self._rejudged(cell, column, change)
        for name, change in changes.items():
            if change.held.value:
                reason = change.loss.reason
                verdict = Judgement("spurious", reason, ErrorClass.LOST_CELL, by_import=True)
                yield CellVerdict(name, "", change.written, verdict)

    def _as_related(self, cell: CellVerdict, change: AlteredCell) -> AlteredCell:
        """The wiki holds a value in the column that it was written in, and may lose it there."""
        source, target = (self._profile.by_name[n] for n in (cell.source or "", cell.column))
        return AlteredCell(cell.got, as_related(change.held, source, target), change.loss)

    def _source(self, cell: CellVerdict, changes: Mapping[str, AlteredCell]) -> str | None:
        """The changed column that a verdict's text came from. A mixture is judged in gold order."""
        for name in (cell.column, *self._mixed_with.get(cell.column, ())):
            if name in changes and changes[name].written == cell.got:
                return name
        is_ratio = self._profile.by_name[cell.column].kind == "ratio"
        return cell.column if cell.column in changes and (is_ratio or not cell.got) else None

    def _rejudged(self, cell: CellVerdict, column: Column, change: AlteredCell) -> CellVerdict:
        before, reason = cell.verdict, change.loss.reason
        after = judge(read_cell(cell.expected, column), change.held, column, self._rules)
        if after.error and before.error and not change.held.value:
            # It would be wrong even if it were stored.
            after = Judgement(after.outcome, f"{before.reason}; also, {reason}", before.error)
        elif after.error:
            after = Judgement(after.outcome, reason, ErrorClass.LOST_CELL)
        return CellVerdict(
            cell.column, cell.expected, change.written, replace(after, by_import=True)
        )

    def _unavoidable(self, gold: Cell, column: Column) -> Loss | None:
        first = None
        for text in dict.fromkeys(self._spellings(gold, column)):
            if outcome(gold, read_cell(text, column, "reply"), column, self._rules) != "match":
                continue
            change = self._change(self.importer.row({column.name: text}), column.name)
            if not change or outcome(gold, change.held, column, self._rules) == "match":
                return None
            first = first or change.loss
        return first

    def _spellings(self, gold: Cell, column: Column) -> Iterator[str]:
        """The ways in which a model could write a gold cell. It cannot know a Molecule's number."""
        value = gold.value
        names = self._rules.lexicon.synonyms(value) if isinstance(value, Name) else []
        yield from column.allowed
        for text in [*([] if is_page(value) else [as_reply(gold.text, column)]), *names]:
            text = text.replace(",", " ")
            yield from (text, plain(text).translate(_ROUND_BRACKETS))
        if isinstance(value, Amount) and value.dimension is None:
            yield as_reply(f"{value.high:.12g}", column)  # Room temperature has a number.


def _has_gold(cell: CellVerdict) -> bool:
    return cell.verdict.outcome != "spurious"


def _ended(cell: CellVerdict, fatal: FatalCell) -> CellVerdict:
    """A right cell is lost to the ending. A wrong one keeps its own error."""
    verdict = cell.verdict
    if verdict.outcome == "match":
        reason = f"{shown(fatal.text)} in {fatal.column} ends the import"
        verdict = Judgement("missing", reason, ErrorClass.ENDED_IMPORT, culprit=fatal.column)
    elif verdict.outcome != "mismatch":
        return cell
    return replace(cell, verdict=replace(verdict, outcome="missing", by_import=True))
