"""Requests as OpenAI and Anthropic document them."""

import os
from pathlib import Path

import pymupdf
import pytest

from chembase.errors import InputError
from goldsets.papers import Paper
from programs.attachments import Attachments
from programs.gateway.budget import BudgetSpent
from programs.gateway.calls import Halt
from programs.gateway.hosted.embedder import HostedEmbedder
from programs.gateway.options import ModelOptions
from tests.programs.calling import CLAUDE, backend, call, gateway, listed, stored


@pytest.fixture(autouse=True)
def anthropic_key(home, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "not-a-real-key")


def sent(server, model, request=None, cap=None):
    model.answer(request or call(), cap)
    return server.requests[-1].body


def test_openai_is_asked_not_to_keep_the_paper_unless_the_user_says_so(server):
    body = sent(server, backend(server))

    assert (body["store"], len(body["prompt_cache_key"]) <= 64) == (False, True)
    assert sent(server, listed(server, {"model": "openai/gpt-4o", "store": True}))["store"]


def test_what_a_provider_needs_is_no_part_of_a_stored_replys_key(server):
    address = "http://me:secret@127.0.0.1:1/v1?key=k&sig=s"
    params = {"model": CLAUDE, "api_base": address, "max_completion_tokens": 9000}
    model = listed(server, params, reasoning_effort="high")

    own = {"api_base": "http://***@127.0.0.1:1/v1?key=***&sig=s", "reasoning_effort": "high"}
    assert model.endpoint(call(temperature=1.4)) == ["chat", [params | own]]


@pytest.mark.parametrize("given", ["max_tokens", "max_completion_tokens", "max_output_tokens"])
@pytest.mark.parametrize(
    ("model", "api", "name"),
    [
        ("openai/gpt-5.1", "responses", "max_output_tokens"),
        ("openai/gpt-5.1", "chat", "max_completion_tokens"),
        ("openai/o3", "chat", "max_completion_tokens"),
        (CLAUDE, "chat", "max_tokens"),
    ],
)
def test_a_limit_on_the_reply_goes_once_and_under_the_apis_name(server, given, model, api, name):
    own = listed(server, {"model": model, given: 900}, api=api)

    for cap, limit in ((None, 900), (300, 300)):
        body = sent(server, own, cap=cap)
        assert {key: body[key] for key in body if key.startswith("max_")} == {name: limit}
    assert own.quote(call()).max_output_tokens == 900


@pytest.mark.parametrize("effort", ["minimal", "low", "medium", "high"])
def test_claudes_thinking_does_not_shorten_its_answer(server, effort):
    claude = backend(server, CLAUDE, reasoning_effort=effort)

    body = sent(server, claude)

    assert body["max_tokens"] == claude.quote(call()).max_output_tokens == 64000
    assert body["thinking"]["budget_tokens"] + 1 == claude.quote(call()).least_output_tokens


def test_the_last_money_buys_no_call_with_less_room_than_claude_thinks_in(server):
    with pytest.raises(BudgetSpent):
        gateway(max_usd=0.03).ask(backend(server, CLAUDE, reasoning_effort="high"), call())

    assert server.requests == []


@pytest.mark.parametrize(
    ("name", "temperature"),
    [("openai/gpt-4o", 1.4), ("openai/o3", None), (CLAUDE, None), ("anthropic/unlisted", 1.0)],
)
def test_a_proposers_temperature_is_one_that_the_model_takes(server, name, temperature):
    body = sent(server, backend(server, name), call(temperature=1.4))

    assert body.get("temperature") == temperature


def pdf(name, pages=1, megabytes=0):
    with pymupdf.open() as document:
        for _ in range(pages):
            document.new_page().insert_text((72, 72), "A page of this paper.")
        document.save(name)
    if megabytes:
        os.truncate(name, megabytes * 2**20)
    return Paper(Path(name))


def test_pdfs_over_a_providers_limit_are_refused_before_they_are_sent(server):
    long, large = [pdf("a.pdf", 51)] * 2, [pdf("b.pdf", megabytes=26)]
    openai, claude = backend(server).delivery, backend(server, CLAUDE).delivery

    for files, delivery, words in (
        (long, claude, r"a\.pdf: 102 pages of PDF, and the provider takes 100"),
        (large, claude, "takes 24 MB"),
        (large * 2, openai, r"b\.pdf: 52 MB of PDF, and the provider takes 50"),
    ):
        with pytest.raises(InputError, match=words):
            Attachments().parts(files, delivery)
    assert len(Attachments().parts([*long, *large], openai)) == 3
    assert len(Attachments().parts(long, backend(server, CLAUDE, send="text").delivery)) >= 2


def embedder(server, door):
    return HostedEmbedder(ModelOptions("openai/text-embedding-3-small", server.url), door)


def test_embeddings_go_in_batches_and_are_not_counted_as_calls(server):
    door, texts = gateway(max_calls=1), [f"text {number}" for number in range(40)]

    vectors = embedder(server, door)(texts)

    assert vectors.tolist() == [server.embed(text) for text in texts]
    assert [len(request.body["input"]) for request in server.embedded] == [36, 4]
    assert (door.budget.calls, door.budget.usd) == (0, pytest.approx(100 * 2e-8))
    assert "store" not in server.embedded[0].body


def test_a_missing_vector_is_not_stored(server):
    server.embed = lambda text: []

    with pytest.raises(Halt, match="lacks a vector"):
        embedder(server, gateway(retries=0))(["text"])
    assert stored() == []
