"""Rows and values are located where the paper reports them, and nowhere by chance."""

import pytest

from metrics.grounding.index import PaperIndex
from metrics.grounding.sources import locate_rows
from metrics.matching.cells import Rules
from tests.builders import HOST_GUEST, LEXICON

RUNNING_LIST = " ".join(
    f"{n}. SmithA.JonesB. Urea in cages of 412 atoms J. Chem. Soc. 19{n}1 76 {n}63 588"
    for n in range(1, 6)
)


def locate(text, *rows):
    """For each row: the text of its passage, and of each cell's."""
    index = PaperIndex([text], LEXICON)

    def quote(number):
        return None if number is None else index.quote(number)

    located = locate_rows(rows, "saved", index, Rules(HOST_GUEST, LEXICON))
    return [(quote(at.passage), {n: quote(p) for n, p in at.cells.items()}) for at in located]


@pytest.mark.parametrize(
    ("column", "value", "text"),
    [
        ("ka", "415", "References\n1. A. Smith, B. Jones, J. Urea Res., 2009, 9, 415-428."),
        ("ka", "412", f"We thank all. {RUNNING_LIST}"),
        ("logka", "2.3", "2.3. Binding of urea"),
        ("logka", "2.3", "## 2.3 Binding of urea"),
        ("logka", "2.3", "2.3 Binding of urea"),
        ("logka", "2.3", "For urea, see Sections 2.1 and 2.3."),
        ("ka", "23", "Others studied urea [21, 23]."),
        ("ka", "23", "Others studied urea before21,23."),
        ("ka", "23", "Others studied urea $^{21,23}$ ."),
        ("ka", "4", "Figures 3 and 4 show urea."),
        ("ka", "2017", "Work on urea (Smith et al., 2017) began on 23 May 2017."),
        ("ka", "94320", "^a Department of Urea, Université Paris Est, 94320 Thiais, France"),
        ("ka", "12", "Of all 12 samples, none was stable."),
        ("ka", "660", "Urea took 659, 700 and 810 s."),
        ("logka", "5.5", "The solution was 5.5 mM."),
    ],
)
def test_a_number_that_stands_somewhere_by_chance_is_not_the_value(column, value, text):
    [(passage, cells)] = locate(text, {"guest": "urea", column: value})

    assert (passage, cells[column]) == (None, None)


@pytest.mark.parametrize(
    ("column", "value", "text"),
    [
        ("ka", "412", "The constant of urea was 412."),
        ("ka", "412", "The constant was $412~\\mathrm{M}^{-1}$ [3]."),
        ("logka", "2.3", "We found log K = 2.3 (Table 2)."),
        ("ka", "1990", "At the University of Bonn, Germany, they were 1990, 120, 80 M^-1."),
    ],
)
def test_a_reported_number_is_the_value(column, value, text):
    [(passage, cells)] = locate(text, {"guest": "urea", column: value})

    assert passage == cells[column] == text


def test_a_row_is_known_by_its_result_more_than_by_the_conditions_that_it_shares():
    conditions = "CB[7] at 50 µM was titrated by ITC at 298 K."
    shared = {"host": "CB[7]", "host conc": "5e-5", "technique": "ITC", "temperature": "298"}

    printed, absent = locate(
        f"{conditions} The constant is 412 M^-1.", shared | {"ka": "412"}, shared | {"ka": "77"}
    )

    assert (printed[0], printed[1]["host"]) == ("The constant is 412 M^-1.", conditions)
    assert (absent[0], absent[1]["ka"], absent[1]["host"]) == (None, None, conditions)


def test_a_row_is_found_by_its_logarithm_where_the_constant_was_worked_out():
    text = "For urea, log K is 4.62."

    [(passage, cells)] = locate(text, {"guest": "urea", "ka": "41700", "logka": "4.62"})

    assert (passage, cells["ka"]) == (text, None)


def test_the_very_number_is_preferred_to_one_that_is_near():
    [(passage, _)] = locate("It is about 445 M^-1. It is 446 M^-1.", {"ka": "446"})

    assert passage == "It is 446 M^-1."


def test_a_row_of_a_markdown_table_is_quoted_whole_under_its_own_header():
    other = "| Host | Yield (%) |\n| --- | --- |\n| CB[7] | 41 |"
    header = "| Guest | Ka (M$^{-1}$) |  | Source |\n| --- | --- | --- | --- |\n|  | D2O | H2O |  |"
    row = "| urea | 412 | 430 | Ref. A |"

    [(passage, _)] = locate(
        f"{other}\n\n{header}\n| g1 | 17 | 19 | Ref. B |\n{row}", {"guest": "urea", "ka": "412"}
    )

    assert passage == f"{header}\n{row}"
