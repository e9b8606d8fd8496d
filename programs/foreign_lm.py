"""Notices a DSPy call that would go round the gateway."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import dspy
from dspy.utils.callback import BaseCallback

from programs.gateway.engine import is_foreign


@contextmanager
def on_foreign_lm(handle: Callable[[str], None]) -> Iterator[None]:
    """Before an LM that is not the gateway's sends a call, `handle` gets a sentence about it."""

    class Guard(BaseCallback):
        def on_lm_start(self, call_id: str, instance: Any, inputs: dict[str, Any]) -> None:
            if is_foreign(instance):
                handle(
                    f"Calls to the LM {instance.model} pass neither the budget, the reply store "
                    "nor the ledger."
                )

    with dspy.context(callbacks=[*dspy.settings.callbacks, Guard()]):
        yield
