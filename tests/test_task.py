"""`chemprompt.task`, as docs/extending.md describes it."""

import asyncio
import json
import re
from contextlib import contextmanager
from pathlib import Path

import dspy
import pytest
from dspy.utils import DummyLM

import chemprompt
from metrics.matching.cells import Rules
from metrics.scoring.scorer import Scorer
from optimizers.evaluation.evaluator import Evaluator
from optimizers.runs.plan import make_plan
from optimizers.settings import SearchSettings
from programs.metric import ExtractionMetric
from tests import packets
from tests.builders import PHOTO, publication
from tests.study import row

GUIDE = (Path(__file__).parents[1] / "docs/extending.md").read_text(encoding="utf-8")


@pytest.fixture
def task(study):
    with chemprompt.task(**study.settings(proposer_model="openai/gpt-4o-mini")) as opened:
        yield opened


def run_the_example(settings, monkeypatch):
    example, usual = re.search(r"```python\n(.*?)```", GUIDE, re.S)[1], chemprompt.task

    @contextmanager
    def on_the_study(topic, **keys):
        with usual(**settings | keys) as opened:
            yield opened

    assert len(example.splitlines()) == 10
    with monkeypatch.context() as patch:
        patch.setattr(chemprompt, "task", on_the_study)
        exec(example, names := {})
    return names["result"].score, names["page"]


def test_the_guides_example_gets_a_better_page_and_pays_once(study, monkeypatch):
    score, page = run_the_example(study.settings(), monkeypatch)
    asked = len(study.server.requests)

    assert score == 100
    assert page.count("Excerpt:") == 4
    assert {study.paper_in(request) % 3 for request in study.server.requests} == {0, 1}
    assert run_the_example(study.settings(), monkeypatch) == (score, page)
    assert len(study.server.requests) == asked
    assert chemprompt.evaluate(**study.settings(prompt=page, limit=3)).f1 == 1


def test_with_packets_an_evaluation_is_one_wave(study, monkeypatch):
    (score, _), waves = packets.until_done(
        lambda: run_the_example(packets.settings(study), monkeypatch), study.respond
    )

    assert (score, len(waves[-1])) == (100, 8)


def test_a_proposal_that_ignores_dspys_markers_is_used(study):
    study.helps = "read the paper with care"

    with chemprompt.task(**study.settings(limit=6)) as task:
        optimizer = dspy.COPRO(metric=task.metric, breadth=2, depth=1)
        tuned = optimizer.compile(task.program, trainset=task.trainset)

    assert study.helps in task.page(tuned)


def test_a_spent_budget_ends_the_block(study):
    with (
        pytest.raises(chemprompt.InputError, match="max_calls=3 is spent"),
        chemprompt.task(**study.settings(max_calls=3)) as task,
    ):
        dspy.Evaluate(devset=task.valset, metric=task.metric)(task.program)

    assert len(study.server.requests) <= 3
    with pytest.raises(chemprompt.InputError, match="closed"):
        task.program(paper="p01")


def test_a_stock_predictor_is_sent_the_paper_and_a_perfect_one_scores_1(task):
    example = next(each for each in task.valset if each.paper == "p01")
    lm = DummyLM([{"experiments": [row(1)]}])

    with dspy.context(lm=lm):
        prediction = dspy.Predict(task.signature)(**example.inputs())

    assert prediction.experiments[0].ka == "1137"
    assert task.metric(example, prediction).score == 1
    assert "Manuscript 01" in str(lm.history[-1])


def test_the_metric_scores_the_fields_and_raises_without_them(task):
    example = next(each for each in task.valset if each.paper == "p01")
    prediction = task.program(paper="p01")
    assert task.metric(example, prediction).score == pytest.approx(0.8)

    prediction.experiments[0].ka = "1137"

    for perfect in (prediction, example, {"experiments": [row(1) | {"ka": 1137}]}):
        assert task.metric(example, perfect).score == 1
    assert "no column Ka" in task.metric(example, {"experiments": [{"Ka": 1}]}).feedback
    for other in (dspy.Prediction(answer="1137"), dspy.Prediction(experiments="none")):
        with pytest.raises(chemprompt.InputError, match="signature's fields"):
            task.metric(example, other)


def test_a_wiki_topic_needs_its_sections_too():
    rows = [{"catalyst": "FeTPP", "cat conc": "2"}]
    metric = ExtractionMetric(Scorer(Rules(PHOTO)), [publication(rows)])
    sections = {name: f"On {name}: {'many words ' * 20}" for name in PHOTO.prose_sections}

    assert metric.score("p", dspy.Prediction(experiments=rows, sections=sections)).score == 1
    assert metric.score("p", dspy.Prediction(experiments=rows)).score < 0.5


def test_set_lm_works_or_raises(task, study):
    task.program.set_lm(task.proposer_lm.copy(temperature=0.5))
    task.program(paper="p01")

    body = study.server.requests[-1].body
    assert (body["model"], body["temperature"]) == ("gpt-4o-mini", 0.5)
    for lm in (DummyLM([]), task.lm.copy(max_tokens=50)):
        with pytest.raises(chemprompt.InputError):
            task.program.set_lm(lm)
        task.program.extract.lm = lm
        with pytest.raises(chemprompt.InputError):
            task.program(paper="p01")


def test_the_program_reads_no_test_paper_and_keeps_its_types(task):
    with pytest.raises(chemprompt.InputError, match="cannot read"):
        task.program(paper="p02")
    untyped = dspy.Predict(task.signature.with_updated_fields("experiments", type_=str))
    with pytest.raises(chemprompt.InputError, match="no page"):
        task.page(untyped)


def test_the_critic_and_the_cascade_return_the_fields(study):
    keys = study.settings(critic=0.5, cheap_model="openai/gpt-4o-mini")
    plan = make_plan(SearchSettings.of(keys))
    with Evaluator(plan.settings, plan.gold, "account") as evaluator:
        environment = evaluator.environment(plan.splits.train, structured=False)
        cascade = evaluator.pipeline.program(environment, plan.seed)
        routed = cascade(paper="p00")
        reviewed = cascade.strong.critic(paper="p00", answer=routed.answer)
        whole = cascade.strong(paper="p00")

    for prediction in (routed, whole, reviewed):
        assert prediction.experiments[0].guest == "amine-00x"


def test_a_foreign_lm_gets_one_warning_and_never_the_program(study, caplog):
    with (
        pytest.raises(chemprompt.InputError, match="not one of the task's"),
        chemprompt.task(**study.settings(limit=6)) as task,
    ):
        stock, lm = dspy.Predict(task.signature), DummyLM([{"experiments": []}] * 9)
        stock.set_lm(lm)
        stock(paper="p00"), stock(paper="p01")
        optimizer = dspy.BootstrapFewShot(task.metric, teacher_settings={"lm": lm})
        optimizer.compile(task.program, trainset=task.trainset)

    assert caplog.text.count("pass neither the budget") == 1
    assert not study.server.requests


def test_a_teacher_and_its_rounds_are_asked_and_a_poor_demo_is_not_kept(task, study):
    study.server.respond = lambda request: "nothing"
    optimizer = dspy.BootstrapFewShot(
        task.metric, teacher_settings={"lm": task.proposer_lm}, max_rounds=3, max_labeled_demos=0
    )

    tuned = optimizer.compile(task.program, trainset=task.trainset[:1])

    assert [request.body["model"] for request in study.server.requests] == ["gpt-4o-mini"] * 3
    assert not tuned.extract.demos
    assert task.metric(task.valset[0], task.valset[0])


def test_a_page_that_is_not_the_programs_is_not_given_in_silence(task, caplog):
    class Tidied(dspy.Module):
        def __init__(self):
            self.inner = task.program

    assert task.page(Tidied()) == task.page(task.program)
    assert caplog.text.count("score is not the page's") == 1

    demo = dspy.Example(paper="A binds B.", experiments=[{"host": "A", "guest": "B"}])
    task.program.extract.demos = [demo]
    with pytest.raises(chemprompt.InputError, match="no id"):
        task.page(task.program)
    task.program.extract.demos = [demo.copy(excerpt="A binds B.")]
    assert "A binds B." in task.page(task.program)

    state = task.program.dump_state()
    for change in ({"name": "Other"}, {"columns": ["host"]}):
        with pytest.raises(chemprompt.InputError, match="saved program is for"):
            task.program.load_state(state | {"topic": state["topic"] | change})


def test_a_task_reads_a_config_and_its_program_can_be_awaited(study):
    keys = study.settings(data=str(study.data), optimizer="gepa", limit=3)
    Path("config.yaml").write_text(json.dumps(keys))

    with chemprompt.task(study.topic, config="config.yaml") as task:
        [example] = task.valset
        assert asyncio.run(task.program.acall(paper=example.paper)).experiments[0].host == "CB[7]"
        with pytest.raises(chemprompt.InputError, match="save_program"):
            task.program.save("whole", save_program=True)

    Path("config.yaml").write_text(json.dumps(keys | {"metric": "theirs.py:f"}))
    with pytest.raises(chemprompt.InputError, match="allow_code="):
        chemprompt.task(study.topic, config="config.yaml").__enter__()
