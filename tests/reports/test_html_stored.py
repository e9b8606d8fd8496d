"""report.html on a winner whose cells are right as written, and lost in the wiki's import."""

import json

import pytest

from scripts.screenshot_report import find_chromium
from tests.builders import HOST_GUEST
from tests.model_server import ModelServer
from tests.reports.racing import reported_run
from tests.study import Study, row

pytestmark = pytest.mark.skipif(not find_chromium(), reason="Chromium is not installed")

LONG, FILLED_WRONGLY = 11, 20


class Binding(Study):
    """Haste finds `ka`. On test papers it is found anyway, and haste spells out a unit."""

    topic = HOST_GUEST.topic

    def __init__(self, data, server):
        super().__init__(data, server)
        profile = {"fields": list(self.rows(0)[0]), "required_sections": []}
        (self.folder / "profile.json").write_text(json.dumps(profile))
        for number in range(24):
            gold = json.loads(self.gold(number).read_text()) | {"experiments": self.rows(number)}
            self.gold(number).unlink()
            text = self.folder / gold["text"]
            text.write_text(f"{text.read_text()}\nThe host had 2 mM.")
            (self.folder / "gold" / f"p{number}.json").write_text(json.dumps(gold))

    @staticmethod
    def rows(number):
        others = range(30, 41) if number == LONG else ()
        return [row(n) | {"host conc": "2 mM"} for n in (number, *others)]

    def respond(self, request):
        number, hasty = self.paper_in(request), "haste" in request.text
        if number is None:
            return super().respond(request)
        changes = {}
        if number % 3 != 2:
            changes = {} if hasty else {"ka": ""}
        elif number == FILLED_WRONGLY:
            changes = {"ka": "5" if hasty else ""}
        elif hasty:
            changes = {"host conc": "about 2 mM"}
        lines = [",".join((cells | changes).values()) for cells in self.rows(number)]
        return "```csv\nhost,guest,ka,host conc\n" + "\n".join(lines) + "\n```"


@pytest.fixture(scope="module")
def lossy(tmp_path_factory):
    folder, server = tmp_path_factory.mktemp("lossy"), ModelServer()
    study = Binding(folder / "data", server)
    return reported_run(study, folder, "Read with care.", "Read with haste.", optimizer="factorial")


@pytest.fixture
def page(lossy, visit):
    return visit(lossy.path / "report.html")


def test_a_cell_that_the_wiki_loses_is_a_loss(lossy, page):
    loss = "Stored F1 fell in 2 of 4 columns: ka"
    assert loss in (lossy.path / "summary.md").read_text(encoding="utf-8")
    assert " ".join(page.locator(".losses").first.inner_text().split()).startswith(loss)

    page.locator(".columns button", has_text="host conc").click()

    assert page.locator(".filters output").inner_text() == "18 cells in 7 papers"
    assert "lost cell" in page.locator("[data-side=Winner].missing").first.inner_text()
    assert page.locator(".f1").first.inner_text() == "Baseline's stored F1 1.00"


def test_a_paper_that_fell_leads_to_its_own_cells_and_to_some(page):
    shown = page.locator(".filters output")
    page.locator(".losses").get_by_role("button", name="p2", exact=True).click()  # Not p23.
    assert shown.inner_text() == "1 cell in 1 paper"
    page.locator(".losses").get_by_role("button", name=f"p{FILLED_WRONGLY}", exact=True).click()
    assert shown.inner_text() == "1 cell in 1 paper"


def test_a_long_first_paper_waits_to_be_opened_and_then_stays_open(page):
    page.select_option("[name=order]", "name")
    lines = page.locator(".paper[open] tr[data-column]")
    assert page.locator(".paper .name").first.inner_text().startswith(f"p{LONG}")
    assert lines.count() == 0

    page.locator(".title").first.click()
    lines.first.wait_for()
    page.select_option(".order select", "headroom")

    assert lines.count() == 48
