"""DSPy's SIMBA, sized to the budget. It ranks on training papers, and the panel decides."""

import dspy

from optimizers.dspy_bridge import trainset, watched
from optimizers.search import Search
from programs.gateway.budget import BudgetSpent

_SAMPLES = 2
_BATCH = 4
_MOST_STEPS = 8


class Simba:
    needs_proposer = True
    searches = True

    def run(self, search: Search) -> str:
        search.measure_start()
        calls, candidates = search.calls_left - len(search.panel), _SAMPLES + 1
        train = trainset(search, limit=min(max(calls // 12, 2), 4 * _BATCH))
        batch = min(_BATCH, len(train))
        # A step samples the batch, proposes, and tries each proposal. At the end, a few of the
        # steps' winners meet on all of `train`. SIMBA returns nothing unless it gets that far.
        step = batch * _SAMPLES + candidates * (batch + 1)
        steps = (calls - candidates * len(train)) // step
        if steps < 1:
            raise BudgetSpent("max_calls")
        optimizer = dspy.SIMBA(
            metric=search.metric,
            bsize=batch,
            num_candidates=_SAMPLES,
            max_steps=min(steps, search.options.iterations or _MOST_STEPS),
            prompt_model=search.proposer.lm,
            num_threads=search.options.concurrency,
        )
        with watched(search):
            found = optimizer.compile(
                search.program(search.start), trainset=train, seed=search.options.random_seed
            )
        for ranked in found.candidate_programs:
            if search.calls_left >= len(search.panel):
                page = ranked["program"].page
                search.record(page, search.measure(page, search.panel), search.changes(page))
        return "SIMBA had run all its steps"


STRATEGY = Simba()
