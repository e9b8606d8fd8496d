import json
import shutil
from pathlib import Path

import pytest

from chembase.errors import InputError
from chemwiki.schema.derive import Schema
from goldsets.goldset import load_gold_set
from tests.builders import ELECTRO, HOST_GUEST, PHOTO

PAGES = {
    "Template:Dye bleaching": """<noinclude>{{{only documented|}}}</noinclude><includeonly><tr>
<td>{{DisplayMolecule|{{{dye|}}} }}</td><td>{{{remark|}}}</td><!-- {{{old|}}} -->
<td>{{#subobject:
 |Half life={{#expr: 0.69 / {{{rate__air|}}} }}
 |Dye={{#sanitizeMolecule: {{{dye|}}} }}
 |Amount={{#convertQuantityByFactor:{{{dye conc|}}}|factor=0.001 }}
 |Rate at={{{rate__air|}}}; air
 |loss={{{loss|}}}
 |Lamp={{{lamp|}}}
 |Kind={{{kind|}}}
 |Total={{{computed|0}}}
 |Included={{{include|}}}
}}</td></tr></includeonly>""",
    "Template:Bleaching runs": """<table><tr><th about="molecule:dye" title="the dye">dye</th>
<th about="loss" title="colour lost [%]">loss [%]</th></tr>{{{experiments|}}}</table>""",
    "Form:Bleaching runs": """{{{for template|Dye_bleaching|multiple}}}
{{{field|dye|property=Dye}}} {{{field|dye_conc|regexp=/^[0-9]{1,3}(M|mM)?$/}}}
{{{end template}}}""",
    "Property:Dye": "[[Has type::Page]]",
    "Property:Amount": "[[Has type::Quantity]] [[Corresponds to::1 M, Mol]] "
    "[[Corresponds to::1,000 mM]] <nowiki>[[Corresponds to::1 kg]]</nowiki>",
    "Property:Rate at": "[[Has type::Record]] [[Has fields::Rate; Context]]",
    "Property:Rate": "#REDIRECT [[Property:Bleaching rate]]",
    "Property:Bleaching rate": "[[has type::Quantity]] [[Corresponds to::60 1/h]] "
    "[[Corresponds to::1 1/min]] [[Display units::1/h]]",
    "Property:Loss": "[[Has type::Number]]",
    "Property:Lamp": "[[Property description::Contains the light source used in an experiment.@en]]"
    " [[Has type::String]] [[Allows value::LED]] [[Allows value::xenon]]",
    "Property:Kind": "[[Has type::Text]] [[Allows value::Kind 1]] [[Allows value::Kind 2]]",
    "Molecule:100007": "{{Molecule\n|abbrev=RhB\n|trivialname=rhodamine B\n}}",
}
TOPIC = "Dye_bleaching"


def folder_of(pages, folder=Path("wikischema")):
    for title, text in pages.items():
        namespace, name = title.split(":")
        (folder / namespace).mkdir(parents=True, exist_ok=True)
        (folder / namespace / f"{name.replace(' ', '_')}.wiki").write_text(text)
    return str(folder)


def derived(topic, wiki):
    return load_gold_set(topic, Path("data"), wiki=str(wiki))


def test_a_profile_comes_from_the_template_its_headings_and_the_properties():
    gold = derived("dye bleaching", folder_of(PAGES))

    profile = gold.profile
    assert {c.name: (c.kind, c.wiki_unit, c.wiki_accepts) for c in profile.columns} == {
        "dye": ("molecule", None, None),
        "dye conc": ("quantity", "mM", ("M", "Mol", "mM")),
        "rate__air": ("quantity", "1/min", ("1/h", "1/min")),
        "loss": ("quantity", "%", ()),
        "lamp": ("text", None, None),
        "kind": ("text", None, None),
    }
    lamp, kind = profile.by_name["lamp"], profile.by_name["kind"]
    assert (lamp.allowed, lamp.description) == (("LED", "xenon"), "light source")
    assert (kind.allowed, kind.placeholders) == ((), ("Kind 1", "Kind 2"))
    assert profile.by_name["rate__air"].wiki_property == "Rate at"
    assert (profile.topic, profile.form) == (TOPIC, "Bleaching_runs")
    assert profile.sanity.non_negative == ("dye conc", "rate__air")
    assert profile.sanity.percentage == ("loss",)
    assert [column.name for column in profile.spare_columns] == ["remark", "computed"]
    assert gold.warnings == ()
    assert any("writes dye_conc, which" in note for note in gold.resolved.notes)


def test_a_folder_an_export_and_the_live_wiki_give_the_same_profile_and_registry(mediawiki):
    for title, text in PAGES.items():
        mediawiki.save(title, text)
    sources = [folder_of(PAGES), mediawiki.export(PAGES, Path("export.xml")), mediawiki.url]

    from_folder, *others = (derived(TOPIC, source) for source in sources)

    for gold in others:
        assert (gold.profile, gold.synonyms) == (from_folder.profile, from_folder.synonyms)
    assert ["RhB", "rhodamine B", "Molecule:100007"] in from_folder.synonyms


def test_a_new_topic_needs_gold_files_and_no_code(cli):
    wiki = folder_of(PAGES)
    Path("data", TOPIC, "gold").mkdir(parents=True)
    gold = {"experiments": [{"dye": "Molecule:100007", "dye conc": "0.002 M", "rate__air": "2"}]}
    Path("data", TOPIC, "gold", "a.json").write_text(json.dumps(gold))
    Path("replies").mkdir()
    Path("replies/a.txt").write_text("```csv\ndye,dye conc,rate__air\nRhB,2,120 h-1\n```")

    score = cli("score", "--json", topic=TOPIC, data="data", wiki=wiki, extracted="replies").json

    assert (score["f1"], score["publications"][0]["true_positives"]) == (1, 3)


def test_profile_json_wins_and_topic_says_where_the_layers_disagree(cli):
    def show(**content):
        Path("data/Fading").mkdir(parents=True, exist_ok=True)
        Path("data/Fading/profile.json").write_text(
            json.dumps({"form": "Bleaching_runs"} | content)
        )
        return cli("topic", "--json", topic="Fading", data="data", wiki=folder_of(PAGES)).json

    shown = show(
        version=2,
        fields=["dye conc", "lamp", "colour"],
        expectedUnits={"dye conc": "µM"},
        columns={"lamp": {"allowed": ["LED", "sun"]}},
    )

    amount, lamp, _ = shown["columns"]
    assert (amount["unit"], amount["wiki_unit"], lamp["allowed"]) == ("µM", "mM", ["LED", "sun"])
    assert (amount["sources"]["unit"], amount["sources"]["wiki_unit"]) == ("profile.json", "wiki")
    warnings = "\n".join(shown["warnings"])
    for expected in ("lists colour", "lamp: the layers disagree", "dye conc: gold is in µM"):
        assert expected in warnings
    assert shown["version"] == "2"
    prints = [view["profile_fingerprint"] for view in (show(), show(version="new"), shown)]
    assert prints[0] == prints[1] != prints[2]


def test_what_the_wiki_stores_today_corrects_the_built_in_copy():
    row = "{{#subobject:|Host={{{host|}}}|Kd={{{kd|}}}|Ka={{{ka|}}}|Solvent={{{solvent|}}}}}"
    quantity = "[[Has type::Quantity]] [[Corresponds to::1 {}]]".format
    pages = {"Template:Host Guest interaction": row, "Property:Kd": quantity("nM")}

    gold = derived(HOST_GUEST.topic, folder_of(pages | {"Property:Ka": quantity("kJ")}))

    assert {c.name: (c.unit, c.wiki_unit) for c in gold.profile.columns} == {
        "host": (None, None),
        "ka": ("kJ", "kJ"),
        "kd": ("M", "nM"),
        "solvent": (None, None),
    }
    assert "kd: the layers disagree on the stored unit (wiki: nM; built-in: mM)" in str(
        gold.warnings
    )
    assert gold.profile.required_sections == HOST_GUEST.required_sections


def test_a_wiki_that_cannot_give_the_topic_says_so():
    wiki = folder_of(PAGES)
    assert "no row template" in derived(PHOTO.topic, wiki).warnings[0]
    with pytest.raises(InputError, match="Did you mean Dye_bleaching"):
        derived("Dye_bleeching", wiki)
    with pytest.raises(InputError, match="no such folder or file"):
        derived(PHOTO.topic, "absent")
    shutil.copy(Path(wiki, "Property", "Dye.wiki"), "page.xml")
    with pytest.raises(InputError, match="not valid XML"):
        derived(PHOTO.topic, "page.xml")


SOLVENTS = [f"solvent_{letter}__{side}" for side in ("WE", "CE") for letter in "ABC"]
REAL_TYPES = {
    PHOTO.topic: (
        40,
        ["catalyst", "PS", "e-D", "H-D", "solvent A", "solvent B", "solvent C"],
        {"cat conc": "µM", "PS conc": "mM", "e-D conc": "M", "additives conc": "M", "irr time": "h"}
        | {"Temperature": "°C", "intensity": "kW/m²", "feedstock volume": "mL", "λexc": "nm"}
        | {"Turnover_frequency__H2": "TOF/min", "Quantum_yield__CO": "%", "pH": None},
    ),
    "EC_conversion_of_CO2": (
        73,
        ["catalyst", *SOLVENTS],
        {"current density": "mA/cm²", "cathodic potential": "V", "electrolysis duration": "h"}
        | {"maximum_turnover_frequency__CO": "Hz", "limiting_turnover_number__CO": "Hz"},
    ),
    HOST_GUEST.topic: (
        17,
        ["host", "guest", "cofactor"],
        {"host conc": "µM", "guest conc": "µM", "cofactor conc": "µM", "ka": "mol^-1", "kd": "mM"}
        | {"deltaG": "kJ/mol", "temperature": "°C", "logka": None},
    ),
    "Cyclic_Voltammetry": (
        29,
        ["anl", "solv", "electrolyte", "int ref comp"],
        {"scan rate": "mV/s"},
    ),
    "Ultraviolett_Visuell": (27, ["anl", "solv", "additives"], {"additives conc": "mM"}),
    "Absorption_Emission_Spectroscopy": (
        13,
        ["absorber_emitter", "solvent"],
        {"intersection": "nm"},
    ),
}


@pytest.mark.parametrize("name", REAL_TYPES)
def test_the_six_real_types_derive(shared, name):
    stored, molecules, units = REAL_TYPES[name]

    layer = Schema.read(str(shared / "wikischema")).layer(name)

    assert len(layer.fields) == stored - len(["include", "details"])
    assert [n for n in layer.fields if layer.columns[n].get("kind") == "molecule"] == molecules
    assert {n: layer.columns[n].get("wiki_unit") for n in units} == units
    assert layer.settings["form"] == f"{name}_experiments"


@pytest.mark.parametrize("profile", [PHOTO, ELECTRO, HOST_GUEST], ids=lambda p: p.topic)
def test_the_built_in_topics_agree_with_the_real_wiki(shared, profile):
    gold = derived(profile.topic, shared / "wikischema")
    layer = Schema.read(str(shared / "wikischema")).layer(profile.topic, profile.form)

    assert gold.warnings == ()
    assert gold.profile.fingerprint == profile.fingerprint
    for column in profile.columns:
        is_molecule = layer.columns[column.name].get("kind") == "molecule"
        assert is_molecule == (column.kind == "molecule")
        if column.wiki_unit:
            assert gold.resolved.column_sources[column.name]["wiki_unit"] == "wiki"
