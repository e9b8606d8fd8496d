"""The DSPy module that holds gold against its paper. It only suggests."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import dspy
from pydantic import BaseModel, BeforeValidator, Field, WithJsonSchema

from programs.critic import WHAT_IS_RIGHT, Confidence, short_text
from programs.environment import Environment
from programs.gateway.deferred import one_wave
from programs.module import GatewayModule
from programs.questions import Questioner, row_text
from topics.profile import Row

_INSTRUCTIONS = (
    "You check a curator's table against the paper. Each item names one value in one row. Find "
    "the row's experiment in the paper by the row as a whole, since any one of its values may be "
    "the wrong one, and blame the fewest values that make the row right. Compare digit by digit.\n"
    + WHAT_IS_RIGHT
)
_CELLS_A_CALL = {"embedded": 8, "chat": 80, "responses": 80}
"""Beyond these a reply is cut off, or the model loses count."""


def _one_of(*words: str) -> tuple[BeforeValidator, WithJsonSchema]:
    """Any other word counts as none, so that the rest of the answer is still read."""

    def known(value: Any) -> str | None:
        word = str(value).strip(" .").lower()
        return word if word in words else None

    return BeforeValidator(known), WithJsonSchema({"enum": list(words)})


class CellReading(BaseModel):
    """What the paper says of a cell, in the order to think in."""

    quote: Annotated[str, *short_text(240)] = Field(
        "",
        description="the sentence or table row that gives this value for that experiment, or what "
        "it is calculated from, or the caption of the figure that shows it, copied exactly from "
        "the paper and in one piece, without the table's header; empty if none",
    )
    value: Annotated[str, *short_text(40)] = Field(
        "",
        description="what the cell should hold, and nothing else: the paper's number with the "
        "paper's unit, or a name written in the column's way; empty if the paper gives none",
    )
    basis: Annotated[
        Literal["printed", "calculated", "figure"] | None,
        *_one_of("printed", "calculated", "figure"),
    ] = Field(None, description='where your value comes from: "printed", "calculated" or "figure"')
    verdict: Annotated[
        Literal["right", "wrong", "unknown"] | None, *_one_of("right", "wrong", "unknown")
    ] = Field(
        None,
        description='on the curator\'s value: "right", "wrong", or "unknown" if what you were '
        "given does not tell",
    )
    confidence: Confidence = Field(
        description="the probability, from 0 to 1, that your verdict holds"
    )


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
        with one_wave() as attempt:
            parts = [
                attempt(self._ask, paper, rows, cells[start : start + self._size])
                for start in range(0, len(cells), self._size)
            ]
        return dspy.Prediction(readings=[reading for part in parts for reading in part.answers])

    def _ask(self, paper: str, rows: Sequence[Row], cells: Sequence[tuple[int, str]]) -> Any:
        numbers = dict.fromkeys(number for number, _ in cells)
        table = [f"Row {number + 1}: {self._text(rows[number])}" for number in numbers]
        items = [f"{self._text({name: rows[n][name]})} (row {n + 1})" for n, name in cells]
        return self.read(paper=paper, items=items, table=table)

    def _text(self, row: Row) -> str:
        # A Molecule page's number would tell the model nothing.
        named = {name: text for name, text in row.items() if "Molecule:" not in text}
        return row_text(named, self._profile, "saved")
