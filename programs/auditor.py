"""The DSPy module that holds gold against its paper. It only suggests."""

from collections.abc import Sequence
from typing import Annotated, Any

import dspy
from pydantic import BaseModel, BeforeValidator, Field, WithJsonSchema

from goldsets.rows import cell_text
from programs.critic import Opinion
from programs.environment import Environment
from programs.gateway.deferred import one_wave
from programs.module import GatewayModule
from programs.questions import Questioner, row_text
from topics.profile import Row

_INSTRUCTIONS = (
    "You check a curator's table against the paper. Each item names one value in one row. Quote "
    "the sentence or table row of the paper that gives this value for that experiment. Then give "
    "the value that the paper has there, with the paper's unit. The curator may have converted "
    "units. Most values are right, but some have a wrong unit, digit or sign. The confidence "
    "is in the value that you give, not in the curator's."
)
_CELLS_A_CALL = {"embedded": 8, "chat": 80, "responses": 80}
"""Beyond these a reply is cut off, or the model loses count."""


class _Value(BaseModel):
    quote: str = ""
    value: Annotated[
        str, BeforeValidator(cell_text), WithJsonSchema({"type": "string", "maxLength": 40})
    ] = Field("", description="the value as the paper gives it; empty if it gives none")


class CellReading(Opinion, _Value):
    """What the paper says of a cell, in the order to think in: quote, value, confidence."""


class Auditor(GatewayModule):
    """Asks what a paper says of some gold cells. Its `readings` are None where it is silent."""

    def __init__(self, environment: Environment) -> None:
        super().__init__()
        self.read = Questioner(environment, _INSTRUCTIONS, CellReading, label="audit")
        self._profile = environment.profile
        self._size = _CELLS_A_CALL[environment.model.backend.delivery.api]

    def calls_for(self, cells: int) -> int:
        return -(-cells // self._size)

    def forward(self, paper: str, rows: Sequence[Row], cells: Sequence[tuple[int, str]]) -> Any:
        items = [self._item(rows[number], name) for number, name in cells]
        with one_wave() as attempt:
            parts = [
                attempt(self.read, paper=paper, items=items[start : start + self._size])
                for start in range(0, len(items), self._size)
            ]
        return dspy.Prediction(readings=[reading for part in parts for reading in part.answers])

    def _item(self, row: Row, name: str) -> str:
        # A Molecule page's number would tell the model nothing.
        rest = {n: text for n, text in row.items() if n != name and "Molecule:" not in text}
        cell, others = (row_text(r, self._profile, "saved") for r in ({name: row[name]}, rest))
        return f"{cell} (in the row with {others})" if others else cell
