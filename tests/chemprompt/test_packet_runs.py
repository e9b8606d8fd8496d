"""Searches whose replies come as files."""

import json
from pathlib import Path

import pytest

import chemprompt
from optimizers.evaluation.evaluator import Evaluator
from optimizers.evaluation.setup import load_gold
from optimizers.runs.folder import RunFolder
from optimizers.settings import ModelSettings
from optimizers.workers.threads import together
from programs.gateway.budget import BudgetSpent
from programs.gateway.calls import Call, Halt, Message
from tests import packets
from tests.packets import FOLDER, MODEL, answer, open_requests, until_done

pytestmark = [pytest.mark.shortcut, pytest.mark.usefixtures("blank_figures")]


def texts(requests):
    return sorted("".join(request.text.split()) for request in requests)


@pytest.mark.parametrize("optimizer", ["guideline", "gepa", "copro", "simba"])
def test_a_search_asks_what_it_would_ask_a_hosted_model(study, optimizer):
    limits = {"optimizer": optimizer, "max_calls": 80, "iterations": 1}
    hosted = chemprompt.run(**study.settings(**limits, out="hosted", concurrency=1))

    result, waves = until_done(
        lambda: chemprompt.run(**packets.settings(study, **limits)), study.respond
    )

    asked = [packets.received(request) for wave in waves for request in wave]
    assert texts(asked) == texts(study.server.requests)
    assert (result.winner, result.verdict) == (hosted.winner, hosted.verdict)
    assert result.calls == len(asked) <= 80
    alone = [wave[0].name.partition("-")[0] for wave in waves if not wave[1:]]
    assert set(alone) <= ({"proposer"} if optimizer != "copro" else set())
    assert len(waves[-1]) == 8 * len({result.seed, result.winner})
    assert [path.name for path in Path("runs", study.topic).iterdir()] == [
        Path(result.run_dir).name
    ]
    manifest = RunFolder(Path(result.run_dir)).read_manifest()
    assert result.model == manifest.model == "Model 5 (via packets)"


@pytest.fixture
def evaluator(study):
    settings = ModelSettings(topic=study.topic, data=study.data, model=MODEL, max_calls=5)
    return Evaluator(settings, load_gold(settings), "account")


def ask_together(evaluator, texts):
    calls = [(Call((Message("user", (text,)),)),) for text in texts]
    with pytest.raises(Halt) as raised:
        together(evaluator.model.ask, calls, threads=3)
    return raised.value.cause


def test_each_proposer_gets_a_folder_and_any_wait_knows_of_all(evaluator):
    with evaluator:
        first = ask_together(evaluator, "abc")
        ask_together(evaluator, "cd")

    assert len(first.requests) == len({path.parent for path in open_requests()}) == 4
    assert evaluator.models.budget.calls_left == 1


def test_a_wave_that_the_budget_cannot_finish_is_not_written(evaluator):
    with evaluator:
        ask_together(evaluator, "ab")
        assert isinstance(ask_together(evaluator, "bcdefg"), BudgetSpent)

    assert sorted(packets.received(path).text for path in open_requests()) == ["a", "b"]
    assert evaluator.models.budget.calls_left == 3


def test_a_proposer_alone_can_answer_by_packets(study):
    settings = study.settings(optimizer="reflect", iterations=2, proposer_model=MODEL)

    result, waves = until_done(lambda: chemprompt.run(**settings), study.respond)

    assert [len(wave) for wave in waves] == [1, 1]
    assert len(study.server.requests) == result.calls - 2


def test_a_waiting_run_is_resumed_from_another_working_folder(cli, study, monkeypatch):
    settings = study.settings(model=MODEL, optimizer="baseline")
    waiting = cli("run", "--json", **settings)
    assert (waiting.status, waiting.json["status"]) == (4, "waiting")
    cli("run", **settings, plan=True)
    assert len(answer(study.respond)) == len(waiting.json["requests"]) == 8
    folder = Path(waiting.json["run_dir"]).absolute()
    monkeypatch.chdir(study.data)

    assert chemprompt.run(resume=folder).status == "finished"
    assert not FOLDER.exists()


def test_every_arm_of_a_suite_writes_its_wave(study):
    settings = packets.settings(study, optimizer="baseline,reflect", iterations=1, figures=False)

    result, waves = until_done(lambda: chemprompt.ablate(**settings), study.respond)

    assert len(waves[0]) == 8 + 8  # The test of the one, and the panel of the other.
    assert {(arm.model, arm.replies) for arm in result.arms} == {
        ("Model 5 (via packets)", "packets")
    }
    [suite] = Path("runs", "suites").glob("*/*")
    assert len(list(suite.glob("runs/*/*/*"))) == 2


def test_a_waiting_suite_names_the_requests_of_all_its_runs(study, cli):
    arms = [{"name": name, "settings": {"model": f"packets/{name}"}} for name in ("one", "two")]
    Path("suite.json").write_text(json.dumps({"version": 1, "name": "models", "arms": arms}))
    settings = packets.settings(study, optimizer="baseline", figures=False)

    ended = cli("ablate", "suite.json", **{k: v for k, v in settings.items() if v and k != "model"})

    told = ended.err.rpartition("16 requests wait for a reply")[2]
    assert (ended.status, told != ended.err) == (4, True)
    assert all(str(Path(name).resolve()) in told for name in ("one", "two"))


def test_a_suite_waits_for_a_run_that_names_no_request(study, monkeypatch):
    def waits(job, observer):
        raise chemprompt.RepliesPending("The batch is not done.", fix="Try again later.")

    monkeypatch.setattr("chemprompt.suites.job._run", waits)

    with pytest.raises(chemprompt.RepliesPending, match=r"baseline.*The batch is not done"):
        chemprompt.ablate(**study.settings(optimizer="baseline"))

    [manifest] = Path("runs", "suites").glob("*/*/suite.manifest.json")
    assert json.loads(manifest.read_text())["status"] == "waiting"


def test_waiting_tells_each_step_once_however_many_waves_replay_it(study, cli, monkeypatch):
    waves = []
    monkeypatch.setattr(
        "chemprompt.cli.waiting._await_replies", lambda *_: waves.append(answer(study.respond))
    )
    settings = packets.settings(study, optimizer="reflect", iterations=1, wait=True)

    ended = cli("run", **{key: value for key, value in settings.items() if value is not None})

    assert (ended.status, len(waves) > 2) == (0, True)
    assert ended.err.count("goes on by itself") == len(waves)
    for line in ("Checking the model", "If this run is stopped", "  0  score", "  1  score"):
        assert ended.err.count(line) == 1, line


def test_all_folds_wait_in_the_same_waves(study):
    limits = {"optimizer": "guideline", "folds": 3, "iterations": 1, "search_calls": 30}
    settings = packets.settings(study, **limits, max_calls=None)

    result, waves = until_done(lambda: chemprompt.run(**settings), study.respond)

    assert len(waves) <= 8
    assert result.calls == sum(map(len, waves))
