import datetime
import json
import re
from pathlib import Path
from xml.sax.saxutils import escape

import openpyxl
import pytest

PHOTO, HOST_GUEST = "Photocatalytic_CO2_conversion", "Host_Guest_interaction"
TITLE = "Fe/Co porphyrins & light"
PAGE = """{{BaseTemplate}}{{DOI|doi=https://doi.org/10.1000/Abc}}
== Abstract ==
=== Abstract summary ===
The '''catalyst''' makes CO<sub>2</sub> into [[carbon monoxide|CO]].<!-- check -->
==== Detail ====
It lasts.
== Investigation ==
{{#experimentlist:|form=Photocatalytic_CO2_conversion_experiments|name=inv2}}
[[Category:Homogeneous photocatalytic CO2 conversion]]"""


def table(*rows, template="Photocatalytic CO2 conversion"):
    calls = "".join("{{" + template + row + "}}" for row in rows)
    return "{{" + template + " experiments\n|experiments=" + calls + "\n}}"


def export(name, pages):
    """A page is its text, or its revisions as (year, text)."""
    xml = ""
    for title, page in pages.items():
        revisions = [(2024, page)] if isinstance(page, str) else page
        xml += f"<page><title>{escape(title)}</title>"
        for year, text in revisions:
            xml += f"<revision><timestamp>{year}</timestamp><text>{escape(text)}</text></revision>"
        xml += "</page>"
    Path(name).write_text(f"<mediawiki>{xml}</mediawiki>")
    return name


def gold(topic=PHOTO):
    return {p.stem: json.loads(p.read_text()) for p in Path("datasets", topic, "gold").glob("*")}


def rows(topic=PHOTO):
    return {name: file["experiments"] for name, file in gold(topic).items()}


def workbook(lines, name="rows.xlsx", change=lambda sheet: None):
    book = openpyxl.Workbook()
    for line in lines:
        book.active.append(line)
    change(book.active)
    book.save(name)
    return name


def test_a_real_export_gives_the_rows_that_were_put_in(cli, mediawiki, tmp_path):
    first = "\n|catalyst=Molecule:100050\n|cat conc=2\n|λexc=>420 <!-- filter -->\n|include=No\n"
    second = "|catalyst={{DisplayMolecule|Molecule:7}}|additives=a {{!}} 4,4''-b|TON CO=5|pH="
    tables = {f"{TITLE}/inv10": table("|pH=7"), f"{TITLE}/inv2": table(first, second)}
    mediawiki.save(f"{TITLE}/inv2", table("|catalyst=an older revision"))
    for title, text in {TITLE: PAGE, **tables}.items():
        mediawiki.save(title, text)
    mediawiki.export([TITLE], tmp_path / "p.xml")
    mediawiki.export(list(tables), tmp_path / "i.xml", history=True)
    done = cli("gold", "import", "--json", publications="p.xml", investigations="i.xml")
    assert done.status == 0 and not done.json["skipped"]
    file = gold()["10.1000_Abc"]
    assert (file["doi"], file["topic"]) == ("10.1000/Abc", "Photocatalytic CO2 conversion")
    assert file["prose"] == {"Abstract Summary": "The catalyst makes CO2 into CO.\n\nIt lasts."}
    assert file["experiments"] == [
        {"catalyst": "Molecule:100050", "cat conc": "2", "λexc": ">420"},
        {"catalyst": "Molecule:7", "additives": "a | 4,4''-b", "Turnover_number__CO": "5"},
        {"pH": "7"},
    ]


def test_values_are_converted_into_the_golds_units(cli):
    row = "|host conc=50|guest conc=2 mM|kd=<0.2|ka=4e5|temperature=25|cofactor conc=traces"
    revisions = [(2025, table(row, template="Host_Guest_interaction")), (2020, "old")]
    cli("gold", "import", export("e.xml", {"P": "{{DOI|doi=10.1/<a>}}", "P/t": revisions}))
    file = gold(HOST_GUEST)["10.1__a_"]
    assert file["pdf"] == "pdfs/10.1__a_.pdf"
    assert file["experiments"] == [
        {"host conc": "5e-5", "guest conc": "0.002", "kd": "<0.0002", "ka": "4e5"}
        | {"temperature": "298.15", "cofactor conc": "traces"}
    ]


def test_the_wikis_schema_adds_its_topics(cli, shared):
    pages = {"P": PAGE, "P/cv": table("|anl=x|anl conc=2", template="Cyclic Voltammetry")}
    cli("gold", "import", export("e.xml", pages), wiki=shared / "wikischema")
    assert rows("Cyclic_Voltammetry") == {"10.1000_Abc": [{"anl": "x", "anl conc": "2"}]}


def test_it_says_what_it_skipped(cli):
    pages = {
        "P": PAGE,
        "P/a": table("|pH=7|colour=red", "|details=only a note"),
        "P/cv": table("|anl=x", template="Cyclic Voltammetry"),
        "P/open": table("|pH=1")[:-2],
        "Lonely": "{{DOI|doi=10.1/b}}",
        "Gone/inv0": table("|pH=3"),
        "Main Page": "Welcome",
    }
    result = cli("gold", "import", "--json", export("e.xml", pages)).json
    assert {each["what"] for each in result["skipped"]} == {
        *("P/inv2", "1 of the rows of P/a", "P/cv", "P/open", "Lonely", "Gone/inv0"),
        "1 of the pages",
    }
    assert result["unknown_headers"] == {"colour": None}
    assert rows() == {"10.1000_Abc": [{"pH": "7"}]}


def test_an_existing_file_changes_only_when_asked(cli):
    def again(value, *flags):
        path = export("e.xml", {"P": PAGE, "P/inv2": table(f"|pH={value}")})
        status = cli("gold", "import", path, "--json", *flags).json["publications"][0]["status"]
        return status, [table[0]["pH"] for table in rows().values()]

    assert again(1, "--dry-run") == ("new", []) and not Path("datasets").exists()
    assert [again(1), again(1), again(2)] == [("new", ["1"]), ("unchanged", ["1"]), ("kept", ["1"])]
    assert again(2, "--update") == ("replaced", ["2"])
    corrected = gold()["10.1000_Abc"] | {"experiments": [{"pH": "9"}], "split": "test"}
    Path("datasets", PHOTO, "gold/10.1000_Abc.json").unlink()
    Path("datasets", PHOTO, "gold/renamed.json").write_text(json.dumps(corrected))
    assert [again(3, "--update"), again(3, "--force")] == [("kept", ["9"]), ("replaced", ["3"])]
    assert gold()["renamed"]["split"] == "test"
    assert cli("gold", "undo", PHOTO).status == 0 and gold() == {"renamed": corrected}


def test_two_pages_with_one_doi_both_survive(cli):
    pages = {"P": PAGE, "P/inv2": table("|pH=1"), "Q": PAGE, "Q/inv2": table("|pH=2")}
    for _ in range(2):
        cli("gold", "import", export("e.xml", pages), "--force")
        assert sorted(table[0]["pH"] for table in rows().values()) == ["1", "2"]
    found = cli("gold", "check", PHOTO, "--json").json["findings"]
    assert "duplicate id" in {finding["kind"] for finding in found}


BOMB = '<!DOCTYPE m [<!ENTITY a "ha"><!ENTITY b "&a;&a;&a;">]><mediawiki>&b;</mediawiki>'


@pytest.mark.parametrize("damage", [lambda xml: xml[:-5], lambda xml: BOMB, lambda xml: ""])
def test_broken_xml_is_refused_before_anything_is_written(cli, damage):
    path = Path(export("e.xml", {"P": PAGE, "P/inv2": table("|pH=1")}))
    path.write_text(damage(path.read_text()))
    done = cli("gold", "import", path)
    assert done.status == 2 and "e.xml" in done.err and not Path("datasets").exists()


def test_the_wikis_own_spreadsheet(cli, shared):
    [path] = (shared / "spreadsheets").glob("*.xlsx")
    result = cli("gold", "import", path, "--json", doi="10.1000/ni").json
    first, second = rows()["10.1000_ni"]
    assert not result["unknown_headers"] and (len(first), len(second)) == (12, 11)
    assert (first["cat conc"], second["Turnover_number__H2"]) == ("0.002", "36000")


def test_a_workbook_takes_its_doi_from_the_export(cli):
    header = ["Catalyst_inchikey <catalyst>", "Catalyst_molfile", "Concentration [mM] <cat conc>"]
    header += ["Yield(CO)_inchikey <Φ CO>", "Ratio <solvent-ratio>", "BasePageName <BasePageName>"]
    lines = [["Exported today"], header, ["X", "mol", 1.234, 0.05, datetime.time(4, 1), TITLE]]

    def as_people_do(sheet):
        sheet["D3"].number_format = "0%"
        sheet.append([None, None, 2, None, None, TITLE])
        sheet.merge_cells("A3:A4")

    book = workbook(lines, change=as_people_do)
    cli("gold", "import", publications=export("e.xml", {TITLE: PAGE}), investigations=book)
    assert rows()["10.1000_Abc"] == [
        {"catalyst": "X", "cat conc": "1234", "Quantum_yield__CO": "5%", "solvent-ratio": "4:1"},
        {"catalyst": "X", "cat conc": "2000"},
    ]


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        (datetime.date(2024, 1, 2), "Excel has turned"),
        ("=1+1", "no stored result"),
        ("#DIV/0!", "Excel has turned"),
    ],
)
def test_a_cell_that_excel_has_lost_is_refused(cli, cell, cause):
    done = cli("gold", "import", workbook([["catalyst", "irr time"], ["X", cell]]), topic=PHOTO)
    assert done.status == 2 and cause in done.err and not Path("datasets").exists()


def test_unknown_headers_get_a_mapping_that_works(cli):
    Path("t.csv").write_text(
        "DOI;host;Association constant (mM-1);Operator\n10.1/a;CB[7];1,5;x\n10.1/b;CB[8];2;x\n"
        "10.1/A;CB[6];3;x\n"
    )
    guesses = cli("gold", "import", "t.csv", "--json", topic=HOST_GUEST).json["unknown_headers"]
    assert guesses == {"Association constant (mM-1)": "ka", "Operator": None}
    Path("m.json").write_text(json.dumps(guesses))
    cli("gold", "import", "t.csv", "--update", topic=HOST_GUEST, mapping="m.json")
    assert rows(HOST_GUEST) == {
        "10.1_a": [{"host": "CB[7]", "ka": "1500"}, {"host": "CB[6]", "ka": "3000"}],
        "10.1_b": [{"host": "CB[8]", "ka": "2000"}],
    }


def test_a_new_topic_takes_its_columns_from_the_sheet(cli):
    Path("t.csv").write_text("paper,alloy,hardness [GPa]\n../../up,brass,1.2\n")
    assert "new topic" in cli("gold", "import", "t.csv", topic="My alloys").out
    assert rows("My_alloys") == {"_.._up": [{"alloy": "brass", "hardness [GPa]": "1.2"}]}
    assert cli("gold", "undo", "My_alloys").status == 0 and not rows("My_alloys")


def sheet(cli, text, **settings):
    Path("rows.csv").write_text(text)
    return cli("gold", "import", "rows.csv", topic=HOST_GUEST, **{"doi": "10.1/a"} | settings)


@pytest.mark.parametrize("header", ["Its amount [mM] <conc host>", "Its amount mM"])
def test_a_mapped_header_keeps_its_unit(cli, header):
    Path("map.json").write_text(json.dumps({header: "host conc"}))
    assert sheet(cli, f"host,guest,{header}\nCB7,A,5\n", mapping="map.json").status == 0
    assert rows(HOST_GUEST)["10.1_a"][0]["host conc"] == "0.005"


@pytest.mark.parametrize(
    ("text", "settings", "words"),
    [
        ("host,guest,ka (10^3 M-1)\nCB7,A,4.8\n", {}, "factor"),
        ("host,ka,kd\nCB7,5,1\nCB8,ka [mM-1],2\n", {}, "header or a unit"),
        ("host,guest,ka\nCB7,A,01. Feb\n", {}, "Excel"),
        ("host,guest,ka\nCB7,A,5\n", {"doi": "banana"}, "is no DOI"),
        ("doi,host,ka\n10.1/b,CB7,5\n", {}, "not of 10.1/a"),
    ],
)
def test_a_sheet_that_would_give_wrong_gold_is_refused(cli, text, settings, words):
    done = sheet(cli, text, **settings)
    assert (done.status, gold(HOST_GUEST)) == (2, {})
    assert words in done.err


def test_a_doi_in_a_papers_first_row_holds_for_its_title_and_what_is_lost_is_named(cli):
    done = sheet(cli, "doi,title,host,,ka\n10.1/a,On hosts,CB7,25,5\n,On hosts,CB8,,6\n")
    assert [len(table) for table in rows(HOST_GUEST).values()] == [2]
    assert "values but no header" in " ".join((done.out + done.err).split())
    fewer = sheet(cli, "host,ka\nCB7,5\n", update=True)
    assert "it had 2 rows" in " ".join(fewer.out.split())


def test_the_wikis_thousands_and_powers_of_ten_survive(cli):
    prose = "Ka is 3 × 10<sup>5</sup><ref>A book.</ref> for {{#moleculelink:|link=CB7}}."
    pages = {
        TITLE: re.sub("The '+catalyst.*", prose, PAGE),
        f"{TITLE}/inv2": table("|TON CO=1,200|pH=0,5"),
    }
    export("all.xml", pages)
    assert cli("gold", "import", publications="all.xml", investigations="all.xml").status == 0
    [file] = gold().values()
    assert file["experiments"][0]["Turnover_number__CO"] == "1200"
    assert file["prose"]["Abstract Summary"].startswith("Ka is 3 × 10^5 for CB7.")


@pytest.mark.parametrize(
    ("cell", "kept", "is_warned_of"),
    [
        ("50", "5e-5", False),
        ("50~100", "5e-5-0.0001", False),
        ("50 ± 2", "50 ± 2 µM", False),
        ("~50", "~50 µM", False),
        ("ca. 50 (after 2 h)", "ca. 50 µM (after 2 h)", False),
        ("50 (mM)", "50 (mM)", False),
        ("50, 100", "50, 100 µM", True),
    ],
)
def test_a_conversion_loses_nothing_that_a_cell_says(cli, cell, kept, is_warned_of):
    inside = table(f"|host conc={cell}", template="Host Guest interaction")
    done = cli("gold", "import", export("a.xml", {"A": PAGE, "A/inv2": inside}), "--json")
    assert rows(HOST_GUEST) == {"10.1000_Abc": [{"host conc": kept}]}
    assert any("was not converted" in each for each in done.json["warnings"]) == is_warned_of


def test_a_sheets_rows_are_named_by_the_line_that_excel_shows(cli):
    name = workbook([["Results"], [], ["host", "ka"], ["CB7", 5], [], ["Sum", 5]])
    [skipped] = cli("gold", "import", name, "--json", topic=HOST_GUEST).json["skipped"]
    assert "sheet Sheet: line 6 (Sum | 5)" in skipped["what"]
