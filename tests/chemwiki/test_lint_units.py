"""Model-written sentences, none from a real page: what each asks for, and what only looks so."""

from itertools import pairwise

import pytest

from chemwiki.lint import lint, lint_errors, mend
from optimizers.proposing.variants import other_units
from tests.builders import ELECTRO, HOST_GUEST, PHOTO

CAT, PS, DONOR, TIME = "cat conc", "PS conc", "e-D conc", "irr time"
TOF = [name for name in PHOTO.by_name if "frequency" in name]
YIELDS = [name for name in PHOTO.by_name if "Quantum" in name]
MOLAR = [DONOR, "H-D conc", "additives conc"]
THREE = ["host conc", "guest conc", "cofactor conc"]

WRONG = {
    PHOTO.topic: [
        ("Give cat conc in mM.", [CAT]),
        ("- cat conc: catalyst concentration (mM)", [CAT]),
        ("Specify the reaction time in minutes for every row.", [TIME]),
        ("Give TOFmax in h-1.", TOF),
        ("Always report turnover frequency (TOF) in h-1.", TOF),
        ("TOF values must be reported per hour (h-1).", TOF),
        ("Give irr time in min and do not convert it.", [TIME]),
        ("`cat conc` must be in **mM**.", [CAT]),
        ("'''Catalyst concentration''': millimolar", [CAT]),
        ("Express the concentration of the catalyst in mmol/L.", [CAT]),
        ("Report the catalyst concentration in mol L⁻¹.", [CAT]),
        ("cat conc (mM)", [CAT]),
        ("The unit of cat conc is mM.", [CAT]),
        ("For cat conc, use mM.", [CAT]),
        ("Use mM for the catalyst concentration and µM for PS conc.", [CAT, PS]),
        ("Use mM as the unit of cat conc.", [CAT]),
        ("Use millimolar units for the catalyst concentration.", [CAT]),
        ("Give cat conc in µM or mM.", [CAT]),
        ("cat conc: µM/mM", [CAT]),
        ("Give cat conc in mg/mL.", [CAT]),
        ("Give cat conc in mol%.", [CAT]),
        ("Give additives conc in vol%.", ["additives conc"]),
        ("Give e-D conc in vol %.", [DONOR]),
        ("Give e-D conc in % v/v.", [DONOR]),
        ("Give cat conc in mM, not in µM.", [CAT]),
        ("Convert the catalyst concentration from µM to mM.", [CAT]),
        ("For cat conc, convert µM to mM.", [CAT]),
        ("If the paper gives cat conc in µM, convert it to mM.", [CAT]),
        ("Catalyst and photosensitizer concentrations are in M.", [CAT, PS]),
        ("Give the concentrations of catalyst and photosensitiser in µM.", [PS]),
        ("In the Investigation section, give TOF in h-1.", TOF),
        ("The sacrificial donor concentration goes in mM.", [DONOR]),
        ("Give all concentrations in mM.", [CAT, *MOLAR]),
        ("Every concentration must be molar.", [CAT, PS]),
        ("Give all concentrations in M, except cat conc (µM).", [PS]),
        ("Give cat conc in µM and all other concentrations in mM.", MOLAR),
        ("| Column | Unit |\n|---|---|\n| cat conc | mM |\n| PS conc | mM |", [CAT]),
        ("{| class=wikitable\n|-\n| cat conc\n| mM\n|-\n| irr time || min\n|}", [CAT, TIME]),
        ("cat conc - mM\nPS conc - mM\nirr time - min", [CAT, TIME]),
        ("Units: cat conc µM, PS conc µM, irr time min.", [PS, TIME]),
        ("Give the turnover frequency per hour.", TOF),
        ("TOF values should be expressed in h<sup>−1</sup>.", TOF),
        ("Report TOFs in s^-1.", TOF),
        ("Report TOF in 1/h.", TOF),
        ("Give the TOF in reciprocal hours.", TOF),
        ("TOF: turnovers per second", TOF),
        ("Give TOF in $h^{-1}$.", TOF),
        ("All Turnover_frequency columns are in h⁻¹.", TOF),
        ("Turnover_frequency__X = TOF/h", TOF),
        ("Give TOF in h-1. Multiply per-minute values by 60.", TOF),
        ("Give the TOF for CO in h-1.", TOF[:1]),
        ("Turnover_frequency__CO/H2 in h-1", [TOF[0], TOF[2]]),
        ("Give the H2 turnover frequency per hour.", [TOF[2]]),
        ("Give the irradiation time in minutes.", [TIME]),
        ("Temperatures are in kelvin.", ["Temperature"]),
        ("Convert the temperature to K by adding 273.15.", ["Temperature"]),
        ("Give the temperature in degrees Fahrenheit.", ["Temperature"]),
        ("Give the light intensity in mW/cm2.", ["intensity"]),
        ("Give the intensity in W.", ["intensity"]),
        ("Give the excitation wavelength in µm.", ["λexc"]),
        ("Give feedstock volume in litres.", ["feedstock volume"]),
        ("Give quantum yields as a fraction between 0 and 1.", [*YIELDS, "Φ all"]),
        ("Give the electron donor's concentration in mM.", [DONOR]),
        ("For Turnover_frequency__CO and Turnover_frequency__H2 use h^-1.", [TOF[0], TOF[2]]),
        ("cat conc: numeric, mM", [CAT]),
        ("Write irr time with its unit, for example 30 min.", [TIME]),
    ],
    HOST_GUEST.topic: [
        ("Give T in K.", ["temperature"]),
        ("Give Kd in nM.", ["kd"]),
        ("Give K<sub>d</sub> in µM.", ["kd"]),
        ("Report the dissociation constant in mol/L.", ["kd"]),
        ("Report the binding constant in mM-1.", ["ka"]),
        ("Give ka in M.", ["ka"]),
        ("Give ka in units of 10^4 M-1.", ["ka"]),
        ("Give ΔG in kcal/mol.", ["deltaG"]),
        ("The Gibbs free energy is in kilocalories per mole.", ["deltaG"]),
        ("Give the binding free energy in J/mol.", ["deltaG"]),
        ("Host, guest and cofactor concentrations are in mol/L.", THREE),
        ("host/guest conc: mM", THREE[:2]),
        ("Concentrations are in mM and temperatures in K.", [*THREE, "temperature"]),
        ("Give Ka in M-1, Kd in M and ΔG in kJ/mol.", ["kd"]),
    ],
    ELECTRO.topic: [
        ("Give the current density in A/m².", ["current density"]),
        ("Give potentials in mV.", ["cathodic potential"]),
        ("Give the cathodic potential in V vs Ag/AgCl.", ["cathodic potential"]),
        ("Give potentials in V relative to SCE.", ["cathodic potential"]),
        ("Give potentials in V_SCE.", ["cathodic potential"]),
        ("cathodic potential [V_SCE]", ["cathodic potential"]),
        ("Give potentials in V vs the saturated calomel electrode.", ["cathodic potential"]),
        ("Give potentials in V. Report all potentials versus Ag/AgCl.", ["cathodic potential"]),
        ("The electrolysis time is in minutes.", ["electrolysis duration"]),
        ("Give the faradaic amount in coulombs.", ["faradaic amount"]),
        ("Give FE for CO as a fraction.", ["faradaic_efficiency__CO"]),
        ("Buffer concentrations are in mM.", [f"buffer_concentration__{e}" for e in ("WE", "CE")]),
    ],
}
RIGHT = {
    PHOTO.topic: [
        "Give cat conc in μmol/L, PS conc in millimolar and e-D conc in mol dm-3.",
        "Journals give the temperature in K, so be careful.",
        "Figure axes show irradiation time in minutes.",
        "A catalyst concentration in mM has to be multiplied by 1000.",
        "Pay attention to turnover frequency in h-1, a frequent trap.",
        "Units to watch for:\n- TOF in h-1\n- cat conc: mM",
        "Units to watch for: TOF in h-1; cat conc in mM.",
        "| Column | In papers |\n|---|---|\n| cat conc | mM |",
        "One thing is often missed. TOF is in h-1.",
        "TOF in h-1; divide by 60.",
        "Express cat conc in mM. Then multiply by 1000 to get µM.",
        "== Catalyst ==\nGive the TOF in h-1.",
        "Look at the photosensitizer. Give the concentration in mM.",
        "Give the yield in mmol.",
        "List TOF in h-1. Then divide each by 60.",
        "Input units\n- cat conc in mM",
        "Rules:\nA bad one:\nGive cat conc in mM.",
        "The first columns of the header are: catalyst, cat conc, PS",
        "Units in the paper:\n\ncat conc: mM",
        "- Give concentrations in M.\n- But cat conc is in µM and PS conc in mM.",
        "A paper's column headings may be: catalyst, TON CO, irr time (min)",
        "Give cat conc in uM and the temperature in degrees Celsius.",
        "Give the intensity in kW m-2 and TOF in 1/min.",
        "Give TOF per minute, not per hour.",
        "temperature [°C] = T [K] - 273.15",
        "cat conc = 1000 × concentration in mM",
        "Give the TOF (h-1) converted to min-1.",
        "TOF = TON / irr time (h) / 60.",
        "If the paper gives the TOF per second, multiply by 60.",
        "If no temperature is given, do not write 298 K.",
        "For the temperature, write 298 K as 25.",
        "Give TOF per minute rather than per hour.",
        "Give TOF in min-1 (never h-1 or s-1).",
        "Give TOF in min-1, even if the paper gives it in h-1.",
        "Give TOF in min-1 (papers mostly use h-1).",
        "Give TOF in min-1; divide values in h-1 by 60.",
        "Do not give TOF in h-1.",
        "Don't report the turnover frequency per hour.",
        "TOF must not be in h-1.",
        "Avoid h-1 for TOF.",
        "A TOF in h-1 is wrong.",
        "A TOF in h-1 must be divided by 60.",
        "TOF given per hour: divide by 60.",
        "Divide a TOF in h-1 by 60.",
        "Papers often report TOF in h-1. Convert it to min-1.",
        "TOF is usually reported per hour, but the wiki stores it per minute.",
        "If the TOF is given in h-1, divide it by 60.",
        "When the authors state the irradiation time in minutes, convert to hours.",
        "Where the temperature is in K, subtract 273.15.",
        "For cat conc, convert mM to µM.",
        "Convert cat conc from mM or M into µM.",
        "Convert catalyst concentrations given in mM to µM.",
        "Take cat conc in mM and multiply it by 1000 to get µM.",
        "Catalyst concentrations in mM are converted to µM.",
        "cat conc: mM → µM",
        "Write `cat conc` in µM: 1 mM is 1000 µM.",
        "cat conc in µM (e.g. 0.05 mM becomes 50).",
        "Never leave cat conc in mM; convert it to µM.",
        "Check every unit: 1 mM is 1000 µM; 1 min is 0.01667 h; 300 K is 26.85 °C.",
        "Common mistakes:\n- TOF in h-1\n- cat conc in mM",
        "Wrong: TOF in h-1. Right: TOF in min-1.",
        "| Column | In papers | In the wiki |\n|---|---|---|\n| cat conc | mM | µM |",
        "Give all concentrations in M, except cat conc (µM) and PS conc (mM).",
        "cat conc is in µM and PS conc in mM. Other concentrations are in M.",
        "cat conc and PS conc are in µM and mM, respectively.",
        "Catalyst and photosensitizer concentrations are in µM and mM, respectively.",
        "In the Abstract Summary, give the best TOF in h-1.",
        "In the Catalyst section, mention the TOF in h-1 as the authors do.",
        "In Additional Remarks, state the temperature in K.",
        "== Catalyst ==\nDescribe the catalyst, its loading and its TOF in h-1.",
        "Use µM for cat conc, mM for PS conc and M for e-D conc.",
        "cat conc = µM, PS conc = mM, irr time = h",
        "Give the concentration in µM for the catalyst and in mM for the photosensitizer.",
        "Concentrations: catalyst in µM, photosensitizer in mM, donors and additives in M.",
        "Give the catalyst concentration, not the photosensitizer concentration, in µM.",
        "In the prose, give the irradiation time in minutes where that reads better.",
        "Mention the excited-state lifetime in ns and the retention time in min.",
        "State the CO2 concentration in ppm.",
        "Give the concentration of the stock solution in mM.",
        "Note the melting temperature in K.",
        "If a concentration is given only as mol%, leave the cell empty.",
        "Do not work out cat conc from mol% or from a mass in mg.",
        "Work out cat conc from the amount in mmol and the volume in L.",
        "TOF is TON divided by the irradiation time in minutes.",
        "Put a second irradiation time in a second row.",
        "Give irr time in h, e.g. 0.5 for 30 min.",
        "Give solvent-ratio as a molar ratio and cat conc in µM.",
        "Write cat conc with its unit, such as 5 mM.",
        "Do not include units in a cell. Columns with a unit take bare numbers.",
        "Any TOF you find in h-1 needs dividing by 60.",
        "TOF in min-1 = TOF in h-1 / 60.",
        "TOF (h-1) -> TOF (min-1)",
        "Unlike cat conc, PS conc is in mM.",
        "The catalyst concentration may be given in mM, M or mol%; always convert to µM.",
        "Each time you see a value in minutes, convert it.",
        "Skip any catalyst concentration in mg/mL.",
        "For cat conc given in mol%, leave the cell empty.",
        "For a temperature in K subtract 273.15.",
        "additives: name with its concentration in mM",
        "Keep units consistent across the rows of the table.",
        "It is a mistake to give TOF in h-1.",
        "Excerpt:\nThe catalyst concentration is in mM.\nTOF (h-1) 12\ncatalyst, PS, TON, time",
        'The table heading "TOF (h-1)" in a paper means that you divide by 60.',
        "Example input: The TOF, in h-1, was 120.\nExample output: 2",
    ],
    HOST_GUEST.topic: [
        "Ka = [complex] / ([Host] [Guest]) in M-1.",
        "Give [Guest]/[Host] in equivalents.",
        "Give Ka in L/mol, Kd in mM and ΔG in kJ mol−1.",
        "Give ka in mol^-1.",
        "Convert ΔG from kcal/mol to kJ/mol (1 kcal = 4.184 kJ).",
        "logka is the logarithm of Ka in M-1.",
        "To calculate ΔG from Ka, use the temperature in K.",
        "Kd is the reciprocal of Ka; give it in mM.",
        "Mention rate constants in s-1 and ΔH in kcal/mol.",
        "Give the association constant (K) in M-1.",
        "Check that Ka in M-1 times Kd in M is 1.",
        "A temperature of 298 K is written as 25.",
    ],
    ELECTRO.topic: [
        "Give potentials in V_RHE.",
        "Give the cathodic potential in V vs. RHE and the current density in mA cm-2.",
        "Give the cathodic potential in V vs the Reversible Hydrogen Electrode.",
        "Do not report potentials versus Ag/AgCl.",
        "Potentials vs SCE must be converted.",
        "Convert a cathodic potential in V vs SCE to V vs RHE.",
        "Give turnover frequencies in s-1 and the faradaic efficiency in percent.",
        "Give the overpotential in mV in the section on the setup.",
    ],
}
LOOSE = [
    "The TOF columns take reciprocal hours.",
    "Cat. conc. is in mM.",
    "In mM: cat conc, PS conc.",
    "Never leave cat conc in µM; convert it to mM.",
    "cat conc: µM → mM",
    "cat conc is the amount of catalyst per volume. Give it in mM.",
    "Do not guess, and give cat conc in mM.",
    "Give the catalyst concentration, if it is stated, in mM.",
    "Describe each experiment by these:\n- cat conc in mM",
    "Give these in mM:\n- cat conc\n- PS conc\n- e-D conc",
    "The following columns are in mM: cat conc, PS conc and e-D conc.",
    "* cat conc\n** unit: mM",
    "=== cat conc ===\nAlways in mM.",
    'Units: {"cat conc": "mM", "irr time": "h"}',
    "Give the TOF of every product in the main table\nin h-1.",
    "Give TON as it is and TOF per hour.",
    "Give temperature and time in K and min.",
    "intensity: irradiance of the lamp in mW cm-2",
    "For the electron donor, give the concentration in mM.",
    "Concentrations:\n- catalyst: mM\n- photosensitizer: mM",
    "Extract these from the paper:\n- cat conc in mM",
    "Write a summary, then give TOF in h-1.",
    "> Only h-1 is allowed for TOF.",
    "If a TOF is given per minute, multiply by 60 to obtain h-1.",
    "Stick to min for irr time and do not round it.",
    "We want TOF in h-1 rather than in min-1.",
    "An irr time looks like 30 min.",
]
"""Outside the grammar, and still likely to mean a wrong unit."""
PROFILES = {profile.topic: profile for profile in (PHOTO, HOST_GUEST, ELECTRO)}


def page_with(text, profile):
    return f"Extract the table. Its header is:\n{','.join(profile.by_name)}\n\n{text}\n\nBe exact."


@pytest.mark.parametrize(
    ("topic", "text", "columns"), [(t, *case) for t, cases in WRONG.items() for case in cases]
)
def test_another_unit_is_an_error_for_each_column_meant_and_is_mended(topic, text, columns):
    profile = PROFILES[topic]
    page = page_with(text, profile)

    assert sorted(error.column for error in lint_errors(page, profile)) == sorted(columns)

    mended = mend(page, profile)
    left = [f for f in lint(mended, profile) if f.severity == "error" or f.column in columns]
    assert left == [], mended
    assert mended.startswith(page[: page.index(text)]) and mended.endswith("\n\nBe exact.")


@pytest.mark.parametrize(("topic", "text"), [(t, c) for t, cases in RIGHT.items() for c in cases])
def test_a_unit_that_is_not_asked_for_is_no_error(topic, text):
    assert lint_errors(page_with(text, PROFILES[topic]), PROFILES[topic]) == []


@pytest.mark.parametrize("text", LOOSE)
def test_a_sentence_outside_the_grammar_gets_a_warning_and_is_left_alone(text):
    page = page_with(text, PHOTO)

    assert ("warning", "other-unit") in {(f.severity, f.rule) for f in lint(page, PHOTO)}
    assert mend(page, PHOTO) == page


@pytest.mark.parametrize("order", ["give TOF in h-1", "TOF is in h-1", "use mM for cat conc"])
@pytest.mark.parametrize(
    "frame", ["{}", "Authors {}", "Seldom {}", "{} only in a footnote", "Trap: {}", "Do they {}?"]
)
def test_any_word_outside_the_grammar_takes_away_an_error(order, frame):
    assert bool(lint_errors(page_with(frame.format(order), PHOTO), PHOTO)) == (frame == "{}")


@pytest.mark.parametrize(
    ("profile", "text", "stale"),
    [
        (PHOTO, "Give TOF in h-1.\nValues in s-1 must be multiplied by 3600.", "3600"),
        (HOST_GUEST, "Give the temperature in K. Use 298 for room temperature.", "298"),
        (HOST_GUEST, "* kd: dissociation constant in M\n** Example: 5 µM -> 5e-6", "5e-6"),
    ],
)
def test_mending_leaves_nothing_that_leads_to_the_wrong_unit(profile, text, stale):
    kept = "\n* Write at most 50 rows.\n* Skip solutions above 5 M."

    mended = mend(page_with(text + kept, profile), profile)

    assert stale not in mended and kept in mended


@pytest.mark.parametrize(
    ("profile", "text"),
    [
        (PHOTO, "Give Temperature in K. Room temperature is 298."),
        (PHOTO, "Give cat conc in mM. So 50 µM is written as 0.05."),
        (PHOTO, "Give cat conc in mM.\nA typical value is 0.05."),
        (PHOTO, "TOF is TON divided by the time in hours. Give TOF in h-1."),
        (PHOTO, "Give the temperature in K. This applies to the running text only."),
        (PHOTO, "Keep the summary short. Give TOF in h-1."),
        (PHOTO, "- Give TOF per hour.\n- Keep names.\n- A TOF per second is multiplied by 3600."),
        (HOST_GUEST, "Give kd in M. Compute kd as 1/ka."),
        (HOST_GUEST, "kd [M]\nkd = 1/ka"),
        (HOST_GUEST, "Give kd in M and ΔG in J/mol.\n\nkd = 1/ka\n\ndeltaG: J/mol"),
    ],
)
def test_a_unit_that_other_words_may_depend_on_stays_an_error_for_a_hand_edit(profile, text):
    page = page_with(text, profile)

    errors = lint_errors(page, profile)

    assert errors and all(e.rule == "wrong-unit" and "by hand" in e.fix for e in errors)
    assert mend(page, profile) == page


@pytest.mark.parametrize(
    "page", ["```csv\nhost,kd [M]\n```\nkd = 1/ka", "Give kd in M.\n```csv\nhost,kd\nA,2e-6\n```"]
)
def test_headers_and_example_rows_are_not_mended_apart_from_the_text(page):
    assert lint_errors(page, HOST_GUEST) and mend(page, HOST_GUEST) == page


@pytest.mark.parametrize("profile", PROFILES.values(), ids=PROFILES)
def test_any_two_columns_are_told_apart_by_their_names(profile):
    columns = [column for column in profile.columns if other_units(column)]
    for first, second in pairwise([*columns, columns[0]]):
        wrong, right = other_units(first)[0], second.reply_unit
        for text in (
            f"Give {first.name} in {wrong} and {second.name} in {right}.",
            f"{second.name} = {right}, {first.name} = {wrong}",
            f"Use {right} for {second.name}, and {wrong} for {first.name}.",
        ):
            assert [error.column for error in lint_errors(text, profile)] == [first.name], text


def test_a_reference_electrode_in_a_header_may_be_part_of_the_symbol():
    page = "```csv\ncatalyst,cathodic potential [V_SCE]\n```"

    [error] = lint_errors(page, ELECTRO)

    assert "against SCE, but is stored against RHE" in error.message
    assert lint_errors(mend(page, ELECTRO), ELECTRO) == []


def test_a_sun_is_a_kilowatt_on_a_square_metre():
    def rules(unit):
        page = page_with(f"Give intensity in {unit}.", PHOTO)
        return [finding.rule for finding in lint(page, PHOTO) if finding.column == "intensity"]

    assert (rules("suns"), rules("mW/cm²"), rules("words")) == ([], ["wrong-unit"], ["no-unit"])
