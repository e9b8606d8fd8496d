"""DSPy's BootstrapFewShotWithRandomSearch, sized to the budget. It chooses examples alone."""

from statistics import fmean

import dspy

from optimizers.dspy_bridge import devset, trainset, watched
from optimizers.search import Search

_MOST_DEMOS = 8
_BOOTSTRAPPED_DEMOS = 2
_TRAINING_PAPERS = 16
_MOST_SETS = 16
# Without examples, with labelled ones, and with bootstrapped ones in their own order.
_FIXED_SETS = 3


class FewShot:
    needs_proposer = False
    searches = True

    def run(self, search: Search) -> str:
        scores = search.measure_start()
        if not search.examples:
            return "there was no worked example to choose"
        sets = search.calls_left // (len(search.panel) + 2 * _BOOTSTRAPPED_DEMOS) + 1
        demos = _demos_that_fit(search)
        with watched(search, proposes=False):
            optimizer = dspy.BootstrapFewShotWithRandomSearch(
                metric=search.metric,
                max_bootstrapped_demos=min(demos, _BOOTSTRAPPED_DEMOS),
                max_labeled_demos=demos,
                num_candidate_programs=min(
                    max(sets - _FIXED_SETS, 0), search.options.iterations or _MOST_SETS
                ),
                num_threads=search.options.concurrency,
                # A weak model may never reach the metric's own threshold.
                metric_threshold=max(fmean(score.score for score in scores), 0.01),
            )
            optimizer.compile(
                search.program(search.start),
                trainset=trainset(search, _TRAINING_PAPERS),
                valset=devset(search.panel),
            )
        too_long = ", or was longer than max_growth allows" if search.skipped else ""
        return f"every set of examples had been tried{too_long}"


def _demos_that_fit(search: Search) -> int:
    """DSPy fills every set. So it is sized by examples of the middle length and above."""
    by_length = sorted(search.examples.values(), key=lambda e: len(e.excerpt) + len(str(e.rows)))
    for count in range(_MOST_DEMOS, 1, -1):
        longer = by_length[-max(count, len(by_length) // 2) :]
        if not search.is_too_long(search.start.edited(examples=tuple(longer[:count]))):
            return count
    return 1


STRATEGY = FewShot()
