"""A layer is one source's say about a profile. profile.json is a layer written down."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from chembase.errors import InputError, did_you_mean
from chembase.files import read_json, validated
from topics.profile import Column, Mixture, SanityRules, SumRule, loose_name

WIKI, BUILT_IN = "wiki", "built-in"
_FIX = "docs/topics.md describes the keys of profile.json."


@dataclass(frozen=True)
class Layer:
    """What one source says about a profile."""

    source: str
    fields: tuple[str, ...] = ()
    """The topic's columns in order. Empty leaves them to a lower layer."""
    columns: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Attributes of `Column`, by column."""
    settings: dict[str, Any] = field(default_factory=dict)
    """Other attributes of `Profile`."""
    warnings: tuple[str, ...] = ()
    parameters: tuple[str, ...] = ()
    """All that the wiki's row template takes, where the layer knows it."""
    notes: tuple[str, ...] = ()
    """Oddities that change no score, so that only `topic` shows them."""


class _ExpectedUnit(BaseModel):
    unit: str | None = None
    family: str | None = None


class _SanityRules(BaseModel):
    model_config = ConfigDict(extra="forbid")

    non_negative: tuple[str, ...] = Field((), alias="nonNegative")
    positive: tuple[str, ...] = ()
    percentage: tuple[str, ...] = ()
    sum_at_most: tuple[SumRule, ...] = Field((), alias="sumAtMost")


class _ProfileFile(BaseModel):
    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    format_version: int = Field(1, le=1)
    version: str | None = None
    form: str | None = None
    fields: tuple[str, ...] = ()
    molecule_fields: tuple[str, ...] = Field((), alias="moleculeFields")
    expected_units: dict[str, _ExpectedUnit | str] = Field({}, alias="expectedUnits")
    sanity_rules: _SanityRules | None = Field(None, alias="sanityRules")
    required_sections: tuple[str, ...] | None = None
    subject: str | None = None
    row_meaning: str | None = None
    section_notes: dict[str, str] | None = None
    rules: tuple[str, ...] | None = None
    mixtures: tuple[Mixture, ...] | None = None
    columns: dict[str, dict[str, Any]] = {}


_KEYS = [info.alias or name for name, info in _ProfileFile.model_fields.items()]
_SETTINGS = (
    "form", "subject", "row_meaning", "required_sections", "section_notes", "rules", "mixtures",
    "version",
)  # fmt: skip


def read_layer(path: Path, source: str) -> Layer:
    content = read_json(path)
    if isinstance(content, dict):
        spelling = {loose_name(key): key for key in _KEYS}
        # PHP writes an empty object as [].
        content = {
            spelling.get(loose_name(key), key): value
            for key, value in content.items()
            if value is not None and (value != [] or key in _SETTINGS)
        }
    file = validated(_ProfileFile, content, path, fix=_FIX)
    settings = {key: value for key in _SETTINGS if (value := getattr(file, key)) is not None}
    if file.sanity_rules:
        settings["sanity"] = SanityRules(**dict(file.sanity_rules))
    if len(set(file.fields)) < len(file.fields):
        twice = next(name for name in file.fields if file.fields.count(name) > 1)
        raise InputError(f"{path}: fields lists {twice} twice.", fix="Remove one of them.")
    warnings = tuple(
        f"{path}: the key {key} is not known and was ignored. {did_you_mean(key, _KEYS)}".strip()
        for key in file.model_extra or ()
        if not key.startswith("_")
    )
    return Layer(source, file.fields, _column_attributes(file, path), settings, warnings)


def _column_attributes(file: _ProfileFile, path: Path) -> dict[str, dict[str, Any]]:
    columns: dict[str, dict[str, Any]] = {}
    for name, attributes in file.columns.items():
        column = validated(Column, attributes | {"name": name}, Path(f"{path}: {name}"), fix=_FIX)
        columns[name] = {key: getattr(column, key) for key in attributes}
    for name in file.molecule_fields:
        columns.setdefault(name, {}).setdefault("kind", "molecule")
    for name, expected in file.expected_units.items():
        stated = {"unit": expected} if isinstance(expected, str) else dict(expected)
        columns[name] = {key: value for key, value in stated.items() if value} | columns.get(
            name, {}
        )
    return columns
