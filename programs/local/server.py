"""Runs llama.cpp's server in this process, on loopback and behind a random key."""

import json
import os
import secrets
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any

import xllamacpp

from topics.errors import InputError, ProviderError

_CONTEXT_TOKENS = 8192
_MOST_THREADS = 8


class Server:
    def __init__(self, gguf: Path) -> None:
        self._key = secrets.token_hex(16)
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        params = xllamacpp.CommonParams()
        params.model.path = str(gguf)
        params.hostnames, params.port, params.api_keys = ["127.0.0.1"], 0, [self._key]
        params.n_ctx, params.n_parallel, params.cache_ram_mib = _CONTEXT_TOKENS, 1, 1024
        params.cpuparams.n_threads = min(cores or 2, _MOST_THREADS)
        params.cpuparams_batch.n_threads = params.cpuparams.n_threads
        params.ui, params.warmup, params.verbosity = False, False, -1
        try:
            self._server = xllamacpp.Server(params)
        except RuntimeError:
            raise InputError(
                f"{gguf}: llama.cpp cannot load this model.",
                fix="Check that it is a whole GGUF file. A converted one is made again if deleted.",
            ) from None
        # A proxy from the environment must never see these requests.
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        self.context_tokens: int = self.request("/props")["default_generation_settings"]["n_ctx"]

    def request(self, path: str, body: dict[str, Any] | None = None) -> Any:
        request = urllib.request.Request(
            self._server.listening_address + path,
            data=None if body is None else json.dumps(body).encode(),
            headers={"Authorization": f"Bearer {self._key}", "Content-Type": "application/json"},
        )
        try:
            with self._opener.open(request) as response:
                return json.loads(response.read().decode(errors="replace"))
        except OSError as error:
            detail = error.read().decode() if isinstance(error, urllib.error.HTTPError) else error
            raise ProviderError(f"The embedded model failed: {detail}") from None

    def close(self) -> None:
        self._server = None
