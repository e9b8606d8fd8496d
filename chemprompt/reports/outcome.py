"""What a workflow hands back: a result, and that result in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from pydantic import BaseModel

from chemprompt.reports.tables import Block

R = TypeVar("R", bound=BaseModel)


@dataclass(frozen=True)
class Outcome(Generic[R]):
    result: R
    blocks: Sequence[Block]
    failure: BaseException | None = None
    """Why the command did not succeed, although it has a result to show."""
