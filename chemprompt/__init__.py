"""Finds a better extraction prompt for a chemistry wiki, and proves that it is better.

The names in `__all__` and the command line are the public interface. The rest may change.
"""

import chemprompt.shadowing  # noqa: F401  (first, to name a file that hides one of our packages)
from chembase.errors import CheckFailed, ChempromptError, InputError, ProviderError, RepliesPending
from chemprompt import gold
from chemprompt.api import (
    ablate,
    compare,
    context,
    doctor,
    evaluate,
    export,
    extract,
    lint,
    monitor,
    plan,
    preview,
    publish,
    report,
    run,
    score,
    status,
    text,
    topic,
)
from chemprompt.tuning import task

__all__ = [
    "CheckFailed",
    "ChempromptError",
    "InputError",
    "ProviderError",
    "RepliesPending",
    "ablate",
    "compare",
    "context",
    "doctor",
    "evaluate",
    "export",
    "extract",
    "gold",
    "lint",
    "monitor",
    "plan",
    "preview",
    "publish",
    "report",
    "run",
    "score",
    "status",
    "task",
    "text",
    "topic",
]
