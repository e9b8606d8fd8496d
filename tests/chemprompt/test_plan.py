"""The forecast, and the flags of the wiki's own scripts."""

from pathlib import Path

import pytest

import chemprompt
from chemprompt.cli.arguments import parse_arguments
from chemprompt.cli.commands.run import COMMAND
from tests.model_server import Answer

pytestmark = pytest.mark.shortcut


def test_a_plan_needs_no_key_and_leaves_nothing_behind(study, cli, monkeypatch, home):
    monkeypatch.delenv("OPENAI_API_KEY")

    finished = cli("run", plan=True, **study.settings())

    assert finished.status == 0
    for words in ("at most 80, 64 for the search and 16", "Tokens", "$", "minute", "8 test DOIs"):
        assert words in " ".join(finished.out.split())
    assert not (study.server.requests or Path("runs").exists() or home.exists())


def test_a_hosted_run_prints_its_plan_first_and_stays_near_it(study, cli):
    study.server.respond = lambda r: Answer(study.respond(r), usage=(len(r.text) // 4, 20))
    settings = study.settings(optimizer="optuna", max_calls=48)
    plan = chemprompt.plan(**settings)

    finished = cli("run", "--json", **settings)

    assert finished.err.index("Calls: at most 48") < finished.err.index("Searching")
    assert finished.json["calls"] <= plan.calls
    assert 0.5 < finished.json["usd"] / plan.usd <= 1
    assert finished.json["splits"] == plan.splits


def test_more_papers_or_repeats_detect_a_smaller_gain(study):
    def gain(**changes):
        return chemprompt.plan("Binding", data=study.data, **changes).smallest_detectable_gain

    assert gain() == pytest.approx(2.365 * 0.18 / 8**0.5, rel=0.01)
    assert gain() / 2 < gain(repeats=4, temperature=1) < gain() == gain(repeats=4)
    assert gain(limit=9) is None


def test_a_hosted_proposer_is_not_free(study):
    settings = {"data": study.data, "proposer_model": "openai/gpt-4o"}

    assert chemprompt.plan("Binding", **settings).usd > 0.1
    assert chemprompt.plan("Binding", optimizer="optuna", **settings).usd == 0


def settings_of(line):
    return COMMAND.settings_from(parse_arguments(["--topic", "T", *line.split()], COMMAND))


def test_the_flags_of_the_present_loop_become_settings():
    settings = settings_of(
        "--iterations 3 --candidates 2 --limit 20 --eval-limit 10 --model o3 --format json "
        "--designer-model claude-opus-4-1 --no-embeddings --token-penalty 0.01"
    )

    assert (settings.iterations, settings.candidates, settings.limit) == (3, 2, 30)
    assert (settings.structured, settings.embeddings) == (True, False)
    assert settings.proposer_model == "anthropic/claude-opus-4-1"
    assert settings_of("--critic").critic == 0.5
    assert not settings_of("--format csv").structured


@pytest.mark.parametrize(
    ("line", "instead"),
    [
        ("--ground", "chemprompt score"),
        ("--field-hints", "curators' vocabulary"),
        ("--commit", "chemprompt export"),
        ("--regression-guard-tol 0.05", "validation papers"),
        ("--designer-key-file key.txt", "ANTHROPIC_API_KEY"),
        ("--eval-limit 5", "limit="),
        ("--format xml", "csv"),
    ],
)
def test_a_flag_that_is_not_supported_says_what_to_use(line, instead):
    with pytest.raises(chemprompt.InputError) as error:
        settings_of(line)

    assert instead in error.value.fix
