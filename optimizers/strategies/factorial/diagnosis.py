"""What a page gets wrong on training papers, and which of that is the gold's fault."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from goldsets.gold import Publication
from metrics.checks.results import shown
from metrics.grounding.index import PaperIndex
from metrics.matching.cells import ErrorClass
from metrics.matching.headroom import gain_from_mending
from metrics.matching.tables import CellVerdict, Counts
from metrics.scoring.scorer import PaperScore
from topics.cells import read_cell
from topics.profile import Profile

Spot = tuple[str, str]
"""A publication's id, and a column."""


@dataclass(frozen=True)
class TrainingMiss:
    publication: Publication
    cell: CellVerdict


class Diagnosis:
    def __init__(self, scores: Sequence[PaperScore], doubted: set[Spot]) -> None:
        self.scores = scores
        cells = [
            TrainingMiss(score.publication, cell)
            for score in scores
            for cell in score.as_stored.cells
            if (score.publication.id, cell.column) not in doubted
        ]
        self._total = Counts.of(each.cell for each in cells)
        self._misses = [each for each in cells if each.cell.verdict.error]
        self._by_column: dict[str, list[TrainingMiss]] = {}
        for miss in self._misses:
            self._by_column.setdefault(miss.cell.column, []).append(miss)

    @property
    def has_errors(self) -> bool:
        return bool(self._misses) or any(score.ending for score in self.scores)

    def misses(self, *errors: ErrorClass, columns: Sequence[str] = ()) -> list[TrainingMiss]:
        """Of these classes in these columns. Naming none means all."""
        return [
            miss
            for miss in (self._by_column.get(columns[0], ()) if len(columns) == 1 else self._misses)
            if (not errors or miss.cell.verdict.error in errors)
            and (not columns or miss.cell.column in columns)
        ]

    def headroom(self, misses: Sequence[TrainingMiss]) -> float:
        return gain_from_mending([miss.cell for miss in misses], self._total)


def in_words(misses: Sequence[TrainingMiss]) -> str:
    classes = sorted({str(miss.cell.verdict.error) for miss in misses})
    papers = len({miss.publication.id for miss in misses})
    kinds = ", ".join(classes) if len(classes) < 4 else "errors of several kinds"
    return f"{kinds}: {len(misses)} times, in {papers} of the training papers"


def gold_doubts(
    score: PaperScore, index: PaperIndex, profile: Profile
) -> Iterator[tuple[Spot, str]]:
    """Where reply and gold differ in scale, and the paper has the reply's value alone."""
    for cell in score.cells:
        if cell.verdict.error != ErrorClass.WRONG_SCALE:
            continue
        column = profile.by_name[cell.column]
        printed = index.find(read_cell(cell.got, column, "reply"), column)
        if printed and not index.find(read_cell(cell.expected, column), column):
            gold = f"{cell.expected} {column.unit or ''}".strip()
            yield (
                (score.publication.id, cell.column),
                f"{score.publication.id}, {cell.column}: the gold has {gold}, but the paper "
                f"agrees with the reply: {shown(index.passages[printed[0]].text)}",
            )
