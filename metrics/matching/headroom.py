"""How far F1 would rise if one kind of error were mended, and nothing else."""

from collections import defaultdict
from collections.abc import Sequence

from chembase.frozen import Frozen
from metrics.matching.cells import ErrorClass
from metrics.matching.tables import CellVerdict, Counts


class Headroom(Frozen):
    """How far F1 would rise if one kind of error were mended."""

    error: ErrorClass
    column: str | None
    """None for the class over all columns."""
    cells: int
    gain: float


def headrooms(cells: Sequence[CellVerdict]) -> list[Headroom]:
    """For each error class, and for each class in each column. The largest comes first."""
    total = Counts.of(cells)
    misses: dict[tuple[ErrorClass, str | None], list[CellVerdict]] = defaultdict(list)
    for cell in cells:
        if error := cell.verdict.error:
            misses[error, None].append(cell)
            misses[error, cell.verdict.culprit or cell.column].append(cell)
    found = [
        Headroom(error=error, column=column, cells=len(own), gain=gain_from_mending(own, total))
        for (error, column), own in misses.items()
    ]
    return sorted(found, key=lambda each: (-each.gain, -each.cells, each.error, each.column or ""))


def gain_from_mending(cells: Sequence[CellVerdict], total: Counts) -> float:
    own = Counts.of(cells)
    mended = total + Counts(own.gold - own.true_positives, 0, own.gold - own.extracted)
    return mended.f1 - total.f1
