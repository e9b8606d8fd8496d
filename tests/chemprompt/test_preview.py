"""What `preview`, `score` and `doctor` tell a curator about the wiki's import."""

import json
from pathlib import Path

import pytest

import chemprompt
from tests.builders import HOST_GUEST, PHOTO
from tests.chemwiki.test_schema import PAGES, TOPIC, folder_of

REGISTRY = "id,name,synonyms\n1,methanol,MeOH\n2,ethanol,EtOH|alcohol\n"


def gold_set(name, rows, **more):
    folder = Path("datasets", name)
    (folder / "gold").mkdir(parents=True)
    (folder / "molecules.csv").write_text(REGISTRY)
    (folder / "gold" / "a.json").write_text(json.dumps({"experiments": rows} | more))


def reply(table):
    Path("replies").mkdir(exist_ok=True)
    Path("replies/a.txt").write_text(f"```csv\n{table}\n```", encoding="utf-8")
    return "replies/a.txt"


def words(finished):
    return " ".join(finished.out.split())


def test_preview_gives_the_saved_rows_the_stored_values_and_each_loss(cli):
    gold_set(PHOTO.topic, [])
    file = reply("solvent A,solvent B,cat conc,irr time,yield\nEtOH,ethanol,5 mM,30 min,3")

    result = chemprompt.preview(PHOTO.topic, file)

    [table] = result.tables
    assert (result.imported, table.template) == (True, PHOTO.topic)
    assert table.rows[0]["irr time"] == "30 min"
    assert table.stored == [
        {"solvent A": "Molecule:2", "solvent B": "Molecule:1", "cat conc": 5000}
    ]
    assert {cell.column: cell.cause for cell in result.lost} == {
        "solvent B": "molecule lookup",
        "irr time": "undeclared unit",
        "yield": "unknown column",
    }
    screen = words(cli("preview", PHOTO.topic, reply=file))
    assert '"30 min" (row 1): the wiki takes only the units h, s in this column.' in screen


def test_preview_of_an_import_that_ends(cli):
    file = reply("host,ka\nWP6,12000\nWP5,not reported")

    result = cli("preview", "--json", topic=HOST_GUEST.topic, reply=file).json

    assert (result["imported"], result["tables"]) == (False, [])
    assert [(cell["row"], cell["cell"]) for cell in result["lost"]] == [(1, "not reported")]
    assert "molecule search is left out" in result["warnings"][0]
    assert "Nothing of the paper is saved" in words(cli("preview", HOST_GUEST.topic, reply=file))


def test_preview_shows_stored_units_and_a_headers_unit_that_differs(cli):
    header = "host,kd [M],temperature [K],host conc [M],guest conc [uM],deltaG [kJ mol-1],ka [M-1]"
    file = reply(f"{header}\nCB7,3.7e-7,298,0.001,5,-20,1000")

    result = chemprompt.preview(HOST_GUEST.topic, file)

    named = [problem.partition(":")[0] for problem in result.problems]
    assert named == ["inv0, kd", "inv0, temperature", "inv0, host conc"]
    screen = words(cli("preview", HOST_GUEST.topic, reply=file))
    assert "kd = 3.7e-07 mM, temperature = 298 °C, host conc = 0.001 µM" in screen
    assert 'discards the header\'s "K", and takes the numbers as °C' in screen


def test_scoring_with_a_wiki_that_has_no_molecules_says_so_once(cli):
    gold_set(PHOTO.topic, [{"irr time": "1"}])
    reply("irr time\n1")
    wiki = folder_of({title: text for title, text in PAGES.items() if "Molecule:" not in title})

    def warned(**keys):
        runs = (
            cli("score", PHOTO.topic, extracted="replies", **keys),
            cli("doctor", PHOTO.topic, **keys),
        )
        return [" ".join((run.out + run.err).split()).count("No Molecule page") for run in runs]

    assert warned(wiki=wiki) == [0, 0]
    Path("datasets", PHOTO.topic, "molecules.csv").unlink()
    assert (warned(), warned(wiki=wiki)) == ([0, 0], [1, 1])


def test_preview_needs_a_schema():
    with pytest.raises(chemprompt.InputError, match="not known how a wiki stores"):
        chemprompt.preview("Demo_host_guest", reply("ka\n1"))


def test_score_has_stored_f1_with_the_lost_cells_and_the_wikis_faults(cli):
    gold_set(PHOTO.topic, [{"catalyst": "Fe-1", "irr time": "0.5", "feedstock gas": "CO"}])
    reply("catalyst,irr time,feedstock gas\nFe-1,30 min,CO")

    report = cli("score", "--json", topic=PHOTO.topic, extracted="replies").json

    assert (report["f1"], report["stored_f1"]) == (1, pytest.approx(2 / 3))
    assert [(m["got"], m["error"]) for m in report["publications"][0]["misses"]] == [
        ("30 min", "lost cell")
    ]
    assert [(f["column"], f["cells"]) for f in report["wiki_faults"]] == [("feedstock gas", 1)]


def findings(cli, **settings):
    found = cli("doctor", "--json", **settings).json["findings"]
    return "\n".join(f"{f['message']} {f['fix']}" for f in found if f["check"] == "wiki")


def test_doctor_prices_the_wikis_faults_on_the_gold(cli):
    rows = [{"guest": "ethanol", "ka": ">1e9", "technique": "ITC", "kd": "1e-9"}]
    gold_set(HOST_GUEST.topic, rows)

    said = findings(cli, topic=HOST_GUEST.topic)

    for expected in (
        "ends a paper's whole import, with no message. Not a plain number: 1 of the 4 gold cells",
        "Small values of kd are stored, but shown as 0",
        "Technique 2, so no real value is stored. Lost: 1 of the 4 gold cells (25.0%), in 1 paper",
        'turns "ethanol" into Molecule:1 (methanol)',
        "Remove `Imported from` from the property of temperature",
    ):
        assert expected in said


def test_doctor_names_the_categories_that_never_get_the_prompt(cli):
    gold_set(TOPIC, [{"lamp": "sun"}], topic="Slow bleaching")
    wiki = folder_of(PAGES | {"Category:Fast bleaching": "[[Category:Dye bleaching]]"})

    said = findings(cli, topic=TOPIC, wiki=wiki)

    assert "Papers in Fast bleaching, Slow bleaching never get MediaWiki:Prompt import Dye" in said
    assert "Add these values to `Allows value` on Property:Lamp" in said


@pytest.mark.parametrize("si", [False, True])
def test_a_run_warns_of_supplements_that_it_does_not_send(cli, study, si):
    gold = json.loads(study.gold(0).read_text())
    (study.folder / "texts" / "si.txt").write_text("More.")
    study.gold(0).write_text(json.dumps(gold | {"si": ["texts/si.txt"]}))

    warnings = cli("run", "--json", **study.settings(plan=True, si=si)).json["warnings"]

    assert any("wiki sends" in warning for warning in warnings) == (not si)
