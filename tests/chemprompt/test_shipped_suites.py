import json
import re
import shutil
import socket
from pathlib import Path

import pytest

from chemprompt.suites.definition import SHIPPED, shipped_suites
from tests.network import only_reaching
from tests.study import FILLER

pytestmark = pytest.mark.usefixtures("pdfs_read_once")


@pytest.fixture
def no_network(monkeypatch):
    def refuse(*arguments, **keywords):
        pytest.fail("the network was used")

    for name in ("connect", "connect_ex", "bind", "sendto"):
        monkeypatch.setattr(socket.socket, name, refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)


def test_smoke_is_reproducible_without_a_network_and_its_folder_travels(cli, no_network):
    first = cli("ablate", "smoke", "--json", "--no-figures")
    assert first.status == 0, first.err
    second = cli("ablate", "smoke", "--json", "--no-figures", cache="empty").json

    assert [arm["reproducible"] for arm in first.json["arms"]] == [False, False]
    assert [(arm["reproducible"], arm["replies"]) for arm in second["arms"]] == [
        (True, "recorded")
    ] * 2
    assert second["arms"][1]["f1"] > second["arms"][0]["f1"] > 0

    copy = Path(shutil.move(second["suite_dir"], "elsewhere"))
    assert cli("report", copy, "--json").json["arms"] == second["arms"]
    assert "examples" in (copy / "figures/quality.svg").read_text(encoding="utf-8")
    assert {path.suffix for path in copy.glob("figures/quality.*")} == {".svg", ".pdf", ".png"}
    assert "figures/quality.svg" in (copy / "summary.md").read_text(encoding="utf-8")
    manifest = json.loads((copy / "suite.manifest.json").read_text(encoding="utf-8"))
    assert manifest["fingerprints"].keys() == {"settings", "data", "metrics"}
    assert manifest["command"].startswith("chemprompt ablate ") and manifest["finished"]


def test_two_processes_give_the_result_of_one(cli):
    cli("ablate", "smoke", "--no-figures")
    arms = cli("ablate", "smoke", "--json", "--no-figures", jobs=2, cache="empty").json["arms"]

    assert [arm["reproducible"] for arm in arms] == [True, True]


def test_a_request_that_was_not_recorded_is_explained(cli, no_network):
    page = Path("changed.wiki")
    page.write_bytes((SHIPPED / "smoke-plain.wiki").read_bytes() + b" Please.")
    finished = cli("ablate", "smoke", "--no-figures", select="plain", prompt_file=page)

    assert finished.status == 2 and "no reply is recorded for this request" in finished.err


@pytest.mark.parametrize("name", shipped_suites())
def test_a_shipped_suite_can_be_planned_without_its_data(cli, no_network, name):
    finished = cli("ablate", name, "--dry-run", "--json", topic="Absent")

    assert finished.status == 0, finished.err
    assert len(finished.json["plan"]) > 1


def test_the_context_suite_needs_no_model(cli, study, no_network):
    for paper in (study.folder / "texts").iterdir():  # A short paper is always kept whole.
        paper.write_text(paper.read_text() + f"\n{FILLER}" * 12)
    result = cli("ablate", "context", "--json", topic=study.topic, data=study.data).json
    whole, *selected = (arm["context"] for arm in result["arms"])

    assert (whole["recall"], whole["rejection_rate"], result["calls"]) == (1, 0, 0)
    assert [each["token_share"] for each in selected] == pytest.approx([0.6, 0.4, 0.2], abs=0.05)
    assert [each["recall"] for each in selected] == [1, 1, 1]
    assert Path(result["suite_dir"], "figures/recall_by_tokens.svg").exists()


@pytest.mark.parametrize("name", ["quickstart", "ablations"])
def test_a_shipped_search_suite_runs_to_its_end(cli, study, name):
    keys = study.settings()
    del keys["max_calls"]
    finished = cli("ablate", name, "--json", "--no-figures", **keys)

    assert finished.status == 0, finished.err
    assert {run["status"] for run in finished.json["runs"]} == {"finished"}
    # Only examples help the scripted model.
    behind = [arm["name"] for arm in finished.json["arms"] if arm["f1"] < 1]
    assert behind == {"quickstart": ["seed"], "ablations": ["no-examples"]}[name]


def test_the_providers_suite_reaches_each_provider_in_its_own_form(cli, study, server, monkeypatch):
    for provider, address in (
        ("OPENAI", server.url),
        ("ANTHROPIC", server.root),
        ("GEMINI", server.root),
    ):
        monkeypatch.setenv(f"{provider}_API_BASE", address)
        monkeypatch.setenv(f"{provider}_API_KEY", "sk-not-a-real-key-12345")
    keys = {"topic": study.topic, "data": study.data, "select": "openai,anthropic,gemini"}
    with only_reaching(server.url):
        finished = cli("ablate", "providers", "--json", "--no-figures", **keys)

    assert finished.status == 0, finished.err
    assert [(arm["f1"], arm["usd"] > 0) for arm in finished.json["arms"]] == [(0.8, True)] * 3
    endings = {re.search(r"\w+(?=\?|$)", request.path)[0] for request in server.requests}
    assert endings == {"responses", "messages", "generateContent"}
