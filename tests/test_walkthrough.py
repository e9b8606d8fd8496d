"""docs/walkthrough.md from end to end, with its own commands in its own order."""

import os
import signal
from contextlib import closing
from pathlib import Path

import pytest

from tests import my_topic
from tests.manual import ROOT, blocks
from tests.network import only_reaching
from tests.unpaywall_server import UnpaywallServer

WRONG_UNIT = my_topic.PROMPT.replace("in M-1", "in mM-1")


@pytest.fixture
def world(mediawiki, server, monkeypatch):
    """Gives Unpaywall's address."""
    my_topic.fill(mediawiki, WRONG_UNIT)
    my_topic.write_wikischema(WRONG_UNIT)
    my_topic.export_publications()
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)

    def respond(request):
        if any(request is each for each in server.requests[24:25]):
            os.kill(os.getpid(), signal.SIGINT)
        return my_topic.respond(request)

    server.respond = respond
    with closing(UnpaywallServer()) as unpaywall:
        for number in my_topic.PAPERS:
            link = unpaywall.serve(f"/{number}.pdf", my_topic.pdf(number))
            unpaywall.add(my_topic.doi(number), link)
        with only_reaching(mediawiki.url, server.url, unpaywall.url):
            yield f"{unpaywall.url}/v2"


def test_from_the_wiki_and_back(world, mediawiki, server, cli):
    page = [c for block in blocks("sh", [ROOT / "docs/walkthrough.md"]) for c in block.commands()]
    mine = {my_topic.WIKI_URL: mediawiki.url}

    def step(name, status=0, **more):
        words = page.pop(0)
        assert " ".join(words).startswith(name)
        for theirs, value in mine.items():
            words = [word.replace(theirs, value) for word in words]
        finished = cli(*words, "--json", **more)
        assert finished.status == status, finished.err
        return finished.json

    assert len(step("gold import")["publications"]) == len(my_topic.PAPERS)
    assert len(step("gold fetch", unpaywall=world)["fetched"]) == len(my_topic.PAPERS)
    assert {f["check"] for f in step("doctor")["findings"] if f["severity"] != "ok"} == {"review"}
    errors = [f for f in step("lint", status=1)["findings"] if f["severity"] == "error"]
    assert [(error["rule"], error["column"]) for error in errors] == [("wrong-unit", "ka")]
    plan = step("run")
    assert plan["usd"] > 0 and server.requests == []

    stopped = step("run", status=130)
    mine["<stopped>"] = Path(stopped["run_dir"]).name
    run = step("run resume=")
    mine["<run>"] = Path(run["run_dir"]).name
    assert (stopped["status"], run["verdict"]) == ("interrupted", "better")
    assert len(server.requests) == run["calls"] <= plan["calls"]
    assert 0 < run["new_calls"] == run["calls"] - stopped["new_calls"] < run["calls"]

    suite = step("ablate", figures=False)
    assert [(arm["name"], arm["f1"]) for arm in suite["arms"]] == [("guideline", 1), ("optuna", 1)]
    assert [each["new_calls"] > 0 for each in suite["runs"]] == [False, True]

    [report] = step("report")["html"]
    shown = Path(report).read_text(encoding="utf-8")
    assert all(paper in shown for paper in run["splits"]["test"]) and "mM-1" in shown

    winner = Path(run["run_dir"], "prompt.wiki").read_text()
    assert Path(step("export")["path"]).read_text() == winner and "mM-1" not in winner
    assert not step("publish")["written"]
    assert mediawiki.text(my_topic.PROMPT_TITLE) == WRONG_UNIT
    assert step("publish")["written"]
    assert mediawiki.text(my_topic.PROMPT_TITLE) == winner.strip()
    assert page == []
