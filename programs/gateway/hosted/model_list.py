"""Finds a model's entries in a litellm config, as litellm's proxy would."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import litellm
from pydantic import BaseModel, ConfigDict, Field, field_validator

from chembase.errors import InputError, did_you_mean
from chembase.files import validated
from programs.gateway.hosted.config import addresses, ignored_keys, read_config, refusal

_FROM_ENVIRONMENT = "os.environ/"
_PROVIDER_VARIABLE = re.compile(r"(\w+)_(API_BASE|BASE_URL|API_KEY|API_VERSION)")
_NUMBER = re.compile(
    r"rpm|tpm|timeout|order|weight|num_ctx|max_(\w+_)?tokens|\w*(_cost_per_|_token_cost)\w*"
)
_FACT = re.compile(
    r"\w*cost\w*|supports_\w+|max_(in|out)put_tokens|base_model|successor_model|deprecation_date|blocked"
)
_FOR_THE_ROUTER = re.compile(
    r"\w*fallback\w*|mock_\w+|(num|max)_retries|retry_\w+|cooldown_time|max_parallel_requests"
    r"|stream_timeout|[io]tpm|[rt]pd|max_budget|budget_duration|tags|tag_regex|cach(e|ing)|weight"
    r"|silent_model|model_list"
)


def is_for_the_router(param: str) -> bool:
    """Whether one of `litellm_params` must stay out of a call. It may bring in another model."""
    return bool(_FOR_THE_ROUTER.fullmatch(param))


class _Section(BaseModel):
    model_config = ConfigDict(protected_namespaces=(), extra="allow")


class Listed(_Section):
    """An entry of `model_list`."""

    model_name: str
    litellm_params: dict[str, Any] = Field(repr=False)
    model_info: dict[str, Any] = {}
    rpm: Any = None
    tpm: Any = None
    """Both are checked with the other numbers, once variables are filled in."""

    @field_validator("litellm_params", "model_info", mode="before")
    @classmethod
    def _has_whole_numbers(cls, section: Any) -> Any:
        """In braces, YAML reads 0,000002 as 0 and a key without a value."""
        for key, value in section.items() if isinstance(section, dict) else ():
            if value is None and str(key)[:1].isdigit():
                raise ValueError("a number has a decimal comma, and needs a point")
        return section

    @field_validator("litellm_params")
    @classmethod
    def _names_a_model(cls, params: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(params.get("model"), str):
            raise ValueError("model is missing")
        return params


class _Alias(_Section):
    model: str


class _RouterSettings(_Section):
    model_group_alias: dict[str, str | _Alias] = {}
    default_litellm_params: dict[str, Any] = {}


class _Credential(_Section):
    credential_name: str
    credential_values: dict[str, Any] = Field(repr=False)


class _File(_Section):
    model_list: list[Listed]
    credential_list: list[_Credential] = []
    environment_variables: dict[str, Any] = Field({}, repr=False)
    router_settings: _RouterSettings = _RouterSettings()
    litellm_settings: dict[str, Any] = {}
    general_settings: dict[str, Any] = Field({}, repr=False)


@dataclass(frozen=True)
class Listing:
    """What a config says about one model."""

    entries: list[Listed]
    variables: dict[str, str] = field(default_factory=dict, repr=False)
    """The file's `environment_variables`. They go before the process's, which stay as they are."""
    ignored: list[str] = field(default_factory=list)
    only_has_own_address: frozenset[str] = frozenset()
    """For a model that is not listed: the providers that the file never reaches directly."""

    @classmethod
    def of(cls, name: str, path: Path | None, *, needs_key: bool = True) -> "Listing":
        """A name of the form provider/model that no file lists stands for itself."""
        return _Reader(path, needs_key).listing(name) if path else cls([_unlisted(name)])

    def variable(self, provider: str, *endings: str) -> str | None:
        """The file's `<PROVIDER>_<ENDING>`."""
        for name, value in self.variables.items():
            match = _PROVIDER_VARIABLE.fullmatch(name)
            if match and _plain(match[1]) == _plain(provider) and match[2] in endings:
                return value
        return None


class _Reader:
    def __init__(self, path: Path, needs_key: bool) -> None:
        self._path, self._needs_key, self._content = path, needs_key, read_config(path)
        fix = "docs/models.example.yaml shows the form."
        self._file = validated(_File, self._content, path, fix=fix)
        self._variables: dict[str, str] = {}
        for name, value in self._file.environment_variables.items():
            if value is not None and (found := self._looked_up(str(value))):
                self._variables[name] = found

    def listing(self, name: str) -> Listing:
        ignored = self._ignored_settings()
        aliases = self._file.router_settings.model_group_alias
        target = aliases.get(name, name)
        if entries := self._matching(target if isinstance(target, str) else target.model):
            entries = [self._resolved(entry, ignored) for entry in self._in_use(entries, ignored)]
            return Listing(entries, self._variables, list(dict.fromkeys(ignored)))
        if "/" not in name or name in aliases:
            known = [*dict.fromkeys(entry.model_name for entry in self._file.model_list), *aliases]
            raise InputError(
                f"{self._path} lists no model called {getattr(target, 'model', target)}.",
                fix=f"{did_you_mean(name, known)}It lists: {', '.join(known)}.",
            )
        own = {_prefix(e) for e in self._file.model_list if self._has_address(e)}
        own -= {_prefix(e) for e in self._file.model_list if not self._has_address(e)}
        return Listing([_unlisted(name)], self._variables, ignored, frozenset(own))

    def _matching(self, name: str) -> list[Listed]:
        """By its own name, else by its model's if the entry has an address, else by a wildcard."""
        entries = self._file.model_list
        found = [entry for entry in entries if entry.model_name == name] or [
            e for e in entries if e.litellm_params["model"] == name and self._has_address(e)
        ]
        if found:
            return found
        patterns = sorted({e.model_name for e in entries if "*" in e.model_name})
        for spelling in (name, _with_provider(name)):
            for pattern in sorted(patterns, key=len, reverse=True):
                if match := re.fullmatch(re.escape(pattern).replace(r"\*", "(.*)"), spelling):
                    return [_expanded(e, match) for e in entries if e.model_name == pattern]
        return []

    def _has_address(self, entry: Listed) -> bool:
        params = self._params(entry)
        return bool(params.get("api_base") or params.get("base_url"))

    def _params(self, entry: Listed) -> dict[str, Any]:
        params = self._file.router_settings.default_litellm_params | entry.litellm_params
        if (name := params.pop("litellm_credential_name", None)) is None:
            return params
        known = {each.credential_name: each for each in self._file.credential_list}
        if name not in known:
            raise InputError(
                f"{self._path}: {entry.model_name} uses the credential {name}, which "
                "credential_list does not hold.",
                fix=f"{did_you_mean(str(name), known)}Add it, with its address and its key.",
            )
        return params | known[name].credential_values

    def _in_use(self, entries: list[Listed], ignored: list[str]) -> list[Listed]:
        """Without those that litellm would keep in reserve, which may be a public provider's."""

        def number(entry: Listed, key: str, default: float) -> float:
            value = entry.litellm_params.get(key)
            return default if value is None else float(self._value(value, key, entry.model_name))

        name = entries[0].model_name
        open_ones = [
            e for e in entries if number(e, "weight", 1) and not e.model_info.get("blocked")
        ]
        if not open_ones:
            raise InputError(f"{self._path}: every entry of {name} is blocked or has no weight.")
        first = min(number(entry, "order", float("inf")) for entry in open_ones)
        chosen = [entry for entry in open_ones if number(entry, "order", float("inf")) == first]
        if len(chosen) < len(entries):
            ignored.append(f"the entries of {name} that are blocked or in reserve")
        return chosen

    def _resolved(self, entry: Listed, ignored: list[str]) -> Listed:
        """With its credential and its variables filled in."""
        name, params = entry.model_name, self._params(entry)
        if "base_url" in params:
            params.setdefault("api_base", params.pop("base_url"))
        for key, value in params.items():
            is_known = key in litellm.types.utils.all_litellm_params or key.startswith("aws_")
            is_stray = isinstance(value, str) and addresses(self._looked_up(value)) and not is_known
            if is_stray or (value and re.search("guardrails|policies|_router_", key)):
                raise refusal(self._path, f"{name}.litellm_params.{key}")
        info = {key: value for key, value in entry.model_info.items() if _FACT.fullmatch(key)}
        others = {key: value for key, value in entry.model_info.items() if key not in info}
        ignored += ignored_keys(
            entry.model_extra or {}, name, self._path, honoured=Listed.model_fields
        )
        ignored += ignored_keys(others, f"{name}.model_info", self._path)
        ignored += [f"{name}.litellm_params.{key}" for key in params if is_for_the_router(key)]
        limits = {key: value for key in ("rpm", "tpm") if (value := getattr(entry, key))}
        return Listed(
            model_name=name,
            litellm_params={k: self._value(v, k, name) for k, v in (limits | params).items()},
            model_info={k: self._value(v, k, name) for k, v in info.items() if v is not None},
        )

    def _value(self, value: Any, key: str, subject: str) -> Any:
        value = self._filled(value, key, subject)
        is_price_list = isinstance(value, dict) and "cost" in key
        if value is None or is_price_list or not _NUMBER.fullmatch(key):
            return value
        if not re.fullmatch(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", str(value)):
            raise InputError(
                f"{self._path}: the {key} of {subject} is {value!r:.40}, which is not a number.",
                fix="Write it with a decimal point and no sign or unit, such as 0.000002 or 2e-6.",
            )
        if isinstance(value, str):
            return int(value) if value.isdigit() else float(value)
        return value

    def _filled(self, value: Any, key: str, subject: str) -> Any:
        if isinstance(value, dict):
            return {name: self._filled(inner, name, subject) for name, inner in value.items()}
        if not isinstance(value, str) or not value.startswith(_FROM_ENVIRONMENT):
            return value
        if (found := self._looked_up(value)) or (key == "api_key" and not self._needs_key):
            return found
        variable = value.removeprefix(_FROM_ENVIRONMENT)
        raise InputError(
            f"{self._path}: {subject} takes its {key} from {variable}, which is not set.",
            fix=f"Set it: export {variable}=...",
        )

    def _looked_up(self, value: str) -> str | None:
        if not value.startswith(_FROM_ENVIRONMENT):
            return value
        variable = value.removeprefix(_FROM_ENVIRONMENT)
        return self._variables.get(variable) or os.environ.get(variable) or None

    def _ignored_settings(self) -> list[str]:
        file, text = self._file, repr(self._content)
        providers = {_plain(getattr(p, "value", p)) for p in litellm.provider_list}
        variables = {
            name: value
            for name, value in self._variables.items()
            if not ((m := _PROVIDER_VARIABLE.fullmatch(name)) and _plain(m[1]) in providers)
            and f"{_FROM_ENVIRONMENT}{name}'" not in text
            and os.environ.get(name) != value
        }
        used = addresses([self._content["model_list"], self._content.get("credential_list")])
        router = file.router_settings.model_extra or {}
        top = [*_File.model_fields, "include"]
        return [
            *ignored_keys(
                file.model_extra or {}, "", self._path, honoured=top, used_addresses=used
            ),
            *ignored_keys(variables, "environment_variables", self._path),
            *ignored_keys(
                router, "router_settings", self._path, honoured=_RouterSettings.model_fields
            ),
            *ignored_keys(file.litellm_settings, "litellm_settings", self._path),
            *ignored_keys(file.general_settings, "general_settings", self._path),
        ]


def _unlisted(name: str) -> Listed:
    return Listed(model_name=name, litellm_params={"model": name})


def _expanded(entry: Listed, match: re.Match[str]) -> Listed:
    """A wildcard entry for the name that it matched."""
    first, *rest = entry.litellm_params["model"].split("*")
    if rest and len(match.groups()) != len(rest):
        model = match.string
    else:
        model = first + "".join(a + b for a, b in zip(match.groups(), rest, strict=False))
    return entry.model_copy(update={"litellm_params": entry.litellm_params | {"model": model}})


def _with_provider(name: str) -> str:
    provider = litellm.model_cost.get(name, {}).get("litellm_provider")
    return f"{provider}/{name}" if provider and "/" not in name else name


def _prefix(entry: Listed) -> str:
    return _with_provider(entry.litellm_params["model"]).partition("/")[0]


def _plain(provider: str) -> str:
    """One spelling for a provider's name in a model and in a variable."""
    return provider.lower().removesuffix("_chat").replace("_", "")
