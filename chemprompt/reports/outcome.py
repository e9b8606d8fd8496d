"""What a workflow hands back: a result, and that result in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from chembase.viewable import Viewable
from chemprompt.reports.tables import Block

R = TypeVar("R", bound=Viewable)


@dataclass(frozen=True)
class Outcome(Generic[R]):
    """What a command ends with: its result, and its screen."""

    result: R
    blocks: Sequence[Block]
    failure: BaseException | None = None
    """Why the command did not succeed, although it has a result to show."""
