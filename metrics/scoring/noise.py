"""How much one prompt's score varies from one sampling to the next."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import median, stdev

from chembase.frozen import Frozen
from metrics.matching.tables import Counts
from metrics.scoring.scorer import PaperScore


class Noise(Frozen):
    """How much one prompt's F1 varies between samplings."""

    f1_by_repeat: list[float]
    f1_sd: float
    median_publication_sd: float
    worst_publication_sd: float
    worst_publication: str
    """The standard deviations are of F1 over the repeats."""
    replies_without_rows: float


def noise(scores: Sequence[PaperScore]) -> Noise | None:
    """None without repeats."""
    by_repeat: dict[int, Counts] = defaultdict(Counts)
    by_publication: dict[str, list[float]] = defaultdict(list)
    for score in scores:
        by_repeat[score.answer.sample] += score.counts
        by_publication[score.publication.id].append(score.counts.f1)
    spreads = {name: stdev(f1s) for name, f1s in by_publication.items() if len(f1s) > 1}
    if not spreads:
        return None
    f1s = [counts.f1 for _, counts in sorted(by_repeat.items())]
    return Noise(
        f1_by_repeat=f1s,
        f1_sd=stdev(f1s),
        median_publication_sd=median(spreads.values()),
        worst_publication_sd=max(spreads.values()),
        worst_publication=max(spreads, key=spreads.__getitem__),
        replies_without_rows=sum(not s.answer.extraction.rows for s in scores) / len(scores),
    )
