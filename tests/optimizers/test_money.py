"""The plan and the limit on money, against a server that bills and caches."""

from pathlib import Path
from random import Random

import pytest

import chemprompt
from optimizers.runs.folder import RunFolder
from optimizers.workers.threads import together
from programs.gateway.budget import BudgetSpent
from programs.gateway.calls import Call, Label, Message, TransientFailure
from programs.gateway.store import ReplyStore
from tests.billing_server import MODEL, BillingServer
from tests.chemprompt.test_attachments import write_pdf
from tests.model_server import Answer, Hang
from tests.programs.calling import backend, call, gateway
from tests.study import FILLER

HELPFUL = "Mind the constants."


@pytest.fixture
def billed(study):
    """The study with papers that are long enough to be cached, and replies in random order."""
    for path in (study.folder / "texts").iterdir():
        path.write_text(path.read_text() + FILLER * 12)
    study.helps, luck = HELPFUL, Random(0)

    def respond(request):
        if study.paper_in(request) is None or "guideline" in request.text:
            return f"[[ ## guideline ## ]]\n- {HELPFUL} Look {len(request.text) % 7 * 'very '}well."
        return study.respond(request)

    study.server = BillingServer(respond, latency=lambda request: luck.random() / 100)
    yield study
    study.server.close()


def search(study, name, **limits):
    study.server.reset()
    usual = {"optimizer": "guideline", "model": MODEL, "max_calls": None, "max_tokens": 300}
    result, _ = study.search(**usual | {"cache": name, "examples": False} | limits)
    assert result.usd == pytest.approx(study.server.usd)
    return result


def test_a_cap_above_the_uncapped_cost_changes_nothing_and_a_lower_one_shrinks_the_search(billed):
    free = search(billed, "free")
    ample = search(billed, "ample", max_usd=1.15 * free.usd)
    tight = search(billed, "tight", max_usd=0.75 * free.usd)
    again = search(billed, "tight", max_usd=0.75 * free.usd, concurrency=3)

    assert free.verdict == "better"
    assert (ample.winner, ample.calls, ample.search) == (free.winner, free.calls, free.search)
    assert ample.usd == pytest.approx(free.usd)
    assert tight.usd <= 0.75 * free.usd
    assert (again.new_calls, again.search) == (0, tight.search)
    assert (tight.search.limit, tight.verdict, tight.test.unscored) == ("max_usd", "better", {})


def test_a_race_that_the_money_cuts_short_is_judged_on_the_papers_that_were_read(billed):
    for split in ("train", "validation"):  # The first wave is free, and so does not shrink.
        keys = {"model": MODEL, "max_tokens": 300, "cache": "store", "split": split}
        chemprompt.evaluate(**billed.settings(**keys))

    result = search(billed, "store", max_usd=0.2)

    assert (result.search.limit, result.verdict, result.test.unscored) == ("max_usd", "better", {})
    baseline, *candidates = RunFolder(Path(result.run_dir)).read_metrics()
    assert 3 <= int(candidates[0]["publications"]) < int(baseline["publications"])


def test_the_money_goes_to_a_waves_first_jobs_whichever_thread_is_faster(server):
    server.respond = lambda request: Answer("Hi", usage=(3, 100))
    door, model = gateway(max_usd=0.0035, concurrency=8), backend(server, MODEL, max_tokens=100)

    def ask(number):
        sum(range((8 - number) * 200_000))  # The later a job, the sooner it asks.
        try:
            return door.ask(model, call(str(number))).text
        except BudgetSpent:
            return None

    assert together(ask, [(n,) for n in range(8)], 8) == ["Hi"] * 3 + [None] * 5


def test_calls_on_one_paper_wait_until_it_is_in_the_cache(billed):
    billed.server.latency = lambda request: 0.05
    door, model = gateway(concurrency=8), backend(billed.server, MODEL)
    calls = [
        Call((Message("user", (paper * 5000, f"Task {n}")),), label=Label(str(n), paper))
        for paper in "ab"
        for n in range(4)
    ]

    replies = together(door.ask, [(model, each) for each in calls], 8)

    assert sum(bool(reply.cached_tokens) for reply in replies) == 6


def test_a_call_that_timed_out_counts_as_the_most_that_it_may_have_cost(server):
    server.respond = lambda request: Hang()
    door = gateway(max_usd=0.015, retries=0, account="a")
    model = backend(server, MODEL, max_tokens=1000, timeout=0.2)

    with pytest.raises(TransientFailure, match="timed out"):
        door.ask(model, call())

    assert ReplyStore(Path("store")).charged("a") == pytest.approx(0.01, abs=1e-4)
    assert door.budget.unspent == pytest.approx(0.005, abs=1e-4)


def test_the_plan_prices_each_tier_and_learns_the_reasoning_from_a_ledger(billed):
    billed.server.reasoning = lambda request: 6000
    keys = {"model": MODEL, "optimizer": "baseline", "max_calls": None, "repeats": 2}
    guessed = chemprompt.plan(**billed.settings(**keys))

    result, _ = billed.search(**keys, service_tier="flex")

    learnt = chemprompt.plan(**billed.settings(**keys, service_tier="flex"))
    assert guessed.usd_by_tier["flex"] == pytest.approx(guessed.usd / 2)
    assert guessed.usd_by_tier["flex"] < guessed.usd_by_tier["batch"] < guessed.usd
    assert guessed.usd_by_tier["flex"] < result.usd / 2
    assert (learnt.learnt_from, learnt.usd) == (16, pytest.approx(billed.server.usd, rel=0.02))
    assert not chemprompt.plan(**billed.settings(**keys, reasoning_effort="low")).learnt_from


def test_the_plan_counts_a_pdfs_pages_as_images(study):
    write_pdf(study.folder / "texts" / "p02.pdf", "CB[7] binds amine-02x.")
    study.gold(2).write_text(
        study.gold(2).read_text().replace('"text": "texts/p02.txt"', '"pdf": "texts/p02.pdf"')
    )

    def tokens(**keys):
        settings = study.settings(model=MODEL, optimizer="baseline", **keys)
        return chemprompt.plan(**settings).input_tokens

    assert tokens() - tokens(send="text") == pytest.approx(2500, abs=1)
