"""Claude gets the paper first, unless the stored replies were asked for in the other order."""

from pathlib import Path

import pytest

from tests.programs.calling import NEW_CLAUDE

pytestmark = pytest.mark.usefixtures("blank_figures")


@pytest.fixture
def claude(study, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "not-a-real-key")
    for name in "ab":
        Path(f"{name}.wiki").write_text(f"[SYSTEM-LIKE INSTRUCTIONS]\nRule {name}.\n[TASK]\nRead.")
    return study.settings(model=NEW_CLAUDE, api_base=study.server.root, limit=3)


def test_a_changed_page_opens_with_the_same_marked_paper(study, cli, claude):
    cli("compare", a="a.wiki", b="b.wiki", **claude)

    requests = study.server.requests
    assert len(requests) == 6 and len({str(request.parts[0]) for request in requests}) == 3
    for request in requests:
        assert "system" not in request.body and "Rule" in request.parts[-1]["text"]
        assert "Manuscript" in request.parts[0]["text"] and "cache_control" in request.parts[0]


def test_replies_in_the_earlier_order_are_kept_and_never_mixed_with_the_new(study, cli, claude):
    cli("evaluate", prompt_file="a.wiki", api="chat", **claude)

    compared = cli("compare", "--json", a="a.wiki", b="b.wiki", **claude)
    paper = study.folder / "texts" / f"p{study.paper_in(study.server.requests[0]):02}.txt"
    del claude["limit"]
    extracted = cli("extract", paper, "--json", prompt_file="a.wiki", **claude)

    assert (compared.json["new_calls"], extracted.json["new_calls"]) == (3, 0)
    assert all("system" in request.body for request in study.server.requests)
    assert "api=responses" in compared.err


def test_a_search_in_the_earlier_order_replays(study, claude):
    first, _ = study.search(**claude | {"limit": 9, "iterations": 1, "api": "chat"})
    again, _ = study.search(**claude | {"limit": 9, "iterations": 1})

    assert (again.winner, again.calls, again.new_calls) == (first.winner, first.calls, 0)
