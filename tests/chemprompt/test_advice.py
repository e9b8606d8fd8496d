"""What the plan says before a run, and what the last screen advises after it."""

import re
import shlex
from pathlib import Path

import pytest

import chemprompt
from tests import packets
from tests.study import Study

pytestmark = [pytest.mark.shortcut, pytest.mark.usefixtures("blank_figures")]

FAULTY_SEED = "Give ka in mM-1.\n```csv\nhost,guest,ka,colour\n```"


@pytest.fixture
def small(tmp_path, server):
    """Four test papers of twelve."""
    study = Study(tmp_path / "data", server, papers=12)
    server.respond = study.respond
    return study


def words(finished):
    return " ".join(f"{finished.out} {finished.err}".split())


def advised(finished):
    """The arguments of the command that the last screen gives."""
    line = next(line for line in finished.out.splitlines() if "chemprompt run resume=" in line)
    return shlex.split(line)[1:]


@pytest.mark.parametrize("model", [{}, {"model": packets.MODEL}], ids=["hosted", "packets"])
def test_a_run_that_cannot_reach_a_verdict_stops_before_it_pays(small, cli, model):
    refused = cli("run", **small.settings(**model))

    assert refused.status == 2
    assert "4 of the 6 DOIs" in words(refused) and "Add folds=3" in words(refused)
    assert not (small.server.requests or Path("runs").exists() or packets.open_requests())


def test_it_names_a_split_that_has_enough_and_no_folds_that_have_not(small, cli):
    for number in range(12):
        small.add(number, None)
    sizes = [chemprompt.plan(**small.settings(split_seed=seed)).test_dois for seed in range(20)]
    too_small = next(seed for seed, size in enumerate(sizes) if size < 6)

    refused = words(cli("run", **small.settings(split_seed=too_small)))
    limited = words(cli("run", **small.settings(limit=5)))

    assert sizes[int(refused.split("split_seed=")[1].split(",")[0])] >= 6
    assert "Raise limit=" in limited and "folds" not in limited and "split_seed" not in limited


def test_a_plan_a_baseline_and_a_suite_need_no_verdict(small, cli):
    plan = cli("run", plan=True, **small.settings())

    assert "none, on only 4 test DOIs" in words(plan) and "With folds=3" in words(plan)
    assert cli("run", **small.settings(optimizer="baseline")).status == 0
    assert (
        cli("ablate", figures=False, **small.settings(optimizer="factorial", max_calls=14)).status
        == 0
    )


def test_after_too_small_a_test_the_advice_reaches_a_verdict(small, cli):
    forced = cli("run", force=True, **small.settings(optimizer="factorial", max_calls=30))

    again = cli(*advised(forced), "--json")

    assert "folds=3" in advised(forced)
    assert (again.json["verdict"], again.json["test"]["dois"]) == ("better", 12)


@pytest.mark.parametrize(
    "limits", [{"search_calls": 9}, {"max_calls": 25}, {"search_calls": 9, "max_calls": 25}]
)
def test_a_larger_budget_is_really_larger(study, cli, limits):
    study.helps = "words that no page has"
    settings = study.settings(optimizer="factorial")
    settings = {key: value for key, value in settings.items() if key != "max_calls"} | limits

    finished = cli("run", **settings)

    assert "Keep the baseline for now. A larger budget" in words(finished)
    assert cli(*advised(finished), "--json", plan=True).json["search_calls"] == 18


def test_a_gain_that_the_test_was_too_weak_for_asks_for_folds(study, cli):
    def helps_little(request):
        is_helped = study.paper_in(request) not in (5, 8, 11, 14, 17, 20)
        reply = study.respond(request)
        return reply if is_helped else re.sub(r",\d+\n", ",\n", reply)

    study.server.respond = helps_little

    finished = cli("run", **study.settings(optimizer="factorial", max_calls=50))

    assert "too weak" in words(finished) and "folds=3" in advised(finished)
    assert cli(*advised(finished), "--json", plan=True).json["test_dois"] == 24


def test_a_seed_with_a_lint_error_is_never_to_be_kept(study, cli):
    Path("seed.wiki").write_text(FAULTY_SEED)

    finished = cli("run", **study.settings(optimizer="baseline", prompt_file="seed.wiki"))

    mended = words(finished).split("`chemprompt export ")[1].split("prompt_file=")[1].split()[0]
    assert "Keep the baseline" not in words(finished) and "baseline stays" not in words(finished)
    assert "colour" not in Path(mended).read_text()
    assert "optimizer=auto" in advised(finished)


def test_the_plan_holds_the_detectable_gain_against_the_headroom(study, cli, monkeypatch):
    settings = study.settings()
    assert chemprompt.plan(**settings).stored_seed is None
    chemprompt.evaluate(**settings)
    study.helps = ""
    chemprompt.evaluate(**settings, cache="flawless")
    bought = len(study.server.requests)
    monkeypatch.delenv("OPENAI_API_KEY")

    seed = chemprompt.plan(**settings).stored_seed

    assert (seed.f1, seed.headroom) == (pytest.approx(0.8), pytest.approx(0.2))
    assert "of what is left can show" in words(cli("run", plan=True, **settings))
    assert "not worth its price" in words(cli("run", plan=True, cache="flawless", **settings))
    assert len(study.server.requests) == bought


@pytest.mark.parametrize("changes", [{}, {"max_calls": None}, {"max_calls": None, "folds": 3}])
def test_each_alternative_is_what_its_keys_would_plan(study, changes):
    settings = study.settings(optimizer="guideline", max_usd=5, **changes)
    plan = chemprompt.plan(**settings)

    assert {"repeats", "unused budget"} <= {each.aim for each in plan.alternatives}
    for each in plan.alternatives:
        other = chemprompt.plan(**settings | each.keys)
        assert (other.calls, other.detectable_gains) == (each.calls, each.detectable_gains)
        assert each.detectable_gains < plan.detectable_gains
        assert each.aim != "unused budget" or other.usd <= 5


def test_a_plan_for_packets_has_neither_price_nor_time(study, cli):
    plan = words(cli("run", plan=True, **study.settings(model=packets.MODEL)))

    assert "Smallest detectable gain" in plan
    assert "Cost" not in plan and "Time" not in plan
    assert not packets.FOLDER.exists()
