import pytest

from goldsets.pdf import without_references

BODY = "The guest binds with Ka = 2 × 10^4 M^-1."
FIRST = "[1] A. Author, B. Writer, J. Invented Chem. 12 (2016) 96–119."
SECOND = "Novel, C., and Poet, D. (2015). Rings in water. Made-up Lett. 4, 10–12."


@pytest.mark.parametrize(
    "heading",
    ["References", "REFERENCES", "5. References", "Notes and references", "## References"],
)
def test_the_list_is_dropped(heading):
    assert without_references([f"{BODY}\n{heading}\n{FIRST}\n{SECOND}"]) == (BODY,)


def test_the_page_count_is_kept():
    pages = [f"{BODY}\nReferences\n{FIRST}", f"Running head\n{SECOND}", FIRST]
    assert without_references(pages) == (BODY, "", "")


def test_entries_may_wrap():
    entries = (
        "1. Author A, Writer B. Rings that\nbind. Made-up Lett. 2014;28:319.\n\n"
        "2. Poet D. Cups.\nMade-up Lett. 2011, 3, 5."
    )
    assert without_references([f"{BODY}\nReferences\n{entries}"]) == (BODY,)


@pytest.mark.parametrize(
    "after",
    [
        "Methods\nTitrations followed A. Author (2016).",
        "Appendix A\nThe host was made in 2019, 3 times.",
        "Table 2. Constants\nGuest | Ka\nG1 | 2016",
        "Titrations\nAll were run in buffer.",
        "Guest | Ka | Source\nG1 | 120 | Author, 2016, 12",
    ],
)
def test_what_follows_the_list_is_kept(after):
    assert without_references([f"{BODY}\nReferences\n{FIRST}", after]) == (BODY, after)


def test_a_table_in_the_middle_of_the_list_is_kept():
    table = "Table 3. Constants\nG1 | 120"
    assert without_references([f"References\n{FIRST}\n{table}\n{SECOND}"]) == (table,)


def test_a_note_with_a_value_is_kept():
    note = "[2] The constant falls to 3 × 10^2 M^-1 in methanol."
    assert without_references([f"References\n{FIRST}\n{note}\n{SECOND}"]) == (note,)


@pytest.mark.parametrize(
    "page",
    [
        "",
        f"{BODY}\n{FIRST}",
        f"References\n{BODY}",
        f"References to earlier work are few.\n{FIRST}",
        f"Contents\nReferences\nIntroduction\nRings are old.\n{BODY}",
        "Reference\nG1 | 120 | Author (2016)\nG2 | 450 | Poet (2011)",
    ],
)
def test_without_a_list_under_a_heading_nothing_is_dropped(page):
    assert without_references([page]) == (page,)
