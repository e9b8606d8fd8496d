"""`compare` on models, and its verdict when papers are missing."""

import json
from pathlib import Path

import pytest

import chemprompt
from chembase.errors import CheckFailed, InputError
from chemprompt.evaluation.models.figure import quality_and_cost
from chemwiki.prompt_page import require_a_page
from goldsets.goldset import load_gold_set
from programs.page import seed_page
from tests.model_server import Answer, Failure
from tests.study import row

pytestmark = pytest.mark.shortcut

FILTERED = Failure(400, "The prompt was filtered.", code="content_filter")
PRICES = {"good": 1e-5, "same": 2e-6, "poor": 1e-7, "shaky": 1e-6}


def table(cells):
    return f"```csv\nhost,guest,ka\n{','.join(cells.values())}\n```"


@pytest.fixture
def keys(study, blank_figures):
    """Four models behind one server. `poor` never gives Ka, and `shaky` misses it twice."""
    entries = [
        {
            "model_name": name,
            "litellm_params": {"model": f"openai/{name}", "api_base": study.server.url}
            | {"input_cost_per_token": price, "output_cost_per_token": price},
        }
        for name, price in PRICES.items()
    ]
    Path("models.yaml").write_text(json.dumps({"model_list": entries}))

    def respond(request):
        name, number = request.body["model"], study.paper_in(request)
        misses = name == "poor" or (name == "shaky" and number < 2)
        cells = row(number) | ({"ka": ""} if misses else {})
        return Answer(table(cells), changes={"model": f"{name}-2026-11-01"})

    study.server.respond = respond
    for number in range(9, 24):
        study.gold(number).unlink()
    return {"topic": study.topic, "data": study.data, "models": "models.yaml", "retries": 0}


def failing(study, failure, when):
    usual = study.server.respond
    study.server.respond = lambda r: failure if when(r, study.paper_in(r)) else usual(r)


def test_each_model_is_held_against_the_first(study, keys, cli):
    plan = chemprompt.compare(**keys, model=list(PRICES), plan=True)
    assert (plan.calls, study.server.requests) == (36, [])
    assert plan.models[0].usd == pytest.approx(5 * plan.models[1].usd)

    result = chemprompt.compare(**keys, model=list(PRICES))
    again = cli("compare", **keys, model="good, same,poor,shaky", margin=0.25)

    assert [m.verdict for m in result.models] == [None, "no_worse", "worse", "undecided"]
    assert [m.f1 for m in result.models[:3]] == [1, 1, 0.8]
    assert list(result.to_pandas()["usd_per_paper"]) == pytest.approx(
        [1100 * price for price in PRICES.values()]
    )
    assert result.models[2].answered_by == ["poor-2026-11-01"]
    assert (result.models[2].columns[0].name, result.models[2].columns[0].difference) == ("ka", -1)
    assert all(model.seconds_per_paper > 0 for model in result.models)
    assert [Path(path).suffix for path in result.figures] == [".svg", ".pdf", ".png"]
    assert all(Path(path).is_file() for path in result.figures)
    assert "shaky is no worse than good, within 0.25" in again.out
    assert "Column good Change with same" in " ".join(again.out.split())
    assert len(study.server.requests) == 36


def test_saved_replies_are_a_baseline_and_the_figure_holds_them(study, keys):
    Path("o3").mkdir()
    for number in range(8):
        Path(f"o3/p{number:02}.txt").write_text(table(row(number) | {"ka": "5"}))

    result = chemprompt.compare(**keys, a="o3", model="good,poor", repeats=2)
    figure = quality_and_cost(result)
    figure.draw_without_rendering()

    assert [(m.name, m.verdict) for m in result.models] == [
        ("o3 (saved)", None), ("good", "better"), ("poor", "better"),
    ]  # fmt: skip
    assert result.models[1].difference == pytest.approx(1 / 3)
    assert (result.calls, result.models[0].usd_per_paper) == (32, None)
    [axes], [legend] = figure.axes, figure.legends
    assert not legend.get_window_extent().overlaps(axes.get_window_extent())
    assert 0.55 < axes.get_ylim()[0] < 2 / 3 and axes.get_xscale() == "log"


def test_models_behind_packets_are_asked_in_one_wave_and_told_apart(study, keys):
    keys |= {"model": "packets/one,packets/two", "limit": 3}
    with pytest.raises(chemprompt.RepliesPending) as waiting:
        chemprompt.compare(**keys)
    for request in waiting.value.requests:
        Path(request.reply).write_text(table(row(int(request.publication[1:]))))

    first, second = chemprompt.compare(**keys).models

    assert first.name != second.name and (second.f1, second.verdict) == (1, "undecided")


def test_a_model_that_lacks_papers_gets_no_final_verdict(study, keys, cli):
    failing(study, FILTERED, lambda request, n: n == 0)
    both = chemprompt.compare(**keys, model="poor,good")
    failing(study, FILTERED, lambda request, n: n == 1 and request.body["model"] == "same")
    one = chemprompt.compare(**keys, model="poor,same")
    failing(study, Failure(500), lambda request, n: n == 8 and request.body["model"] == "shaky")
    passing = cli("compare", "--json", **keys, model="poor,shaky")

    assert (both.final, both.models[1].verdict, list(both.unscored)) == (True, "better", ["p00"])
    assert (one.final, len(one.publications)) == (False, 7)
    assert passing.status != 0 and passing.json["models"][1]["verdict"] == "undecided"


@pytest.mark.parametrize(
    "wrong", [{"model": "good,good"}, {"model": "good,unknown"}, {"model": "good,poor", "b": "b"}]
)
def test_a_slip_in_the_list_costs_nothing(study, keys, wrong):
    with pytest.raises(InputError):
        chemprompt.compare(**keys | wrong)

    assert study.server.requests == []


@pytest.fixture
def pages(study, keys):
    """Page b gains Ka everywhere, and loses the host of one paper."""
    page = seed_page(load_gold_set(study.topic, study.data).profile)
    Path("a.wiki").write_text(page.render())
    Path("b.wiki").write_text(page.edited(rules=("Give Ka.",)).render())

    def respond(request):
        number = study.paper_in(request)
        if "Give Ka." not in request.text:
            return table(row(number) | {"ka": ""})
        return table(row(number) | ({"host": "urea"} if number == 8 else {}))

    study.server.respond = respond
    return keys | {"model": "good", "a": "a.wiki", "b": "b.wiki"}


def test_a_refused_paper_is_left_out_and_export_names_what_got_worse(study, pages, cli):
    failing(study, FILTERED, lambda request, n: n == 0)

    result = chemprompt.compare(**pages)
    alone = chemprompt.evaluate(**{k: v for k, v in pages.items() if k not in ("a", "b")})
    exported = cli("export", evidence=result.folder, data=study.data, wiki="wiki")

    assert (result.verdict, result.final, list(result.unscored)) == ("better", True, ["p00"])
    assert list(alone.unscored) == ["p00"] and "refuses them: p00" in alone.warnings[-1]
    assert exported.status == 0
    assert "host (1.00 → 0.88)" in exported.out and "p08 (0.80 → 0.67)" in exported.out


@pytest.mark.parametrize("failure", [FILTERED, Failure(500)])
def test_a_verdict_without_one_sides_reply_is_not_final(study, pages, cli, failure):
    failing(study, failure, lambda request, n: n == 8 and "Give Ka." in request.text)

    finished = cli("compare", "--json", **pages)

    result = finished.json
    assert finished.status != 0 and result["interval"][0] > 0
    assert (result["verdict"], result["final"], result["missing"]) == (
        "no_evidence",
        False,
        ["p08"],
    )
    with pytest.raises(CheckFailed, match=r"not final: 1 paper went unscored \(p08\)"):
        chemprompt.export(evidence=result["folder"], data=study.data, wiki="wiki")


def test_an_older_run_that_said_better_without_all_its_papers_is_not_exported(study):
    _, folder = study.search()
    stored = json.loads((folder.path / "result.json").read_text())
    whole = chemprompt.export(folder.path, "wiki")
    stored["test"]["publications"].remove("p02")
    stored["test"]["unscored"] = {"p02": "No reply came."}
    (folder.path / "result.json").write_text(json.dumps(stored))

    with pytest.raises(CheckFailed, match="not final"):
        chemprompt.export(folder.path, "wiki")
    assert whole.written and stored["verdict"] == "better"
    assert chemprompt.compare(a=folder.path, b=folder.path).missing == ["p02"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("report", '\ufeff\n{"f1": 0.5, "page": "[TASK]"}'),
        ("ledger.txt", '{"key": 1}\n{"key": 2}\n'),
        ("rows.wiki", '[{"ka": 5}]'),
        ("table.CSV", "host,guest\nCB[7],urea"),
        ("report.txt", "<!DOCTYPE html>\n<html>"),
        ("paper", "%PDF-1.7"),
    ],
)
def test_data_is_not_taken_for_a_page(name, text):
    with pytest.raises(InputError, match=f"{name}: this is .*no prompt page"):
        require_a_page(text, name)
    require_a_page(f"[TASK]\n{text}", name)


@pytest.mark.parametrize("text", ["{{Intro}} Give a table.", "[1] Read it.", "[ROLE]\nA chemist."])
def test_a_page_may_start_with_a_bracket(text):
    require_a_page(text, "page.wiki")


def test_a_saved_report_is_not_sent_as_a_prompt(study, pages):
    Path("before.json").write_text('{"f1": 0.5}')

    with pytest.raises(InputError, match=r"before\.json: this is JSON"):
        chemprompt.compare(**pages | {"a": "before.json"})

    assert study.server.requests == []
