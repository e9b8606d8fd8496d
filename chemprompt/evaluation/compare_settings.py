"""The keys of `compare`, and the pages and the plan that follow from them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from pydantic import field_validator, model_validator

from chembase.errors import InputError
from chemprompt.evaluation.selection import SelectionSettings
from chemprompt.evaluation.winner import Winner
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.summaries.forecast import forecast_lines
from chemprompt.reports.tables import Heading, counted
from goldsets.gold import Publication
from goldsets.goldset import GoldSet
from metrics.statistics.intervals import MIN_GROUPS
from optimizers.evaluation.setup import load_page, load_seed
from optimizers.records import Forecast
from optimizers.runs.forecast import forecast_answers
from optimizers.settings import ModelSettings, UserPath, setting
from optimizers.settings.models import model_names
from programs.gateway.options import is_packets, with_absolute_folder
from programs.page import Page
from topics.profile import Profile, loose_name

NOTHING_SPENT = "Nothing was spent."


def _optional(description: str, **limits: Any) -> Any:
    """Dumped only when set, so that the account of a comparison of two pages keeps its name."""
    return setting(None, description, exclude_if=lambda value: value is None, **limits)


class CompareSettings(SelectionSettings, ModelSettings):
    """The keys of `compare`."""

    a: UserPath | None = setting(
        None,
        "A prompt page, a run's folder, or a folder of saved extractions. A folder without `b` is "
        "the baseline for `model`.",
    )
    prompt_page: str | None = setting(
        None, "Without `a`: the page of `wiki` with this title, or with `true` the topic's own."
    )
    b: UserPath | None = setting(None, "What is held against `a`. Two folders need no model.")
    other_models: tuple[str, ...] | None = _optional(
        "Models: those held against `model`. `model=A,B,C` sets this to B and C."
    )
    prompt_file: UserPath | None = _optional(
        "Models: the page that they run. By default that of the run `a`, or the generated one."
    )
    margin: float = setting(
        0.03, "Models: a loss in score below this counts as `no_worse`.", ge=0, le=1, exclude=True
    )
    blind: int | None = _optional(
        "Use so many papers without gold, and decide the cells that differ in `review`.",
        ge=MIN_GROUPS,
    )
    run: UserPath | None = _optional(
        "With `blind`: this run's baseline and winner, with its settings, instead of `a` and `b`."
    )
    plan: bool = setting(False, "Print calls, tokens, cost, time and power, and spend nothing.")
    out: UserPath = setting(Path("runs"), "A comparison leaves a folder in `<Topic>/comparisons`.")

    @model_validator(mode="before")
    @classmethod
    def _splits_the_models(cls, values: dict[str, Any]) -> dict[str, Any]:
        names = model_names(values.get("model"))
        others = [*names[1:], *model_names(values.get("other_models"))]
        return values | ({"model": names[0]} if names else {}) | {"other_models": others or None}

    @field_validator("other_models")
    @classmethod
    def _anchors_folders(cls, names: tuple[str, ...] | None) -> tuple[str, ...] | None:
        return names and tuple(map(with_absolute_folder, names))

    @model_validator(mode="after")
    def _is_one_comparison(self) -> Self:
        if len(set(self.model_names)) < len(self.model_names):
            raise ValueError("model= names a model twice")
        if self.other_models and (self.b or self.blind or self.cheap_model):
            raise ValueError("Several models run one page, without b=, blind= or cheap_model=")
        if self.run and (self.a or self.b if self.blind else not self.b):
            raise ValueError("run= goes with blind=, in the place of a= and b=")
        if self.blind and (self.repeats > 1 or self.limit or self.split != "all"):
            raise ValueError("blind= chooses the papers, and takes no repeats=, limit= or split=")
        return self

    @property
    def model_names(self) -> tuple[str, ...]:
        return (self.model, *(self.other_models or ()))

    @property
    def uses_packets(self) -> bool:
        return super().uses_packets or any(map(is_packets, self.model_names))

    @property
    def compares_models(self) -> bool:
        has_baseline = self.a and self.a.is_dir() and "model" in self.model_fields_set
        return bool(self.other_models or (has_baseline and not (self.b or self.blind)))

    @property
    def sides(self) -> tuple[Path | None, Path]:
        """`a` and `b`. The first is None if it is a page of the wiki."""
        if not self.b:
            raise InputError("b= is required.", fix="Give two pages as a= and b=, or model=A,B.")
        if not (self.a or self.prompt_page):
            raise InputError("Either a= or prompt_page= is required.", fix="It names the old page.")
        return self.a, self.b


def two_pages(settings: CompareSettings, profile: Profile) -> list[Page]:
    if settings.run and settings.blind:
        winner = winner_of(settings.run, profile)
        return [Page.read(winner.seed, profile), Page.read(winner.page, profile)]
    a, b = settings.sides
    if (a and a.is_dir()) or b.is_dir():
        raise InputError(
            "blind= compares two pages, and no folder."
            if settings.blind
            else "One of a= and b= is a folder and the other is not.",
            fix="Give two folders, or two pages. A run's page is its prompt.wiki.",
        )
    title = None if a else settings.prompt_page
    return [load_seed(a, title, settings.wiki, profile), load_page(b, profile)]


def winner_of(run: Path, profile: Profile) -> Winner:
    winner = Winner.of(run)
    if loose_name(winner.result.topic) != loose_name(profile.topic):
        raise InputError(f"{run}: this is a run of {winner.result.topic}, not of {profile.topic}.")
    return winner


def planned(
    pages: Sequence[Page],
    papers: Sequence[Publication],
    splits: dict[str, list[str]],
    gold: GoldSet,
    settings: ModelSettings,
) -> Outcome[Forecast]:
    expected = forecast_answers(pages, papers, settings)
    of_models = expected.warnings
    warnings = [*gold.warnings, *of_models]
    expected = expected.model_copy(update={"splits": splits, "warnings": warnings})
    title = f"Plan for {expected.topic}: {counted(len(papers), 'paper')} with {expected.model}"
    cautions = [f"Warning: {warning}" for warning in of_models]
    return Outcome(expected, [Heading(title), *cautions, *forecast_lines(expected)])
