"""Two pages are settled on papers without gold, by decisions on the cells in which they differ."""

import json
import random
from pathlib import Path

import pytest

import chemprompt
from benchmarks.blind_comparison import play
from chembase.errors import CheckFailed, InputError, ProviderError
from chemprompt.evaluation.answers import saved_answers
from chemprompt.evaluation.blind import (
    BlindComparison,
    Decision,
    DecisionClash,
    blind_comparisons,
    settled_tables,
)
from chemprompt.evaluation.blind.alignment import align, with_unit
from chemprompt.evaluation.blind.comparison import BlindRecord
from chemprompt.reports.tables import markdown
from chemprompt.review.queue import Queue, QueueSettings
from chemwiki.importing.reply import Extraction, read_reply
from goldsets.gold import Publication
from goldsets.goldset import load_gold_set
from metrics.matching.cells import Rules
from metrics.scoring.scorer import Answer, Scorer
from optimizers.runs.observer import Observer
from programs.page import seed_page
from tests.blind import start_blind
from tests.model_server import Failure
from tests.study import row

RUNS = Path("runs")


@pytest.fixture
def gold(study):
    return load_gold_set(study.topic, study.data)


@pytest.fixture
def start(gold):
    """Takes a function from a paper's number to its two tables."""

    def started(tables, papers=8):
        chosen = gold.publications[:papers]
        a, b = ({p.id: tables(n)[side] for n, p in enumerate(chosen)} for side in (0, 1))
        return start_blind(RUNS, gold, chosen, a, b)

    return started


def decide_by_the_paper(comparison):
    """As a curator who reads the papers of `Study` would."""
    for question in comparison.questions():
        truth = row(int(question.paper[1:]))
        if question.kind == "row":
            choice = "right" if question.rows[0]["guest"] == truth["guest"] else "wrong"
        else:
            values = [option.removesuffix(" M-1") for option in question.options]
            choice = ("first", "second")[values.index(truth[question.column])]
        comparison.decide(question.id, Decision(choice=choice), "curator")


def choosing(question, value):
    return Decision(choice=("first", "second")[question.options.index(value)])


def test_only_what_differs_is_asked_and_in_no_telling_order(start):
    def tables(n):
        same, spelt = row(n), row(n) | {"host": "cucurbit[7]uril", "ka": f"{row(n)['ka']}.4 M-1"}
        others = [row(n + 30 * k) for k in range(1, 4)]
        wrong = [cells | {"ka": "5"} for cells in others]
        return [same, *others], [row(n + 300) | {"host": "urea"}, *wrong[::-1], spelt]

    comparison = start(tables, papers=24)
    questions = comparison.questions()

    cells = [question for question in questions if question.kind == "cell"]
    assert (len(cells), len(questions)) == (72, 96)
    assert {question.column for question in cells} == {"ka"}
    assert {question.options.index("5 M-1") for question in cells} == {0, 1}
    papers = [question.paper for question in questions[::4]]
    assert sorted(papers) == [f"p{n:02}" for n in range(24)] != papers
    assert len({n % 4 for n, question in enumerate(questions) if question.kind == "row"}) > 1
    assert BlindComparison(comparison.path).questions() == questions


def test_swapping_the_pages_swaps_the_sides_and_nothing_else(gold):
    rng, scorer = random.Random(0), Scorer(Rules(gold.profile))

    def score():
        values = {"host": ["x", "y", ""], "guest": ["p", "q", ""], "ka": ["1", "1.08", "1.16", ""]}
        rows = [{n: rng.choice(v) for n, v in values.items()} for _ in range(rng.randrange(5))]
        return scorer(gold.publications[0], Answer(Extraction(tuple(rows))))

    for _ in range(60):
        a, b = score(), score()
        forward, backward = align(a, b, scorer.rules), align(b, a, scorer.rules)
        assert [(r.sides, r.disputed) for r in forward] == [
            (r.sides[::-1], r.disputed) for r in backward
        ]
        for side, own in enumerate((a, b)):
            written = sum(bool(text) for r in own.answer.extraction.rows for text in r.values())
            assert sum(len(r.sides[side]) for r in forward) == written


def test_the_verdict_waits_for_the_last_decision(start):
    comparison = start(lambda n: ([row(n) | {"ka": "5"}, row(n + 50) | {"host": "urea"}], [row(n)]))
    decide_by_the_paper(comparison)
    last = comparison.questions()[-1].id
    decision = comparison.decisions()[last].decision

    done = comparison.result()
    comparison.decide(last, None, "curator")
    early = comparison.result()

    assert (done.verdict, done.right.mean, done.wrong.mean) == ("better", 1, -4)
    assert done.wrong.interval == (-4, -4) and done.gain.mean == pytest.approx(5 / 9)
    assert {each.name: each.net for each in done.columns} == {"host": 8, "guest": 8, "ka": 24}
    assert (early.decided, early.verdict, early.right, early.publications) == (15, None, None, [])
    comparison.decide(last, decision, "curator")
    assert comparison.result() == done
    comparison.decide(last, Decision(choice="unsure"), "curator")
    assert comparison.result().warnings == ["Changed after the verdict could be seen: 1 decision."]


def test_leaving_out_doubtful_cells_is_no_proven_gain(start):
    """Two right cells go with three wrong ones. That raises a high F1, and lowers one of 0.5."""
    doubtful = [row(50) | {"host": "urea"}, {"host": "thiourea", "guest": "water"}]
    comparison = start(lambda n: ([row(n), *doubtful], [row(n)]))
    for question in comparison.questions():
        choice = "wrong" if "ka" in question.rows[0] else "right"
        comparison.decide(question.id, Decision(choice=choice), "curator")

    result = comparison.result()

    assert result.gain.interval[0] > 0 > result.gain_at_low_f1.interval[1]
    assert result.verdict == "no_evidence"
    assert "if a's F1 is low" in markdown(comparison.summary())


def test_a_disagreement_that_repeats_is_one_question_unless_its_answer_varies(start):
    rows = [row(n) for n in (0, 30, 60)]
    comparison = start(lambda n: (rows, [cells | {"host": ""} for cells in rows]), papers=1)
    [question] = comparison.questions()

    comparison.decide(question.id, choosing(question, "CB[7]"), "curator")
    together = comparison.result()
    comparison.decide(question.id, Decision(choice="varies"), "curator")
    parts = comparison.questions()[1:]
    waiting = comparison.result()
    for part, value in zip(parts, ("CB[7]", "", ""), strict=True):
        comparison.decide(part.id, choosing(part, value), "curator")

    assert (together.right.mean, together.wrong.mean) == (-3, 0)
    assert [len(part.rows) for part in parts] == [1, 1, 1] and waiting.verdict is None
    assert (comparison.result().right.mean, comparison.result().wrong.mean) == (-1, -2)


def test_no_decision_is_lost_to_a_second_tab_or_a_crash(start):
    comparison = start(lambda n: ([row(n) | {"ka": "5"}], [row(n)]))
    other, (one, two, *_) = BlindComparison(comparison.path), comparison.questions()

    revision = comparison.decide(one.id, Decision(choice="first"), "one tab", 0)
    with pytest.raises(DecisionClash, match="one tab has decided this"):
        other.decide(one.id, Decision(choice="second"), "another tab", 0)
    with (comparison.path / "decisions.jsonl").open("a") as log:
        log.write('{"question": "')
    other.decide(two.id, Decision(choice="both"), "another tab", 0)
    other.decide(one.id, Decision(choice="second"), "another tab", revision)

    assert [each.choice for each in comparison.made().values()] == ["second", "both"]
    for name, choice in ((one.id, "right"), (one.id, "varies"), ("0-0", "first")):
        with pytest.raises(InputError):
            comparison.decide(name, Decision(choice=choice), "curator")


def test_decisions_leave_a_table_to_start_a_draft_from(start, gold):
    extra, invented = {"host": "urea", "guest": "water", "ka": "7"}, {"host": "air", "ka": "90"}
    a = [row(0) | {"ka": "5"}, row(30) | {"ka": "6"}, row(60), invented]
    comparison = start(lambda n: (a, [row(0), row(30), row(60) | {"ka": "8"}, extra]), papers=2)
    for question in comparison.questions():
        decision = {
            "amine-00x": question.options and Decision(choice="neither", value="2500"),
            "amine-60x": "9220 M-1" in (question.options or ()) and choosing(question, "9220 M-1"),
            "water": Decision(choice="right", wrong_columns=("ka",)),
            None: Decision(choice="wrong"),
        }.get(question.rows[0].get("guest"))
        if decision and question.paper == "p00":
            comparison.decide(question.id, decision, "curator")

    tables = settled_tables(RUNS, gold.profile)
    table = tables.of(gold.publications[0])

    place = {cells["guest"]: n for n, cells in enumerate(table.rows)}
    assert table.rows[place["amine-00x"]] == row(0) | {"ka": "2500"}
    assert table.rows[place["amine-60x"]] == row(60)
    assert table.rows[place["water"]] == {"host": "urea", "guest": "water"} and len(place) == 4
    assert table.open == {(place["amine-30x"], "ka"), (place["water"], "ka")}
    assert {(place["amine-00x"], "ka"), (place["water"], "host")} < table.decided
    assert (place["amine-00x"], "host") not in table.decided
    assert tables.of(gold.publications[1]) is None


@pytest.mark.parametrize("order", [1, -1])
def test_tables_that_agree_fill_a_draft_with_the_more_exact_numbers(start, gold, order):
    def table(*constants):
        return [row(30 * n) | {"ka": ka} for n, ka in enumerate(constants)]

    tables = table("1300", "25.0", "1512"), table("1291", "25", "1600")
    assert not start(lambda n: tables[::order], papers=1).questions()

    settled = settled_tables(RUNS, gold.profile).of(gold.publications[0])

    assert (settled.rows, settled.open) == (table("1291", "25", "1512"), {(2, "ka")})


def test_tables_are_compared_as_the_wiki_would_hold_them(gold):
    profile = load_gold_set("Host_Guest_interaction", Path("datasets")).profile
    scorer, paper = Scorer(Rules(profile)), Publication("p", "", (), gold.publications[0].paper)
    column = next(
        c for c in profile.columns if c.unit and c.reply_unit and c.family == "temperature"
    )

    def score(value):
        return scorer(
            paper, Answer(read_reply(f"```csv\nka,{column.name}\n50,{value}\n```", profile))
        )

    plain, odd = score("298"), score("about 298 or so")
    [aligned] = align(plain, odd, scorer.rules)

    assert aligned.sides[0][column.name] == f"298 {column.reply_unit}"
    assert column.name not in aligned.sides[1]
    assert with_unit("25 °C", column, "reply") == "25 °C"


def test_a_page_whose_replies_lose_their_sections_is_not_shipped(gold):
    profile = load_gold_set("Host_Guest_interaction", Path("datasets")).profile
    scorer, page = Scorer(Rules(profile)), seed_page(profile).render()
    prose = dict.fromkeys(profile.prose_sections, "The host binds the guest in water at pH 7. " * 4)
    scores = [
        [scorer(Publication(p.id, p.doi, (), p.paper), answer) for p in gold.publications[:6]]
        for answer in (Answer(Extraction((), prose)), Answer(Extraction(({"ka": "5"},), {})))
    ]
    record = BlindRecord(
        topic=profile.topic, started=0, model="m", profile="", pages=("", ""), size=6
    )
    comparison = BlindComparison.create(RUNS, record, (page, page), scores, scorer.rules)
    for question in comparison.questions():
        comparison.decide(question.id, Decision(choice="right"), "curator")

    screen = markdown(comparison.summary())

    assert "Verdict: better" in screen and "lack sections" in screen and "export" not in screen


@pytest.fixture
def keys(study, gold):
    """Ten papers lose their gold, and page b makes the model give Ka."""
    for number in range(10):
        study.gold(number).unlink()
    study.helps, page = "Give Ka.", seed_page(gold.profile)
    Path("a.wiki").write_text(page.render())
    Path("b.wiki").write_text(page.edited(rules=("Give Ka.",)).render())
    return study.settings(a="a.wiki", b="b.wiki", blind=7)


def test_from_two_pages_to_an_export(study, keys, cli):
    assert chemprompt.compare(**keys, plan=True).calls == 14 and not RUNS.exists()
    started = cli("compare", **keys)
    [comparison] = blind_comparisons(RUNS, study.topic)
    shipping = {"evidence": comparison.path, "data": study.data, "wiki": "wiki"}

    assert "0 of the 7 questions" in started.out and "chemprompt review topic=" in started.out
    assert "a.wiki, and b is b.wiki" in started.out and "the wiki sends today" in started.out
    assert {study.paper_in(request) for request in study.server.requests} < set(range(10))
    question = comparison.questions()[0]
    assert row(int(question.paper[1:]))["ka"] in comparison.publication(question.paper).paper.text
    with pytest.raises(CheckFailed, match="0 of the 7 questions"):
        chemprompt.export(**shipping)

    decide_by_the_paper(comparison)
    again, exported = chemprompt.compare(**keys), chemprompt.export(**shipping)

    assert (again.verdict, again.folder) == ("better", str(comparison.path))
    assert len(study.server.requests) == 14
    assert Path(exported.path).read_text() == Path("b.wiki").read_text()
    with pytest.raises(InputError, match="has not been tried, and there are 3"):
        chemprompt.compare(**keys | {"blind": 8})


def test_a_paper_that_a_reviewer_left_out_is_not_drawn(study, keys):
    queue = Queue(QueueSettings(topic=study.topic, data=study.data), Observer())
    queue.reject(queue.items()[0].id, "curator")

    with pytest.raises(InputError, match="and there are 9"):
        chemprompt.compare(**keys | {"blind": 10})


def test_an_undecided_cell_of_a_draft_does_not_tell_which_page_is_a(start, gold):
    def draft(order):
        tables = [row(0) | {"ka": "5"}], [row(0), row(30)]
        comparison = start(lambda n: tables[::order], papers=1)
        [question] = [each for each in comparison.questions() if each.kind == "row"]
        comparison.decide(question.id, Decision(choice="right"), "curator")
        return settled_tables(RUNS, gold.profile).of(gold.publications[0]).rows

    assert draft(1) == draft(-1)


def test_a_run_is_settled_with_its_own_settings(study, keys, blank_figures):
    study.helps = "Excerpt:"
    result, folder = study.search(limit=9)
    assert result.verdict == "no_evidence" and result.winner != result.seed

    comparison = BlindComparison(Path(chemprompt.compare(run=folder.path, blind=6).folder))
    decide_by_the_paper(comparison)
    exported = chemprompt.export(folder.path, "wiki", evidence=comparison.path)

    assert exported.verdict == "better" and f"run={folder.path}" in markdown(comparison.summary())
    assert Path(exported.path).read_text() == folder.prompt.read_text()


def test_nobody_is_asked_to_decide_while_replies_are_missing(study, keys):
    def respond(request):
        fails = "Give Ka." in request.text and study.paper_in(request) % 2
        return Failure(500) if fails else study.respond(request)

    study.server.respond = respond

    with pytest.raises(ProviderError):
        chemprompt.compare(**keys, retries=0)

    assert blind_comparisons(RUNS, study.topic) == []


def test_a_folder_of_a_newer_version_is_refused(start):
    comparison = start(lambda n: ([], []), papers=1)
    record = comparison.path / "blind.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"format_version": 2}))

    with pytest.raises(InputError, match="newer chemprompt"):
        chemprompt.export(evidence=comparison.path, wiki="wiki")


def test_the_frontier_pages_need_a_fifth_of_the_decisions_of_full_labelling(shared, tmp_path):
    gold = load_gold_set("Alloys_LitX", shared / "datasets")
    scorer, replies = Scorer(Rules(gold.profile)), gold.folder / "replies"
    b = saved_answers(replies / "frontier_guideline", gold.publications, gold)
    a = saved_answers(replies / "frontier_seed", [paper for paper, _ in b.found], gold)

    played = play(a.scored(scorer), b.scored(scorer), scorer, tmp_path)

    blind, full = played.verdicts(played.comparison.papers)
    assert blind == full
    assert 0 < played.decisions <= sum(score.counts.gold for score in a.scored(scorer)) / 5
