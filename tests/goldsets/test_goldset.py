import json
from pathlib import Path

import pytest

from chembase.errors import InputError
from goldsets.goldset import DEMO_TOPIC, load_gold_set
from goldsets.splits import split
from tests.builders import publication

TOPIC = "Photocatalytic_CO2_conversion"


def load(content, encoding="utf-8"):
    path = Path(TOPIC, "gold", "a.json")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(json.dumps(content, ensure_ascii=False).encode(encoding))
    return load_gold_set(TOPIC, Path())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_gold_file_as_people_save_it(encoding):
    rows = [{"Cat Conc": "5 µM", "PS conc [µM]": 200, "pH": None, "include": True}, {}]

    gold = load({"DOI": "https://doi.org/10.1/AB", "Experiments": rows, "by": "x"}, encoding)

    [found] = gold.publications
    assert found.rows == ({"cat conc": "5 µM", "PS conc": "200 µM"},)
    assert (found.group, found.paper.path) == ("10.1/ab", Path(TOPIC, "pdfs/10.1_AB.pdf"))
    assert gold.warnings == ()


def test_an_unknown_column_is_pointed_out():
    [warning] = load({"experiments": [{"catalist": "Fe"}]}).warnings

    assert "a.json: catalist is no column" in warning
    assert "Did you mean catalyst?" in warning


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"doi": "10.1/a"}, "experiments: Field required"),
        ({"experiments": {"pH": 7}}, "must be a list"),
        ({"experiments": [{"pH": [7, 8]}]}, r"row 1 has a list"),
        ({"experiments": [{"pH": 7, "PH": 8}]}, "a second value"),
        ({"experiments": [], "split": "dev"}, "split"),
        ({"experiments": [], "unlabelled": ["colour"]}, "colour"),
    ],
)
def test_a_broken_gold_file_is_named(content, message):
    with pytest.raises(InputError, match=rf"a\.json.*{message}"):
        load(content)


def test_the_demo_is_found_from_anywhere_and_says_that_it_is_invented():
    publications = load_gold_set(DEMO_TOPIC, Path("absent")).publications

    assert len(publications) >= 60
    assert all(p.paper.text.startswith("Invented example paper.") for p in publications)


def parts(publications, seed=0):
    return {p.id: part for part, ps in split(publications, seed).parts.items() for p in ps}


PASSAGES = [publication([], f"p{n}", f"10.1/{n // 3}") for n in range(3000)]


def test_the_split_keeps_a_doi_together_in_about_the_right_shares():
    found = parts(PASSAGES)

    assert all(found[f"p{n}"] == found[f"p{n - n % 3}"] for n in range(3000))
    shares = [list(found.values()).count(part) / 3000 for part in ("train", "validation", "test")]
    assert shares == pytest.approx([0.40, 0.25, 0.35], abs=0.04)


def test_adding_papers_or_limiting_them_moves_none_but_the_seed_does():
    whole = parts(PASSAGES)
    limited = split(PASSAGES).limited(20).parts

    assert parts(PASSAGES[:60]).items() <= whole.items()
    assert [whole[p.id] for ps in limited.values() for p in ps] == [
        part for part, members in limited.items() for _ in members
    ]
    assert [len(members) for members in limited.values()] == pytest.approx([8, 5, 7], abs=1)
    assert parts(PASSAGES, seed=1) != whole


@pytest.mark.parametrize("seed", range(12))
def test_three_papers_fill_three_parts(seed):
    assert sorted(parts(PASSAGES[:9:3], seed).values()) == ["test", "train", "validation"]


def test_a_fixed_part_holds_for_the_whole_doi_and_must_be_consistent():
    fixed = [publication([], part, "10.1/0", fixed_part=part) for part in ("test", "train")]

    assert {parts([one, *PASSAGES[:90]])["p1"] for one in fixed} == {"test", "train"}
    with pytest.raises(InputError, match="share the DOI"):
        split(fixed)
