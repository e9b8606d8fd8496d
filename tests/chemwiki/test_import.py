"""The model of the wiki's import: from a reply's tables to what queries return."""

import json
from functools import cache
from pathlib import Path

import pytest

from chemprompt.evaluation.previewing import preview_reply
from chemwiki.importing.importer import Importer
from chemwiki.importing.reply import read_reply
from chemwiki.importing.storage import Cause, Loss, as_cell, store, stored_values
from chemwiki.molecules import Molecule
from chemwiki.schema.categories import categories_without_prompt
from goldsets.goldset import load_gold_set
from tests.builders import ELECTRO, HOST_GUEST, MOLECULES, PHOTO
from tests.chemwiki.test_schema import PAGES, TOPIC, derived, folder_of
from topics.resolve import builtin_topics


def imported(table, profile=PHOTO, molecules=MOLECULES):
    tables = read_reply(f"```csv\n{table}\n```", profile).tables
    return Importer(profile, molecules=molecules).run(tables)


def only_row(table, **more):
    [row] = imported(table, **more).tables[0].rows
    return row


@pytest.mark.parametrize(
    ("reply", "tables"),
    [
        ("```csv\npH\n7</pre>", [[{"pH": "7"}]]),
        ("<pre>```csv\npH\n7\n```</pre>", [[]]),
        ("```CSV\npH\n7\n```", []),
        ("<pre>pH\r\n7\r\n\r\n8\r\n</pre>", [[{"pH": "7"}, {"pH": ""}, {"pH": "8"}]]),
        ("<pre>pH [a [b],PS,pH\n7,dye</pre>", [[{"pH": "", "PS": "dye"}]]),
        ("<pre>\xa0pH\n7,8</pre>", [[{"\xa0pH": "7"}]]),
    ],
)
def test_tables_are_cut_out_and_split(reply, tables):
    assert [list(table.rows) for table in read_reply(reply, PHOTO).tables] == tables


@pytest.mark.parametrize(
    ("header", "template"),
    [
        ("catalyst,current density", "EC_conversion_of_CO2"),
        ("catalyst,pH", PHOTO.topic),
        ("Host,Guest", PHOTO.topic),
        ("host,guest,pH", HOST_GUEST.topic),
    ],
)
def test_the_header_chooses_the_type_whatever_the_topic(header, template):
    assert imported(header, ELECTRO).tables[0].template == template


@pytest.mark.parametrize(
    ("cell", "saved"),
    [
        ("Methanol", "Molecule:9"),
        ("ethanol", "Molecule:9"),
        ("etoh", "Molecule:10"),
        ("e?oh", "Molecule:10"),
        ("ethyl*ol", "Molecule:10"),
        ("-", "Molecule:11"),
        ("MeOH|dry", "Molecule:9"),
        ("MeO|dry", "MeO|dry"),
        ("2", "2"),
        ("MeOH ethanol", "MeOH ethanol"),
    ],
)
def test_the_lowest_molecule_with_a_name_that_holds_the_cell_replaces_it(cell, saved):
    assert only_row(f"additives\n{cell}").saved == {"additives": saved}


@pytest.mark.parametrize(
    ("cell", "stored"),
    [
        ("a|b", {"pH": 7, "additives": "a", "irr time": 4}),
        ("a|pH=9", {"pH": 9, "additives": "a", "irr time": 4}),
        ("[[a|b]]", {"pH": 7, "additives": "[[a|b]]", "irr time": 4}),
        ("a}}b", {"pH": 7, "additives": "a"}),
        ("{{a}}", {"pH": 7, "irr time": 4}),
        ("{{a", {"pH": 7}),
        ("[[Ru]Cl2]", {}),
    ],
)
def test_a_cell_is_pasted_into_a_template_call(cell, stored):
    row = only_row(f"pH,additives,irr time\n7,{cell},4", molecules=())

    assert row.stored == stored
    assert set(row.losses) >= {"pH", "additives", "irr time"} - set(stored)
    assert {loss.cause for loss in row.losses.values()} <= {Cause.SYNTAX}


@pytest.mark.parametrize(
    ("column", "cell", "stored"),
    [
        ("PS conc", "250 µM", 0.25),
        ("PS conc", "Mol 2", 2000),
        ("PS conc", "2 000", 2000),
        ("PS conc", "2 nM", Cause.UNIT),
        ("PS conc", "1e999", Cause.NOT_A_NUMBER),
        ("PS conc", "<2", Cause.NOT_A_NUMBER),
        ("irr time", "1800 s", 0.5),
        ("intensity", "2 kW/m<sup>2</sup>", 2),
        ("Temperature", "20 °C", Cause.UNIT),
        ("Turnover_number__H2", "3;4", Cause.RECORD),
        ("Quantum_yield__H2", "<0.1", Cause.TITLE),
        ("Quantum_yield__H2", "0.1 [a]", Cause.TITLE),
        ("PS", "β-dye_[2]", "Β-dye ［2］"),
        ("PS", "{dye}", Cause.TITLE),
        ("PS", "molecule:12", "Molecule:12"),
        ("feedstock gas", "N2", Cause.NOT_ALLOWED),
    ],
)
def test_what_a_query_returns(column, cell, stored):
    value = store(cell, PHOTO.by_name[column])

    assert (value.cause if isinstance(value, Loss) else value) == stored


@pytest.mark.parametrize(
    ("cell", "ends"),
    [("", False), ("5.", False), ("+1E-3", False), ("5|x", False), ("n.d.", True), ("1 200", True)],
)
def test_only_a_plain_number_keeps_the_import_going(cell, ends):
    assert bool(imported(f"host,kd\nCB7,{cell}", PHOTO).fatal) == ends


def test_the_schema_gives_types_factors_and_the_columns_that_end_an_import():
    row = PAGES["Template:Dye bleaching"].replace(
        "{{{remark|}}}", "{{#convertQuantity: {{{remark|}}}|property=Loss }}"
    )
    rate = PAGES["Property:Bleaching rate"] + "[[Imported from::x:y]]"
    gold = derived(
        TOPIC, folder_of(PAGES | {"Template:Dye bleaching": row, "Property:Bleaching rate": rate})
    )
    saved = {"dye conc": "5", "rate__air": "2 1/h", "kind": "fast", "dye": "[a]", "loss": ""}

    assert stored_values(saved, gold.profile) == {"dye conc": 0.005, "dye": "［a］"}
    assert as_cell(0.005, gold.profile.by_name["dye conc"]) == "5"
    assert not preview_reply("<pre>dye,remark\nx,pale</pre>", gold).imported
    [table] = preview_reply("<pre>dye,remark,include\nrhb,2,yes</pre>", gold).tables
    assert table.stored == [{"dye": "Molecule:100007", "include": True}]


def test_a_category_below_the_topic_needs_a_prompt_of_its_own():
    pages = {
        "Category:Fast": "[[Category:Dye_bleaching]] [[Category:Faster]]",
        "Category:Faster": "[[category: fast|key]]",
        "Category:Other": "[[Category:Topic]]",
        "MediaWiki:Prompt import Fast": "Read.",
    }

    found = categories_without_prompt(folder_of(pages), TOPIC, ["Slow", "Dye bleaching"])

    assert found == ["Faster", "Slow"]


def test_a_molecule_without_a_page_is_never_found():
    assert only_row("PS\ndye", molecules=[Molecule(None, ("dye",))]).stored == {"PS": "Dye"}


@cache
def observed_topic(topic, shared, with_schema):
    wiki = str(shared / "wikischema") if with_schema else None
    registry = shared / "conformance" / "wiki_molecules.csv"
    return load_gold_set(topic, Path("none"), registry, wiki=wiki)


def observations(shared, name, with_schema):
    for line in (shared / "conformance" / name).read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        topic = {"EC_conversion_of_CO2": ELECTRO.topic}.get(case["topic"], case["topic"])
        if with_schema or topic in builtin_topics():
            yield case, observed_topic(case["topic"] if with_schema else topic, shared, with_schema)


@pytest.mark.parametrize("with_schema", [True, False])
def test_the_observed_replies(shared, with_schema):
    for case, gold in observations(shared, "wiki_replies.jsonl", with_schema):
        preview = preview_reply(case["reply"], gold)
        tables = [table.model_dump(exclude={"stored"}) for table in preview.tables]
        assert (preview.imported, tables) == (case["imported"], case["tables"]), case["name"]


@pytest.mark.parametrize("with_schema", [True, False])
def test_the_observed_cells(shared, with_schema):
    for case, gold in observations(shared, "wiki_cells.jsonl", with_schema):
        value = store(case["cell"], gold.profile.by_name[case["column"]])
        is_lost = isinstance(value, Loss)
        assert (None if is_lost else value) == case["stored"], case
        assert (is_lost and value.cause == Cause.ENDS_IMPORT) != case["imported"], case
