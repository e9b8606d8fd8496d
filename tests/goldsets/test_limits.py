import json

import openpyxl
import pymupdf
import pytest

from chembase import limits
from chembase.errors import InputError
from chemwiki.importing.reply import read_reply
from goldsets.headings import ColumnHeading
from goldsets.pdf import page_image
from goldsets.sheets.experiments import find_experiments
from goldsets.sheets.workbook import read_workbook
from programs.gateway.calls import Reply
from programs.replies import read_answer
from scripts.command_reference import LIMITS_PAGE, limits_reference
from tests import oversized
from tests.builders import HOST_GUEST
from tests.curator import Topic
from tests.study import PROFILE


@pytest.fixture
def lower(monkeypatch):
    return lambda limit, most: monkeypatch.setitem(vars(limit), "most", most)


@pytest.mark.parametrize("case", oversized.CASES, ids=lambda case: case.name)
def test_a_refusal_names_the_file_and_the_limit(cli, tmp_path, lower, case):
    lower(case.limit, case.small)
    done = cli(*case.prepare(tmp_path, 10))
    said = " ".join(done.err.split())
    assert done.status == (0 if case.is_reply else 2)
    assert case.file in said and case.limit.excess in said


def test_the_docs_state_every_limit():
    assert LIMITS_PAGE.read_text(encoding="utf-8") == limits_reference()


def test_the_limit_on_rows_is_exact_and_spans_a_replys_tables():
    half = "```csv\nhost,ka\n" + "CB7,1\n" * (limits.ROWS.most // 2) + "```\n"
    assert len(read_reply(half * 2, HOST_GUEST).rows) == limits.ROWS.most
    over = read_reply(half * 2 + "```csv\nka\n1\n```", HOST_GUEST)
    assert (over.rows, over.has_table, over.past) == ((), False, limits.ROWS)


@pytest.mark.parametrize(
    ("cell", "rows", "limit"),
    [
        ("[" * 200 + "]" * 200, 1, limits.REPLY_LEVELS),
        ("[" * 100_000 + "]" * 100_000, 1, limits.REPLY_LEVELS),
        ("1", 1001, limits.ROWS),
        (json.dumps("x" * 20_001), 1, limits.CELL_CHARACTERS),
        (json.dumps("x" * 20_000), 51, limits.REPLY_CHARACTERS),
    ],
    ids=["deep", "deeper than Python", "rows", "cell", "length"],
)
def test_an_oversized_json_reply_is_unreadable(cell, rows, limit):
    text = '{"experiments": [' + ",".join([f'{{"ka": {cell}}}'] * rows) + "]}"
    reply = Reply(text=text, input_tokens=1, output_tokens=1)
    extraction = read_answer(reply, HOST_GUEST, structured=True).extraction
    assert not extraction.has_table and limit.excess in extraction.problems[0]


def test_a_page_is_not_pictured_without_end(tmp_path, lower):
    lower(limits.PAGE_MARKS, 100)
    oversized.forms(tmp_path / "a.pdf", 0)
    with pytest.raises(InputError, match="page 1: it has more than 100 strokes"):
        page_image(tmp_path / "a.pdf", 1)


def test_formatted_empty_rows_count_for_nothing(tmp_path, lower):
    lower(limits.WORKBOOK_CELLS, 100)
    oversized.empty_rows(tmp_path / "a.xlsx", 2000)
    [grid] = read_workbook(tmp_path / "a.xlsx")
    assert [line.cells for line in grid.lines] == [["host", "ka"], ["CB7", "1200"]]


def test_only_a_sheet_with_a_table_is_limited_in_width(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["ka"])
    book.active.append([1200])
    book.create_sheet("Spectrum").append(["nm", *range(200, 801)])
    book.save(tmp_path / "a.xlsx")

    def tables(name):
        headings = {name: ColumnHeading(HOST_GUEST.by_name["ka"], None)}
        grids = read_workbook(tmp_path / "a.xlsx")
        return find_experiments(grids, {name: name}.get, headings.get).tables

    assert [table.rows for table in tables("ka")] == [[{"ka": "1200"}]]
    with pytest.raises(InputError, match="sheet Spectrum: it has more than 500 columns"):
        tables("nm")


@pytest.mark.parametrize(
    ("profile", "limit"),
    [
        ({"fields": [f"c{n}" for n in range(501)]}, limits.COLUMNS),
        ({"fields": [*"abcdefg"], "mixtures": [{"members": [*"abcdefg"]}]}, limits.MIXTURE_COLUMNS),
    ],
)
def test_a_profile_is_limited_too(cli, tmp_path, profile, limit):
    done = Topic(tmp_path / "data", cli, profile).gold("check")
    assert done.status == 2 and "profile.json" in done.err and limit.amount in done.err


def pdf(**options):
    with pymupdf.open() as document:
        document.new_page().insert_text((30, 60), "CB7 binds alanine with Ka = 1200 M-1.")
        return document.tobytes(**options)


LOCKED = {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "owner_pw": "owner", "permissions": 0}


@pytest.mark.parametrize(
    ("content", "cause"),
    [(pdf(**LOCKED, user_pw="user"), "is encrypted"), (pdf()[:-300], "is damaged")],
    ids=["encrypted", "damaged"],
)
def test_an_unfit_pdf_is_named_everywhere_before_any_call(cli, study, server, content, cause):
    (study.folder / "pdfs").mkdir()
    for name in ("a", "new"):
        (study.folder / f"pdfs/{name}.pdf").write_bytes(content + name.encode())
    study.gold(99).write_text(json.dumps({"pdf": "pdfs/a.pdf", "split": "test", "experiments": []}))
    keys = study.settings(send="pdf")
    for words, status in (
        (["run"], 2),
        (["evaluate"], 2),
        (["extract", f"papers={study.folder}/pdfs/a.pdf"], 2),
        (["gold", "audit", "paper=p99"], 1),
        (["gold", "draft", "paper=new"], 1),
        (["doctor"], 1),
    ):
        done = cli(*words, **keys)
        assert done.status == status and cause in " ".join((done.out + done.err).split()), words
    assert not server.requests


def test_a_pdf_with_only_an_owner_password_is_read_and_sent(cli, tmp_path, server):
    topic = Topic(tmp_path / "data", cli, PROFILE)
    topic.add("a", [{"ka": "1200"}], pdf="a.pdf")
    (topic.folder / "a.pdf").write_bytes(pdf(**LOCKED))
    server.respond = lambda request: "```csv\nka\n1200\n```"
    keys = {"data": topic.data, "model": "openai/gpt-4o", "api_base": server.url, "split": "all"}
    assert cli("evaluate", topic.name, "--json", send="pdf", **keys).json["f1"] == 1
    assert "Ka = 1200" in cli("text", topic.folder / "a.pdf").out
