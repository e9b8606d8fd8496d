"""Real litellm against a server on loopback."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from chembase.errors import InputError
from goldsets.papers import Paper
from programs.gateway.backends import open_backend
from programs.gateway.budget import BudgetSpent
from programs.gateway.calls import Pdf
from programs.gateway.gateway import Closed
from programs.gateway.hosted.deployment import find_deployments
from programs.gateway.hosted.pacing import Pacer
from programs.gateway.options import ModelOptions
from tests.model_server import Answer, Failure, ModelServer
from tests.programs.calling import AT_ONCE, backend, call, gateway, in_turn

ROOT = Path(__file__).parents[2]


def test_identical_calls_in_flight_are_one_and_concurrency_is_limited(server):
    three_at_once = threading.Barrier(3, timeout=60)

    def echo(request):
        three_at_once.wait()
        time.sleep(0.1)  # Time for a fourth to arrive, if it were let through.
        return request.text

    server.respond = echo
    door, model = gateway(concurrency=3), backend(server)
    texts = [str(number % 9) for number in range(27)]

    with ThreadPoolExecutor(27) as pool:
        replies = list(pool.map(lambda text: door.ask(model, call(text)).text, texts))

    assert replies == texts
    assert (len(server.requests), server.most_in_flight) == (9, 3)


def test_the_store_tells_endpoints_samples_and_settings_apart_but_not_keys(server, monkeypatch):
    other = ModelServer()
    gateway().ask(backend(server), call())
    monkeypatch.setenv("OPENAI_API_KEY", "sk-another-key-entirely")
    gateway().ask(backend(server, timeout=5), call())
    assert len(server.requests) == 1

    gateway().ask(backend(server), call(sample=1))
    gateway().ask(backend(server, temperature=0.3), call())
    gateway().ask(backend(other), call())
    other.close()
    assert (len(server.requests), len(other.requests)) == (3, 1)


def test_max_usd_holds_when_every_reply_is_as_long_as_it_may_be(server):
    def verbose(request):
        return Answer("", cut_off=True, usage=(3, request.body.get("max_output_tokens", 16384)))

    server.respond = verbose
    door, model = gateway(max_usd=0.5, concurrency=8), backend(server)

    with ThreadPoolExecutor(8) as pool:
        futures = [pool.submit(door.ask, model, call(str(number))) for number in range(8)]

    assert sum(isinstance(future.exception(), BudgetSpent) for future in futures) == 5
    assert 0.49 < door.budget.usd <= 0.5


def test_a_reply_that_the_budget_cut_off_is_neither_scored_nor_stored(server):
    in_turn(server, Answer("Hal", cut_off=True), "Whole")

    with pytest.raises(BudgetSpent):
        gateway(max_usd=0.01).ask(backend(server), call())
    assert server.requests[0].body["max_output_tokens"] == 999
    assert gateway().ask(backend(server), call()).text == "Whole"


@pytest.mark.parametrize(
    ("name", "options", "reasoning"),
    [
        ("openai/gpt-5.1", {}, {"effort": "none"}),
        ("openai/o3", {}, None),
        ("openai/o3", {"reasoning_effort": "low"}, {"effort": "low"}),
        ("openai/gpt-5.1", {"reasoning_effort": "default"}, None),
    ],
)
def test_reasoning_effort_is_the_wikis_where_the_model_takes_it(server, name, options, reasoning):
    backend(server, name, **options).answer(call())

    assert server.requests[0].body.get("reasoning") == reasoning


def test_chat_completions_can_carry_a_pdf(server):
    pdf = ROOT / "datasets/Demo_host_guest/pdfs/demo-01.pdf"

    backend(server, api="chat").answer(call(Pdf(Paper(pdf))))

    assert server.requests[0].path == "/v1/chat/completions"
    assert server.requests[0].pdfs == [pdf.read_bytes()]


def test_the_key_file_serves_when_the_variable_is_not_set(server, home, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    (home / ".config/chemwiki").mkdir(parents=True)
    (home / ".config/chemwiki/openai.key").write_text("sk-from-the-file\n")

    backend(server).answer(call())

    assert server.requests[0].authorization == "Bearer sk-from-the-file"


def test_a_model_list_gives_aliases_prices_and_failover(server, monkeypatch):
    down = ModelServer(lambda request: Failure(503, headers=AT_ONCE))
    monkeypatch.setenv("LAB_KEY", "the-labs-own-key")
    entry = """
  - model_name: lab
    litellm_params: {{model: hosted_vllm/big, api_base: "{}", api_key: os.environ/LAB_KEY}}
    model_info: {{input_cost_per_token: 1e-6, output_cost_per_token: 2.0e-6}}"""
    aliases = "\nrouter_settings: {model_group_alias: {usual: lab}}"
    Path("m.yaml").write_text(
        f"model_list:{entry.format(down.url)}{entry.format(server.url)}{aliases}"
    )
    model = open_backend(ModelOptions("usual", model_list=Path("m.yaml")))

    replies = [gateway().ask(model, call(str(number))) for number in range(3)]
    down.close()

    assert (len(down.requests), len(server.requests)) == (1, 3)
    assert server.requests[0].authorization == "Bearer the-labs-own-key"
    assert replies[0].usd == pytest.approx(0.0012)
    monkeypatch.delenv("LAB_KEY")
    with pytest.raises(InputError, match="LAB_KEY, which is not set"):
        open_backend(ModelOptions("lab", model_list=Path("m.yaml")))


def test_rate_limits_space_the_calls_over_the_deployments():
    pacer = Pacer([(60, None), (None, 6000)])

    booked = [pacer.book(tokens=250) for _ in range(5)]

    assert [deployment for deployment, _ in booked] == [0, 1, 0, 0, 1]
    assert [pause for _, pause in booked] == pytest.approx([0, 0, 1, 2, 2.5], abs=0.3)


@pytest.mark.parametrize(
    ("name", "api", "pdf"),
    [
        ("gpt", "responses", True),
        ("claude", "chat", True),
        ("gemini", "chat", True),
        ("azure", "responses", True),
        ("proxy", "chat", True),
        ("ollama", "chat", False),
        ("vllm", "chat", False),
    ],
)
def test_each_example_in_the_docs_opens(monkeypatch, name, api, pdf):
    for variable in ("OPENAI", "ANTHROPIC", "GEMINI", "AZURE", "LITELLM_PROXY"):
        monkeypatch.setenv(f"{variable}_API_KEY", "a-key")
    monkeypatch.setenv("AZURE_API_BASE", "http://127.0.0.1:1")

    model = open_backend(ModelOptions(name, model_list=ROOT / "docs/models.example.yaml"))

    assert (model.delivery.api, model.delivery.pdf) == (api, pdf)
    assert model.quote(call()) is not None


@pytest.mark.parametrize(
    ("main", "name", "gets_it"),
    [("gpt-4o", "openai/gpt-4o-mini", True), ("openai/gpt-4o", "claude-sonnet-4-5", False)],
)
def test_api_base_is_only_for_the_main_models_provider(server, monkeypatch, main, name, gets_it):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "another-providers-key")

    [deployment] = find_deployments(ModelOptions(name, server.url, api_base_of=main))

    assert (deployment.params.get("api_base") == server.url) == gets_it


def test_a_call_that_waits_for_its_rate_limit_is_not_sent_after_the_run_ends(server):
    entry = {"model_name": "slow", "litellm_params": {"model": "openai/gpt-4o", "rpm": 1}}
    Path("m.yaml").write_text(json.dumps({"model_list": [entry]}))
    door, model = gateway(), backend(server, "slow", model_list=Path("m.yaml"))
    door.ask(model, call("first"))

    threading.Timer(0.3, door.close).start()

    with pytest.raises(Closed):
        door.ask(model, call("second"))
    assert len(server.requests) == 1


def test_once_the_test_begins_a_straggler_of_the_search_is_refused(server):
    door, model = gateway(), backend(server)

    door.restrict_to("test")

    with pytest.raises(Closed):
        door.ask(model, call())
    door.ask(model, call(series="test"))
    assert len(server.requests) == 1
