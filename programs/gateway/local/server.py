"""Runs llama.cpp's server in this process, on loopback and behind a random key."""

import os
import secrets
from pathlib import Path

import xllamacpp

from chembase.errors import InputError
from programs.gateway.local.client import Client

_CONTEXT_TOKENS = 8192
_MOST_THREADS = 8


class Server(Client):
    def __init__(self, gguf: Path) -> None:
        self.key = secrets.token_hex(16)
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        params = xllamacpp.CommonParams()
        params.model.path = str(gguf)
        params.hostnames, params.port, params.api_keys = ["127.0.0.1"], 0, [self.key]
        # One call already keeps every core busy.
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
        self.url: str = self._server.listening_address
        super().__init__(self.url, self.key)

    def close(self) -> None:
        self._server = None
