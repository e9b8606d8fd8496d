"""The embedded model as a backend of the gateway."""

import os
import time
from pathlib import Path, PurePath
from typing import Any

from chembase.extras import require_extra
from chembase.secrets import without_known_secrets
from programs.gateway.calls import Call, Delivery, Pause, Quote, Reply
from programs.gateway.local.client import Client
from programs.gateway.local.grammar import Grammar, reply_grammar
from programs.gateway.local.weights import gguf_file, is_file, model_source
from programs.gateway.options import ModelOptions
from programs.gateway.waiting import with_retries

_REPLY_TOKENS = 1024
_PROPOSAL_TOKENS = 200
_RETRIES_OF_A_COUNT = 4
_RESULT = ("content", "stop_type", "tokens_evaluated", "tokens_predicted")


class LocalBackend:
    def __init__(self, options: ModelOptions) -> None:
        source = model_source(options.name)
        if source.startswith(("http://", "https://")):
            self._server = Client(source, os.getenv("LLAMA_API_KEY", ""), options.timeout)
            self.name = f"local/{PurePath(self._server.model_path).name}"
            self._size = self._server.request("/v1/models", None, "data")["data"][0]["meta"]["size"]
        else:
            self._server, gguf = _start(source)
            self.name = f"local/{gguf.name if is_file(source) else source}"
            self._size = gguf.stat().st_size
        self.delivery = Delivery(api="embedded", pdf=False)
        self.concurrency_limit: int | None = self._server.slots
        self._options = options
        room = self._server.context_tokens - (options.max_tokens or _REPLY_TOKENS)
        self.input_limit: int | None = room

    def endpoint(self, call: Call) -> object:
        return [self.name, self._size, _grammar(call).opening, self._decoding(call)]

    def count_tokens(self, call: Call) -> int:
        def count() -> int:
            body = {"content": self._prompt(call), "parse_special": True}
            return len(self._server.request("/tokenize", body, "tokens")["tokens"])

        # This does not pass the gateway, and a search needs it for every new page.
        return with_retries(count, _RETRIES_OF_A_COUNT, time.sleep)[0]

    def quote(self, call: Call) -> Quote:
        return Quote(0.0, 0.0, None)

    def answer(self, call: Call, output_cap: int | None = None, pause: Pause = time.sleep) -> Reply:
        body = {"prompt": self._prompt(call), "cache_prompt": True} | self._decoding(call)
        result = self._server.request("/completion", body, *_RESULT)
        return Reply(
            text=_grammar(call).opening + without_known_secrets(result["content"]),
            ending="length" if result["stop_type"] == "limit" else "stop",
            input_tokens=result["tokens_evaluated"],
            output_tokens=result["tokens_predicted"],
            usd=0.0,
        )

    def close(self) -> None:
        self._server.close()

    def _prompt(self, call: Call) -> str:
        messages = [{"role": message.role, "content": message.text} for message in call.messages]
        applied = self._server.request("/apply-template", {"messages": messages}, "prompt")
        return str(applied["prompt"]) + _grammar(call).opening

    def _decoding(self, call: Call) -> dict[str, Any]:
        usual = _REPLY_TOKENS if call.label.publication else _PROPOSAL_TOKENS
        decoding: dict[str, Any] = {
            "n_predict": self._options.max_tokens or usual,
            "temperature": call.temperature or self._options.temperature or 0.0,
            "seed": call.sample,
        }
        if call.schema:
            decoding["json_schema"] = call.schema
        elif call.table_of:
            decoding["grammar"] = _grammar(call).rules
        return decoding


def _start(source: str) -> tuple[Client, Path]:
    require_extra("local", "model=local")
    from programs.gateway.local.server import Server

    gguf = gguf_file(source)
    return Server(gguf), gguf


def _grammar(call: Call) -> Grammar:
    return reply_grammar(call.table_of) if call.table_of else Grammar("", "")
