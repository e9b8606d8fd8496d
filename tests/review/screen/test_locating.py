"""Where values stand on a page, what a picked number says, and which quantities are unused."""

import re
from pathlib import Path

import pymupdf
import pytest

from chemprompt.review.locating.matches import PrintedPaper
from chemprompt.review.locating.places import find_places
from chemprompt.review.locating.printed_files import PrintedFiles
from chemprompt.review.locating.unused import unused_quantities
from goldsets.papers import Paper
from tests.builders import HOST_GUEST, LEXICON
from topics.typography import plain


def printed(source):
    if isinstance(source, str):
        Path("paper.md").write_text(source)
        source = Path("paper.md")
    return PrintedPaper([PrintedFiles(HOST_GUEST)(Paper(source))], LEXICON)


def places(paper, row, column):
    return find_places(paper, [row], 0, HOST_GUEST.by_name[column], HOST_GUEST)


@pytest.mark.parametrize(
    ("column", "cell", "text"),
    [
        ("host conc", "500", "It was 500 mM, and then «0.5 mM»."),
        ("host conc", "2 mM", "At 1, «2» and 5 mM, for 2 h."),
        ("host conc", "1-5 mM", "From 1 mM on, over «1–5 mM»."),
        ("temperature", "25", "In 25 min at «298 K»."),
        ("temperature", "22 °C", "At «room temperature»."),
        ("ka", "15000", "Ka = «(1.50 ± 0.06) × 10⁴ M⁻¹» [15000]."),
        ("ka", "52000", "| G | Ka (10^4 M^-1) |\n|---|---|\n| a | «5.2» |"),
        ("deltaG", "-20.9", "It is «−5.0 kcal/mol», not 20.9 kJ/mol."),
        ("logka", "4.25", "See Section 4.25. Log Ka is «4.25»."),
        ("guest_host_ratio", "1:2", "Not 2:1 but «1 : 2»."),
        ("host", "CB7", "Of CB[70] and «cucurbit[7]uril»."),
        ("guest", "Co", "CO and «Co»."),
    ],
)
def test_a_value_is_found_as_it_is_printed(column, cell, text):
    paper = printed(re.sub("[«»]", "", text))
    page, (best, *_) = paper.files[0].pages[0], places(paper, {column: cell}, column)

    assert page.text[best.start : best.end] == plain(re.split("[«»]", text)[1])


def test_the_rest_of_the_row_tells_equal_numbers_apart():
    paper = printed("| G | c (mM) |\n| tyramine | 0.5 |\n| dopamine | 0.5 |\n| serotonin | 0.5 |")
    text = paper.files[0].pages[0].text

    best = places(paper, {"guest": "dopamine", "guest conc": "500"}, "guest conc")[0]

    assert text[: best.end].endswith("dopamine | 0.5")
    assert [text[start:end] for start, end in best.company] == ["dopamine"]


def test_a_number_that_may_be_chance_is_not_shown_as_sure():
    paper = printed("Compound 5 was made in 7 h.")

    assert [place.sure for place in places(paper, {"host conc": "5"}, "host conc")] == [False]
    assert not places(paper, {"host conc": "5", "guest": "compound"}, "host conc")[0].sure
    assert places(paper, {"host conc": "7"}, "host conc") == []


@pytest.mark.parametrize(
    ("heading", "picked"),
    [
        ("Ka (10^4 M^-1)", "5.2 × 10^4 M^-1"),
        ("Ka / mM^-1", "5.2 mM^-1"),
        ("Ka × 10^-4 (M^-1)", "5.2"),
        ("K", "5.2"),
    ],
)
def test_a_picked_number_takes_its_headings_unit_only_if_that_is_certain(heading, picked):
    numbers = printed(f"| Guest | {heading} |\n| a | 5.2 |").files[0].numbers[0]

    assert (numbers[-1].text, heading in numbers[-1].heading) == (picked, True)


def test_a_value_that_is_listed_with_used_ones_comes_first():
    paper = printed("In 5 mM salt (1:1, 298 K), Ka was 7 M-1. Others gave 20 M-1 and 30 M-1.")

    unused = unused_quantities(paper, [{"ka": "20"}], HOST_GUEST)

    assert [each.text for each in unused] == ["30 M-1", "7 M-1", "5 mM", "298 K"]


@pytest.mark.parametrize("rotation", [0, 90])
def test_a_pdfs_table_gives_boxes_units_and_its_missing_rows(invented, rotation):
    with pymupdf.open(invented.pdf) as source, pymupdf.open() as turned:
        (expected,), size = source[0].search_for("6.93"), source[0].rect[2:]
        width, height = size[::-1] if rotation else size
        sheet = turned.new_page(width=width, height=height)
        sheet.show_pdf_page(sheet.rect, source, rotate=rotation)
        turned.save("turned.pdf")
    paper = printed(Path("turned.pdf"))

    run = paper.files[0].pages[0].run_at(places(paper, invented.rows[1], "ka")[0].start)
    unused = unused_quantities(paper, invented.rows, HOST_GUEST)

    assert (run.left, run.right) == pytest.approx((expected.x0, expected.x1), abs=1)
    assert expected.y0 < (run.top + run.bottom) / 2 < expected.y1
    assert [(each.text, each.columns) for each in unused if each.rank == 0] == [
        (f"{ka} × 10^4 M^-1", ("ka",)) for ka in ("38.2", "1.87", "14.6", "4.25")
    ]
