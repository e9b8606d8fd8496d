import csv
import json
import re
import shutil
from pathlib import Path

import pymupdf
import pytest
import yaml

from chemprompt.reports.tables import dollars
from chemprompt.suites.records import CodeVersion
from tests.model_server import Answer, Failure

pytestmark = pytest.mark.shortcut

HELPFUL = "Mind the constants."


@pytest.fixture
def suite(study, tmp_path):
    """Writes a suite's file. The page `good.wiki` beside it makes the model do better."""
    study.helps = HELPFUL
    (tmp_path / "suites").mkdir()
    (tmp_path / "suites/good.wiki").write_text(f"Extract the table. {HELPFUL}")
    arms = [{"name": "plain"}, {"name": "good", "settings": {"prompt_file": "good.wiki"}}]

    def write(**changes):
        settings = study.settings(optimizer="baseline", data=str(study.data))
        path = tmp_path / "suites/trial.yaml"
        path.write_text(yaml.dump({"version": 1, "settings": settings, "arms": arms} | changes))
        return path

    return write


def ablate(cli, *words, **settings):
    return cli("ablate", "--json", "--no-figures", *words, **settings)


def manifest_of(result):
    return json.loads((Path(result["suite_dir"]) / "suite.manifest.json").read_text())


def test_arms_are_paired_and_charged_for_replies_that_they_share(cli, suite, server):
    arms = [
        {"name": "plain"},
        {"name": "good", "settings": {"prompt_file": "good.wiki"}},
        {"name": "again", "seeds": [3, 4]},
    ]
    result = ablate(cli, suite=suite(arms=arms)).json
    plain, good, again = result["arms"]

    assert (plain["f1"], good["f1"], plain["recall"]) == (0.8, 1.0, pytest.approx(2 / 3))
    assert good["against_first"]["verdict"] == "better"
    assert good["against_first"]["comparisons"] == 2
    assert again["against_first"]["interval"] == [0, 0]
    assert len(server.requests) == result["new_calls"] == 16
    assert (again["calls"], again["paid_usd"], again["replies"]) == (16, 0, "replayed")
    assert again["usd"] == pytest.approx(2 * plain["paid_usd"]) != 0
    folder = Path(result["suite_dir"])
    rows = list(csv.DictReader((folder / "metrics.csv").read_text().splitlines()))
    assert [(row["arm"], row["f1"]) for row in rows] == [
        ("plain", "0.8"), ("good", "1"), ("again", "0.8"),
    ]  # fmt: skip
    summary = (folder / "summary.md").read_text()
    assert "| [good](good.latest.md) | 1 | 1.000 | 1.000 | 1.000 |" in summary
    assert "better than plain (0.800), again (0.800)." in summary
    assert f"Charged: {dollars(result['usd'])}. Paid: {dollars(result['paid_usd'])}." in summary
    assert (result["best"], result["level_with_best"]) == ("good", [])
    assert [(p["second"], p["first"], p["verdict"], p["comparisons"]) for p in result["pairs"]] == [
        ("good", "plain", "better", 3),
        ("again", "plain", "no_evidence", 3),
        ("again", "good", "worse", 3),
    ]
    links = re.findall(r"\]\((.+?)\)", (folder / "again.latest.md").read_text())
    assert [(folder / link).is_file() for link in links] == [True, True]
    assert "seed 4" in (folder / "again.latest.md").read_text()
    assert not any(Path(run["path"]).is_absolute() for run in manifest_of(result)["runs"])


def test_a_list_of_models_makes_arms_and_names_the_cheapest_of_equals(cli, suite, study, server):
    models = "openai/gpt-4o,openai/gpt-4o-mini"
    server.respond = lambda r: Answer(study.respond(r), changes={"model": f"{r.body['model']}-v2"})
    result = ablate(cli, **study.settings(model=models, optimizer="baseline")).json
    resumed = ablate(cli, resume=result["suite_dir"], model=models).json
    crossed = ablate(cli, "--dry-run", suite=suite(), model=models).json

    assert {request.body["model"] for request in server.requests} == {"gpt-4o", "gpt-4o-mini"}
    assert [arm["name"] for arm in resumed["arms"]] == ["gpt-4o", "gpt-4o-mini"]
    assert (result["best"], result["level_with_best"]) == ("gpt-4o", ["gpt-4o-mini"])
    summary = Path(result["suite_dir"], "summary.md").read_text()
    assert "gpt-4o-mini costs least" in summary and "| gpt-4o | gpt-4o-v2 |" in summary
    assert [(arm["name"], arm["model"]) for arm in crossed["plan"]][1:3] == [
        ("plain-gpt-4o-mini", "openai/gpt-4o-mini"),
        ("good-gpt-4o", "openai/gpt-4o"),
    ]


def test_an_arm_is_reproducible_only_if_a_like_run_measured_the_same(cli, suite, study):
    def marks(**settings):
        [arm] = ablate(cli, suite=suite(), select="good", **settings).json["arms"]
        return arm["reproducible"], bool(arm["compared_with"]), arm["replies"]

    assert marks() == (False, False, "bought")
    assert marks() == (True, True, "replayed")
    assert marks(cache="second") == (True, True, "bought")
    assert marks(tolerance=0.2) == (False, False, "replayed")
    study.helps = "nothing that the page says"
    assert marks(cache="third") == (False, True, "bought")


def test_a_stopped_suite_goes_on_where_it_stopped(cli, suite, study, server):
    server.respond = lambda r: Failure(401) if len(server.requests) > 11 else study.respond(r)
    stopped = ablate(cli, suite=suite(), concurrency=1)
    assert stopped.status == 3 and "1 of 2 runs failed" in stopped.err
    assert [arm["f1"] for arm in stopped.json["arms"]] == [0.8, None]
    shutil.copytree(stopped.json["suite_dir"], "copied")

    server.respond = study.respond
    resumed = ablate(cli, suite=suite()).json
    elsewhere = ablate(cli, resume="copied").json

    assert (resumed["suite_dir"], resumed["status"]) == (stopped.json["suite_dir"], "finished")
    assert resumed["new_calls"] == len(server.requests) - 1 == 16  # The failed run's count too.
    assert resumed["runs"][0] == elsewhere["runs"][0] == stopped.json["runs"][0]
    assert [arm["f1"] for arm in elsewhere["arms"]] == [0.8, 1.0]


def test_folds_hold_out_each_doi_once_and_never_touch_a_test_paper(cli, suite, study, server):
    for number in (0, 1):  # Two passages of one article.
        gold = json.loads(study.gold(3 + 3 * number).read_text()) | {"doi": "10.0/shared"}
        study.gold(3 + 3 * number).write_text(json.dumps(gold))
    result = ablate(cli, suite=suite(folds=3), select="plain").json
    folders = [Path(result["suite_dir"], run["path"]) for run in result["runs"]]
    splits = [json.loads((folder / "result.json").read_text())["splits"] for folder in folders]

    outside_the_test = [f"p{n:02}" for n in range(24) if n % 3 != 2]
    assert sorted(p for split in splits for p in split["test"]) == outside_the_test
    for split in splits:
        assert sorted(p for part in split.values() for p in part) == outside_the_test
        assert ("p03" in split["test"]) == ("p06" in split["test"])
    assert {study.paper_in(request) % 3 for request in server.requests} == {0, 1}
    assert cli("run", resume=folders[0]).status == 2


def test_the_short_form_searches_and_the_budget_is_the_whole_suites(cli, study):
    settings = study.settings(optimizer="baseline,optuna", max_calls=40, max_usd=1, seeds="0,1")
    result = ablate(cli, **settings).json

    assert [(arm["name"], arm["runs"]) for arm in result["arms"]] == [
        ("baseline", 2), ("optuna", 2),
    ]  # fmt: skip
    assert result["arms"][1]["f1"] > result["arms"][1]["seed_f1"] == result["arms"][0]["f1"]
    for run in result["runs"]:
        manifest = json.loads(Path(result["suite_dir"], run["path"], "manifest.json").read_text())
        assert (manifest["settings"]["max_usd"], manifest["settings"]["seed"]) == (
            0.25,
            run["seed"],
        )


@pytest.mark.shortcut(False)
def test_a_password_in_an_address_is_not_stored(cli, suite, server):
    address = server.url.replace("://", "://me:hunter2hunter2@")
    result = ablate(cli, suite=suite(), select="plain", api_base=address).json

    files = [path for path in Path(result["suite_dir"]).rglob("*") if path.is_file()]
    assert [path for path in files if b"hunter2" in path.read_bytes()] == []
    assert "api_base= held a secret" in ablate(cli, resume=result["suite_dir"]).err


@pytest.mark.parametrize(
    ("changes", "keys", "message"),
    [
        ({"version": 2}, {}, "newer chemprompt"),
        ({"arms": []}, {}, "trial.yaml: arms"),
        ({"arms": [{"name": "a"}, {"name": "A"}]}, {}, "two arms are named a"),
        ({"arms": [{"name": "../up"}]}, {}, "it names files"),
        ({"arms": [{"name": "a", "settings": {"seed": 1}}]}, {}, "Write seeds"),
        ({"arms": [{"name": "a"}, {"name": "b", "settings": {"modle": "x"}}]}, {}, "mean model"),
        ({"arms": [{"name": "a"}, {"name": "b", "settings": {"max_calls": 1}}]}, {}, "The arm b"),
        ({"folds": 30}, {}, "cannot be cut from 16 DOIs"),
        ({}, {"select": "god"}, "Did you mean good?"),
        ({}, {"optimizer": "optuna,mipro"}, "a suite of its own"),
        ({}, {"optimizer": "optuma"}, "Did you mean optuna?"),
        ({}, {"suite": "optimisers"}, "Did you mean optimizers?"),
    ],
)
def test_a_slip_in_any_arm_is_found_before_a_call(cli, suite, server, changes, keys, message):
    finished = ablate(cli, **{"suite": suite(**changes)} | keys)

    assert finished.status == 2 and message in finished.err
    assert not server.requests and not Path("runs").exists()


def test_a_dry_run_counts_calls_with_or_without_data(cli, suite, server):
    with_data = ablate(cli, "--dry-run", suite=suite(seeds=[0, 1])).json
    without = cli("ablate", "--dry-run", optimizer="optuna,baseline", topic="Absent", seeds="1,2")

    assert [arm["calls"] for arm in with_data["plan"]] == [16, 16]
    assert 0 < with_data["plan"][0]["usd"] < 1
    assert without.status == 0 and "300 and the tests" in without.out
    assert not server.requests and not Path("runs").exists()


def test_papers_that_the_budget_left_out_are_named_and_a_higher_limit_is_kept(cli, suite):
    short = ablate(cli, suite=suite(), max_usd=0.02, concurrency=1).json
    summary = Path(short["suite_dir"], "summary.md").read_text()
    assert "plain, seed 0: F1 leaves out 6 test papers, because max_usd was reached." in summary
    assert any("leaves out 6" in warning for warning in short["warnings"])

    more = ablate(cli, resume=short["suite_dir"], max_usd=0.03).json
    assert short["paid_usd"] < more["paid_usd"] <= 0.03


def test_arms_on_different_papers_are_warned_of(cli, suite):
    def warned(**settings):
        arms = [{"name": "a"}, {"name": "b", "settings": settings}]
        warnings = ablate(cli, suite=suite(arms=arms, folds=2)).json["warnings"]
        return any("differ in their test papers" in warning for warning in warnings)

    assert warned(limit=18) and not warned(prompt_file="good.wiki")


def test_resume_takes_the_suite_that_is_given_and_drops_no_run(cli, suite, study):
    folder = ablate(cli, suite=suite(), select="plain").json["suite_dir"]
    grown = ablate(cli, suite=suite(), resume=folder).json
    assert [arm["name"] for arm in grown["arms"]] == ["plain", "good"]

    refused = ablate(cli, resume=folder, select="good")
    assert refused.status == 2 and "would lose its finished run of plain" in refused.err
    assert manifest_of(grown)["runs"] == grown["runs"]

    short = study.settings(optimizer="baseline,fewshot", max_calls=24)
    assert ablate(cli, resume=ablate(cli, **short).json["suite_dir"], **short).status == 0


def test_resuming_keeps_the_command_and_the_code_that_made_each_run(cli, suite, monkeypatch):
    first = ablate(cli, suite=suite()).json
    command = manifest_of(first)["command"]
    monkeypatch.setattr("chemprompt.suites.runner.this_code", lambda: CodeVersion(version="99"))
    for _ in range(2):
        again = ablate(cli, resume=first["suite_dir"]).json

    assert "2 of the runs were made before the code changed." in again["warnings"]
    assert again["runs"] == first["runs"]
    assert (manifest_of(again)["command"], len(manifest_of(again)["resumed_by"])) == (command, 2)


def test_figures_and_captions_say_which_intervals_there_are(cli, suite):
    folder = Path(cli("ablate", "--json", suite=suite(), limit=9).json["suite_dir"])

    assert not any("95%" in path.read_text() for path in folder.glob("figures/*.svg"))
    tex = (folder / "metrics.tex").read_text()
    assert "on the test papers" in tex and "paired by DOI" in tex


def test_the_trend_of_a_small_fold_claims_no_interval(cli, suite):
    result = ablate(cli, suite=suite(folds=4), select="plain").json
    run = Path(result["suite_dir"], result["runs"][0]["path"])
    assert cli("report", run).status == 0

    with pymupdf.open(run / "trend.pdf") as pdf:
        text = pdf[0].get_text()
    assert "held-out fold" in text and "95%" not in text


def test_a_page_that_was_uploaded_and_removed_is_not_offered(cli, suite, monkeypatch):
    pytest.importorskip("mlflow")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", str(Path("mlruns").absolute()))
    folder = ablate(cli, suite=suite(), select="plain").json["suite_dir"]
    keys = {"tracker": "mlflow", "upload_text": True, "keep_local": False}
    result = cli("report", folder, "--json", **keys).json

    assert "report.html" in result["tracked"][0]["removed"] and result["html"] == []
