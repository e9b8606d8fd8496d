import pytest

from metrics.grounding.index import PaperIndex
from tests.builders import HOST_GUEST, LEXICON, PHOTO
from topics.cells import read_cell

COLUMNS = PHOTO.by_name | HOST_GUEST.by_name
PAGES = [
    "We used 0.05 mM of Fe(tpp) in MeCN. Light of 420–650 nm was on at 298 K for 30 and 90 min.",
    "Guest | ΔG (kcal/mol)\nargininamide | −7.2\nThe constant was (1.5 ± 0.1) × 10^4 M^-1.",
    "At room temperature, an 80:20 mixture gave CO (Figure 3).\nGuest | Ka (10^4 M^-1)\nurea | 7.7",
]


@pytest.mark.parametrize(
    ("column", "text", "page", "start"),
    [
        ("cat conc", "50", 1, "We used"),
        ("catalyst", "FeTPP", 1, "We used"),
        ("solvent A", "acetonitrile", 1, "We used"),
        ("λexc", "420-650", 1, "Light"),
        ("irr time", "0.5", 1, "Light"),
        ("deltaG", "-30.1", 2, "argininamide"),
        ("solvent-ratio", "4:1", 3, "At room"),
        ("Temperature", "20", 3, "At room"),
        ("ka", "77000", 3, "urea"),
        ("ka", "15000", 2, "The constant"),
    ],
)
def test_a_value_is_found_with_its_page_and_span(column, text, page, start):
    index = PaperIndex(PAGES, LEXICON)

    [number] = index.find(read_cell(text, COLUMNS[column]), COLUMNS[column])

    passage = index.passages[number]
    assert passage.page == page
    assert PAGES[page - 1][passage.start : passage.end].startswith(start)


@pytest.mark.parametrize(
    ("column", "text"),
    [
        ("cat conc", "0.05"),
        ("irr time", "650"),
        ("feedstock gas", "Ar"),
        ("ka", "4"),
        ("pH", "7.2"),
        ("pH", "3"),
        ("catalyst", "Co"),
        ("solvent-ratio", "1:5"),
    ],
)
def test_a_value_that_only_seems_to_be_there(column, text):
    assert PaperIndex(PAGES, LEXICON).find(read_cell(text, COLUMNS[column]), COLUMNS[column]) == []


@pytest.mark.parametrize(("celsius", "pages"), [("24.7", [1, 3]), ("23", [3]), ("26", [])])
def test_a_temperature_is_found_in_kelvin_and_as_room_temperature(celsius, pages):
    index, column = PaperIndex(PAGES, LEXICON), COLUMNS["Temperature"]

    found = index.find(read_cell(celsius, column), column)

    assert [index.passages[number].page for number in found] == pages
