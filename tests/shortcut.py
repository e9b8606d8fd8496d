"""A short way to a `ModelServer`, for tests of what is done with replies.

litellm and the socket take two thirds of the time of a scripted search. They still carry the first
request of each form, and every answer that is no plain reply. A request that differs from an
earlier one only in its words is handed to the server in this process, and the product reads the
JSON that the server would have sent. A test takes it if it is marked `shortcut`.
"""

import json
from itertools import count

from tests.model_server import Received

_WORDS = ("text", "content", "file_data", "filename", "prompt_cache_key")
_TICKET = "X-Answer-Ticket"
_PATHS = {"responses": "/v1/responses", "chat": "/v1/chat/completions"}


def _form(value):
    """A request's body without its words."""
    if isinstance(value, list):
        return list(map(_form, value))
    if isinstance(value, dict):
        return {k: _form(v) for k, v in value.items() if not (k in _WORDS and isinstance(v, str))}
    return value


def take_shortcut(server, monkeypatch):
    from programs.gateway.hosted.backend import HostedBackend
    from programs.gateway.hosted.protocols import read_body

    send, handle = HostedBackend.send, server._handle
    forms, held, tickets = set(), {}, count()

    def send_directly(backend, call, deployment, params):
        is_plain = deployment.provider == "openai" and not params.get("stream") and not call.embeds
        if not is_plain or params.get("api_base") != server.url or len(backend.deployments) > 1:
            return send(backend, call, deployment, params)
        body = json.loads(json.dumps(backend.batch_body(call, params.get("max_tokens"))))
        if (form := json.dumps(_form(body))) not in forms:
            forms.add(form)
            return send(backend, call, deployment, params)
        api = backend.delivery.api
        answer = handle(Received(_PATHS[api], body, f"Bearer {params.get('api_key')}"))
        if isinstance(answer, tuple) and answer[:2] == (200, {}):
            return read_body(answer[2], api)
        held[ticket := str(next(tickets))] = answer
        return send(backend, call, deployment, params | {"extra_headers": {_TICKET: ticket}})

    def handle_once(request):
        ticket = request.headers.get(_TICKET)
        return held.pop(ticket) if ticket else handle(request)

    monkeypatch.setattr(HostedBackend, "send", send_directly)
    monkeypatch.setattr(server, "_handle", handle_once)
