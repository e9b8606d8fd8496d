"""Spreadsheets as people make them give the right gold, or say why not."""

import csv
import io
import json
from pathlib import Path

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Font

from chembase.errors import InputError
from goldsets.importing.papers import find_dois
from goldsets.importing.sheets import Choices, SheetSource
from goldsets.importing.targets import Notes, Target
from goldsets.rows import align
from tests.builders import HOST_GUEST, PHOTO
from topics.profile import loose_name

PAIR = {"host": "CB8", "guest": "G1"}
WARM = PAIR | {"host conc": "0.004", "temperature": "303.15"}
BOUND = [PAIR | {"ka": "700"}, {"host": "CB6", "guest": "G2", "ka": "90"}]
BOUND_LINES = "host,guest,ka\nCB8,G1,700\nCB6,G2,90\n"


class Import:
    def __init__(self, path, profile=HOST_GUEST, mapping=(), doi="10.1/a", **choices):
        self.notes, target = Notes(), Target(profile.topic, Path("gold"), profile, False)
        mapping = {loose_name(header): column or "" for header, column in dict(mapping).items()}
        source = SheetSource(Path(path), mapping, doi, choices=Choices(**choices))
        self.papers = {i.doi or i.title: i.rows for i in source.incoming(target, self.notes)}
        self.rows = [row for rows in self.papers.values() for row in rows]
        self.skipped = " ".join(f"{each.what}: {each.why}" for each in self.notes.skipped)
        for rows in self.papers.values():  # What is written opens, and reads as it is written.
            assert list(align(rows, profile, range(len(rows)))[0]) == rows


def as_csv(text):
    Path("t.csv").write_text(text, encoding="utf-8")
    return "t.csv"


def as_workbook(*texts, merged=(), change=lambda sheet: None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for text in texts:
        sheet = book.create_sheet()
        for line in csv.reader(io.StringIO(text)):
            sheet.append([float(c) if c.replace(".", "", 1).isdigit() else c or None for c in line])
    for area in merged:
        book.active.merge_cells(area)
    change(book.active)
    book.save("t.xlsx")
    return "t.xlsx"


either_format = pytest.mark.parametrize("save", [as_csv, as_workbook])


@either_format
@pytest.mark.parametrize(
    "text",
    [
        ",,mM,°C\n{names}\n{row}",
        "Table 2\nUnit,,[mM],(°C)\n{names}\n{row}",
        "{names}\n,,in mM,in °C\n{row}",
        "{names}\nname,name,mmol L-1,C\n{row}",
        "{names}\nthe cage,its guest,how much (mM),bath (°C)\n{row}",
        "{names}\n{row}\n,,mM,°C",
        "{names}\n,,-,-\n{row}\n* Concentrations in mM; T in °C",
        ",,Concentration (mM),Bath (°C)\n{names}\n{row}",
        '"Concentrations in mM, temperatures in °C"\n{names}\n{row}',
        "{names}\n{row}\n\nNote: host conc is given in mM. Temperature (°C) of the bath.",
        "host,guest,host conc mM,temperature_C\n{row}",
        "host,guest,host conc（mM）,temperature\n,,,（℃）\n{row}",
        "HOST,GUEST,HOST CONC [MM],TEMPERATURE [°C]\n{row}",
        'host,guest,"host conc\n(mM)ᵃ",temperature / °C*\n{row}',
        "host,guest,host conc,unit,temperature,unit\nCB8,G1,4,mM,30,°C",
        "host,guest,host conc,,temperature,\nCB8,G1,4,mM,30,°C",
        "host,guest,temperature_value,host conc,Unit of host conc,temperature_unit\n"
        "CB8,G1,30,40,10-4 M,°C",
        "host,guest,host conc,,temperature,\n,,value,unit,value,unit\nCB8,G1,4,mM,30,°C",
    ],
)
def test_a_unit_applies_wherever_it_stands(save, text):
    text = text.format(names="host,guest,host conc,temperature", row="CB8,G1,4,30")
    done = Import(save(text))
    assert done.rows == [WARM] and not done.notes.unknown_headers


@pytest.mark.parametrize(
    ("text", "merged"),
    [
        (",,mM,,\nhost,guest,host conc,guest conc,ka\n", ["C1:D1"]),
        (",,Conditions [mM],,\nhost,guest,host conc,guest conc,ka\n", ["C1:E1"]),
        ("host,guest,conc (mM),,ka\n,,host,guest,\n", ["A1:A2", "B1:B2", "C1:D1", "E1:E2"]),
        (",,conc / mM,,\nhost,guest,host,guest,ka\n", ["C1:D1"]),
        ("host,guest,host conc,guest conc,ka\n,,mM,,M-1\n", ["A1:A2", "C2:D2"]),
    ],
)
def test_a_merged_unit_holds_for_the_columns_that_it_suits(text, merged):
    rows = Import(as_workbook(f"{text}CB8,G1,4,5,700", merged=merged)).rows
    assert rows == [PAIR | {"host conc": "0.004", "guest conc": "0.005", "ka": "700"}]


def test_a_merged_unit_that_was_saved_as_csv_is_applied_and_said_to_be():
    done = Import(as_csv(",,mM,,\nhost,guest,host conc,guest conc,ka\nCB8,G1,4,5,700"))
    assert done.rows[0]["guest conc"] == "0.005" and done.rows[0]["ka"] == "700"
    assert "guest conc is read in mM" in done.notes.warnings[0]


def test_units_may_change_down_a_table_or_serve_several_columns():
    changing = Import(as_csv("host,kd\n,mM\nCB8,4\n,µM\nCB6,4"))
    assert [row["kd"] for row in changing.rows] == ["0.004", "4e-6"]
    shared = Import(as_csv("host,ka,host conc,guest conc,unit\nCB8,7,1,2,mM"))
    assert shared.rows == [{"host": "CB8", "ka": "7", "host conc": "0.001", "guest conc": "0.002"}]
    with pytest.raises(InputError, match=r"line 3.*no unit"):
        Import(as_csv("host,kd,kd unit\nCB8,4,mM\nCB6,4,"))


@pytest.mark.parametrize(
    ("value", "number_format", "gold"),
    [
        (4, '0.0 "mM"', "0.004"),
        (4, r"0.00\ \m\M", "0.004"),
        (4, 'General" µM"', "4e-6"),
        (4, '"<"0" mM";-0', "<0.004"),
        (4000, '[>=1000]0.0," mM";0" µM"', "0.004"),
        (4, '0.0"×10⁻³ M"', "4 ×10⁻³ M"),
        (1234.5, "#,##0.00_);[Red](#,##0.00)", "1234.5"),
        (0.004, "0.00E+00", "0.004"),
    ],
)
def test_a_cells_format_may_give_its_unit(value, number_format, gold):
    def change(sheet):
        sheet["B2"], sheet["B2"].number_format = value, number_format

    assert Import(as_workbook("host,kd\nCB8,1", change=change)).rows[0]["kd"] == gold


def test_a_legend_or_a_comment_may_give_a_unit():
    def change(sheet):
        sheet["D1"].comment = Comment("in °C", "")

    legend = "Column,Meaning,Unit\nhost,the cage,\nhost conc,how much of it,mM"
    done = Import(
        as_workbook("host,guest,host conc,temperature\nCB8,G1,4,30", legend, change=change)
    )
    assert done.rows == [WARM] and "Sheet1" in done.skipped


def test_a_legend_beside_the_table_is_no_column_of_units():
    text = "host,guest,host conc,temperature,,Legend,\nCB8,G1,4,30,,temperature,°C\n"
    assert Import(as_csv(f"{text}CB8,G1,4,30,,host conc,mM")).rows == [WARM, WARM]


def test_a_condition_in_a_note_is_no_unit():
    text = "host,host conc,temperature\nCB8,0.004,303\n\n* In 10 mM buffer (25 °C), for all hosts."
    done = Import(as_csv(text))
    assert done.rows == [{"host": "CB8", "host conc": "0.004", "temperature": "303"}]
    assert "host conc in M, temperature in K" in done.notes.warnings[0]


def test_superscripts_and_strokes_keep_their_meaning():
    def raised(text):
        return TextBlock(InlineFont(vertAlign="superscript"), text)

    def change(sheet):
        sheet["B1"] = CellRichText("ka (mM", raised("-1"), ")", raised("a"))
        sheet["B2"] = CellRichText("2.5 × 10", raised("−"), raised("2"))
        sheet["B3"] = CellRichText("47", raised("2"))
        sheet["B4"] = CellRichText(TextBlock(InlineFont(strike=True), "8"), "9")
        sheet["A5"].font = sheet["B5"].font = Font(strike=True)

    done = Import(as_workbook("host,ka\nA1,1\nA2,1\nA3,1\nA4,1", change=change))
    assert [row["ka"] for row in done.rows] == ["25", "47000", "9000"]
    assert "line 5: they are struck through" in done.skipped


def styled(text, **font):
    return TextBlock(InlineFont(**font), text)


@pytest.mark.parametrize(
    ("header", "cell", "style", "gold"),
    [
        (CellRichText("kd (", styled("m", rFont="Symbol"), "M)"), 4, {}, "4e-6"),
        ("kd", "4 mM", {"font": Font(name="Symbol")}, "4e-6"),
        ("kd", "4 \uf06dM", {}, "4e-6"),
        ("kd", 4, {"number_format": "#,##0.00 [$µM-407]"}, "4e-6"),
        ("kd", "<4", {"number_format": '@" µM"'}, "<4e-6"),
        ("ka", CellRichText("40 ", styled("+", u="single"), " 2"), {}, "40 ± 2"),
        ("ka", CellRichText("4 × 10", styled("3 a", vertAlign="superscript")), {}, "4000"),
        (
            "temperature",
            CellRichText("30 ", styled("0", vertAlign="superscript"), "C"),
            {},
            "303.15",
        ),
    ],
)
def test_a_cell_is_read_as_its_fonts_and_format_show_it(header, cell, style, gold):
    def change(sheet):
        sheet["B1"], sheet["B2"] = header, cell
        for name, value in style.items():
            setattr(sheet["B2"], name, value)

    [row] = Import(as_workbook("host\nCB8", change=change)).rows
    assert [*row.values()] == ["CB8", gold]


@either_format
@pytest.mark.parametrize(
    ("text", "gold"),
    [
        ("host,kd (mM)\nCB8,2\nCB6,3^a\n^a In µM.", ["0.002", "3e-6"]),
        ("host,kd\nCB8,2\nCB6,3*\n* Kd is given in nM", ["2", "3e-9"]),
        ("host,kd (mM)\nCB8,2\nCB6,3 [a]\n[a] In 10 mM buffer.", ["0.002", "0.003"]),
        ("host,relation,kd,unit\nCB8,'>',2,mM\nCB6,'=',3,µM", [">0.002", "3e-6"]),
        ("host,kd,exponent\nCB8,2,-3\nCB6,3,", ["0.002", "3"]),
    ],
)
def test_a_part_of_a_value_may_stand_outside_its_cell(save, text, gold):
    assert [row["kd"] for row in Import(save(text)).rows] == gold


@either_format
def test_conditions_under_a_header_are_no_experiment(save):
    done = Import(save("host,guest,ka,\n,,298 K,310 K\nCB8,G1,700,500"))
    assert done.rows == [PAIR] and [*done.notes.unknown_headers] == ["ka 298 K", "ka 310 K"]


def test_a_header_without_a_known_unit_is_asked_about_once():
    path = as_csv("host,Ka (NMR)\nCB8,7\nCB6,9")
    with pytest.raises(InputError) as asked:
        Import(path, skip_bad=True)
    assert "line" not in asked.value.cause and "--skip-bad" not in asked.value.fix
    mapping = json.loads(asked.value.fix.rpartition("=: ")[2].replace("?", "mM-1"))
    assert [row["ka"] for row in Import(path, mapping=mapping).rows] == ["7000", "9000"]


@pytest.mark.parametrize(
    "header",
    [
        *("Ka × 10^-3 (M-1)", "10⁻³ Ka / M-1", "ka (10^3 M-1)", "Ka/10³ M⁻¹", "ka x1000"),
        *("ka [1e3 M-1]", "ka (103 M-1)", "ka (thousands)", "ka\n,×10³", "ka\n,10^3 M-1"),
    ],
)
def test_a_factor_is_asked_about_and_either_answer_is_followed(header):
    path = as_csv(f"host,{header}\nCB8,2.5\nCB6,2.5 ± 0.5\nCB7,n.d.")
    with pytest.raises(InputError, match="has a factor") as asked:
        Import(path, skip_bad=True)
    offers = [line.partition(": ") for line in asked.value.fix.splitlines()[1:3]]
    for (offer, _, mapping), meant in zip(offers, ("2500", "0.0025"), strict=True):
        first, second, third = Import(path, mapping=json.loads(mapping)).rows
        assert f"2.5 means {meant} " in offer and first["ka"] == meant
        assert "± 0.5" in second["ka"] and "× 10^" in second["ka"] and third["ka"] == "n.d."


@pytest.mark.parametrize(
    ("text", "profile", "mapping"),
    [
        ("catalyst,TON CO (×10^3)\nFe,2", PHOTO, {}),
        ("host,K x 10^-4\nCB8,2", HOST_GUEST, {"K x 10^-4": "ka [M-1]"}),
        ("host,ka\nCB8,2\n\nValues of Ka are in 10^4 M-1.", HOST_GUEST, {}),
        ("host,ka\nCB8,2\n\nKa has to be multiplied by 1000", HOST_GUEST, {}),
        ("All values ×10^3\nhost,ka\nCB8,2", HOST_GUEST, {}),
        (",×10^4\nhost,ka (M-1)\nCB8,2", HOST_GUEST, {}),
    ],
)
def test_no_factor_is_passed_over(text, profile, mapping):
    with pytest.raises(InputError, match="has a factor"):
        Import(as_csv(text), profile, mapping)


@either_format
@pytest.mark.parametrize(
    "aside",
    [
        "\nb Determined by titration in water.",
        "[a] In water, at 298 K, by ITC",
        "a,Measured twice in a buffer",
        "* estimated",
        "Mean ± SD,,395",
        "CB6,Average,90",
        "Geometric mean,,251",
        "Moyenne,,395",
        ",,790",
        "CB6,Ave.,90\nCB6,SD,4",
        "\nLigand,Receptor,Method\nG3,CB7,NMR",
        "Total (2 hosts),,790\nSD,,431",
        "\nAbbreviations\nCB8,cucurbit[8]uril\nG1,viologen",
        "\nG1,viologen",
        "Pillararenes",
        "\nSample,Supplier,Purity (%)\nCB8x,A shop,98",
    ],
)
def test_what_is_no_experiment_is_left_out_and_named(save, aside):
    done = Import(save(BOUND_LINES + aside))
    assert done.rows == BOUND and "line " in done.skipped


@either_format
@pytest.mark.parametrize(
    "row", ["CB7,A,n.d.", "\nCB7,K,no binding", "CB7,C,", "CB7,SD,5", "a,G3,5", "CB7,G3,10^4 M-1"]
)
def test_an_odd_row_is_still_a_row(save, row):
    header, first, second = BOUND_LINES.splitlines()
    for lines in ((header, row, first, second), (header, first, second, row)):
        done = Import(save("\n".join(lines)))
        assert len(done.rows) == 3 and not done.skipped


def test_rows_without_numbers_may_end_a_table():
    done = Import(as_csv(f"{BOUND_LINES}\nCB7,G1,\nCB7,G3,"))
    assert len(done.rows) == 4 and not done.skipped


def test_a_formula_over_a_column_needs_no_label():
    assert Import(as_workbook(f"{BOUND_LINES},,=AVERAGE(C2:C3)")).rows == BOUND


@either_format
@pytest.mark.parametrize(
    "text",
    [
        "host,guest,ka\nCB8,G1,700\n\nTable 2\nguest,ka [mM-1],host\nG2,0.09,CB6",
        "host,guest,ka\nCB8,G1,700\nguest,host,ka\nG2,CB6,90",
        "host,guest,ka\nCB8,G1,700\n\n,,mM-1\nhost,guest,ka\nCB6,G2,0.09",
        "host,guest,ka,,guest,host,ka\nCB8,G1,700,,G2,CB6,90",
        "host,guest,ka\nCB8,G1,700\n\nhost,guest,ka,kd\nCB6,G2,90,",
    ],
)
def test_each_table_is_read_under_its_own_header(save, text):
    assert Import(save(text)).rows == BOUND


def test_a_ratio_that_excel_saved_as_a_time_is_read_as_typed():
    rows = Import(as_csv("host,guest_host_ratio\nCB8,01:02\nCB6,2:01:00\nCB7,0.042361111")).rows
    assert [row["guest_host_ratio"] for row in rows] == ["1:2", "2:1", "1:1"]


def test_other_sheets_add_only_their_experiments():
    curve, stock = "guest conc,temperature,signal\n1,25,3", "host,supplier\nCB8,A shop"
    path = as_workbook(BOUND_LINES, f"{BOUND_LINES}CB7,G3,5", curve, stock)
    assert [row["ka"] for row in Import(path).rows] == ["700", "90", "5"]
    assert Import(path, sheet="sheet").rows == BOUND


@pytest.mark.parametrize(
    ("cells", "choices", "gold"),
    [
        (["2,125", "0,5"], {}, ["2.125", "0.5"]),
        (["2,125", "0.5"], {}, ["2125", "0.5"]),
        (["2.125", "1.000,5"], {}, ["2125", "1000.5"]),
        (["2,125E+03", "7"], {}, ["2.125E+03", "7"]),
        (["2.125", "7"], {"decimal": "comma"}, ["2125", "7"]),
        (["2.125", "7,5"], {"decimal": "point"}, ["2.125", "7.5"]),
        (["2,125 (in 1,2-dichloroethane)", "0.5"], {}, ["2125 (in 1,2-dichloroethane)", "0.5"]),
    ],
)
def test_a_files_numbers_follow_one_convention(cells, choices, gold):
    text = "doi;ka\n" + "".join(f"10.1/p{n};{cell}\n" for n, cell in enumerate(cells))
    assert [row["ka"] for row in Import(as_csv(text), **choices).rows] == gold


def test_a_stored_number_is_never_in_doubt_and_settles_no_text():
    assert Import(as_workbook('ka,logka\n1.125,"2,125"')).rows == [
        {"ka": "1.125", "logka": "2.125"}
    ]
    with pytest.raises(InputError, match=r"2,125 could mean.*\n.*decimal=comma"):
        Import(as_workbook('host,ka\nCB8,1.5\nCB6,"2,125"'))


def test_all_bad_lines_are_named_at_once_and_the_rest_can_be_imported():
    lines = ["doi;host;ka", "10.1/a;A1;5", ";A2;6", "10.1/a;A3;03.04.2021", "10.1/b;A4;2.500"]
    lines += ["soon;A5;7", "10.1/b;A6;8;9", ";A7;Okt 12", "10.1/b;A8;9"]
    path = as_csv("\n".join(lines))
    with pytest.raises(InputError, match="--skip-bad") as refusal:
        Import(path, doi="")
    for named in ("lines 3, 8:", *(f"line {number}" for number in range(4, 9))):
        assert named in refusal.value.cause
    done = Import(path, doi="", skip_bad=True, fill_down=True)
    assert {doi: [row["host"] for row in rows] for doi, rows in done.papers.items()} == {
        "10.1/a": ["A1", "A2"],
        "10.1/b": ["A8"],
    }
    assert len(done.notes.skipped) == 5


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('host,ka\nCB8,"7\nCB6,9\n', "line 2 opens a quote"),
        ('host,guest,ka\nCB8,"G1,7\nCB6,"G2,9\n', "line 2 opens a quote"),
        ("host,ka,kd\nCB8,1,200,\nCB6,9,2", "line 2 has 4 cells"),
        ("host,logka\nCB8,45413", "Excel has turned"),
        ("host,deltaG\nCB8,(21.5)", "may be a negative number"),
        ("host,CB8,CB6\nguest,G1,G2\nka,7,9", "run down a column"),
        (",mM\nhost,kd [µM]\nCB8,7", "mM is not known"),
    ],
)
def test_a_file_that_cannot_be_understood_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        Import(as_csv(text))


@pytest.mark.parametrize(
    ("header", "cell", "gold"),
    [
        ("Receptor", "CB8", {"host": "CB8"}),
        ("ΔG° (kcal/mol)", "-5", {"deltaG": "-20.92"}),
        ("−ΔG / kJ mol-1", "21", {"deltaG": "-21"}),
        ("-deltaG", ">21", {"deltaG": "<-21"}),
        ("T (°C)", "30", {"temperature": "303.15"}),
        ("Temp_C", "30", {"temperature": "303.15"}),
        ("Dissociation constant nM", "5", {"kd": "5e-9"}),
        ("Binding constant (M-1)", "5", {"ka": "5"}),
        ("Gibbs free energy of binding / kJ/mol", "-5", {"deltaG": "-5"}),
        *((header, "5", {}) for header in ("|ΔG| (kJ/mol)", "Binding energy (kJ/mol)")),
        ("log Ka", "5", {"logka": "5"}),
        ("lg K_a", "5", {"logka": "5"}),
        ("[Host] (mM)", "4", {"host conc": "0.004"}),
        ("host (mM)", "4", {"host conc": "0.004"}),
        ("Guest concentraton", "4 mM", {"guest conc": "0.004"}),
        ("Stoichiometry", "1:1", {"guest_host_ratio": "1:1"}),
        *((header, "1:2", {}) for header in ("Stoichiometry", "Host:guest ratio")),
        *((header, "5", {}) for header in ("ΔH (kJ/mol)", "-TΔS (kJ/mol)", "pKd", "log Kd", "pKa")),
        *((header, "5", {}) for header in ("ln Ka", "Ka error", "ka (SD)", "ΔΔG (kJ/mol)")),
        *((header, "5", {}) for header in ("Concentration (mM)", "Association constant (nM)")),
        *((header, "5", {}) for header in ("Host ID", "Guest charge", "1/T (K-1)", "t (h)")),
    ],
)
def test_following_a_guess_keeps_a_values_meaning(header, cell, gold):
    path = as_csv(f"cofactor,assay_type,{header}\nNa,direct,{cell}")
    guesses = Import(path).notes.unknown_headers
    expected = [{"cofactor": "Na", "assay_type": "direct"} | gold]
    assert Import(path, mapping=guesses).rows == Import(path, use_guesses=True).rows == expected


def test_half_of_a_columns_name_is_no_guess():
    path = as_csv("catalyst,pH,Yield CO (%),Volume (mL),Solvent,Electron donor\nFe,7,5,2,DMF,TEA")
    guesses = Import(path, PHOTO).notes.unknown_headers
    assert [*guesses.values()] == [None, None, None, "e-D"]


def test_what_may_be_an_oversight_is_pointed_out():
    unit, gap = Import(as_csv("host,guest,ka (M)\nCB8,G1,7\n,G2,9")).notes.warnings
    assert "ka (M) does not convert to M-1" in unit and "line 3: host is empty" in gap


def test_what_a_header_says_of_a_column_without_a_unit_is_pointed_out():
    order, unit = Import(as_csv("guest_host_ratio (H:G),logka (mM-1)\n1:2,3")).notes.warnings
    assert "H:G" in order and "guest first" in order and "mM-1" in unit
    assert not Import(as_csv("host,logka (M-1)\nCB8,3")).notes.warnings


def test_a_guess_does_not_supply_a_unit():
    path = as_csv("host,guest,Temp\nCB8,G1,30")
    assert Import(path).notes.unknown_headers == {"Temp": "temperature [?]"}
    with pytest.raises(InputError, match="Temp gives no unit"):
        Import(path, use_guesses=True)


@either_format
def test_a_sheet_with_no_known_header_gets_guesses_and_its_papers_stay_apart(save):
    path = save("My list\nSource,Macrocycle,Ligand\ndoi:10.5000/a,CB8,G1\ndoi:10.5000/b,CB6,G2")
    first = Import(path, doi="")
    assert not first.rows
    assert first.notes.unknown_headers == {"Source": "doi", "Macrocycle": "host", "Ligand": "guest"}
    assert [*Import(path, doi="", use_guesses=True).papers] == ["10.5000/a", "10.5000/b"]


def test_a_doi_above_a_table_names_its_paper():
    text = "From 10.5000/a\nhost,ka\nCB8,7\n\nFrom doi.org/10.5000/b\nhost,ka\nCB6,9"
    assert [*Import(as_csv(text), doi="").papers] == ["10.5000/a", "10.5000/b"]


def test_a_doi_on_a_line_of_its_own_heads_the_rows_below_it():
    text = "host,ka\n10.5000/a\nCB8,7\n* As in 10.5000/c\nCB7,8\nRoe 2019 (10.5000/b)\nCB6,9"
    papers = Import(as_csv(text), doi="").papers
    assert {doi: len(rows) for doi, rows in papers.items()} == {"10.5000/a": 2, "10.5000/b": 1}
    below = "host,ka\nCB8,7\nSource: 10.5000/a\n\nhost,ka\nCB6,9\nSource: 10.5000/b"
    with pytest.raises(InputError, match="line 2 has no DOI above it"):
        Import(as_csv(below), doi="", skip_bad=True)


def test_a_hyperlink_gives_the_doi_that_its_text_lacks():
    def change(sheet):
        sheet["A2"].hyperlink = sheet["A3"].hyperlink = "https://doi.org/10.5000/a"

    path = as_workbook("Link,host,ka\nhere,CB8,7\n10.5000/b,CB6,9", change=change)
    assert [*Import(path, doi="", use_guesses=True).papers] == ["10.5000/a", "10.5000/b"]


@pytest.mark.parametrize(
    ("text", "dois"),
    [
        ("Roe, R. Made-up Lett. 2019, 3, 10. DOI: 10.5000/x.1.", ["10.5000/x.1"]),
        ("Roe 2019 (10.5000/S01(99)4-X), p. 3", ["10.5000/S01(99)4-X"]),
        ("https://example.org/doi/10.5000%2Fx/full?ref=1", ["10.5000/x"]),
        (
            "10.5000/(SICI)1(1)3:1<5::AID-A5>3.0.CO;2-X",
            ["10.5000/(SICI)1(1)3:1<5::AID-A5>3.0.CO;2-X"],
        ),
        ("10.5000/a;10.5000/b", ["10.5000/a", "10.5000/b"]),
        ("10.5000/a,Table 2 and 10.5000/b[12]", ["10.5000/a", "10.5000/b"]),
        ("Roe 2019", []),
    ],
)
def test_a_doi_is_found_in_a_citation(text, dois):
    assert find_dois(text) == dois


def test_a_new_topic_opens_or_is_not_written(cli):
    Path("t.csv").write_text("paper;alloy;k [10^-6/K];strain\na;brass;18,125;0,5\n")
    assert cli("gold", "import", "t.csv", topic="Alloys").status == 0
    written = json.loads(Path("datasets/Alloys/gold/a.json").read_text())["experiments"]
    assert written == [{"alloy": "brass", "k [10^-6/K]": "18.125", "strain": "0.5"}]
    Path("t.csv").write_text("paper,alloy,T [K],T [°C]\na,brass,300,40\n")
    refused = cli("gold", "import", "t.csv", topic="Others")
    assert "would not open" in refused.err and not list(Path("datasets/Others").glob("gold/*"))


def test_a_table_that_a_model_wrote_stays_a_draft(cli):
    Path("t.csv").write_text("paper,row,host,ka [M-1],problems\na,1,CB8,7,\n")
    [file] = cli("gold", "import", "t.csv", "--json").json["publications"]
    assert "a model wrote" in file["draft"]


def test_the_reference_cases_are_read_right_or_refused(shared):
    warm = {"host conc": "0.002", "temperature": "298.15"}
    expected = {name: [warm] for name in ("units-above", "units-in-format", "units-row-in")}
    expected |= {
        "units-row-merged": [warm],
        "unit-column": [{"cat conc": "500"}, {"cat conc": "20"}],
        "capital-header": [{"host conc": "0.0005"}],
        "superscript": [{"ka": ka} for ka in ("120000", "10000", "350", "350", "0.03")],
        "two-tables": [{"host": "CB7"}, {"host": "CB8"}],
    }
    expected |= {name: [{"logka": "3.079"}, {}] for name in ("german-commas", "german-text-cells")}
    expected |= {name: [{}] for name in ("footnote-row", "legend-sheet", "doi-in-citation")}
    expected |= {name: [{}, {}] for name in ("total-row", "doi-full-stop")}
    expected |= {name: [] for name in ("foreign-headers", "article-doi")}
    refused = dict.fromkeys(("units-row-factor", "factor-header"), "has a factor")
    refused |= dict.fromkeys(("dates", "unclosed-quote", "german-thousands"), "line 2")
    refused |= {"doi-blank": "lines 3, 5"}
    for path in (shared / "cases/sheets").iterdir():
        if path.stem in refused:
            with pytest.raises(InputError, match=refused[path.stem]):
                Import(path, doi="")
        elif path.stem in expected:
            done = Import(path, PHOTO if path.stem == "unit-column" else HOST_GUEST, doi="")
            pairs = zip(done.rows, expected[path.stem], strict=True)
            assert all(cells.items() <= row.items() for row, cells in pairs), path.name
            assert len(done.papers) <= 1


def test_the_manuals_example(cli):
    page = (Path(__file__).parents[2] / "docs/spreadsheets.md").read_text(encoding="utf-8")
    Path("binding.csv").write_text(page.split("```")[1].removeprefix("csv\n"), encoding="utf-8")
    first, second = (line.split()[1:] for line in page.split("```")[3].splitlines()[1:])
    assert cli(*first).status == 2 and cli(*second).status == 0
    file = json.loads(Path("datasets/Host_Guest_interaction/gold/10.5555_a.json").read_text())
    assert file["experiments"] == [
        {"host": "CB[7]", "guest": "choline", "kd": "2.5e-6", "temperature": "298.15"}
    ]
