"""Rules that follow from the errors and the curators' tables, without a model."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from goldsets.gold import Publication
from metrics.matching.cells import ErrorClass, is_page
from optimizers.guards import VOCABULARY_DOIS
from optimizers.proposing.edits import Edit, rule
from optimizers.proposing.variants import conversion, other_units
from optimizers.strategies.factorial.diagnosis import Diagnosis, TrainingMiss, in_words
from programs.contract import plain_numbers_only
from topics.amounts import Amount
from topics.cells import as_reply, read_cell
from topics.kinds import load_kind
from topics.profile import Column, Profile, Row

_VOCABULARY_SIZE = 8
_RARELY, _MOSTLY = 0.03, 0.6
# A cell that is missed or added in one paper alone shows no habit.
_FEWEST_PAPERS = 2
_REACH_OF_AN_ENDING = 0.3


class RuleMiner:
    def __init__(
        self, diagnosis: Diagnosis, train: Sequence[Publication], profile: Profile
    ) -> None:
        self._diagnosis, self._profile = diagnosis, profile
        self._tables = [(p, [self._filled(row) for row in p.rows]) for p in train]

    def __iter__(self) -> Iterator[Edit]:
        yield from self._endings()
        yield from self._rows()
        for column in self._profile.columns:
            yield from self._presence(column)
            yield from self._losses(column)
            if column.numeric:
                yield from self._units(column)
                yield from self._shapes(column)
            elif not column.allowed and not load_kind(column.kind).in_figures:
                yield from self._vocabulary(column)

    def _endings(self) -> Iterator[Edit]:
        """It aims at no column, since an ended import loses them all."""
        misses = self._diagnosis.misses(ErrorClass.ENDED_IMPORT)
        if misses and (text := plain_numbers_only(self._profile)):
            yield replace(self._rule("format", text, misses), reach=_REACH_OF_AN_ENDING)

    def _losses(self, column: Column) -> Iterator[Edit]:
        name = column.name
        if not (misses := self._diagnosis.misses(ErrorClass.LOST_CELL, columns=[name])):
            return
        if all(read_cell(miss.cell.got, column).value is None for miss in misses):
            text = f"If there is no value for {name}, write nothing: no dash and no question mark."
        elif column.allowed:
            text = f"Spell {name} exactly as one of: {'; '.join(column.allowed)}."
        elif column.numeric:
            unit = f" in {column.reply_unit}" if column.reply_unit else ""
            text = f"Write {name} as one plain number{unit}, without a unit, ~, ± or words."
        else:
            text = f"Write {name} by its usual abbreviation or full name, without braces, < or |."
        yield self._rule("format", text, misses, name)

    def _rows(self) -> Iterator[Edit]:
        meaning = self._profile.row_meaning
        if misses := self._diagnosis.misses(ErrorClass.MISSING_ROW):
            text = f"Give every {meaning} a row, also where a sentence or table lists several."
            if varying := self._varying()[:3]:
                text += f" Rows of one paper mostly differ in {_listed(varying, 'and')}."
            yield self._rule("rows", text, misses)
        if misses := self._diagnosis.misses(ErrorClass.EXTRA_ROW):
            text = f"Write one row for each {meaning}, however often the paper mentions it."
            if needed := self._in_every_row():
                text += f" Write no row without a value for {_listed(needed, 'or')}."
            yield self._rule("rows", text, misses)
        if misses := self._diagnosis.misses(ErrorClass.SHIFTED_COLUMN):
            cells = len(self._profile.columns)
            text = f"Every row has the header's {cells} cells. An empty cell keeps its comma."
            yield self._rule("format", text, misses)

    def _presence(self, column: Column) -> Iterator[Edit]:
        name = column.name
        rows = [row for p, rows in self._tables if name not in p.unlabelled for row in rows]
        share = sum(name in row for row in rows) / max(len(rows), 1)
        spurious, omitted = (
            self._diagnosis.misses(error, columns=[name])
            for error in (ErrorClass.SPURIOUS_CELL, ErrorClass.OMITTED_CELL)
        )
        # The two remedies contradict each other, so only the commoner error gets its own.
        misses = max(spurious, omitted, key=len)
        papers = len({miss.publication.id for miss in misses})
        if len(spurious) == len(omitted) or papers < min(
            _FEWEST_PAPERS, len(self._diagnosis.scores)
        ):
            return
        if misses is omitted:
            text = f"Most rows have a value for {name}. " if share >= _MOSTLY else ""
            text += (
                f"Look for {name} in captions, footnotes and methods too, and repeat it in every "
                "row that it holds for."
            )
            yield replace(self._rule("omitted column", text, misses, name), pull=1)
        elif share <= _RARELY:
            yield replace(self._rule("empty column", f"Leave {name} empty.", misses, name), pull=-1)
        else:
            text = f"Fill {name} only if the paper states it for that very row. Never infer it."
            yield replace(self._rule("evidence", text, misses, name), pull=-1)

    def _units(self, column: Column) -> Iterator[Edit]:
        errors = (ErrorClass.WRONG_SCALE, ErrorClass.WRONG_DIMENSION)
        misses = self._diagnosis.misses(*errors, columns=[column.name])
        if misses and column.reply_unit:
            # The units in which the wrong numbers would have been right.
            units = [u for u in other_units(column) if any(_meant(m, u, column) for m in misses)]
            facts = "; ".join(conversion(unit, column) for unit in units)
            text = f"Convert {column.name} to {column.reply_unit}{': ' if facts else ''}{facts}."
            yield self._rule("unit", text, misses, column.name)

    def _shapes(self, column: Column) -> Iterator[Edit]:
        misses = self._diagnosis.misses(ErrorClass.WRONG_VALUE, columns=[column.name])
        shapes = [(m, _shape(m.cell.expected, column), _shape(m.cell.got, column)) for m in misses]
        if own := [miss for miss, gold, got in shapes if gold == "value" != got]:
            text = f"Write {column.name} as one number, without a range, a bound or words."
            yield self._rule("format", text, own, column.name)
        if own := [miss for miss, gold, got in shapes if gold != "value" == got]:
            text = f"In {column.name}, keep a range as low-high, and a bound with its > or <."
            yield self._rule("format", text, own, column.name)

    def _vocabulary(self, column: Column) -> Iterator[Edit]:
        errors = (ErrorClass.NAMING, ErrorClass.WRONG_VALUE)
        misses = self._diagnosis.misses(*errors, columns=[column.name])
        used = {
            (as_reply(row[column.name], column), publication.group): None
            for publication, rows in self._tables
            for row in rows
            if column.name in row and not is_page(read_cell(row[column.name], column).value)
        }
        dois = Counter(name for name, _ in used).most_common(_VOCABULARY_SIZE)
        if misses and (names := [name for name, count in dois if count >= VOCABULARY_DOIS]):
            text = f"Where one of these is meant, write {column.name} as: {'; '.join(names)}."
            yield self._rule("vocabulary", text, misses, column.name)

    def _varying(self) -> list[str]:
        """The columns in which the rows of one paper differ, the most usual first."""
        differing = Counter(
            name
            for _, rows in self._tables
            for name in self._profile.by_name
            if len({row.get(name) for row in rows}) > 1
        )
        return [name for name, _ in differing.most_common()]

    def _in_every_row(self) -> list[str]:
        """A few columns of figures, of which every row of the gold fills at least one."""
        rows = [row for _, rows in self._tables for row in rows]
        chosen: list[str] = []
        while rows and len(chosen) < 4:
            filled = Counter(n for row in rows for n in row if self._profile.by_name[n].numeric)
            if not filled:
                break
            chosen.append(filled.most_common(1)[0][0])
            rows = [row for row in rows if chosen[-1] not in row]
        return [] if rows else chosen

    def _filled(self, row: Row) -> Row:
        columns = self._profile.by_name
        return {name: text for name, text in row.items() if read_cell(text, columns[name]).value}

    def _rule(self, kind: str, text: str, misses: Sequence[TrainingMiss], *columns: str) -> Edit:
        return rule(kind, text, in_words(misses), self._diagnosis.headroom(misses), *columns)


def _listed(names: Sequence[str], word: str) -> str:
    return f" {word} ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def _shape(text: str, column: Column) -> str:
    value = read_cell(text, column).value
    return value.shape.replace("room", "value") if isinstance(value, Amount) else "words"


def _meant(miss: TrainingMiss, unit: str, column: Column) -> bool:
    gold, got = (
        read_cell(t, column).value for t in (miss.cell.expected, f"{miss.cell.got} {unit}")
    )
    return (
        isinstance(gold, Amount)
        and isinstance(got, Amount)
        and math.isclose(gold.low, got.low, rel_tol=0.05)
    )
