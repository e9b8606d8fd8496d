from pathlib import Path

import pytest

from metrics.matching.cells import Rules
from programs.examples import cut_example
from programs.page import seed_page
from tests.builders import HOST_GUEST, LEXICON, PHOTO, publication
from topics.names import Lexicon
from topics.profile import Profile

FILLER = "Nothing of note happened here. " * 30
TABLE = (
    f"All runs used the host CB[7].\n{FILLER}\nGuest | ΔG (kcal/mol)\n"
    "g1 | -6.00\ng2 | -7.00\ng3 | -8.00\ng4 | -9.00\ng12 | -7.01\n"
)
ENERGIES = {"g1": "-25.1", "g2": "-29.29", "g3": "-33.47", "g4": "-37.66", "g12": "-29.33"}


def example(text, rows, lexicon=LEXICON):
    Path("a.txt").write_text(text)
    return cut_example(publication(rows, paper=Path("a.txt")), Rules(HOST_GUEST, lexicon))


def table_rows(host):
    return [{"host": host, "guest": guest, "deltaG": value} for guest, value in ENERGIES.items()]


def test_an_example_is_a_short_excerpt_with_its_rows_in_the_wikis_units():
    passage = "At 298 K, CB[7] (50 µM) binds 1,6-diaminohexane with Ka = 2.1 × 10^7 M^-1."
    shared = {"host": "CB[7]", "temperature": "298.15", "technique": "ITC"}
    rows = [
        shared | {"host conc": "5e-5", "guest": "1,6-diaminohexane", "ka": "21000000"},
        shared | {"guest": "urea", "ka": "12"},
    ]

    found = example(f"{FILLER}{passage} {FILLER}", rows)

    assert found.excerpt == passage
    assert found.rows == (
        {
            "host": "CB[7]",
            "host conc": "50",
            "guest": "1 6-diaminohexane",
            "ka": "2.1e7",
            "temperature": "25",
        },
    )


def test_rows_of_a_table_come_with_its_header_and_their_host_and_no_row_that_only_looks_alike():
    found = example(TABLE, table_rows("CB[7]"))

    assert found.excerpt == (
        "All runs used the host CB[7].\n[…]\n"
        "Guest | ΔG (kcal/mol)\ng1 | -6.00\ng2 | -7.00\ng3 | -8.00"
    )
    assert found.rows == tuple(table_rows("CB[7]")[:3])
    assert (
        seed_page(HOST_GUEST)
        .edited(examples=(found,))
        .quotes(publication([], paper=Path("a.txt")).paper)
    )


@pytest.mark.parametrize("host", ["octa acid", "Molecule:100001"])
def test_there_is_no_example_rather_than_one_without_its_molecule(host):
    assert example(TABLE, table_rows(host)) is None


def test_a_molecule_page_is_written_as_the_paper_names_it():
    lexicon = Lexicon([["Molecule:100001", "cucurbit[7]uril", "CB[7]"]])

    assert example(TABLE, table_rows("Molecule:100001"), lexicon).rows[0]["host"] == "CB[7]"


SERIES = "CB[7] binds g1, g2 and g3 with Ka of 250, 510 and 970 M^-1, respectively."
CONSTANTS = [
    {"host": "CB[7]", "guest": guest, "ka": ka}
    for guest, ka in (("g1", "250"), ("g2", "510"), ("g3", "970"))
]


def test_a_row_of_a_series_is_shown_although_it_is_at_home_elsewhere():
    rows = [*CONSTANTS[:2], CONSTANTS[2] | {"temperature": "310"}]
    abstract = f"At 310 K, CB[7] holds g3 with Ka = 970 M^-1, {'and firmly so, ' * 45}indeed."

    found = example(f"{abstract} {FILLER}{SERIES}", rows)

    assert (found.excerpt, found.rows) == (SERIES, tuple(CONSTANTS))


def test_there_is_no_example_rather_than_one_that_leaves_out_a_printed_result():
    assert example(FILLER + SERIES, CONSTANTS[:2]) is None


@pytest.mark.parametrize("filler", [FILLER, ""], ids=["long", "short"])
def test_an_example_has_no_number_other_than_the_printed_one(filler):
    rows = [{"host": "CB[7]", "guest": "urea", "ka": "446"}]

    assert example(f"{filler}CB[7] binds urea with Ka = 445 M^-1.", rows) is None
    assert example(f"{filler}CB[7] binds urea with Ka = 446 M^-1.", rows).rows == tuple(rows)


def test_columns_of_one_dimension_in_different_units_give_an_example(tmp_path):
    filler = "The solutions were prepared as usual. " * 30
    (tmp_path / "p.txt").write_text(f"{filler}\nFe-1 at 52 µM with 3.5 mM dye gave a TON of 412.")
    row = {"catalyst": "Fe-1", "cat conc": "52", "PS conc": "3.5", "Turnover_number__CO": "412"}
    columns = tuple(column.model_copy(update={"critical": False}) for column in PHOTO.columns)
    rules = Rules(Profile(topic="T", columns=columns), LEXICON)

    example = cut_example(publication([row], paper=tmp_path / "p.txt"), rules)

    assert example.rows == (row,)


def test_no_example_shows_a_cell_that_would_end_the_import():
    row = {"host": "CB[7]", "guest": "urea"}

    assert example("CB[7] binds urea with Ka = 1200 M^-1.", [row | {"ka": "1200"}])
    assert example("CB[7] binds urea with Ka > 1200 M^-1.", [row | {"ka": ">1200"}]) is None
