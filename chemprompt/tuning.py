"""`chemprompt.task`: a topic for any DSPy optimizer."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from chembase.errors import InputError
from chembase.secrets import remember, secrets_in

if TYPE_CHECKING:
    from optimizers.runs.tuning import Task

_ONLY_FOR_RUNS = {
    "candidates", "cheap_model", "critic", "folds", "iterations", "optimizer", "out", "repeats",
    "search_calls", "variants", "wait",
}  # fmt: skip


@contextmanager
def task(topic: str, **keys: Any) -> Iterator["Task"]:
    """A topic's signature, program, metric and examples, under the reply store and the budget.

    It takes the keys of `run` for the data, the seed, the models and the limits.

        with chemprompt.task("Demo_host_guest", max_calls=40) as task:
            tuned = dspy.LabeledFewShot(k=3).compile(task.program, trainset=task.trainset)
            print(task.page(tuned))
    """
    from optimizers.runs.plan import make_plan
    from optimizers.runs.tuning import open_task
    from optimizers.settings import SearchSettings

    given = {key: value for key, value in keys.items() if value is not None}
    for key in sorted(given.keys() & _ONLY_FOR_RUNS):
        raise InputError(
            f"A task has no use for {key}=.",
            fix="Leave it out, or give your optimizer to `chemprompt.run`.",
        )
    usual = {"topic": topic, "concurrency": SearchSettings.model_fields["concurrency"].default}
    settings = SearchSettings.of(usual | given)
    remember(s for _, value in settings if isinstance(value, str) for s in secrets_in(value))
    with open_task(make_plan(settings)) as opened:
        yield opened
