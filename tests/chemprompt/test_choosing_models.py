"""Several models in one command: who takes a list, who pays first, and what the user is told."""

from datetime import date

import pytest

import chemprompt
from programs.gateway.hosted import facts
from tests.model_server import Failure
from tests.programs.calling import GPT, NEW_CLAUDE

pytestmark = pytest.mark.usefixtures("blank_figures")

CHEAP = "openai/gpt-6-luna"
BOTH = f"{GPT},{CHEAP}"


@pytest.mark.parametrize("command", ["run", "evaluate", "extract paper.txt", "gold audit"])
def test_a_command_for_one_model_refuses_a_list(study, cli, command):
    refused = cli(*command.split(), **study.settings(model=BOTH))

    assert (refused.status, study.server.requests) == (2, [])
    assert "compare model=A,B" in refused.err and "ablate model=A,B" in refused.err


@pytest.mark.parametrize("keys", [{"model": [GPT, CHEAP]}, {"critic_model": BOTH}])
def test_a_list_is_refused_from_python_and_for_any_role(study, keys):
    with pytest.raises(chemprompt.InputError, match="names several models"):
        chemprompt.evaluate(**study.settings(**keys))


def test_the_first_model_does_not_use_up_the_money(study, cli):
    finished = cli("compare", "--json", **study.settings(model=BOTH, max_usd=0.04))

    bought = sum(request.body["model"] in GPT for request in study.server.requests)
    assert 8 < bought < 24
    assert len(finished.json["publications"]) > bought - 4


def test_a_model_that_cannot_answer_is_found_before_the_others_are_paid_in_full(study, cli):
    study.server.respond = lambda r: Failure(404) if r.body["model"] in CHEAP else study.respond(r)

    assert cli("compare", **study.settings(model=BOTH)).status == 3
    assert sum(request.body["model"] in GPT for request in study.server.requests) == 4


@pytest.mark.parametrize("structured", [False, True])
def test_a_folder_that_extract_wrote_is_a_baseline(study, cli, structured):
    cli(
        "extract",
        study.folder / "texts",
        **study.settings(out="old", structured=structured, max_calls=3),
    )

    finished = cli("compare", "--json", **study.settings(a="old", model=GPT))

    saved, new = finished.json["models"]
    assert (saved["name"], saved["f1"], new["f1"]) == ("openai/gpt-4o (saved)", 0.8, 0.8)
    assert len(finished.json["publications"]) == 3


@pytest.mark.parametrize(
    "words",
    [
        f"compare model={GPT},openai/o3 plan=true",
        f"compare model={GPT},openai/o3 limit=1",
        f"ablate model={GPT},openai/o3 optimizer=baseline plan=true",
        "run model=openai/o3 optimizer=baseline limit=6",
        "extract data/Binding/texts/p00.txt model=openai/o3",
    ],
)
def test_whoever_plans_or_pays_is_told_of_a_retirement(study, cli, monkeypatch, words):
    monkeypatch.setattr(facts, "_last_day", lambda row: row.get("deprecation_date") and date.min)
    settings = {key: value for key, value in study.settings().items() if key != "model"}

    finished = cli(*words.split(), **settings)

    assert (finished.out + finished.err).count("openai/o3 was retired") == 1


def test_the_plan_says_which_model_does_not_go_to_the_given_address(study):
    from optimizers.settings import ModelSettings
    from programs.gateway.backends import model_warnings

    settings = ModelSettings(**study.settings(model=GPT))

    assert model_warnings(settings.model_options(CHEAP)) == []
    assert "public provider" in model_warnings(settings.model_options(NEW_CLAUDE))[-1]
