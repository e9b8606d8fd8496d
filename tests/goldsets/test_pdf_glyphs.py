"""Glyphs that are not what their PDF claims. The fonts are made here, from outlines that are not
among the reader's references."""

import functools
import io
from pathlib import Path

import matplotlib
import pymupdf
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.recordingPen import DecomposingRecordingPen
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.pens.transformPen import TransformPen
from fontTools.ttLib import TTFont

from chembase.files import fingerprint
from goldsets.pdf import PdfText, cache, read_pdf

FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")
PROSE = "the catalyst was stirred in dry solvent until it had reached"


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def saved_and_read(page) -> PdfText:
        page.parent.save(tmp_path / "paper.pdf")
        return read_pdf(tmp_path / "paper.pdf")

    return saved_and_read


@functools.cache
def outlines(face):
    return TTFont(FONTS / f"{face}.ttf", lazy=True)


def embed(page, name, glyphs, face, scale):
    """A font that prints `glyphs[code]`. Its glyphs are named as the codes claim, or by number."""
    source, shapes, widths = outlines(face), {}, {}
    factor = scale * 1000 / source["head"].unitsPerEm
    for code, character in glyphs.items():
        glyph = source.getGlyphSet()[source.getBestCmap()[ord(character)]]
        glyph.draw(recording := DecomposingRecordingPen(source.getGlyphSet()))
        widths[ord(code)] = round(glyph.width * factor)
        pen = T2CharStringPen(widths[ord(code)], None)
        recording.replay(TransformPen(pen, (factor, 0, 0, factor, 0, 0)))
        shapes[source.getBestCmap().get(ord(code), f"C{ord(code)}")] = pen.getCharString()
    builder = FontBuilder(1000, isTTF=False)
    builder.setupGlyphOrder([".notdef", *shapes])
    builder.setupCFF(name, {}, {".notdef": T2CharStringPen(0, None).getCharString()} | shapes, {})
    builder.font["CFF "].cff.compile(program := io.BytesIO(), builder.font)

    document = page.parent
    document.update_object(file := document.get_new_xref(), "<</Subtype/Type1C>>")
    document.update_stream(file, program.getvalue())
    differences = " ".join(f"{code}/{glyph}" for code, glyph in zip(widths, shapes, strict=True))
    document.update_object(
        font := document.get_new_xref(),
        f"<</Type/Font/Subtype/Type1/BaseFont/{name}/Encoding<</Differences[{differences}]>>"
        f"/FirstChar 0/LastChar 255/Widths[{' '.join(str(widths.get(n, 0)) for n in range(256))}]"
        f"/FontDescriptor<</FontName/{name}/Flags 4/FontFile3 {file} 0 R>>>>",
    )
    resources = int(document.xref_get_key(page.xref, "Resources")[1].split()[0])
    document.xref_set_key(resources, "Font/Odd", f"{font} 0 R")


def line(template, glyphs, name="QwertyF12", face="DejaVuSansMono", scale=1.0):
    """A page with one line, whose parts between | and | are set in the font of `glyphs`."""
    page = pymupdf.open().new_page()
    page.insert_text((0, 0), " ")
    embed(page, name, glyphs, face, scale)
    shown = (
        f"/{'Odd' if number % 2 else 'helv'} 10 Tf <{part.encode('latin-1').hex()}> Tj"
        for number, part in enumerate(template.split("|"))
    )
    page.parent.update_stream(page.get_contents()[0], f"BT 50 700 Td {' '.join(shown)} ET".encode())
    return page


@pytest.mark.parametrize(
    ("template", "glyphs", "printed"),
    [
        ("(3.1|\1|0.2)|\2|10, |\3|7", {"\1": "±", "\2": "×", "\3": "−"}, "(3.1±0.2)×10, −7"),
        ("at 2.5 |l|M it was 6.2 |9| 10", {"l": "µ", "9": "×"}, "at 2.5 µM it was 6.2 × 10"),
        ("is | |5", {" ": "−"}, "is −5"),
        ("at 37|8|C", {"8": "°"}, "at 37°C"),
        ("|D|G of |b|-CD", {"D": "Δ", "b": "β"}, "ΔG of β-CD"),
        ("|B|90% and |4|5", {"B": "∼", "4": ">"}, "∼90% and >5"),
        ("pH |¼| 7 |þ| 1", {"¼": "=", "þ": "+"}, "pH = 7 + 1"),
        ("5 |m|M of |4|", {"m": "m", "4": "4"}, "5 mM of 4"),
    ],
)  # fmt: skip
def test_a_glyph_of_an_unknown_font_is_read_by_its_shape(read, template, glyphs, printed):
    assert read(line(template, glyphs)) == PdfText((printed,))


def test_the_shape_outweighs_the_name_of_the_font(read):
    assert read(line("5 |m| 2", {"m": "±"}, name="AdvP3F4C13")).pages == ("5 ± 2",)


def test_one_false_glyph_in_a_font_for_text_is_found(read):
    glyphs = {character: character for character in PROSE + "25"} | {"@": "−"}
    assert read(line(f"|{PROSE} @25|", glyphs)).pages == (f"{PROSE} −25",)


@pytest.mark.parametrize("code", ["9", "\1"])
def test_a_glyph_like_no_reference_is_flagged_where_it_stands(read, code):
    text = read(line(f"K is 6.2 |{code}| 10", {code: "☂"}, name="AdvP999"))
    assert text.pages == ("K is 6.2 \ufffd 10",)
    assert "6.2 \ufffd 10" in text.flags[0].message


@pytest.mark.parametrize(
    ("template", "printed"),
    [("in 20 m|m| |d|-glucose", "in 20 mM D-glucose"), ("see Sch|eme| 2", "see Scheme 2")],
)
def test_a_small_capital_is_a_capital_unless_its_word_is_set_so(read, template, printed):
    page = line(template, {letter: letter.upper() for letter in "med"}, scale=0.75)
    assert read(page) == PdfText((printed,))


@pytest.mark.parametrize("x", [60.0, 60.4, 60.7])
def test_bold_by_overprinting_is_read_once(read, x):
    page = pymupdf.open().new_page()
    page.insert_text((x - 3.4, 80), "(", fontsize=10)
    for dx, dy in ((0.24, 0), (0, 0.24), (0.24, 0.24), (0, 0)):
        page.insert_text((x + dx, 80.4 + dy), "1100", fontsize=10)
    page.insert_text((x + 22.5, 80), ") fell", fontsize=10)
    assert read(page).pages == ("(1100) fell",)


def written(texts):
    page = pymupdf.open().new_page()
    writer, font = pymupdf.TextWriter(page.rect), pymupdf.Font(fontfile=f"{FONTS}/DejaVuSans.ttf")
    for x, y, text in texts:
        writer.append((x, y), text, font, 10)
    writer.write_text(page)
    return page


def test_a_mark_joins_the_glyph_under_it_or_stands_for_a_dash(read):
    first = [(50, 80, "Fe-2"), (150, 80, "0.10"), (250, 80, "\u0336"), (320, 80, "900")]
    second = [(50, 110, "Cafe\u0301 5"), (200, 110, "\u0302")]
    assert read(written(first + second)).pages == ("Fe-2 | 0.10 | – | 900\nCafé 5",)


def test_an_accent_that_is_a_glyph_of_its_own_joins_its_letter(read):
    page = written([(50, 80, "M"), (59.2, 80, "¨"), (58.6, 80, "uller")])
    assert read(page).pages == ("Müller",)


def test_a_capital_that_the_text_calls_a_small_letter_stays_one(read):
    page = line("", {})
    shown = "(20 m) Tj /Span<</ActualText(m)>> BDC /helv 7 Tf (M) Tj EMC /helv 10 Tf ( salt) Tj"
    page.parent.update_stream(
        page.get_contents()[0], f"BT 50 700 Td /helv 10 Tf {shown} ET".encode()
    )
    assert read(page).pages == ("20 mM salt",)


@pytest.mark.parametrize(("x0", "x1", "printed"), [(66.7, 72.5, "±"), (50, 89, "+")])
def test_a_plus_with_an_underline_of_its_own_is_plus_or_minus(read, x0, x1, printed):
    page = pymupdf.open().new_page()
    page.insert_text((50, 80), "3.1 + 0.2", fontsize=10)
    page.draw_rect((x0, 81, x1, 81.5), color=None, fill=0)
    assert read(page).pages == (f"3.1 {printed} 0.2",)


def test_a_drop_capital_begins_its_word(read):
    page = pymupdf.open().new_page()
    page.insert_text((50, 104), "T", fontsize=40)
    for number, text in enumerate(["he alloy was cast and then rolled at", "room temperature."]):
        page.insert_text((75, 80 + 12 * number), text, fontsize=10)
    assert read(page).pages == ("The alloy was cast and then rolled at room temperature.",)


def numbered(lines, x=30, first=141, every=1, page=None):
    page = page or pymupdf.open().new_page()
    for number, text in enumerate(lines, first):
        y = 80 + 16 * (number - first)
        if number % every == 0:
            page.insert_text((x, y), str(number), fontsize=9)
        page.insert_text((60, y), text, fontsize=10)
    return page


@pytest.mark.parametrize(("x", "every"), [(30, 1), (30, 5), (400, 1)])
def test_line_numbers_are_left_out(read, x, every):
    lines = [f"{850 - 7 * number} and {PROSE}" for number in range(16)]
    assert read(numbered(lines, x, every=every)).pages == (" ".join(lines),)


def test_a_margin_that_is_known_is_cleared_on_a_page_without_prose(read):
    document = pymupdf.open()
    numbered([PROSE] * 6, page=document.new_page())
    assert read(numbered(["Figure 2"], first=147, page=document.new_page())).pages[1] == "Figure 2"


def test_the_numbers_of_a_list_and_of_entries_stay(read):
    steps = numbered([PROSE.capitalize() + "."] * 6, first=1)
    entries = numbered([PROSE] * 6, first=1)
    entries.insert_text((30, 64), "No.", fontsize=9)
    for page in (steps, entries):
        assert [word for word in read(page).pages[0].split() if word.isdigit()] == [*"123456"]


def test_a_text_that_an_earlier_reader_cached_is_not_used(read, tmp_path, monkeypatch):
    line("at 37|8|C", {"8": "°"}).parent.save(path := tmp_path / "old.pdf")
    with monkeypatch.context() as earlier:
        earlier.setattr(cache, "READER_VERSION", 2)
        cache.store(fingerprint(path.read_bytes()), PdfText(("at 378C",)), depends_on_ocr=False)
        assert read_pdf(path).pages == ("at 378C",)
    assert read_pdf(path).pages == ("at 37°C",)
