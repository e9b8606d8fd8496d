from pathlib import Path

import pytest

from metrics.cells import Rules
from programs.examples import cut_example
from programs.page import seed_page
from tests.builders import HOST_GUEST, LEXICON, publication
from topics.names import Lexicon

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
