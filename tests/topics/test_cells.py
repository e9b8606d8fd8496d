"""The cell rules, by kind of input."""

import json

import pytest

from metrics.matching.cells import Rules, judge
from tests.builders import ELECTRO, HOST_GUEST, LEXICON, PHOTO
from topics.cells import as_reply, read_cell
from topics.profile import Column, Profile
from topics.resolve import resolve, topic_layers
from topics.values import Tolerance

COLUMNS = PHOTO.by_name | HOST_GUEST.by_name | ELECTRO.by_name
COLUMNS |= {
    "resistance": Column(name="resistance", kind="quantity", unit="Ω cm2"),
    "rate": Column(name="rate", kind="quantity", unit="µmol/(g h)"),
    "signal": Column(name="signal", kind="quantity", unit="a.u."),
    "strict": Column(name="strict", kind="number", tolerance=Tolerance(relative=0.01)),
}
RULES = Rules(Profile(topic="t", columns=tuple(COLUMNS.values())), LEXICON)
TON, TOF = "Turnover_number__H2", "Turnover_frequency__H2"


def outcome(name, gold, extracted, origin="saved"):
    column = COLUMNS[name]
    return judge(
        read_cell(gold, column), read_cell(extracted, column, origin), column, RULES
    ).outcome


SAME = {
    (TON, "3400"): [
        *("3,400", "3 400", "3\u202f400", "3'400", "3.400,0", "3.4e3", "3.4E+03", "3.4 x 10^3"),
        *("3.4*10**3", "3,4·10³", "3.4 × 10<sup>3</sup>", r"$3.4 \times 10^{3}$", "3.4 × 103"),
        *("(3.4 ± 0.2) × 10³", "3.4(2)e3", "3400 +/- 50", "ca. 3400", "≈3400", "about 3400"),
        *("**3400**", "'''3400'''", "3400 (after 2 h)", "3400 after 24 h", "3400[a]", "3400 TON"),
        *("3400&nbsp;±&nbsp;7", "3700", "+3400", "3400.", "3.4 × 10³ ± 0.1 × 10³"),
    ],
    (TON, "90"): ["100", "81"],
    ("cat conc", "20"): [
        *("20 µM", "20μM", "20 uM", "0.02 mM", "2e-5 M", "2 × 10⁻⁵ mol/L", "2×10–5 mol dm-3"),
        *(
            "20 µmol L−1",
            "20 micromolar",
            "20000 nM",
            "20 µM in DMF",
            "20 µM ± 2 µM",
            "20 nmol/mL",
            "0.02 (mM)",
            "20 [d]",
            "20*",
        ),
    ],
    ("cat conc", "100"): ["10-4 M", "10^-4 M", "10^(-4) M", "0,1 mM", "0,100 mM"],
    ("cat conc", "10-50"): ["10–50 µM", "0.01 to 0.05 mM", "10 µM - 0.05 mM", "1-5 × 10^-5 M"],
    ("ka", "8200"): ["8.2 mM⁻¹", "8200 L mol-1", "8200 dm3/mol", "8200 1/M", "8200 mol^-1"],
    ("deltaG", "-21"): ["–21", "− 21 kJ·mol⁻¹", "-5.0 kcal mol–1", "-21000 J/mol"],
    ("Temperature", "40"): [
        "40 C",
        "40ºC",
        "40 ° C",
        "313 K",
        "104 °F",
        "42",
        "40 degrees Celsius",
    ],
    ("Temperature", "22"): ["RT", "r.t.", "ambient", "Room temp."],
    ("temperature", "rt"): ["298", "room temperature", "20-25 °C"],
    ("λexc", "400-700"): ["400 to 700 nm", "between 400 and 700 nm", "0.4–0.7 µm", "405-695"],
    ("λexc", ">400"): ["λ > 400 nm", "≥ 400", "above 400 nm", "&gt;400", ">400 nm (Xe lamp)"],
    ("irr time", "48"): ["2 days", "2 d", "48 hrs", "2880 min", "48h", "48 Hours"],
    (TOF, "2"): ["120 h⁻¹", "120/h", "120 per hour", "2 TOF/min", "0.033 Hz", "120 h -1"],
    ("intensity", "1"): ["1 sun", "100 mWcm-2", "1000 W/m²"],
    ("cathodic potential", "-1.2 to -0.8"): [
        "−1.2 – −0.8 V vs. RHE",
        "-800 to -1200 mV",
        "-1.2--0.8",
    ],
    ("faradaic_efficiency__CO", "92"): ["92%", "92 ± 3 %", "92 percent"],
    ("resistance", "0.15"): ["150 mΩ·cm²", "0.15 ohm cm2", "0.15 Ωcm2"],
    ("rate", "500"): ["0.5 mmol g-1 h-1", "500 µmol/g/h"],
    ("signal", "7"): ["7 a.u."],
    ("solvent-ratio", "3:1"): ["75/25", "3 : 1 (v/v)", "1.5:0.5", "75%:25%", "3 to 1"],
    ("catalyst", "[Ru(bpy)3]2+"): [
        "[Ru(bpy)₃]²⁺",
        "Ru(bpy)3 2+",
        "［Ru(bpy)<sub>3</sub>］<sup>2+</sup>",
    ],
    ("guest", "1,6-hexanediamine"): ["1 6-Hexanediamine", "1,6–hexanediamine"],
    ("host", "γ-CD"): ["gamma-cyclodextrin", "γ‐Cyclodextrin", "γCD"],
    ("e-D", "TEOA"): ["triethanolamine", "teoa"],
    ("feedstock gas", "CO2"): ["co2", "carbon dioxide"],
    ("feedstock gas", "none"): ["None"],
    ("ka", "1.2e5"): [
        *("120 (×1000)", "120 (x 1,000 M-1)", "1.2 (105 M-1)"),
        *("1.2 (±0.1) × 10^5 M-1", "1.20 (3) × 10^5", "1.2 (5%) E05", "10^5.08", "Ka = 1.2e5 M-1"),
        *("(1.2 × 10^5) M-1", "1.2e5 (mol/L)^-1", "$120{,}000$", "120000ᵃ"),
    ],
    ("deltaG", "-52"): ["-12.4 (±0.1) kcal/mol", "-(52 ± 1)"],
    ("cat conc", "1e-4"): ["10−10 M", "0.1[a] nM", "0.1 nM, 1 equiv", "0.1 nanomol/L"],
    ("cathodic potential", "-0.8"): ["−0.8 V<sub>RHE</sub>", "-800 mV_RHE"],
    ("pH", "7"): ["pH 7", "pH = 7.0"],
    ("irr time", "1.5"): ["1 h 30 min", "90 (±5) min"],
    ("Temperature", "25"): ["at room temperature", "RT, 25 °C"],
    ("λexc", "410-700"): ["410 < λ < 700 nm", "410--700 nm"],
    ("λexc", ">420"): ["420 nm and above", "at least 420"],
    ("λexc", "450"): ["450-nm LED"],
    (TOF, "1.8"): ["108 turnovers per hour"],
    (TON, "1200"): ["TON = 1200", "1200; 24 h", "1200 ± 5%"],
    ("solvent-ratio", "4:1"): [
        "(4:1)",
        "approx. 4:1",
        "4:1v/v",
        "4:1.",
        "80 % : 20 %",
        "v/v = 4:1",
    ],
    ("solvent-ratio", "1000:1"): ["1,000:1"],
    ("host", "CB7"): ["cucurbit[7]uril (CB7)"],
    ("additives", "CoCl2·6H2O"): ["CoCl2.6H2O", "CoCl2·6H2O (aq)"],
    ("solvent A", "t-BuOH"): ["*tert*-butanol"],
}
DIFFERENT = {
    (TON, "2"): [
        "CO2",
        "2-propanol",
        "2 furlongs",
        "2 h",
        "2 and 3",
        "2/3",
        "-2",
        ">2",
        "2-3",
        "2.3",
    ],
    (TON, "0"): ["0.001"],
    ("strict", "100"): ["102"],
    ("cat conc", "20"): [
        "20 mM",
        "20 µm",
        "20 µmol",
        "20 mg/mL",
        "20 wt%",
        "20 [mM]",
        "20*3",
        "20 (×10^3)",
        "20 µM, 40 µM",
    ],
    ("Temperature", "25"): ["25 K", "28", "298", "25 mM"],
    ("Temperature", "rt"): ["0", "35", ">20"],
    ("λexc", "450"): ["465", "450 nM", "450 W Xe lamp", "<450", "450 nm and 520 nm"],
    ("faradaic_efficiency__CO", "5"): ["5 mol%", "0.05"],
    ("logka", "6.0"): ["6.2"],
    ("solvent-ratio", "9:1"): ["1:9", "7:1", "9:1:1", "9", "9:0"],
    ("catalyst", "Co"): ["CO", "carbon monoxide"],
    ("guest", "(-)-camphor"): ["(+)-camphor", "camphor"],
    ("guest", "1,2-dichloroethane"): ["1,1-dichloroethane"],
    ("e-D", "TEA"): ["TEOA", "TEA (TEOA)"],
    ("ka", "1.2"): ["1.2(±0.1)×10³"],
    ("cat conc", "50"): ["50 (±2) mM", "50[a] mM", "50 µM or more"],
    (TON, "1200"): ["1200%"],
    (TOF, "108"): ["108 turnovers/h"],
    ("solvent-ratio", "1:1"): ["1:1,000", "1:1 or 2:1"],
}


def cases(table):
    return [(*key, other) for key, others in table.items() for other in others]


@pytest.mark.parametrize(("column", "a", "b"), cases(SAME))
def test_these_match_either_way_round(column, a, b):
    assert outcome(column, a, b) == outcome(column, b, a) == "match"


@pytest.mark.parametrize(("column", "a", "b"), cases(DIFFERENT))
def test_these_differ_either_way_round(column, a, b):
    assert outcome(column, a, b) == outcome(column, b, a) == "mismatch"


@pytest.mark.parametrize(
    "text",
    [
        "",
        " ",
        "—",
        "--",
        "N/A",
        "n.d.",
        "NA",
        "None",
        "Not specified in the text",
        "(unknown)",
        "not observed",
        "not_reported",
        "#N/A",
        "N/A (not given)",
        "not reported in Table 1",
        "n.d.[a]",
        "–[a]",
        "*n/a*",
        "undetermined",
        "None added",
    ],
)
def test_words_for_empty(text):
    assert outcome(TON, "", text) == "ignored"
    assert outcome("additives", "KCl", text) == "missing"


@pytest.mark.parametrize(
    ("column", "text"),
    [
        (TON, "0"),
        ("additives", "Na"),
        ("additives", "[emim]"),
        ("additives", "NO"),
        (TON, "(5)"),
        ("feedstock gas", "none"),
    ],
)
def test_values_that_look_empty(column, text):
    assert outcome(column, "", text) == "spurious"


@pytest.mark.parametrize(
    ("column", "gold", "written"),
    [("host conc", "5e-5", "50"), ("kd", "2e-6", "0.002"), ("temperature", "298.15", "25")],
)
def test_a_bare_number_in_a_reply_is_in_the_wikis_unit(column, gold, written):
    assert as_reply(gold, COLUMNS[column]) == written
    assert outcome(column, gold, written, "reply") == "match"
    assert outcome(column, gold, gold, "reply") == "mismatch"


def test_the_conformance_cases(shared):
    profile = resolve("c", topic_layers("c", shared / "conformance")).profile
    lines = (shared / "conformance" / "cells.jsonl").read_text().splitlines()
    wrong = []
    for case in map(json.loads, lines):
        column = profile.by_name[case["column"]]
        cells = read_cell(case["gold"], column), read_cell(case["extracted"], column)
        if judge(*cells, column, Rules(profile, LEXICON)).outcome != case["expect"]:
            wrong.append(case)

    assert len(lines) >= 108
    assert wrong == []
