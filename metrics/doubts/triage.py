"""The parts of the gold that no prompt should be asked to match, found without a model."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from chembase.frozen import Frozen
from goldsets.gold import Publication
from metrics.doubts.slips import SlipFinder, is_checked
from metrics.grounding.index import PaperIndex
from metrics.grounding.sources import locate_rows
from metrics.matching.cells import ErrorClass, Rules
from metrics.matching.pairing import Cells
from metrics.matching.tables import Counts, read_rows
from metrics.scoring.scorer import PaperScore, Scorer
from topics.amounts import Amount
from topics.cells import read_cell
from topics.profile import Row

# Of a column's different numbers in one paper, the share that one factor must explain.
_RESCALED_SHARE = 2 / 3
# A column is often skipped if this share of the papers lacks it, and the others mostly fill it.
_SKIPPING_PAPERS, _FILLED_ELSEWHERE = 0.2, 0.75


class UnreachableRows(Frozen):
    """Gold rows of one paper whose results are not in the text of the files that are sent."""

    publication: str
    rows: list[int]
    """From 0."""
    cells: int
    in_supplement: list[int]
    """Those of the rows that `si=true` would reach."""


class RescaledColumn(Frozen):
    """A column whose gold differs from one paper's own numbers by a constant factor."""

    publication: str
    column: str
    factor: float
    """The gold over the paper."""
    cells: int


class SkippedColumn(Frozen):
    """A column that the curators leave empty for whole papers, and otherwise fill throughout."""

    column: str
    empty_papers: int
    papers: int


class TriageReport(Frozen):
    """What a triage found in some publications."""

    rows: int
    """Of their whole gold."""
    unreachable: list[UnreachableRows]
    rescaled: list[RescaledColumn]
    skipped: list[SkippedColumn]


@dataclass(frozen=True)
class _Faults:
    unreachable: dict[int, set[str]]
    """The columns of each such row's results."""
    factors: dict[str, float]


class Triage:
    """The faults of some publications' gold. A paper is read when it is first needed."""

    def __init__(
        self,
        publications: Sequence[Publication],
        rules: Rules,
        index: Callable[[Publication], PaperIndex],
    ) -> None:
        """`index` covers the files that a model is sent."""
        self._publications, self._rules, self._index = publications, rules, index
        self._faults: dict[str, _Faults] = {}
        self._scorer = Scorer(rules)

    def report(self) -> TriageReport:
        unreachable, rescaled = [], []
        for publication in self._publications:
            faults, rows = self._faults_of(publication), self._cells(publication)
            if lost := sorted(faults.unreachable):
                unreachable.append(
                    UnreachableRows(
                        publication=publication.id,
                        rows=lost,
                        cells=sum(bool(cell.value) for n in lost for cell in rows[n].values()),
                        in_supplement=sorted(self._in_supplement(publication)),
                    )
                )
            rescaled += [
                RescaledColumn(
                    publication=publication.id,
                    column=name,
                    factor=factor,
                    cells=sum(bool(row[name].value) for row in rows),
                )
                for name, factor in faults.factors.items()
            ]
        return TriageReport(
            rows=sum(len(publication.rows) for publication in self._publications),
            unreachable=unreachable,
            rescaled=rescaled,
            skipped=self._skipped,
        )

    def reachable_gold(self, publication: Publication) -> Publication:
        """The publication without its unreachable rows, and with rescaled columns unlabelled."""
        faults = self._faults_of(publication)
        rows = tuple(row for n, row in enumerate(publication.rows) if n not in faults.unreachable)
        return replace(
            publication, rows=rows, unlabelled=publication.unlabelled | {*faults.factors}
        )

    def reachable(self, score: PaperScore) -> PaperScore:
        """A reply's score on the reachable gold. What answers a fault counts on neither side."""
        gold, kept = self.reachable_gold(score.publication), dict(self._judged_rows(score))
        extraction, rows = score.answer.extraction, tuple(kept.values())
        if gold == score.publication and rows == extraction.rows:
            return score
        # The reply's tables stay whole: a row that does not count can still end the import.
        places = tuple(place for number, place in enumerate(extraction.places) if number in kept)
        answer = replace(score.answer, extraction=replace(extraction, rows=rows, places=places))
        again = self._scorer(gold, answer)
        return replace(score, publication=gold, answer=answer, rows=again.rows, stored=again.stored)

    def f1(self, scores: Sequence[PaperScore]) -> float:
        """Of these replies together, on the reachable gold. With a wiki schema, it is stored F1."""
        return sum((self.reachable(score).as_stored.counts for score in scores), Counts()).f1

    def _judged_rows(self, score: PaperScore) -> Iterator[tuple[int, Row]]:
        """The reply without its answers to unreachable rows, and its values in the gold's gaps."""
        publication, rows = score.publication, score.answer.extraction.rows
        gold, lost = self._cells(publication), self._faults_of(publication).unreachable
        # A result that the gold lacks is too weighty to be excused because it stands somewhere.
        critical = {column.name for column in self._rules.profile.columns if column.critical}
        gaps = {each.column for each in self._skipped} - _filled_columns(gold) - critical
        verdicts = {row.extracted_row: row for row in score.rows}
        for number, row in enumerate(rows):
            verdict = verdicts.get(number)
            if verdict is None or verdict.gold_row is None:
                yield number, row
                continue
            matched = {cell.column for cell in verdict.cells if cell.verdict.outcome == "match"}
            if matched & lost.get(verdict.gold_row, set()):
                continue  # It may have been read from a figure.
            placed = {cell.expected for cell in verdict.cells}  # These belong in another column.
            spurious = {
                cell.column
                for cell in verdict.cells
                if cell.verdict.error == ErrorClass.SPURIOUS_CELL and cell.got not in placed
            }
            if in_gaps := spurious & gaps:
                index = self._index(publication)
                [found] = locate_rows([row], score.answer.origin, index, self._rules)
                in_gaps = {name for name in in_gaps if found.cells.get(name) is not None}
            yield number, {name: text for name, text in row.items() if name not in in_gaps}

    def _faults_of(self, publication: Publication) -> _Faults:
        if publication.id not in self._faults:
            faults = _Faults({}, {})
            # Of a page without text, nothing can be said to be absent.
            if not publication.paper.scanned:
                index = self._index(publication)
                factors = dict(self._factors(publication, index))
                faults = _Faults(self._absent_rows(publication, index, factors), factors)
            self._faults[publication.id] = faults
        return self._faults[publication.id]

    def _factors(self, publication: Publication, index: PaperIndex) -> Iterator[tuple[str, float]]:
        rows, profile = self._cells(publication), self._rules.profile
        explained: dict[tuple[str, float], dict[float, bool]] = defaultdict(dict)
        absent = set()
        for slip in SlipFinder(index, profile).slips(rows):
            written = rows[slip.row][slip.column].value
            if slip.kind != "scale":  # It speaks neither for a factor nor against one.
                absent.add((slip.column, written))
            printed = read_cell(slip.suggestion or "", profile.by_name[slip.column]).value
            if not (isinstance(written, Amount) and isinstance(printed, Amount)):
                continue
            if slip.kind == "scale" and printed.high:
                factor = float(f"{written.high / printed.high:.4g}")
                explained[slip.column, factor][written.high] = slip.firm
        for (name, factor), firm in explained.items():
            numbers = {(name, row[name].value) for row in rows if is_checked(row[name])} - absent
            # One number, with no unit beside it in the paper, may fit a factor by chance.
            if len(firm) >= _RESCALED_SHARE * len(numbers) and (
                len(firm) > 1 or all(firm.values())
            ):
                yield name, factor

    def _absent_rows(
        self, publication: Publication, index: PaperIndex, factors: dict[str, float]
    ) -> dict[int, set[str]]:
        absent, table = {}, self._cells(publication)
        for number, row in enumerate(locate_rows(publication.rows, "saved", index, self._rules)):
            # A name may be the curators' own, and zero stands for "none was detected".
            cells = table[number]
            results = {name for name in row.results if is_checked(cells[name])} - factors.keys()
            if 2 * sum(row.cells[name] is not None for name in results) < len(results):
                absent[number] = results
        return absent

    def _in_supplement(self, publication: Publication) -> set[int]:
        faults = self._faults_of(publication)
        files = [file for file in publication.supplements if file.path.is_file()]
        if not files:
            return set()
        index = PaperIndex([page for file in files for page in file.pages], self._rules.lexicon)
        return faults.unreachable.keys() - self._absent_rows(publication, index, faults.factors)

    @cached_property
    def _skipped(self) -> list[SkippedColumn]:
        tables = [(p, self._cells(p)) for p in self._publications if p.rows]
        found = []
        for name in (column.name for column in self._rules.profile.columns if column.scored):
            shares = [
                sum(bool(row[name].value) for row in rows) / len(rows)
                for publication, rows in tables
                if name not in publication.unlabelled
            ]
            filled = [share for share in shares if share]
            empty = len(shares) - len(filled)
            is_often = empty >= max(_SKIPPING_PAPERS * len(shares), 1)
            if is_often and sum(filled) >= _FILLED_ELSEWHERE * len(filled):
                found.append(SkippedColumn(column=name, empty_papers=empty, papers=len(shares)))
        return found

    def _cells(self, publication: Publication) -> list[Cells]:
        return read_rows(publication.rows, self._rules.profile.columns, "saved")


def _filled_columns(table: Sequence[Cells]) -> set[str]:
    return {name for row in table for name, cell in row.items() if cell.value}
