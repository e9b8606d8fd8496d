"""The gateway against a server that takes only so many calls at once."""

import threading
import time
from contextlib import closing

import pytest

from optimizers.workers.threads import together
from programs.gateway.calls import TransientFailure
from tests.model_server import Failure, Hang
from tests.programs.calling import AT_ONCE, backend, call, gateway

RATE_LIMIT = Failure(429, "Rate limit reached", AT_ONCE)


def take_at_most(server, most, refusal):
    """Returns the list that the refused requests go to."""
    places, refused = threading.Semaphore(most), []

    def respond(request):
        if not places.acquire(blocking=False):
            refused.append(request)
            return refusal
        time.sleep(0.3)
        places.release()
        return request.text

    server.respond = respond
    return refused


def ask_all(gate, model, texts):
    return together(lambda text: gate.ask(model, call(text)).text, [(t,) for t in texts], 32)


@pytest.mark.parametrize("refusal", [RATE_LIMIT, Hang()], ids=["rate limit", "timeout"])
def test_it_narrows_until_the_server_takes_every_call(server, refusal):
    refused, model = take_at_most(server, 4, refusal), backend(server, timeout=2)
    texts = [f"first {n}" for n in range(16 if refusal is RATE_LIMIT else 8)]

    with closing(gateway(concurrency=32, retries=0)) as gate:
        assert ask_all(gate, model, texts) == texts

    assert refused


def test_one_burst_halves_once_and_the_limit_holds(server):
    model, everyone = backend(server), threading.Barrier(16)

    def refuse_the_first_wave(request):
        if len(server.requests) > 16:
            time.sleep(0.3)
            return request.text
        everyone.wait(30)
        return RATE_LIMIT

    server.respond = refuse_the_first_wave
    with closing(gateway(concurrency=16, retries=0)) as gate:
        ask_all(gate, model, map(str, range(16)))
        server.most_in_flight, eight = 0, threading.Barrier(8)
        server.respond = lambda request: str(eight.wait(30))
        ask_all(gate, model, map(str, range(16, 32)))

    assert server.most_in_flight == 8


def test_at_four_a_rate_limit_uses_up_the_retries(server):
    server.respond = lambda request: RATE_LIMIT

    with closing(gateway(concurrency=32, retries=1)) as gate, pytest.raises(TransientFailure):
        ask_all(gate, backend(server), map(str, range(12)))


def test_another_failure_uses_up_a_retry_however_many_are_in_flight(server):
    everyone = threading.Barrier(8)
    server.respond = lambda request: [everyone.wait(30), Failure(500, headers=AT_ONCE)][1]

    with closing(gateway(concurrency=8, retries=0)) as gate, pytest.raises(TransientFailure):
        ask_all(gate, backend(server), map(str, range(8)))

    assert len(server.requests) == 8
