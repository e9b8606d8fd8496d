"""From the command line and a suite's file to the jobs that they ask for."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, field_validator

from chembase.errors import InputError
from chembase.secrets import masked_keys
from chembase.shell import command
from chemprompt.reports.trackers.tracking import TrackerSettings
from chemprompt.suites.definition import (
    Measure,
    Seeds,
    Suite,
    listed,
    load_suite,
    shipped_suites,
    suite_of_models,
    suite_of_optimizers,
)
from chemprompt.suites.folder import SuiteFolder
from chemprompt.suites.job import SuiteJob
from optimizers.settings import CodeSettings, SearchSettings, UserPath, setting
from optimizers.settings.extensions import CODE_KEYS, require_named
from optimizers.workers.cluster import WorkerSettings, divided
from programs.gateway.options import LOCAL

Names = Annotated[list[str], BeforeValidator(listed)]
_OF_THE_SUITE = {"optimizer", "seed", "out", "folds"}


def _joined(value: Any) -> Any:
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else value


class SuiteSettings(TrackerSettings, WorkerSettings, CodeSettings, SearchSettings):
    """The keys of `ablate`. A key of `run` that is given here overrides that of every arm."""

    takes_several_models = True

    suite: Annotated[str, BeforeValidator(str)] | None = setting(
        None, f"A JSON or YAML file, or one of: {', '.join(shipped_suites())}."
    )
    topic: str | None = setting(None, "Needed unless the suite names one.")  # type: ignore[assignment]
    optimizer: Names | None = setting(  # type: ignore[assignment]
        None, "`a,b,c` is short for a suite with an arm for each of these strategies."
    )
    model: Annotated[str, BeforeValidator(_joined)] = setting(
        LOCAL, "As for `run`. `a,b,c` makes an arm of every arm for each of these models."
    )
    select: Names | None = setting(None, "Run only these arms: `a,b`.")
    seeds: Seeds | None = setting(None, "Run every arm with these random seeds: `0,1,2`.")
    folds: int | None = setting(
        None, "Cross-validate on so many folds, and leave the test papers unseen.", ge=2
    )
    max_usd: float | None = setting(
        None, "Most money paid by the whole suite. Each run gets an equal share.", ge=0
    )
    measure: Measure = setting(
        "extraction", "`selection` scores context selection alone. A suite may set it."
    )
    dry_run: bool = setting(False, "Show the plan and its cost. This needs no data and no key.")
    resume: UserPath | None = setting(
        None, "Go on in this suite folder. Repeating a stopped command does that too."
    )
    figures: bool = setting(True, "Draw the figures and report.html. `report` does it later.")

    @property
    def command_line(self) -> str:
        """A command with these settings, even if they came from Python or from a file."""
        given = {key: value for key, value in self if key in self.model_fields_set}
        words = [
            f"{key}={','.join(map(str, value)) if isinstance(value, list) else value}"
            for key, value in given.items()
        ]
        return command("ablate", *words)

    @field_validator("optimizer", mode="plain")
    @classmethod
    def _is_a_strategy(cls, value: Any) -> Any:
        if value is None:
            return None
        names = listed(value) if type(value) is str else value
        names = names if isinstance(names, list | tuple) else [names]
        return [SearchSettings._is_a_strategy(name) for name in names]


@dataclass(frozen=True)
class SuiteRequest:
    """A suite, with the settings that override those of its arms."""

    suite: Suite
    overrides: dict[str, Any]

    def jobs(self) -> list[SuiteJob]:
        """Checks every arm's settings, and reads no data."""
        slots = self.suite.slots
        shares = divided(self.overrides.get("max_usd"), [1] * len(slots))
        arms = {arm.name: self.suite.values_of(arm) | self.overrides for arm in self.suite.arms}
        jobs = []
        for slot, share in zip(slots, shares, strict=True):
            values = arms[slot.arm] | {"seed": slot.seed}
            if "folds" in values:
                raise InputError(
                    f"The arm {slot.arm}: folds is not a setting of an arm.",
                    fix="Write it beside the suite's name.",
                )
            try:
                settings = SearchSettings.of(values | ({} if share is None else {"max_usd": share}))
            except InputError as error:
                raise InputError(f"The arm {slot.arm}: {error.cause}", fix=error.fix) from None
            values = _absolute(dict(settings) | {"cache": settings.store})
            jobs.append(SuiteJob(slot, values, self.suite.folds, self.suite.measure))
        return jobs


def read_request(settings: SuiteSettings) -> SuiteRequest:
    given = settings.model_fields_set & SearchSettings.model_fields.keys()
    overrides = _absolute({key: getattr(settings, key) for key in sorted(given - _OF_THE_SUITE)})
    optimizers = settings.optimizer or []
    models = overrides.pop("model") if len(listed(overrides.get("model", ""))) > 1 else None
    stored = SuiteFolder(settings.resume).read() if settings.resume else None
    if stored:
        overrides = stored.overrides | overrides
        if models:
            overrides.pop("model", None)
        if masked := masked_keys(overrides):
            raise InputError(
                f"{masked[0]}= held a secret, which was not stored.", fix="Give it again."
            )
    if settings.suite:
        suite = load_suite(settings.suite)
    elif stored and len(optimizers) < 2:
        suite = stored.suite
        if {suite.values_of(arm).get("model") for arm in suite.arms} == set(listed(models or "")):
            models = None  # It has their arms already.
    elif optimizers:
        suite, optimizers = suite_of_optimizers(optimizers), []
    elif models:
        suite = suite_of_models()
    else:
        raise InputError(
            "One of suite=, optimizer=a,b,c and model=a,b,c is required.",
            fix=f"The shipped suites are: {', '.join(shipped_suites())}.",
        )
    if len(optimizers) > 1:
        raise InputError(
            "optimizer=a,b,c is a suite of its own.",
            fix="Leave out suite=, or pick its arms with --select.",
        )
    if optimizers:
        overrides["optimizer"] = optimizers[0]
    if "model" not in overrides:
        suite = suite.with_arms_for_models(models)
    if settings.select:
        suite = suite.selected(settings.select)
    if settings.seeds or "seed" in given:
        suite = suite.with_seeds(settings.seeds or [settings.seed])
    arms = [suite.values_of(arm) | overrides for arm in suite.arms]
    require_named(
        [values.get(key) for values in arms for key in CODE_KEYS],
        [settings.optimizer, settings.metric, settings.allow_code],
        str(settings.suite or settings.resume),
    )
    own = {key: getattr(settings, key) for key in settings.model_fields_set & {"folds", "measure"}}
    return SuiteRequest(suite.model_copy(update=own), overrides)


def _absolute(values: dict[str, Any]) -> dict[str, Any]:
    """A worker has another working directory."""
    if (wiki := values.get("wiki")) and "://" not in wiki:
        values = values | {"wiki": Path(wiki).expanduser()}
    return {k: str(v.absolute()) if isinstance(v, Path) else v for k, v in values.items()}
