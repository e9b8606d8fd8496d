"""From the decisions to the paired difference in right and in wrong cells, and its verdict.

The cells on which the tables agree cancel, whether they are right or wrong. If b has ΔR more right
cells than a and ΔW more wrong ones, and a's F1 is F, then F1 changes by

    ((2 - F) ΔR - F ΔW) / (gold cells + b's cells)

F is not known without gold. The numerator is linear in it, so a gain at both F = 1 and F = 0.5 is a
gain at every F between them, and that is what a verdict needs. The cells of the two tables stand in
for the denominator, which weighs each paper about as the mean of the papers' scores does.
"""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from chemprompt.evaluation.blind.questions import ComparedPaper, Decisions
from metrics.statistics.intervals import Interval, Verdict, doi_subsets, middle, verdict_of
from optimizers.records import Record

_LOWEST_F1 = 0.5
_Cell = tuple[str, int, bool]
"""A judged cell: its column, its side, and whether it is right."""


class Estimate(Record):
    """A mean over papers of b minus a."""

    mean: float
    interval: Interval | None
    """None if there are too few DOIs."""


class Balance(Record):
    """How many more right cells b has than a, and how many more wrong ones."""

    name: str
    """Of a publication or a column."""
    right: int
    wrong: int

    @property
    def net(self) -> int:
        return self.right - self.wrong


class BlindResult(Record):
    """How far a blind comparison is. All its figures are None until every question is decided."""

    main_table = "publications"

    folder: str
    topic: str
    model: str
    papers: int
    questions: int
    decided: int
    unsure: int
    unscored: dict[str, str]
    warnings: list[str]
    verdict: Verdict | None = None
    dois: int | None = None
    right: Estimate | None = None
    wrong: Estimate | None = None
    """Both in cells a paper."""
    gain: Estimate | None = None
    """Right minus wrong cells, as a share of the cells of both tables: about the gain in F1."""
    gain_at_low_f1: Estimate | None = None
    """The same if a's F1 is 0.5, where a right cell outweighs three wrong ones."""
    layout: Estimate | None = None
    publications: list[Balance] = []
    columns: list[Balance] = []
    """Both with the largest loss first."""


def judged(result: BlindResult, papers: Sequence[ComparedPaper], made: Decisions) -> BlindResult:
    """`result` with its figures and its verdict."""
    cells = [_judged_cells(paper, made) for paper in papers]
    balances = [_balance(paper.id, own) for paper, own in zip(papers, cells, strict=True)]
    sizes = [max(sum(len(side) for row in p.rows for side in row.sides), 1) for p in papers]

    def gain(f1: float) -> Estimate:
        pairs = zip(balances, sizes, strict=True)
        return _estimate([((2 - f1) * b.right - f1 * b.wrong) / n for b, n in pairs], papers)

    high, low = gain(1), gain(_LOWEST_F1)
    verdicts = {verdict_of(high.interval), verdict_of(low.interval)}
    every = [cell for own in cells for cell in own]
    columns = [_balance(n, [c for c in every if c[0] == n]) for n in {cell[0] for cell in every}]
    figures = {
        "verdict": verdicts.pop() if len(verdicts) == 1 else "no_evidence",
        "dois": len({paper.group for paper in papers}),
        "right": _estimate([each.right for each in balances], papers),
        "wrong": _estimate([each.wrong for each in balances], papers),
        "gain": high,
        "gain_at_low_f1": low,
        "layout": _estimate([paper.layout[1] - paper.layout[0] for paper in papers], papers),
        "publications": sorted(balances, key=lambda each: (each.net, each.name)),
        "columns": sorted(columns, key=lambda each: (each.net, each.name)),
    }
    return result.model_copy(update=figures)


def _judged_cells(paper: ComparedPaper, made: Decisions) -> list[_Cell]:
    cells: list[_Cell] = []
    for number, dispute, decision in paper.settled(made):
        for side, row in enumerate(paper.rows[number].sides):
            if dispute.column is None:
                wrong = decision.wrong_columns if decision.choice == "right" else row
                cells += [(name, side, name not in wrong) for name in row]
            elif dispute.column in row:
                cells.append((dispute.column, side, side in dispute.right_sides(decision.choice)))
    return cells


def _balance(name: str, cells: Sequence[_Cell]) -> Balance:
    count = Counter((side, is_right) for _, side, is_right in cells)
    return Balance(
        name=name, right=count[1, True] - count[0, True], wrong=count[1, False] - count[0, False]
    )


def _estimate(differences: Sequence[float], papers: Sequence[ComparedPaper]) -> Estimate:
    groups = {group: n for n, group in enumerate(sorted({paper.group for paper in papers}))}
    totals = np.zeros((len(groups), 2))
    for difference, paper in zip(differences, papers, strict=True):
        totals[groups[paper.group]] += (difference, 1)
    sums = doi_subsets(len(groups)) @ totals
    return Estimate(mean=fmean(differences), interval=middle(sums[:, 0] / sums[:, 1]))
