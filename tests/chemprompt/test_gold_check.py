from pathlib import Path

import pymupdf
import pytest

from benchmarks.planted_errors import measure
from tests.curator import Topic

PROFILE = {
    "fields": ["host", "conc", "time", "potential", "temperature", "count"],
    "moleculeFields": ["host"],
    "expectedUnits": {"conc": "µM", "time": "h", "potential": "V", "temperature": "°C"},
    "columns": {"count": {"kind": "number"}},
}


@pytest.fixture
def topic(tmp_path, cli):
    return Topic(tmp_path / "data", cli, PROFILE)


@pytest.mark.parametrize(
    ("paper", "row", "expected"),
    [
        ("We used 0.05 mM of it.", {"conc": "50"}, None),
        ("We used 0.05 mM of it.", {"conc": "0.05"}, ("scale", "50")),
        ("We used 0.05 and 0.2 mM, and 3 µM dye.", {"conc": "0.05"}, ("scale", "50")),
        ("Host | c (mM)\nCB7 | 0.05", {"host": "CB7", "conc": "0.05"}, ("scale", "50")),
        ("Host | c (10^-5 M)\nCB7 | 5", {"host": "CB7", "conc": "50"}, None),
        ("It took 30 min.", {"time": "30"}, ("scale", "0.5")),
        ("It was kept at 298 K.", {"temperature": "298"}, ("scale", "24.85")),
        ("It ran at 510 °C9,10 at an angle of 0.51°.", {"temperature": "510"}, None),
        ("It ran at room temperature.", {"temperature": "25"}, None),
        ("It ran at room temperature, and at -23 °C.", {"temperature": "23"}, None),
        ("It was kept at 77 K.", {"temperature": "-77 K"}, ("sign", "-196.15")),
        ("The onset is at −1.25 V.", {"potential": "1.25"}, ("sign", "-1.25")),
        ("It turned over 1850 times.", {"count": "1580"}, ("digit", "1850")),
        ("It took 99.99 h.", {"time": "10"}, ("not found", None)),
        ("It took 100 h.", {"time": "10"}, ("scale", "100")),
        ("It turned over often, at 7 h-1.", {"count": "1000"}, ("not found", None)),
        ("It turned over often.", {"count": "1580"}, ("not found", None)),
        (" | A | B\nTime (min) | 30 | 96\nIt took 7 h.", {"time": "1.6"}, None),
        (" | A | B\nTime (min) | 30 | 96", {"time": "96"}, ("scale", "1.6")),
        ("The onset is at \ufffd1.25 V.", {"potential": "-1.25"}, ("not found", None)),
        ("It is \ufffd1.25 V. Then 1.25 V.", {"potential": "-1.25"}, ("not found", None)),
        ("It turned over 4.7 \ufffd 10^4 times.", {"count": "47000"}, ("not found", None)),
        ("It turned over \ufffd1850 times.", {"count": "1580"}, ("not found", None)),
        ("Host | t (\ufffd10^3 h)\nCB7 | 7", {"host": "CB7", "time": "7000"}, ("not found", None)),
        ("Nothing was formed.", {"count": "0", "host": "Molecule:100001"}, None),
    ],
)
def test_a_value_is_held_against_the_paper(topic, paper, row, expected):
    topic.add("a", [{}, row], paper)
    findings = topic.gold("check", "--json").json["findings"]
    assert [(f["kind"], f["suggestion"]) for f in findings] == ([expected] if expected else [])
    assert all(f["row"] == 1 and (f["quote"] or "") in paper for f in findings)


def said(topic):
    return {(f["kind"], f["suggestion"]) for f in topic.gold("check", "--json").json["findings"]}


def test_another_rows_result_is_not_suggested(topic):
    topic.add("a", [{"time": "198"}, {"time": "398"}], "One took 198 h, and one 200 h more.")
    assert said(topic) == {("not found", None)}


def test_a_unit_of_the_topics_own_may_have_a_subscript(tmp_path, cli):
    topic = Topic(tmp_path, cli, {"fields": ["hardness"], "expectedUnits": {"hardness": "HV"}})
    topic.add("a", [{"hardness": "220"}], "Others reach 226 HV. Ours has 220 ± 37 HV0.1.")
    assert said(topic) == set()


@pytest.mark.parametrize(("times", "is_doubted"), [("\ufffd", False), ("9", True)])
def test_numbers_beside_unreadable_glyphs_do_not_make_it_another_paper(topic, times, is_doubted):
    mantissas = ["4.1", "5.3", "6.7", "8.2"]
    paper = " ".join(f"It reached {mantissa} {times} 10^4 turnovers." for mantissa in mantissas)
    topic.add("a", [{"count": f"{mantissa}e4"} for mantissa in mantissas], paper)
    assert (("wrong paper", None) in said(topic)) == is_doubted


def test_faults_of_files_and_rows(topic):
    sound = {"host": "CB7", "conc": "5"}
    topic.add("empty", [], "Nothing.")
    topic.add("lost", [sound])
    topic.add("odd", [sound | {"hots": "x"}, {"host": "CB[7]", "conc": "5.0"}], "CB7 at 5 µM.")
    topic.add("twin", [sound], doi="10.1000/ODD", text="texts/odd.txt")
    topic.add("draft", [{"conc": "-5"}, {"time": "long"}], "At -5 µM.", confirmed=False)
    topic.add("passage", [sound], "Again CB7 at 5 µM.", doi="10.1000/odd")
    done = topic.gold("check", "--json")
    assert done.status == 1
    assert {
        (f["publication"], f["kind"], f["row"], f["column"]) for f in done.json["findings"]
    } == {
        ("empty", "no rows", None, None),
        ("lost", "missing paper", None, None),
        ("odd", "unknown column", None, "hots"),
        ("odd", "duplicate row", 1, None),
        ("twin", "duplicate id", None, None),
        ("draft", "unconfirmed", None, None),
        ("draft", "sanity", 0, "conc"),
        ("draft", "unit", 1, "time"),
    }


def test_a_wrong_paper_is_one_finding(topic):
    with pymupdf.open() as pdf:
        pdf.new_page().insert_text((72, 72), "A study of bees. doi:10.5555/bees")
        pdf.save(topic.folder / "a.pdf")
    (topic.folder / "b.pdf").write_text("<html>Sign in</html>")
    topic.add("a", [{"host": "CB7", "conc": "17", "time": "13", "count": "811"}], pdf="a.pdf")
    topic.add("b", [{"conc": "5"}], pdf="b.pdf")
    first, second = topic.gold("check", "--json").json["findings"]
    assert first["kind"] == second["kind"] == "wrong paper" and "10.5555/bees" in first["message"]


def test_warnings_fail_only_when_strict(topic):
    topic.add("a", [{"conc": "5"}], "At 5 mM.")
    assert (topic.gold("check").status, topic.gold("check", "--strict").status) == (0, 1)


@pytest.mark.parametrize("corpus", ["demo", "SOFC_papers"])
def test_planted_errors_of_scale_are_found(request, corpus):
    folder = Path(__file__).parents[2] / "datasets/Demo_host_guest"
    if corpus != "demo":
        folder = request.getfixturevalue("shared") / "datasets" / corpus
    tally = measure(folder, seed=1, parts=["test"])
    assert tally["scale", "flagged"] >= 0.9 * tally["scale", "all"] > 0
    assert tally["sound", "flagged"] < 0.05 * tally["sound", "all"]


def test_a_number_from_ocr_gives_no_suggestion(topic):
    scan = pymupdf.open().new_page()
    scan.insert_image(scan.rect, pixmap=scan.get_pixmap(dpi=10), keep_proportion=False)
    scan.insert_text((50, 80), "The onset is at 1.25 V.", render_mode=3)
    topic.add("a", [{"potential": "-1.25"}], pdf="pdfs/a.pdf")
    (topic.folder / "pdfs").mkdir(exist_ok=True)
    scan.parent.save(topic.folder / "pdfs" / "a.pdf")
    assert said(topic) == {("not found", None)}
