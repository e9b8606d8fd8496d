"""Independent steps whose replies may come later, so that all their requests go out together."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from chembase.errors import RepliesPending

Result = TypeVar("Result")


def in_one_wave(steps: Iterable[Callable[[], Result]]) -> list[Result]:
    """Each step's result. If some wait for replies, the others still run before that is raised."""
    results, pending = [], None
    for step in steps:
        try:
            results.append(step())
        except RepliesPending as error:
            pending = error
    if pending:
        raise pending
    return results
