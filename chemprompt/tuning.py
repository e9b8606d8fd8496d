"""`chemprompt.task`: a topic for any DSPy optimizer."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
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
    from optimizers.settings.extensions import require_named

    given = {key: value for key, value in keys.items() if value is not None}
    for key in sorted(given.keys() & _ONLY_FOR_RUNS):
        raise InputError(
            f"A task has no use for {key}=.",
            fix="Leave it out, or give your optimizer to `chemprompt.run`.",
        )
    usual = {"concurrency": SearchSettings.model_fields["concurrency"].default}
    config, named = given.pop("config", None), [given.get("metric"), given.pop("allow_code", None)]
    settings = SearchSettings.of(usual | _configured(config) | {"topic": topic} | given)
    require_named([settings.metric], named, str(config))
    remember(s for _, value in settings if isinstance(value, str) for s in secrets_in(value))
    with open_task(make_plan(settings)) as opened:
        yield opened


def _configured(config: str | Path | None) -> dict[str, Any]:
    """The keys of a `config=` file, without those that only commands use."""
    from chemprompt.cli.arguments import read_config
    from chemprompt.cli.commands import load_command
    from optimizers.settings import SearchSettings

    if not config:
        return {}
    run = load_command("run")
    unused = _ONLY_FOR_RUNS | (
        run.settings.model_fields.keys() - SearchSettings.model_fields.keys()
    )
    values = read_config(Path(config).expanduser(), run)
    return {key: value for key, value in values.items() if key not in unused}
