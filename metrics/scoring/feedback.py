"""A publication's score in words, for a person or a proposer."""

from metrics.checks.results import shown
from metrics.matching.headroom import headrooms
from metrics.matching.tables import CellVerdict
from metrics.scoring.scorer import PaperScore

_CLASSES_NAMED = 5
_MISSES_A_CLASS = 2


def feedback(score: PaperScore) -> str:
    """Of bounded length, however large the tables are."""
    counts, cells = score.counts, score.as_stored.cells
    lines = [
        f"F1 {counts.f1:.2f}: {counts.true_positives} of {counts.gold} gold cells found, "
        f"{counts.extracted} cells extracted.",
        *_after_the_import(score),
        *score.answer.extraction.problems[:5],
    ]
    for headroom in [each for each in headrooms(cells) if each.column is None][:_CLASSES_NAMED]:
        own = [cell for cell in cells if cell.verdict.error == headroom.error]
        examples = "; ".join(map(describe, own[:_MISSES_A_CLASS]))
        lines.append(f"{headroom.error.capitalize()} ({headroom.cells} of the cells): {examples}.")
    failures = {heading: own for heading, own in score.failures.items() if own != (score.ending,)}
    lines += [f"{heading}: {'; '.join(own[:3])}." for heading, own in failures.items()]
    return "\n".join(lines)


def _after_the_import(score: PaperScore) -> list[str]:
    if score.ending:
        return [f"Stored F1 0.00, which is what counts. {score.ending}"]
    if score.as_stored is score:
        return []
    return [f"Stored F1 {score.stored_f1:.2f}, which is what counts: that of what the wiki holds."]


def describe(cell: CellVerdict) -> str:
    expected = "nothing" if cell.verdict.outcome == "spurious" else shown(cell.expected)
    is_empty = cell.verdict.outcome == "missing" and not cell.verdict.by_import
    got = "nothing" if is_empty else shown(cell.got)
    return f"{cell.column}: expected {expected}, got {got} ({cell.verdict.reason})"
