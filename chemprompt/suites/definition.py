"""A suite's file, and the runs that it stands for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    model_validator,
)

from chembase.errors import InputError, did_you_mean
from chembase.files import read_json, read_yaml, validated
from optimizers.settings.extensions import CODE_KEYS, Extension

SUITE_VERSION = 1
SHIPPED = Path(__file__).with_name("shipped")

# A relative path under one of these keys is first looked for beside the suite's file.
_PATH_KEYS = ("prompt_file", "variants", "models", "molecules", "data", "wiki")
_OF_THE_SUITE = {
    "seed": "Write seeds: [...] beside the name.",
    "out": "Give it on the command line.",
}
_NAME = r"\w[\w.+-]{0,79}"


def _name(text: str) -> str:
    if not re.fullmatch(_NAME, text):
        raise ValueError("it names files, so it takes up to 80 letters, digits and . _ + -")
    return text


def _settings(values: dict[str, Any]) -> dict[str, Any]:
    keys = [key.strip().replace("-", "_").lower() for key in values]
    if twice := [key for key in keys if keys.count(key) > 1]:
        raise ValueError(f"{twice[0]} is given twice")
    values = dict(zip(keys, values.values(), strict=True))
    for key in values.keys() & _OF_THE_SUITE.keys():
        raise ValueError(f"{key} is not a setting of an arm. {_OF_THE_SUITE[key].rstrip('.')}")
    return values


def listed(value: Any) -> Any:
    """`a,b,c` or a single value as a list."""
    if isinstance(value, str):
        return [word.strip() for word in value.split(",") if word.strip()]
    return [value] if isinstance(value, int) else value


Measure = Literal["extraction", "selection"]
"""`selection` calls no model, and scores what context selection keeps of the gold."""
Name = Annotated[str, AfterValidator(_name)]
Values = Annotated[dict[str, Any], BeforeValidator(lambda v: v or {}), AfterValidator(_settings)]
Seeds = Annotated[
    list[Annotated[int, Field(ge=0, lt=2**32)]],
    BeforeValidator(listed),
    AfterValidator(lambda seeds: list(dict.fromkeys(seeds))),
    Field(min_length=1),
]


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class Arm(_Strict):
    """One of the configurations that a suite compares."""

    name: Name
    settings: Values = {}
    seeds: Seeds | None = None
    """By default the suite's."""


class Suite(_Strict):
    """A suite's file: its arms, their seeds and the settings that they share."""

    version: int
    name: Name
    description: str = ""
    settings: Values = {}
    """What all arms share."""
    measure: Measure = "extraction"
    seeds: Seeds = [0]
    folds: int | None = Field(default=None, ge=2)
    arms: list[Arm] = Field(min_length=1)
    """The others are held against the first."""

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        names = [arm.name.casefold() for arm in self.arms]
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two arms are named {twice[0]}")
        return self

    def selected(self, names: Sequence[str]) -> "Suite":
        known = [arm.name for arm in self.arms]
        for name in names:
            if name not in known:
                raise InputError(
                    f"The suite {self.name} has no arm {name}.",
                    fix=f"{did_you_mean(name, known)}Its arms are: {', '.join(known)}.",
                )
        return self.model_copy(update={"arms": [arm for arm in self.arms if arm.name in names]})

    def with_seeds(self, seeds: list[int]) -> "Suite":
        arms = [arm.model_copy(update={"seeds": None}) for arm in self.arms]
        return self.model_copy(update={"seeds": seeds, "arms": arms})

    def with_arms_for_models(self, given: str | None) -> "Suite":
        """An arm whose `model` lists several becomes an arm for each. `given` overrides theirs."""
        arms: list[Arm] = []
        for arm in self.arms:
            models = list(dict.fromkeys(listed(given or self.values_of(arm).get("model")) or ()))
            if len(models) < 2:
                arms.append(arm)
                continue
            for model in models:
                name = _as_name(model.rstrip("/").rpartition("/")[2]) or "model"
                name = _unused(name if len(self.arms) == 1 else f"{arm.name}-{name}"[:70], arms)
                settings = arm.settings | {"model": model}
                arms.append(arm.model_copy(update={"name": name, "settings": settings}))
        return self.model_copy(update={"arms": arms})

    def values_of(self, arm: Arm) -> dict[str, Any]:
        """An arm's `null` takes back a shared setting."""
        return {k: v for k, v in (self.settings | arm.settings).items() if v is not None}

    @property
    def slots(self) -> list["Slot"]:
        """Every arm gets its first run before any gets its second."""
        ranked = [
            (rank, fold or 0, place, Slot(arm.name, seed, fold))
            for place, arm in enumerate(self.arms)
            for rank, seed in enumerate(arm.seeds or self.seeds)
            for fold in (range(1, self.folds + 1) if self.folds else [None])
        ]
        return [each[-1] for each in sorted(ranked, key=lambda each: each[:3])]


@dataclass(frozen=True)
class Slot:
    """One run of a suite."""

    arm: str
    seed: int
    fold: int | None
    """From 1."""

    def __str__(self) -> str:
        return f"{self.arm}, seed {self.seed}" + (f", fold {self.fold}" if self.fold else "")


def shipped_suites() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.yaml"))


def load_suite(source: str) -> Suite:
    """`source` is a file, or the name of a shipped suite."""
    path = SHIPPED / f"{source}.yaml" if source in shipped_suites() else Path(source).expanduser()
    if not path.is_file():
        raise InputError(
            f"suite={source} is neither a file nor a shipped suite.",
            fix=f"{did_you_mean(source, shipped_suites())}"
            f"The shipped ones are: {', '.join(shipped_suites())}.",
        )
    content = read_json(path) if path.suffix.lower() == ".json" else read_yaml(path)
    if isinstance(content, dict):
        version = content.get("version")
        if isinstance(version, int) and version > SUITE_VERSION:
            raise InputError(f"{path}: written for a newer chemprompt.", fix="Upgrade to run it.")
        content = {key: value for key, value in content.items() if value is not None}
        content = {"name": _as_name(path.stem)} | content
    suite = validated(Suite, content, path, fix="docs/experiments.md describes a suite's file.")
    arms = [
        arm.model_copy(update={"settings": _located(arm.settings, path.parent)})
        for arm in suite.arms
    ]
    shared = _located(suite.settings, path.parent)
    return suite.model_copy(update={"settings": shared, "arms": arms})


def suite_of_optimizers(names: Sequence[str]) -> Suite:
    """What `optimizer=a,b,c` is short for."""
    arms: list[Arm] = []
    # Two objects may go by one name.
    for each in {
        id(n) if isinstance(n, Extension) and n.is_object else n: n for n in names
    }.values():
        name = each.short_name if isinstance(each, Extension) else each
        arms.append(Arm(name=_unused(name, arms), settings={"optimizer": each}))
    return Suite(version=SUITE_VERSION, name="-".join(arm.name for arm in arms)[:80], arms=arms)


def suite_of_models() -> Suite:
    """The one arm that `model=a,b,c` makes an arm for each model of."""
    return Suite(version=SUITE_VERSION, name="models", arms=[Arm(name="models")])


def _as_name(text: str) -> str:
    return re.sub(r"[^\w.+-]", "_", text).lstrip(".+-")[:80]


def _unused(name: str, arms: Sequence[Arm]) -> str:
    taken = any(arm.name.casefold() == name.casefold() for arm in arms)
    return f"{name}-{len(arms) + 1}" if taken else name


def _located(values: dict[str, Any], folder: Path) -> dict[str, Any]:
    beside = {key: folder / values[key] for key in _PATH_KEYS if isinstance(values.get(key), str)}
    found = {key: str(path.absolute()) for key, path in beside.items() if path.exists()}
    for key in CODE_KEYS:
        file, _, name = str(values.get(key)).rpartition(":")
        if file.endswith(".py") and (folder / file).exists():
            found[key] = f"{(folder / file).absolute()}:{name}"
    return values | found
