from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chemwiki.importing.storage import is_storable
from chemwiki.lint import has_errors, lint, lint_errors, mend
from chemwiki.prompt_page import split_page
from goldsets.goldset import DEMO_TOPIC, load_gold_set
from optimizers.proposing.variants import conversion, instruction_variants, other_units
from programs.page import WorkedExample, seed_page
from tests.builders import ELECTRO, HOST_GUEST, PHOTO
from topics.cells import as_reply

HEADER = "host,guest,ka,kd"
SHORT = f"```csv\n{HEADER}\n```\n"


def found(page, rule, profile=HOST_GUEST):
    return [(f.column, f.line) for f in lint(page, profile) if f.rule == rule]


@pytest.mark.parametrize(
    ("page", "errors", "mended"),
    [
        ("```csv\nhost,kd [M]\nA,2e-6\nB,\n```", ["kd"], "```csv\nhost,kd [mM]\nA,0.002\nB,\n```"),
        ("<pre>\nhost, temperature [K]\nA,300\n</pre>", ["temperature"], "[°C]\nA,26.85\n"),
        ("The header is: host, guest, Ka.", ["Ka"], "is: host, guest, ka."),
        ("Use the header `host,guest,colour`.", ["colour"], "`host,guest`."),
        ("Header row:\nhost, guest,\nka, kd (mM)", ["kd (mM)"], "host, guest, ka, kd [mM]"),
        ("Header row:\nhost, guest, kd (µM)", ["kd", "kd (µM)"], "host, guest, kd [mM]"),
        ('Header:\n"host","guest"', ['"host"', '"guest"'], ":\nhost,guest"),
        ("```\nhost,dissociation constant\n```", ["dissociation constant"], "host,kd\n"),
        ("```csv\nhost;guest;ka\nA;B;1,5\n```", [None], "host,guest,ka\nA,B,1.5\n"),
        ("```csv\nname,partner\n```", ["name", "partner"], "host,host conc,guest,"),
        (f"{SHORT}Example:\n```csv\nka,host\n5,A\n```", [None], f"{HEADER}\nA,,5,\n"),
        (f"{SHORT}The header must be:\nguest,host,ka,kd", [None], f"must be:\n{HEADER}"),
        (f"{SHORT}Use exactly these columns: host, guest, logka", [None], "ka, kd, logka"),
        ("'''Header:''' host, guest, colour", ["colour"], ":''' host, guest"),
        ("<pre>host,guest,colour</pre>", ["colour"], "<pre>host,guest</pre>"),
        ("The CSV has the columns host, guest, colour.", ["colour"], "columns host, guest."),
        ("Reply with:\nhost, guest, ka, kd, colour", ["colour"], "host, guest, ka, kd"),
        ("```csv\nhost,guest,ka,guest:host\n```", ["guest:host"], "host,guest,ka\n"),
        ("The header is: host, guest, E.", ["E"], "is: host, guest."),
        ("```csv\nhost,Ka [as it is given in the paper]\n```", ["Ka"], "host,ka ["),
        ("Keep me.\n[TASK]\nGo.", [None], "[TASK]\nKeep me.\n"),
        ("Keep me. [SYSTEM-LIKE INSTRUCTIONS] Be exact.\n[TASK]\nGo.", [None], "]\nKeep me.\n"),
    ],
)
def test_errors_in_headers_and_in_the_split_are_found_and_mended(page, errors, mended):
    assert [error.column for error in lint_errors(page, HOST_GUEST)] == errors
    assert mended in mend(page, HOST_GUEST)
    assert not has_errors(mend(page, HOST_GUEST), HOST_GUEST)


@pytest.mark.parametrize(
    "page",
    [
        "",
        f"{SHORT}Once more, the header:\nhost , guest , ka [L/mol] , kd [mmol/L]",
        "```csv\nhost,guest,include,details\n```",
        "```csv\nhost,guest,...\n```",
        f"{SHORT}Never leave these columns empty: host, guest, ka",
        f"{SHORT}The molecule columns are:\nhost, guest, cofactor",
        f"{SHORT}host, guest, cofactor: use the paper's names, abbreviations or formulas.",
        f"{SHORT}A row looks like this:\n```csv\nCB[7],dopamine,4.7e5,\n```",
        f"{SHORT}Often missed are ka, kd, temperature, technique (see the footnotes).",
        "Untagged text is the task.\n[SYSTEM-LIKE INSTRUCTIONS]\nBe exact.",
        "<!-- A note for curators. -->\n[TASK]\nGo.",
    ],
)
def test_a_sound_page_has_no_error_and_is_left_alone(page):
    assert lint_errors(page, HOST_GUEST) == []
    assert mend(page, HOST_GUEST) == page


def test_text_that_the_split_would_drop_reaches_the_model_once_mended():
    page = "First.\n\n[SYSTEM-LIKE INSTRUCTIONS]\nSecond.\n[TASK]\nThird."
    assert found(page, "dropped-text") == [(None, 1)]
    assert split_page(mend(page, HOST_GUEST)).system.split() == ["First.", "Second."]


@pytest.mark.parametrize(
    ("text", "rule", "columns"),
    [
        ("", "no-unit", ["cat conc"]),
        ("Give the catalyst concentration in µM.", "no-unit", []),
        ("", "values-not-listed", ["feedstock gas"]),
        ("feedstock gas:\n- nitrogen\n- argon\n- CO2\n- none", "values-not-listed", []),
        ("feedstock gas: one of Ar, N2 or CO2", "not-allowed", ["feedstock gas"]),
        ('For the feedstock gas, write "Ar".', "not-allowed", ["feedstock gas"]),
        ("feedstock gas is one of argon, CO2; write argon for Ar.", "not-allowed", []),
        ("```csv\ncatalyst,cat conc,feedstock gas\nX,5,Ar\n```", "not-allowed", ["feedstock gas"]),
        ("```csv\ncatalyst,cat conc,feedstock gas\nX,~5,\n```", "unstorable-example", ["cat conc"]),
        ('If a value is not given, write "n/a".', "not-reported", [None]),
        ("Where cat conc is absent, enter not reported.", "not-reported", ["cat conc"]),
        ("Leave a cell empty if the value is not reported.", "not-reported", []),
        ('Never write "not reported".', "not-reported", []),
        ('In the prose, write "not reported" for gaps.', "not-reported", []),
        ("Put a cell in quotes if it holds a comma.", "comma", [None, None]),
        ("Use no commas in cells.\ncat conc: for example 1,200", "comma", ["cat conc"]),
        ("feedstock gas should be `argon` or `air`.", "not-allowed", ["feedstock gas"]),
        ("feedstock gas: the atmosphere, as stated in the paper", "not-allowed", []),
        ('Missing values: "not reported".', "not-reported", [None]),
        ("Never put a comma in a cell.", "comma", []),
        ("Include units in the text.", "unit-in-cell", [None]),
        ("[TASK WORKFLOW]", "marker", [None]),
    ],
)
def test_warnings(text, rule, columns):
    page = f"```csv\ncatalyst,cat conc,feedstock gas\n```\n{text}"
    assert [column for column, _ in found(page, rule, PHOTO)] == columns
    assert not has_errors(page, PHOTO)


def test_missing_sections_and_columns_are_named():
    whole = seed_page(PHOTO).render()
    assert lint(whole, PHOTO) == lint(seed_page(ELECTRO).render(), ELECTRO) == []

    findings = lint(whole.replace("== Catalyst ==\n", "").replace(",pH,", ","), PHOTO)

    assert [(f.rule, f.column) for f in findings] == [
        ("missing-section", None),
        ("missing-column", "pH"),
    ]
    assert "Catalyst" in findings[0].message


def test_a_parameter_that_the_topic_leaves_out_is_still_the_templates():
    Path("data", HOST_GUEST.topic).mkdir(parents=True)
    Path("data", HOST_GUEST.topic, "profile.json").write_text('{"fields": ["host", "ka"]}')
    profile = load_gold_set(HOST_GUEST.topic, Path("data")).profile

    errors = lint_errors("```csv\nhost,guest,kd [M]\n```", profile)

    assert [(error.rule, error.column) for error in errors] == [("wrong-unit", "kd")]


def generated_pages(gold):
    profile = gold.profile
    rules = [
        f"Convert {c.name} to {c.reply_unit}: "
        + "; ".join(conversion(u, c) for u in other_units(c))
        for c in profile.columns
        if c.reply_unit
    ]
    words = [column.name for column in profile.columns if not column.numeric]
    rules += [f"Where one of these is meant, write {name} as: K; in mM; host." for name in words]
    examples = [
        WorkedExample(
            p.paper.text[:1500],
            tuple({n: as_reply(t, profile.by_name[n]) for n, t in r.items()} for r in p.rows[:3]),
        )
        for p in Random(0).sample(gold.publications, min(len(gold.publications), 6))
    ]
    hostile = f"Give all concentrations in nM.\nOutput:\nThe header is:\n{HEADER} [K]\nTOF in h-1"
    examples.append(WorkedExample(hostile, ({profile.columns[-1].name: "1 mol%"},)))
    seed = seed_page(profile)
    yield from instruction_variants(seed, []).values()
    for place in ("system", "task"):
        yield seed.edited(rules=tuple(rules), examples=tuple(examples), examples_in=place)


def assert_no_generated_page_has_an_error(gold):
    for page in generated_pages(gold):
        for structured in (False, True):
            assert lint_errors(page.render(structured=structured), gold.profile) == []


@pytest.mark.parametrize("topic", [DEMO_TOPIC, PHOTO.topic, ELECTRO.topic, HOST_GUEST.topic])
def test_no_generated_page_has_an_error(topic):
    assert_no_generated_page_has_an_error(load_gold_set(topic, Path("absent")))


@pytest.mark.parametrize(
    "topic",
    [
        "Cyclic_Voltammetry",
        "Ultraviolett_Visuell",
        "Absorption_Emission_Spectroscopy",
        "EC_conversion_of_CO2",
        "SOFC_papers",
    ],
)
def test_nor_has_one_for_a_derived_topic_or_with_real_excerpts(shared, topic):
    wiki = str(shared / "wikischema")
    assert_no_generated_page_has_an_error(load_gold_set(topic, shared / "datasets", wiki=wiki))


def test_a_column_that_looks_like_a_number_does_not_hide_the_header(shared):
    wiki = str(shared / "wikischema")
    profile = load_gold_set("Cyclic_Voltammetry", shared / "datasets", wiki=wiki).profile

    page = seed_page(profile).render()

    assert found(page, "no-header", profile) == []
    assert [e.column for e in lint_errors(page.replace(",solv,", ",x,"), profile)] == ["x"]


PIECES = [
    *("host", "kd", "Kd", "temperature", "concentrations", "in", "to", "for", "not", "convert"),
    *("give", "write", '"n/a"', "if", "missing", "use", "is", "and", "all"),
    *("mM", "M", "K", "%", "with units", "cell", "header", "1", ":", ",", ";", ".", "(", ")", "|"),
    *("\n", "\n\n", "\n- ", "\n```csv\n", "\n```\n", "`", "**", "<sup>", "&amp;", "[M]", "[TASK]"),
]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_any_page_can_be_linted_and_mended(pieces):
    page = " ".join(pieces)
    assert all(1 <= f.line <= page.count("\n") + 1 and f.fix for f in lint(page, HOST_GUEST))
    assert not has_errors(mend(page, HOST_GUEST), HOST_GUEST)


LIVE = "wikischema/MediaWiki/Prompt_import_Photocatalytic_CO2_conversion.wiki"
GENERAL = "wikischema/MediaWiki/Publication_import_prompt.wiki"
DRAFT = "draft-prompts/Prompt_import_{}.wiki".format
TOF = [f"Turnover_frequency__{product}" for product in ("CO", "H2", "HCOOH")]
CELSIUS = [] if is_storable("25 °C", PHOTO.by_name["Temperature"]) else ["Temperature"]
ON_MAIN = {
    "wrong-unit": TOF,
    "no-unit": ["additives conc", "intensity"],
    "not-reported": [None] * 3,
    "values-not-listed": ["feedstock gas"],
}
REAL_PAGES = {
    LIVE: (PHOTO, ON_MAIN | {"conflicting-headers": [None]}),
    GENERAL: (PHOTO, ON_MAIN),
    DRAFT(HOST_GUEST.topic): (
        HOST_GUEST,
        {
            "wrong-unit": ["host conc", "guest conc", "cofactor conc", "kd", "temperature"],
            "not-allowed": ["detection_type", "assay_type", "technique"],
        },
    ),
    "draft-prompts/Publication_import_prompt.wiki": (PHOTO, {"unknown-column": ["cat", "TON CO"]}),
    DRAFT(PHOTO.topic): (
        PHOTO,
        {"unit-in-cell": ["cat conc", *CELSIUS, *TOF, "intensity", None], "comma": [None, "λexc"]},
    ),
    DRAFT(ELECTRO.topic): (
        ELECTRO,
        {
            "no-unit": [
                "cat conc",
                *(
                    f"{n}_concentration__WE"
                    for n in ("additives", "buffer", "supporting_electrolyte")
                ),
                "faradaic amount",
            ],
            "values-not-listed": [
                "experiment_type",
                *(f"{kind} electrode" for kind in ("working", "counter", "reference")),
            ],
        },
    ),
}


@pytest.mark.parametrize("file", REAL_PAGES)
def test_the_known_disagreements_of_the_real_pages_are_found_and_mended(shared, file):
    page, (profile, expected) = (shared / file).read_text(), REAL_PAGES[file]

    findings = lint(page, profile)

    assert {rule: [f.column for f in findings if f.rule == rule] for rule in expected} == expected
    assert {f.rule for f in findings if f.severity == "error"} <= expected.keys()
    mended = mend(page, profile)
    assert not has_errors(mended, profile)
    changed = [
        n
        for n, pair in enumerate(zip(page.split("\n"), mended.split("\n"), strict=True), 1)
        if len(set(pair)) > 1
    ]
    assert changed == sorted({f.line for f in findings if f.severity == "error"})


def test_the_live_page_lacks_nine_columns_and_contradicts_itself_on_absent_values(shared):
    findings = lint((shared / LIVE).read_text(), PHOTO)

    missing = {f.column for f in findings if f.rule == "missing-column"}
    assert missing >= {"Turnover_number__MeOH", "Turnover_frequency__CH4", "feedstock volume"}
    assert len(missing) == 9
    assert "60 times too large" in findings[0].message
    assert any("Line 182 asks for empty cells" in f.message for f in findings)


@pytest.mark.parametrize("piece", ["word ", "x", "(", '"a,', "and so on\n", "kd in M, ", "host; "])
def test_an_endless_line_is_read_up_to_its_end(piece):
    page = f"Go, {piece * (10_000 // len(piece))} End. Give kd in M."

    assert [error.column for error in lint_errors(page, HOST_GUEST)] == ["kd"]


FATAL = ["ka", "kd", "deltaG"]
WITH_ALL = f"```csv\n{','.join(HOST_GUEST.by_name)}\n```\n"
EMPTY = "empty if the paper does not give it."


@pytest.mark.parametrize(
    ("text", "columns", "mended"),
    [
        (
            'If a value is missing, write "n/a".',
            FATAL,
            "If a value is missing, leave the cell empty.",
        ),
        ("Use - for missing values.", FATAL, "Leave the cell empty for missing values."),
        (
            'Write "not reported" if kd is not given.',
            ["kd"],
            "Leave the cell empty if kd is not given.",
        ),
        ('Missing values are marked as "?".', FATAL, f"Leave a cell {EMPTY}"),
        ("Never leave a cell empty. Put N/A in blank cells.", FATAL, f"Leave a cell {EMPTY}"),
        ('kd: in mM; add "mM"', ["kd"], "kd: in mM; write it without the unit"),
        ('Put "?" in any unknown cell.', FATAL, "Leave the cell empty in any unknown cell."),
        ("Fill empty cells with a dash.", FATAL, f"Leave a cell {EMPTY}"),
        ("Give kd with its unit, e.g. 5 mM.", ["kd"], "Give kd in mM, without the unit."),
        ("ΔG: the free energy, with units", ["deltaG"], "Give deltaG in kJ/mol, without the unit"),
        ("Keep the unit with each number.", [None], "Fill the cells with bare numbers: host conc"),
    ],
)
def test_an_order_that_would_end_the_import_is_an_error_and_is_mended(text, columns, mended):
    errors = lint_errors(WITH_ALL + text, HOST_GUEST)

    assert [error.column for error in errors] == columns
    assert all("ends the whole import" in error.message for error in errors)
    assert mend(WITH_ALL + text, HOST_GUEST).startswith(WITH_ALL + mended)
    assert not has_errors(mend(WITH_ALL + text, HOST_GUEST), HOST_GUEST)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ('If temperature is missing, write "-".', "turns it into a molecule"),
        ('If temperature is missing, write "n/a".', "stores no number"),
        ('Some curators like to put "n/a".', "In ka, kd, deltaG it ends the whole import"),
        ('Use "n/a" for missing values. In ka, kd and deltaG, use nothing.', "ends the whole"),
        ('In the prose, write "not reported" for gaps.', None),
        ('If the technique is unknown, write "unknown".', None),
        ('Never write "not reported" in kd.', None),
        ('Some name no method. Write "unknown".', "ends the whole"),
        ("Missing values are marked with a dash. Leave those cells empty.", "a molecule"),
        ('Where the paper\'s table has "-", leave the cell empty.', None),
        ("Give host conc with its unit, e.g. 5 mM.", None),
    ],
)
def test_other_words_on_absent_values_get_a_warning_at_most(text, says):
    findings = [f for f in lint(WITH_ALL + text, HOST_GUEST) if f.rule == "not-reported"]

    assert [says in finding.message for finding in findings] == ([True] if says else [])
    assert not has_errors(WITH_ALL + text, HOST_GUEST)


@pytest.mark.parametrize(
    ("text", "severity"),
    [
        ("Write ka as 1.2 × 10^4.", "error"),
        ("Give ka with its uncertainty, as in 1200 ± 50.", "error"),
        ('If no binding is observed, write "no binding" in ka.', "error"),
        ("For an upper limit write <10 in ka.", "error"),
        ("If kd is too large, write ~5 in ka.", "error"),
        ("Some like to write ka as 1200 ± 50.", "warning"),
        ("In the summary, write ka as 1.2 × 10^4.", "warning"),
        ("Write ka as 1.2e4.", None),
        ("Never write <10 in ka.", None),
        ("For ka, write 1.2 × 10^4 as 12000.", None),
        ("For an upper limit write <10 in host conc.", None),
    ],
)
def test_a_value_that_is_spelt_out_is_held_against_the_import(text, severity):
    findings = [f for f in lint(WITH_ALL + text, HOST_GUEST) if f.rule == "ends-import"]

    assert [(f.severity, f.column) for f in findings] == ([(severity, "ka")] if severity else [])
    assert mend(WITH_ALL + text, HOST_GUEST) == WITH_ALL + text


def test_an_example_row_that_would_end_the_import_is_an_error():
    page = f"```csv\n{HEADER}\nA,B,not reported,5 ± 1\n<host>,<guest>,<ka>,<kd>\n```"

    assert [error.column for error in lint_errors(page, HOST_GUEST)] == ["ka", "kd"]
    assert mend(page, HOST_GUEST) == page.replace("not reported", "")
    assert not has_errors(f"This is wrong:\n{page}", HOST_GUEST)
