"""The simulated model behind an OpenAI-protocol server, in a process of its own."""

import multiprocessing
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing.connection import Connection

from benchmarks.simulated.model import SimulatedModel
from benchmarks.simulated.world import Paper
from programs.gateway.calls import Call, Message
from tests.model_server import ModelServer, Received


@dataclass(frozen=True)
class Exchange:
    """When a request came and when it was answered, in seconds."""

    received: float
    answered: float


@dataclass(frozen=True)
class Server:
    """The handle of a running server."""

    url: str
    _pipe: Connection

    def exchanges(self) -> list[Exchange]:
        """All so far, in the order of their answers."""
        self._pipe.send(None)
        return self._pipe.recv()


@contextmanager
def served(papers: dict[str, Paper], latency: float = 0, seed: int = 0) -> Iterator[Server]:
    os.environ["OPENAI_API_KEY"] = "unused"
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    model = SimulatedModel(papers, seed)
    process = context.Process(target=_serve, args=(model, latency, theirs), daemon=True)
    process.start()
    try:
        yield Server(ours.recv(), ours)
    finally:
        process.kill()
        process.join()


def reply_to(request: Received, model: SimulatedModel) -> str:
    messages = (
        Message(m["role"], tuple(part["text"] for part in m["content"])) for m in request.messages
    )
    return model.answer(Call(tuple(messages))).text


def _serve(model: SimulatedModel, latency: float, parent: Connection) -> None:
    exchanges = []

    def respond(request: Received) -> str:
        received = time.monotonic()
        reply = reply_to(request, model)
        time.sleep(max(received + latency - time.monotonic(), 0))
        exchanges.append(Exchange(received, time.monotonic()))
        return reply

    parent.send(ModelServer(respond).url)
    while True:
        parent.recv()
        parent.send(exchanges)
