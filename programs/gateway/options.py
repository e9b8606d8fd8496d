"""Which model to call and how, and the backend that follows from that."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from programs.gateway.calls import Backend

LOCAL = "local"


@dataclass(frozen=True)
class ModelOptions:
    name: str = LOCAL
    api_base: str | None = None
    model_list: Path | None = None
    api: Literal["auto", "responses", "chat"] = "auto"
    send: Literal["auto", "pdf", "text"] = "auto"
    temperature: float | None = None
    max_tokens: int | None = None
    reasoning_effort: str | None = None
    timeout: float = 600


def is_local(name: str) -> bool:
    return name.partition("/")[0] == LOCAL


def open_backend(options: ModelOptions) -> Backend:
    if is_local(options.name):
        from programs.local.backend import LocalBackend

        return LocalBackend(options)
    from programs.hosted.backend import HostedBackend

    return HostedBackend(options)
