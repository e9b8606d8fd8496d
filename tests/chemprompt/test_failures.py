"""Runs that cannot start, and runs that are stopped."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import chemprompt
from tests.model_server import Failure
from tests.study import row

pytestmark = [pytest.mark.shortcut, pytest.mark.usefixtures("blank_figures")]


def assert_refused(finished, study, *words):
    assert finished.status == 2
    assert [word for word in words if word not in finished.err] == []
    assert study.server.requests == []
    assert not Path("runs").exists()


def test_a_missing_key(study, cli, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")

    assert_refused(cli("run", **study.settings()), study, "OPENAI_API_KEY", "chemwiki/openai.key")


def test_a_missing_key_of_the_proposer(study, cli):
    settings = study.settings(optimizer="mipro", proposer_model="anthropic/claude-sonnet-4-5")

    assert_refused(cli("run", **settings), study, "ANTHROPIC_API_KEY")


def test_a_broken_gold_file(study, cli):
    study.gold(5).write_text('{"doi": "10.0/5",\n "experiments": [}')

    assert_refused(cli("run", **study.settings()), study, "p05.json", "line 2", "Mend")


def test_a_missing_pdf(study, cli):
    study.gold(5).write_text(json.dumps({"doi": "10.1/a", "experiments": [row(5)]}))

    assert_refused(cli("run", **study.settings()), study, "pdfs/10.1_a.pdf", "Save each")
    for name in ("run", "doctor"):
        told = cli(name, **study.settings())
        assert "move its gold file out of gold/" in " ".join((told.out + told.err).split())
    study.gold(5).rename("set aside.json")
    assert cli("run", "--plan", **study.settings()).status == 0


def test_a_paper_that_is_too_long(study, cli):
    (study.folder / "texts" / "p05.txt").write_text("word " * 120_000)

    assert_refused(cli("run", **study.settings()), study, "p05.txt", "128,000", "longer context")


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"topic": "Bindnig"}, ["Unknown topic Bindnig", "Did you mean Binding?"]),
        ({"max_call": 3}, ["Did you mean max_calls?"]),
        ({"optimizer": "mirpo"}, ["Did you mean mipro?"]),
        ({"max_calls": 10}, ["needs 16 calls", "at least 20"]),
        ({"max_calls": "many"}, ["max_calls=many", "integer"]),
        ({"model": "openai/unlisted", "max_usd": 5}, ["price of openai/unlisted"]),
        ({"model": "nonesuch"}, ["provider/name"]),
        ({"prompt_file": "absent.wiki"}, ["absent.wiki"]),
        ({"limit": 2}, ["no paper for the test part"]),
        ({"export_prompt": True}, ["wiki="]),
        ({"export_prompt": True, "wiki": "data/Binding/profile.json"}, ["no folder"]),
        ({"export_prompt": True, "wiki": "wikischema/MediaWiki"}, ["too deep"]),
    ],
)
def test_a_bad_setting(study, cli, changes, words):
    assert_refused(cli("run", **study.settings(**changes)), study, *words)


def test_a_seed_that_quotes_a_test_paper(study, cli):
    winner = Path(chemprompt.run(**study.settings(out="earlier")).run_dir, "prompt.wiki")
    quoted = next(n for n in range(24) if row(n)["guest"] in winner.read_text())
    study.add(quoted, "test")
    study.server.requests.clear()

    assert_refused(cli("run", **study.settings(prompt_file=winner)), study, f"p{quoted:02}")


@pytest.mark.parametrize(
    ("optimizer", "good_calls"),
    [("factorial", 3), ("factorial", 30), ("mipro", 30), ("optuna", 70)],
)
def test_a_key_refused_in_mid_run_names_no_winner(study, cli, optimizer, good_calls):
    finished_run = chemprompt.run(**study.settings(optimizer=optimizer, cache="other", out="other"))
    good_calls = min(good_calls, finished_run.calls - 5)
    study.server.requests.clear()
    refusal = Failure(401, "Incorrect API key provided: sk-not-a-real-key-12345")
    requests = study.server.requests
    study.server.respond = lambda r: refusal if len(requests) > good_calls else study.respond(r)

    finished = cli("run", "--json", **study.settings(optimizer=optimizer))

    folder = Path(finished.json["run_dir"])
    assert finished.status == 3
    assert "the key was refused" in finished.err
    assert "not-a-real-key" not in finished.err + finished.out
    assert [finished.json[key] for key in ("winner", "verdict", "test")] == [None] * 3
    assert not (folder / "prompt.wiki").exists()
    assert len(requests) <= good_calls + 4
    assert cli("export", run=folder, wiki="wiki", force=True).status == 1

    study.server.respond = study.respond
    resumed = cli("run", "--json", resume=folder).json
    assert resumed["winner"] == finished_run.winner
    assert resumed["new_calls"] == finished_run.calls - finished.json["new_calls"]


def test_a_resumed_run_shares_max_usd_with_the_first(study):
    first = chemprompt.run(**study.settings(max_usd=0.2))

    second = chemprompt.run(resume=first.run_dir, max_calls=160)
    assert first.usd + second.usd <= 0.2

    third = chemprompt.run(resume=first.run_dir, max_usd=0.4)
    assert third.search.calls > first.search.calls


def test_a_failure_of_the_json_test_leaves_the_verdict_of_the_csv_page(study):
    def no_json_in_the_test(request):
        fails = "text" in request.body and study.paper_in(request) % 3 == 2
        return Failure(503) if fails else study.respond(request)

    study.server.respond = no_json_in_the_test

    result = chemprompt.run(**study.settings(structured=True, retries=0))

    assert (result.verdict, result.structured_test) == ("better", None)
    assert "JSON replies did not take place" in result.warnings[0]


def test_after_an_outage_in_the_test_the_next_step_is_to_finish_it(study, cli):
    unanswered = range(8, 24, 3)
    study.server.respond = lambda r: (
        Failure(503) if study.paper_in(r) in unanswered else study.respond(r)
    )

    finished = cli("run", **study.settings(retries=0, max_calls=50))

    [folder] = Path("runs").glob("*/*")
    assert "not final" in finished.out and "left out 6 papers" in finished.out
    assert f"chemprompt run resume={folder}\n" in finished.out
    study.server.respond = study.respond
    resumed = cli("run", "--json", resume=folder).json
    assert (resumed["verdict"], resumed["new_calls"]) == ("better", 12)


def test_an_evaluation_that_runs_out_of_money_does_not_look_complete(study, cli):
    finished = cli("evaluate", "--json", **study.settings(max_usd=0.012))

    assert finished.status == 1
    assert len(finished.json["publications"]) + len(finished.json["unscored"]) == 24


def test_ctrl_c_keeps_the_best_so_far_and_every_reply(study):
    has_a_best = threading.Event()

    def interrupt_once_examples_lead(request):
        best = [path.read_text() for path in Path("runs").rglob("prompt.wiki")]
        if best and "Excerpt:" in best[0] and not has_a_best.is_set():
            has_a_best.set()
            os.kill(process.pid, signal.SIGINT)
        return study.respond(request)

    study.server.respond = interrupt_once_examples_lead
    settings = study.settings(optimizer="mipro", concurrency=1)
    process = subprocess.Popen(
        [
            sys.executable,
            "-m",
            "optimizers.run",
            "--json",
            *(f"{k}={v}" for k, v in settings.items()),
        ],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    out, err = process.communicate(timeout=200)

    result = json.loads(out)
    assert process.returncode == 130
    assert "Traceback" not in err
    assert (result["status"], result["verdict"]) == ("interrupted", None)
    assert "Excerpt:" in Path(result["run_dir"], "prompt.wiki").read_text()
    assert result["new_calls"] == len(study.server.requests)


def test_a_printed_command_can_be_pasted_whatever_the_folder_is_called(study, cli):
    study.server.respond = lambda request: Failure(401)
    failed = cli("run", **study.settings(out="Ann's runs; $new"))
    [folder] = Path("Ann's runs; $new").glob("*/*")

    exported = cli("export", run=folder, wiki="wiki")
    scored = cli("score", run=folder)

    for text in (failed.out, failed.err, exported.err, scored.err):
        [command] = re.findall(r"chemprompt run .*", text)
        assert shlex.split(command) == ["chemprompt", "run", f"resume={folder}"]
