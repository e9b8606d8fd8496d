"""`extract`, against a scripted model."""
# ruff: noqa: F811

import csv
import json
import os
import shutil
import signal
import sys
import threading
from pathlib import Path

import openpyxl
import pymupdf
import pytest

from tests.builders import HOST_GUEST, prose
from tests.chemprompt.test_attachments import write_pdf
from tests.chemprompt.test_programs import CHEAP, script, sentence
from tests.model_server import Answer, Failure
from tests.optimizers.test_cluster import dask  # noqa: F401
from tests.study import row

pytestmark = [pytest.mark.shortcut, pytest.mark.usefixtures("blank_figures")]

PAPER = (
    "Binding by CB[7] was measured by ITC at 298 K, doi:10.1234/ab_c.5.",
    "For 1,4-diaminobutane at 2 mM, Ka is 4.1 x 10^5 M-1.",
)
REPLY = f"""{prose(HOST_GUEST)}== Investigation ==
```csv
host,guest,guest conc,ka,temperature,cofactor
CB[7],1,4-diaminobutane,2 mM,4.1 × 10^5,298 K,not reported
,,,,,
"=SUM(1,2)",a|b}}}},5 kg,>9e9,,
```"""


def sheet(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def extract(study, cli):
    def run(papers=study.folder / "texts", **changes):
        settings = study.settings(out="out") | changes
        return cli("extract", papers, "--json", **{k: v for k, v in settings.items() if v})

    script(study)
    return run


@pytest.fixture
def host_guest(extract, server, tmp_path):
    write_pdf(tmp_path / "paper.pdf", *PAPER)
    opinion = {"1": {"quote": PAPER[1], "confidence": 0.9}, "2": {"quote": "So.", "confidence": 1}}
    server.respond = lambda r: json.dumps(opinion) if "You check rows" in r.text else REPLY
    return lambda **more: extract("paper.pdf", topic=HOST_GUEST.topic, critic=0.6, **more)


def test_values_are_in_the_stored_units_with_verdicts_page_quote_and_prompt(host_guest):
    result = host_guest().json

    [paper] = result["papers"]
    good, bad = (each["values"] for each in paper["rows"])
    assert {name: cell["value"] for name, cell in good.items()} == {
        "host": "CB[7]",
        "guest": "1,4-diaminobutane",
        "guest conc": "2000",
        "ka": "410000",
        "temperature": "24.85",
    }
    assert (good["guest conc"]["unit"], good["guest conc"]["written"]) == ("µM", "2 mM")
    assert (good["ka"]["page"], good["ka"]["quote"], good["ka"]["problems"]) == (2, PAPER[1], [])
    assert set(good["ka"]["verdicts"].values()) == {True}
    assert (bad["guest conc"]["verdicts"]["unit"], bad["ka"]["verdicts"]["storable"]) == (
        False,
    ) * 2
    assert bad["ka"]["verdicts"]["grounded"] is False
    assert (paper["doi"], paper["confidence"], paper["needs_review"]) == (
        "10.1234/ab_c.5",
        0.45,
        True,
    )
    assert json.loads(Path("out/extraction.json").read_text())["papers"] == [paper]
    assert {line["prompt"] for line in sheet("out/values.csv")} == {result["prompt"]}
    assert Path(f"out/prompts/{result['prompt']}.wiki").is_file()


def test_a_unit_in_the_replys_header_holds_for_its_bare_numbers(host_guest, server):
    header = "host,guest conc [mM],ka [L/mol],kd [nM],temperature [K]"
    server.respond = lambda request: f"```csv\n{header}\nCB[7],2,4.1e5,2 mM,298\n```"

    [row] = host_guest().json["papers"][0]["rows"]

    values = [cell["value"] for cell in row["values"].values()]
    assert values == ["CB[7]", "2000", "410000", "2", "24.85"]


def test_what_a_stored_number_leaves_out_stays_beside_it(host_guest, server):
    server.respond = lambda request: "```csv\nhost,guest conc,ka\nCB[7],~5,400 ± 20\n```"

    host_guest()

    [line], written = sheet("out/experiments.csv"), "guest conc: ~5; ka: 400 ± 20"
    assert (line["guest conc [µM]"], line["as written"]) == ("5", written)
    assert f"As written: {written}" in Path("out/wiki/Main/paper%2Finv0.wiki").read_text()


def test_no_cell_becomes_a_formula_or_loses_a_comma(host_guest):
    host_guest()

    first, second = sheet("out/experiments.csv")
    assert (first["guest"], first["guest conc [µM]"]) == ("1,4-diaminobutane", "2000")
    assert (second["host"], second["guest"]) == ("'=SUM(1,2)", "a|b}}")
    book = openpyxl.load_workbook("out/extraction.xlsx")
    header, first, second = book["Experiments"].rows
    place = {cell.value: n for n, cell in enumerate(header)}
    assert first[place["guest conc [µM]"]].value == 2000
    assert (second[place["host"]].value, second[place["host"]].data_type) == ("=SUM(1,2)", "s")
    assert book.sheetnames == ["Experiments", "Values", "Papers"]


def test_the_pages_keep_doubtful_rows_out_of_the_wikis_queries(host_guest, tmp_path, server):
    (tmp_path / "molecules.csv").write_text("id,name\n100050,cucurbit[7]uril\n")

    host_guest(molecules="molecules.csv", include=True)

    page = Path("out/wiki/Main/paper.wiki").read_text()
    assert "[[Category:Needs review]]" in page and "Row 2: the quote is not in the paper" in page
    good, bad = Path("out/wiki/Main/paper%2Finv0.wiki").read_text().split("}}{{")
    assert "|host=Molecule:100050\n" in good and "|include=Yes" in good
    assert "|ka=" not in bad and "ka: >9e9" in bad and "|include=No" in bad


def test_a_page_that_asks_for_another_unit_is_mended_before_it_is_sent(host_guest, server):
    Path("page.wiki").write_text("Extract the table. Give the guest conc in mM, as a bare number.")

    finished = host_guest(prompt_file="page.wiki")

    assert "guest conc in µM" in server.requests[0].text
    assert f"a mended copy is used: prompts/{finished.json['prompt']}.wiki" in finished.err


def test_only_a_page_below_the_threshold_is_marked(extract, study):
    script(study, critic=lambda n: (sentence(n), 0.69 if n else 0.7))

    extract(limit=2, critic=0.7)

    pages = [Path(f"out/wiki/Main/p0{n}.wiki").read_text() for n in (0, 1)]
    assert ["Needs review" in page for page in pages] == [False, True]
    assert ["needs review" in page for page in pages] == [False, True]


def test_unreadable_files_are_reported_and_cost_nothing_while_the_rest_finish(extract, study):
    folder = Path("new")
    (folder / "deeper").mkdir(parents=True)
    write_pdf(folder / "a.PDF", "Manuscript 01.")
    write_pdf(folder / "deeper" / "a.pdf", "Manuscript 02.")
    write_pdf(folder / "a_SI.pdf", "Curves.")
    (folder / "login.pdf").write_text("<html>Sign in</html>")
    (folder / "gone.pdf").symlink_to("nowhere")
    (folder / "._a.pdf").write_bytes(b"\0\5")
    study.server.respond = lambda request: "There is no table."

    finished = extract(folder, model="openai/own-model")

    assert len(study.server.requests) == 2
    assert finished.status == 1
    assert [Path(file).name for file in finished.json["failed"]] == ["gone.pdf", "login.pdf"]
    assert "login.pdf: this is an HTML web page" in finished.err
    assert "1 supplementary file left out" in finished.err
    assert len({paper["id"] for paper in finished.json["papers"]}) == 2
    extract(folder / "a.PDF", si=True)
    assert len(study.server.requests[-1].pdfs) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_in_another_encoding_is_reported(extract, study):
    (study.folder / "texts" / os.fsdecode(b"M\xfcller.txt")).write_text("Manuscript 00.")

    finished = extract(limit=2)

    assert (finished.status, len(finished.json["papers"])) == (1, 1)
    assert "M?ller.txt: its name is not in UTF-8" in finished.err


def test_it_goes_on_where_it_stopped_and_redoes_only_what_changed(extract, study):
    first = extract(limit=5, max_calls=5, critic=0.5)
    assert (first.status, len(first.json["papers"]), len(first.json["left"])) == (1, 2, 3)

    second = extract(limit=5, max_calls=6, critic=0.5)
    assert (second.status, second.json["reused"], second.json["calls"]) == (0, 2, 6)

    (study.folder / "texts" / "p00.txt").write_text(f"Manuscript 00. {sentence(0)}")
    Path("out/papers/p01.json").write_text('{"cut')
    third = extract(limit=5, critic=0.5).json
    assert (third["reused"], third["calls"], third["new_calls"]) == (3, 4, 2)

    assert extract(study.folder / "texts" / "p09.txt", critic=0.5).json["calls"] == 2
    assert len(sheet("out/experiments.csv")) == 6
    assert extract(limit=5, critic=0.9).json["reused"] == 0


def test_another_paper_of_the_same_name_replaces_nothing(extract, study):
    for number in (1, 2):
        Path(f"{number}").mkdir()
        shutil.copy(study.folder / "texts" / f"p0{number}.txt", f"{number}/article.txt")
        extract(f"{number}/article.txt")

    assert [line["guest"] for line in sheet("out/experiments.csv")] == ["amine-01x", "amine-02x"]


def test_a_repeat_cannot_spend_max_usd_again(extract):
    spent = [extract(max_usd=0.02, max_tokens=300).json["usd"] for _ in range(2)]

    assert 0 < sum(spent) <= 0.02


def test_a_providers_failure_loses_no_finished_paper(extract, study):
    answers = {1: Failure(503), 2: Answer("```csv\nhost,guest,ka\nCB[7],am", cut_off=True)}
    usual = study.server.respond
    study.server.respond = lambda r: answers.get(study.paper_in(r)) or usual(r)

    finished = extract(limit=3, retries="0")

    assert (finished.status, [Path(f).name for f in finished.json["failed"]]) == (3, ["p01.txt"])
    assert [line["needs review"] for line in sheet("out/papers.csv")] == ["false", "true"]
    answers[1] = Failure(401)
    refused = extract(limit=3)
    assert (refused.status, len(refused.json["papers"]), len(refused.json["left"])) == (3, 2, 1)


def test_a_paper_that_the_provider_refuses_does_not_stop_the_others(extract, study):
    usual = study.server.respond
    study.server.respond = lambda r: Failure(413) if study.paper_in(r) % 2 else usual(r)

    finished = extract(limit=6, concurrency=1)

    assert (finished.status, len(finished.json["failed"]), finished.json["left"]) == (3, 3, [])


def test_a_run_gives_its_winner_and_its_settings(study, cli):
    run = study.search(limit=9, max_calls=30, optimizer="optuna")[0].model_dump()

    result = cli("extract", study.folder / "texts" / "p02.txt", "--json", run=run["run_dir"]).json

    assert result["prompt"] == run["winner"] != run["seed"]
    assert result["papers"][0]["rows"][0]["values"]["ka"]["value"] == row(2)["ka"]
    assert Path(result["out"]) == Path("extracted/Binding").absolute()


def test_a_resumed_cascade_decides_as_a_whole_one(extract):
    routed = {"limit": 8, "cheap_model": f"openai/{CHEAP}"}
    whole = extract(**routed, out="whole").json["routing"]

    extract(**routed, max_calls=4)
    resumed = extract(**routed).json

    assert (resumed["reused"], whole["accepted"], whole["audited"]) == (2, 5, 3)
    assert resumed["routing"] == whole


@pytest.mark.parametrize(
    ("papers", "changes", "message"),
    [
        ("absent", {}, "no such file or folder"),
        ("data/Binding/gold", {}, "no .pdf or .txt file"),
        ("data/Binding/profile.json", {}, "must be a .pdf or a .txt"),
        ("data", {"out": "data/Binding/profile.json"}, "cannot be written"),
        ("data", {"critic": 0.5, "max_calls": 1}, "one paper can take 2 calls"),
        ("data", {"critic": 70}, "critic=70"),
    ],
)
def test_bad_input_is_refused_before_any_call(extract, server, papers, changes, message):
    finished = extract(papers, **changes)

    assert (finished.status, message in finished.err, server.requests) == (2, True, [])


@pytest.mark.shortcut(False)
def test_the_shared_articles_are_sent_as_pdfs_and_their_quotes_found(extract, server, shared):
    quote = "Fluorescent Indicator Displacement Assays for Caffeine Sensing"
    opinion = json.dumps({"1": {"quote": quote, "confidence": 0.9}})
    table = "```csv\nguest\ncaffeine\n```"
    server.respond = lambda request: opinion if "You check rows" in request.text else table

    Path("pdfs").mkdir()
    for path in (shared / "pdfs").glob("*.pdf"):
        with pymupdf.open(path) as document:
            document.select([0])  # Reading them whole takes most of a minute.
            document.save(f"pdfs/{path.name}")

    finished = extract("pdfs", topic=HOST_GUEST.topic, critic=0.5)

    papers = {paper["doi"]: paper for paper in finished.json["papers"]}
    assert {doi: paper["needs_review"] for doi, paper in papers.items()} == {
        "10.1016/j.molliq.2019.111656": True,
        "10.3389/fchem.2021.816069": False,
        "10.3390/chemosensors9050093": True,
        "10.1039/C7SC04989G": True,
        "10.1155/sci5/8874791": True,
    }
    assert papers["10.3390/chemosensors9050093"]["title"].endswith("All Four Oxygen Atoms")
    assert papers["10.3389/fchem.2021.816069"]["title"] == (  # Its metadata has none.
        "Carboxylato-Pillar[6]arene-Based Fluorescent Indicator Displacement Assays for Caffeine "
        "Sensing"
    )
    assert papers["10.1039/C7SC04989G"]["title"] == "rsc_calixarene_accepted_ms"
    assert [len(request.pdfs) for request in server.requests] == [1] * 10


def test_the_embedded_model_extracts_and_reviews_a_demo_paper(cli, embedded_model):
    paper = Path(__file__).parents[2] / "datasets" / "Demo_host_guest" / "pdfs" / "demo-01.pdf"

    result = cli("extract", paper, "--json", topic="Demo_host_guest", critic=0.5).json

    rows = result["papers"][0]["rows"]
    assert result["calls"] == 2 and rows
    assert all(each["review"]["claimed"] is not None for each in rows)


def test_a_batch_that_was_given_up_starts_no_further_paper(extract, server, monkeypatch):
    monkeypatch.setattr("chemprompt.extraction.worker.abandonment", lambda: lambda: server.requests)
    monkeypatch.setattr(
        "optimizers.workers.cluster._on_dask", lambda work, items, *_: enumerate(map(work, items))
    )

    result = extract(limit=4, concurrency=1, cluster="in this process").json

    assert (len(server.requests), len(result["left"])) == (1, 3)


def test_two_dask_workers_equal_one_process_even_if_one_is_killed(extract, study, dask):
    settings = {"limit": 12, "critic": 0.5, "cheap_model": f"openai/{CHEAP}", "max_usd": 5}
    extract(**settings, out="alone", cache="one")
    usual, pids, killed, lock = study.server.respond, dask.run(os.getpid), [], threading.Lock()

    def respond(request):
        with lock:
            if "You check rows" in request.text and not killed:
                killed.extend(pids[w] for w, tasks in dask.processing().items() if tasks)
                os.kill(killed[0], signal.SIGKILL)
        return usual(request)

    study.server.respond = respond
    spread = extract(**settings, cache="two", cluster=dask.scheduler.address)

    assert (spread.status, len(killed), spread.json["routing"]["accepted"]) == (0, 1, 9)
    for name in ("extraction.json", "values.csv", "wiki/Main/p07%2Finv0.wiki"):
        assert Path("out", name).read_bytes() == Path("alone", name).read_bytes()

    # The batches divide max_usd, and a repeat in one process cannot spend it again.
    short = {"max_usd": 0.06, "max_tokens": 300, "out": "short"}
    first = extract(**short, cluster=dask.scheduler.address).json
    second = extract(**short).json
    assert first["papers"] and second["left"]
    assert first["usd"] + second["usd"] <= 0.06
