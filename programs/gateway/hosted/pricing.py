"""What a call to a hosted model costs: beforehand at the most, and afterwards by its usage."""

import re
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import TYPE_CHECKING

from programs.gateway.calls import Call, PageImage, Pdf, Quote, Reply, characters
from programs.gateway.hosted.deployment import Deployment

if TYPE_CHECKING:
    from programs.gateway.hosted.protocols import Received

STANDARD, FLEX, BATCH = "standard", "flex", "batch"
_SUFFIXES = {FLEX: "_flex", BATCH: "_batches", "priority": "_priority"}
_INPUT, _OUTPUT = "input_cost_per_token", "output_cost_per_token"
_CACHE_READ, _CACHE_WRITE = "cache_read_input_token_cost", "cache_creation_input_token_cost"
# Papers have 3.1 to 3.5 characters a token, and tables of numbers as few as two.
_CHARS_A_TOKEN, _FEWEST_CHARS_A_TOKEN = 3.3, 2
_CLAUDE_VERSION = re.compile(r"claude-(?:[a-z]+-)?(\d+)(?:[-.](\d)(?!\d))?")


@dataclass(frozen=True)
class Prices:
    """Dollars for one token of each kind."""

    input: float
    output: float
    cache_read: float
    cache_write: float

    def of(self, usage: "Received | Reply") -> float:
        fresh = usage.input_tokens - usage.cached_tokens - usage.cache_writes
        return (
            max(fresh, 0) * self.input
            + usage.cached_tokens * self.cache_read
            + usage.cache_writes * self.cache_write
            + usage.output_tokens * self.output
        )


@dataclass(frozen=True)
class TokenRates:
    """How many tokens a model makes of text and of page images."""

    chars_a_token: float
    tokens_a_page: int


def prices(deployment: Deployment, tier: str | None = None, input_tokens: int = 0) -> Prices | None:
    """In a request of that length. A tier with no price of its own has the standard one."""
    info, suffix = deployment.info, _SUFFIXES.get(tier or STANDARD, "")

    def price(name: str) -> float | None:
        keys = (key for key in info if key.startswith(name) and key.endswith("k_tokens"))
        steps = (re.fullmatch(rf"{name}_above_(\d+)k_tokens", key) for key in keys)
        passed = [int(step[1]) for step in steps if step and int(step[1]) * 1000 < input_tokens]
        name += f"_above_{max(passed)}k_tokens" if passed else ""
        found = info.get(name + suffix, info.get(name))
        return None if found is None else float(found)

    fresh, output, read, write = map(price, (_INPUT, _OUTPUT, _CACHE_READ, _CACHE_WRITE))
    if fresh is None or output is None:
        return None
    return Prices(fresh, output, fresh if read is None else read, write or fresh)


def dearest_prices(
    deployments: Sequence[Deployment], tier: str | None = None, input_tokens: int = 0
) -> Prices | None:
    """None if the price of one of them is not known."""
    each = [prices(deployment, tier, input_tokens) for deployment in deployments]
    if None in each:
        return None
    return Prices(*map(max, zip(*(astuple(found) for found in each if found), strict=True)))


def has_tier(deployment: Deployment, tier: str) -> bool:
    """Whether the price table lists this tier for the model."""
    return _INPUT + _SUFFIXES.get(tier, "") in deployment.info


def cost(received: "Received", deployment: Deployment, tier: str | None = None) -> float | None:
    """By its token counts, at the tier that served it."""
    price = prices(deployment, tier, received.input_tokens)
    return None if price is None else price.of(received)


def token_rates(deployment: Deployment) -> TokenRates:
    name = str(deployment.info.get("base_model") or deployment.params["model"])
    if "claude" in name:
        version = _CLAUDE_VERSION.search(name)
        if version and (int(version[1]), int(version[2] or 0)) < (4, 7):
            return TokenRates(_CHARS_A_TOKEN, 1600)
        return TokenRates(_CHARS_A_TOKEN / 1.3, 4784)  # Its tokenizer counts 30% more.
    return TokenRates(_CHARS_A_TOKEN, 560 if "gemini" in name else 2500)


def expected_tokens(call: Call, deployment: Deployment) -> int:
    """The input that the provider is likely to count, page images included."""
    rates = token_rates(deployment)
    return int(characters(call) / rates.chars_a_token) + _pages(call) * rates.tokens_a_page


def quote(
    call: Call,
    deployments: Sequence[Deployment],
    tier: str | None = None,
    *,
    max_tokens: int | None = None,
    thinking: int = 0,
) -> Quote | None:
    """The most that a call can cost. `thinking` is what the model sets aside of its output."""
    rates = [token_rates(deployment) for deployment in deployments]
    density = _CHARS_A_TOKEN / min(each.chars_a_token for each in rates)
    tokens = int(characters(call) / _FEWEST_CHARS_A_TOKEN * density)
    tokens += _pages(call) * max(each.tokens_a_page for each in rates)
    if (price := dearest_prices(deployments, tier, tokens)) is None:
        return None
    limits = [max_tokens or d.output_limit or d.info.get("max_output_tokens") for d in deployments]
    return Quote(
        input_usd=tokens * max(price.input, price.cache_write),
        usd_per_output_token=price.output,
        max_output_tokens=max(filter(None, limits)) if all(limits) else None,
        least_output_tokens=thinking + 1,
    )


def _pages(call: Call) -> int:
    return sum(
        len(part.paper.pages) if isinstance(part, Pdf) else isinstance(part, PageImage)
        for message in call.messages
        for part in message.parts
    )
