from pathlib import Path

import pytest

from chemwiki.importing.reply import read_reply
from chemwiki.importing.storage import is_storable
from chemwiki.prompt_page import PromptParts, page_file, split_page
from tests.builders import PHOTO


@pytest.mark.parametrize(
    ("page", "system", "task"),
    [
        (" all of it\n", "", "all of it"),
        ("lost [SYSTEM-LIKE INSTRUCTIONS] s [TASK] t [TASK] u", "s", "t [TASK] u"),
        ("[TASK] t [SYSTEM-LIKE INSTRUCTIONS] s", "s", "t"),
        ("t [SYSTEM-LIKE INSTRUCTIONS] s", "s", "t"),
    ],
)
def test_the_split_of_a_page(page, system, task):
    assert split_page(page) == PromptParts(system, task)


def test_a_topics_name_stays_a_file_name():
    assert page_file(Path("w"), "../A b") == Path("w/MediaWiki/Prompt_import_..%2FA_b.wiki")


def test_lines_are_split_at_every_comma():
    reply = '```csv\ncatalyst , PS [x] , pH\n"Fe,Co",dye,7\n\nNi\n```'

    extraction = read_reply(reply, PHOTO)

    assert extraction.rows == ({"catalyst": '"Fe', "PS": 'Co"', "pH": "dye"}, {"catalyst": "Ni"})
    assert ["more cells" in extraction.problems[0], "fewer" in extraction.problems[1]] == [True] * 2


def test_every_block_is_a_table_and_headers_must_be_exact():
    extraction = read_reply("```csv\npH,Catalyst\n7,Fe\n``` and <pre>pH\n8</pre>", PHOTO)

    assert extraction.rows == ({"pH": "7"}, {"pH": "8"})
    assert "Catalyst" in extraction.problems[0]


@pytest.mark.parametrize(
    ("reply", "problem"),
    [("", "empty"), ("```csv\npH\n7\n", "never closed"), ("```\npH\n7\n```", "no table")],
)
def test_a_reply_without_a_table(reply, problem):
    extraction = read_reply(reply, PHOTO)

    assert (extraction.rows, extraction.has_table) == ((), False)
    assert problem in extraction.problems[-1]


def test_a_section_holds_its_subsections_but_not_the_table():
    sections = read_reply("== A ==\none\n=== B ===\ntwo\n==C==\n<pre>pH\n7</pre>", PHOTO).sections

    assert sections == {"A": "one\ntwo", "B": "two", "C": ""}


@pytest.mark.parametrize(
    ("column", "stored", "lost"),
    [
        ("cat conc", ["5", "5 mM", "1,200", "1.2e9"], ["5 nM", "~5", "4-6", "1.2 × 10^9", "−5"]),
        ("λexc", ["420-650", ">420"], []),
        ("pH", ["7.4"], ["7.4 (buffer)"]),
        ("feedstock gas", ["argon"], ["Ar"]),
    ],
)
def test_what_the_wiki_stores(column, stored, lost):
    assert [text for text in stored + lost if is_storable(text, PHOTO.by_name[column])] == stored
