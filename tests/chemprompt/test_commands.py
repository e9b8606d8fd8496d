"""evaluate, score, topic and text, and the ways of giving settings."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import chemprompt
from tests.model_server import Answer, Failure

pytestmark = [pytest.mark.shortcut, pytest.mark.usefixtures("blank_figures")]


def test_evaluate_scores_a_prompt(study, cli):
    report = cli("evaluate", "--json", **study.settings(split="validation")).json

    assert (report["precision"], report["recall"]) == (1, pytest.approx(2 / 3))
    assert (report["calls"], report["input_tokens"]) == (8, 1000)
    assert report["headroom"][0]["gain"] == pytest.approx(0.2)


def test_a_providers_failure_is_no_score_but_a_cut_off_reply_is(study, cli):
    faults = {0: Failure(500), 1: Answer("```csv\nhost,guest,ka\nCB[7],ami", cut_off=True)}
    study.server.respond = lambda r: faults.get(study.paper_in(r)) or study.respond(r)

    finished = cli("evaluate", "--json", **study.settings(retries=0))

    cut_off = finished.json["publications"][0]
    assert finished.status == 3
    assert list(finished.json["unscored"]) == ["p00"]
    assert (cut_off["id"], cut_off["f1"]) == ("p01", 0)
    assert "cut off" in cut_off["problems"][0]


def test_score_reads_json_csv_and_raw_replies(study, cli):
    Path("saved").mkdir()
    Path("saved/p00.json").write_text(
        '[{"host": "cucurbit[7]uril", "guest": "amine-00x", "ka": 1e3}]'
    )
    Path("saved/p01.csv").write_text("host;guest;ka [mM-1]\nCB7;amine-01x;1,14\n")
    Path("saved/p02.txt").write_text("```csv\nhost,guest,ka [mM-1]\nCB7,amine-02x,1.274\n```")

    report = cli("score", "--json", topic="Binding", data=study.data, extracted="saved").json
    screen = cli("score", topic="Binding", data=study.data, extracted="saved").out

    assert [(p["id"], p["true_positives"]) for p in report["publications"]] == [
        ("p00", 3),
        ("p01", 3),
        ("p02", 2),
    ]
    assert (report["f1"], report["f1_before_names"]) == pytest.approx((8 / 9, 7 / 9))
    assert len(report["unscored"]) == 21
    assert 'row 1, ka: expected "1274", got "1.274": 1000 times too small' in screen


def test_the_replies_of_a_run_can_be_scored_again(study):
    result = chemprompt.run(**study.settings())

    replies = Path(result.run_dir, "replies", result.seed)
    report = chemprompt.score("Binding", replies, data=study.data, split="test")

    assert report.f1 == result.test.seed.f1


def test_topic_shows_both_units_and_their_source(cli):
    columns = cli("topic", "--json", topic="Host Guest interaction").json["columns"]

    kd = next(column for column in columns if column["name"] == "kd")
    assert (kd["kind"], kd["unit"], kd["wiki_unit"]) == ("quantity", "M", "mM")
    assert kd["sources"]["unit"] == "built-in"


def test_text_prints_a_paper_without_reading_it_as_markup(cli):
    Path("a paper.txt").write_bytes("[b]CB[7][/b] at 5 µM\x1b[2J".encode("cp1252"))

    assert cli("text", "a paper.txt").out == "[b]CB[7][/b] at 5 µM[2J\n"


def test_settings_come_from_flags_keys_and_a_file(study, cli):
    settings = study.settings(optimizer="mipro", limit=3)
    Path("run.yaml").write_text(json.dumps(settings, default=str))

    report = cli(
        "evaluate", "--config", "run.yaml", "--limit", "6", "--token-penalty=0.1", "--json"
    )

    assert len(report.json["publications"]) == 6
    assert report.json["score"] == pytest.approx(0.8 - 0.11)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["scroe"], "Did you mean score?"),
        (["score", "topic=Demo_host_guest"], "extracted= or run= is required"),
        (["topic", "--topic"], "--topic needs a value"),
        (["text", "a.pdf", "b.pdf"], "b.pdf has no key"),
        (["export", "run=.", "wiki=w"], "there is no result.json"),
    ],
)
def test_bad_usage_is_one_json_document_too(cli, words, message):
    finished = cli(*words, "--json")

    assert finished.status == 2
    assert message in finished.json["error"] + finished.json["fix"]


LOADED_AFTER_EACH = """
import json, sys
from chemprompt.cli import run_command_line
heavy, loaded = {"pydantic", "matplotlib", "dspy", "litellm"}, []
for command in sys.argv[1:]:
    assert run_command_line(command.split()) == 0
    loaded.append(sorted(heavy & sys.modules.keys()))
print(json.dumps(loaded))
"""


def test_help_score_lint_and_report_load_no_model_library(study):
    _, run = study.search(optimizer="baseline", limit=6)
    commands = [
        "run --help",
        f"score run={run.path}",
        "lint Binding data=data",
        f"report {run.path}",
    ]

    printed = subprocess.check_output([sys.executable, "-c", LOADED_AFTER_EACH, *commands])

    loaded = json.loads(printed.splitlines()[-1])
    assert loaded == [[], ["pydantic"], ["pydantic"], ["matplotlib", "pydantic"]]


def test_doctor_asks_for_no_review_of_the_bundled_demo(cli, server):
    findings = cli("doctor", "Demo_host_guest", "--json", model="openai/gpt-6.1-sol").json[
        "findings"
    ]

    assert {"papers", "review"} & {finding["check"] for finding in findings} == {"papers"}
