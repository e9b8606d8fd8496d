"""What the text of a PDF looks like, on PDFs that are built here."""

from pathlib import Path

import pymupdf
import pytest

from goldsets.pdf import PdfText, read_pdf

RULED = "table {border-collapse: collapse} td {border: 0.5pt solid black; padding: 2pt 8pt}"


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def saved_and_read(document) -> PdfText:
        path = Path(tmp_path, "paper.pdf")
        document.save(path)
        return read_pdf(path)

    return saved_and_read


def typeset(html, css="", rotate=0):
    document = pymupdf.open()
    document.new_page().insert_htmlbox((50, 50, 500, 700), html, css=css, rotate=rotate)
    return document


def with_lines(lines):
    document = pymupdf.open()
    page = document.new_page()
    for number, line in enumerate(lines):
        page.insert_text((50, 80 + 13 * number), line)
    return document


def with_font(name, before, sign, after):
    """One line, whose `sign` is set in a Latin font that goes by `name`."""
    document = pymupdf.open()
    page = document.new_page()
    x = 50
    for text, font in ((before, "helv"), (sign, "tiro"), (after, "helv")):
        page.insert_text((x, 80), text, fontname=font)
        x += pymupdf.Font(font).text_length(text)
    xref = next(font[0] for font in page.get_fonts() if font[4] == "tiro")
    document.xref_set_key(xref, "BaseFont", f"/{name}")
    widths = " ".join(
        str(round(1000 * w)) for w in map(pymupdf.Font("tiro").glyph_advance, range(256))
    )
    for key, value in (("FirstChar", "0"), ("LastChar", "255"), ("Widths", f"[{widths}]")):
        document.xref_set_key(xref, key, value)
    return document


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("K<sub>a</sub> = 1.2 × 10<sup>5</sup> M<sup>−1</sup>", "Ka = 1.2 × 10^5 M^-1"),
        ("3 × 10⁻⁴ M of CO₂", "3 × 10^-4 M of CO2"),
        ("at pH 7.4<sup>12,13</sup> and 298<sup>4–6</sup>", "at pH 7.4^12,13 and 298^4-6"),
        ("by <sup>1</sup>H NMR of SO<sub>4</sub><sup>2−</sup>", "by ^1H NMR of SO4^2-"),
        ("<sup>13</sup>C", "^13C"),
        ("K<sub>assoc</sub><sup>a</sup>", "Kassoc^a"),
        ("in P2<sub>1</sub>/c", "in P2_1/c"),
        ("5 μM and 6 µM", "5 µM and 6 µM"),
        ("25 <sup>o</sup>C, 30 ºC, 35 ˚C, 40 ◦C", "25 °C, 30 °C, 35 °C, 40 °C"),
        ("<b>The ﬁrst</b> <i>efficient</i> <s>host</s>", "The first efficient host"),
        ("<h1>Results</h1><p>One.</p><p>Two.</p>", "Results\nOne.\nTwo."),
        ("Guests bind in water. " * 12, ("Guests bind in water. " * 12).strip()),
    ],
)
def test_conventions(read, html, expected):
    assert read(typeset(html)) == PdfText((expected,))


@pytest.mark.parametrize(
    ("font", "sign", "printed"),
    [
        ("Symbol", "m", "µ"),
        ("SymbolMT", "m", "µ"),
        ("ABCDEF+AdvP3F4C13", "m", "µ"),
        ("AdvGRTU", "m", "µ"),
        ("AdvPSMP13", "l", "µ"),
        ("AdvTT454a7a89", "b", "<"),
        ("SymbolMT", "´", "×"),
    ],
)
def test_a_font_that_the_file_lacks_is_read_by_its_name(read, font, sign, printed):
    text = read(with_font(font, "1 mM or 5 ", sign, "M"))
    assert text == PdfText((f"1 mM or 5 {printed}M",))


@pytest.mark.parametrize(("font", "sign"), [("AdvP999999", "m"), ("F7", "m"), ("AdvP3F4C13", "j")])
def test_a_letter_that_may_be_greek_is_flagged(read, font, sign):
    text = read(with_font(font, "Kd is 5 ", sign, "M"))
    (flag,) = text.flags
    assert text.pages == ("Kd is 5 \ufffdM",)
    assert flag.page == 1 and "5 \ufffdM" in flag.message


def test_an_italic_variable_is_not_flagged(read):
    assert read(with_font("Times-Italic", "where ", "m", " = 8")) == PdfText(("where m = 8",))


def test_one_problem_on_many_pages_is_one_flag(read):
    document = with_font("AdvP999999", "Kd is 5 ", "m", "M")
    for _ in range(5):
        document.fullcopy_page(0)
    (flag,) = read(document).flags
    assert "pages 1, 2, 3, 4, 5, 6" in flag.message


@pytest.mark.parametrize(
    ("head", "tail", "expected"),
    [
        ("com-", "plex", "complex"),
        ("titra-", "tion", "titration"),
        ("18-", "crown-6", "18-crown-6"),
        ("tert-", "butyl", "tert-butyl"),
        ("methyl-", "CD", "methyl-CD"),
        ("rim-", "bound", "rim-bound"),
    ],
)
def test_hyphens_at_the_end_of_a_line(read, head, tail, expected):
    text = read(with_lines([f"A complex forms with the {head}", f"{tail} in water."]))
    assert text.pages == (f"A complex forms with the {expected} in water.",)


@pytest.mark.parametrize("rotate", [0, 90])
def test_a_ruled_table_keeps_wrapped_and_empty_cells(read, rotate):
    html = (
        "<p>Before.</p><table><tr><td>Guest</td><td>K<sub>a</sub></td><td>n</td></tr>"
        "<tr><td>G1</td><td>2 ×<br>10<sup>5</sup></td><td>1</td></tr>"
        "<tr><td>G2</td><td></td><td>2</td></tr></table><p>After.</p>"
    )
    expected = "Before.\nGuest | Ka | n\nG1 | 2 × 10^5 | 1\nG2 |  | 2\nAfter."
    assert read(typeset(html, RULED, rotate)).pages == (expected,)


def test_a_table_without_rules(read):
    rows = [("Guest", "K", "pH"), ("hexanol", "120", "7.0"), ("octanol", "3400", "7.4")]
    document = with_lines(["Table 1. Constants in water."])
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            document[0].insert_text((50 + 120 * column, 110 + 16 * number), cell)
    assert read(document).pages[0].split("\n")[1:] == [" | ".join(row) for row in rows]


def test_a_tight_table_that_the_layout_model_misses_keeps_its_cells(read, monkeypatch):
    monkeypatch.setattr("goldsets.pdf.layout._modelled", lambda page: [])
    rows, document = [("10", "Fe", "300"), ("20", "Co", "440"), ("30", "Ni", "500")], with_lines([])
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            document[0].insert_text((50 + 27 * column, 110 + 13 * number), cell)
    assert read(document).pages[0].split("\n") == [" | ".join(row) for row in rows]


@pytest.mark.parametrize("drawing_order", [(0, 1), (1, 0)])
def test_the_left_column_is_read_first(read, drawing_order, monkeypatch):
    monkeypatch.setattr("goldsets.pdf.layout._modelled", lambda page: pytest.fail("It is slow."))
    columns = [
        ("The host was dissolved in water and stirred for an hour. " * 9).strip(),
        ("Each guest was then added in small portions at room temperature. " * 9).strip(),
    ]
    document = pymupdf.open()
    page = document.new_page()
    for side in drawing_order:
        page.insert_textbox((50 + 255 * side, 80, 290 + 255 * side, 700), columns[side])
    assert read(document).pages[0].split() == " ".join(columns).split()


def test_a_page_that_the_viewer_rotates(read):
    document = typeset("K = 4 × 10<sup>3</sup>")
    document[0].set_rotation(90)
    assert read(document).pages == ("K = 4 × 10^3",)


def test_text_that_is_printed_twice_is_read_once(read):
    document = with_lines(["K = 12"])
    document[0].insert_text((50.1, 80), "K = 12")
    assert read(document).pages == ("K = 12",)


def test_a_table_that_is_a_picture_is_flagged(read):
    document = with_lines(["Table 2. Binding constants."])
    document[0].insert_image((50, 100, 250, 300), pixmap=typeset("12")[0].get_pixmap(dpi=20))
    (flag,) = read(document).flags
    assert "may be a picture" in flag.message and "Table 2" in flag.message
