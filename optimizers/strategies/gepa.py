"""DSPy's GEPA, sized to the budget."""

from collections.abc import Mapping, Sequence
from typing import Any

import dspy
from dspy.teleprompt.gepa import InstructionProposer

from optimizers.dspy_bridge import devset, watched
from optimizers.search import Search, spread
from programs.gateway.budget import BudgetSpent

_MINIBATCH = 3
# GEPA counts repeated calls, which are free. Its limit only ends a search that is stuck.
_COUNTED_FOR_EACH_CALL = 3
_ADVICE = (
    "Give general rules. Put no number or name from these papers into the instruction. "
    "The reply format is added separately."
)


class _FromFeedback(InstructionProposer):
    """Leaves out the replies, which are pages long. The feedback names what was wrong in them."""

    def __call__(
        self,
        candidate: dict[str, str],
        reflective_dataset: Mapping[str, Sequence[Mapping[str, Any]]],
        components_to_update: list[str],
    ) -> dict[str, str]:
        brief = {
            name: [{"Feedback": example["Feedback"]} for example in examples]
            for name, examples in reflective_dataset.items()
        }
        return dict(super().__call__(candidate, brief, components_to_update))


class Gepa:
    needs_proposer = True
    searches = True

    def run(self, search: Search) -> str:
        search.measure_start()
        iterations = search.options.iterations

        def out_of_calls() -> bool:
            """For another proposal to be tried on a minibatch, and then on the panel."""
            return search.calls_left < 2 * _MINIBATCH + 1 + len(search.panel)

        def stops(state: Any) -> bool:
            return out_of_calls() or (iterations is not None and state.i + 1 >= iterations)

        optimizer = dspy.GEPA(
            metric=search.metric,
            max_metric_calls=_COUNTED_FOR_EACH_CALL * (search.calls_left + len(search.panel)),
            reflection_minibatch_size=_MINIBATCH,
            reflection_lm=search.proposer.lm,
            instruction_proposer=_FromFeedback(
                additional_instructions=_ADVICE, adapter=search.proposer.adapter
            ),
            use_merge=False,  # It joins the instructions of several modules, and there is one.
            num_threads=search.options.concurrency,
            seed=search.options.random_seed,
            gepa_kwargs={"stop_callbacks": [stops]},
        )
        with watched(search):
            optimizer.compile(
                search.program(search.start),
                trainset=devset(spread(search.train, search.random)),
                valset=devset(search.panel),
            )
        if out_of_calls():
            raise BudgetSpent("max_calls")
        return "GEPA had run its iterations" if iterations else "GEPA found no new page to try"


STRATEGY = Gepa()
