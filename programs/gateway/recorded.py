"""A backend that replays a recording of a model's replies. It needs no model and no network."""

import time
from pathlib import Path

from chembase.errors import InputError
from chembase.files import read_json, validated
from chembase.frozen import Frozen
from programs.gateway.calls import Call, Delivery, Pause, Quote, Reply

RECORDED = "recorded"
SHIPPED = Path(__file__).with_name("recordings")


class Recording(Frozen):
    format_version: int = 1
    model: str
    """The model that gave the replies."""
    replies: dict[str, Reply]
    """By `request_key`."""


def request_key(call: Call) -> str:
    """Of the request alone, so that a change in how a model decodes outdates no recording."""
    return call.key(None)[:16]


class RecordedBackend:
    delivery = Delivery(api="embedded", pdf=False)
    input_limit: int | None = None
    concurrency_limit: int | None = 1

    def __init__(self, name: str) -> None:
        """`name` is `recorded/<a shipped recording, or a file>`."""
        source = name.removeprefix(f"{RECORDED}/")
        shipped = {path.stem: path for path in SHIPPED.glob("*.json")}
        self._path = shipped.get(source, Path(source))
        self._recording = validated(Recording, read_json(self._path), self._path)
        self.name = f"{RECORDED}/{self._recording.model}"

    def endpoint(self, call: Call) -> object:
        # With the reply in it, the reply store cannot answer from an older recording.
        reply = self._recording.replies.get(request_key(call))
        return [self.name, reply and reply.model_dump()]

    def count_tokens(self, call: Call) -> int:
        return sum(len(message.text) for message in call.messages) // 4

    def quote(self, call: Call) -> Quote:
        return Quote(0.0, 0.0, None)

    def answer(self, call: Call, output_cap: int | None = None, pause: Pause = time.sleep) -> Reply:
        if reply := self._recording.replies.get(request_key(call)):
            return reply
        raise InputError(
            f"{self._path}: no reply is recorded for this request about "
            f"{call.label.publication or 'a proposal'}. The page, the paper's text or a setting "
            "differs from the recorded ones.",
            fix="Use model=local. In a checkout, scripts/record_smoke.py records them again.",
        )

    def close(self) -> None:
        pass
