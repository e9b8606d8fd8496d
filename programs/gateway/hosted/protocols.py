"""A call in the words of the Responses API or of Chat Completions, and the reply read back."""

import base64
from dataclasses import dataclass
from typing import Any, Literal

import litellm

from chembase.files import read_bytes
from goldsets.pdf import page_image
from programs.gateway.calls import Call, PageImage, Part, Pdf

# Codes of a failed response that say nothing against the request.
_PASSING = (None, "server_error", "rate_limit_exceeded")
# Servers' reasons for a reply that they broke off themselves. litellm reports each as `stop`.
_BROKEN_OFF = ("error", "abort", "network_error", "insufficient_system_resource")


@dataclass(frozen=True)
class Received:
    text: str
    ending: Literal["stop", "length", "refusal"]
    input_tokens: int
    output_tokens: int
    """Zero where the provider gave no usage."""
    usd: float | None
    cached_tokens: int = 0
    cache_writes: int = 0
    """Both are among the input tokens."""


class Unfinished(Exception):
    """The provider answered, but not with what the model had to say."""

    def __init__(self, cause: object, billed: Received | None = None, *, lasting: bool = False):
        super().__init__(cause)
        self.billed = billed
        self.status_code = 400 if lasting else None


def send_responses(call: Call, params: dict[str, Any]) -> Received:
    params = dict(params)
    if limit := params.pop("max_tokens", None):
        params["max_output_tokens"] = limit
    if effort := params.pop("reasoning_effort", None):
        params["reasoning"] = {"effort": effort}
    if call.schema:
        params["text"] = {"format": {"type": "json_schema", **_named(call.schema)}}
    messages = [
        {"role": m.role, "content": m.text if m.role == "assistant" else [*map(_input, m.parts)]}
        for m in call.messages
    ]
    response = litellm.responses(input=messages, **params)
    body = response.model_dump(warnings=False)
    messages = [item for item in body.get("output") or () if item.get("type") == "message"]
    content: list[Any] = [part for message in messages for part in message["content"]]
    status, reason = body.get("status"), (body.get("incomplete_details") or {}).get("reason")
    refused = reason == "content_filter" or any(part["type"] == "refusal" for part in content)
    usage = body.get("usage") or {}
    cache = usage.get("input_tokens_details") or {}
    received = Received(
        "".join(part.get("text") or "" for part in content),
        "refusal" if refused else "length" if status == "incomplete" else "stop",
        usage.get("input_tokens") or 0,
        usage.get("output_tokens") or 0,
        response._hidden_params.get("response_cost"),
        cache.get("cached_tokens") or 0,
        cache.get("cache_write_tokens") or 0,
    )
    if error := body.get("error"):
        code = error.get("code")
        cause = f"{error.get('message')} ({code or 'no code'})"
        raise Unfinished(cause, received, lasting=code not in _PASSING)
    if status not in (None, "completed", "incomplete") or body.get("output") is None:
        raise Unfinished(f"the response is {status or 'without output'}", received)
    if reason not in (None, "max_output_tokens", "max_tokens", "content_filter"):
        raise Unfinished(f"the provider broke off the reply ({reason})", received)
    return received


def send_chat(call: Call, params: dict[str, Any]) -> Received:
    if call.schema:
        response_format = {"type": "json_schema", "json_schema": _named(call.schema)}
        params = params | {"response_format": response_format}
    messages = [
        {
            "role": m.role,
            # Plain text where that is enough, since not every server takes a list of parts.
            "content": m.text
            if all(isinstance(p, str) for p in m.parts)
            else [*map(_part, m.parts)],
        }
        for m in call.messages
    ]
    response = litellm.completion(messages=messages, **params)
    choice, usage = response.choices[0], getattr(response, "usage", None)
    extra = getattr(choice.message, "provider_specific_fields", None) or {}
    refusal = getattr(choice.message, "refusal", None) or extra.get("refusal")
    refused = refusal or choice.finish_reason == "content_filter"
    cache = getattr(usage, "prompt_tokens_details", None)
    received = Received(
        choice.message.content or "",
        "refusal" if refused else "length" if choice.finish_reason == "length" else "stop",
        usage.prompt_tokens if usage else 0,
        usage.completion_tokens if usage else 0,
        response._hidden_params.get("response_cost"),
        getattr(cache, "cached_tokens", 0) or 0,
        getattr(usage, "cache_creation_input_tokens", 0)
        or getattr(cache, "cache_write_tokens", 0)
        or 0,
    )
    reason = (getattr(choice, "provider_specific_fields", None) or {}).get("native_finish_reason")
    if str(reason).lower() in _BROKEN_OFF:
        raise Unfinished(f"the provider broke off the reply ({reason})", received)
    return received


def _named(schema: dict[str, Any]) -> dict[str, Any]:
    return {"name": "extraction", "strict": True, "schema": schema}


def _file(part: Pdf) -> dict[str, str]:
    content = base64.b64encode(read_bytes(part.paper.path)).decode()
    return {"filename": part.paper.path.name, "file_data": f"data:application/pdf;base64,{content}"}


def _image(part: PageImage) -> str:
    content = base64.b64encode(page_image(part.paper.path, part.page)).decode()
    return f"data:image/png;base64,{content}"


def _input(part: Part) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "input_text", "text": part}
    if isinstance(part, PageImage):
        return {"type": "input_image", "image_url": _image(part), "detail": "high"}
    return {"type": "input_file", **_file(part)}


def _part(part: Part) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    if isinstance(part, PageImage):
        return {"type": "image_url", "image_url": {"url": _image(part)}}
    return {"type": "file", "file": _file(part)}
