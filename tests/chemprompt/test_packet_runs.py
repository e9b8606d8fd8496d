"""Searches whose replies come as files."""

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

pytestmark = pytest.mark.usefixtures("blank_figures")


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


def test_all_folds_wait_in_the_same_waves(study):
    limits = {"optimizer": "guideline", "folds": 3, "iterations": 1, "search_calls": 30}
    settings = packets.settings(study, **limits, max_calls=None)

    result, waves = until_done(lambda: chemprompt.run(**settings), study.respond)

    assert len(waves) <= 8
    assert result.calls == sum(map(len, waves))
