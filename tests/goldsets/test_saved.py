from pathlib import Path

import pytest

from chembase.errors import InputError
from goldsets.saved import find_saved, read_saved
from metrics.matching.tables import read_rows
from tests.builders import PHOTO

CLEAN = "catalyst,cat conc,pH\nFe,1500,7.5\nNi,2,\n"


def read(content, name="a.csv", encoding="utf-8"):
    Path(name).write_bytes(content.encode(encoding))
    saved = read_saved(Path(name), PHOTO)
    rows = read_rows(saved.extraction.rows, PHOTO.columns, saved.origin)
    return [{name: cell.value for name, cell in row.items() if cell.value} for row in rows]


@pytest.mark.parametrize(
    "content",
    [
        "catalyst;cat conc;pH\r\nFe;1500;7,5\r\nNi;2;\r\n",
        "catalyst\tcat conc\tpH\nFe\t1,500\t7.5\nNi\t2\n",
        "sep=;\nResults, 2024\n\nCatalyst;CAT_CONC;ph\n;;\nFe;1500;7.5\n\nNi;2;\n",
        'catalyst, cat conc, pH,\n"Fe", "1,500", 7.5,\nNi, 2, n/a,\n',
        "catalyst;cat conc (mM);pH\nFe;1,500;7,5\nNi;2 µM;\n",
        "catalyst,cat conc,pH\n,[mM],-\nFe,1.5,7.5\nNi,0.002,\n",
        f"```csv\n{CLEAN}```\n",
        "catalyst;cat conc;pH\nFe;1.500,0;7,500\nNi;2;\n",
        "catalyst,cat conc / mol/L,pH\nFe,1.5e-3,7.5\nNi,2e-6,\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_table_reads_the_same_however_it_was_saved(content, encoding):
    def rounded(rows):
        return [{name: str(value) for name, value in row.items()} for row in rows]

    assert rounded(read(content, encoding=encoding)) == rounded(read(CLEAN))


def test_json_may_hold_numbers_and_nulls():
    content = '{"Experiments": [{"catalyst": "Fe", "cat conc": 1500, "pH": 7.5}, \
        {"catalyst": "Ni", "cat conc": 2, "pH": null}]}'

    assert read(content, "a.json") == read(CLEAN)


def test_a_headers_unit_applies_in_a_table_but_not_in_a_reply():
    table = "cat conc [mM]\n2\n"

    assert read(table)[0]["cat conc"].low == pytest.approx(2000)
    assert read(f"```csv\n{table}```", "a.txt")[0]["cat conc"].low == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("catalyst;cat conc\nFe;1,500\n", "1,500 could mean"),
        ("cat conc;pH\n1.500;7,5\n", "1.500 could mean"),
        ("cat conc;pH\n1.500;7,5\n2.25;7\n", "1.500 could mean"),
        ("catalyst,pH\nFe,7,5\n", "line 2 has 3 cells"),
        ('catalyst,pH\n"Fe,7\nNi,8\n', "opens a quote"),
        ("pH,pH\n7,8\n", "pH twice"),
        ("cat conc [drops]\n2\n", "drops is not known"),
        ("colour,taste\nred,sour\n", "no header"),
    ],
)
def test_what_is_ambiguous_is_not_guessed(content, message):
    with pytest.raises(InputError, match=rf"a\.csv.*{message}"):
        read(content)


def test_two_files_for_one_paper():
    Path("a.csv").touch()
    Path("a.JSON").touch()

    with pytest.raises(InputError, match="both for a"):
        find_saved(Path())


def test_a_total_is_left_out_and_pointed_out_by_its_line(tmp_path):
    (tmp_path / "a.csv").write_text("Results\n\ncatalyst,pH\nFe,7\n\nTotal,7\n")
    saved = read_saved(tmp_path / "a.csv", PHOTO)
    assert (
        len(saved.extraction.rows) == 1 and "line 6 (Total | 7) is not scored" in saved.warnings[0]
    )
