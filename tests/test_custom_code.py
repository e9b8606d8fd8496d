"""`optimizer=` and `metric=` with the user's own code, and the interface that a strategy gets."""

import ast
import json
import pickle
import re
import sys
from pathlib import Path

import dspy
import pytest
from pydantic import model_validator

import chemprompt
from optimizers.runs.plan import make_plan
from optimizers.search import Search
from optimizers.settings import SearchSettings
from optimizers.settings.base import Settings

pytestmark = pytest.mark.shortcut

ROOT = Path(__file__).parents[1]
GUIDE = (ROOT / "docs/extending.md").read_text(encoding="utf-8")
_, MINE, STRATEGY = re.findall(r"```python\n(.*?)```", GUIDE, re.S)
RAN = Path("ran")


class Rule:
    """A strategy that does not measure the start."""

    def __init__(self, rule, returned="done"):
        self.rule, self.returned = rule, returned

    def run(self, search):
        page = search.start.edited(rules=(self.rule,))
        search.record(page, search.measure(page, search.panel), "a rule")
        return self.returned


@pytest.fixture
def mine():
    Path("mine.py").write_text(f"{MINE}\n{STRATEGY}\nopen('{RAN}', 'w').close()\n")


def test_a_dspy_optimizer_from_a_file_gets_a_verdict_and_its_program_loads(study, mine):
    result, folder = study.search(optimizer="mine.py:bootstrap")

    assert (result.verdict, result.search.stopped) == ("better", "BootstrapFewShot was done")
    assert result.optimizer == f"{Path('mine.py').absolute()}:bootstrap"
    with chemprompt.task(**study.settings(examples=False)) as task:
        task.program.load(folder.program)
        assert task.page(task.program) == folder.prompt.read_text(encoding="utf-8")
        assert task.metric(task.valset[0], task.program(paper=task.valset[0].paper)).score == 1
        stock = dspy.Predict(task.signature)
        stock.load_state(json.loads(folder.program.read_text(encoding="utf-8"))["extract"])
        assert task.page(stock) == task.page(task.program)


def test_a_seed_that_wins_is_saved_byte_for_byte(study):
    page = "  Read the paper.\n\n\n\tGive host,guest,ka as CSV.\n"
    settings = SearchSettings.of(study.settings(prompt=page))
    _, folder = study.search(optimizer="baseline", prompt_file=settings.prompt_file, limit=3)

    with chemprompt.task(**study.settings()) as task:
        task.program.load(folder.program)
        assert task.page(task.program) == page


def test_a_metric_decides_the_search_and_the_verdict(study, mine):
    study.helps = "Count the hydrogens."

    usual, _ = study.search(optimizer="mine.py:STRATEGY", limit=6)
    contrary, _ = study.search(optimizer="mine.py:STRATEGY", limit=6, metric=lambda s: -s.score)

    assert usual.winner != usual.seed
    assert contrary.winner == contrary.seed
    assert contrary.test.seed.score == -usual.test.seed.score
    assert contrary.metric == "<lambda>"


def test_objects_and_files_are_arms_of_a_suite_and_can_be_sent_to_workers(study, mine):
    arms = ["mine.py:STRATEGY", lambda m: dspy.LabeledFewShot(1), lambda m: dspy.LabeledFewShot(0)]

    result = chemprompt.ablate(**study.settings(optimizer=arms, limit=6, figures=False))

    assert [(arm.name, arm.f1) for arm in result.arms] == [
        ("mine.STRATEGY", 0.8),
        ("lambda", 1),
        ("lambda-3", 0.8),
    ]
    sent = [SearchSettings.of(study.settings(optimizer=arm)).optimizer for arm in arms]
    received = pickle.loads(pickle.dumps(sent))
    assert [each.fingerprint for each in received] == [each.fingerprint for each in sent]
    assert received[1].target(None).k == 1


def test_files_of_others_run_no_code_unless_the_user_names_it(study, mine, cli, blank_figures):
    keys = study.settings(limit=3, max_calls=8)
    _, folder = study.search(optimizer="baseline", **keys)
    code = {"optimizer": "mine.py:STRATEGY", "metric": "mine.py:recall"}
    granted = code | {"allow_code": ",".join(code.values())}
    manifest = folder.read_manifest()
    folder.write_manifest(manifest.model_copy(update={"settings": manifest.settings | granted}))
    Path("config.yaml").write_text(json.dumps(granted))
    arms = [{"name": "theirs", "settings": code}]
    Path("suite.json").write_text(json.dumps({"version": 1, "arms": arms}))
    asking = [
        ("run", {"resume": folder.path, "plan": True}),
        ("run", keys | {"config": "config.yaml", "plan": True}),
        ("ablate", keys | {"config": "config.yaml", "dry_run": True}),
        ("ablate", keys | {"suite": "suite.json", "dry_run": True}),
    ]

    for name, settings in asking:
        done = cli(name, **settings)
        assert (done.status, "allow_code=" in done.err) == (2, True), settings
    assert cli("score", run=folder.path).status == cli("report", run=folder.path).status == 0
    assert cli("extract", run=folder.path, papers=study.folder / "texts/p00.txt").status == 0
    assert not RAN.exists()

    for name, settings in asking:
        assert cli(name, **settings, allow_code=granted["allow_code"]).status == 0, settings
    done = chemprompt.ablate("suite.json", **keys, allow_code=list(code.values()), figures=False)
    assert RAN.exists()
    with pytest.raises(chemprompt.InputError, match="allow_code="):
        chemprompt.ablate(resume=done.suite_dir)


@pytest.mark.parametrize(
    ("source", "optimizer", "told"),
    [
        ("", "absent.py:X", "absent.py"),
        ("", "absent:X", "no module absent"),
        ("", "own.py", "expected FILE.py:NAME"),
        ("Mine = 1", "own.py:mine", "defines no mine"),
        ("X = 1", "own.py:X", "neither a strategy"),
        ("\n1 / 0", "own.py:X", r"ZeroDivisionError.*own\.py, line 2"),
    ],
)
def test_code_that_cannot_be_used_is_named(study, source, optimizer, told):
    Path("own.py").write_text(source)

    with pytest.raises(chemprompt.InputError, match=told):
        chemprompt.plan(**study.settings(optimizer=optimizer))


def test_a_failing_optimizer_leaves_a_failed_run(study):
    result, _ = study.search(optimizer=lambda metric: {}["k"], limit=3)

    assert result.status == "failed"
    assert "<lambda> failed with KeyError" in result.error


def test_a_suite_keeps_no_result_of_an_object_and_shows_the_metric(study):
    keys = study.settings(limit=3, figures=False, metric=lambda score: 10 * score.counts.recall)

    first = chemprompt.ablate(**keys, optimizer=["baseline", Rule("Be exact.")])
    again = chemprompt.ablate(**keys, optimizer=["baseline", Rule("Be exact.")])
    changed = chemprompt.ablate(
        **keys, optimizer=["baseline", Rule(study.helps)], resume=first.suite_dir
    )

    assert (first.arms[1].f1, changed.arms[1].f1, changed.arms[1].score) == (0.8, 1, 10)
    assert not any(arm.reproducible for arm in again.arms)
    summary = Path(changed.suite_dir, "summary.md").read_text(encoding="utf-8")
    assert "10.000" in summary
    assert "compared by F1" in summary


def test_an_optimizers_own_lm_is_refused_before_it_sends(study):
    own = dspy.LM("openai/gpt-4.1", api_base=study.server.url, cache=False)

    result, _ = study.search(
        optimizer=lambda m: dspy.GEPA(metric=m, max_metric_calls=20, reflection_lm=own), limit=6
    )

    assert (result.status, "openai/gpt-4.1 pass neither" in result.error) == ("failed", True)
    assert {request.body["model"] for request in study.server.requests} == {"gpt-4o"}


def test_in_a_run_further_rounds_ask_the_model_and_not_the_proposer(study):
    def rounds(metric):
        return dspy.BootstrapFewShot(metric, 2, max_labeled_demos=0, max_rounds=2)

    study.search(optimizer=rounds, proposer_model="openai/gpt-4o-mini", limit=3)

    asked = {(r.body["model"], r.body.get("temperature") == 1) for r in study.server.requests}
    assert asked == {("gpt-4o", False), ("gpt-4o", True)}


def test_a_metric_that_costs_f1_is_named_and_needs_force(study):
    study.server.respond = lambda r: "nothing" if "Lie." in r.text else study.respond(r)
    result, folder = study.search(optimizer=Rule("Lie."), metric=lambda score: -score.score)
    Path("wiki/MediaWiki").mkdir(parents=True)

    assert result.verdict == "better"
    with pytest.raises(chemprompt.CheckFailed, match="metric lambda, and F1 is shown to be worse"):
        chemprompt.export(folder.path, wiki="wiki")
    chemprompt.export(folder.path, wiki="wiki", force=True)


def test_a_strategy_has_to_beat_the_start_and_is_held_to_the_rules(study):
    study.server.respond = lambda r: "nothing" if "Lie." in r.text else study.respond(r)

    bad, _ = study.search(optimizer=Rule("Lie."), limit=3)
    odd, _ = study.search(optimizer=Rule("Lie.", returned=[]), limit=3)
    leaky, _ = study.search(optimizer=Rule("Excerpt: Ka is 1137."))

    assert bad.winner == bad.seed
    assert "returned a list" in odd.error
    assert any("from the gold" in warning and "1137" in warning for warning in leaky.warnings)


def test_a_file_imports_its_neighbour_and_may_be_named_metrics(study, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    for folder in map(Path, ("lib", "other")):
        folder.mkdir()
        (folder / "own_weights.py").write_text("WEIGHT = 7")
        (folder / "metrics.py").write_text("from own_weights import WEIGHT\nf = lambda s: WEIGHT")

    result, _ = study.search(optimizer="baseline", metric="lib/metrics.py:f", limit=3)

    assert result.test.seed.score == 7
    with pytest.raises(chemprompt.InputError, match="is hidden by"):
        chemprompt.plan(**study.settings(metric="other/metrics.py:f"))
    del sys.modules["own_weights"]


def test_a_metric_in_dspys_style_is_refused_in_the_plan(study):
    with pytest.raises(chemprompt.InputError, match="one argument"):
        chemprompt.plan(**study.settings(metric=lambda gold, pred, trace=None: 1))


def test_texts_stand_for_files_but_no_path_is_taken_for_a_text(study):
    variants = ["Read the tables first.", "Mind the units."]

    plan = make_plan(SearchSettings.of(study.settings(prompt="Be exact.", variants=variants)))

    assert (plan.seed.render(), plan.variants) == ("Be exact.", variants)
    for path in ("page.wiki", "my pages/page.wiki", "~/my pages/seed", "seed"):
        for keys in ({"prompt": path}, {"prompt_file": path}, {"variants": [path]}):
            with pytest.raises(chemprompt.InputError):
                make_plan(SearchSettings.of(study.settings(**keys)))


def test_strategies_use_the_documented_interface_and_reach_through_nothing():
    documented = set(re.findall(r"`(\w+)`", GUIDE.partition("`search` has |")[2]))
    source = ast.parse((ROOT / "optimizers/search.py").read_text(encoding="utf-8"))
    [search] = (node for node in source.body if getattr(node, "name", "") == "Search")
    own = re.findall(r"\bself\.([a-z]\w*)", ast.unparse(search))
    assert documented == {*own, *(name for name in vars(Search) if not name.startswith("_"))}

    folders = ("strategies/**/*.py", "proposing/*.py", "dspy_bridge.py")
    for path in (path for folder in folders for path in ROOT.glob(f"optimizers/{folder}")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            chain = ast.unparse(node) if isinstance(node, ast.Attribute) else ""
            if used := re.fullmatch(r"(?:self\.)?_?search\.([\w.]+)", chain):
                first, *further = used[1].split(".")
                assert first in documented, (path, chain)
                assert len(further) <= 1, (path, chain)
                assert not any(name.startswith("_") for name in further), (path, chain)


def test_a_rule_over_several_settings_is_a_clear_error():
    class Range(Settings):
        low: int = 0
        high: int = 1

        @model_validator(mode="after")
        def _ordered(self):
            if self.low > self.high:
                raise ValueError("low= is above high=")
            return self

    with pytest.raises(chemprompt.InputError, match="low= is above high="):
        Range.of({"low": 2})
