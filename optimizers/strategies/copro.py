"""DSPy's COPRO, sized to the budget. Its proposer sees instructions and their scores, no paper."""

import dspy

from optimizers.dspy_bridge import devset, watched
from optimizers.search import Search

_MOST_BREADTH = 10
_MOST_DEPTH = 3


class Copro:
    needs_proposer = True
    searches = True

    def run(self, search: Search) -> str:
        search.measure_start()
        # A candidate costs a proposal and the panel. The start is one of the first round's.
        candidates = search.calls_left // (len(search.panel) + 1) + 1
        depth = search.options.iterations or min(max(candidates // 3, 1), _MOST_DEPTH)
        optimizer = dspy.COPRO(
            prompt_model=search.proposer.lm,
            metric=search.metric,
            breadth=min(max(candidates // depth, 2), _MOST_BREADTH),
            depth=depth,
        )
        with watched(search):
            optimizer.compile(search.program(search.start), trainset=devset(search.panel))
        return "COPRO had run all its rounds"


STRATEGY = Copro()
