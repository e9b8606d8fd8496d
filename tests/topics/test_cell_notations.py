"""Notations that papers, PDF text and models add to a value, each with its near misses."""

import pytest

from metrics.matching.cells import judge
from metrics.matching.grid import matches
from tests.topics.test_cells import COLUMNS as BUILT_IN
from tests.topics.test_cells import RULES, TOF, TON
from topics.cells import read_cell
from topics.profile import Column

COLUMNS = BUILT_IN | {
    "hardness": Column(name="hardness", kind="quantity", unit="HV"),
    "vmax": Column(name="vmax", kind="quantity", unit="µM/s"),
}
E = "cathodic potential"

# For each kind: a column, a cell, the cells that match it, and those that must not.
NOTATIONS = {
    "a power of ten before the unit": [
        (
            "ka",
            "62000",
            ["6.2 10^4 M-1", "6.2 (10⁴ M⁻¹)", "6.2 [×10^4 L/mol]", "6.2 (10^4) M-1", "6.2 (x 104)"],
            ["6.2 (10^3 M-1)", "6.2 (10^4 M)"],
        ),
        ("ka", "62000", ["6.2 ± 0.3 (10^4 M-1)", "(6.2 ± 0.3) 10^4 M-1", "6.2.10^4"], []),
        ("ka", "62000", ["6.2 (10 4 M-1)", "6.2 (1e4 M-1)", "6.2 (in 10^4 M-1)"], []),
        ("ka", "6.2", [], ["6.2 (10^4 M-1)", "6.2 10^4", "6.2 M-1 x 10^4", "6.2 M-1 (10^4)"]),
        ("ka", "620", ["620 M-1 (10^-3 M host)", "620 (10^-3 M host)"], []),
        ("cat conc", "70", ["7 10−5 M", "7 (10−5 mol/L)", "7 10 −5 M"], ["7 10−6 M"]),
        ("cat conc", "20-70", ["2-7 (10^-5 M)", "2 10^-5 to 7 10^-5 M"], ["2-7 (10^-4 M)"]),
        (TON, "310", ["3.1 (10^2)", "310 (10^-3 M)", "310 (10-12 h)"], ["310 (10^2)"]),
    ],
    "footnote marks": [
        (
            TON,
            "640",
            [*(f"640^{m}" for m in ("[c]", "a,b", "[a,b]", "[a],[b]", "(d)", "a)", "3", "7,9-11"))],
            ["640^-2", "64^[0]", "6.4^2"],
        ),
        (TON, "640", ["640§", "640ᵍ", "640 ^[12]", "640^a ± 5", "6.4 × 10^2^3", "6.4×10^2a"], []),
        (TON, "100", ["10^2", "10^2^[a]", "100^2"], ["10^[a]"]),
        (TON, "4.1", [], ["4.10^3"]),
        ("cat conc", "30", ["30 µM^[b]", "0.03^b mM", "30 µM^2"], ["30^[b] mM", "30 µM^-2"]),
        ("λexc", "450", ["450 nm^17", "450^a,1", "450^a,*"], ["450 nm^2"]),
        ("Temperature", "60", ["60 ^oC", "60 °C^e"], []),
        ("solvent-ratio", "5:1", ["5:1^[a]"], ["1:5^[a]"]),
        ("solvent A", "MeCN", ["MeCN^b", "acetonitrile^[a,c]", "MeCN†", "MeCN [a]"], ["MeOH^b"]),
        ("host", "CB[8]", ["CB[8]^[b]"], ["CB[7]^[b]", "CB^[b]"]),
        ("catalyst", "Cu", ["Cu^a"], ["Cu^i", "Cu^II", "Cu^2+", "Cu^n+"]),
        ("catalyst", "CpRu", [], ["Cp*Ru"]),
        ("guest", "benzo[a]pyrene", [], ["benzo[e]pyrene"]),
    ],
    "spaced exponents": [
        ("cat conc", "10", ["10 −5 M", "10− 5 M", "10 − 5 M", "10 ^ -5 mol L− 1"], ["10 −4 M"]),
        ("cat conc", "10-15", ["10 - 15 µM", "10 -15"], []),
        ("cat conc", "10-1000", ["10 - 1e3", "10 - 1 × 10^3", "10 - 1,000"], []),
        ("irr time", "1-2", ["1 h - 2"], []),
        (E, "-2", ["about − 2 V", "about -2"], ["-1 to − 2 V"]),
        (TOF, "2", ["120 h− 1", "120 h − 1", "120 h^− 1"], ["120 h− 2", "120 h"]),
        ("resistance", "0.2", ["0.2 Ω cm 2", "0.2 Ω cm ^2"], ["0.2 Ω cm− 2"]),
    ],
    "a unit at each end of a range": [
        ("irr time", "0.25-3", ["15 min–3 h", "15 min - 3 h", "0.25 h-3 h"], ["15 min–3 d"]),
        ("cat conc", "500-1000", ["500 µM–1 mM", "500 µM − 1 mM"], ["500 µM-1"]),
        (TOF, "1-2", ["60 h-1 - 120 h-1", "60 h-1-2 min-1"], []),
    ],
    "LaTeX": [
        (
            "cat conc",
            "40",
            [r"\(40\,\upmu\mathrm{M}\)", r"\[4\times10^{-5}~\text{M}\]", r"\(\mathbf{40}^{a}\)"],
            [r"\(40\,\mathrm{mM}\)", r"\(>40\)"],
        ),
        ("host", "β-CD", [r"\(\beta\)-CD"], [r"\(\alpha\)-CD"]),
        ("host", "CB[7]", [r"CB\[7\]"], [r"CB\[6\]"]),
    ],
    "primes": [
        ("guest", "4,4'-bipyridine", [f"4,4{p}-bipyridine" for p in "′’‘´`"], ["4,4″-bipyridine"]),
        ("guest", "4,4''-terphenyl", [f"4,4{p}-terphenyl" for p in '″”"'], ["4,4-terphenyl"]),
        ("guest", "N,N'''-dimethylcyclam", ["N,N‴-dimethylcyclam"], ["N,N-dimethylcyclam"]),
    ],
    "hydrates": [
        (
            "additives",
            "NiCl2·6H2O",
            [f"NiCl2{s}" for s in (" x 6 H2O", "×6H₂O", "*6H2O", "･6H2O", " 6H2O", " hexahydrate")],
            ["NiCl2", "NiCl2 x 2 H2O", "NiCl2·xH2O", "NiCl2 dihydrate"],
        ),
        ("additives", "LiOH·H2O", ["LiOH x H2O", "LiOH·1H2O"], ["LiOH/H2O", "LiOH·10H2O"]),
    ],
    "racemates": [("guest", "(±)-camphor", ["(+/−)-camphor"], ["(+)-camphor", "(-)-camphor"])],
    "the supply of a gas": [
        (
            "feedstock gas",
            "CO2",
            ["CO₂ (saturated)", "CO2 (sat.)", "CO2-saturated", "carbon dioxide (1 atm)"],
            ["CO (saturated)", "CO2 (10%)", "CO2 (20 bar)", "CO2/Ar (saturated)"],
        ),
        ("additives", "KCl (sat.)", [], ["KCl (3 M)", "KCl"]),
    ],
    "reference electrodes": [
        (
            E,
            "-1.1 V vs SHE",
            ["-1.1", "−1100 mV (vs. NHE)", "-1.1 V_SHE", "-1.1 V (-1.34 V vs SCE)"],
            ["-1.1 V_RHE", "-1.1 V (SCE)", "-1.1 vs Ag|AgCl", "-1.1 V vs SCE (-0.86 V vs SHE)"],
        ),
        (
            E,
            "-2 V vs Fc+/Fc",
            ["-2 V vs. Fc/Fc⁺", "-2 V versus ferrocene", "-2 V vs Fc^+/0"],
            ["-2 V vs Fc*", "-2 V vs Ag/Ag+", "-2 V against the saturated calomel electrode"],
        ),
        (E, "-1 V vs sat. Ag/AgCl", ["-1 V vs Ag|AgCl"], ["-1 V vs Ag/AgNO3"]),
        (E, "0.5 V vs Li/Li+", ["0.5 V vs Li⁺/Li"], ["0.5 V vs Na/Na+"]),
        (E, "-1 to -2 V vs RHE", ["-1 to -2 V"], ["-1 to -2 V vs SCE"]),
        (TON, "50 at -1 V vs RHE", ["50 at -1.6 V vs SCE"], []),
    ],
    "spellings of units": [
        ("vmax", "0.3", ["3e-7 Ms-1", "300 nMs−1", "18 µMmin-1"], ["3e-7 ms-1", "0.3 Ms-1"]),
        ("cat conc", "15", ["15 mcM", "15 mcmol/L", "0.015 mᴍ"], ["15 mᴍ", "15 mcm"]),
        (
            "hardness",
            "410",
            ["HV 410", "HV410", "Hv = 410", "HV0.5 410", "410 HV0.3", "~HV 410 ± 8"],
            ["HB 410", "HV 41", "HV", ">HV 410"],
        ),
    ],
}


@pytest.mark.parametrize("kind", NOTATIONS)
def test_a_notation_is_read_and_its_near_misses_differ(kind):
    wrong = []
    for name, text, same, different in NOTATIONS[kind]:
        column = COLUMNS[name]
        for other in (*same, *different):
            a, b = read_cell(text, column), read_cell(other, column)
            found = {judge(*pair, column, RULES).outcome == "match" for pair in ((a, b), (b, a))}
            if found | {matches([a], [b], column, RULES)[0, 0]} != {other in same}:
                wrong.append((text, other, b.value))

    assert wrong == []


@pytest.mark.parametrize("text", ["—^[c]", "n.d.^a,b", "-^4", "n/a†", "\u0336", "─"])
def test_a_marked_or_unusual_dash_is_empty(text):
    assert read_cell(text, COLUMNS[TON]).value is None


def test_the_reason_names_both_electrodes():
    gold, got = (read_cell(f"-1 V vs {each}", COLUMNS[E]) for each in ("RHE", "SCE"))

    assert judge(gold, got, COLUMNS[E], RULES).reason == "against SCE where the gold is against RHE"
