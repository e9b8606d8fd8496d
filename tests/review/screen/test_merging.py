"""Two edits of one table."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chemprompt.review.editing.merging import EditedRow, merged


def table(text):
    """Rows are words, cells are letters, and a dot is empty."""
    rows = [dict(zip("xyz", word, strict=True)) for word in text.split()]
    return [EditedRow(cells={n: t for n, t in row.items() if t != "."}) for row in rows]


@pytest.mark.parametrize(
    ("ours", "theirs", "expected", "rivals"),
    [
        ("Abc def", "abC def", "AbC def", []),
        ("ghi abc dEf", "abc deF jkl", "ghi abc dEF jkl", []),
        ("def", "abc dEf", "dEf", []),
        ("abc def ghi", "Abc def ghi", "Abc def ghi", []),
        ("Abc def", "1bc def", "Abc def", [{"x": "1"}]),
        (".bc def", "1bc def", ".bc def", [{"x": "1"}]),
        ("def", "aBc def", "aBc def", [{"y": ""}]),
        ("ABC def", "ab1 def", "ABC def", [{"z": "1"}]),
    ],
)
def test_edits_are_joined_and_a_clash_keeps_both_values(ours, theirs, expected, rivals):
    result = merged(table("abc def"), table(ours), table(theirs))

    assert [row.cells for row in result] == [row.cells for row in table(expected)]
    assert [row.rivals for row in result if row.rivals] == rivals


def test_a_clash_stays_until_somebody_settles_it():
    clash = [EditedRow(cells={"x": "a"}, rivals={"x": "1"})]
    elsewhere = [EditedRow(cells={"x": "a", "y": "b"}, rivals={"x": "1"})]

    assert merged(clash, [*clash, *table("def")], elsewhere)[0] == elsewhere[0]
    assert merged(clash, table("a.."), elsewhere) == table("ab.")


def edits(letters):
    words = st.text(f"abc.{letters}", min_size=3, max_size=3)
    return st.lists(words, max_size=4).map(lambda rows: table(" ".join(rows)))


@given(edits(""), edits("12"), edits("34"))
def test_no_value_that_somebody_typed_is_lost(base, ours, theirs):
    def typed(rows):
        cells = (cell for row in rows for cell in (*row.cells.items(), *row.rivals.items()))
        return sorted(cell for cell in cells if cell[1].isdigit())

    assert typed(merged(base, ours, theirs)) == typed([*ours, *theirs])
