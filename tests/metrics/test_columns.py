"""Columns that answer each other, that allow several dimensions, or that hold free wording."""

import json
import random
from dataclasses import replace

import pytest

import chemprompt
from chemwiki.importing.reply import read_reply
from metrics.checks.wording import free_wording
from metrics.grounding.index import PaperIndex
from metrics.matching.cells import Rules
from metrics.matching.suggestions import differ_by_a_component
from metrics.scoring.report import build_report
from metrics.scoring.scorer import Answer, Scorer
from programs.rows import describe
from tests.builders import HOST_GUEST, LEXICON, prose, publication, score_rows
from tests.curator import Topic
from topics.cells import read_cell
from topics.names import Name
from topics.profile import Column, Profile

RELATED = Rules(HOST_GUEST, LEXICON, related=True)


def counts(gold, extracted):
    found = score_rows(gold, extracted, HOST_GUEST, related=True).counts
    return found.true_positives, found.gold, found.extracted


@pytest.mark.parametrize(
    ("gold", "extracted", "expected"),
    [
        ({"logka": "5.08"}, {"ka": "1.2e5"}, (1, 1, 1)),
        ({"ka": "1.2e5"}, {"logka": "5.08"}, (1, 1, 1)),
        ({"ka": "2e5"}, {"kd": "5 µM"}, (1, 1, 1)),
        ({"ka": ">1e6"}, {"kd": "<1 µM"}, (1, 1, 1)),
        ({"ka": ">1e6"}, {"kd": ">1 µM"}, (0, 1, 1)),
        ({"kd": "1-10 µM"}, {"logka": "5-6"}, (1, 1, 1)),
        ({"logka": "5"}, {"ka": "2e5"}, (0, 1, 1)),
        ({"logka": "5"}, {"ka": "5"}, (0, 1, 1)),
        ({"logka": "5"}, {"ka": "1e5 M-2"}, (0, 1, 1)),
        ({"logka": "5"}, {"ka": "-1e5", "kd": "0"}, (0, 1, 2)),
        ({"ka": "1e5"}, {"logka": "1e5"}, (0, 1, 1)),
        ({"logka": "5"}, {"ka": "1e5", "logka": "3"}, (1, 1, 2)),
        ({"logka": "5"}, {"ka": "1e5", "logka": "5"}, (1, 1, 2)),
        ({"logka": "5", "ka": "1e5"}, {"kd": "10 µM"}, (1, 2, 1)),
    ],
)
def test_a_constant_answers_one_gold_cell_in_any_of_its_forms(gold, extracted, expected):
    assert counts([gold], [extracted]) == expected


def test_related_columns_never_lose_a_match_or_reward_a_gap():
    rng = random.Random(0)
    forms = {"ka": "1e{}", "kd": "1e-{}", "logka": "{}"}

    def table():
        names = (rng.sample(sorted(forms), rng.randint(1, 3)) for _ in range(rng.randint(1, 3)))
        return [{n: forms[n].format(rng.randint(3, 5)) for n in row} for row in names]

    for _ in range(60):
        gold, extracted = table(), table()
        plain, related = score_rows(gold, extracted, HOST_GUEST).counts, counts(gold, extracted)
        assert related[0] >= plain.true_positives and related[1:] == (plain.gold, plain.extracted)
        assert related == counts(gold[::-1], extracted[::-1])
        extracted[0].popitem()
        assert counts(gold, extracted)[0] <= related[0]


def replied(header, cells, rules):
    reply = f"{prose(HOST_GUEST)}== Investigation ==\n```csv\nhost,{header}\nCB7,{cells}\n```"
    gold = publication([{"host": "CB7", "ka": "1e5"}])
    return Scorer(rules)(gold, Answer(read_reply(reply, HOST_GUEST)))


def test_the_report_has_both_figures_and_the_setting_decides_which_counts():
    plain = replace(RELATED, related=False)
    off, on = (build_report([replied("kd", "0.01", r)], Scorer(r)) for r in (plain, RELATED))

    assert (off.f1, off.f1_related, off.f1_by_column, off.score) == (0.5, 1, None, 0.5)
    assert (on.f1, on.f1_related, on.f1_by_column, on.score) == (1, None, 0.5, 1)


def test_a_related_value_that_the_wiki_loses_is_lost():
    score = replied("logka", "ca. 5", RELATED)

    assert score.counts.f1 == 1 and score.stored_f1 < 1
    assert [c.column for c in score.as_stored.cells if c.verdict.error] == ["ka"]


LOADING = Column(name="loading", kind="quantity", unit="µg/mL", other_units=("µM", "mol%"))


@pytest.mark.parametrize(
    ("gold", "extracted", "f1", "units"),
    [
        ("5 µM", "0.005 mM", 1, 1),
        ("2 mol%", "2 mol %", 1, 1),
        ("5 µM", "5", 0, 1),
        ("5 µM", "5 h", 0, 0),
        ("350", "0.35 mg Fe/mL", 1, 1),
        ("350", "0.35 mg Fe mL-1", 1, 1),
        ("10", "0.01 mg×mL−1", 1, 1),
        ("2500", "5 mg in 2 mL", 1, 1),
        ("5 µM", "5 µM in 2 mL", 1, 1),
        ("5", "5 mg L-1", 1, 1),
    ],
)
def test_a_column_may_allow_several_dimensions(gold, extracted, f1, units):
    profile = Profile(topic="T", columns=(LOADING,))
    score = score_rows([{"loading": gold}], [{"loading": extracted}], profile)
    assert (score.counts.f1, score.share("unit_correctness")) == (f1, units)


@pytest.mark.parametrize("rate", ["0.002 mMS-1", "2e-6 MS−1", "2 µM/S", "2 µM S^-1"])
def test_a_capital_s_under_a_molarity_is_a_second(rate):
    value = read_cell(rate, Column(name="vmax", kind="quantity", unit="µM/s")).value
    assert (value.low, value.dimension) == (pytest.approx(2), None)


def test_a_unit_in_capitals_is_not_taken_for_megamolar():
    assert isinstance(read_cell("0.5 MM", HOST_GUEST.by_name["kd"]).value, Name)


def test_another_dimension_is_asked_for_and_found_in_the_paper():
    index = PaperIndex(["It was stirred. The catalyst (0.005 mM) was added."], LEXICON)

    assert index.find(read_cell("5 µM", LOADING), LOADING) == [1]
    assert "µg/mL, or with its unit where the paper gives it in µM or mol%" in describe(LOADING)


@pytest.mark.parametrize("column", [{"other_units": ["µM"]}, {"unit": "M", "other_units": ["xyz"]}])
def test_other_units_must_be_known_and_need_a_first_one(tmp_path, cli, column):
    topic = Topic(tmp_path / "data", cli)
    topic.write("profile.json", {"fields": ["loading"], "columns": {"loading": column}})
    refused = cli("topic", topic.name, data=topic.data)
    assert refused.status == 2 and "other_units" in refused.err


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("TMB", "TMB + H2O2", True),
        ("H2O2+TMB", "TMB", True),
        ("MeCN/water", "acetonitrile", True),
        ("Ni-YSZ", "YSZ", True),
        ("TMB", "TMB (H2O2)", True),
        ("DCM", "DCM (CH2Cl2)", False),
        ("ceria", "ceria (CeO2)", False),
        ("H2", "H2 containing 30 ppm H2S", True),
        ("A1, B2 and C3", "C3/A1", True),
        ("TMB + H2O2", "TMB/H2O2", False),
        ("MeCN/acetonitrile", "MeCN", False),
        ("(+)-camphor", "camphor", False),
        ("[Ru(bpy)3]2+", "Ru(bpy)3", False),
        ("2,6-lutidine", "lutidine", False),
    ],
)
def test_a_name_with_a_further_component_is_no_alias(a, b, expected):
    assert differ_by_a_component(a, b, LEXICON) == expected


def test_the_report_suggests_no_alias_between_different_things():
    profile = Profile(topic="T", columns=(Column(name="a"), Column(name="b", kind="molecule")))
    gold = [
        {"a": "TMB + H2O2", "b": "FeTPP"},
        {"a": "oxidase", "b": "Au"},
        {"a": "peroxidase", "b": "Pt"},
    ]
    score = score_rows(
        gold, [{"a": "TMB", "b": "FeTPPCl"}, gold[1] | {"a": "peroxidase"}, gold[2]], profile
    )
    report = build_report([score], Scorer(Rules(profile, LEXICON)))
    assert [each.gold for each in report.alias_suggestions] == ["FeTPP"]


@pytest.mark.parametrize(
    ("wording", "attributes", "is_named"),
    [
        ("slow exchange seen in run {}", {}, True),
        ("titration of kind {} was done twice in water at ambient pressure", {}, True),
        ("slow exchange seen in run {}", {"scored": False}, False),
        ("slow exchange", {}, False),
        ("Titration of kind {}", {}, False),
    ],
)
def test_a_column_in_the_curators_own_words_is_pointed_out(tmp_path, wording, attributes, is_named):
    publications = []
    for n in range(3):
        paper = tmp_path / f"{n}.txt"
        paper.write_text(f"A titration of kind {n} was done twice in water at ambient pressure.")
        publications.append(publication([{"remark": wording.format(n)}], f"p{n}", paper=paper))
    rules = Rules(Profile(topic="T", columns=(Column(name="remark", **attributes),)))

    found = [(each.column, each.cells) for each in free_wording(publications, rules)]

    assert found == ([("remark", 3)] if is_named else [])


def test_doctor_names_free_wording_and_score_takes_related(tmp_path, cli):
    topic = Topic(tmp_path / "data", cli)
    columns = {"Ka": {"unit": "M-1"}}
    topic.write("profile.json", {"fields": ["Ka", "log Ka", "remark"], "columns": columns})
    (saved := tmp_path / "saved").mkdir()
    for name in "abc":
        topic.add(name, [{"log Ka": "3", "remark": f"see lab book {name}"}], "Ka was 1000 M-1.")
        (saved / f"{name}.json").write_text(json.dumps({"experiments": [{"Ka": "1000"}]}))
    keys = {"topic": topic.name, "data": topic.data}

    doctor = cli("doctor", "--json", model="packets/none", **keys).json
    assert any("3 of the 3 gold cells of remark" in f["message"] for f in doctor["findings"])
    assert chemprompt.score(extracted=saved, related=True, **keys).precision == 1
