"""The queue behind the review screen, on a topic of a few text papers."""

import json
import threading
import time
from pathlib import Path

import pytest

from chembase.errors import InputError
from chemprompt.curation.editing import applying
from chemprompt.curation.workspace import Workspace
from chemprompt.evaluation.blind import Decision
from chemprompt.review.queue import Clash, Queue, QueueSettings
from chemprompt.review.queue.sources import of_search
from goldsets.editing.corrections import Correction
from metrics.doubts.withheld import WithheldValue
from metrics.scoring.scorer import Answer, Extraction, Scorer
from optimizers.runs.observer import Observer
from tests.blind import start_blind
from tests.curator import WIKI_UNITS, Topic

PAPER = (
    "CB7 binds alanine (500 µM) with Ka = 1200 M-1 at 25 °C. "
    "CB7 binds glycine (500 µM) with Ka = 87 M-1 at 25 °C."
)
ALANINE = {"host": "CB7", "guest": "alanine", "conc": "0.0005", "ka": "1200"}
GLYCINE = ALANINE | {"guest": "glycine", "ka": "87"}


@pytest.fixture
def topic(tmp_path, cli):
    return Topic(tmp_path / "data", cli, WIKI_UNITS)


def opened(topic, **keys):
    queue = Queue(QueueSettings(topic=topic.name, data=topic.data, **keys), Observer())
    queue.scan()
    return queue


def kinds(queue):
    return [(item.kind, item.paper) for item in queue.items()]


def saved(**tables):
    Path("saved").mkdir(exist_ok=True)
    for name, rows in tables.items():
        Path("saved", f"{name}.json").write_text(json.dumps(rows))
    return "saved"


def test_the_most_informative_come_first_and_other_commands_are_noticed(topic):
    topic.add("odd", [ALANINE | {"ka": "555"}], f"Odd. {PAPER}")
    topic.add("slip", [ALANINE | {"conc": "0.5"}], f"Slip. {PAPER}")
    topic.add("sound", [ALANINE], f"Sound. {PAPER}", confirmed=False)
    topic.add("wild", [ALANINE | {"ka": "4321"}], f"Wild. {PAPER}", confirmed=False)
    (topic.folder / "texts/fresh.txt").write_text(f"Fresh. {PAPER}")
    (topic.folder / "texts/copy.txt").write_text(f"Odd. {PAPER}")
    queue = opened(topic)
    order = [("finding", "slip"), ("draft", "wild"), ("draft", "sound"), ("new", "fresh")]
    assert kinds(queue) == [*order, ("finding", "odd"), ("new", "copy")]
    assert "1 of 1 are not in the paper" in queue.items()[1].reasons[1]
    topic.add("slip", [ALANINE], f"Slip. {PAPER}")
    (topic.folder / "gold/sound.json").write_text("{")
    assert queue.items()[0].title == "sound cannot be read"
    assert kinds(queue)[1:-1] == [("draft", "wild"), ("new", "fresh"), ("finding", "odd")]
    with pytest.raises(InputError, match="no paper"):
        queue.publication("../profile")


def test_a_table_is_confirmed_in_the_units_that_it_shows(topic):
    rows = [ALANINE | {"conc": "5e-4", "details": "Table 1"}, GLYCINE]
    topic.add("a", rows, PAPER, confirmed=False, drafted_by="a model", origin="model-labelled")
    queue = opened(topic)
    table = queue.table("a")
    assert (table.state, table.rows[0]["conc"]) == ("draft", "500")
    typed = {"guest": "urea", "conc": "1,5", "ka": "1,200", "temperature": "25", "assay": "direct"}
    edited = [typed, {}, table.rows[0] | {"temperature": "25 °C"}]
    doubts = {(d.row, d.column, d.kind) for d in queue.doubts("a", edited)}
    assert doubts == {(0, "guest", "not found"), (0, "conc", "not found"), (0, "ka", "ambiguous")}
    (doubt,) = queue.doubts("a", [{"guest": name} for name in ("C3H7NO2", "C2H5NO2", "CH4N2O")])
    assert doubt.message.startswith("3 of the 3 names")
    done = queue.confirm("a", edited, table.version, "Ada")
    file = topic.read("gold/a.json")
    assert file["experiments"] == [
        typed | {"conc": "1.5e-6", "ka": "1200", "temperature": "298.15"},
        rows[0] | {"temperature": "25 °C"},
    ]
    assert (file["drafted_by"], file["reviews"][0]["reviewer"]) == ("a model", "Ada")
    queue.scan()
    assert not queue.items()  # She has seen that 1.5 µM is not in the paper.
    with pytest.raises(Clash) as clash:
        queue.confirm("a", table.rows, table.version, "Bob")
    assert (clash.value.by, clash.value.table.state) == ("Ada", "gold")
    queue.undo(done.change, "Ada")
    assert queue.table("a") == table and kinds(queue) == [("draft", "a")]


def test_a_finding_is_one_question_and_follows_its_rows(topic):
    slipped = [ALANINE | {"conc": "0.5"}, GLYCINE | {"conc": "0.5"}]
    topic.add("a", slipped, PAPER)
    topic.gold("audit", "--no-ask")
    queue = opened(topic)
    (item,) = queue.items()
    assert "audit's confidence" in item.reasons[0]
    assert (item.title, item.gold, item.value) == ("a, rows 1, 2, conc", "500000", "500")
    rejected = queue.reject(item.id, "Ada")
    assert not opened(topic).items()
    queue.undo(rejected.change, "Ada")
    other = {"guest": "urea", "conc": "0.5"}
    topic.add("a", [other, *slipped], PAPER)
    queue.undo(queue.correct(item.id, "0.4 mM", "Ada").change, "Ada")
    assert topic.read("journal/0003/change.json")["cells"][0]["after"] == "0.4 mM"
    queue.accept(item.id, "Ada")
    assert topic.rows("a") == [other, ALANINE, GLYCINE]
    with pytest.raises(InputError, match="decided meanwhile"):
        queue.accept(item.id, "Bob")


def test_a_spot_check_goes_on_after_a_restart_and_ends_with_its_rate(topic):
    topic.add("a", [{"guest": "alanine", "conc": "0.0005", "ka": "1200"}], PAPER)
    queue = opened(topic)
    queue.draw_spot_check(3)
    cells = {item.column: item.id for item in queue.items()}
    queue.correct(cells["conc"], "400", "Ada")
    queue = opened(topic)
    with pytest.raises(InputError, match="under way"):
        queue.draw_spot_check()
    queue.accept(cells["guest"], "Ada")
    assert queue.accept(cells["ka"], "Ada").message.startswith("1 of 3 cells wrong, so about 33%")
    assert topic.rows("a")[0]["conc"] == "0.0004" and not queue.items()


def test_an_alias_for_one_paper_is_scored_there_alone(topic):
    labelled = {"a": ALANINE, "b": ALANINE, "c": GLYCINE}
    for name, row in labelled.items():
        topic.add(name, [row], f"{name}. {PAPER}")
    replies = {name: [row | {"guest": "1a"}] for name, row in labelled.items()}
    queue = opened(topic, extracted=saved(**replies))
    item = next(item for item in queue.items() if item.gold == "alanine")
    assert item.papers == ["a", "b"] and "own label" in item.reasons[1]
    queue.accept(item.id, "Ada", paper="a")
    assert queue.item(item.id).papers == ["b"]
    queue.reject(item.id, "Ada")
    queue.accept(queue.items()[0].id, "Ada")  # In the whole topic, 1a is now glycine.
    assert not queue.items()

    def is_right(paper, guest):
        answer = Answer(Extraction((labelled[paper] | {"guest": guest},)), "saved")
        return Scorer(queue.workspace.rules)(queue.publication(paper), answer).counts.f1 == 1

    assert is_right("a", "1a") and is_right("c", "1a")
    assert not is_right("b", "1a") and not is_right("a", "glycine")


def test_a_value_that_a_search_left_out_goes_into_the_rows_that_lack_it(topic):
    topic.add("a", [{}, GLYCINE, ALANINE], PAPER)
    queue = opened(topic)
    rows = ({"guest": "alanine", "ka": "1200", "temperature": "25"}, {"guest": "glycine"})
    value = WithheldValue(
        publication="a", column="temperature", value="25", cells=1, page=1, passage=PAPER
    )
    paper, answers = queue.publication("a"), [Answer(Extraction(rows))]
    (finding,) = of_search([value], paper, answers, queue.workspace)
    assert (finding.rows, finding.gold, finding.value) == ((2,), "", "298.15")


def test_an_upload_is_checked_drafted_and_never_gold_by_itself(topic, server):
    topic.add("a", [ALANINE], PAPER)
    server.respond = lambda request: "```csv\nhost,guest,conc,ka\nCB7,glycine,500,87\n```"
    queue = opened(topic, model="openai/gpt-4o", api_base=server.url)
    for name, content in [
        ("x.exe", b"x"),
        ("x.pdf", b"x"),
        ("x.txt", b" "),
        ("x.txt", PAPER.encode()),
    ]:
        with pytest.raises(InputError, match=name):
            queue.add_paper(name, content, "Ada")
    item = queue.add_paper("..\\../a.txt", f"New. {PAPER}".encode(), "Ada")
    assert item.kind == "new" and item.paper.startswith("a-") and not queue.table(item.paper).rows
    assert queue.draft(item.paper).id == item.id
    file = topic.read(f"gold/{item.paper}.json")
    assert (file["confirmed"], file["experiments"]) == (False, [GLYCINE])
    with pytest.raises(InputError, match="nothing to accept"):
        queue.accept(item.id, "Ada")
    queue.reject(item.id, "Ada")
    assert not queue.items() and not opened(topic).can_draft
    queue.confirm(item.paper, [{"guest": "urea"}], queue.table(item.paper).version, "Ada")
    assert "drafted_by" not in topic.read(f"gold/{item.paper}.json")


def test_a_supplement_joins_its_paper_whether_or_not_that_has_gold(topic):
    topic.add("a", [ALANINE], PAPER)
    queue = opened(topic)
    assert queue.add_paper("a SI.txt", b"Urea has Ka = 17 M-1.", "Ada").paper == "a"
    namesake = queue.add_paper("a.txt", f"New. {PAPER}".encode(), "Ada").paper
    assert queue.add_paper("a-supp1.txt", b"Serine has Ka = 4321 M-1.", "Ada").paper == namesake
    with pytest.raises(InputError, match="Number this one"):
        queue.add_paper("a-supp1.txt", b"Other.", "Ada")

    assert kinds(queue) == [("new", namesake)]
    rows = [{"guest": "serine", "ka": "4321"}]
    assert not queue.doubts(namesake, rows)
    queue.confirm(namesake, rows, queue.table(namesake).version, "Ada")

    assert topic.read("gold/a.json")["si"] == ["texts/a_SI.txt"]
    assert topic.read(f"gold/{namesake}.json")["si"] == [f"texts/{namesake}-supp1.txt"]


def test_a_draft_from_before_a_blind_comparison_is_offered_its_decisions(topic):
    topic.add("early", [ALANINE], PAPER, confirmed=False)
    queue = opened(topic)
    tables = {"early": [ALANINE]}, {"early": [ALANINE, GLYCINE]}
    blind = start_blind(Path("runs"), queue.workspace.gold, [queue.publication("early")], *tables)
    assert queue.table("early").settled is None

    blind.decide(blind.questions()[0].id, Decision(choice="right"), "Ada")

    table = queue.table("early")
    assert [(row["guest"], row["conc"]) for row in table.settled] == [
        ("alanine", "500"),
        ("glycine", "500"),
    ]
    assert len(table.rows) == 1


def test_decisions_of_a_blind_comparison_fill_later_drafts(topic):
    (topic.folder / "texts/new.txt").write_text(PAPER)
    queue = opened(topic)
    a, b = [ALANINE | {"ka": "87"}], [ALANINE | {"conc": "0.05"}]
    papers = [queue.publication("new")]
    blind = start_blind(Path("runs"), queue.workspace.gold, papers, {"new": a}, {"new": b})
    assert not queue.table("new").rows
    question = next(each for each in blind.questions() if each.column == "ka")
    choice = "first" if question.options[0].startswith("1200") else "second"
    blind.decide(question.id, Decision(choice=choice), "Ada")
    table = queue.table("new")
    assert table.rows[0]["ka"] == "1200" and "Ada decided 1 cell" in table.notes[1]
    assert [(d.column, d.kind) for d in queue.doubts("new", table.rows)] == [("conc", "ambiguous")]
    assert topic.gold("draft", paper="new").status == 0  # No model is needed.
    file = topic.read("gold/new.json")
    assert (file["experiments"], file["confirmed"]) == ([ALANINE], False)


def test_two_corrections_at_once_are_both_kept(topic, monkeypatch):
    topic.add("a", [ALANINE, GLYCINE], PAPER)
    plan, settings = applying.plan, QueueSettings(topic=topic.name, data=topic.data)

    def slow_plan(*given):
        edits = plan(*given)
        time.sleep(0.1)  # Long enough for the other to read the same file, if it could.
        return edits

    def apply(row):
        correction = Correction(id="a", row=row, field="ka", value="5")
        applying.correct_cells(Workspace.open(settings), [correction], "Ada")

    monkeypatch.setattr(applying, "plan", slow_plan)
    threads = [threading.Thread(target=apply, args=[row]) for row in (0, 1)]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    assert [row["ka"] for row in topic.rows("a")] == ["5", "5"]
