"""The review screen in Chromium, from a curator's keys to the files."""

import json
import signal
from dataclasses import replace
from pathlib import Path

import pytest

from goldsets.editing.journal import Journal
from goldsets.goldset import load_gold_set
from scripts.screenshot_review import TOPIC, running_review
from tests.blind import start_blind
from topics.cells import read_cell

MARKUP = "<img src=x onerror=alert(1)>"


def constants(topic):
    gold = load_gold_set(TOPIC, topic.folder.parent)
    (paper,), ka = gold.publications, gold.profile.by_name["ka"]
    return [(row["guest"], round(read_cell(row["ka"], ka).value.low)) for row in paper.rows]


def test_a_draft_becomes_gold(case, topic, serve, visit):
    first, second, third = case.constants
    tab = visit(serve(reviewer=None))
    tab.press("Enter")
    tab.wait("paper")
    assert first[2] in tab.marked(case.pdf)

    tab.expect("td.doubt").to_have_text(case.draft[1]["ka"])
    tab.press("F8")
    tab.expect(".cell-bar").to_contain_text("Row 2, ka")
    tab.expect(".where").to_contain_text("Not found")
    tab.page.mouse.click(*tab.find(second[2]))
    tab.expect(".cell-bar .reading").to_have_text(f"= {second[1]} M-1")
    tab.expect("td.doubt").to_have_count(0)

    tab.page.locator(".unused li", has_text=third[2]).get_by_text("+ row").click()
    tab.press("Home", "Control+d", "Tab", "Tab")
    tab.type(third[0])
    tab.expect(f".unused li:has-text('{third[2]}')").to_have_count(0)
    tab.is_saved()
    assert topic.read()["confirmed"] is False

    tab.press("Control+Enter")
    tab.page.get_by_label("Name").fill("Ada")
    tab.press("Enter")
    tab.says("paper is gold: 3 rows")
    assert constants(topic) == [(guest, ka) for guest, ka, _ in case.constants]
    assert [change.by for change in Journal(topic.folder).in_force()] == ["Ada"]

    tab.wait("queue")
    tab.press("Alt+z")
    tab.wait("paper")
    assert topic.read()["experiments"] == case.draft
    assert tab.column("guest") == [first[0], second[0], third[0]]


def test_an_audits_finding_is_accepted_corrected_or_rejected(case, topic, serve, visit, cli):
    topic.write(experiments=case.draft)
    right, printed = case.constants[1][1:]
    Path("saved").mkdir()
    Path("saved/paper.json").write_text(json.dumps(case.rows[:2]))
    audit = cli("gold", "audit", "--no-ask", topic=TOPIC, extracted="saved")
    assert str(right) in audit.out, audit.err
    tab = visit(serve())

    def then_undo(message, ka):
        tab.says(message)
        tab.wait("queue")
        assert constants(topic)[1][1] == ka
        tab.press("Alt+z")
        tab.says("taken back")
        tab.wait()

    tab.press("Enter")
    tab.expect("blockquote").to_contain_text(printed)
    assert printed in tab.marked(case.pdf, "rival")
    tab.press("a")
    then_undo(f"is now {right}", right)
    tab.press("c")
    tab.type("7.5 °C", end="")
    tab.expect(".value-field .doubt").to_have_text("It cannot be converted to M-1.")
    tab.press("Control+a")
    tab.type("7.7 mM-1")
    tab.expect(".value-field").to_contain_text("not found in the paper.Not saved")
    assert topic.read()["experiments"] == case.draft
    tab.press("Enter")
    then_undo("is now", 7700)
    tab.press("r")
    then_undo("stays as it is", right * 10)


def test_a_blind_comparison_reaches_its_verdict(case, topic, serve, visit):
    topic.write(experiments=case.rows)
    gold = load_gold_set(TOPIC, Path("datasets"))
    papers = [replace(gold.publications[0], id=f"p{n}", rows=()) for n in range(6)]
    a = {paper.id: [*case.draft, case.rows[2]] for paper in papers} | {"p0": case.draft}
    comparison = start_blind(Path("runs"), gold, papers, a, dict.fromkeys(a, case.rows))
    right, printed = case.constants[1][1:]
    tab = visit(serve())

    tab.press("Enter")
    for number, question in enumerate(questions := comparison.questions()):
        tab.expect(".progress").to_have_text(f"{number} of {len(questions)} decided")
        if question.kind == "row":
            tab.press("y")
            continue
        side = [option.split()[0] for option in question.options].index(str(right))
        tab.expect(".where").to_contain_text(f"Value {side + 1}")
        assert printed in tab.marked(case.pdf, ("chosen", "rival")[side])
        tab.press(str(side + 1))

    tab.expect(".verdict pre").to_contain_text("chemprompt export")
    tab.expect(".verdict table:has-text('95% interval')").to_be_in_viewport(ratio=1)
    assert (len(questions), comparison.result().verdict) == (7, "better")
    tab.press("Alt+z")
    tab.expect(".progress").to_have_text("6 of 7 decided")
    assert comparison.result().verdict is None

    topic.write(experiments=case.draft, confirmed=False)
    tab.page.evaluate("location.hash = 'paper=paper'")
    tab.page.get_by_text("Take its table").click()
    tab.is_saved()
    assert sorted(tab.column("guest")) == sorted(row["guest"] for row in case.rows)


def test_no_edit_is_lost_to_a_reload_or_a_killed_server(topic, visit):
    with running_review(f"topic={TOPIC}") as (address, server):
        tab = visit(address, "paper=paper")
        tab.choose(1, "temperature")
        tab.type("still being typed", end="")
        tab.page.reload()
        tab.wait("paper")
        tab.choose(2, "temperature")
        tab.type("25 °C")
        tab.is_saved()
        server.kill()
        server.wait()
        tab.choose(1, "host conc")
        tab.type("500 µM")
        tab.expect("#connection").to_contain_text("Edits are kept in this browser")

    with running_review(f"topic={TOPIC}") as (again, server):
        tab.expect("#connection").to_contain_text("was started again")
        tab = visit(again, "paper=paper")
        assert tab.column("temperature") == ["still being typed", "25 °C"]
        assert tab.column("host conc") == ["500 µM", ""]
        server.send_signal(signal.SIGINT)
        assert "edits of 1 table are kept" in server.stdout.read()
        assert server.wait() == 0


def test_two_tabs_merge_their_edits_and_show_a_clash(case, topic, serve, visit):
    topic.write(experiments=case.rows, confirmed=False)
    address = serve()
    one, two = visit(address, "paper=paper"), visit(address, "paper=paper")
    two.choose(1, "technique")
    two.type("NMR", end="")  # While it types, it takes no news.
    one.choose(1, "technique")
    one.type("ITC")
    one.type("fluorescence")
    one.is_saved()

    two.press("Enter")

    for tab in (two, one):
        tab.expect("td.clash").to_have_text("NMR")
        assert tab.column("technique") == ["NMR", "fluorescence", ""]
    one.press("Control+Enter")
    one.says("Not confirmed")
    one.press("Control+Enter")
    one.says("Some cells have two values")
    one.press("Alt+2")
    two.expect("td.clash").to_have_count(0)
    assert two.column("technique") == ["ITC", "fluorescence", ""]

    two.choose(2, "technique")
    one.choose(1, "guest")
    one.press("Alt+Delete", "Control+ArrowDown", "Alt+n")
    two.expect(".grid tbody tr >> nth=2").to_have_text("3")
    two.type("UV")
    assert two.column("technique") == ["UV", "", ""]
    two.expect("td.edited").to_have_text(["UV"])
    assert topic.read()["confirmed"] is False


@pytest.mark.parametrize("case", ["invented"], indirect=True)
def test_a_wide_table_is_edited_by_keyboard_beside_a_text_and_its_supplement(topic, serve, visit):
    names = [f"c{n}" for n in range(70)]
    folder = topic.folder.rename(topic.folder.with_name("Wide"))
    columns = {name: {"kind": "quantity", "unit": "mM"} for name in names[1:]}
    (folder / "profile.json").write_text(json.dumps({"fields": names, "columns": columns}))
    (folder / "texts" / "main.md").write_text(f"{MARKUP} was held at 500 µM, or at 8.25 M.")
    (folder / "texts" / "si.md").write_text("| x | c (µM) |\n|---|---|\n| s0 | 4321 |")
    rows = [dict.fromkeys(names, "0.5") | {"c0": f"s{n}"} for n in range(50)]
    rows[0] |= {"c0": MARKUP, "c69": "4.321"}
    gold = {"text": "texts/main.md", "si": "texts/si.md", "experiments": rows}
    (folder / "gold" / "paper.json").write_text(json.dumps(gold))
    tab = visit(serve(topic="Wide"), "paper=paper")
    tab.expect(".page.text >> nth=0").to_contain_text(MARKUP)

    tab.press("End")
    tab.expect(".where").to_contain_text("SI 1")
    tab.expect("td[aria-current]").to_be_in_viewport()
    tab.press("Control+Shift+ArrowDown", "Control+d")
    assert tab.column("c69") == ["4.321"] * 50
    tab.press("Control+z", "Alt+c", "Alt+n", "Alt+u", "Enter")
    assert tab.column("c69")[:4] == ["4.321", "4.321", "8.25 M", "0.5"]
    tab.press("Shift+ArrowUp", "Control+c", "ArrowDown", "ArrowDown", "Control+v")
    assert tab.column("c69")[2:6] == ["8.25 M", "4.321", "8.25 M", "0.5"]
    tab.press("Control+ArrowUp", "Shift+ArrowDown", "Alt+Delete")
    assert tab.column("c0")[:2] == ["", "s1"]
    tab.type("5 kg", end="")
    tab.expect(".cell-bar .doubt").to_contain_text("mM")
    tab.press("Escape", "ArrowDown")
    tab.expect(".cell-bar .subject").to_have_text("s1")
    tab.press(*["Control+z"] * 5)
    assert (tab.column("c0"), tab.column("c69")[1]) == ([row["c0"] for row in rows], "0.5")
    tab.press("Alt+v")
    tab.expect(".grid tbody tr").to_have_count(70)
    tab.expect("img").to_have_count(0)


@pytest.mark.parametrize("case", ["invented"], indirect=True)
def test_words_and_ranges_are_picked_in_a_text(topic, serve, visit):
    text = "| Guest | c (mM) |\n| (spermine), | 10-25 |\n| 7 | 4.5 |"
    (topic.folder / "texts" / "t.md").write_text(text)
    topic.write(pdf="", text="texts/t.md", experiments=[])
    tab = visit(serve(), "paper=paper")
    mouse = tab.page.mouse

    tab.choose(1, "guest")
    mouse.dblclick(*tab.find("spermine"))
    mouse.click(*tab.find("4.5"))
    tab.says("guest takes words")
    tab.press("Tab")
    x, y = tab.find("0-2")
    mouse.move(x - 9, y)
    mouse.down()
    mouse.move(x + 9, y)
    mouse.up()
    tab.expect(".cell-bar .reading").to_have_text("= 10000-25000 µM")
    tab.press("ArrowDown")
    tab.find("4.5")
    tab.press("Alt+t")

    assert tab.column("guest") == ["spermine", ""]
    assert tab.column("guest conc") == ["10-25 mM", "4.5 mM"]


@pytest.mark.parametrize("case", ["invented"], indirect=True)
def test_a_dropped_paper_is_drafted_and_a_bad_file_is_named(topic, serve, visit, server):
    server.respond = lambda request: "```csv\nhost,guest,ka\nCB8,viologen,5200\n```"
    tab = visit(serve(model="openai/gpt-4o", api_base=server.url))
    files = {"new one.txt": "CB8 binds viologen with Ka = 5200 M-1.", "login.pdf": "<html>"}
    files = {"new one_SI.txt": "It was titrated."} | files
    dragged = tab.page.evaluate_handle(
        """files => {
            const dragged = new DataTransfer();
            for (const name in files) dragged.items.add(new File([files[name]], name));
            return dragged;
        }""",
        files,
    )

    tab.page.dispatch_event("main", "drop", {"dataTransfer": dragged})

    tab.says("Added 2 files to new_one. login.pdf: this is an HTML web page")
    tab.expect(".queue li:has-text('new_one') .tag").to_have_text("Draft")
    assert topic.read("new_one")["confirmed"] is False
    assert topic.read("new_one")["si"] == ["texts/new_one_SI.txt"]
