import importlib.util
import json
from pathlib import Path

import pytest

pytestmark = pytest.mark.shortcut

PAPER_TEXT = b"CB[7] binds"


def files_in(folder):
    return {path.name: path for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture
def mlflow(tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.setenv("MLFLOW_ALLOW_FILE_STORE", "true")
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", (tmp_path / "store").as_uri())
    return pytest.importorskip("mlflow", reason="the extra `mlflow` is absent").MlflowClient()


@pytest.fixture
def wandb(tmp_path, monkeypatch):
    monkeypatch.setenv("WANDB_MODE", "offline")
    monkeypatch.setenv("WANDB_ERROR_REPORTING", "false")
    monkeypatch.setenv("WANDB_DIR", str(tmp_path))
    library = pytest.importorskip("wandb", reason="the extra `wandb` is absent")
    yield library
    library.teardown()


def test_mlflow_gets_no_paper_text_and_confirmed_reports_are_removed(cli, run, mlflow):
    notes = run / "metrics.csv"
    notes.write_bytes(notes.read_bytes().replace(b"the baseline", PAPER_TEXT))
    [tracked] = cli("report", run, "--json", tracker="mlflow", keep_local=False).json["tracked"]

    [stored] = mlflow.search_runs([mlflow.get_experiment_by_name("chemprompt").experiment_id])
    result = json.loads((run / "result.json").read_text())
    assert stored.data.metrics["test/winner/f1"] == result["test"]["winner"]["f1"]
    assert mlflow.get_metric_history(stored.info.run_id, "validation/f1")[0].step == 0
    assert (stored.data.params["optimizer"], stored.info.status) == ("optuna", "FINISHED")
    uploaded = files_in("store")
    assert {"metrics.csv", "manifest.json", "convergence.svg"} <= uploaded.keys()
    assert [name for name, path in uploaded.items() if PAPER_TEXT in path.read_bytes()] == []
    assert "convergence.svg" in tracked["removed"] and not (run / "convergence.svg").exists()
    assert {"manifest.json", "metrics.csv", "report.html"} <= files_in(run).keys()


def test_a_file_that_arrives_cut_short_is_kept(cli, run, mlflow, monkeypatch):
    log_artifact = type(mlflow).log_artifact

    def lossy(client, run_id, path, folder):
        log_artifact(client, run_id, path, folder)
        if path.endswith("tokens.svg"):
            files_in("store")["tokens.svg"].write_text("<sv")

    monkeypatch.setattr(type(mlflow), "log_artifact", lossy)
    finished = cli("report", run, tracker="mlflow", keep_local=False, upload_text=True)

    assert (run / "tokens.svg").exists() and "not confirmed are kept" in finished.err
    assert PAPER_TEXT in files_in("store")["report.html"].read_bytes()
    assert not (run / "report.html").exists() and (run / "prompt.wiki").exists()


def test_wandb_offline_records_a_suite_and_removes_nothing(cli, study, wandb):
    settings = study.settings(optimizer="baseline", tracker="wandb", keep_local=False)
    result = cli("ablate", "--json", **settings).json

    assert (result["tracked"]["error"], result["tracked"]["removed"]) == (None, [])
    [log] = Path("wandb").glob("offline-run-*/*.wandb")
    recorded = log.read_bytes()
    for name in (b"baseline/f1", b"suite.manifest.json", b"figures/f1_by_calls.svg", b"summary.md"):
        assert name in recorded
    assert b"report.html" not in recorded
    assert Path(result["suite_dir"], "figures/f1_by_calls.svg").exists()


def test_a_trackers_failure_harms_nothing(cli, study, mlflow, monkeypatch, tmp_path):
    (tmp_path / "taken").write_text("a file where the store should be")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", (tmp_path / "taken" / "store").as_uri())
    settings = study.settings(optimizer="baseline", keep_local=False, figures=False)
    broken = cli("ablate", "--json", tracker="mlflow", **settings)
    find_spec = importlib.util.find_spec
    monkeypatch.setattr(
        importlib.util, "find_spec", lambda n, *a: None if n == "wandb" else find_spec(n, *a)
    )
    absent = cli("ablate", "--json", tracker="wandb", **settings)

    assert "The upload to mlflow failed" in broken.err and "wandb>=" in absent.err
    for finished in (broken, absent):
        assert (finished.status, finished.json["status"]) == (0, "finished")
        assert Path(finished.json["suite_dir"], "summary.md").exists()


def test_a_deleted_experiment_is_named_with_the_way_back(cli, run, mlflow):
    number = mlflow.create_experiment("chemprompt")
    mlflow.delete_experiment(number)

    finished = cli("report", run, tracker="mlflow")

    assert f"mlflow experiments restore --experiment-id {number}" in finished.err
