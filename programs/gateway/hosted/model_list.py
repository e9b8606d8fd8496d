"""Reads litellm's `model_list` YAML."""

import os
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, field_validator

from chembase.errors import InputError, did_you_mean
from chembase.files import read_yaml, validated

_FROM_ENVIRONMENT = "os.environ/"


class Listed(BaseModel):
    model_config = ConfigDict(protected_namespaces=())

    model_name: str
    litellm_params: dict[str, Any] = Field(repr=False)
    model_info: dict[str, Any] = {}
    rpm: float | None = None
    tpm: float | None = None

    @field_validator("litellm_params")
    @classmethod
    def _names_a_model(cls, params: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(params.get("model"), str):
            raise ValueError("model is missing")
        return params


class _RouterSettings(BaseModel):
    model_config = ConfigDict(protected_namespaces=())

    model_group_alias: dict[str, str] = {}


class _File(BaseModel):
    model_config = ConfigDict(protected_namespaces=())

    model_list: list[Listed]
    router_settings: _RouterSettings = _RouterSettings()


def listed_deployments(path: Path, name: str) -> list[Listed]:
    """The entries called `name`, with their environment variables filled in.

    Empty for a name of the form provider/model that the file does not list.
    """
    file = validated(_File, read_yaml(path), path, fix="docs/models.example.yaml shows the form.")
    aliases = file.router_settings.model_group_alias
    entries = [entry for entry in file.model_list if entry.model_name == aliases.get(name, name)]
    if not entries and "/" not in name:
        known = [*dict.fromkeys(entry.model_name for entry in file.model_list), *aliases]
        raise InputError(
            f"{path} lists no model called {name}.",
            fix=f"{did_you_mean(name, known)}It lists: {', '.join(known)}.",
        )
    for entry in entries:
        for key, value in entry.litellm_params.items():
            entry.litellm_params[key] = _filled(value, key, f"{path}: {name}")
    return entries


def _filled(value: Any, key: str, subject: str) -> Any:
    if isinstance(value, dict) and "header" in key:
        return {name: _filled(inner, name, subject) for name, inner in value.items()}
    if not isinstance(value, str) or not value.startswith(_FROM_ENVIRONMENT):
        return value
    variable = value.removeprefix(_FROM_ENVIRONMENT)
    if not os.environ.get(variable):
        raise InputError(
            f"{subject} takes its {key} from {variable}, which is not set.",
            fix=f"Set it: export {variable}=...",
        )
    return os.environ[variable]
