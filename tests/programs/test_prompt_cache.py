"""Calls are ordered and marked for a provider's prompt cache, and priced by what it served."""

import json
import time
from pathlib import Path

import pytest

from goldsets.papers import Paper
from programs.gateway.calls import Call, Label, Message, Pdf
from tests.model_server import Answer
from tests.programs.calling import CLAUDE, GPT, NEW_CLAUDE, backend, call, listed

PDF = Pdf(Paper(Path(__file__).parents[2] / "datasets/Demo_host_guest/pdfs/demo-01.pdf"))


def page_after(*paper, rules="Rules"):
    messages = Message("user", (*paper, f"Task for {rules}")), Message("developer", (rules,))
    return Call(messages, label=Label("page", "paper"))


def marked_prefix(request):
    """The parts up to the last one that is marked."""
    marks = {"prompt_cache_breakpoint", "cache_control"}
    ends = [n + 1 for n, part in enumerate(request.parts) if marks & set(part)]
    return request.parts[: max(ends, default=0)]


@pytest.mark.parametrize("name", [GPT, NEW_CLAUDE])
@pytest.mark.parametrize("paper", [(PDF,), ("The text", "Its supplement")])
def test_two_pages_mark_the_same_prefix_and_it_is_the_whole_paper(server, monkeypatch, name, paper):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "not-a-real-key")
    model = backend(server, name, api="responses")

    for rules in ("Old rules", "New rules"):
        model.answer(page_after(*paper, rules=rules))
    backend(server, name, api="responses", reads_once=True).answer(page_after(*paper))

    old, new, once = server.requests
    assert marked_prefix(old) == marked_prefix(new) == old.parts[: len(paper)]
    assert "system" not in old.body
    assert (marked_prefix(once), len(once.parts)) == ([], len(old.parts))
    if name == GPT:
        assert {r.body["prompt_cache_options"]["mode"] for r in server.requests} == {"explicit"}


def test_a_model_that_rejects_breakpoints_gets_none(server):
    backend(server, "openai/gpt-5.2").answer(page_after(PDF))

    assert marked_prefix(server.requests[0]) == []
    assert "prompt_cache_options" not in server.requests[0].body


@pytest.mark.parametrize("api", ["responses", "chat"])
def test_cached_tokens_cost_their_own_price(server, api):
    server.respond = lambda request: Answer("Hi", usage=(2000, 100), cached=1500)
    prices = {"input_cost_per_token": 1e-5, "output_cost_per_token": 0}
    entries = [
        {"model_name": name, "litellm_params": {"model": "openai/gpt-4o"}, "model_info": info}
        for name, info in (
            ("flat", prices),
            ("own", prices | {"cache_read_input_token_cost": 1e-6}),
        )
    ]
    Path("models.yaml").write_text(json.dumps({"model_list": entries}))

    replies = [
        backend(server, name, api=api, model_list=Path("models.yaml")).answer(call())
        for name in ("openai/gpt-4o", "flat", "own")
    ]

    assert {reply.cached_tokens for reply in replies} == {1500}
    listed = 500 * 2.5e-6 + 1500 * 1.25e-6 + 100 * 1e-5
    assert [reply.usd for reply in replies] == pytest.approx([listed, 0.02, 0.005 + 0.0015])


def test_a_papers_calls_share_a_cache_key_and_do_not_start_together(study):
    def slowly(request):
        time.sleep(0.02)
        return study.respond(request)

    study.server.respond = slowly

    result, folder = study.search(max_calls=50, concurrency=4)

    testing = study.server.requests[result.search.calls :]
    keys = {(study.paper_in(request), request.body["prompt_cache_key"]) for request in testing}
    assert len(testing) == 16
    assert len(keys) == len({key for _, key in keys}) == 8
    assert len({study.paper_in(request) for request in testing[:4]}) == 4
    assert '"cached_tokens":0' in (folder.path / "ledger.jsonl").read_text()


def test_claude_is_asked_to_cache_the_system_part(server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "not-a-real-key")
    server.respond = lambda request: Answer("Hi", usage=(2000, 0), cached=1500)
    page = Call((Message("system", ("Rules",)), Message("user", ("A",))), label=Label("page", "p"))

    reply = backend(server, "anthropic/claude-sonnet-4-5").answer(page)

    assert server.requests[0].body["system"][0]["cache_control"] == {"type": "ephemeral"}
    assert (reply.input_tokens, reply.cached_tokens) == (2000, 1500)
    assert reply.usd == pytest.approx(500 * 3e-6 + 1500 * 3e-7)


def test_a_server_that_may_not_know_the_mark_gets_none(server):
    backend(server, "hosted_vllm/served").answer(call())

    assert "prompt_cache_key" not in server.requests[0].body


@pytest.mark.parametrize(
    ("model", "api"),
    [("openai/gpt-4o", "responses"), ("openai/gpt-4o", "chat"), (CLAUDE, "chat")],
)
def test_tokens_written_to_the_cache_cost_their_own_price(server, monkeypatch, model, api):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "not-a-real-key")
    server.respond = lambda request: Answer("Hi", usage=(2000, 1), written=1500)
    prices = {"input_cost_per_token": 1e-5, "output_cost_per_token": 0}
    prices["cache_creation_input_token_cost"] = 3e-5
    own = listed(server, {"model": model}, prices, api=api)

    assert own.answer(call()).usd == pytest.approx(500 * 1e-5 + 1500 * 3e-5)
    assert own.quote(call("12")).input_usd == pytest.approx(3e-5)
