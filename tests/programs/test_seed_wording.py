"""The generated seed reads well, and never contradicts the profile."""

import pytest

from programs.page import seed_page
from programs.rows import describe
from topics.profile import Column, Profile


@pytest.mark.parametrize(
    ("topic", "papers"),
    [
        ("Zeolite_papers", "papers on Zeolite"),
        ("Papers_on_ionic_liquids", "papers on ionic liquids"),
        ("MOF-literature-dataset", "papers on MOF"),
        ("papers", "papers"),
        ("Gold_nanoparticles", "papers on Gold nanoparticles"),
        ("Paper_batteries", "papers on Paper batteries"),
    ],
)
def test_a_topics_name_stands_in_for_its_subject(topic, papers):
    page = seed_page(Profile(topic=topic, columns=(Column(name="a"),)))

    assert page.role.startswith(f"You extract experimental data from chemistry {papers}. Report")


@pytest.mark.parametrize("kind", ["molecule", "text"])
@pytest.mark.parametrize("description", ["by weight, as in Sn63Pb37", "its SMILES", "sum formula"])
def test_a_description_that_gives_a_form_has_the_last_word(kind, description):
    assert describe(Column(name="a", kind=kind, description=description)) == description


def test_other_columns_keep_the_form_of_their_kind():
    host = Column(name="a", kind="molecule", description="the host, such as a cage")
    mass = Column(name="b", kind="quantity", unit="g", description="as in the abstract")

    assert describe(host) == "the host, such as a cage; its name as in the paper"
    assert describe(mass) == "as in the abstract; a number in g"
