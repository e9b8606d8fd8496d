"""Scoring again, comparing, noise and the gate."""

import json
from pathlib import Path

import pytest

import chemprompt
from tests.study import PROFILE, row

pytestmark = [pytest.mark.shortcut, pytest.mark.usefixtures("blank_figures")]


def change_gold(study, number, **changes):
    gold = json.loads(study.gold(number).read_text())
    study.gold(number).write_text(json.dumps(gold | changes))


def save(folder, numbers, **changes):
    Path(folder).mkdir(exist_ok=True)
    for number in numbers:
        Path(folder, f"p{number:02}.json").write_text(json.dumps([row(number) | changes]))


def test_a_stored_run_is_scored_again_without_a_model(study):
    result = chemprompt.run(**study.settings(token_penalty=0.01, repeats=2, max_calls=90))
    study.server.requests.clear()

    assert chemprompt.score(run=result.run_dir).score == result.test.winner.score
    assert chemprompt.score(run=result.run_dir, page="seed").score == result.test.seed.score
    change_gold(study, 2, experiments=[row(2) | {"ka": "1340"}])
    strict = chemprompt.score(run=result.run_dir, tolerance=0.01)
    assert (chemprompt.score(run=result.run_dir).f1, strict.f1) == (1, pytest.approx(23 / 24))
    assert "The gold has changed" in strict.warnings[0]
    assert study.server.requests == []


def test_two_prompts_are_compared_by_paper_and_column(study, cli):
    study.helps = "Give Ka."
    Path("a.wiki").write_text("Give a table.")
    Path("b.wiki").write_text("Give a table. Give Ka.")

    forward = cli("compare", "--json", **study.settings(a="a.wiki", b="b.wiki")).json
    backward = cli("compare", **study.settings(a="b.wiki", b="a.wiki")).out

    assert (forward["verdict"], forward["calls"]) == ("better", 48)
    assert forward["interval"] == pytest.approx([0.2, 0.2])
    assert {move["name"]: move["difference"] for move in forward["columns"]} == {
        "host": 0,
        "guest": 0,
        "ka": 1,
    }
    assert "b is worse than a" in backward
    assert "Publications whose F1 moved: 24 of 24" in backward


def test_a_prompt_is_never_better_than_itself(study):
    Path("a.wiki").write_text("Give a table.")

    result = chemprompt.compare(**study.settings(a="a.wiki", b="a.wiki"))

    assert (result.verdict, result.interval, result.calls) == ("no_evidence", (0, 0), 24)


def test_two_runs_are_compared_on_the_test_papers_that_they_share(study):
    a = chemprompt.run(**study.settings(optimizer="baseline", limit=21)).run_dir
    b = chemprompt.run(**study.settings()).run_dir
    study.server.requests.clear()

    result = chemprompt.compare(a=a, b=b)

    assert (result.verdict, result.dois, len(result.unscored)) == ("better", 7, 1)
    assert study.server.requests == []


def test_a_paper_is_not_scored_on_a_prompt_that_quotes_it(study):
    page = Path(chemprompt.run(**study.settings()).run_dir, "prompt.wiki")
    quoted = {f"p{n:02}" for n in range(24) if row(n)["guest"] in page.read_text()}

    report = chemprompt.evaluate(**study.settings(prompt_file=page))

    assert len(quoted) == 6
    assert len({publication.id for publication in report.publications} - quoted) == 18
    assert len(report.publications) == 18


def test_repeats_give_the_noise(study):
    seen = []

    def fails_once_on_one_paper(request):
        seen.append(study.paper_in(request))
        return "" if seen == [0] else study.respond(request)

    study.server.respond = fails_once_on_one_paper

    noise = chemprompt.evaluate(**study.settings(split="train", repeats=2, concurrency=1)).noise

    assert noise.f1_by_repeat == pytest.approx([28 / 38, 0.8])
    assert (noise.worst_publication, noise.median_publication_sd) == ("p00", 0)
    assert noise.worst_publication_sd == pytest.approx(0.8 / 2**0.5)
    assert noise.replies_without_rows == 1 / 16


def test_groundedness_gives_the_place_of_each_value(study):
    save("saved", [0], ka="1 mM-1", guest="an invention")

    report = chemprompt.score("Binding", "saved", data=study.data)

    host, guest, ka = report.publications[0].sources
    text = (study.folder / "texts/p00.txt").read_text()
    assert report.groundedness == pytest.approx(2 / 3)
    assert (host.page, guest.page) == (1, None)
    assert text[slice(*ka.span)] == "CB[7] binds amine-00x with Ka = 1000 M-1."


def test_the_registry_resolves_molecule_pages(study):
    change_gold(study, 0, experiments=[row(0) | {"host": "Molecule:100001"}])
    save("saved", [0])
    before = chemprompt.score("Binding", "saved", data=study.data)
    (study.folder / "molecules.csv").write_text("id,name\n100001,cucurbit[7]uril\n")

    after = chemprompt.score("Binding", "saved", data=study.data)

    assert (before.unresolved_molecules, before.publications[0].true_positives) == (1, 2)
    assert (after.unresolved_molecules, after.publications[0].true_positives) == (0, 3)
    assert after.f1_before_names == pytest.approx(2 / 3)


def test_a_similar_name_is_suggested_but_does_not_match(study):
    save("saved", [0], guest="amine-00x chloride", host="something else")

    report = chemprompt.score("Binding", "saved", data=study.data)

    assert [each.extracted for each in report.alias_suggestions] == ["amine-00x chloride"]
    assert report.publications[0].true_positives == 1


def test_a_saved_report_under_other_rules_is_no_reference(study, cli):
    settings = {"topic": "Binding", "data": study.data, "extracted": "saved"}
    save("saved", range(24))
    Path("before.json").write_text(cli("score", "--json", tolerance=0.01, **settings).out)

    assert "another tolerance" in cli("score", no_worse_than="before.json", **settings).err
    assert cli("score", no_worse_than="saved", **settings).status == 0


def test_row_f1_is_lenient(study):
    save("saved", [0], ka="5")
    save("saved", [1], ka="5", guest="other")

    report = chemprompt.score("Binding", "saved", data=study.data)

    assert (report.f1, report.row_f1, report.exact_rows) == (0.5, 0.5, 0)


@pytest.mark.parametrize(
    ("gate", "failures"),
    [
        ({"min_f1": 0.9, "min_critical_f1": 0.75, "min_exact": 0.75}, []),
        ({"min_f1": 0.95}, ["F1 is 0.9167, below 0.95"]),
        (
            {"min_critical_f1": 0.8, "min_exact": 1},
            ["without an error is 0.75", "column ka is 0.75"],
        ),
        ({"no_worse_than": "before.json"}, ["fell from 1 to 0.9167"]),
        ({"no_worse_than": "before.json", "max_drop": 0.1}, []),
        ({"no_worse_than": "before.json", "split": "train"}, ["not scored now: p01"]),
    ],
)
def test_the_gate(study, cli, gate, failures):
    (study.folder / "profile.json").write_text(
        json.dumps(PROFILE | {"columns": {"ka": {"critical": True}}})
    )
    settings = {"topic": "Binding", "data": study.data, "extracted": "saved"}
    save("saved", range(24))
    Path("before.json").write_text(cli("score", "--json", **settings).out)
    save("saved", range(6), ka="1")

    finished = cli("score", "--json", **settings, **gate)

    assert finished.status == (1 if failures else 0)
    assert len(finished.json["gate_failures"]) == len(failures)
    assert [failure for failure in failures if failure not in finished.err] == []


def test_the_gate_is_not_passed_by_leaving_papers_out_or_by_checking_nothing(study, cli):
    save("saved", range(23))
    settings = {"topic": "Binding", "data": study.data, "extracted": "saved"}

    assert "p23 was not scored" in cli("score", min_f1=0.5, **settings).err
    assert cli("score", min_critical_f1=0.5, **settings).status == 2


def test_a_prompt_is_gated_against_a_stored_run(study, cli):
    folder = Path(chemprompt.run(**study.settings()).run_dir)
    settings = study.settings(split="test", no_worse_than=folder)

    assert cli("evaluate", prompt_file=folder / "prompt.wiki", **settings).status == 0
    assert cli("evaluate", **settings).status == 1


def test_two_gold_files_with_one_text_share_a_call_and_are_both_scored_again(study):
    change_gold(study, 5, text="texts/p02.txt")

    result = chemprompt.run(**study.settings(optimizer="baseline"))

    assert result.calls == 7
    assert len(chemprompt.score(run=result.run_dir).publications) == 8
