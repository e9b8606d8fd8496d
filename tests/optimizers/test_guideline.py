"""What `guideline` shows its proposer, makes of the reply, and waits for."""

import json
from itertools import product
from pathlib import Path

import pytest

from optimizers.settings import SearchSettings
from optimizers.settings.search import WIDEST_WAVE
from optimizers.strategies.guideline.sizes import first_round
from tests.study import FILLER, row

pytestmark = pytest.mark.shortcut

POINT = "Give ka for every guest."


def search(study, proposal, reply=None, **settings):
    """The model leaves ka empty unless it is told POINT. `proposal` may depend on the request."""

    def respond(request):
        if (paper := study.paper_in(request)) is None:
            return proposal(request.text) if callable(proposal) else proposal
        usual = row(paper) | ({} if POINT in request.text else {"ka": ""})
        cells = reply(paper, request.text) if reply else usual
        return f"```csv\nhost,guest,ka\n{','.join(cells.values())}\n```"

    study.server.respond = respond
    return study.search(**{"optimizer": "auto", "examples": False} | settings)


def requests_to_the_proposer(study):
    return [r.text for r in study.server.requests if study.paper_in(r) is None]


def fates(result):
    return {edit.text: f"{edit.fate}: {edit.why}" for edit in result.search.edits}


def change_gold(study, number, rows):
    gold = json.loads(study.gold(number).read_text())
    study.gold(number).write_text(json.dumps(gold | {"experiments": rows}))


@pytest.mark.parametrize(
    ("model", "optimizer"),
    [("local", "factorial"), ("openai/gpt-4o", "guideline"), ("packets/here", "guideline")],
)
def test_it_is_the_default_for_every_model_but_the_embedded_one(model, optimizer):
    assert SearchSettings(topic="T", model=model).optimizer == optimizer


def test_the_proposer_sees_the_page_the_figures_both_tables_and_their_passages(study):
    result, folder = search(study, f"- {POINT}")

    request = requests_to_the_proposer(study)[0]
    assert folder.candidate(result.seed).read_text().strip() in request
    assert "ka | 100% | 100% | 0% | - | 0 | 0 | 8 | 0" in request
    assert "omitted cell 8" in request
    assert "C1 | CB[7] | amine-03x | 1411 | P1\n" in request
    assert "M1 | CB[7] | amine-03x |  | P1\n" in request
    assert "[P1] CB[7] binds amine-03x with Ka = 1411 M-1." in request
    assert "amine-01x" not in request, "a validation paper"
    assert (result.verdict, result.optimizer) == ("better", "guideline")
    assert result.search.stopped == "no error was left on the training papers"


@pytest.mark.parametrize(("wrong", "is_sparing"), [({"ka": ""}, True), ({"ka": "1"}, False)])
def test_a_page_that_is_mostly_right_gets_few_and_narrow_points(study, wrong, is_sparing):
    search(study, f"- {POINT}", lambda paper, request: row(paper) | wrong, search_calls=10)

    assert ("Write at most three." in requests_to_the_proposer(study)[0]) == is_sparing


def test_a_request_is_bounded_by_leaving_out_papers_and_no_passage_is_cut(study):
    long = f"CB[7] binds amine-{{0:02}}x with Ka = {{1}} M-1 {'and so on ' * 3000}to the end."
    for number in range(0, 24, 3):
        text = f"Manuscript {number:02}.\n{long.format(number, row(number)['ka'])}\n{FILLER}"
        (study.folder / "texts" / f"p{number:02}.txt").write_text(text)

    search(study, f"- {POINT}")

    request = requests_to_the_proposer(study)[0]
    assert request.count("=== Paper") == request.count("to the end.") == 3
    assert "The model read 8 papers" in request


def test_nothing_that_the_proposer_wrote_is_dropped_in_silence(study):
    long = f"Name the host in full{', and then once more' * 20}."
    proposal = (
        f"Here is my guideline.\n- {POINT} For amine-03x it is 1411.\n- {long}\n"
        '- Give ka in mM-1.\nREMOVE: "No such sentence."\n'
    )

    result, folder = search(study, proposal)

    assert f"[RULES]\n- {POINT}\n- {long}\n\n" in folder.prompt.read_text()
    rejected = {text: fate for text, fate in fates(result).items() if fate.startswith("rejected")}
    assert rejected == {
        "Here is my guideline.": "rejected: it is neither a point nor a change",
        "For amine-03x it is 1411.": "rejected: it holds a number or name from a gold paper",
        "Give ka in mM-1.": "rejected: it contradicts the wiki's columns or units",
        'REMOVE: "No such sentence."': "rejected: it quotes no single sentence that may be changed",
    }


def test_a_point_stays_whole_however_it_is_laid_out(study):
    proposal = (
        f"- {POINT} Look in:\n  - tables\n  - captions\n- Name the guest, but leave\nout salts.\n"
        "- Skip blanks, e.g. amine-03x alone, unless they bind.\n- None.\n"
    )

    _, folder = search(study, proposal, search_calls=10)

    rules = f"- {POINT} Look in: tables; captions\n- Name the guest, but leave out salts.\n\n"
    assert f"[RULES]\n{rules}" in folder.prompt.read_text()


def test_a_page_that_gives_up_a_column_wins_no_race(study):
    def reply(paper, request):
        return row(paper) | ({"host": ""} if POINT in request else {"ka": "", "guest": ""})

    result, _ = search(study, f"- {POINT}", reply, iterations=1)

    assert result.winner == result.seed
    assert "it no longer fills host" in fates(result)[POINT]


def test_a_ban_on_supplements_is_lifted_where_they_are_sent(study):
    ban = "Do not use a value from the supporting information."
    Path("seed.wiki").write_text(f"Extract a table. {ban}")

    def reply(paper, request):
        return row(paper) | ({"ka": ""} if ban in request else {})

    result, _ = search(
        study, "- Be exact.", reply, prompt_file="seed.wiki", si=True, search_calls=10
    )

    assert fates(result)[ban].startswith("kept")


def test_single_sentences_of_the_users_page_change_but_never_a_brief(study):
    Path("seed.wiki").write_text(
        "Extract a table. Never report ka. Be brief.\n- Skip the guest.\n\n"
        "== Summary ==\nPraise the host.\n"
    )
    proposal = (
        'REMOVE: "Never report ka."\nREWORD: “Skip the guest” → “Name the guest.”\n'
        'REMOVE: "Praise the host."\nREMOVE: "Be brief."'
    )

    def reply(paper, request):
        return row(paper) | ({"ka": ""} if "Never report" in request else {})

    result, folder = search(study, proposal, reply, prompt_file="seed.wiki")

    assert result.verdict == "better"
    assert "not about the table" in fates(result)['REMOVE: "Be brief."']
    assert fates(result)["the generated reply format"].startswith("kept")
    assert folder.prompt.read_text().endswith(
        "Extract a table. Be brief.\n- Name the guest.\n\n== Summary ==\nPraise the host.\n"
    )


def test_the_best_page_of_a_race_wins_and_the_next_round_starts_from_its_errors(study):
    def proposal(request):
        if f"[RULES]\n- {POINT}" in request:
            return "- Name the guest."
        return f"- {POINT}" if "through each column" in request else "- Leave out the host."

    def reply(paper, request):
        told = {"host": "out the host" not in request, "ka": POINT in request}
        told["guest"] = "Name the guest" in request
        return {name: text if told[name] else "" for name, text in row(paper).items()}

    result, _ = search(study, proposal, reply, max_calls=120)

    assert result.test.winner.f1 == 1
    assert fates(result)["Leave out the host."].startswith("rejected: its page did not win")
    last = requests_to_the_proposer(study)[-1]
    assert "omitted cell 8." in last
    assert "did not win:\n- Leave out the host." in last


def test_the_screen_prunes_a_harmful_point_from_a_page_that_won(study):
    def reply(paper, request):
        good = row(paper) if POINT in request else row(paper) | {"ka": "", "guest": ""}
        return good | ({"host": "a host"} if "out the host" in request else {})

    result, _ = search(study, f"- {POINT}\n- Leave out the host.", reply, max_calls=160)

    assert result.test.winner.f1 == 1
    assert fates(result)["Leave out the host."].startswith("pruned")


def test_examples_and_variants_are_tried_where_points_do_not_help(study):
    assert study.search(optimizer="auto")[0].verdict == "better"

    Path("mine.txt").write_text(POINT)
    result, _ = search(study, "- Be careful.", variants="mine.txt")

    assert fates(result)[POINT].startswith("kept")


def test_a_fault_of_the_gold_is_neither_shown_nor_rewarded(study):
    for number in range(24):
        change_gold(study, number, [row(number) | {"ka": f"{row(number)['ka']}000"}])

    def reply(paper, request):
        cells = row(paper) | ({"host": ""} if paper == 0 else {})
        return cells | ({"ka": f"{cells['ka']}000"} if "thousand" in request else {})

    result, _ = search(study, "- Write a thousand times the printed constant.", reply)

    assert "1411000" not in requests_to_the_proposer(study)[0]
    assert (result.search.candidates, result.winner) == (1, result.seed)


def test_the_first_round_keeps_to_the_budget_and_to_one_wave():
    for calls, train, validation, free in product(range(4, 200, 3), (1, 7, 40), (1, 9, 40), (0, 1)):
        sizes = first_round(calls, train, validation, start_is_free=free)

        start = 0 if free else sizes.diagnosed + sizes.panel
        assert start + sizes.pages * (1 + sizes.panel) <= calls
        assert max(start, sizes.pages * sizes.panel) <= WIDEST_WAVE
        assert min(sizes.diagnosed, sizes.panel, sizes.pages) >= 1


def test_the_run_names_the_golds_faults_and_the_printed_values_that_it_leaves_out(study, cli):
    for number in range(24):
        unprinted = [{"guest": "unseen", "ka": "777"}] if number == 2 else []
        change_gold(study, number, [row(number) | {"host": ""}, row(number), *unprinted])

    def respond(request):
        if (paper := study.paper_in(request)) is None:
            return "- Name the host once."
        first = row(paper) | ({"host": ""} if "host once" in request.text else {})
        lines = (",".join(cells.values()) for cells in (first, row(paper)))
        return "\n".join(["```csv", "host,guest,ka", *lines, "```"])

    study.server.respond = respond
    settings = study.settings(optimizer="auto", examples=False)

    plan = cli("run", plan=True, **settings)
    result = cli("run", "--json", **settings).json

    assert "1 of 49 gold rows are not in the text that is sent: p02 (row 3)" in plan.out
    assert result["test"]["winner"]["f1"] < result["test"]["reachable_f1"][1] == 1
    withheld = result["test"]["withheld"]
    assert withheld["f1_gain"] == pytest.approx(result["test"]["f1_difference"])
    summary = Path(result["run_dir"], "summary.md").read_text()
    assert (
        r"| p05 | host | CB\[7] | CB\[7] binds amine-05x with Ka = 1685 M-1. | 1 | 1 |" in summary
    )
