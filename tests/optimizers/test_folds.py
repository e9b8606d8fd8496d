"""`run folds=K`, with a scripted model."""

import json
import re
from collections import Counter
from pathlib import Path
from random import Random

import pytest

import chemprompt
from chembase.errors import InputError, RepliesPending
from chemprompt.evaluation.winner import Winner
from chemprompt.release.evidence import of_run
from goldsets.splits import deal
from optimizers.runs.plan import make_plan
from optimizers.settings import SearchSettings
from optimizers.strategies import strategy_names
from tests import packets
from tests.model_server import Failure
from tests.study import Study, row

pytestmark = [pytest.mark.shortcut, pytest.mark.usefixtures("blank_figures")]

PAPERS = [f"p{number:02}" for number in range(24)]


def settings(study, **changes):
    own = study.settings(folds=3, optimizer="factorial", search_calls=80, max_calls=None) | changes
    return {key: value for key, value in own.items() if value is not None}


def page(result, name):
    return Path(result.run_dir, "candidates", f"{name}.wiki").read_text()


def words(finished):
    return " ".join(f"{finished.out} {finished.err}".split())


@pytest.mark.parametrize(("count", "folds"), [(3, 3), (4, 2), (18, 3), (47, 3), (47, 10)])
def test_every_doi_is_tested_once_and_never_by_its_own_search(count, folds):
    dois = {f"10.0/{number}" for number in range(count)}

    *of_folds, (train, validation, test) = deal(dois, folds, seed=1)

    assert Counter(doi for _, _, own in of_folds for doi in own) == Counter(dois)
    assert (train | validation, train & validation, test) == (dois, set(), dois)
    for parts in of_folds:
        assert all(parts)
        assert sorted(doi for part in parts for doi in part) == sorted(dois)
        assert abs(len(parts[1]) - 0.4 * (count - len(parts[2]))) <= 0.5
        assert abs(len(parts[2]) - count / folds) < 1


def test_the_split_seed_deals_the_folds_and_too_many_are_refused():
    dois = [f"10.0/{number}" for number in range(20)]

    assert deal(dois, 3, 0) == deal(reversed(dois), 3, 0) != deal(dois, 3, 1)
    with pytest.raises(InputError, match="folds=21 cannot be cut from 20 DOIs"):
        deal(dois, 21)


def test_every_paper_is_tested_with_a_page_that_was_made_without_it(study, cli):
    result = chemprompt.run(**settings(study))

    assert (result.verdict, result.test.dois, result.splits["test"]) == ("better", 24, PAPERS)
    assert sorted(result.splits["train"] + result.splits["validation"]) == PAPERS
    assert sorted(name for fold in result.folds for name in fold.publications) == PAPERS
    for fold in result.folds:
        quoted = {f"p{number}" for number in re.findall(r"amine-(\d+)", page(result, fold.page))}
        assert quoted and quoted <= set(fold.train)
        assert not set(fold.publications) & {*fold.train, *fold.validation}
        assert fold.difference == pytest.approx(0.2)
        assert fold.search.calls <= 20
    check = result.harm_check
    assert check.passed and set(check.publications) <= set(result.splits["validation"])
    ledger = Path(result.run_dir, "ledger.jsonl").read_text().splitlines()
    pages = [json.loads(line)["candidate"] for line in ledger]
    assert pages[:24] == [result.seed] * 24 and result.seed not in pages[24:]
    assert result.calls == len(study.server.requests) <= 24 + 80 + 24 + 10

    export = cli("export", run=result.run_dir, wiki="wikischema")
    assert export.status == 0
    assert "about the procedure" in words(export)
    edit_summary = of_run(Winner.of(Path(result.run_dir))).claim
    assert "for the procedure, not for this page" in edit_summary and "unseen" not in edit_summary
    assert "about the procedure" in Path(result.run_dir, "summary.md").read_text()


def test_the_other_commands_read_such_a_run(study, cli):
    result = chemprompt.run(**settings(study, repeats=2))
    run = result.run_dir

    assert chemprompt.score(run=run).f1 == result.test.winner.f1 == 1
    assert chemprompt.score(run=run, page="seed").f1 == result.test.seed.f1
    seed_replies = Path(run, "replies", result.seed)
    assert chemprompt.compare(a=seed_replies, b=run).difference == pytest.approx(0.2)
    Path(run, "evidence.json").unlink()
    report = chemprompt.report(run)
    html = Path(report.html[0]).read_text()
    assert report.warnings == []
    assert "about the procedure" in html and result.folds[0].page in html
    assert cli("extract", study.folder / "texts" / "p00.txt", run=run).status == 0
    resumed = chemprompt.run(resume=run)
    assert (resumed.new_calls, resumed.folds[0].page) == (0, result.folds[0].page)


@pytest.mark.parametrize("optimizer", strategy_names())
def test_every_strategy_keeps_to_its_share_and_to_its_own_papers(study, optimizer):
    result, folder = study.search(**settings(study, folds=2, optimizer=optimizer, search_calls=45))

    assert (result.status, result.test.dois) == ("finished", 24)
    assert result.calls <= 24 + 45 + 24 + 10
    ledger = folder.read_ledger()[24:]
    for fold in result.folds:
        own, ledger = ledger[: fold.search.calls], ledger[fold.search.calls :]
        assert fold.search.calls <= 15
        assert not {entry.publication for entry in own} & set(fold.publications)


def test_a_fold_whose_page_is_the_seed_differs_by_zero_and_costs_no_test(study):
    study.helps = "words that no page has"

    result = chemprompt.run(**settings(study))

    assert [fold.difference for fold in result.folds] == [0, 0, 0]
    assert (result.verdict, result.harm_check) == ("no_evidence", None)
    assert result.calls == 24 + result.search.calls


def test_a_winner_that_fails_its_check_for_harm_needs_force(study, cli):
    first = chemprompt.run(**settings(study, cache="first"))
    excerpts = re.findall(r"amine-\d+", page(first, first.winner))
    last_calls = first.calls - len(first.harm_check.publications)
    study.server.requests.clear()

    def fails_in_the_end(request):
        is_checked = len(study.server.requests) > last_calls
        assert not is_checked or all(excerpt in request.text for excerpt in excerpts)
        return "I found nothing." if is_checked else study.respond(request)

    study.server.respond = fails_in_the_end

    run = cli("run", "--json", "--export-prompt", wiki="wikischema", **settings(study))

    assert (run.status, run.json["verdict"], run.json["exported"]) == (1, "better", None)
    assert "failed its check for harm: on 10 validation papers it scores 0.000" in words(run)
    assert cli("export", run=run.json["run_dir"], wiki="wikischema").status == 1
    assert cli("export", run=run.json["run_dir"], wiki="wikischema", force=True).status == 0
    study.server.respond = study.respond
    extracted = chemprompt.extract(study.folder / "texts" / "p00.txt", run=run.json["run_dir"])
    assert any("failed its check for harm" in warning for warning in extracted.warnings)


def test_a_paper_that_the_provider_fails_on_is_left_out_for_both(study):
    lost = make_plan(SearchSettings(**settings(study))).folds[0].test[0].id
    before = chemprompt.run(**settings(study, cache="first"))
    searched = 24 + before.search.calls
    study.server.requests.clear()

    def flaky(request):
        fails = len(study.server.requests) > searched and f"Manuscript {lost[1:]}" in request.text
        return Failure(503) if fails else study.respond(request)

    study.server.respond = flaky

    result = chemprompt.run(**settings(study, retries=0))

    assert (list(result.test.unscored), result.test.dois) == ([lost], 23)


def test_papers_that_the_seed_quotes_are_never_tested(study):
    earlier = chemprompt.run(**settings(study))
    quoted = {f"p{number}" for number in re.findall(r"amine-(\d+)", page(earlier, earlier.winner))}

    plan = chemprompt.plan(**settings(study, prompt_file=Path(earlier.run_dir, "prompt.wiki")))

    assert quoted and set(plan.splits["test"]) == set(PAPERS) - quoted


def test_by_default_folds_cost_no_more_calls_than_one_split(tmp_path, server):
    study = Study(tmp_path / "data", server, papers=47)
    study.add(0, "test")

    def calls(**changes):
        plan = chemprompt.plan(**settings(study, search_calls=None) | changes)
        return plan.calls, plan.search_calls

    assert calls(folds=None) == (182, 150)
    assert calls() == (182, 4 * 19)
    assert calls(folds=5) == (220, 6 * 19)
    assert calls(search_calls=42) == (146, 40)
    assert calls(max_calls=150) == (150, 44)
    with pytest.raises(InputError, match="too few for the 4 searches"):
        calls(search_calls=12)


def test_max_usd_is_shared_by_the_searches_and_leaves_enough_for_the_test(study):
    result = chemprompt.run(**settings(study, search_calls=400, max_usd=0.45, max_tokens=200))

    calls = [fold.search.calls for fold in result.folds]
    assert result.usd <= 0.45
    assert (result.test.dois, result.search.limit) == (24, "max_usd")
    assert min(calls) >= 5 and result.search.calls - sum(calls) >= 5


def test_json_replies_get_a_cross_fitted_test_too(study):
    result = chemprompt.run(**settings(study, structured=True))

    assert (result.structured_test.verdict, result.structured_test.dois) == ("better", 24)


@pytest.mark.parametrize("optimizer", ["guideline", "factorial"])
def test_with_packets_no_search_depends_on_how_far_another_has_got(study, optimizer):
    """The mended seed is the same page in every search, so each could ride on another's calls."""

    def moody(request):
        luck, number = Random("".join(request.text.split())), study.paper_in(request)
        if number is None:
            return "Look at ka twice."
        skill = 0.9 if "Excerpt:" in request.text else 0.5
        cells = [text if luck.random() < skill else "" for text in row(number).values()]
        return f"```csv\nhost,guest,ka\n{','.join(cells)}\n```"

    study.server.respond = moody
    Path("seed.wiki").write_text("Give ka in mM-1.\n```csv\nhost,guest,ka,colour\n```")
    own = settings(study, folds=2, search_calls=60, prompt_file="seed.wiki", optimizer=optimizer)
    hosted = chemprompt.run(**own | {"out": "hosted", "concurrency": 1})
    own, waves = own | {"model": packets.MODEL, "api_base": None}, []

    while True:
        try:
            result = chemprompt.run(**own)
            break
        except RepliesPending:
            waves.append(packets.open_requests())
        # One request is late, so that some searches get ahead of the others.
        for request in waves[-1][1:] if len(waves) in (2, 4) else waves[-1]:
            packets.save(packets.reply_of(request), moody(packets.received(request)))

    assert any("mended" in warning for warning in result.warnings)
    assert [fold.page for fold in result.folds] == [fold.page for fold in hosted.folds]
    assert len({request for wave in waves for request in wave}) == result.calls == hosted.calls
    assert len(waves[0]) == 24
    pages = [(fold.page, fold.publications) for fold in result.folds]
    pages.append((result.winner, result.harm_check.publications if result.harm_check else []))
    fresh = {(page, name) for page, names in pages for name in names if page != result.seed}
    assert len(waves[-1]) == len(fresh) > 0
