"""What a comparison of models finds."""

from typing import Literal

from pydantic import Field

from metrics.scoring.changes import Move
from metrics.scoring.summary import Summary
from metrics.statistics.intervals import Interval
from optimizers.records import Forecast, Record, Spend

ModelVerdict = Literal["better", "worse", "no_worse", "undecided"]


class ComparedModel(Record):
    """One model's results, and how they stand to the first one's."""

    name: str
    answered_by: list[str]
    """The models that really answered, as the provider names them. Empty if it does not."""
    f1: float
    stored_f1: float | None
    """None without a wiki schema."""
    quality_interval: Interval
    """Of the stored F1 where there is one, and otherwise of F1."""
    usd_per_paper: float | None
    """What its replies cost when they were bought."""
    seconds_per_paper: float | None
    """The median. None if it is not known, as for packets, batches and saved files."""
    verdict: ModelVerdict | None = None
    """None for the first."""
    difference: float | None = None
    """In the objective, which the verdict is about."""
    interval: Interval | None = None
    """Those of all the models hold together at 95%. None if there are too few DOIs for that."""
    final: bool = True
    """False while it or the first model lacks a paper that the other could answer."""
    unscored: dict[str, str] = {}
    summary: Summary
    columns: list[Move] = []
    publications: list[Move] = []
    """Both with the largest loss first."""

    @property
    def quality(self) -> float:
        return self.f1 if self.stored_f1 is None else self.stored_f1


class ModelComparison(Spend):
    """The result of `compare model=A,B`, and models.json. Add fields with defaults."""

    main_table = "models"

    format_version: int = Field(default=1, le=1)
    topic: str
    page: str
    """The id of the page that the models ran."""
    models: list[ComparedModel]
    margin: float
    publications: list[str]
    """Those that every model answered. All figures are on these."""
    dois: int
    unscored: dict[str, str]
    final: bool
    warnings: list[str]
    folder: str
    figures: list[str]


class ModelsPlan(Record):
    """What a comparison of models would spend."""

    main_table = "models"

    models: list[Forecast]
    calls: int
    usd: float | None
    """None if a price is not known."""
