"""The real embedded model. The first run downloads it."""

import urllib.error
import urllib.request
from pathlib import Path

import pytest

import chemprompt
from goldsets.goldset import DEMO_TOPIC
from programs.gateway.backends import open_backend
from programs.gateway.options import ModelOptions

pytestmark = pytest.mark.usefixtures("embedded_model")


def test_the_demo_runs_to_a_verdict_without_a_key():
    result = chemprompt.run(DEMO_TOPIC, limit=6, max_calls=8, optimizer="optuna")

    assert result.model == "local/HuggingFaceTB/SmolLM2-360M-Instruct"
    assert (result.verdict, result.usd, result.search.candidates) == ("no_evidence", 0, 1)
    assert result.test.seed.layout == 1
    assert result.search.winner.f1 > 0.2


def test_json_replies_follow_the_schema():
    report = chemprompt.evaluate(DEMO_TOPIC, split="train", limit=1, structured=True)

    assert report.layout == 1


def test_a_whole_paper_is_refused_with_the_sizes(study, cli):
    (study.folder / "texts" / "p05.txt").write_text("A word or two. " * 2000)

    finished = cli("run", topic="Binding", data=study.data)

    assert finished.status == 2
    assert "reads 7,168 tokens" in finished.err
    assert "p05.txt has 10," in finished.err
    assert not Path("runs").exists()


def test_the_port_is_on_loopback_and_needs_the_key():
    backend = open_backend(ModelOptions())
    address = backend._server.url
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    assert address.startswith("http://127.0.0.1:")
    with pytest.raises(urllib.error.HTTPError, match="401"):
        opener.open(f"{address}/completion", data=b'{"prompt": "Hi", "n_predict": 1}')
    backend.close()


def test_a_llama_cpp_server_of_the_users_takes_the_same_grammar(monkeypatch):
    own = open_backend(ModelOptions())
    monkeypatch.setenv("LLAMA_API_KEY", own._server.key)

    report = chemprompt.evaluate(
        DEMO_TOPIC, split="train", limit=1, model=f"local/{own._server.url}"
    )

    assert report.model == "local/HuggingFaceTB--SmolLM2-360M-Instruct.Q8_0.gguf"
    assert report.layout == 1
    own.close()


def test_a_file_that_is_no_model_is_named():
    Path("bad.gguf").write_text("not a model")

    with pytest.raises(chemprompt.InputError, match=r"bad\.gguf"):
        open_backend(ModelOptions("local/bad.gguf"))
