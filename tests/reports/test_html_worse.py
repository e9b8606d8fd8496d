"""report.html as a curator uses it, on a wide table and a winner that fails its test."""

import json
from pathlib import Path

import pytest

from chemprompt.reports.html.papers import paper_data
from chemprompt.reports.summaries.losses import run_losses
from chemprompt.reports.summaries.run import verdict_name
from optimizers.runs.evidence import Evidence, JudgedCell, Quotation
from scripts.screenshot_report import find_chromium
from tests.model_server import ModelServer
from tests.reports.racing import reported_run
from tests.study import PROFILE, Study, row

pytestmark = pytest.mark.skipif(not find_chromium(), reason="Chromium is not installed")

NOTES = {f"observation number {n}": f"shade {n} of the solution" for n in range(20)}
BASELINE = "Read the whole paper with care, and list every binding experiment that it reports."
WINNER = "Read the whole paper with haste, and list every binding experiment that it reports."


class WideStudy(Study):
    """Every column is filled. Haste helps on all but the test papers, of which two share a DOI."""

    def add(self, number, split):
        super().add(number, split)
        gold = json.loads(self.gold(number).read_text())
        gold["experiments"][0] |= {"rate": "6.5"} | NOTES
        gold["doi"] = f"10.0/{2 if number == 5 else number}"
        self.gold(number).write_text(json.dumps(gold))
        paper = self.folder / gold["text"]
        text = paper.read_text().replace(" M-1.", " M-1, at a rate of 390 h-1.")
        paper.write_text(f"{text}\n{'. '.join(NOTES.values())}.")

    def respond(self, request):
        number, hasty = self.paper_in(request), "haste" in request.text
        if number is None:
            return super().respond(request)
        cells = row(number) | {"rate": "6.5"} | NOTES
        if number % 3 != 2 and not hasty:
            cells["ka"] = ""
        elif number % 3 == 2 and hasty:
            cells |= {"ka": "77777", "rate": "390"} | ({"guest": "water"} if number == 14 else {})
        return f"```csv\n{','.join(cells)}\n{','.join(cells.values())}\n```"


@pytest.fixture(scope="module")
def worse(tmp_path_factory):
    folder, server = tmp_path_factory.mktemp("worse"), ModelServer()
    study = WideStudy(folder / "data", server)
    units = PROFILE["expectedUnits"] | {"rate": {"unit": "min-1", "family": "frequency"}}
    own = {"fields": [*PROFILE["fields"], "rate", *NOTES], "expectedUnits": units}
    (study.folder / "profile.json").write_text(
        json.dumps(PROFILE | own | {"columns": {"rate": {"critical": True}}})
    )
    return reported_run(study, folder, BASELINE, WINNER)


@pytest.fixture
def page(worse, visit):
    return visit(worse.path / "report.html")


def test_the_losses_stand_beside_the_verdict_and_lead_to_their_cells(page):
    columns, papers = (" ".join(t.split()) for t in page.locator(".losses").all_inner_texts())

    assert page.locator(".verdict h2").inner_text() == "Verdict: worse"
    assert columns.startswith("F1 fell in 3 of 24 columns: rate critical 1.00 → 0.00 ka 1.00")
    assert papers.startswith("F1 fell in 7 of 7 papers: p14 ")
    assert "The verdict is about the score, which is" in page.locator("main").inner_text()
    assert page.locator(".filters output").inner_text() == "192 cells in 8 tables of 7 papers"
    assert page.locator(".paper .name").first.inner_text().startswith("p14")
    assert page.locator(".columns tbody td:first-child").nth(2).inner_text() == "guest"

    page.locator(".losses button", has_text="rate").click()
    assert page.locator(".filters output").inner_text() == "8 cells in 8 tables of 7 papers"
    page.select_option("[name=order]", "name")
    assert page.locator(".paper .name").first.inner_text().startswith("p02")


def test_a_better_verdict_is_not_told_without_the_critical_columns_that_fell(worse):
    result, evidence = worse.read_result(), worse.read_evidence()
    better = result.model_copy(update={"verdict": "better"})

    assert verdict_name(better, evidence) == "better, but 1 critical column fell"
    assert "3 of 24 columns: rate (critical, 1.00 → 0.00), ka" in run_losses(evidence)[0]
    assert run_losses(evidence)[1] in (worse.path / "summary.md").read_text(encoding="utf-8")


def test_a_unit_slip_is_told_from_an_invented_number(page):
    gold, _, slip = page.locator("[data-column=rate] [data-side]").all()
    invented = page.locator("[data-column=ka] [data-side=Winner]")

    assert gold.inner_text().startswith("6.5 min-1")
    assert slip.inner_text().startswith("390 min-1 the paper has this number in another unit")
    assert invented.inner_text().startswith("77777 M-1 not found in the paper")
    slip.locator("button").click()
    assert "390 h-1" in slip.locator("blockquote").inner_text()


@pytest.mark.parametrize(
    ("cell", "unit", "doubt"),
    [
        ("0.81-2.27", "min-1", "slip"),
        ("0.81", "min-1", "slip"),
        ("2.27 s-1", None, "slip"),
        ("0.81-3", "min-1", "absent"),
        ("1", "min-1", "absent"),
        ("4", "min-1", "absent"),
    ],
)
def test_a_slip_is_also_told_in_a_range_and_in_another_row(worse, cell, unit, doubt):
    evidence = worse.read_evidence()
    rate = JudgedCell(column="rate", gold="", extracted="", outcome="missing", reason="")
    rows = [
        [rate.model_copy(update={"gold": "0.0135 to 0.038", "gold_at": 0})],
        [rate.model_copy(update={"extracted": cell, "outcome": "spurious"})],
    ]
    passages = [Quotation(page=1, text="In Figure 4 the rate rises from 0.81 to 2.27 h-1.")]
    paper = evidence.winner.papers[0].model_copy(update={"rows": rows, "passages": passages})
    side = evidence.winner.model_copy(update={"papers": [paper]})
    test, profile = worse.read_result().test, worse.read_manifest().profile

    [data] = paper_data(Evidence(seed=side, winner=side), test, profile)

    shown = data["experiments"][1]["lines"][0]["winner"]
    assert (shown.get("unit"), shown["doubt"]) == (unit, doubt)


def test_the_copy_and_the_download_equal_the_winners_file(worse, page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.click(".copy")
    page.get_by_text("Copied.").wait_for()
    with page.expect_download() as download:
        page.click("a[download]")

    assert page.evaluate("navigator.clipboard.readText()").encode() == worse.prompt.read_bytes()
    assert Path(download.value.path()).read_bytes() == worse.prompt.read_bytes()
    assert download.value.suggested_filename == "prompt.wiki"


def test_the_diff_marks_words_and_a_selection_takes_the_winner_alone(page):
    line = page.locator(".diff .ins", has_text="haste")
    select = "table => (getSelection().selectAllChildren(table), String(getSelection()))"

    assert page.locator(".diff mark").all_inner_texts() == ["care", "haste"]
    assert int(line.locator("[data-line]").last.get_attribute("data-line")) > 0
    selected = page.locator(".diff").evaluate(select)
    assert WINNER in selected and BASELINE not in selected and "tokens" not in selected


def test_search_looks_at_values_and_outlives_the_back_button(page):
    shown = page.locator(".filters output")
    for label in ("passage", "not found", "mismatch"):
        page.fill("[name=text]", label)
        assert shown.inner_text() == "0 cells in 0 papers"
    page.fill("[name=text]", "water")
    page.select_option("[name=show]", "broken")

    page.goto("about:blank")
    page.go_back()

    page.get_by_text("1 cell in 1 paper").wait_for(timeout=5000)
    assert page.input_value("[name=text]") == "water"


def test_the_second_paper_is_two_presses_from_the_first(page):
    titles = page.locator(".title")
    titles.first.focus()
    for key in ("Tab", "ArrowDown", "ArrowDown", "Enter", "Tab"):
        page.keyboard.press(key)

    assert page.locator("[data-column=host] [data-side=Winner] blockquote").count() == 1
    assert titles.nth(1).evaluate("title => title === document.activeElement")


def test_the_papers_name_and_the_headings_stay_in_sight(page):
    page.set_viewport_size({"width": 1280, "height": 400})
    page.locator("tr[data-column]").nth(18).evaluate("line => line.scrollIntoView({block: 'end'})")

    on_top = """part => {
        const { x, y } = part.getBoundingClientRect();
        return part.contains(document.elementFromPoint(x + 9, y + 9));
    }"""
    assert page.locator("tr[data-column]").first.bounding_box()["y"] < 0
    assert page.locator(".title").first.evaluate(on_top)
    assert page.locator(".cells thead th").last.evaluate(on_top)


def test_on_a_phone_text_has_the_whole_width(worse, visit):
    page = visit(worse.path / "report.html", width=375)
    page.click(".more summary")

    assert page.evaluate("document.documentElement.scrollWidth") == 375
    for part in (".cells [data-side=Winner]", ".diff .ins td:last-child", ".edits td"):
        assert page.locator(part).first.bounding_box()["width"] > 260, part


def test_a_print_cuts_nothing_off_and_puts_each_f1_over_its_column(worse, visit):
    page = visit(worse.path / "report.html", width=718)  # A4, less its margins.
    page.click(".more summary")
    page.emulate_media(media="print")

    cut_off = """[...document.querySelectorAll("section, .scroll")].filter(part =>
        part.scrollWidth > part.clientWidth + 1 || part.scrollHeight > part.clientHeight + 1)"""
    assert page.evaluate(f"{cut_off}.length") == 0
    figures, headings = page.locator(".paper[open] .f1"), page.locator(".cells thead th")
    for n in (0, 1):
        assert figures.nth(n).inner_text().startswith(headings.nth(n + 2).inner_text())
        left = headings.nth(n + 2).bounding_box()["x"]
        assert figures.nth(n).bounding_box()["x"] == pytest.approx(left, abs=2)
