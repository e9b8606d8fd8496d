"""What is retried, stored, charged and scored when a server fails, in each protocol."""

import json
import time
from dataclasses import replace
from email.utils import formatdate
from pathlib import Path

import pytest

from chembase.errors import ProviderError
from programs.gateway.backends import open_backend
from programs.gateway.budget import BudgetSpent
from programs.gateway.calls import Rejected, TransientFailure
from programs.gateway.hosted.pacing import Pacer
from programs.gateway.options import ModelOptions
from programs.gateway.store import ReplyStore
from programs.gateway.waiting import with_retries
from tests.model_server import Answer, Failure, Hang, ModelServer, Raw
from tests.programs.calling import AT_ONCE, CLAUDE, backend, call, gateway, in_turn, stored
from tests.study import row

HOSTED = ["responses", "chat", "anthropic"]
PROTOCOLS = [*HOSTED, "llama.cpp"]
PASSING = {
    "429": Failure(429, "Rate limit reached"),
    "500": Failure(500),
    "503": Failure(503),
    "529": Failure(529, "Overloaded"),
    "no answer": Raw(),
    "half a body": Raw.success('{"id": "1", "out', length=500),
    "a proxy's page": Raw.success("<html>Please wait</html>"),
    "an empty object": Raw.success("{}"),
    "an error as a success": Raw.success('{"error": {"message": "Upstream failed"}}'),
}


@pytest.fixture
def settings(server, protocol, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "not-a-real-key")
    if protocol == "llama.cpp":
        return {"model": f"local/{server.root}"}
    if protocol == "anthropic":
        return {"model": CLAUDE}
    return {"model": "openai/gpt-4o", "api": protocol}


@pytest.fixture
def model(server, settings):
    api = settings.get("api", "auto")
    return lambda **options: backend(server, settings["model"], api=api, **options)


def pauses_of(model, retries=1):
    pauses = []
    with_retries(lambda: model.answer(call()), retries, pauses.append)
    return pauses


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("fault", PASSING)
def test_a_passing_failure_is_tried_again_after_a_pause(server, model, fault):
    in_turn(server, PASSING[fault], "At last")

    [pause] = pauses_of(model())

    assert 0.5 <= pause <= 1
    assert len(server.requests) == 2


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("trickles", [False, True])
def test_a_hang_ends(server, model, trickles):
    server.respond = lambda request: Hang(trickles)

    with pytest.raises(TransientFailure, match=r"(?i)timed out"):
        gateway(retries=0).ask(model(timeout=0.4), call())
    assert stored() == []


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_retries_are_one_call_and_they_end(server, model):
    busy = Failure(429, headers=AT_ONCE)
    in_turn(server, busy, busy, "At last", busy, busy, busy)
    door = gateway(max_calls=2, max_usd=9, retries=2, account="a")

    reply = door.ask(model(), call())
    with pytest.raises(TransientFailure, match="attempt 3 of 3"):
        door.ask(model(), call("Another"))

    assert (stored(), door.budget.calls, len(server.requests)) == (["At last"], 1, 6)
    assert door.budget.usd == reply.usd == ReplyStore(Path("store")).charged("a")


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_retry_after_is_obeyed_as_seconds_or_a_date_and_never_cut_short(server, model):
    waits = ["7", formatdate(time.time() + 500, usegmt=True), "soon", "3600"]
    failures = [Failure(429, headers={"Retry-After": wait}) for wait in waits]
    in_turn(server, *failures[:3], "At last", failures[3])

    seconds, until_the_date, unreadable = pauses_of(model(), retries=3)

    assert (seconds, 300 < until_the_date <= 500, 2 <= unreadable <= 4) == (7, True, True)
    with pytest.raises(TransientFailure, match="a wait of 3,600 s"):
        pauses_of(model(), retries=3)


def test_one_deployments_long_wait_does_not_hold_up_another():
    pacer = Pacer([(None, None)] * 2)

    assert pacer.failed(0, 3600) == 0
    assert pacer.book(1)[0] == 1
    assert pacer.failed(1, 50) == 50


@pytest.mark.parametrize("protocol", HOSTED)
@pytest.mark.parametrize(
    ("failure", "words"),
    [
        (Failure(401), "key was refused"),
        (Failure(402), "quota is used up"),
        (Failure(429, "You exceeded your current quota"), "quota is used up"),
        (Failure(429, code="project_spend_limit_exceeded"), "quota is used up"),
        (Failure(429, code="enforced_spend_limit_reached"), "quota is used up"),
        (Failure(400, "Your credit balance is too low"), "quota is used up"),
        (Failure(400, "You have reached your specified API usage limits."), "quota is used up"),
        (Failure(404), "not found"),
    ],
)
def test_after_a_lasting_failure_nothing_more_is_sent(server, model, failure, words):
    server.respond = lambda request: failure
    door = gateway()

    for text in ("One", "Another"):
        with pytest.raises(ProviderError, match=words):
            door.ask(model(), call(text))
    assert (len(server.requests), door.budget.usd) == (1, 0)


@pytest.mark.parametrize("protocol", HOSTED)
@pytest.mark.parametrize(
    ("failure", "words"),
    [
        (Failure(400, "Your input exceeds the context window of this model."), "too long"),
        (Failure(400, "prompt is too long: 210000 tokens"), "too long"),
        (Failure(413, code="request_too_large"), "too large"),
        (Failure(429, "Request too large for gpt-4o on tokens per min"), "too large"),
        (Failure(400, "Unsupported parameter"), "Unsupported parameter"),
    ],
)
def test_a_rejected_request_is_not_retried_and_others_go_on(server, model, failure, words):
    in_turn(server, failure, "Fine")
    door = gateway()

    with pytest.raises(Rejected, match=words):
        door.ask(model(), call())
    assert door.ask(model(), call("Another")).text == "Fine"


def test_a_quota_of_the_minute_is_waited_for(server):
    in_turn(server, Failure(429, "You exceeded your current quota. Please retry in 3s."), "Fine")

    assert len(pauses_of(backend(server))) == 1


def test_an_error_in_the_body_of_a_success_is_quoted(server):
    in_turn(server, PASSING["an error as a success"])

    with pytest.raises(TransientFailure, match="Upstream failed"):
        backend(server, api="chat").answer(call())


def choice(reason):
    return {"choices": [{"finish_reason": reason, "message": {"content": "Hal"}, "index": 0}]}


@pytest.mark.parametrize(
    ("api", "changes", "kind"),
    [
        ("responses", {"status": "failed", "error": {"code": "server_error"}}, TransientFailure),
        ("responses", {"status": "failed", "error": {"code": "invalid_image"}}, Rejected),
        ("responses", {"status": "cancelled"}, TransientFailure),
        (
            "responses",
            {
                "status": "incomplete",
                "incomplete_details": {"reason": "reasoning_deadline_exceeded"},
            },
            TransientFailure,
        ),
        ("chat", choice("error"), TransientFailure),
        ("chat", choice("abort"), TransientFailure),
    ],
)
def test_a_reply_that_the_provider_broke_off_is_charged_and_not_kept(server, api, changes, kind):
    server.respond = lambda request: Answer("Hal", changes=changes)
    door = gateway(max_usd=1, retries=0, account="a")

    with pytest.raises(kind):
        door.ask(backend(server, api=api), call())

    assert stored() == []
    assert door.budget.usd == ReplyStore(Path("store")).charged("a") == pytest.approx(0.0035)


def test_billed_failures_cannot_pass_max_usd(server):
    server.respond = lambda request: Answer(usage=(3, 16384), changes={"status": "failed"})
    door = gateway(max_usd=0.165)

    with pytest.raises(BudgetSpent):
        door.ask(backend(server), call())
    assert len(server.requests) == 1


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_an_evaluation_scores_the_prompts_faults_and_none_of_the_providers(
    study, cli, settings, protocol
):
    of_the_provider = list(PASSING.values())
    of_the_prompt = [Answer("```csv\nhost,gue", cut_off=True), Answer("No table."), Answer("")]
    faults = dict(enumerate([*of_the_provider, *of_the_prompt]))
    study.helps = ""
    for number in range(13, 24):
        study.gold(number).unlink()
    study.server.respond = lambda r: faults.get(study.paper_in(r)) or study.respond(r)
    if protocol == "llama.cpp":  # It goes on from the header.
        faults |= {9: Answer("", cut_off=True), 12: f"{','.join(row(12).values())}\n```"}
    settings = study.settings(**settings, cache="store", retries=0)

    failed = cli("evaluate", "--json", **settings)

    scored = {each["id"]: each for each in failed.json["publications"]}
    assert failed.status == 3
    assert sorted(failed.json["unscored"]) == [f"p{n:02}" for n in range(9)]
    assert (len(scored), len(stored()), failed.json["new_calls"]) == (4, 4, 4)
    assert [scored[f"p{n:02}"]["true_positives"] for n in (9, 10, 11, 12)] == [0, 0, 0, 3]
    assert "cut off" in json.dumps(scored["p09"])

    study.server.respond = study.respond
    again = cli("evaluate", "--json", **settings)
    assert (again.status, again.json["new_calls"], len(stored())) == (0, 9, 13)


def test_a_search_that_meets_faults_ends_as_one_that_meets_none(study):
    settings = {"optimizer": "optuna", "limit": 9, "max_calls": 18}
    calm, _ = study.search(**settings, cache="calm")
    waiting = [replace(PASSING["429"], headers=AT_ONCE), PASSING["529"], PASSING["half a body"]]
    study.server.respond = lambda request: waiting.pop() if waiting else study.respond(request)

    troubled, folder = study.search(**settings)

    assert (troubled.winner, troubled.test.winner) == (calm.winner, calm.test.winner)
    assert (troubled.calls, troubled.usd) == (calm.calls, pytest.approx(calm.usd))
    assert sum(entry.attempts for entry in folder.read_ledger()) == calm.calls + 3


def test_an_exhausted_quota_ends_a_search_with_its_replies_kept(study):
    requests, spent = study.server.requests, Failure(429, code="credit_balance_exhausted")
    study.server.respond = lambda request: spent if requests[5:] else study.respond(request)

    result, _ = study.search(optimizer="baseline", cache="store", concurrency=1)

    assert (result.status, result.winner, "quota" in result.error) == ("failed", None, True)
    assert (len(stored()), len(requests)) == (5, 6)


@pytest.mark.parametrize("protocol", ["responses", "chat"])
@pytest.mark.parametrize(("usage", "read"), [(None, 100), ((200, 0), 200)])
def test_missing_usage_is_estimated_and_said_to_be(server, model, usage, read):
    in_turn(server, Answer("x" * 40, usage=usage))

    reply = model().answer(call("y" * 400))

    assert (reply.input_tokens, reply.output_tokens, reply.usage_estimated) == (read, 10, True)
    assert reply.usd == pytest.approx(read * 2.5e-6 + 10 * 1e-5)


@pytest.mark.parametrize("protocol", ["anthropic"])
def test_a_message_without_usage_is_not_a_reply(server, model):
    """Anthropic's API always gives it, and litellm reads nothing of a message without."""
    in_turn(server, Answer("Hi", usage=None))

    with pytest.raises(TransientFailure):
        model(max_tokens=1000).answer(call())


@pytest.mark.parametrize("name", ["openai/unlisted", "hosted_vllm/served", "anthropic/unlisted"])
def test_an_unknown_price_is_refused_only_under_max_usd(study, cli, monkeypatch, name):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "not-a-real-key")

    refused = cli("evaluate", **study.settings(model=name, limit=3, max_usd=5))
    assert (refused.status, "price of" in refused.err, study.server.requests) == (2, True, [])

    allowed = cli("evaluate", "--json", **study.settings(model=name, limit=3))
    assert (allowed.status, allowed.json["usd"]) == (0, None)


def test_a_served_llama_cpp_keeps_the_key_of_its_replies(server):
    served = open_backend(ModelOptions(f"local/{server.root}/"))

    decoding = {"n_predict": 1024, "temperature": 0.0, "seed": 0}
    assert served.endpoint(call()) == ["local/small.gguf", 1000, "", decoding]


def test_a_served_llama_cpp_is_not_followed_to_another_address(server):
    other = ModelServer()
    server.respond = lambda request: Failure(302, headers={"Location": f"{other.root}/props"})

    with pytest.raises(ProviderError, match="HTTP 302"):
        gateway().ask(open_backend(ModelOptions(f"local/{server.root}")), call())
    other.close()
