"""Each provider's own ways, through real litellm, against a server that answers in its form."""

from dataclasses import replace
from pathlib import Path

import pytest

from chembase.errors import InputError, ProviderError
from goldsets.papers import Paper
from programs.gateway.calls import Filtered, NoCapacity, Pdf, Rejected, TimedOut, TransientFailure
from programs.gateway.hosted import failures
from programs.gateway.waiting import with_retries
from tests.model_server import Answer, Failure, Hang, Raw
from tests.network import only_reaching
from tests.programs.calling import GPT, NEW_CLAUDE, call, gateway, in_turn, listed, stored

AZURE, GEMINI = "azure/gpt-6.1-sol", "gemini/gemini-3.8-flash"
OLLAMA, VLLM = "ollama_chat/qwen3.5:27b", "hosted_vllm/Qwen/Qwen3.5-27B"
PROXY, OPENROUTER = "litellm_proxy/lab-model", "openrouter/anthropic/claude-sonnet-5.5"
BEDROCK = "bedrock/us.anthropic.claude-sonnet-5-5"
PDF = Pdf(Paper(Path(__file__).parents[2] / "datasets/Demo_host_guest/pdfs/demo-01.pdf"))
PAPER = "The catalyst gave carbon monoxide. " * 1100


@pytest.fixture
def model(server):
    """Opens a model at the test's server. Any other connection fails the test."""

    def opened(name, info=None, params=None, **options):
        keys = {"api_key": "not-a-real-key"}
        if name.startswith("bedrock/"):
            keys["aws_region_name"] = "us-east-1"
        address = server.root if name.startswith(("azure", "ollama", "bedrock")) else server.url
        entry = {"model": name, "api_base": address, **keys, **(params or {})}
        return listed(server, entry, info, **options)

    with only_reaching(server.url):
        yield opened


@pytest.mark.parametrize("name", [GPT, AZURE, NEW_CLAUDE, GEMINI, OLLAMA, VLLM, PROXY, OPENROUTER])
def test_a_reply_has_its_text_its_usage_and_the_model_that_gave_it(server, model, name):
    served = {"modelVersion" if name == GEMINI else "model": "the-snapshot"}
    in_turn(server, Answer("Whole", changes=served), Answer("Hal", cut_off=True))

    whole, half = model(name).answer(call()), model(name).answer(call())

    assert (whole.text, whole.input_tokens, whole.output_tokens) == ("Whole", 1000, 100)
    assert (whole.ending, half.ending) == ("stop", "length")
    assert whole.model == ("qwen3.5:27b" if name == OLLAMA else "the-snapshot")


def gemini_ends(reason):
    return Answer(changes={"candidates": [{"finishReason": reason}]})


AZURE_FILTER = {
    "message": "The response was filtered due to the prompt triggering Azure OpenAI's content "
    "management policy.",
    "code": "content_filter",
    "innererror": {"code": "ResponsibleAIPolicyViolation"},
}
CLAUDE_FILTER = {
    "type": "invalid_request_error",
    "message": "Output blocked by content filtering policy",
}
OPENROUTER_FILTER = {
    "code": 403,
    "message": 'This model requires moderation. Your input was flagged for "illicit"',
    "metadata": {"reasons": ["illicit"]},
}
CUT_BY_A_FILTER = {"status": "incomplete", "incomplete_details": {"reason": "content_filter"}}
FAILED = {"status": "failed", "error": {"code": "bio_policy", "message": "Not allowed."}}
BLOCKED_PROMPT = {"candidates": [], "promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}


@pytest.mark.parametrize(
    ("name", "answer", "is_billed"),
    [
        (GPT, Failure(400, "Not allowed.", code="bio_policy"), False),
        (
            GPT,
            Failure(400, "We have limited access to this content.", code="invalid_prompt"),
            False,
        ),
        (GPT, Answer(changes=FAILED), True),
        (GPT, Answer("Hal", changes=CUT_BY_A_FILTER), True),
        (GPT, Answer(refused=True), True),
        (AZURE, Failure(400, body={"error": AZURE_FILTER}), False),
        (NEW_CLAUDE, Failure(400, body={"type": "error", "error": CLAUDE_FILTER}), False),
        (NEW_CLAUDE, Answer("Hal", stream_ends=[{"type": "error", "error": CLAUDE_FILTER}]), False),
        (NEW_CLAUDE, Answer(refused=True, usage=(1000, 0)), False),
        (NEW_CLAUDE, Answer("Hal", refused=True), True),
        (GEMINI, gemini_ends("RECITATION"), True),
        (GEMINI, gemini_ends("SAFETY"), True),
        (GEMINI, Answer(usage=(1000, 0), changes=BLOCKED_PROMPT), True),
        (OPENROUTER, Failure(403, body={"error": OPENROUTER_FILTER}), False),
        (PROXY, Failure(400, "litellm.ContentPolicyViolationError: no", code="400"), False),
    ],
)
def test_a_filter_refuses_one_paper_and_is_neither_retried_nor_stored(
    server, model, name, answer, is_billed
):
    in_turn(server, answer, "Fine")
    door, backend = gateway(), model(name)

    with pytest.raises(Filtered, match="reading paper: refused by the provider's content filter"):
        door.ask(backend, call())

    assert (stored(), door.budget.usd > 0) == ([], is_billed)
    assert door.ask(backend, call("Another")).text == "Fine"


def test_a_filters_outage_is_no_refusal(server, model):
    in_turn(server, Failure(503, "The moderation service is down."))

    with pytest.raises(TransientFailure):
        model(GPT).answer(call())


def gemini_quota(span):
    kind = "type.googleapis.com/google.rpc"
    quota = {"quotaId": f"GenerateRequests{span}PerProjectPerModel-FreeTier"}
    error = {
        "code": 429,
        "status": "RESOURCE_EXHAUSTED",
        "message": "You exceeded your current quota, please check your plan and billing details.",
        "details": [
            {"@type": f"{kind}.QuotaFailure", "violations": [quota]},
            {"@type": f"{kind}.RetryInfo", "retryDelay": "47s"},
        ],
    }
    return Failure(429, body={"error": error})


def test_gemini_is_given_the_wait_in_its_body_and_a_days_quota_ends_the_run(server, model):
    in_turn(server, gemini_quota("PerMinute"), "Fine", gemini_quota("PerDay"))
    gemini, pauses = model(GEMINI), []

    with_retries(lambda: gemini.answer(call()), 4, pauses.append)
    with pytest.raises(ProviderError, match="quota for the day"):
        with_retries(lambda: gemini.answer(call()), 4, pauses.append)

    assert (pauses, len(server.requests)) == ([47], 3)


def test_geminis_flex_tier(server, model):
    full = Failure(503, body={"error": {"code": 503, "status": "UNAVAILABLE", "message": "Busy"}})
    in_turn(server, "Hi", "Hi", full)
    flex = model(GEMINI, service_tier="flex")

    assert flex.answer(call()).usd == pytest.approx(model(GEMINI).answer(call()).usd / 2)
    assert [request.body.get("serviceTier") for request in server.requests] == ["flex", None]
    with pytest.raises(NoCapacity):
        flex.answer(call())


def test_a_call_that_times_out_is_booked_and_sent_only_once_more(server, model):
    server.respond = lambda request: Hang()
    gpt, booked = model(GPT, timeout=0.5), []

    def attempt():
        try:
            return gpt.answer(call(PAPER))
        except TimedOut as failure:
            booked.append(failure.usd)
            raise

    with pytest.raises(TimedOut, match=r"may be billed.*attempt 2 of 2"):
        with_retries(attempt, 4, lambda seconds: None)

    assert all(len(PAPER) / 4 * 2e-6 < usd < gpt.quote(call(PAPER)).input_usd for usd in booked)


def test_a_connection_that_is_lost_after_a_long_wait_is_booked_too(server, model, monkeypatch):
    server.respond = lambda request: Raw()
    with pytest.raises(TransientFailure) as at_once:
        model(GPT).answer(call(PAPER))
    monkeypatch.setattr(failures, "_SECONDS_OF_WORK", 0)
    with pytest.raises(TimedOut) as late:
        model(GPT).answer(call(PAPER))

    assert at_once.value.usd == 0 < late.value.usd


@pytest.mark.parametrize(("name", "api"), [(GPT, "responses"), (GPT, "chat"), (NEW_CLAUDE, "chat")])
def test_a_stream_gives_the_same_reply_and_half_a_stream_gives_none(server, model, name, api):
    answer = Answer("Whole", usage=(2000, 100), cached=1200, written=300)
    in_turn(server, answer, answer, replace(answer, stream_ends=[]))
    plain, streamed = (model(name, params={"stream": on}, api=api) for on in (False, True))

    assert plain.answer(call()) == streamed.answer(call())
    assert plain.endpoint(call()) == streamed.endpoint(call())
    assert [bool(request.body.get("stream")) for request in server.requests] == [False, True]
    with pytest.raises(TransientFailure):
        streamed.answer(call())


def test_an_overload_in_the_middle_of_a_stream_is_tried_again(server, model):
    error = {"type": "overloaded_error", "message": "Overloaded"}
    in_turn(server, Answer("Hal", stream_ends=[{"type": "error", "error": error}]))

    with pytest.raises(TransientFailure, match="Overloaded"):
        model(NEW_CLAUDE).answer(call())


def test_the_error_of_a_stream_reads_as_its_message(server, model):
    in_turn(server, Failure(400, 'It\'s "µ" that is wrong'))

    with pytest.raises(Rejected, match=r'HTTP 400: It\'s "µ" that is wrong\)'):
        model(NEW_CLAUDE).answer(call())


def test_claude_streams_where_its_reply_may_be_long(server, model):
    model(NEW_CLAUDE).answer(call())
    model(NEW_CLAUDE, max_tokens=8000).answer(call())

    assert [bool(request.body.get("stream")) for request in server.requests] == [True, False]


def test_ollama_gets_room_for_the_paper_and_may_not_cut_it(server, model):
    too_long = Failure(400, body={"error": "the input length exceeds the context length"})
    in_turn(server, Answer("Hi", usage=(9600, 5)), too_long)

    model(OLLAMA).answer(call(PAPER))
    with pytest.raises(Rejected, match="too long") as refused:
        model(OLLAMA, params={"num_ctx": 8192}).answer(call(PAPER))

    sized, own = (request.body for request in server.requests)
    assert (sized["truncate"], sized["shift"], own["truncate"]) == (False, False, False)
    assert (sized["options"]["num_ctx"], own["options"]["num_ctx"]) == (32768, 8192)
    assert "num_ctx" in refused.value.fix


@pytest.mark.parametrize("name", [OLLAMA, VLLM])
def test_a_reply_to_the_tail_of_a_paper_is_not_kept(server, model, name):
    in_turn(server, Answer("A table", usage=(2050, 100)))

    with pytest.raises(Rejected, match="read only 2,050 tokens"):
        gateway().ask(model(name), call(PAPER))
    assert stored() == []


@pytest.mark.parametrize("name", [OLLAMA, VLLM])
@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("A draft:\n```csv\na\n1\n```\n</think>\n\nThe answer", "The answer"),
        ("\n<think>One</think><think>Two</think>The answer", "The answer"),
        ("<think>A draft:\n```csv\na\n1\n```", ""),
        ("I think that a < b.", "I think that a < b."),
    ],
)
def test_reasoning_is_no_part_of_a_reply(server, model, name, text, kept):
    in_turn(server, text)

    assert model(name).answer(call()).text == kept


def test_a_reply_that_is_cut_off_before_its_reasoning_ends_is_empty(server, model):
    in_turn(server, Answer("A draft", cut_off=True), Answer("Done.</think>Hal", cut_off=True))

    assert [model(VLLM).answer(call()).text for _ in range(2)] == ["", "Hal"]


def test_claude_on_bedrock_is_priced_and_is_shown_the_pdfs_pages(server, model):
    claude = model(BEDROCK)

    reply = claude.answer(call(PDF))

    assert (claude.delivery.pdf, server.requests[0].path.rpartition("/")[2]) == (True, "invoke")
    assert server.requests[0].parts[0]["type"] == "document"
    assert reply.usd == pytest.approx(1000 * 2.2e-6 + 100 * 1.1e-5)
    assert claude.warnings == []
    assert "only the text" in model(BEDROCK.replace("/", "/converse/")).warnings[0]


@pytest.mark.parametrize(
    ("name", "info"),
    [(OPENROUTER, {}), (PROXY, {"base_model": GPT}), (PROXY, {"base_model": "claude-sonnet-5-5"})],
)
def test_a_resold_model_has_its_makers_facts(model, name, info):
    resold = model(name, info)

    assert (resold.delivery.pdf, resold.quote(call()).usd_per_output_token) == (True, 1e-5)


def test_the_cost_that_a_server_reports_is_booked_unless_the_user_gives_prices(server, model):
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100, "cost": 0.25}
    by_proxy = Answer(headers={"x-litellm-response-cost": "0.5"})
    unpriced = Answer(headers={"x-litellm-response-cost": "0"})
    in_turn(server, Answer(changes={"usage": usage}), *[by_proxy] * 3, unpriced)
    own = {"input_cost_per_token": 1e-6, "output_cost_per_token": 0}
    entries = [(OPENROUTER,), (PROXY,), ("openai/lab-model",), (PROXY, own), (PROXY,)]

    paid = [model(*entry).answer(call()).usd for entry in entries]

    assert paid == [0.25, 0.5, 0.5, pytest.approx(0.001), None]


@pytest.mark.parametrize("api", ["responses", "chat"])
def test_an_azure_deployment_is_what_base_model_or_the_reply_says(server, model, api):
    server.respond = lambda request: Answer(changes={"model": "gpt-6.1-sol-2026-09-29"})
    told = model("azure/gpt-4o-mini", {"base_model": AZURE}, api=api, reasoning_effort="high")
    guessed = model("azure/gpt-4o-mini", api=api)

    assert [each.answer(call()).usd for each in (told, guessed)] == pytest.approx([0.003] * 2)
    assert "high" in str(server.requests[0].body)
    assert (told.warnings, "base_model" in guessed.warnings[0]) == ([], True)
    assert "Did you mean" in model("azure/x", {"base_model": "azure/gpt-6.1-soll"}).warnings[0]


@pytest.mark.parametrize("name", [GPT, "openai/gpt-7-new", "azure/our-deployment"])
def test_a_model_that_may_always_reason_gets_no_effort_none_and_no_temperature(server, model, name):
    model(name).answer(call(temperature=1.4))

    assert not {"reasoning", "temperature"} & set(server.requests[0].body)


def test_a_files_reasoning_is_kept(server, model):
    own = {"reasoning": {"effort": "high", "summary": "auto"}}

    model("openai/gpt-6-luna", params=own).answer(call())
    model("openai/gpt-6-luna", params=own, reasoning_effort="low").answer(call())

    assert [request.body["reasoning"] for request in server.requests] == [
        own["reasoning"],
        {"effort": "low", "summary": "auto"},
    ]


@pytest.mark.parametrize("setting", [{"reasoning_effort": "none"}, {"temperature": 0.2}])
def test_a_setting_that_every_call_would_fail_on_is_refused_at_once(model, setting):
    with pytest.raises(InputError, match="always reasons"):
        model(GPT, **setting)


def test_an_evaluation_leaves_out_a_paper_that_is_refused_with_status_200(study, cli):
    for number in range(5, 24):
        study.gold(number).unlink()
    study.server.respond = lambda r: Answer(study.respond(r), refused=study.paper_in(r) == 3)

    result = cli("evaluate", "--json", **study.settings(model=GPT)).json

    assert (len(result["publications"]), list(result["unscored"])) == (4, ["p03"])
