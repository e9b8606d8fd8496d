"""The second DSPy module: it gives each extracted row a confidence and a quote."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, WithJsonSchema

from goldsets.rows import cell_text
from metrics.checks.review import Review, Reviewer
from metrics.matching.cells import Rules
from metrics.scoring.scorer import Answer
from programs.environment import Environment
from programs.module import GatewayModule
from programs.questions import Questioner, row_text

_INSTRUCTIONS = (
    "You check rows that were extracted from the paper. For each row, find the sentence or table "
    "row of the paper that states it. Then judge whether every value is right and belongs to that "
    "experiment. Numbers may have been converted to other units."
)


def _share(value: Any) -> Any:
    """Models also answer in percent, or out of ten."""
    if isinstance(value, str) and value.strip().endswith("%"):
        return float(value.strip().removesuffix("%")) / 100
    if isinstance(value, int | float) and value >= 2:
        return value / (10 if value <= 10 else 100)
    return value


class Opinion(BaseModel):
    # The schemas bind the embedded model alone, which would otherwise not know when to stop.
    quote: Annotated[
        str, BeforeValidator(cell_text), WithJsonSchema({"type": "string", "maxLength": 240})
    ] = Field("", description="the supporting words, copied exactly from the paper; empty if none")
    confidence: Annotated[
        float, BeforeValidator(_share), WithJsonSchema({"enum": [n / 10 for n in range(11)]})
    ] = Field(ge=0, le=1, description="from 0 (wrong) to 1 (certainly right)")


class Critic(GatewayModule):
    """Reviews each row of an answer. Its values are never changed."""

    def __init__(
        self, environment: Environment, rules: Rules, threshold: float, *, label: str
    ) -> None:
        super().__init__()
        self.judge = Questioner(environment, _INSTRUCTIONS, Opinion, label=label)
        self._environment, self._rules, self._threshold = environment, rules, threshold

    def forward(self, paper: str, answer: Answer) -> Any:
        rows = answer.extraction.rows
        texts = {n: row_text(row, self._rules.profile) for n, row in enumerate(rows)}
        items = {n: text for n, text in texts.items() if text}
        asked = self.judge(paper=paper, items=list(items.values()), sample=answer.sample)
        pages = [page for file in self._environment.papers[paper] for page in file.pages]
        reviewer = Reviewer(pages, self._rules, self._threshold)
        silence = "the critic gave no answer" if asked.fits else "too long for the critic's model"
        reviews = tuple(
            reviewer.review(n, rows[n], opinion.confidence, opinion.quote)
            if opinion
            else Review(row=n, confidence=0, reason=silence)
            for n, opinion in zip(items, asked.answers, strict=True)
        )
        return self._environment.schema.prediction(replace(answer, reviews=reviews))
