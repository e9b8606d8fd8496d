"""`publish pages=` against a real MediaWiki, and the pages and workbooks that it is made of."""

import json
from pathlib import Path

import openpyxl
import pytest

import chemprompt
from chemprompt.extraction.citation import find_title
from chemwiki.live.api import USER_VARIABLE, Wiki
from chemwiki.page_contents import read_investigations
from goldsets.papers import Paper
from tests.mediawiki import COLLEAGUE

TOPIC = "Host_Guest_interaction"
REPLY = "```csv\nhost,guest,guest conc,ka\nCB[7],a|b,5,1000\n```"
DOIS = {"A": "10.1000/a", "B": "10.1000/b", "C": "10.1000/c", "D": "10.1000/A"}


@pytest.fixture
def extract(server):
    Path("papers").mkdir()
    for name, doi in DOIS.items():
        Path("papers", f"{name}.txt").write_text(f"{doi} CB[7] binds a|b at 5 µM: 1000 M-1. " * 30)
    server.respond = lambda request: REPLY
    keys = {"topic": TOPIC, "model": "openai/gpt-4o", "api_base": server.url, "out": "out"}
    chemprompt.extract("papers", **keys)
    return lambda **more: chemprompt.extract("papers", **keys, **more)


@pytest.fixture
def publish(extract, mediawiki, cli, monkeypatch):
    monkeypatch.setenv(USER_VARIABLE, COLLEAGUE)

    def run(*flags, status=0):
        finished = cli("publish", "--json", *flags, pages="out", wiki=mediawiki.url)
        assert finished.status == status, finished.err
        return {paper["id"]: paper["status"] for paper in finished.json["papers"]}

    return run


def rows_of(text):
    return list(read_investigations(text)[0].rows)


def test_pages_hold_the_best_rows_and_replace_nothing(extract, publish, mediawiki, cli):
    gold = Path("datasets", TOPIC, "gold")
    gold.mkdir(parents=True)
    for name, confirmed in (("A", True), ("B", False)):
        rows = [{"host": "CB[8]", "guest conc": "0.002", "ka": ">9"}]  # The gold's unit is M.
        file = {"doi": DOIS[name], "experiments": rows, "confirmed": confirmed}
        (gold / f"gold-{name}.json").write_text(json.dumps(file))
    mine = Path("out/wiki/Main/B%2Finv0.wiki")
    mine.write_text(mine.read_text().replace("ka=1000", "ka=1001"))
    extract()
    theirs = mediawiki.save("C", "A curator's page.")
    mediawiki.save("Molecule:100001", "{{Molecule|abbrev=CB[8]}}")

    assert publish() == {"A": "to create", "B": "to create", "C": "skipped", "D": "skipped"}
    assert mediawiki.text("A") is None
    assert publish("--write") == {"A": "created", "B": "created", "C": "skipped", "D": "skipped"}

    [confirmed], [edited] = (rows_of(mediawiki.text(f"{name}/inv0")) for name in "AB")
    assert confirmed.pop("details").startswith("ka: >9")
    assert confirmed == {"host": "Molecule:100001", "guest conc": "2000", "include": "Yes"}
    assert (edited["guest"], edited["ka"], edited["include"]) == ("a|b", "1001", "No")
    assert mediawiki.text("A") == Path("out/preview/wiki/Main/A.wiki").read_text().strip()
    assert ["{{MissingMolecule" in mediawiki.text(name) for name in "AB"] == [False, True]
    assert (mediawiki.client.read("C"), mediawiki.text("C/inv0")) == (theirs, None)

    mediawiki.save("B/inv0", "Corrected.")
    assert publish("--rollback", status=1) == {"A": "to delete", "B": "skipped"}
    assert publish("--rollback", "--write", status=1) == {"A": "deleted", "B": "skipped"}
    assert [mediawiki.text(title) is None for title in ("A", "A/inv0", "B")] == [True, True, False]


def test_it_goes_on_after_the_edit_limit_and_loses_a_race_without_harm(
    publish, mediawiki, monkeypatch
):
    edit, waits = Wiki.edit, []
    limit = (
        "$wgHooks['PingLimiter'][] = function ( $u, $a, &$over ) { $over = true; return false; };"
    )

    def limited(wiki, title, *rest):
        mediawiki.configure(limit if title == "A" else "")
        return edit(wiki, title, *rest)

    def raced(wiki, title, *rest):
        if title == "B":  # After the last look, so that only the wiki can tell.
            edit(mediawiki.client, "B", "A curator's page.", "", None)
            with monkeypatch.context() as blind:
                blind.setattr(wiki, "read", lambda title: None)
                return edit(wiki, title, *rest)
        return edit(wiki, title, *rest)

    monkeypatch.setattr("chemwiki.live.transport.sleep", waits.append)
    monkeypatch.setattr(Wiki, "edit", limited)
    assert publish("--write", status=3) == {}
    assert sum(waits) > 60
    mediawiki.configure("")
    table = mediawiki.client.read("A/inv0")

    monkeypatch.setattr(Wiki, "edit", raced)
    done = publish("--write", status=1)
    assert done == {"A": "created", "B": "failed", "C": "created", "D": "skipped"}
    assert (mediawiki.client.read("A/inv0"), mediawiki.text("B")) == (table, "A curator's page.")

    mediawiki.client.delete(mediawiki.client.read("C"), "Not wanted.")
    assert publish() == {"A": "done before", "B": "skipped", "C": "skipped", "D": "skipped"}
    publish("--rollback", "--write")
    assert (mediawiki.text("B/inv0"), mediawiki.text("B")) == (None, "A curator's page.")


def set_title(name, title):
    record = Path(f"out/papers/{name}.json")
    record.write_text(json.dumps(json.loads(record.read_text()) | {"title": title}))


def test_an_edit_follows_its_paper_and_none_is_lost_in_silence(extract, publish, mediawiki, cli):
    def refusal():
        finished = cli("publish", "--write", pages="out", wiki=mediawiki.url)
        assert finished.status == 2
        return finished.err

    mine, sent = (Path(f"out/{at}wiki/Main") for at in ("", "preview/"))
    table = mine / "A%2Finv0.wiki"
    table.write_text(table.read_text().replace("ka=1000", "ka=1001"))
    set_title("A", "Named")
    publish()
    assert "ka=1001" in (sent / "Named%2Finv0.wiki").read_text()
    assert extract(tolerance=0.2).reused == 0
    assert "ka=1001" in (mine / "Named%2Finv0.wiki").read_text() and not table.exists()

    (sent / "B.wiki").write_text("Corrected in the wrong place.")
    assert "B.wiki" in refusal()
    (sent / "B.wiki").unlink()
    Path("out/papers/A.json").unlink()
    assert "Named%2Finv0.wiki" in refusal()
    assert mediawiki.text("B") is None


def test_a_rollback_takes_one_batch(publish, mediawiki, cli):
    later = Path("out/papers/B.json").rename("B.json")
    publish("--write")
    later.rename("out/papers/B.json")
    printed = " ".join(cli("publish", "--write", pages="out", wiki=mediawiki.url).out.split())
    assert printed.endswith("batch=2 --rollback")
    assert publish("--rollback", "batch=1") == {"A": "to delete", "C": "to delete"}
    assert publish("--rollback", "--write") == {"B": "deleted"}
    assert cli("publish", "--rollback", pages="out", wiki=mediawiki.url, batch=2).status == 1
    assert "only with" in cli("publish", pages="out", wiki=mediawiki.url, batch=1).err
    assert mediawiki.text("A") and mediawiki.text("C")


def test_a_page_with_many_doubted_values_is_flagged_without_a_critic(
    extract, publish, server, mediawiki, cli
):
    for temperature, ka, doubted in ((0.1, 1000, 0), (0.2, 4321, 1)):
        server.respond = lambda request, ka=ka: f"```csv\nhost,ka\nCB[7],{ka}\n```"
        assert extract(temperature=temperature).papers[0].needs_review == bool(doubted)
        assert f"{doubted} of 2" in cli("publish", pages="out", wiki=mediawiki.url).out
        page = Path("out/preview/wiki/Main/A.wiki").read_text()
        assert ("{{MultipleIssues" in page, "1 of 2 values" in page) == (bool(doubted),) * 2


def test_a_workbook_has_the_headers_of_the_wikis_export_and_cells_that_stay_text(extract):
    header, row = openpyxl.load_workbook("out/workbooks/A.xlsx")["ChemWiki"].values

    cells = dict(zip(header, row, strict=True))
    assert (cells["guest <guest>"], cells["guest conc [µM] <guest conc>"]) == ("a&#124;b", "5")
    assert cells["Included <include>"] == "false"


def test_a_pdf_without_a_title_in_its_metadata_gives_its_headline(tmp_path):
    import pymupdf

    lines = [
        (24, "Journal of Invented Results"),
        (18, "Research Article"),
        (18, "Caffeine in a water-"),
        (18, "soluble pillararene *"),
        (12, "A. Author and B. Author"),
        *[(9, "The solutions were prepared as usual and left to stand.")] * 8,
    ]
    with pymupdf.open() as document:
        page = document.new_page()
        for number, (size, text) in enumerate(lines):
            page.insert_text((50, 60 + 26 * number), text, fontsize=size)
        document.save(tmp_path / "paper.pdf")

    assert find_title(Paper(tmp_path / "paper.pdf")) == "Caffeine in a water-soluble pillararene"
