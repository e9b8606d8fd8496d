"""Calls, backends and gateways for the tests that talk to the loopback server."""

import json
from pathlib import Path

from programs.gateway.backends import open_backend
from programs.gateway.budget import Budget
from programs.gateway.calls import Call, Label, Message
from programs.gateway.gateway import Gateway, Policy
from programs.gateway.options import ModelOptions
from programs.gateway.store import ReplyStore

AT_ONCE = {"retry-after-ms": "1"}
CLAUDE = "anthropic/claude-sonnet-4-5"
GPT, NEW_CLAUDE = "openai/gpt-6.1-sol", "anthropic/claude-sonnet-5-5"


def call(text="Hello", **more):
    return Call((Message("user", (text,)),), label=Label("page", "paper"), **more)


def backend(server, name="openai/gpt-4o", **options):
    return open_backend(ModelOptions(name, server.url, **options))


def listed(server, params, info=None, **options):
    """The backend of an entry in a models= file."""
    entry = {"model_name": "own", "litellm_params": params, "model_info": info or {}}
    Path("models.yaml").write_text(json.dumps({"model_list": [entry]}))
    return backend(server, "own", model_list=Path("models.yaml"), **options)


def gateway(max_calls=None, max_usd=None, **policy):
    return Gateway(
        ReplyStore(Path("store")), Budget(max_calls, max_usd), Policy(**policy), [].append
    )


def in_turn(server, *answers):
    waiting = list(answers)
    server.respond = lambda request: waiting.pop(0)


def stored(store="store"):
    return [json.loads(path.read_text())["text"] for path in Path(store).glob("v1/*/*.json")]
