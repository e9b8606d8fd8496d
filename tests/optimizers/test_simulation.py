"""The simulated world that the benchmarks rest on, and a default search's waves in it."""

from functools import partial
from pathlib import Path
from random import Random

import pytest

import chemprompt
from benchmarks.search_simulation import new_papers, simulate
from benchmarks.search_speed import longest_chain
from benchmarks.simulated import world
from benchmarks.simulated.calibration import GOLD_CELLS, SEEN, fault_shares
from benchmarks.simulated.faults import FAULTS, LESSONS
from benchmarks.simulated.model import SimulatedModel, as_reply, behaviour, f1, mean_f1, table
from benchmarks.simulated.proposer import faults_shown
from benchmarks.simulated.server import Exchange
from programs.gateway.calls import Call, Message
from tests import packets

pytestmark = pytest.mark.usefixtures("blank_figures")


def with_line(line):
    return world.SEED_PAGE.replace("[TASK]", f"{line}\n\n[TASK]")


def test_a_default_search_on_47_papers_waits_for_at_most_eight_waves():
    model = SimulatedModel(world.build(Path(), Random(1), most_rows=2), seed=1)

    def respond(request):
        parts = ((m["role"], m["content"].split("\n\n")) for m in request.messages)
        return model.answer(Call(tuple(Message(role, tuple(own)) for role, own in parts))).text

    result, waves = packets.until_done(
        lambda: chemprompt.run(
            topic=world.TOPIC, data=".", prompt_file="seed.wiki", model=packets.MODEL
        ),
        respond,
    )

    *searching, testing = map(len, waves)
    assert result.optimizer == "guideline"
    assert result.winner != result.seed
    assert (sum(searching), testing) == (result.search.calls, 2 * len(result.splits["test"]))
    # With fewer than seven, this world would no longer bring out the second round and the screen.
    assert 7 <= len(searching) <= 8
    assert max(searching) <= 32


def test_the_longest_chain_counts_only_requests_that_follow_an_answer():
    assert longest_chain([Exchange(0, 3), Exchange(1, 4), Exchange(2, 5)]) == 1
    assert longest_chain([Exchange(0, 9), Exchange(1, 2), Exchange(3, 4), Exchange(8, 10)]) == 3


def test_the_faults_have_about_the_shares_that_the_curators_saw():
    seen = {name: cells / GOLD_CELLS for name, cells in SEEN.items()}

    assert fault_shares(new_papers()) == pytest.approx(seen, rel=0.2, abs=0.01)


def test_every_line_that_the_proposer_can_find_has_its_effect_alone():
    seed = behaviour(world.SEED_PAGE, 0)

    for name, fault in FAULTS.items():
        does = behaviour(with_line(fault.remedy), 0)
        assert {each for each in FAULTS if does.faults[each] < seed.faults[each]} == {name}
    for name, lesson in LESSONS.items():
        assert behaviour(with_line(lesson), 0).lessons == {name}


@pytest.mark.parametrize("fault", ["unit of catalyst_conc", "gap in pressure"])
def test_learning_a_fault_of_the_gold_gains_on_the_gold_and_is_a_true_loss(fault):
    true, on_gold = mean_f1(new_papers(), world.SEED_PAGE, 0)

    taught_true, taught_on_gold = mean_f1(new_papers(), with_line(LESSONS[fault]), 0)

    assert taught_on_gold > on_gold
    assert taught_true < true


def test_the_simulation_counts_f1_as_the_scorer_does():
    papers, ours = world.build(Path(), Random(0), count=12), {}
    Path("replies").mkdir()
    for name, paper in papers.items():
        rows = table(paper, behaviour(world.SEED_PAGE, 0), Random(name))
        ours[name] = f1(rows, paper.gold)
        Path("replies", f"{name}.txt").write_text(as_reply(rows.values()))

    report = chemprompt.score(world.TOPIC, "replies", data=".")

    assert {paper.id: paper.f1 for paper in report.publications} == pytest.approx(ours, abs=0.02)


@pytest.mark.parametrize("optimizer", ["guideline", "gepa"])
def test_the_proposer_sees_the_faults_in_tables_and_in_feedback(optimizer, monkeypatch):
    shown = set()

    def watched(request, papers):
        shown.update(faults := faults_shown(request, papers))
        return faults

    monkeypatch.setattr("benchmarks.simulated.proposer.faults_shown", watched)
    monkeypatch.setattr(world, "build", partial(world.build, count=20, most_rows=3))
    simulate(f"{optimizer}-40", 0, trusting=True)

    assert shown >= {"donor_conc", "duration", "made up"}
