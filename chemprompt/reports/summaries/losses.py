"""The columns and papers that got worse. A verdict on the whole can hide them.

Like the verdict, they count what the wiki would store.
"""

from collections import defaultdict
from collections.abc import Container, Sequence

from chemprompt.reports.tables import counted
from metrics.matching.tables import Counts
from metrics.scoring.changes import Changes, Move
from optimizers.runs.evidence import Evidence, JudgedPage

_LEAST_LOSS = 0.005
"""A smaller one does not show in two digits."""
MOST_NAMED = 8


def measure_name(evidence: Evidence) -> str:
    return "stored F1" if evidence.import_matters else "F1"


def column_moves(evidence: Evidence) -> list[Move]:
    pages = evidence.seed.as_stored, evidence.winner.as_stored
    before, after = ({c.name: c.f1 for c in page.columns} for page in pages)
    # A column that one side lacks is empty in its replies and in the gold, which is no error.
    return [_move(name, before.get(name, 1), after.get(name, 1)) for name in before | after]


def paper_moves(evidence: Evidence) -> list[Move]:
    """By DOI, as the verdict counts papers. One that is a single gold file goes by that name."""
    ids: dict[str, set[str]] = defaultdict(set)
    for paper in evidence.winner.papers:
        ids[paper.group].add(paper.id)
    before, after = _counts_by_doi(evidence.seed), _counts_by_doi(evidence.winner)
    return [
        _move(min(names) if len(names) == 1 else doi, before[doi].f1, after[doi].f1)
        for doi, names in ids.items()
    ]


def _counts_by_doi(page: JudgedPage) -> dict[str, Counts]:
    counts: dict[str, Counts] = defaultdict(Counts)
    for paper in page.as_stored.papers:
        counts[paper.group] += paper.counts
    return counts


def _move(name: str, a: float, b: float) -> Move:
    return Move(name=name, a=a, b=b, difference=b - a)


def critical_columns(evidence: Evidence) -> set[str]:
    return {c.name for c in (*evidence.seed.columns, *evidence.winner.columns) if c.critical}


def fallen(moves: Sequence[Move], first: Container[str] = ()) -> list[Move]:
    """Those named in `first` lead, and then the largest loss."""
    lost = [move for move in moves if move.difference <= -_LEAST_LOSS]
    return sorted(lost, key=lambda move: (move.name not in first, move.difference, move.name))


def caveat(evidence: Evidence | None) -> str:
    """What a good verdict must not be read without. Empty if there is nothing."""
    if evidence is None:
        return ""
    columns, critical = column_moves(evidence), critical_columns(evidence)
    lost = {move.name for move in fallen(columns)}
    if 2 * len(lost) > len(columns):
        return "most columns fell"
    return f"{counted(len(lost & critical), 'critical column')} fell" if lost & critical else ""


def fall_phrase(measure: str, lost: int, total: int, noun: str) -> str:
    return f"{measure[0].upper()}{measure[1:]} fell in {lost} of {counted(total, noun)}"


def loss_sentences(
    columns: Sequence[Move],
    papers: Sequence[Move],
    critical: Container[str] = (),
    measure: str = "F1",
) -> list[str]:
    sentences = []
    for noun, moves, first in (("column", columns, critical), ("paper", papers, ())):
        if lost := fallen(moves, first):
            named = [
                f"{m.name} ({'critical, ' if m.name in first else ''}{m.a:.2f} → {m.b:.2f})"
                for m in lost[:MOST_NAMED]
            ]
            more = f", and {len(lost) - len(named)} more" if len(lost) > len(named) else ""
            opening = fall_phrase(measure, len(lost), len(moves), noun)
            sentences.append(f"{opening}: {', '.join(named)}{more}.")
    return sentences


def moved_measure(changes: Changes) -> str:
    return "F1" if changes.a.stored_f1 is None else "stored F1"


def comparison_losses(changes: Changes, critical: Container[str]) -> list[str]:
    return loss_sentences(changes.columns, changes.publications, critical, moved_measure(changes))


def run_losses(evidence: Evidence | None) -> list[str]:
    if evidence is None:
        return []
    columns, papers = column_moves(evidence), paper_moves(evidence)
    return loss_sentences(columns, papers, critical_columns(evidence), measure_name(evidence))
