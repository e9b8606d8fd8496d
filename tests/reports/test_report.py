import csv
import json
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pymupdf
import pytest

from chemprompt.reports.drawing.latex import escaped
from chemprompt.reports.history import loop_history
from optimizers.runs.folder import RunFolder

LOOP = (
    "iteration,f1,precision,recall,unitCorrectness,avg_confidence,tokens_per_pub,comment\n"
    "1,0.41,0.5,0.35,0.9,,25000,first\n"
    "2,0.54,0.6,0.49,0.95,0.8,26000,better\n"
    "3,0.5,0.55,0.46,1,0.7,27000,worse\n"
)


def texts_in(svg):
    return {text.text for text in ElementTree.parse(svg).iter("{http://www.w3.org/2000/svg}text")}


def loop_file(content, topic="Host_guest"):
    path = Path("runs", topic, "metrics.csv")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content, encoding="utf-8")
    return path


@pytest.fixture
def compiled():
    look = ["kpsewhich", "pgfplots.sty", "booktabs.sty"]
    if not shutil.which("pdflatex") or subprocess.run(look, capture_output=True).returncode:
        pytest.skip("pdfLaTeX with pgfplots and booktabs is not installed")

    def text_of(tex):
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape"]
        done = subprocess.run([*command, tex.name], cwd=tex.parent, capture_output=True)
        assert done.returncode == 0, done.stdout.decode(errors="replace")[-1500:]
        with pymupdf.open(tex.with_suffix(".pdf")) as pdf:
            return "".join("".join(page.get_text().split()) for page in pdf)

    return text_of


def test_topics_are_reported_one_by_one_and_together(cli, run):
    source = loop_file(LOOP, "=Host $guest$")
    stored = json.loads((run / "result.json").read_text())
    newer = shutil.copytree(run, run.with_name("29990101T000000Z-killed"))
    (newer / "result.json").unlink()

    loop, ours = cli("report", "--json").json["topics"]

    assert (ours["source"], ours["verdict"]) == (f"runs/Binding/{run.name}", "better")
    assert ours["test_f1"] == stored["test"]["winner"]["f1"]
    assert ours["best_f1"] == pytest.approx(stored["search"]["winner"]["f1"], abs=1e-5)
    assert (loop["best_iteration"], loop["start_f1"], loop["best_f1"]) == (2, 0.41, 0.54)
    assert (loop["test_f1"], loop["converged"]) == (None, False)
    assert source.read_text() == LOOP
    own, foreign = run.parent / "report", source.parent / "report"
    assert (own / "metrics.csv").read_text() == (run / "metrics.csv").read_text()
    labels = {"Search, on validation papers", "Test, on unseen papers", "Unit correctness"}
    assert labels <= texts_in(own / "convergence.svg")
    labels = {"Search, on the loop's own papers", "Confidence", "Unit correctness"}
    assert labels <= texts_in(foreign / "convergence.svg")
    assert "Input and output" in texts_in(foreign / "tokens.svg")
    assert "from 0.410 to 0.540" in (foreign / "report.md").read_text()
    assert "ka is off by 1000" in (own / "report.md").read_text()
    assert {"=Host $guest$", "0.54", "not tested"} <= texts_in("runs/topic_comparison.svg")
    rows = list(csv.DictReader(Path("runs/topic_comparison.csv").read_text().splitlines()))
    assert [(row["topic"], row["verdict"]) for row in rows] == [
        ("'=Host $guest$", ""), ("Binding", "better"),
    ]  # fmt: skip


def test_a_run_without_cells_gets_them_only_if_the_gold_still_agrees(cli, run, finished_run):
    evidence = (run / "evidence.json").read_text()
    (run / "evidence.json").unlink()
    data = shutil.copytree(finished_run.parents[2] / "gone", "data")
    manifest = json.loads((run / "manifest.json").read_text())
    manifest["settings"]["data"] = data
    (run / "manifest.json").write_text(json.dumps(manifest))
    gold = Path(data, "Binding/gold/p08.json")
    before = gold.read_text()
    gold.write_text(before.replace("2096", "9"))

    assert "gives another F1" in cli("report", run, "--json").json["warnings"][0]
    assert "kept no cells" in (run / "report.html").read_text()
    gold.write_text(before)
    assert cli("report", run, "--json").json["warnings"] == []
    assert (run / "evidence.json").read_text() == evidence


def test_latex_compiles_with_awkward_names_alone_and_inside_a_paper(cli, run, compiled):
    names = ["TON__CO [%]", "(β-CD) ΔG°", "*µM⁻¹ Na₂ é", "水 {", "]]", "ΑΩς", "^^5cend"]
    path = loop_file(f"iteration,f1,{','.join(names)}\n1,0.5{',-2' * len(names)}\n", "A_&_B")
    assert cli("report").status == 0
    paper = path.parent / "report" / "paper.tex"
    paper.write_text(
        r"\documentclass{article}\usepackage{booktabs,pgfplots}"
        r"\begin{document}\input{metrics}The end.\end{document}"
    )

    alone, inside = compiled(run.parent / "report/metrics.tex"), compiled(paper)

    assert "exc%&#$x" in alone and "\\input{no}" in alone and "λ" in alone
    assert "CO[%]" in inside and "(U+6C34){" in inside and "Theend." in inside


def test_every_character_becomes_ascii_with_paired_braces():
    for code in range(0x3000):
        text = escaped(chr(code)).replace(r"\{", "").replace(r"\}", "")
        assert text.isascii() and text.count("{") == text.count("}"), hex(code)


@pytest.mark.parametrize(
    "content",
    [
        "Iteration;F1;Tokens\n1;0,41;25.000\n2;0,54;26000\n",
        'Results\n\niter,Mean F1,tokens\n2,54%,"26,000"\n1,41 %,"25,000"\n3,n/a,\n',
    ],
)
def test_the_present_loops_file_reads_as_spreadsheets_save_it(content):
    table = loop_history(loop_file(content), "T").table[["iteration", "f1", "tokens"]]

    assert table.values.tolist() == [[1, 0.41, 25e3], [2, 0.54, 26e3]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("iteration,f1\n", "no row under the columns"),
        ("iteration,recall\n1,0.5\n", "no row under the columns"),
        ("iteration,f1\n1,high\n", 'the column f1 holds "high"'),
        ("iteration,f1\n1,54\n", "no share from 0 to 1"),
        ("a,b\n1,2\n", "no header with known columns"),
    ],
)
def test_a_file_that_is_no_history_is_named(cli, content, message):
    finished = cli("report", loop_file(content))

    assert finished.status == 2 and "metrics.csv" in finished.err and message in finished.err


def test_an_unknown_topic_or_an_empty_folder_is_explained(cli, run):
    assert "Did you mean Binding?" in cli("report", topic="Bindnig").err
    assert "there is no run" in cli("report", "nowhere").err
    assert "has not been run" in cli("report", suite="smoke").err


def test_a_report_from_inside_a_runs_folder_is_that_runs(cli, run, monkeypatch):
    monkeypatch.chdir(run)

    assert "Best iteration:" in cli("report", ".").out
    assert not list(run.glob("topic_comparison.*"))


def test_an_older_ledger_with_one_line_for_two_equal_papers_still_gives_cells(cli, study):
    shutil.copy(study.folder / "texts/p02.txt", study.folder / "texts/p05.txt")
    run = RunFolder(
        Path(cli("run", "--json", **study.settings(optimizer="baseline")).json["run_dir"])
    )
    evidence, ledger = run.evidence.read_text(), run.path / "ledger.jsonl"
    lines = ledger.read_text().splitlines(keepends=True)
    ledger.write_text("".join(line for line in lines if '"p05"' not in line))
    run.evidence.unlink()

    assert cli("report", run.path, "--json").json["warnings"] == []
    assert run.evidence.read_text() == evidence
