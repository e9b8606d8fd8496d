"""Stored F1: what counts once the wiki has imported a reply."""

import pytest

from chemwiki.importing.importer import Importer
from chemwiki.importing.reply import read_reply
from goldsets.registry import name_groups
from metrics.matching.cells import ErrorClass, Rules
from metrics.matching.headroom import headrooms
from metrics.scoring.feedback import feedback
from metrics.scoring.scorer import Answer, Scorer
from metrics.scoring.summary import summarize
from optimizers.strategies.factorial.diagnosis import Diagnosis
from optimizers.strategies.factorial.effects import Pair
from optimizers.strategies.factorial.rules import RuleMiner
from tests.builders import HOST_GUEST, MOLECULES, PHOTO, prose, publication, score_rows
from topics.names import Lexicon, builtin_synonyms
from topics.profile import Column, Profile

LEXICON = Lexicon(name_groups(MOLECULES, builtin_synonyms()))
BINDING = [{"host": "WP6", "guest": "G1", "ka": "12000"}]


def score(gold, table, profile=PHOTO):
    rules = Rules(profile, LEXICON, importer=Importer(profile, molecules=MOLECULES))
    reply = read_reply(f"{prose(profile)}```csv\n{table}\n```", profile)
    return Scorer(rules)(publication(gold), Answer(reply))


@pytest.mark.parametrize(
    ("column", "gold", "cell", "f1", "stored_f1"),
    [
        ("irr time", "0.5", "0.5", 1, 1),
        ("irr time", "0.5", "1800 s", 1, 1),
        ("irr time", "0.5", "30 min", 1, 2 / 3),
        ("irr time", "", "30 min", 2 / 3, 1),
        ("irr time", "", "not reported", 1, 1),
        ("PS", "", "-", 1, 2 / 3),
        ("PS", "β-dye[2]", "β-dye[2]", 1, 1),
        ("PS", "Ir-2", "Ir-2|solid", 1 / 2, 1),
        ("PS", "Ir(L)", "Ir{L}", 1, 2 / 3),
        ("solvent A", "Molecule:10", "EtOH", 1, 1),
        ("solvent A", "Molecule:10", "ethanol", 1, 1 / 2),
        ("feedstock gas", "argon", "Ar", 1, 2 / 3),
        ("Temperature", "rt", "rt", 1, 2 / 3),
        # The wiki's own faults
        ("feedstock gas", "CO", "CO", 1, 1),
        ("feedstock gas", "CO", "", 2 / 3, 1),
        ("feedstock gas", "helium", "argon", 1 / 2, 1),
        ("irr time", "4-6", "4-6", 1, 1),
    ],
)
def test_one_cell_beside_a_right_one(column, gold, cell, f1, stored_f1):
    scored = score([{"catalyst": "Fe-1", column: gold}], f"catalyst,{column}\nFe-1,{cell}")

    assert (scored.counts.f1, scored.stored_f1) == pytest.approx((f1, stored_f1))
    assert scored.score == pytest.approx(scored.form * stored_f1)


def test_a_solvent_is_lost_in_whichever_order_the_mixture_is_written():
    gold = [{"solvent A": "DMF", "solvent B": "ethanol", "solvent-ratio": "4:1"}]

    scored = score(gold, "solvent A,solvent B,solvent-ratio\nethanol,DMF,1:4")

    [lost] = [cell for cell in scored.as_stored.cells if cell.verdict.error]
    assert (lost.column, lost.got, scored.counts.f1) == ("solvent B", "ethanol", 1)
    assert "turns it into Molecule:9 (methanol)" in feedback(scored)


def test_a_table_of_another_type_and_a_row_of_dashes():
    gold = [{"catalyst": "Fe-1"}]

    elsewhere = score(gold, "catalyst,current density\nFe-1,2")

    assert (elsewhere.counts.f1, elsewhere.stored_f1) == (1, 0)
    assert "EC_conversion_of_CO2" in feedback(elsewhere)
    assert score(gold, "catalyst,PS\nFe-1,\n\n-,-").stored_f1 == 1 / 2


def test_an_ended_import_scores_nothing_and_is_put_down_to_its_cause():
    ended = score(BINDING, "host,guest,ka,kd\nWP6,G1,12000,not reported", HOST_GUEST)
    sound = score(BINDING, "host,guest,ka,kd\nWP6,G1,12000,", HOST_GUEST)

    assert (ended.counts.f1, ended.stored_f1, ended.score, ended.share("storable")) == (1, 0, 0, 0)
    assert feedback(ended).count('because of "not reported" in kd') == 1
    assert {(h.error, h.column, h.gain) for h in headrooms(ended.as_stored.cells)} == {
        (ErrorClass.ENDED_IMPORT, None, 1),
        (ErrorClass.ENDED_IMPORT, "kd", 1),
    }
    summary = summarize([ended, sound])
    assert (summary.f1, summary.stored_f1, summary.ended_imports) == (1, pytest.approx(2 / 3), 1)
    assert Pair.of({}, ended, sound).difference == pytest.approx(1)
    assert score([], "host,kd\n,n/a", HOST_GUEST).score == 0


def test_rules_are_mined_from_an_ending_and_from_lost_cells():
    def mined(scored, profile):
        return [
            e.text for e in RuleMiner(Diagnosis([scored], set()), [scored.publication], profile)
        ]

    [ending] = mined(score(BINDING, "host,guest,ka\nWP6,G1,1.2 × 10^4", HOST_GUEST), HOST_GUEST)
    [loss] = mined(score([{"irr time": "0.5"}], "irr time\n30 min"), PHOTO)

    assert ending.startswith("A cell of ka, kd, deltaG holds one plain number")
    assert loss.startswith("Write irr time as one plain number in h")


def test_a_placeholder_list_is_listed_and_counts_on_neither_side():
    scored = score([BINDING[0] | {"technique": "ITC"}], "host,technique\nWP6,ITC", HOST_GUEST)

    assert (scored.as_stored.counts.gold, scored.as_stored.counts.extracted) == (3, 1)
    assert [fault.column for fault in scored.stored.faults] == ["technique"]


def test_without_a_schema_there_is_none_and_a_saved_table_passes_no_import():
    profile = Profile(topic="T", columns=(Column(name="ka", kind="number"),))
    rows = [{"irr time": "30 min"}]

    assert score([{"ka": "5"}], "ka\n~5", profile).stored_f1 is None
    assert score_rows(rows, rows).stored_f1 == 1
