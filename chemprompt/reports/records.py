"""What `report` says of a topic."""

from metrics.statistics.intervals import Interval, Verdict
from optimizers.runs.records import Record


class TopicFigures(Record):
    topic: str
    source: str
    iterations: int
    best_iteration: int | None = None
    start_f1: float | None = None
    best_f1: float | None = None
    """Both in the search, where choosing the best flatters it."""
    converged: bool = False
    test_seed_f1: float | None = None
    test_f1: float | None = None
    test_f1_interval: Interval | None = None
    verdict: Verdict | None = None
