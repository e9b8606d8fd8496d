"""DSPy's MIPROv2, unchanged, sized to the budget."""

from statistics import fmean

import dspy

from optimizers.dspy_bridge import devset, trainset, watched
from optimizers.search import Search
from programs.signature import build_schema

_DEMOS = 4
_BOOTSTRAPPED_DEMOS = 2
_EXAMPLES_A_SUMMARY = 4
_MOST_TRIALS = 30


class Mipro:
    needs_proposer = True
    searches = True

    def run(self, search: Search) -> str:
        scores, panel = search.measure_start(), search.panel
        # Each of its candidates costs a proposal, and all but two a pass over the training papers.
        candidates = min(max(search.calls_left // (2 * len(panel)), 3), 6)
        limit = max(2, min(search.calls_left // (4 * (candidates - 2)), 12))
        schema = build_schema(search.start.profile, numbered=True)
        train = trainset(search, limit, schema)
        optimizer = dspy.MIPROv2(
            metric=search.metric,
            prompt_model=search.proposer.lm,
            task_model=search.lm,
            max_bootstrapped_demos=_BOOTSTRAPPED_DEMOS,
            max_labeled_demos=_DEMOS,
            auto=None,
            num_candidates=candidates,
            num_threads=search.options.concurrency,
            # A weak model may never reach the metric's own threshold.
            metric_threshold=max(fmean(score.score for score in scores), 0.01),
            seed=search.options.random_seed,
        )
        with watched(search):
            optimizer.compile(
                search.program(search.start, schema),
                trainset=train,
                valset=devset(panel),
                # A repeated trial is free, so the budget and not this number usually ends it.
                num_trials=search.options.iterations or min(candidates**2, _MOST_TRIALS),
                minibatch=False,
                program_aware_proposer=False,  # The module's source says nothing about the task.
                view_data_batch_size=_EXAMPLES_A_SUMMARY,
            )
        return "MIPROv2 had run all its trials"


STRATEGY = Mipro()
