"""What the price table inside litellm knows of a model: prices, limits, and its retirement."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import litellm

# A copy, since litellm adds rows as it goes. Its own look-up asks some providers over the network.
_TABLE: dict[str, dict[str, Any]] = dict(litellm.model_cost)
# Their rows are bare names. Azure shares OpenAI's.
_OF_BARE_ROWS = ("openai", "azure", "anthropic", "bedrock", "vertex_ai")
_RESELLERS = ("litellm_proxy", "openrouter")
_BEDROCK_ROUTE = re.compile(r"^(converse|invoke)/")
_NOTICE = timedelta(days=180)


def known_facts(model: str, provider: str) -> dict[str, Any]:
    """The row of a model at a provider, or at its maker if the provider resells it. Else empty."""
    bare = _BEDROCK_ROUTE.sub("", model.removeprefix(f"{provider}/"))
    facts = _row(f"{provider}/{bare}")
    if not facts and provider in _OF_BARE_ROWS:
        facts = _row(bare)
        is_its_own = facts.get("litellm_provider", "").startswith(provider)
        facts = facts if is_its_own or provider in ("openai", "azure") else {}
    if not facts and provider in _RESELLERS:
        name = bare.rpartition("/")[2]
        names = (bare, name, f"gemini/{name}", name.replace(".", "-"))
        facts = next(filter(None, map(_row, names)), {})
    return facts


def borrowed_facts(base_model: str, provider: str) -> dict[str, Any]:
    """The row of a `base_model`, which may name another provider's model."""
    maker, _, name = base_model.partition("/")
    of_maker = known_facts(name, maker) if name else {}
    return of_maker or known_facts(base_model, provider) or _row(base_model)


def known_names() -> list[str]:
    return list(_TABLE)


def _row(name: str) -> dict[str, Any]:
    return {key: value for key, value in _TABLE.get(name, {}).items() if value is not None}


@dataclass(frozen=True)
class Retirement:
    """The day on which a provider stops serving a model."""

    day: date
    is_past: bool
    successor: str | None
    """As `model=` takes it."""

    def warning(self, model: str) -> str:
        successor = f" Its successor is {self.successor}." if self.successor else ""
        return f"{model} {'was' if self.is_past else 'will be'} retired on {self.day}.{successor}"


def retirement(facts: dict[str, Any], today: date | None = None) -> Retirement | None:
    """None unless it is past or within half a year."""
    today = today or date.today()
    if (day := _last_day(facts)) is None or day > today + _NOTICE:
        return None
    name, seen = facts.get("successor_model"), set()
    # A successor may have been retired in its turn.
    while name and name not in seen and (_last_day(_row(name)) or date.max) <= today:
        seen.add(name)
        name = _row(name).get("successor_model")
    provider = str((_row(name or "") or facts).get("litellm_provider", ""))
    if name and "/" not in name and provider:
        name = f"{next((p for p in _OF_BARE_ROWS if provider.startswith(p)), provider)}/{name}"
    return Retirement(day, day <= today, name)


def _last_day(facts: dict[str, Any]) -> date | None:
    try:
        return date.fromisoformat(str(facts.get("deprecation_date")))
    except ValueError:
        return None
