"""What moved between two prompts, by publication and by column."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from chembase.frozen import Frozen
from metrics.matching.tables import CellVerdict, Counts
from metrics.scoring.scorer import PaperScore
from metrics.scoring.summary import Summary, observations, summarize
from metrics.statistics.intervals import Difference, compare


class Move(Frozen):
    """The F1 of one publication or column under two prompts."""

    name: str
    a: float
    b: float
    difference: float
    """All three are F1, of what the wiki would store where the topic has a schema."""


class Changes(Difference):
    """What moved between two prompts, by publication and by column."""

    a: Summary
    b: Summary
    publications: list[Move]
    columns: list[Move]
    """Both with the largest loss first."""


def changes(a: Sequence[PaperScore], b: Sequence[PaperScore]) -> Changes:
    return Changes(
        **dict(compare(observations(a), observations(b))),
        a=summarize(a),
        b=summarize(b),
        publications=_moves(a, b, lambda score, cell: score.publication.id),
        columns=_moves(a, b, lambda score, cell: cell.column),
    )


def _moves(
    a: Sequence[PaperScore], b: Sequence[PaperScore], key: Callable[[PaperScore, CellVerdict], str]
) -> list[Move]:
    sides: dict[str, tuple[list[CellVerdict], list[CellVerdict]]] = defaultdict(lambda: ([], []))
    for side, scores in enumerate((a, b)):
        for score in scores:
            for cell in score.as_stored.cells:
                sides[key(score, cell)][side].append(cell)
    f1s = {name: (Counts.of(left).f1, Counts.of(right).f1) for name, (left, right) in sides.items()}
    moves = [Move(name=name, a=x, b=y, difference=y - x) for name, (x, y) in f1s.items()]
    return sorted(moves, key=lambda move: (move.difference, move.name))
