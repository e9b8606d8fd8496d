"""A search from end to end, with a scripted model."""

import csv
import json
from pathlib import Path

import pytest

import chemprompt
from chemprompt.reports.tables import dollars
from tests.model_server import Failure
from tests.study import FILLER, row

pytestmark = [pytest.mark.shortcut, pytest.mark.usefixtures("blank_figures")]


def test_without_a_gain_the_seed_stays(study):
    study.helps = "words that no page has"

    result = chemprompt.run(**study.settings())

    assert result.search.candidates > 3
    assert (result.verdict, result.winner) == ("no_evidence", result.seed)


def test_a_gain_that_holds_only_on_validation_papers_is_worse(study):
    def overfitted(request):
        reply = study.respond(request)
        unlucky = (study.paper_in(request) or 0) % 3 == 2 and "Excerpt:" in request.text
        return "I found nothing." if unlucky else reply

    study.server.respond = overfitted

    assert chemprompt.run(**study.settings()).verdict == "worse"


def test_a_proposer_reads_excerpts_and_never_a_paper(study):
    chemprompt.run(**study.settings(optimizer="mipro", proposer_model="openai/gpt-4o-mini"))

    proposals = [r for r in study.server.requests if r.body["model"] == "gpt-4o-mini"]
    assert any("CB[7] binds amine-" in request.text for request in proposals)
    assert not any(FILLER[:60] in request.text or request.pdfs for request in proposals)


@pytest.mark.parametrize("optimizer", ["factorial", "baseline"])
@pytest.mark.parametrize("limits", [{}, {"max_usd": 0.16, "max_tokens": 200}])
def test_repeating_a_run_makes_no_new_call(study, optimizer, limits):
    first = chemprompt.run(**study.settings(optimizer=optimizer, **limits))
    bought = len(study.server.requests)

    second = chemprompt.run(**study.settings(optimizer=optimizer, concurrency=2, **limits))

    assert len(study.server.requests) == bought
    assert (second.new_calls, second.usd) == (0, 0)
    # A batch that max_usd cuts short is dropped whole, so a repeat may skip some of its replies.
    assert second.calls == first.calls or first.search.limit == "max_usd"
    price = first.usd / first.calls
    assert (first.stored_usd, second.stored_usd) == (0, pytest.approx(second.calls * price))
    summary = Path(second.run_dir, "summary.md").read_text()
    assert f"The stored replies had cost {dollars(second.stored_usd)}" in summary.replace("\\", "")
    assert (second.winner, second.test.interval) == (first.winner, first.test.interval)
    assert second.run_dir != first.run_dir
    assert (first.test.earlier_runs, second.test.earlier_runs) == (0, 1)


def test_max_usd_stops_the_search_and_leaves_enough_for_the_test(study):
    result = chemprompt.run(**study.settings(optimizer="optuna", max_usd=0.16))

    assert len(study.server.requests) * 0.0035 == pytest.approx(result.usd)
    assert 0.08 < result.usd <= 0.16
    assert "max_usd" in result.search.stopped
    assert len(result.test.publications) == 8


def test_stored_replies_cost_nothing_under_max_usd(study):
    first = chemprompt.run(**study.settings())

    assert chemprompt.run(**study.settings(max_usd=0)).winner == first.winner


@pytest.mark.parametrize("optimizer", ["factorial", "optuna"])
def test_the_users_variant_is_tried_and_can_win(study, tmp_path, optimizer):
    study.helps = "Always give Ka."
    (tmp_path / "mine.txt").write_text("Be brief.\n---\nAlways give Ka.\n")

    result = chemprompt.run(**study.settings(optimizer=optimizer, variants=tmp_path / "mine.txt"))

    winner = Path(result.run_dir, "prompt.wiki").read_text()
    assert result.verdict == "better"
    assert "Always give Ka." in winner
    assert "host,guest,ka" in winner


def test_a_candidate_that_loses_is_dropped_early(study):
    study.server.respond = lambda r: "Nothing." if "Excerpt:" in r.text else study.respond(r)

    result = chemprompt.run(**study.settings(optimizer="optuna"))

    rows = list(csv.DictReader(Path(result.run_dir, "metrics.csv").read_text().splitlines()))
    assert {row["publications"] for row in rows if row["status"] == "pruned"} == {"4"}
    assert result.winner == result.seed


def test_a_structured_winner_is_tested_again_as_a_csv_page(study):
    study.server.respond = lambda r: study.respond(r) if "text" in r.body else "No table."

    result = chemprompt.run(**study.settings(structured=True))

    schema = study.server.requests[0].body["text"]["format"]
    assert schema["schema"]["properties"]["experiments"]["items"]["required"] == list(row(0))
    assert result.structured_test.verdict == "better"
    assert result.verdict == "no_evidence"
    assert "JSON" not in Path(result.run_dir, "prompt.wiki").read_text()


def test_repeats_are_separate_draws(study):
    result = chemprompt.run(**study.settings(optimizer="baseline", repeats=3))

    assert result.calls == len(study.server.requests) == 24


@pytest.mark.shortcut(False)
def test_the_run_folder_holds_everything_but_the_key(study, cli):
    finished = cli("run", "--json", **study.settings())

    folder = Path(finished.json["run_dir"])
    files = [path for path in Path().rglob("*") if path.is_file()]
    assert json.loads((folder / "result.json").read_text()) == finished.json
    assert {path.name for path in folder.iterdir()} == {
        *("manifest.json", "result.json", "prompt.wiki", "metrics.csv", "summary.md", "memory.md"),
        "program.json",
        *("stdout.log", "trend.png", "trend.pdf", "ledger.jsonl", "candidates", "replies"),
        "evidence.json",
    }
    calls = finished.json["calls"]
    assert len(list((folder / "replies").rglob("*.txt"))) == calls
    assert len((folder / "ledger.jsonl").read_text().splitlines()) == calls
    manifest = json.loads((folder / "manifest.json").read_text())
    assert manifest["delivery"] == {"api": "responses", "pdf": True, "images": True}
    assert study.server.requests[0].authorization == "Bearer sk-not-a-real-key-12345"
    assert not [path for path in files if b"not-a-real-key" in path.read_bytes()]


def test_the_last_screen_gives_the_evidence_and_the_next_command(study, cli):
    screen = " ".join(cli("run", **study.settings()).out.split())

    assert "F1 0.800 1.000 +0.200 +0.200 to +0.200" in screen
    assert "On 8 papers the winner is better than the baseline" in screen
    assert "chemprompt export run=runs/Binding/" in screen


def test_a_test_paper_that_the_provider_fails_on_is_left_out_for_both(study):
    def flaky(request):
        fails = study.paper_in(request) == 2 and "Excerpt:" in request.text
        return Failure(503) if fails else study.respond(request)

    study.server.respond = flaky

    result = chemprompt.run(**study.settings(retries=0))

    assert list(result.test.unscored) == ["p02"]
    assert (result.test.dois, result.test.winner.f1) == (7, 1)


def test_the_test_does_not_reuse_the_replies_of_an_evaluation(study):
    chemprompt.evaluate(**study.settings())

    assert chemprompt.run(**study.settings(optimizer="baseline")).new_calls == 8
