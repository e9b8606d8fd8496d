"""Whom the review server answers, and with what."""

import socket
import threading
import time

import httpx
import pytest

from chemprompt.review.server.background import MODEL_LANE, Background
from optimizers.runs.observer import Observer
from scripts.screenshot_review import TOPIC

pytestmark = pytest.mark.parametrize("case", ["invented"], indirect=True)


@pytest.fixture
def client(serve):
    with httpx.Client(base_url=serve(), trust_env=False) as client:
        yield client


def edited(*cells):
    return [{"cells": each, "rivals": {}} for each in cells]


def test_only_the_page_with_the_token_is_answered(client):
    own = f"http://127.0.0.1:{client.base_url.port}"
    foreign = [
        {"host": "wiki.example"},
        {"host": "127.0.0.1.wiki.example"},
        {"origin": "http://wiki.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
    ]
    paths = ["/", "/call/queue", "/static/app.js", "/toke/", "/token2/", "/tökén/"]

    assert {client.post("call/queue", json={}, headers=h).status_code for h in foreign} == {403}
    assert {client.get(own + path).status_code for path in paths} == {403}
    assert client.post("call/queue", json={}, headers={"origin": own}).status_code == 200
    assert "default-src 'none'" in client.get("").headers["content-security-policy"]


def test_only_the_topics_papers_are_served(client, topic, tmp_path):
    (tmp_path / "private.txt").write_text("private 5 mM")
    topic.write("leaky", pdf="", text="../../private.txt", experiments=[])

    def ask(name, paper, **more):
        return client.post(f"call/{name}", json={"source": {"paper": paper}, **more})

    def picture(**changes):
        usual = {"paper": "paper", "file": 0, "page": 0, "width": 200}
        return client.get("picture", params=usual | changes)

    assert "allow_outside" in ask("files", "leaky").json()[0]["fault"]
    assert ask("page", "leaky", file=0, page=0).status_code == 400
    assert ask("search", "leaky", words="private").json() == []
    assert ask("files", "../../private").status_code == 400
    assert client.get("static/..%2Fworkflow.py").status_code == 404
    assert picture().content.startswith(b"\xff\xd8")
    for wrong in ({"page": 1}, {"page": -1}, {"file": 1}, {"width": 10**6}, {"comparison": ".."}):
        assert picture(**wrong).status_code == 400


def test_bad_requests_are_refused_with_their_cause(client):
    unknown = {"paper": "paper", "base": [], "rows": edited({"colour": "blue"})}

    assert "colour" in client.post("call/save", json=unknown).json()["error"]
    assert "rows" in client.post("call/save", json=unknown | {"rows": 5}).json()["error"]
    assert client.post("call/save", content=b"\xff").status_code == 400
    assert client.post("call/close", json={}).status_code == 404


def test_only_what_the_reviewer_saw_is_confirmed(client, topic, case):
    def call(name, **values):
        return client.post(f"call/{name}", json={"paper": "paper", **values})

    first, second = case.draft
    mine = edited(first | {"temperature": "25"}, second)
    call("save", base=edited(first, second), rows=mine)
    topic.write(experiments=[case.rows[2], first, case.rows[1]], confirmed=False)

    assert call("confirm", rows=mine, reviewer="Ada").status_code == 409
    assert call("confirm", rows=(now := call("table").json()["rows"]), reviewer=" ").is_error
    assert now == edited(case.rows[2], first | {"temperature": "25"}, case.rows[1])
    assert call("confirm", rows=now, reviewer="Ada").status_code == 200
    assert topic.read()["experiments"][1]["temperature"] == "298.15"
    assert client.post("call/queue", json={}).json()["edited"] == []


def test_a_rejected_draft_leaves_the_queue_with_its_edits_and_comes_back_with_them(client, case):
    def call(name, **values):
        return client.post(f"call/{name}", json=values).json()

    mine = edited(case.draft[0] | {"temperature": "25"})
    call("save", paper="paper", base=edited(*case.draft), rows=mine)

    decision = call("decide", id=call("queue")["items"][0]["id"], action="reject", reviewer="Ada")

    assert call("queue")["items"] == []
    call("undo", change=decision["change"], reviewer="Ada")
    assert call("table", paper="paper")["rows"] == mine


def test_gold_that_another_command_writes_is_checked(serve, topic, case):
    topic.write(experiments=case.rows)
    with httpx.Client(base_url=serve(is_started=True), trust_env=False) as client:

        def settled_kinds():
            for _ in range(600):
                first, second = (client.post("call/queue", json={}).json() for _ in range(2))
                if not (first["jobs"] or second["jobs"]):
                    return [item["kind"] for item in second["items"]]
                time.sleep(0.1)
            pytest.fail("The scan does not end.")

        assert settled_kinds() == []
        topic.write(experiments=case.draft)
        assert settled_kinds() == ["finding"]


def test_a_save_whose_answer_was_lost_is_no_clash(client, case):
    base = edited(*case.draft)
    sent, later = (edited(case.draft[0] | {"ka": ka}, case.draft[1]) for ka in ("1", "2"))
    client.post("call/save", json={"paper": "paper", "base": base, "rows": sent})

    again = {"paper": "paper", "base": base, "rows": later, "sent": sent}

    assert client.post("call/save", json=again).json()["rows"] == later


def test_closing_waits_for_a_draft_that_is_being_paid_for(case):
    began, drafted = threading.Event(), []

    class Listener(Observer):
        stopping = (told := threading.Event()).set

    def draft():
        began.set()
        drafted.append(Listener.told.wait(60))

    background = Background(Listener())
    background.start("one", draft, MODEL_LANE)
    began.wait(60)
    background.start("two", draft, MODEL_LANE)

    background.close()

    assert drafted == [True]


def test_a_port_that_is_taken_is_named(topic, cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        finished = cli("review", "--no-open", topic=TOPIC, port=(port := taken.getsockname()[1]))

    assert (finished.status, finished.out) == (2, "")
    assert f"port={port} cannot be used" in finished.err
