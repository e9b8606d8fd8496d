"""A call in the words of the Responses API or of Chat Completions, and the reply read back."""

import base64
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

import litellm

from chembase.files import read_bytes
from goldsets.pdf import page_image
from programs.gateway.calls import Call, Message, PageImage, Part, Pdf
from programs.gateway.hosted.caching import Marks
from programs.gateway.hosted.streaming import gathered_completion, gathered_response

Ending = Literal["stop", "length"]
FileId = Callable[[Pdf], str]
"""Gives the id under which a PDF was uploaded."""
# Codes of a failed response that say nothing against the request.
_PASSING = (None, "server_error", "rate_limit_exceeded")
# Servers' reasons for a reply that they broke off themselves. litellm reports each as `stop`.
_BROKEN_OFF = (
    "error",
    "abort",
    "network_error",
    "insufficient_system_resource",
    "malformed_response",
)
# Their chat templates open the reasoning, so a reply that is cut off in it has no tag at all.
_OPENS_REASONING = re.compile(r"qwen-?3\.[5-9]|qwq|deepseek-r1|-thinking", re.I)
_COST_HEADER = "llm_provider-x-litellm-response-cost"


@dataclass(frozen=True)
class Received:
    text: str
    ending: Ending
    input_tokens: int
    output_tokens: int
    """Zero where the provider gave no usage."""
    usd: float | None
    """What a proxy or a reseller says that it charged."""
    cached_tokens: int = 0
    cache_writes: int = 0
    """Both are among the input tokens."""
    reasoning_tokens: int = 0
    model: str | None = None
    tier: str | None = None
    """The service tier that the provider says it used."""


class Unfinished(Exception):
    """The provider answered, but not with what the model had to say."""

    def __init__(self, cause: object, billed: Received | None = None, *, status: int | None = None):
        super().__init__(cause)
        self.billed = billed
        self.status_code = status


class Blocked(Unfinished):
    """A successful response holds a filter's verdict, or the model's refusal, for a reply."""


def _content(call: Call, api: str, file_id: FileId | None, marks: Marks) -> dict[str, Any]:
    """The messages and the schema of a call, as fields of the request's body."""
    write = _input if api == "responses" else _part
    in_parts = api == "responses" or any(m.role == "developer" for m in call.messages)

    def content(number: int, message: Message) -> str | list[dict[str, Any]]:
        # Plain text where that is enough, since not every server takes a list of parts.
        is_plain = all(
            isinstance(part, str) and (number, n) not in marks
            for n, part in enumerate(message.parts)
        )
        if message.role == "assistant" or (is_plain and not in_parts):
            return message.text
        return [
            write(part, file_id) | marks.get((number, n), {})
            for n, part in enumerate(message.parts)
        ]

    messages = [{"role": m.role, "content": content(n, m)} for n, m in enumerate(call.messages)]
    if api == "responses":
        form = {"type": "json_schema", **_named(call.schema)} if call.schema else None
        return {"input": messages} | ({"text": {"format": form}} if form else {})
    form = {"type": "json_schema", "json_schema": _named(call.schema)} if call.schema else None
    return {"messages": messages} | ({"response_format": form} if form else {})


def request_body(
    call: Call,
    params: dict[str, Any],
    api: str,
    file_id: FileId | None = None,
    marks: Marks | None = None,
) -> dict[str, Any]:
    """The arguments of `litellm.responses` or `litellm.completion`."""
    params = dict(params)
    if api == "responses":
        if limit := params.pop("max_tokens", None):
            params["max_output_tokens"] = limit
        if effort := params.pop("reasoning_effort", None):
            params["reasoning"] = params.get("reasoning", {}) | {"effort": effort}
    return params | _content(call, api, file_id, marks or {})


def send(body: dict[str, Any], api: str) -> Received:
    response = (litellm.responses if api == "responses" else litellm.completion)(**body)
    usd = _dollars((response._hidden_params.get("additional_headers") or {}).get(_COST_HEADER))
    if body.get("stream"):
        response = (gathered_response if api == "responses" else gathered_completion)(response)
    content = response.model_dump(warnings=False)
    if "openrouter" in f"{body['model']} {body.get('api_base')}":  # Any other is litellm's guess.
        usd = _openrouter_cost(content.get("usage") or {})
    return replace(read_body(content, api), usd=usd)


def read_body(body: dict[str, Any], api: str) -> Received:
    """Reads the JSON of a response. Raises `Unfinished` if it holds no reply."""
    return _read_response(body) if api == "responses" else _read_completion(body)


def _read_response(body: dict[str, Any]) -> Received:
    messages = [item for item in body.get("output") or () if item.get("type") == "message"]
    content: list[Any] = [part for message in messages for part in message["content"]]
    status, reason = body.get("status"), (body.get("incomplete_details") or {}).get("reason")
    received = _received(
        "".join(part.get("text") or "" for part in content),
        "length" if status == "incomplete" else "stop",
        body,
        ("input_tokens", "output_tokens"),
    )
    if error := body.get("error"):
        code = error.get("code")
        cause = f"{error.get('message')} ({code or 'no code'})"
        raise Unfinished(cause, received, status=None if code in _PASSING else 400)
    refusals = [part.get("refusal") for part in content if part["type"] == "refusal"]
    if refusals or reason == "content_filter":
        raise Blocked(next(filter(None, refusals), "content_filter"), received)
    if status not in (None, "completed", "incomplete") or body.get("output") is None:
        raise Unfinished(f"the response is {status or 'without output'}", received)
    if reason not in (None, "max_output_tokens", "max_tokens"):
        raise Unfinished(f"the provider broke off the reply ({reason})", received)
    return received


def _read_completion(body: dict[str, Any]) -> Received:
    choice = body["choices"][0]
    message, finish = choice["message"], choice.get("finish_reason")
    extra = message.get("provider_specific_fields") or {}
    text = message.get("content") or ""
    has_reasoned = message.get("reasoning_content") or "</think>" in text
    if finish == "length" and not has_reasoned and _OPENS_REASONING.search(body.get("model") or ""):
        text = ""
    received = _received(
        text,
        "length" if finish == "length" else "stop",
        body,
        ("prompt_tokens", "completion_tokens"),
    )
    reason = (choice.get("provider_specific_fields") or {}).get("native_finish_reason")
    refusal = message.get("refusal") or extra.get("refusal")
    if refusal or finish == "content_filter":
        raise Blocked(refusal or reason or finish, received)
    if str(reason).lower() in _BROKEN_OFF:
        raise Unfinished(f"the provider broke off the reply ({reason})", received)
    return received


def _received(text: str, ending: Ending, body: dict[str, Any], names: tuple[str, str]) -> Received:
    """`names` are the API's for the input tokens and the output tokens."""
    usage = body.get("usage") or {}
    cache, output = (usage.get(f"{name}_details") or {} for name in names)
    return Received(
        text,
        ending,
        usage.get(names[0]) or 0,
        usage.get(names[1]) or 0,
        None,
        cached_tokens=cache.get("cached_tokens") or 0,
        cache_writes=usage.get("cache_creation_input_tokens")
        or cache.get("cache_write_tokens")
        or 0,
        reasoning_tokens=output.get("reasoning_tokens") or 0,
        model=body.get("model"),
        tier=body.get("service_tier"),
    )


def _openrouter_cost(usage: dict[str, Any]) -> float | None:
    """With the user's own key at the maker, `cost` is only its fee."""
    upstream = (usage.get("cost_details") or {}).get("upstream_inference_cost")
    parts = (usage.get("cost"), upstream if usage.get("is_byok") else None)
    return sum(_dollars(part) or 0 for part in parts) or None


def _dollars(value: Any) -> float | None:
    """A proxy reports 0 for a model whose price it does not know."""
    try:
        return float(value) if 0 < float(value) < math.inf else None
    except (TypeError, ValueError):
        return None


def _named(schema: dict[str, Any]) -> dict[str, Any]:
    return {"name": "extraction", "strict": True, "schema": schema}


def _file(part: Pdf, file_id: FileId | None) -> dict[str, str]:
    if file_id:
        return {"file_id": file_id(part)}
    content = base64.b64encode(read_bytes(part.paper.path)).decode()
    return {"filename": part.paper.path.name, "file_data": f"data:application/pdf;base64,{content}"}


def _image(part: PageImage) -> str:
    content = base64.b64encode(page_image(part.paper.path, part.page)).decode()
    return f"data:image/png;base64,{content}"


def _input(part: Part, file_id: FileId | None) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "input_text", "text": part}
    if isinstance(part, PageImage):
        return {"type": "input_image", "image_url": _image(part), "detail": "high"}
    return {"type": "input_file", **_file(part, file_id)}


def _part(part: Part, file_id: FileId | None) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    if isinstance(part, PageImage):
        return {"type": "image_url", "image_url": {"url": _image(part)}}
    return {"type": "file", "file": _file(part, file_id)}
