"""Gathers a streamed reply into the body that a plain one would have."""

from typing import Any

import litellm

_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")


class StreamEnded(ConnectionError):
    """A stream ended before the provider had said why the reply did."""

    def __init__(self) -> None:
        super().__init__("the stream ended in the middle of the reply")


def gathered_response(events: Any) -> Any:
    """The last event of the Responses API holds the whole response."""
    last = [event.response for event in events if event.type in _LAST_EVENTS]
    if not last:
        raise StreamEnded
    return last[-1]


def gathered_completion(stream: Any) -> Any:
    chunks = list(stream)
    # For some providers, litellm closes a stream that just stops as if it were complete.
    if not (stream.received_finish_reason or stream.intermittent_finish_reason):
        raise StreamEnded
    response = litellm.stream_chunk_builder(chunks)
    # Its chunks carry the name that was asked for, and only its reader of Claude has the real one.
    served = getattr(stream.completion_stream, "served_model", None)
    response.model = (
        served or chunks[0]._hidden_params.get("provider_response_model") or response.model
    )
    return response
