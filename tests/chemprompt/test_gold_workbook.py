"""The way through Excel: from drafts or an extraction to a workbook, and back to gold."""

import json
from pathlib import Path

import pytest
from openpyxl import load_workbook

from tests.curator import WIKI_UNITS, Topic

PAPER = (
    "CB7 binds alanine (500 µM) with Ka = 1200 M-1 at 25 °C. "
    "CB7 binds glycine (about 20 µM) with Ka = 87 M-1 at 298 K."
)
ALANINE = {"guest": "alanine", "conc": "5e-4", "ka": "1200.0", "assay": "direct binding"}
GLYCINE = {"guest": "glycine", "conc": "~20 µM", "ka": "78", "temperature": "298"}


@pytest.fixture
def topic(tmp_path, cli):
    return Topic(tmp_path / "data", cli, WIKI_UNITS)


@pytest.fixture
def drafts(topic):
    """The workbook of the drafts a, b and c."""
    Path("saved").mkdir()
    for name in "abc":
        (topic.folder / f"texts/{name}.txt").write_text(f"Paper {name}. {PAPER}")
        Path(f"saved/{name}.json").write_text(json.dumps([ALANINE, GLYCINE]))
    return Excel(topic.gold("draft", "--json", min_count=3, extracted="saved").json["workbook"])


class Excel:
    def __init__(self, path):
        self.path, self.book = path, load_workbook(path)
        self.sheet = self.book["Experiments"]

    def cell(self, line, header):
        return self.sheet.cell(line, [cell.value for cell in self.sheet[1]].index(header) + 1)

    def save(self, cells, ticked=()):
        for (line, header), value in (cells | {(n, "checked"): "x" for n in ticked}).items():
            self.cell(line, header).value = value
        self.book.save(self.path)
        return {"labels": self.path, "reviewer": "Ada"}

    @property
    def coloured(self):
        return [c.coordinate for line in self.sheet for c in line if c.fill.fill_type]


def test_only_ticked_papers_become_gold_and_untouched_cells_stay_as_written(topic, drafts):
    assert drafts.cell(2, "conc [µM]").value == 500
    assert drafts.coloured == [drafts.cell(line, "ka [M-1]").coordinate for line in (3, 5, 7)]
    assert "Ka = 1200" in drafts.cell(2, "ka [M-1]").comment.text
    before = topic.snapshot()
    assert topic.gold("confirm", **drafts.save({})).status == 2 and topic.snapshot() == before
    added = {(8, "paper"): "a", (8, "guest"): "urea", (8, "conc [µM]"): 250}
    done = topic.gold(
        "confirm", "--json", **drafts.save({(3, "ka [M-1]"): 87} | added, (2, 3, 4, 8))
    )
    assert done.status == 1 and "1 of its 2 rows" in done.json["left"]["b"]
    assert topic.rows("a") == [
        ALANINE,
        GLYCINE | {"ka": "87"},
        {"guest": "urea", "conc": "0.00025"},
    ]
    assert [topic.read(f"gold/{name}.json")["confirmed"] for name in "abc"] == [True, False, False]
    again = topic.gold("confirm", "--json", **drafts.save({(8, "conc [µM]"): "0.3 mM"}, [5])).json
    assert [(paper["id"], paper["cells_changed"]) for paper in again["papers"]] == [
        ("a", 1),
        ("b", 0),
    ]


def test_a_workbook_does_not_replace_what_changed_meanwhile(topic, drafts):
    topic.write("gold_corrections.json", [{"id": "a", "row_number": 2, "field": "ka", "value": 87}])
    assert topic.gold("apply", reviewer="Bob").status == 0
    keys = drafts.save({}, (2, 3))
    refused = topic.gold("confirm", **keys)
    assert (
        refused.status == 1 and "apply by Bob" in refused.err and topic.rows("a")[1]["ka"] == "87"
    )
    assert topic.gold("confirm", paper="a", **keys).status == 0 and topic.rows("a")[1] == GLYCINE


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({(1, "conc [µM]"): "conc"}, "lost its unit"),
        ({(3, "paper"): None}, "line 3 names no paper"),
        ({(3, "checked"): "later"}, "later is no tick"),
        ({(3, "ka [M-1]"): "#DIV/0!"}, "#DIV/0!"),
    ],
)
def test_a_damaged_workbook_confirms_nothing(topic, drafts, cells, cause):
    before, keys = topic.snapshot(), drafts.save(cells, (2, 4, 5))
    refused = topic.gold("confirm", **keys)
    assert refused.status == 2 and cause in refused.err and topic.snapshot() == before


def test_an_extraction_comes_back_with_its_provenance(topic, cli, server):
    Path("papers").mkdir()
    Path("papers/new.txt").write_text(PAPER)
    reply = "host,guest,conc,ka,assay\nCB7,alanine,500,4321,direct\nCB7,glycine,20,8765,direct"
    server.respond = lambda request: f"```csv\n{reply}\n```"
    keys = {
        "topic": topic.name,
        "data": topic.data,
        "model": "openai/gpt-4o",
        "api_base": server.url,
    }
    (paper,) = cli("extract", "papers", "--json", **keys).json["papers"]
    assert paper["needs_review"]  # Both constants are invented, though all else is there.
    assert not paper["rows"][0]["values"]["assay"]["problems"]
    excel = Excel("extracted/Binding/extraction.xlsx")
    assert excel.coloured == ["A2", "H2", "H3"]
    excel.save({(2, "ka [M-1]"): 1200, (3, "ka [M-1]"): 87}, (2, 3))
    assert "extraction.edited-1.xlsx" in cli("extract", "papers", **keys).err
    topic.gold("confirm", labels="extracted/Binding/extraction.edited-1.xlsx", reviewer="Ada")
    file = topic.read("gold/new.json")
    assert [(row["conc"], row["ka"]) for row in file["experiments"]] == [
        ("0.0005", "1200"),
        ("2e-5", "87"),
    ]
    assert "gpt-4o" in file["drafted_by"] and file["origin"].startswith("model-drafted")
    assert (topic.folder / file["text"]).read_text() == PAPER


def test_an_import_by_force_keeps_an_untouched_draft_a_draft(topic):
    mark = {"confirmed": False, "origin": "model-labelled", "drafted_by": "a model"}
    for name in "ab":
        topic.add(name, [{"guest": "urea", "conc": "5e-4"}], PAPER, **mark)
    Path("rows.csv").write_text("doi,guest,conc [µM]\n10.1000/a,urea,500\n10.1000/b,urea,400\n")
    assert topic.gold("import", "rows.csv", "--force").status == 0
    untouched, corrected = (topic.read(f"gold/{name}.json") for name in "ab")
    assert mark.items() <= untouched.items() and "confirmed" not in corrected
    assert (corrected["drafted_by"], corrected["origin"][:13]) == ("a model", "model-drafted")
