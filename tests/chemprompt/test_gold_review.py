"""The commands that suggest, and the whole way from an export to a corrected score."""

import json
import random
import re
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from chemprompt.cli.commands import SUMMARIES
from goldsets.gold import DRAFT_CAVEAT
from metrics.statistics.spot_check import draw, error_rate, inclusion_chances
from tests.curator import Topic
from tests.model_server import Failure
from tests.study import PROFILE

PAPER = "CB7 binds alanine with Ka = 1200 M-1. CB7 binds glycine with Ka = 87 M-1."
ALANINE, GLYCINE = PAPER.replace(". ", ".\n").split("\n")


def row(guest="alanine", ka="1200", host="CB7"):
    return {"host": host, "guest": guest, "ka": ka}


def table(*rows):
    return "```csv\nhost,guest,ka\n" + "".join(f"{','.join(r.values())}\n" for r in rows) + "```"


def saved(**tables):
    Path("saved").mkdir(exist_ok=True)
    for name, rows in tables.items():
        Path("saved", f"{name}.txt").write_text(table(*rows))
    return "saved"


def auditor(claims):
    """Answers each item that starts with one of the claims' keys, and passes over the others."""

    def respond(request):
        items = re.findall(r"^(\d+)\. (.*)", request.text, re.M)
        answers = {
            n: c for n, item in items for start, c in claims.items() if item.startswith(start)
        }
        return json.dumps(
            {
                n: dict(zip(("value", "confidence", "quote"), c, strict=True))
                for n, c in answers.items()
            }
        )

    return respond


@pytest.fixture
def topic(tmp_path, cli):
    return Topic(tmp_path / "data", cli)


@pytest.fixture
def hosted(server):
    return {"model": "openai/gpt-4o", "api_base": server.url}


@pytest.mark.parametrize(
    ("claim", "dropped"),
    [
        (("1.2 mM-1", 0.9, "binds alanine with Ka = 1200"), None),
        (("1200", 0.6, ALANINE), "below the threshold"),
        (("1200", 0.9, PAPER), "below the threshold"),
        (("1200", 0.9, "Alanine has Ka = 1200 M-1"), "quote not in the paper"),
        (("1500", 0.9, ALANINE), "value not in the quote"),
    ],
)
def test_a_models_claim_needs_a_quote_that_bears_it_out(topic, server, hosted, claim, dropped):
    topic.add("a", [row(ka="87", host="Molecule:100007")], PAPER)
    server.respond = auditor({"ka": claim, "guest": ("alanine", 1, ALANINE)})
    result = topic.gold("audit", "--json", **hosted).json
    assert "Molecule" not in server.requests[0].text
    assert result["dropped"] == ({dropped: 1} if dropped else {})
    entry = {"doi": "10.1000/a", "row": 0, "field": "ka", "value": "1200", "_gold": "87"}
    expected = (
        [] if dropped else [entry | {"row_number": 1, "_confidence": 0.9, "_evidence": ALANINE}]
    )
    assert topic.read("gold_corrections.template.json") == expected
    assert (ALANINE in (topic.folder / "gold_review.md").read_text()) == (not dropped)


@pytest.mark.parametrize(
    ("gold", "reading", "suggested", "unsure"),
    [
        ("1250", {"value": "1200 M-1", "verdict": "wrong"}, ["1200"], []),
        ("87", {"value": "1200", "verdict": "Wrong.", "quote": PAPER}, ["1200"], []),
        ("87", {"value": "1200 M-1", "verdict": "right"}, [], []),
        ("1200", {"value": "1.2 mM-1", "verdict": "wrong"}, [], []),
        ("87", {"value": "1200", "verdict": "unknown"}, [], []),
        ("87", {"value": "900", "verdict": "wrong", "quote": "An invented sentence."}, [], []),
        ("87", {"value": "900", "verdict": "wrong", "basis": "figure"}, [], ["from a figure"]),
        ("87", {"value": "", "verdict": "wrong"}, [], ["no such value"]),
    ],
)
def test_a_verdict_suggests_only_what_is_printed(
    topic, server, hosted, gold, reading, suggested, unsure
):
    topic.add("a", [{"ka": gold}], PAPER)
    server.respond = lambda _: json.dumps({"1": {"quote": ALANINE, "confidence": 0.9} | reading})

    result = topic.gold("audit", "--json", **hosted).json

    assert [entry["value"] for entry in topic.read("gold_corrections.template.json")] == suggested
    for finding, words in zip(result["unsure"], unsure, strict=True):
        assert words in finding["message"] and not finding["value"]
        assert finding["message"] in (topic.folder / "gold_review.md").read_text()


@pytest.mark.parametrize(("quote", "confidence"), [("Ka = 1.2 M-1", 0.45), (ALANINE, 0.9)])
def test_a_confirmation_that_quotes_the_gold_counts_against_a_finding(
    topic, server, hosted, quote, confidence
):
    topic.add("a", [row(ka="1.2")], PAPER)
    reading = {"quote": quote, "value": "1.2", "verdict": "right", "confidence": 1}
    server.respond = lambda request: json.dumps({"3": reading})

    [finding] = topic.gold("audit", "--json", threshold=0, **hosted).json["findings"]

    assert (finding["sources"], finding["confidence"]) == (["paper"], confidence)


def test_a_quote_with_an_unreadable_character_gives_no_suggestion(topic, server, hosted):
    paper = "Alanine binds with Ka = \ufffd1200 M-1 in water."
    topic.add("a", [{"ka": "87"}], paper)
    reading = {"quote": paper, "value": "1200", "verdict": "wrong", "confidence": 0.9}
    server.respond = lambda _: json.dumps({"1": reading})

    result = topic.gold("audit", "--json", **hosted).json

    assert result["findings"] == []
    assert "could not be read" in result["unsure"][0]["message"]


def test_a_value_must_suit_its_column(topic, server, hosted):
    topic.write("profile.json", PROFILE | {"columns": {"guest": {"allowed": ["alanine", "urea"]}}})
    topic.add("a", [row("urea", host="CB8")], PAPER)
    claims = {"host": "1200 M-1", "guest": "CB7", "ka": "alanine"}
    server.respond = auditor({name: (value, 1, ALANINE) for name, value in claims.items()})
    result = topic.gold("audit", "--json", **hosted).json
    assert not result["findings"] and result["dropped"] == {"value unfit for its column": 3}


def test_an_audit_keeps_to_its_budget_and_survives_an_outage(topic, server, hosted):
    for name in "abc":
        topic.add(name, [row(ka="1.2")], f"Paper {name}. {PAPER}")
    server.respond = auditor({"ka": ("1200", 0.8, ALANINE)})
    done = topic.gold("audit", "--json", max_calls=2, **hosted)
    assert (done.status, len(server.requests), list(done.json["unread"])) == (1, 2, ["c"])
    assert [f["sources"] for f in done.json["findings"]] == [["paper", "model"]] * 2 + [["paper"]]
    server.respond = lambda request: Failure(503)
    done = topic.gold("audit", "--json", retries=0, **hosted)
    assert (done.status, len(server.requests), len(done.json["findings"])) == (3, 3, 3)


def test_an_audit_that_has_checked_nothing_fails(topic, server, hosted):
    topic.add("a", [row()], PAPER)
    server.respond = lambda request: "I cannot help with that."
    done = topic.gold("audit", **hosted)
    assert done.status == 1 and "no reply that can be read" in done.err


def test_an_audit_keeps_an_earlier_review(topic):
    topic.add("a", [row(ka="1.2")], PAPER)
    for _ in range(2):
        assert "earlier review" not in topic.gold("audit", "--no-ask").out
    template = topic.read("gold_corrections.template.json")
    (topic.folder / "gold_review.md").write_text("My notes")
    assert "gold_review.1" in topic.gold("audit", "--no-ask", threshold=1).out
    assert (topic.folder / "gold_review.1/gold_review.md").read_text() == "My notes"
    assert topic.read("gold_review.1/gold_corrections.template.json") == template != []


def test_a_draft_keeps_a_numbers_qualifiers(topic):
    topic.write("profile.json", PROFILE | {"columns": {"ka": {"wiki_unit": "mM-1"}}})
    (topic.folder / "texts/new.txt").write_text(PAPER)
    topic.gold("draft", paper="new", extracted=saved(new=[row(ka="~1.2")]))
    assert topic.rows("new") == [row(ka="~1.2 mM-1")]


def test_the_embedded_model_audits_the_demo(cli, embedded_model):
    pytest.importorskip("xllamacpp")
    result = cli("gold", "audit", "Demo_host_guest", "--json", paper="demo-01", out="review").json
    assert (result["calls"], result["cells"], result["unread"]) == (1, 5, {})
    assert "unanswered" not in result["dropped"] and Path("review/gold_review.md").exists()


def test_the_whole_way_and_only_a_person_changes_gold(cli, topic, server, hosted):
    lines = ["doi,host,guest,ka"]
    for n in range(6):
        lines.append(f"10.1000/{n},CB7,alanine,{'87' if n else '1.2'}")
    Path("rows.csv").write_text("\n".join(lines))
    assert topic.gold("import", "rows.csv").status == 0
    assert {f["kind"] for f in topic.gold("check", "--json").json["findings"]} == {"missing paper"}
    for n in range(6):
        part = ("test", "test", "train", "validation")[n % 4]
        name = f"10.1000_{n}"
        topic.add(name, topic.rows(name), f"Paper {n}. {PAPER}", doi=f"10.1000/{n}", split=part)
    (topic.folder / "texts/new.txt").write_text(f"A new paper. {PAPER}")
    server.respond = lambda request: table(row()) if "Items:" not in request.text else "{}"
    place = {"topic": topic.name, "data": topic.data}
    run = cli("run", "--json", optimizer="baseline", repeats=3, **place, **hosted).json["run_dir"]
    original = topic.snapshot()

    def f1():
        return cli("score", "--json", run=run).json["f1"]

    before, unattended = (
        f1(),
        {
            "import": {"investigations": "rows.csv"},
            "check": {},
            "audit": hosted,
            "draft": {"min_count": 7, **hosted},
            "candidates": {},
            "sample": {},
            "aliases": {},
            "fetch": {"unpaywall": server.url, "email": "a@lab.example"},
            "apply": {},
            "confirm": {"paper": "new"},
            "undo": {"list": True},
        },
    )
    assert {f"gold {name}" for name in unattended} == {n for n in SUMMARIES if n.startswith("gold")}
    Path("rows.csv").write_text("\n".join(lines).replace("87", "99"))
    for name, settings in unattended.items():
        assert topic.gold(name, **settings).status == {"apply": 2, "confirm": 2, "audit": 1}.get(
            name, 0
        )
        assert original.items() <= topic.snapshot().items() and f1() == before
    template = topic.read("gold_corrections.template.json")
    assert [(e["doi"][-1], e["value"]) for e in template] == [(n, "1200") for n in "0145"]

    labels = topic.folder / "gold/new.json"
    assert topic.gold("confirm", paper="new", labels=labels, reviewer="A. B.").status == 0
    shutil.copy(
        topic.folder / "gold_corrections.template.json", topic.folder / "gold_corrections.json"
    )
    assert topic.gold("apply").status == 0 and before < f1() == 1
    best = cli("status", "--json", **place).json["best_run"]
    assert best["run_dir"] == run and best["gold_changed"]
    assert topic.gold("undo").status == 0 and f1() == before
    assert original.items() <= topic.snapshot().items()


def test_drafts_are_the_richest_and_scored_only_when_asked(cli, topic):
    wiki_units = {"columns": {"ka": {"wiki_unit": "mM-1"}}}
    topic.write("profile.json", PROFILE | wiki_units)
    topic.add("a", [row()], PAPER)
    for name in ("poor", "10.5555_rich", "copy"):
        (topic.folder / f"texts/{name}.txt").write_text(
            PAPER + " More." * len(name) * (name != "copy")
        )
    invented = [row("x", "1"), row("y", "2"), row("z", "3")]
    found = [row(ka="1.2"), row("glycine", "0.087")]
    folder = saved(a=found[:1], poor=invented, copy=found, **{"10.5555_rich": found})
    assert topic.gold("draft", min_count=2, extracted=folder).status == 0
    assert set(topic.snapshot()) == {"a.json", "10.5555_rich.json"}
    file = topic.read("gold/10.5555_rich.json")
    assert (file["doi"], file["confirmed"], file["origin"]) == (
        "10.5555/rich",
        False,
        "model-labelled",
    )
    assert file["experiments"] == [row(), row("glycine", "87")]
    assert topic.gold("draft", paper="a", extracted=folder).status == 2
    place = {"topic": topic.name, "data": topic.data}
    assert len(cli("score", "--json", extracted=folder, **place).json["publications"]) == 1
    assert DRAFT_CAVEAT in cli("score", extracted=folder, drafts=True, **place).out
    status = cli("status", "--json", **place).json
    assert (status["papers"], status["rows"], status["drafts"]) == (1, 1, ["10.5555_rich"])
    assert topic.gold("draft", min_count=9, extracted=folder).status == 1


def test_what_extract_wrote_is_queued_and_drafted(cli, topic, server, hosted):
    topic.add("a", [row()], PAPER)
    Path("inbox").mkdir()
    Path("inbox/new paper.txt").write_text(f"New. {PAPER}")
    opinion = json.dumps({"1": {"quote": ALANINE, "confidence": 0.25}})
    server.respond = lambda request: opinion if "Items:" in request.text else table(row())
    cli("extract", "inbox", topic=topic.name, data=topic.data, out="new", critic=0.5, **hosted)
    for state in ("unlabelled", "draft"):
        [entry] = topic.gold("candidates", "--json", extracted="new").json["candidates"]
        assert (entry["state"], entry["confidence"], entry["rows"]) == (state, 0.25, [row()])
        assert topic.gold("draft", min_count=2, extracted="new").status == 0
    assert topic.read("gold/new paper.json")["drafted_by"] == "openai/gpt-4o"


def test_the_queue_puts_the_informative_first_and_repeats_nothing(topic):
    for name, ka in {"sound": "1200", "scale1": "1.2", "scale2": "1.2", "done": "1200"}.items():
        topic.add(name, [row(ka=ka)], f"{name}. {PAPER}")
    topic.add("passage", [row(ka="1.2")], f"Again. {PAPER}", doi="10.1000/scale1")
    topic.add("unsure", [row()], f"Unsure. {PAPER}", confirmed=False, confidence=0.05)
    topic.gold("confirm", paper="done", labels=topic.write("l.json", [row(ka="3")]), reviewer="A")
    (topic.folder / "texts/new.txt").write_text(f"New. {PAPER}")
    result = topic.gold("candidates", "--json", extracted=saved(new=[row("x", "7")])).json
    assert [c["id"] for c in result["candidates"]] == ["unsure", "passage", "new", "scale2"]
    assert [c["new_errors"] for c in result["candidates"]] == [[], ["gold: scale in ka"], [], []]
    assert topic.read("gold_candidates.json") == result
    assert "## 3. new" in (topic.folder / "gold_candidates.md").read_text()


def test_a_spot_check_is_recorded_and_falls_due_again(cli, topic):
    topic.add("a", [row(), row("glycine", "87000")], PAPER)

    def review():
        findings = cli("doctor", "--json", topic=topic.name, data=topic.data, review_days=30)
        return next(f for f in findings.json["findings"] if f["check"] == "review")

    assert review()["severity"] == "warning"
    cells = topic.gold("sample", "--json", size=3).json["cells"]
    assert len(cells) == 3 and all(
        (ALANINE, GLYCINE)[cell["row"]] in cell["_evidence"] for cell in cells
    )
    assert [cell["_chance"] for cell in cells if cell["_gold"] == "87000"] == [1]
    assert topic.gold("sample", "--record", reviewer="A. B.").status == 2
    judged = [cell | {"verdict": "Wrong" if cell["_gold"] == "87000" else True} for cell in cells]
    topic.write("gold_sample.json", {"population": 6, "cells": judged})
    assert topic.gold("sample").status == topic.gold("sample", "--record").status == 2
    result = topic.gold("sample", "--record", "--json", reviewer="A. B.").json
    assert result["wrong"] == 1 and result["interval"][0] < result["error_rate"] < 1 / 3
    assert review()["severity"] == "ok" and "A. B." in review()["message"]
    assert topic.gold("sample").status == 0
    change = topic.read("journal/0001/change.json")
    topic.write(
        "journal/0001/change.json", change | {"time": str(datetime.now(UTC) - timedelta(30))}
    )
    assert review()["severity"] == "warning" and "gold sample" in review()["fix"]


def test_the_weights_of_a_draw_are_taken_out_of_its_estimate():
    wrong = [n < 50 for n in range(500)]
    chances = inclusion_chances([4 if n < 40 or n > 480 else 1 for n in range(500)], 40)
    draws = [draw(chances, random.Random(seed)) for seed in range(300)]
    results = [error_rate([wrong[n] for n in d], [chances[n] for n in d]) for d in draws]
    assert {len(d) for d in draws} == {40}
    assert sum(rate for rate, _ in results) / 300 == pytest.approx(0.1, abs=0.01)
    assert sum(low <= 0.1 <= high for _, (low, high) in results) >= 0.93 * 300


def test_an_alias_has_the_effect_that_was_shown(cli, topic):
    topic.write("aliases.json", {"_note": "kept", "Ala": ["alanine"]})
    topic.add("a", [row(), row("glycine", "87"), row("ethanol", "5"), row("valine", "300")], PAPER)
    topic.add("b", [row(host="Molecule:100007"), row("serine", "9")], PAPER)
    others = [row("alanine", "87"), row("methanol", "5"), row("Val", "999", "CB8")]
    folder = saved(a=[row("2-aminopropanoic acid"), *others], b=[row(host="Q7x")])
    proposals = topic.gold("aliases", "--json", extracted=folder).json["proposals"]
    pairs = {(p["gold"], p["extracted"]) for p in proposals}
    assert pairs == {("alanine", "2-aminopropanoic acid"), ("Molecule:100007", "Q7x")}
    [chosen] = [p for p in proposals if p["gold"] == "alanine"]
    assert topic.gold("aliases", extracted=folder, accept="nothing").status == 2
    assert topic.gold("aliases", extracted=folder, accept=chosen["id"]).status == 0
    assert topic.read("aliases.json") == {"_note": "kept", "Ala": ["alanine", chosen["extracted"]]}
    score = cli("score", "--json", topic=topic.name, data=topic.data, extracted=folder).json
    assert chosen["gain"] > 0 and score["f1"] == pytest.approx(chosen["f1"])


def test_status_counts_what_is_filled(cli, topic):
    topic.add("a", [row(), row(ka="n/a")], PAPER, split="train")
    topic.add("b", [row(), row(ka="")], split="test")
    result = cli("status", "--json", topic=topic.name, data=topic.data).json
    assert result["columns"][2] == {"name": "ka", "filled": 2, "share": 0.5}
    assert result["splits"] == {"train": ["a"], "validation": [], "test": ["b"]}
    assert [(p["rows"], p["has_paper"]) for p in result["publications"]] == [(2, True), (2, False)]


def test_doctor_reports_every_fault_with_its_fix(cli, topic, server, hosted, monkeypatch):
    topic.add("a", [row() | {"hots": "x"}])
    hosted["model"] = "openai/gpt-6.1-sol"  # One that has no day of retirement.

    def faults(*flags):
        done = cli(
            "doctor", "--json", *flags, topic=topic.name, data=topic.data, wiki="no", **hosted
        )
        found = [f for f in done.json["findings"] if f["severity"] != "ok"]
        assert done.status == 1 and all(f["fix"] for f in found) and "sk-not" not in done.out
        return {f["check"] for f in found}

    usual = {"wiki", "profile", "papers", "review"}
    assert faults() == usual and not server.requests
    assert faults("--probe") == usual
    server.respond = lambda request: Failure(401, "bad key sk-not-a-real-key-12345")
    assert faults("--probe") == usual | {"model"}
    monkeypatch.delenv("OPENAI_API_KEY")
    assert faults() == usual | {"keys"}


def test_doctor_asks_for_more_papers_than_there_are(cli, topic, hosted):
    for number in range(22):
        topic.add(f"p{number}", [row()], split="test" if number < 5 else "train")

    done = cli("doctor", topic=topic.name, data=topic.data, **hosted)

    assert "The test part has 5 DOIs" in done.out and "min_count=25" in done.out
