"""One place where a model is served: its address, key, limits and prices."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import litellm

from chembase.errors import InputError, did_you_mean
from chembase.files import read_text
from chembase.secrets import as_identity, remember, secrets_in
from programs.gateway.calls import Tier
from programs.gateway.hosted import facts
from programs.gateway.hosted.model_list import Listed, Listing
from programs.gateway.options import MissingKey, ModelOptions

KEY_FILE = "~/.config/chemwiki/openai.key"
CACHE_READ_PRICE = "cache_read_input_token_cost"
CACHE_WRITE_PRICE = "cache_creation_input_token_cost"
OUTPUT_LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
_PRICES = ("input_cost_per_token", "output_cost_per_token")
_SECRET = re.compile("key|secret|password|credential|header|_token$")
# Of the headers, only those that are named like a secret. The others hold ordinary words.
_SURELY_SECRET = re.compile("(?<!cache_)key|secret|password|credential|token$|auth|cookie", re.I)
# These do not change a reply, so changing them must not empty the store.
_NOT_IDENTITY = frozenset(
    {"timeout", "max_retries", "num_retries", "weight", "organization", "service_tier", "stream"}
)
_FLEX_PROVIDERS = ("openai", "azure", "gemini", "vertex_ai", "litellm_proxy")
_OTHER_CREDENTIALS = {"azure": "AZURE_AD_TOKEN", "anthropic": "ANTHROPIC_AUTH_TOKEN"}


@dataclass(frozen=True)
class Deployment:
    provider: str
    params: dict[str, Any] = field(repr=False)
    """Passed to litellm as they are."""
    info: dict[str, Any]
    """litellm's facts on the model, under those of the user's file. Empty if it has none."""
    own_prices: bool
    rpm: float | None
    tpm: float | None
    tier: Tier = "standard"
    """The one that its direct calls ask for: flex, if that is wanted and the model has it."""
    warnings: tuple[str, ...] = ()

    @property
    def identity(self) -> dict[str, Any]:
        return {
            name: as_identity(value) if isinstance(value, str) else value
            for name, value in self.params.items()
            if not _SECRET.search(name) and name not in _NOT_IDENTITY
        }

    @property
    def secrets(self) -> list[str]:
        """With the value of every header, for a server's error that quotes the request."""
        return list(_secrets(self.params, _SECRET))

    @property
    def model(self) -> str:
        """The model behind it, as far as the user's file tells."""
        return str(self.info.get("base_model") or self.params["model"])

    @property
    def is_known(self) -> bool:
        """Whether the price table has a row for its model."""
        return "litellm_provider" in self.info

    @property
    def is_ollama(self) -> bool:
        return self.provider in ("ollama", "ollama_chat")

    @property
    def is_openai(self) -> bool:
        return self.provider in ("openai", "azure")

    @property
    def is_claude(self) -> bool:
        return self.provider == "anthropic" or "claude" in f"{self.params['model']} {self.model}"

    @property
    def output_limit(self) -> int | None:
        """The one that the user's file sets, under any of its names."""
        return next((int(self.params[n]) for n in OUTPUT_LIMITS if self.params.get(n)), None)


def find_deployments(options: ModelOptions) -> list[Deployment]:
    listing = Listing.of(options.name, options.model_list, needs_key=options.needs_key)
    main = Listing.of(options.api_base_of or options.name, options.model_list, needs_key=False)
    # Another provider's key must not go to the address that was given for the main model.
    addressed = set(map(_provider, main.entries))
    return [
        _deployment(
            entry, listing, options.api_base if _provider(entry) in addressed else None, options
        )
        for entry in listing.entries
    ]


def _provider(entry: Listed) -> str:
    model, named = entry.litellm_params["model"], entry.litellm_params.get("custom_llm_provider")
    try:
        return str(litellm.get_llm_provider(model, named)[1])
    except litellm.BadRequestError:
        raise InputError(
            f"The provider of the model {model} is not known.",
            fix="Write it as provider/name, such as openai/gpt-6.1-sol or ollama_chat/qwen3. "
            "model=local needs no provider. See docs/providers.md.",
        ) from None


def _deployment(
    entry: Listed, listing: Listing, api_base: str | None, options: ModelOptions
) -> Deployment:
    params, provider = dict(entry.litellm_params), _provider(entry)
    # Made explicit, so that the store tells one server's replies from another's.
    if base := _address(params, provider, api_base, listing):
        params["api_base"] = base
    for name in ("api_key", "api_version"):
        if not params.get(name) and (value := listing.variable(provider, name.upper())):
            params[name] = value
    params |= _credentials(params, provider) if options.needs_key else {}
    remember(_secrets(params, _SURELY_SECRET))
    rpm, tpm = params.pop("rpm", None), params.pop("tpm", None)
    prices = (*_PRICES, CACHE_READ_PRICE, CACHE_WRITE_PRICE)
    own = {name: params.pop(name) for name in prices if name in params}
    own |= {n: v for n, v in params.items() if n == "base_model" or "_cost" in n} | entry.model_info
    known, warnings = _known_facts(params["model"], provider, own)
    wants_flex = "flex" in (options.service_tier, params.get("service_tier"))
    # A model that the table does not know is taken at the user's word.
    has_flex = provider in _FLEX_PROVIDERS and (not known or f"{_PRICES[0]}_flex" in known | own)
    tier: Tier = "flex" if wants_flex and has_flex else "standard"
    if options.tier == "flex" and not has_flex:
        warnings.append(f"{options.name} has no flex tier, and costs its standard price.")
    if options.api_base and not base:
        warnings.append(
            f"api_base= is only for the provider of {options.api_base_of}, so requests to "
            f"{options.name} go to its public provider."
        )
    if listing.ignored:
        warnings.append(f"{options.model_list}: ignored are {', '.join(listing.ignored)}.")
    if _PRICES[0] in own:  # The list prices of other tiers and of the cache are not the user's.
        known = {n: value for n, value in known.items() if "cost" not in n or n == _PRICES[1]}
    return Deployment(
        provider, params, known | own, _PRICES[0] in own, rpm, tpm, tier, tuple(warnings)
    )


def _address(
    params: dict[str, Any], provider: str, api_base: str | None, listing: Listing
) -> str | None:
    """None stands for the provider's public one."""
    model, endings = params["model"], ("BASE_URL", "API_BASE")
    names = (f"{provider.upper().removesuffix('_CHAT')}_{ending}" for ending in endings)
    given = (params.get("api_base"), api_base, listing.variable(provider, *endings))
    if base := next(filter(None, (*given, *map(os.getenv, names))), None):
        if not re.match(r"https?://\S+$", str(base)):
            # It is not quoted: without a scheme, a password in it cannot be told.
            raise InputError(
                f"The api_base of {model} is not a URL.", fix="Start it with http:// or https://."
            )
        return str(base)
    if provider in ("azure", "hosted_vllm", "litellm_proxy"):
        raise InputError(f"{model} has no address.", fix="Give the server's URL as api_base=.")
    if provider in listing.only_has_own_address:
        raise InputError(
            f"{model} is not in the models= file, and so would go to the public provider. The "
            f"file gives all its {provider} models another address.",
            fix="Name one of its entries, or add this model to it.",
        )
    return None


def _known_facts(
    model: str, provider: str, own: dict[str, Any]
) -> tuple[dict[str, Any], list[str]]:
    """The table's row for the model, and any doubt that it is the right one."""
    if base := own.get("base_model"):
        known = facts.borrowed_facts(str(base), provider)
        guess = "" if known else did_you_mean(str(base), facts.known_names())
        return known, [] if known else [f"The base_model {base} is not known. {guess}".strip()]
    known = facts.known_facts(model, provider)
    if known and provider in ("azure", "litellm_proxy") and _PRICES[0] not in own:
        return known, [
            f"{model} is priced by its name, which its administrator chose. If another model "
            "serves it, name that as base_model in a models= file."
        ]
    return known, []


def _secrets(value: object, names: re.Pattern[str], is_secret: bool = False) -> Iterator[str]:
    """The texts under one of `names`, at any depth, and what URLs hold."""
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _secrets(inner, names, is_secret or bool(names.search(str(name))))
    elif isinstance(value, list):
        for inner in value:
            yield from _secrets(inner, names, is_secret)
    elif isinstance(value, str):
        yield from secrets_in(value)
        if is_secret:
            yield from (value, re.sub(r"^(Bearer|Basic|Token) ", "", value))


def _credentials(params: dict[str, Any], provider: str) -> dict[str, str]:
    has_its_own = any(_SECRET.search(name) for name in params)
    if has_its_own or os.getenv(_OTHER_CREDENTIALS.get(provider, "")):
        return {}
    if provider == "openai":
        key = os.getenv("OPENAI_API_KEY", "").strip()
        with suppress(InputError):
            key = key or read_text(Path(KEY_FILE).expanduser()).strip()
        if key:
            return {"api_key": key}
        raise MissingKey(
            f"There is no key for {params['model']}.",
            fix=f"Set OPENAI_API_KEY, or save the key in {KEY_FILE}. For a server that needs no "
            "key, write the model as hosted_vllm/<name>. model=local needs neither.",
        )
    missing = litellm.validate_environment(f"{provider}/any")["missing_keys"]
    wanted = [name for name in missing if name.endswith("_API_KEY")]
    if wanted and not any(map(os.getenv, wanted)):
        raise MissingKey(
            f"There is no key for {params['model']}.",
            fix=f"Set {' or '.join(wanted)}. model=local needs no key.",
        )
    return {}
