"""`batch=true`, through real litellm against a loopback server in the documented shape."""

import json
import threading
import time
from pathlib import Path

import pytest

import chemprompt
from programs.gateway.batches import desk
from tests.billing_server import MODEL, BillingServer, File
from tests.chemprompt.test_attachments import write_pdf
from tests.model_server import Failure, Received

pytestmark = pytest.mark.usefixtures("blank_figures")

FILTERED = Failure(400, "This content was flagged for possible biological risk.", code="bio_policy")


@pytest.fixture
def provider(study):
    study.server = BillingServer(study.respond)
    yield study.server
    study.server.close()


@pytest.fixture
def evaluate(study, provider, cli):
    """Each call is a restart, on the 8 test papers."""
    usual = {"model": MODEL, "batch": True, "split": "test"}
    return lambda **changes: cli("evaluate", "--json", **study.settings(**usual | changes))


def sizes(provider):
    return [len(provider.rows_of(batch)) for batch in provider.batches.values()]


def until_done(command, provider, **changes):
    for _ in range(20):
        if (finished := command(**changes)).status != 4:
            return finished
        provider.finish()
    raise AssertionError("It never ends.")


def test_a_batch_is_submitted_once_and_its_replies_serve_every_tier(evaluate, provider):
    first, again = evaluate(), evaluate()
    provider.finish()
    done, direct = evaluate(), evaluate(batch=False)

    assert (first.status, again.status, done.status, sizes(provider)) == (4, 4, 0, [8])
    assert "8 requests wait" in first.err and "batch-0" in first.err
    assert (done.json["new_calls"], done.json["usd"]) == (8, pytest.approx(provider.usd))
    assert (direct.json["new_calls"], direct.json["f1"]) == (0, done.json["f1"])
    assert sorted(provider.deleted) == sorted(provider.files)
    assert provider.files["file-0"].form["expires_after[seconds]"] == str(3 * 24 * 3600)


def test_what_a_batch_holds_is_not_bought_again_when_batch_is_left_out(evaluate, provider):
    evaluate()
    refused = evaluate(batch=False)
    [record] = Path("home").rglob("batches/*/*.json")

    assert (refused.status, provider.charges) == (2, [])
    assert "batch=true" in refused.err and record.name in refused.err.replace("\n", "")
    record.unlink()
    assert evaluate(batch=False).json["new_calls"] == 8


def test_wait_goes_on_by_itself(evaluate, provider, monkeypatch):
    sleep = time.sleep

    def a_day_passes(seconds):
        is_the_command = threading.current_thread() is threading.main_thread()
        return provider.finish() if is_the_command else sleep(seconds)

    monkeypatch.setattr(time, "sleep", a_day_passes)

    assert (evaluate(wait=True).status, sizes(provider)) == (0, [8])


@pytest.mark.parametrize("arrives", [True, False])
def test_a_submission_that_was_cut_off_is_not_made_twice(evaluate, provider, arrives):
    def no_answer(method, path, answer):
        if (method, path) != ("POST", "/v1/batches"):
            return answer()
        provider.intercept = lambda method, path, answer: answer()
        return 502, answer()[1] if arrives else {}

    provider.intercept = no_answer

    assert [evaluate(max_usd=9).status for _ in "12"] == [3, 4]
    assert sizes(provider) == [8]


def test_what_failed_or_expired_is_sent_again_and_a_filtered_paper_is_not(
    study, evaluate, provider
):
    failures = {2: FILTERED, 5: Failure(500)}
    provider.respond = lambda r: failures.pop(study.paper_in(r), None) or study.respond(r)
    evaluate(max_usd=9)
    provider.finish(expire_after=5)

    done = until_done(evaluate, provider, max_usd=9)

    assert sizes(provider) == [8, 4]
    assert [*done.json["unscored"]] == ["p02"] and len(provider.charges) == 7
    assert "risk. (bio_policy)" in done.json["unscored"]["p02"]


def test_max_usd_holds_however_long_the_replies_are_and_frees_what_they_leave(evaluate, provider):
    provider.reasoning = lambda request: 10**6
    stopped = until_done(evaluate, provider, max_usd=0.2)
    runaway, first_batches = provider.usd, len(provider.batches)
    provider.reset()
    provider.reasoning = lambda request: 500
    done = until_done(evaluate, provider, max_usd=0.1, cache="other")

    assert stopped.status == 2 and "max_usd" in stopped.err and 0.1 < runaway <= 0.2
    assert (done.status, done.json["unscored"], len(provider.charges)) == (0, {}, 8)
    assert sizes(provider)[first_batches] < 8


@pytest.mark.parametrize(
    ("code", "status", "submitted"), [("token_limit_exceeded", 4, [8, 4]), ("bad_model", 3, [8])]
)
def test_a_batch_that_fails_whole_is_halved_or_reported(
    evaluate, provider, code, status, submitted
):
    evaluate()
    errors = {"object": "list", "data": [{"code": code, "message": "It cannot run."}]}
    provider.batches["batch-0"] |= {"status": "failed", "errors": errors}

    finished = evaluate()

    assert (finished.status, sizes(provider)) == (status, submitted)
    assert ("It cannot run." in finished.err) == (status == 3)


def test_a_batch_that_the_provider_does_not_know_is_not_replaced_in_silence(evaluate, provider):
    evaluate()
    provider.deleted.append("batch-0")

    finished = evaluate()

    [record] = Path("home").rglob("batches/*/*.json")
    assert (finished.status, sizes(provider)) == (3, [8])
    assert record.name in finished.err.replace("\n", "")


def test_a_search_in_batches_finds_what_it_finds_directly_for_half(study, provider):
    settings = {"model": MODEL, "optimizer": "guideline", "max_calls": 46, "max_usd": 50}
    direct, _ = study.search(**settings, cache="direct", out="direct")
    provider.reset()

    while (result := study.search(**settings, batch=True)[0]).status == "waiting":
        provider.finish()

    assert (result.winner, result.calls) == (direct.winner, direct.calls)
    assert (len(provider.charges), provider.usd) == (direct.calls, pytest.approx(direct.usd / 2))
    assert len(provider.batches) <= 6 and len([*Path("runs").glob("*/*")]) == 1


def test_extract_uploads_a_pdf_once_and_splits_a_file_that_would_be_too_large(
    study, provider, cli, monkeypatch
):
    monkeypatch.setattr(desk, "_MOST_BYTES", 1)
    provider.respond = lambda request: "```csv\nhost,guest,ka\nCB[7],amine,5\n```"
    Path("new").mkdir()
    for name in "ab":
        write_pdf(Path("new", f"{name}.pdf"), f"Paper {name} says that Ka is 5.")
    settings = study.settings(model=MODEL, batch=True, out="out", jobs=2)

    def extract():
        return cli("extract", "new", "--json", **settings)

    extract()
    provider.finish(expire_after=0)
    done = until_done(extract, provider)

    pdfs = {name: file for name, file in provider.files.items() if file.content[:4] == b"%PDF"}
    sent = {charge.request.parts[0]["file_id"] for charge in provider.charges}
    assert (done.status, sizes(provider), sent) == (0, [1, 1, 1, 1], pdfs.keys())
    assert {(f.form["purpose"], "expires_after[seconds]" in f.form) for f in pdfs.values()} == {
        ("user_data", True)
    }
    assert cli("extract", "new", "--json", **settings | {"batch": False}).json["reused"] == 2


def test_compare_submits_the_batches_of_all_models_at_once(study, provider, cli):
    # Either model's longest possible replies would take all of this money.
    models = f"{MODEL},openai/gpt-6-luna"
    settings = study.settings(model=models, batch=True, limit=12, max_usd=0.7)

    waiting = cli("compare", **settings)
    provider.finish()

    assert (waiting.status, sizes(provider)) == (4, [12, 12])
    assert "batch-0" in waiting.err and "batch-1" in waiting.err
    assert cli("compare", **settings).status == 0


def test_azure(evaluate, provider, monkeypatch):
    monkeypatch.setenv("AZURE_API_KEY", "not-a-real-key")
    monkeypatch.setenv("AZURE_API_VERSION", "2025-04-01-preview")

    done = until_done(evaluate, provider, model="azure/gpt-6.1-sol", api_base=provider.root)

    assert (done.status, sizes(provider)) == (0, [8])


def test_gemini(study, evaluate, provider, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "not-a-real-key")
    when, batch = "2026-12-30T00:00:00Z", {}

    def result(row):
        text = study.respond(Received("", row["body"], ""))
        body = {
            "choices": [{"finishReason": "stop", "message": {"content": text}}],
            "usage": {"promptTokens": 1000, "completionTokens": 100, "totalTokens": 1300},
        }
        return {"custom_id": row["custom_id"], "response": {"status_code": 200, "body": body}}

    def route(method, path, headers, content):
        if path == "/upload/v1beta/files":
            return 200, {}, ("X-Goog-Upload-URL", f"{provider.root}/session")
        if path == "/session":
            uri = f"{provider.root}/v1beta/files/{provider.keep(File(content))}"
            file = {"uri": uri, "sizeBytes": "1", "createTime": when, "displayName": "input"}
            return 200, {"file": file}
        if path == "/v1beta/models/gemini-4-neon:batchGenerateContent":
            name = json.loads(content)["batch"]["input_config"]["file_name"]
            batch["input_file_id"] = name.removeprefix("files/")
            return 200, {"name": "batches/1", "metadata": {"createTime": when}}
        if path == "/v1beta/batches/1":
            state = {"state": "BATCH_STATE_SUCCEEDED", "output": {"responsesFile": "files/out"}}
            return 200, {"name": "batches/1", "metadata": {"createTime": when, **state}}
        if path == "/download/v1beta/files/out:download":
            return 200, "\n".join(
                json.dumps(result(row)) for row in provider.rows_of(batch)
            ).encode()
        return 200 if method == "DELETE" else 404, {}

    provider.route = route

    done = until_done(
        evaluate, provider, model="gemini/gemini-4-neon", api_base=f"{provider.root}/v1beta"
    )

    assert done.status == 0
    assert done.json["usd"] == pytest.approx(8 * (1000 * 1.5e-6 + 300 * 7.5e-6))


@pytest.mark.parametrize("model", ["anthropic/claude-opus-5", "packets/folder"])
def test_batches_are_refused_where_none_can_be_created(study, monkeypatch, model):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "not-a-real-key")

    with pytest.raises(chemprompt.InputError, match="batch=true"):
        chemprompt.evaluate(**study.settings(model=model, batch=True))
    assert not study.server.requests
