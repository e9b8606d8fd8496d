"""The keys of a search: its seed, its strategy and its budget."""

from pathlib import Path
from typing import Any, Self

from pydantic import field_validator, model_validator

from chembase.errors import did_you_mean
from optimizers.settings.base import Settings, UserPath, setting
from optimizers.settings.extensions import Extension, is_code, strategy_names
from optimizers.settings.models import DEFAULT_SEARCH_CALLS, ModelSettings
from optimizers.settings.texts import saved_variants
from programs.gateway.options import is_embedded

AUTO = "auto"
WIDEST_WAVE = 32
"""The most calls that `guideline` waits for together."""


class CodeSettings(Settings):
    """The key with which a user lets a file's `optimizer=` or `metric=` run."""

    allow_code: str | list[str] | None = setting(
        None, "The `FILE.py:NAME,...` that a suite, a config file or a resumed folder may run."
    )


class SearchSettings(ModelSettings):
    prompt_file: UserPath | None = setting(
        None, "The baseline. By default one is generated from the profile."
    )
    prompt_page: str | None = setting(
        None, "Take the baseline from this page of the live wiki whose URL is `wiki`."
    )
    optimizer: str = setting(
        AUTO,
        f"The strategy: {', '.join(strategy_names())}. `auto` is `guideline`, or `factorial` for "
        "the embedded model. Your own is `FILE.py:NAME` or `module:NAME`.",
    )
    metric: str | None = setting(
        None, "Your own objective, as `FILE.py:NAME`: a function from a paper's score to a number."
    )
    search_calls: int | None = setting(
        None,
        f"Most answers for the search, the final test apart. By default {DEFAULT_SEARCH_CALLS}, "
        "or what `max_calls` leaves.",
        ge=4,
    )
    folds: int | None = setting(
        None,
        "Test on every paper: deal them into so many folds, each tested with a page that was made "
        "without it. The page to export is then made from all.",
        ge=2,
    )
    iterations: int | None = setting(
        None,
        "Most rounds of the search. By default 2 for `guideline`, 5 for `reflect`, and "
        "else what the budget allows.",
        ge=1,
    )
    candidates: int = setting(1, "Lines of rewrites that `reflect` grows from the baseline.", ge=1)
    examples: bool = setting(True, "Let the search add worked examples.")
    max_growth: int = setting(
        3000, "Most tokens by which a candidate may exceed the baseline.", ge=0
    )
    proposer_model: str | None = setting(
        None, "The model that writes proposals. By default `model`."
    )
    variants: UserPath | None = setting(
        None,
        "Your own instructions for `guideline`, `factorial` or `optuna`: a file, folder or list.",
    )
    seed: int = setting(
        0, "The random seed of the search. It does not change the split.", ge=0, lt=2**32
    )
    out: UserPath = setting(Path("runs"), "The folder that receives runs.")

    @field_validator("optimizer", mode="plain")
    @classmethod
    def _is_a_strategy(cls, value: Any) -> Any:
        if is_code(value):
            return Extension.of(value)
        if value not in (AUTO, *strategy_names()):
            hint = did_you_mean(str(value), strategy_names())
            raise ValueError(f"there is no such strategy. {hint}".strip())
        return value

    @field_validator("metric", mode="plain")
    @classmethod
    def _is_a_function(cls, value: Any) -> Extension | None:
        return None if value is None else Extension.of(value)

    @field_validator("variants", mode="before")
    @classmethod
    def _may_be_a_list(cls, value: Any) -> Any:
        return saved_variants(value) if isinstance(value, list | tuple) else value

    @model_validator(mode="after")
    def _with_defaults_that_depend_on_others(self) -> Self:
        if self.optimizer == AUTO:
            self.__dict__["optimizer"] = "factorial" if is_embedded(self.model) else "guideline"
        if self.optimizer == "guideline" and "concurrency" not in self.model_fields_set:
            self.__dict__["concurrency"] = WIDEST_WAVE
        return self
