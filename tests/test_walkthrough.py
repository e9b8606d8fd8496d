"""docs/walkthrough.md from end to end, with its own commands in its own order."""

import json
import os
import signal
from contextlib import closing
from pathlib import Path
from xml.sax.saxutils import escape

import pytest

from chemwiki.live.api import USER_VARIABLE
from tests import my_topic
from tests.manual import ROOT, blocks
from tests.mediawiki import COLLEAGUE
from tests.network import only_reaching
from tests.reports.contents import cells_in
from tests.study import row
from tests.unpaywall_server import UnpaywallServer
from tests.wiki_imports import (
    IN_THE_TABLE,
    JOB,
    ai_import,
    correct,
    load_export,
    page_text,
    table_text,
)

WRONG_UNIT = my_topic.PROMPT.replace("in M-1", "in mM-1")


def curated_imports():
    """An export of imports whose tables a curator has ticked. Saving each would be slow."""

    def page(title, *revisions):
        xml = "".join(
            f"<revision><timestamp>2025-01-{day:02}T00:00:00Z</timestamp><contributor><username>"
            f"Colleague</username></contributor><comment>{comment}</comment>"
            f"<text>{escape(text)}</text></revision>"
            for day, (comment, text) in enumerate(revisions, 1)
        )
        return f"<page><title>{title}</title><ns>0</ns>{xml}</page>"

    pages = []
    for n in my_topic.PAPERS[1:]:
        tables = (table_text([row(n) | tick], my_topic.NAME) for tick in ({}, {"include": "true"}))
        pages.append(page(f"Paper {n}/inv0", *zip((JOB, IN_THE_TABLE), tables, strict=True)))
        pages.append(page(f"Paper {n}", (JOB, page_text(my_topic.doi(n), my_topic.NAME))))
    Path("imports.xml").write_text(f'<mediawiki version="0.11">{"".join(pages)}</mediawiki>')
    return Path("imports.xml").absolute()


@pytest.fixture
def world(mediawiki, server, monkeypatch):
    """Gives Unpaywall's address."""
    my_topic.fill(mediawiki, WRONG_UNIT)
    my_topic.write_wikischema(WRONG_UNIT)
    load_export(mediawiki, curated_imports())
    first, last = my_topic.PAPERS[0], len(my_topic.PAPERS) + 1
    keys = {"template": my_topic.NAME}
    ai_import(mediawiki, "Corrected", my_topic.doi(first), [row(first) | {"ka": "1"}], **keys)
    correct(mediawiki, "Corrected", [row(first)], **keys)
    ai_import(mediawiki, "Untouched", my_topic.doi(last), [row(last)], **keys)
    Path("new_papers").mkdir()
    for number in (last - 1, last):
        name = my_topic.doi(number).replace("/", "_")
        Path("new_papers", f"{name}.pdf").write_bytes(my_topic.pdf(number))
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    server.respond = my_topic.respond
    with closing(UnpaywallServer()) as unpaywall:
        for number in (*my_topic.PAPERS, last):
            link = unpaywall.serve(f"/{number}.pdf", my_topic.pdf(number))
            unpaywall.add(my_topic.doi(number), link)
        with only_reaching(mediawiki.url, server.url, unpaywall.url):
            yield f"{unpaywall.url}/v2"


def test_from_the_wiki_and_back(world, mediawiki, server, cli, blank_figures, monkeypatch):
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

    step("gold import")
    gold = [json.loads(path.read_text()) for path in Path("datasets/My_topic/gold").iterdir()]
    drafts = [file["doi"] for file in gold if not file.get("confirmed", True)]
    assert (len(gold), drafts) == (len(my_topic.PAPERS) + 1, [my_topic.doi(21)])
    assert len(step("gold fetch", unpaywall=world)["fetched"]) >= len(my_topic.PAPERS)
    live = step("monitor")["publications"]
    assert sorted(p["gold_cells"] - p["true_positives"] for p in live) == [0] * 19 + [1]
    doubts = [f for f in step("doctor")["findings"] if f["severity"] != "ok"]
    page_fault, molecules = (f for f in doubts if f["check"] != "review")
    assert "1 lint error. ka is asked for in mM-1" in page_fault["message"]
    assert "stored F1 can be too high" in molecules["fix"] and doubts[-1]["check"] == "review"
    assert doubts[-1]["fix"] == f"chemprompt review topic=My_topic wiki={mediawiki.url}"
    errors = [f for f in step("lint", status=1)["findings"] if f["severity"] == "error"]
    assert [(error["rule"], error["column"]) for error in errors] == [("wrong-unit", "ka")]
    models = step("compare", cache="apart")["models"]
    assert [model["name"] for model in models] == ["openai/gpt-6.1-sol", "openai/gpt-6-luna"]
    assert models[1]["verdict"] == "no_worse" and models[1]["f1"] == models[0]["f1"]
    server.requests.clear()
    plan = step("run")
    assert plan["usd"] > 0 and server.requests == []

    def respond_until_ctrl_c(request):
        if any(request is each for each in server.requests[24:25]):
            os.kill(os.getpid(), signal.SIGINT)
        return my_topic.respond(request)

    server.respond = respond_until_ctrl_c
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
    assert all(paper in cells_in(report) for paper in run["splits"]["test"])
    assert "<mark>mM</mark>-1" in shown

    winner = Path(run["run_dir"], "prompt.wiki").read_text()
    assert Path(step("export")["path"]).read_text() == winner and "mM-1" not in winner
    assert not step("publish")["written"]
    assert mediawiki.text(my_topic.PROMPT_TITLE) == WRONG_UNIT
    assert step("publish")["written"]
    assert mediawiki.text(my_topic.PROMPT_TITLE) == winner.strip()

    step("extract")
    new = "10.1000 binding.20"
    assert [paper["status"] for paper in step("publish pages=")["papers"]] == [
        "to create",
        "skipped",
    ]
    assert mediawiki.text(new) is None
    assert step("publish pages=")["written"]
    assert f"|ka={row(20)['ka']}\n" in mediawiki.text(f"{new}/inv0")
    assert {"Publication", "My topic"} <= set(mediawiki.categories(new))

    monkeypatch.setenv(USER_VARIABLE, COLLEAGUE)  # Who may delete.
    step("publish pages=")
    assert (mediawiki.text(new), mediawiki.text(f"{new}/inv0")) == (None, None)
    step("publish")
    assert mediawiki.text(my_topic.PROMPT_TITLE) == WRONG_UNIT
    assert page == []
