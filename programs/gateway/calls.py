"""What passes through the gateway, and what a backend must offer."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, runtime_checkable

from pydantic import Field, field_validator

from chembase.errors import ProviderError
from chembase.files import file_fingerprint, fingerprint
from chembase.frozen import Frozen
from goldsets.papers import Paper
from topics.profile import Profile

PROPOSER = "proposer"
EMBEDDING = "embedding"
CHARS_A_TOKEN = 4
# A chat template may open the tag itself, so that the model only closes it.
_REASONING = re.compile(r".*</think(?:ing)?>\s*|\s*<think(?:ing)?>.*", re.S)
Tier = Literal["standard", "flex", "batch"]
"""How a reply is bought. It sets the price and the wait, and is no part of a reply's key."""


@dataclass(frozen=True)
class Pdf:
    """A paper that is sent as a file."""

    paper: Paper


@dataclass(frozen=True)
class PageImage:
    paper: Paper
    page: int


Pause = Callable[[float], None]
"""Waits for so many seconds, or raises if the run ends meanwhile."""
Part = str | Pdf | PageImage


@dataclass(frozen=True)
class Message:
    role: str
    parts: tuple[Part, ...]

    @property
    def text(self) -> str:
        return "\n\n".join(part for part in self.parts if isinstance(part, str))


@dataclass(frozen=True)
class Label:
    """What a call is for. It goes to the ledger, and is no part of the request."""

    candidate: str = PROPOSER
    publication: str | None = None


@dataclass(frozen=True)
class Call:
    """One request to a model."""

    messages: tuple[Message, ...]
    sample: int = 0
    series: str = ""
    """Calls that differ only in these two are separate draws."""
    schema: dict[str, Any] | None = None
    table_of: Profile | None = None
    """The profile that the reply should follow, for a backend that can constrain its decoding."""
    temperature: float | None = None
    label: Label = field(default_factory=Label)
    embeds: bool = False
    """Whether it asks for vectors. Those cost money, but are not counted as calls."""

    def key(self, endpoint: object) -> str:
        messages = [
            [m.role, [p if isinstance(p, str) else _digest(p) for p in m.parts]]
            for m in self.messages
        ]
        return fingerprint(
            [endpoint, messages, self.schema, self.temperature, self.series, self.sample]
        )

    @property
    def prefix_key(self) -> str:
        """The same for calls that open alike: with one paper, or with one system part."""
        first = self.messages[0].parts[0]
        return fingerprint(first if isinstance(first, str) else first.paper.path.name)[:32]


def _digest(part: Pdf | PageImage) -> dict[str, object]:
    page = {"page": part.page} if isinstance(part, PageImage) else {}
    return {"pdf": file_fingerprint(part.paper.path), **page}


def characters(call: Call) -> int:
    parts = [p for message in call.messages for p in message.parts if not isinstance(p, PageImage)]
    return sum(len(part if isinstance(part, str) else part.paper.text) for part in parts)


def estimated_tokens(call: Call) -> int:
    """Providers' tokenizers differ, and most cannot be run here."""
    return characters(call) // CHARS_A_TOKEN


class Reply(Frozen):
    """What a model answered, and what that took."""

    text: str
    ending: Literal["stop", "length", "refusal"] = "stop"
    input_tokens: int
    output_tokens: int
    cached_tokens: int = 0
    """Those of the input tokens that the provider read from its prompt cache."""
    cache_writes: int = 0
    """Those of the input tokens that the provider wrote to its prompt cache."""
    reasoning_tokens: int = 0
    """Those of the output tokens that went into hidden reasoning."""
    usage_estimated: bool = False
    """Whether the provider gave no token counts."""
    usd: float | None = None
    """What the reply cost when it was bought. None if the price is not known."""
    tier: Tier = "standard"
    model: str | None = None
    """The model that answered, as the provider names it. It may not be the one asked for."""
    seconds: float | None = None
    """How long the model took. None if that is not known, as for a batch."""

    @field_validator("text")
    @classmethod
    def _is_without_reasoning(cls, text: str) -> str:
        """A draft of the table in it must not be read as the answer."""
        reasoning = _REASONING.match(text)
        return text[reasoning.end() :] if reasoning else text


class Delivery(Frozen):
    """How a paper and a page reach a model. The wiki's way is `responses` with the PDF."""

    api: Literal["responses", "chat", "embedded"]
    pdf: bool
    images: bool = False
    paper_first: bool = Field(default=False, exclude_if=lambda first: not first)
    """Whether a chat request has the wiki's order, so that a changed page finds a cached paper."""
    most_pdf_mb: int | None = Field(default=None, exclude=True)
    most_pdf_pages: int | None = Field(default=None, exclude=True)
    """The provider's limits on the PDFs of one request together."""

    @property
    def paper_leads(self) -> bool:
        return self.api == "responses" or self.paper_first

    def in_order(self, user: Message, instructions: str) -> tuple[Message, ...]:
        """The messages of a request whose `user` message opens with the paper."""
        if not instructions and self.api != "responses":
            return (user,)
        if self.paper_leads:
            return user, Message("developer", (instructions,))
        return Message("system", (instructions,)), user


@dataclass(frozen=True)
class Quote:
    """The most that a call can cost."""

    input_usd: float
    usd_per_output_token: float
    max_output_tokens: int | None
    least_output_tokens: int = 0
    """A lower cap on the output would be refused, or would change how the model reasons."""


class FailedCall(ProviderError):
    """A call that brought no reply."""

    usd = 0.0
    """What the provider billed for it all the same, or may have billed after a timeout."""


class TransientFailure(FailedCall):
    """A failure that is worth another attempt."""

    def __init__(
        self, cause: str, retry_after: float | None = None, *, overrun: bool = False
    ) -> None:
        super().__init__(cause)
        self.retry_after = retry_after
        self.overrun = overrun
        """Whether it is a rate limit or a timeout, which fewer calls at once may avoid."""
        self.uses_a_retry = True


class TimedOut(TransientFailure):
    """No reply came within the timeout."""


class NoCapacity(TransientFailure):
    """The flex tier is full. That is usual and not billed, so it is waited out at length."""


class Rejected(FailedCall):
    """The provider refused this one request. It may well take others."""


class Filtered(Rejected):
    """The provider's content filter blocked the paper or the reply, whatever the HTTP status."""


class Halt(BaseException):
    """Carries a failure out through DSPy, which scores an `Exception` as zero and goes on."""

    def __init__(self, cause: Exception) -> None:
        super().__init__(cause)
        self.cause = cause


def cause_of(error: BaseException) -> BaseException:
    """The failure itself, whether or not it travels in a `Halt`."""
    return error.cause if isinstance(error, Halt) else error


class Backend(Protocol):
    """One way to reach a model. It is a `DirectBackend` or a `DeferredBackend` too."""

    name: str
    delivery: Delivery
    input_limit: int | None
    """In tokens. None if it is not known."""
    concurrency_limit: int | None

    def endpoint(self, call: Call) -> object:
        """All that decides the reply and is not in `call`, as JSON and without any secret."""

    def count_tokens(self, call: Call) -> int: ...

    def quote(self, call: Call) -> Quote | None:
        """None if the price is not known."""

    def close(self) -> None: ...


@runtime_checkable
class DirectBackend(Protocol):
    """A backend that gives its reply while the caller waits."""

    def answer(self, call: Call, output_cap: int | None = None, pause: Pause = time.sleep) -> Reply:
        """One attempt. Raises `TransientFailure` or another `ProviderError`."""
