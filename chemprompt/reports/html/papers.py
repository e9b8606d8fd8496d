"""Each test paper's gold, with the seed's and the winner's answers lined up beside it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from metrics.checks.review import Review
from optimizers.records import Comparison
from optimizers.runs.evidence import Evidence, JudgedCell, JudgedPaper, Quotation

_Row = Sequence[JudgedCell]


@dataclass(frozen=True)
class CellView:
    """A cell's text, with its verdict and its passage in the paper."""

    text: str
    passage: int | None
    """Its place in `PaperView.passages`."""
    cell: JudgedCell | None = None


@dataclass(frozen=True)
class CellLine:
    """One column of one experiment: the gold's, the seed's and the winner's cell."""

    column: str
    gold: CellView
    seed: CellView
    winner: CellView

    @property
    def error(self) -> str:
        """The winner's."""
        return str(self.winner.cell.error or "") if self.winner.cell else ""

    @property
    def change(self) -> str:
        before = bool(self.seed.cell and self.seed.cell.error)
        return "" if before == bool(self.error) else "mended" if before else "broken"


@dataclass(frozen=True)
class PaperView:
    """A test paper as the report shows it."""

    seed: JudgedPaper
    winner: JudgedPaper
    experiments: list[tuple[str, list[CellLine]]]
    passages: list[Quotation]
    searched: bool
    """Whether values were looked for in the paper's text."""
    reviews: Sequence[Review]


def paper_views(evidence: Evidence, test: Comparison, columns: Sequence[str]) -> list[PaperView]:
    """The winner's worst comes first."""
    seeds = {(paper.id, paper.sample): paper for paper in evidence.seed.papers}
    order = {name: place for place, name in enumerate(columns)}
    views = []
    for winner in sorted(evidence.winner.papers, key=lambda p: (p.counts.f1, p.id, p.sample)):
        seed = seeds[winner.id, winner.sample]
        passages = list(dict.fromkeys([*(seed.passages or ()), *(winner.passages or ())]))
        places = {passage: place for place, passage in enumerate(passages)}
        left, right = ([places[p] for p in paper.passages or ()] for paper in (seed, winner))
        experiments = [
            (label, _lines((old, left), (new, right), order))
            for label, old, new in _rows(seed.rows, winner.rows)
        ]
        reviews = [] if winner.sample else test.reviews.get(winner.id, [])
        searched = winner.passages is not None
        views.append(PaperView(seed, winner, experiments, passages, searched, reviews))
    return views


def _rows(seed: Sequence[_Row], winner: Sequence[_Row]) -> Iterator[tuple[str, _Row, _Row]]:
    """Both sides list the gold's rows in its order. Extra rows share lines only to save room."""
    for label, of_gold in (("Experiment", True), ("Extra row", False)):
        sides = ([r for r in rows if any(c.gold for c in r) == of_gold] for rows in (seed, winner))
        for number, (old, new) in enumerate(zip_longest(*sides), 1):
            yield f"{label} {number}", old or (), new or ()


def _lines(
    seed: tuple[_Row, list[int]], winner: tuple[_Row, list[int]], order: dict[str, int]
) -> list[CellLine]:
    gold: dict[str, CellView] = {}
    sides: list[dict[str, CellView]] = []
    for row, places in (seed, winner):
        at = dict[int | None, int](enumerate(places))
        gold |= {c.column: CellView(c.gold, at.get(c.gold_at)) for c in row}
        sides.append({c.column: CellView(c.extracted, at.get(c.extracted_at), c) for c in row})
    nothing = CellView("", None)
    return [
        CellLine(name, gold[name], sides[0].get(name, nothing), sides[1].get(name, nothing))
        for name in sorted(gold, key=lambda name: order.get(name, len(order)))
    ]
