"""The contract that every strategy keeps, with a scripted model."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

from chembase.errors import InputError
from optimizers.strategies import load_strategy, strategy_names
from tests.model_server import Answer, Failure
from tests.my_topic import PROMPT_TITLE, write_wikischema
from tests.study import FILLER, row

pytestmark = pytest.mark.shortcut

SEARCHING = [name for name in strategy_names() if name != "baseline"]
PROPOSING = [name for name in SEARCHING if load_strategy(name).needs_proposer]
ADVICE = "Always give the binding constant."
PROPOSER = "openai/gpt-4o-mini"

every_strategy = pytest.mark.parametrize("optimizer", SEARCHING)


def proposing(study, proposal):
    """The model does well with an example or with ADVICE, and its proposer answers `proposal`."""
    samples = Counter()

    def respond(request):
        if study.paper_in(request) is not None:
            study_row = row(study.paper_in(request))
            helped = ADVICE in request.text or "Excerpt:" in request.text
            cells = study_row | ({} if helped else {"ka": ""})
            # SIMBA learns only from samples that differ.
            if request.body.get("temperature"):
                samples[request.text] += 1
                cells |= {"host": ""} if samples[request.text] % 2 else {}
            return f"```csv\nhost,guest,ka\n{','.join(cells.values())}\n```"
        if proposal and "module_advice" in request.text:
            advice = json.dumps({"extract": proposal})
            return f"[[ ## discussion ## ]]\nSee below.\n\n[[ ## module_advice ## ]]\n{advice}"
        return proposal

    study.server.respond = respond


def proposals(study):
    return [request for request in study.server.requests if request.body["model"] == "gpt-4o-mini"]


@every_strategy
@pytest.mark.shortcut(False)
def test_a_gain_is_found_without_a_look_at_anything_forbidden(study, optimizer):
    proposing(study, f"{ADVICE} For amine-03x it is 1411.")

    result, folder = study.search(optimizer=optimizer, proposer_model=PROPOSER, max_calls=90)

    assert (result.verdict, result.test.winner.f1) == ("better", 1)
    assert result.test.interval == pytest.approx((0.2, 0.2))
    assert result.calls == result.new_calls == len(study.server.requests) <= 90
    assert result.search.candidates > 0
    assert result.search.stopped

    hidden = [int(name[1:]) for name in result.splits["test"]]
    marks = [mark for n in hidden for mark in (f"Manuscript {n:02}", f"p{n:02}", row(n)["guest"])]
    searching = study.server.requests[: result.search.calls]
    testing = study.server.requests[result.search.calls :]
    assert sorted(map(study.paper_in, testing)) == sorted(hidden * 2)
    assert not [mark for mark in marks for request in searching if mark in request.text]

    assert bool(proposals(study)) == (optimizer in PROPOSING)
    assert not [r for r in proposals(study) if FILLER[:60] in r.text or r.pdfs]
    for request in searching:
        if (paper := study.paper_in(request)) is not None:
            assert request.text.count(f"binds {row(paper)['guest']}") == 1, "its own example"
    for path in (folder.path / "candidates").iterdir():
        assert not re.search("amine-|1411", path.read_text().partition("[REPLY FORMAT]")[0])

    for number in hidden:
        path = study.gold(number)
        path.write_text(json.dumps(json.loads(path.read_text()) | {"experiments": [row(99)]}))
    again, _ = study.search(
        optimizer=optimizer, proposer_model=PROPOSER, max_calls=90, concurrency=2
    )
    assert (again.winner, again.new_calls) == (result.winner, 0)
    assert again.test.winner.f1 < 0.5


@every_strategy
@pytest.mark.parametrize("search_calls", [14, 40])
def test_a_clear_winner_is_not_discarded_for_lack_of_budget(study, optimizer, search_calls):
    seed = Path("seed.wiki")
    seed.write_text("Summarise the paper.")
    proposing(study, ADVICE)
    with_format = study.server.respond
    study.server.respond = lambda r: (
        with_format(r) if "[REPLY FORMAT]" in r.text or study.paper_in(r) is None else "Nice."
    )

    result, folder = study.search(optimizer=optimizer, prompt_file=seed, search_calls=search_calls)

    ahead = [t for t in folder.read_metrics() if t["split"] == "validation" and float(t["f1"])]
    assert result.verdict == ("better" if ahead else "no_evidence")
    assert ahead or optimizer not in ("guideline", "factorial", "optuna")


@every_strategy
def test_the_budget_is_kept_and_leaves_enough_for_the_test(study, optimizer):
    for limits in ({"max_calls": 20}, {"max_calls": 41}, {"search_calls": 13}, {"max_usd": 0.14}):
        study.server.requests.clear()
        [(name, limit)] = limits.items()

        result, _ = study.search(optimizer=optimizer, cache=f"{name}{limit}", **limits)

        spent = {"max_calls": result.calls, "search_calls": result.search.calls}
        assert spent.get(name, result.usd) <= limit
        assert result.calls == len(study.server.requests)
        assert result.usd == pytest.approx(result.calls * 0.0035)
        assert len(result.test.publications) == 8


@every_strategy
@pytest.mark.parametrize("failure", [Failure(401), Failure(503)], ids=["key", "outage"])
def test_a_providers_failure_is_never_a_score(study, optimizer, failure):
    requests = study.server.requests
    study.server.respond = lambda r: failure if len(requests) > 14 else study.respond(r)

    result, folder = study.search(optimizer=optimizer, retries=0)

    assert (result.status, result.winner, result.verdict) == ("failed", None, None)
    # The scripted model never scores below 0.8.
    assert all(float(trial["score"]) >= 0.8 for trial in folder.read_metrics())
    assert len(requests) <= 14 + 8


@pytest.mark.parametrize("optimizer", PROPOSING)
def test_a_failing_proposer_ends_the_run(study, optimizer):
    proposing(study, "")
    extract = study.server.respond
    study.server.respond = lambda r: Failure(401) if r in proposals(study) else extract(r)

    result, _ = study.search(optimizer=optimizer, proposer_model=PROPOSER, max_calls=90)

    assert (result.status, result.winner) == ("failed", None)


@pytest.mark.parametrize("optimizer", PROPOSING)
def test_an_unreadable_proposal_is_counted_and_the_run_goes_on(study, optimizer):
    proposing(study, "")

    result, folder = study.search(
        optimizer=optimizer, proposer_model=PROPOSER, max_calls=90, iterations=2
    )

    assert result.status == "finished"
    assert result.search.unreadable == len(proposals(study)) > 0
    for path in (folder.path / "candidates").iterdir():
        assert "You extract experimental data" in path.read_text()


@pytest.mark.parametrize(
    "proposal", ["I'm sorry, but I can't help with that.", Answer("You should alw", cut_off=True)]
)
def test_a_refused_or_cut_off_proposal_is_unreadable(study, proposal):
    proposing(study, proposal)

    result, _ = study.search(optimizer="reflect", iterations=2)

    assert (result.search.unreadable, result.search.candidates) == (2, 0)


@pytest.mark.parametrize("optimizer", ["factorial", "optuna", "reflect", "fewshot"])
def test_no_candidate_outgrows_the_limit(study, optimizer):
    proposing(study, f"{ADVICE} " * 9)

    result, _ = study.search(optimizer=optimizer, max_growth=30, max_calls=60)

    pages = [r.text for r in study.server.requests if study.paper_in(r) is not None]
    assert result.search.skipped > 0
    assert max(map(len, pages)) <= len(pages[0]) + 31 * 4


def test_fewshot_tries_smaller_sets_where_full_ones_are_too_long(study):
    result, folder = study.search(optimizer="fewshot", max_growth=250)

    assert result.verdict == "better"
    assert 1 < folder.prompt.read_text().count("Excerpt:") < 8
    assert "max_growth" in study.search(optimizer="fewshot", max_growth=5)[0].search.stopped


def test_reflect_reads_its_errors_and_its_memory_and_leaves_the_best_prompt(study):
    proposing(study, ADVICE)

    result, folder = study.search(optimizer="reflect", proposer_model=PROPOSER, iterations=2)

    first, second = (request.text for request in proposals(study))
    assert "ka: expected" in first
    assert "The paper says: CB[7] binds amine-" in first
    assert f"rewrite 1: {ADVICE}" in second
    assert result.search.stopped == "it had run all its iterations"
    assert (folder.path / "best_prompt.txt").read_text() == folder.prompt.read_text()


def test_a_paper_that_the_seed_quotes_judges_no_page(study, tmp_path):
    _, folder = study.search(max_calls=50)
    quoted = int(re.search(r"binds amine-(\d+)", folder.prompt.read_text())[1])
    gold = json.loads(study.gold(quoted).read_text())
    study.gold(quoted).write_text(json.dumps(gold | {"split": "validation"}))
    study.server.requests.clear()

    study.search(prompt_file=folder.prompt, optimizer="optuna", cache="other")

    assert quoted not in map(study.paper_in, study.server.requests)

    for number in range(1, 24, 3):
        study.gold(number).unlink()
    with pytest.raises(InputError, match="every paper of the validation part"):
        study.search(prompt_file=folder.prompt)


def test_a_wikis_page_that_quotes_every_training_paper_is_named(study):
    page = study.search(max_calls=50)[1].prompt.read_text()
    write_wikischema(page)
    quoted = int(re.search(r"binds amine-(\d+)", page)[1])
    for number in set(range(0, 24, 3)) - {quoted}:
        study.gold(number).unlink()

    with pytest.raises(InputError, match=f"^{PROMPT_TITLE}: its examples come from every paper"):
        study.search(wiki="wikischema", prompt_page="Prompt_import_My_topic")


def test_a_reply_that_copies_an_example_is_flagged(study):
    def copying(request):
        example = re.search(r"host,guest,ka\n(CB.+)", request.text)
        reply = study.respond(request)
        copies = example and study.paper_in(request) == 2
        return reply.removesuffix("```") + f"{example[1]}\n```" if copies else reply

    study.server.respond = copying

    result, _ = study.search(max_calls=50)

    assert result.test.copied_examples == ["p02"]
    assert any("copies a row of its own examples: p02" in line for line in result.warnings)
