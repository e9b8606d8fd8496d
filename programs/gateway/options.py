"""Which model to call, and how."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from chembase.errors import InputError

LOCAL = "local"
_PACKETS = "packets"
RECORDED = "recorded/"


@dataclass(frozen=True)
class ModelOptions:
    """A model's name, and how it is to be reached and asked."""

    name: str = LOCAL
    api_base: str | None = None
    model_list: Path | None = None
    api_base_of: str | None = None
    """The model that `api_base` was given for. It applies only to models of that provider."""
    api: Literal["auto", "responses", "chat"] = "auto"
    send: Literal["auto", "pdf", "text"] = "auto"
    wants_images: bool = False
    temperature: float | None = None
    max_tokens: int | None = None
    reasoning_effort: str | None = None
    timeout: float = 600
    service_tier: Literal["standard", "flex"] = "standard"
    batch: bool = False
    reads_once: bool = False
    """Whether each paper is sent only once, so that writing it to a cache would be wasted."""
    answered_by: str | None = None
    needs_key: bool = True
    """False where only the model's price is wanted."""

    @property
    def tier(self) -> Literal["standard", "flex", "batch"]:
        return "batch" if self.batch else self.service_tier


class MissingKey(InputError):
    """A hosted model was chosen, and no key for it was found."""


def is_local(name: str) -> bool:
    return name.partition("/")[0] == LOCAL


def is_packets(name: str) -> bool:
    return name.partition("/")[0] == _PACKETS


def is_embedded(name: str) -> bool:
    """Whether this is the small model that ships with chemprompt, or a recording of it."""
    return is_local(name) or name.startswith(RECORDED)


def with_absolute_folder(name: str) -> str:
    """`packets/DIR` with an absolute DIR. Any other name stays as it is."""
    folder = name.partition("/")[2]
    if not (is_packets(name) and folder):
        return name
    return f"{_PACKETS}/{Path(os.path.expanduser(folder)).absolute()}"  # noqa: PTH111 (never raises)


def is_hosted(name: str) -> bool:
    """Whether a call may cost money."""
    return not (is_local(name) or is_packets(name) or name.startswith(RECORDED))
