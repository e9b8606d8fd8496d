"""What all settings have in common: how a key is declared, and how a bad value is explained."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from chembase.errors import InputError, did_you_mean
from optimizers.settings.texts import with_prompts_saved

UserPath = Annotated[Path, AfterValidator(Path.expanduser)]
WikiSource = Annotated[str, BeforeValidator(lambda value: str(value))]
"""A path or a URL. `Path` would fold the two slashes of a URL into one."""


def setting(default: Any, description: str, **limits: Any) -> Any:
    return Field(default, description=description, **limits)


class Settings(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        protected_namespaces=(),
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @classmethod
    def of(cls, values: dict[str, Any]) -> Self:
        """Validates `values`, with errors in the user's terms."""
        values = with_prompts_saved(values, cls.model_fields)
        for key in sorted(values.keys() - cls.model_fields.keys()):
            raise InputError(
                f"Unknown setting {key}.",
                fix=f"{did_you_mean(key, cls.model_fields)}--help lists the settings.",
            )
        try:
            return cls(**values)
        except ValidationError as error:
            problem = error.errors()[0]
            reason = problem["msg"].removeprefix("Value error, ").rstrip(".")
            if not problem["loc"]:  # A rule over several settings.
                raise InputError(f"{reason}.", fix="--help lists the settings.") from None
            key = str(problem["loc"][0])
            cause = f"{key}= is required."
            if problem["type"] != "missing":
                cause = f"{key}={problem['input']}: {reason}."
            raise InputError(cause, fix=f"{key}: {cls.model_fields[key].description}") from None
