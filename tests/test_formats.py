"""What earlier releases stored still opens, and what was paid for is not bought again."""

import ast
import importlib
import json
import zipfile
from pathlib import Path

import pytest
import yaml

from chemprompt.evaluation.blind import blind_comparisons
from chemprompt.evaluation.models.records import ModelComparison
from chemprompt.release.page_log import PageLog
from chemprompt.review.editing.edits import Edits
from chemprompt.review.queue import Queue, QueueSettings
from chemprompt.suites.definition import SUITE_VERSION
from optimizers.runs.folder import RunFolder
from optimizers.runs.observer import Observer
from programs.gateway.store import ReplyStore
from tests.model_server import Failure
from tests.network import only_reaching
from tests.reports.contents import cells_in

ROOT = Path(__file__).parents[1]
RELEASE = ROOT / "tests" / "fixtures" / "version-1-release.zip"
COMPARISONS = ROOT / "tests" / "fixtures" / "version-1-comparisons.zip"
EDITS = ROOT / "tests" / "fixtures" / "version-1-edits.zip"
ARCHIVES = sorted({*(ROOT / "tests" / "fixtures").glob("*.zip")} - {RELEASE, COMPARISONS, EDITS})
EARLY = ROOT / "tests" / "fixtures" / "version-1-early.zip"
WHOLE = [archive for archive in ARCHIVES if archive != EARLY]
TOPIC = Path("datasets", "Binding")
MODEL = {"topic": "Binding", "model": "openai/gpt-4o", "cache": "replies"}

# The files of each class that has a `format_version`.
FILES = {
    "Manifest": "runs/Binding/*/manifest.json",
    "RunResult": "runs/Binding/*/result.json",
    "Evidence": "runs/Binding/*/evidence.json",
    "SuiteManifest": "runs/suites/*/*/suite.manifest.json",
    "GoldFile": "datasets/*/gold/*.json",
    "ProfileFile": "datasets/*/profile.json",
    "Change": "datasets/*/journal/*/change.json",
    "SpotCheckSheet": "datasets/*/gold_sample.json",
    "ReviewQueue": "datasets/*/gold_candidates.json",
    "ExtractedPaper": "extracted/*/papers/*.json",
    "ExtractedPapers": "extracted/*/extraction.json",
    "ComparisonRecord": "runs/*/comparisons/*/comparison.json",
    "BlindRecord": "runs/*/comparisons/*/blind.json",
    "Tables": "runs/*/comparisons/*/tables.json",
    "ModelComparison": "runs/*/comparisons/*/models.json",
    "EditFile": "datasets/*/gold_edits/*.json",
    "Creations": "extracted/*/published.json",
}
SHIPPED_WITH_ITS_READER = {"Recording"}


def each_of(archives):
    return pytest.mark.parametrize("stored", archives, ids=lambda path: path.stem, indirect=True)


@pytest.fixture
def stored(request, tmp_path, server, blank_figures, monkeypatch):
    """An archive as the working folder, and a provider that answers nothing."""
    with zipfile.ZipFile(request.param) as archive:
        for name in archive.namelist():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            here = tmp_path.as_posix().encode()
            (tmp_path / name).write_bytes(archive.read(name).replace(b"/workspace", here))
    server.respond = lambda request: Failure(401)
    monkeypatch.setattr("litellm.api_base", server.url)  # Unlike api_base=, it is in no key.
    with only_reaching(server.url):
        yield
    assert server.requests == []


def read(path):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def run_that(status):
    results = Path("runs", "Binding").glob("*/result.json")
    return next((path.parent, read(path)) for path in results if read(path)["status"] == status)


def succeeded(finished):
    assert finished.status == 0, finished.err
    return finished.json


@each_of(ARCHIVES)
def test_a_run_is_scored_compared_reported_and_exported(stored, cli):
    run, result = run_that("finished")
    seed_replies = run / "replies" / result["seed"]

    seed = succeeded(cli("score", "--json", run=run, page="seed"))
    compared = succeeded(cli("compare", "--json", a=seed_replies, b=run))
    report = succeeded(cli("report", run, "--json"))
    exported = succeeded(cli("export", "--json", run=run, wiki="wikischema"))

    assert seed["f1"] == result["test"]["seed"]["f1"] < result["test"]["winner"]["f1"]
    assert (compared["verdict"], compared["interval"]) == ("better", result["test"]["interval"])
    assert "amine-02x" in cells_in(report["html"][0])
    assert report["warnings"] == []
    assert Path(exported["path"]).read_bytes() == (run / "prompt.wiki").read_bytes()


@each_of(WHOLE)
def test_a_stopped_run_resumes_and_buys_no_stored_reply_again(stored, cli, server):
    """`factorial`'s proposer is now shown whole tables, so its request and its page are new."""
    run, stopped = run_that("interrupted")
    server.respond = lambda request: "Read the paper with care."

    resumed = succeeded(cli("run", "--json", resume=run))

    assert (resumed["seed"], resumed["splits"]) == (stopped["seed"], stopped["splits"])
    found = {e.key for e in RunFolder(Path(resumed["run_dir"])).read_ledger() if e.stored}
    assert len(found & {entry.key for entry in RunFolder(run).read_ledger()}) == stopped["calls"]
    server.requests.clear()


@each_of([EARLY])
def test_an_early_run_resumes_and_finds_the_seeds_replies(stored, cli):
    """Worked examples have since gained spaces, so its other pages are not asked for again."""
    run, result = run_that("finished")

    resumed = succeeded(cli("run", "--json", resume=run, optimizer="baseline"))

    assert (resumed["new_calls"], resumed["seed"]) == (0, result["seed"])
    assert resumed["test"]["seed"]["f1"] == result["test"]["seed"]["f1"]


@each_of(WHOLE)
@pytest.mark.parametrize("setting", [{"structured": True}, {"api": "chat"}], ids=["json", "chat"])
def test_other_kinds_of_request_are_found_in_the_store(stored, cli, setting):
    report = succeeded(cli("evaluate", "--json", limit=1, **MODEL, **setting))

    assert (report["calls"], report["new_calls"], report["precision"]) == (1, 0, 1)


@each_of(WHOLE)
def test_a_suite_is_reported_and_resumed(stored, cli):
    [manifest] = Path().glob(FILES["SuiteManifest"])
    scores = [(arm["name"], arm["f1"]) for arm in read(manifest)["arms"]]

    report = succeeded(cli("report", manifest.parent, "--json"))
    resumed = succeeded(
        cli("ablate", "suite.yaml", "--json", "--no-figures", resume=manifest.parent)
    )

    for result in (report, resumed):
        assert [(arm["name"], arm["f1"]) for arm in result["arms"]] == scores


@each_of(WHOLE)
def test_an_extraction_is_not_made_again(stored, cli):
    before = read("extracted/Binding/extraction.json")

    again = succeeded(cli("extract", TOPIC / "pdfs", "--json", **MODEL))

    assert (again["reused"], again["calls"]) == (1, 0)
    assert again["papers"][0]["reply"] == before["papers"][0]["reply"]


@each_of(WHOLE)
def test_a_gold_set_keeps_its_reviews_and_its_changes_can_be_undone(stored, cli):
    def gold(*words):
        return succeeded(cli("gold", *words, "--json", topic="Binding"))

    def state():
        ka = read(TOPIC / "gold/p03.json")["experiments"][0]["ka"]
        return ka, len(read(TOPIC / "aliases.json")), (TOPIC / "gold/new.json").exists()

    assert succeeded(cli("status", "Binding", "--json"))["review"]["reviewer"] == "curator"
    assert gold("apply")["already_applied"] == 1
    assert "recorded" in cli("gold", "sample", "Binding", "--record", reviewer="curator").err
    assert state() == ("1411", 2, True)
    for _ in ("apply", "sample", "confirm", "aliases", "draft"):
        gold("undo")
    assert state() == ("1.411", 1, False)


@each_of(WHOLE[-1:])
@pytest.mark.parametrize(
    ("kind", "command"),
    [
        ("Manifest", "run resume={run}"),
        ("RunResult", "export run={run} wiki=wikischema"),
        ("Evidence", "report {run}"),
        ("SuiteManifest", "report {folder}"),
        ("GoldFile", "gold check Binding"),
        ("ProfileFile", "topic Binding"),
        ("Change", "gold undo Binding"),
        ("SpotCheckSheet", "gold sample Binding"),
        ("ExtractedPaper", "extract datasets/Binding/pdfs topic=Binding model=openai/gpt-4o"),
    ],
)
def test_a_newer_version_is_refused_and_left_as_it_is(stored, cli, kind, command):
    run, _ = run_that("finished")
    path = max(Path().glob(FILES[kind]))
    path.write_text(newer := json.dumps(read(path) | {"format_version": 1000}))

    finished = cli(*command.format(run=run, folder=path.parent).split())

    assert finished.status == 2
    assert f"{path}: written by a newer chemprompt" in finished.err
    assert path.read_text() == newer


@each_of([RELEASE])
def test_a_comparison_is_still_evidence_and_published_pages_are_still_known(stored, cli):
    [folder] = Path("runs/Binding/comparisons").iterdir()

    assert succeeded(cli("export", "--json", evidence=folder, wiki="wiki"))["verdict"] == "better"
    log = PageLog(Path("extracted/Binding"), "https://wiki.example.org/index.php?title=")
    assert [(page.title, page.revision) for page in log.by_paper()["p00"]] == [("P00", 7)]


@each_of([COMPARISONS])
def test_a_curators_blind_decisions_are_still_evidence(stored, cli):
    [blind], [models] = (
        blind_comparisons(Path("runs"), "Binding"),
        Path().glob(FILES["ModelComparison"]),
    )

    exported = succeeded(cli("export", "--json", evidence=blind.path, wiki="wiki"))

    assert (exported["verdict"], len(blind.decisions())) == ("better", 6)
    assert "Manuscript 00" in blind.publication("p00").paper.text
    assert [model.f1 for model in ModelComparison(**read(models)).models] == [0.8, 0.8]


@each_of([EDITS])
def test_a_curators_unconfirmed_edits_are_still_there(stored):
    [row] = Edits(Queue(QueueSettings(topic="Binding"), Observer())).table("p00").rows

    assert (row.cells["ka"], row.rivals) == ("2 mM-1", {"ka": "1500"})


def versioned_classes():
    for path in ROOT.glob("*/__init__.py"):
        for file in path.parent.rglob("*.py"):
            if "format_version:" in (source := file.read_text(encoding="utf-8")):
                module = ".".join(file.relative_to(ROOT).with_suffix("").parts)
                for node in ast.parse(source).body:
                    if isinstance(node, ast.ClassDef) and "format_version:" in ast.unparse(node):
                        yield getattr(importlib.import_module(module), node.name)


def test_the_present_version_of_each_format_has_a_fixture(tmp_path):
    present = {
        each.__name__.lstrip("_"): each.model_fields["format_version"].default
        for each in versioned_classes()
    }
    assert present.keys() == FILES.keys() | SHIPPED_WITH_ITS_READER, "FILES must name each format"
    ReplyStore(tmp_path / "store").check_writable()
    wanted = {(name, present[name]) for name in FILES}
    wanted |= {("suite file", SUITE_VERSION), ("store", next(tmp_path.glob("store/*")).name)}

    kept = set()
    for path in (*ARCHIVES, RELEASE, COMPARISONS, EDITS):
        with zipfile.ZipFile(path) as archive:
            for name in map(Path, archive.namelist()):
                content = archive.read(name.as_posix())
                for kind in (kind for kind, files in FILES.items() if name.match(files)):
                    kept.add((kind, json.loads(content).get("format_version", 1)))
                if name.parts[0] == "replies":
                    kept.add(("store", name.parts[1]))
                if name.name == "suite.yaml":
                    kept.add(("suite file", yaml.safe_load(content)["version"]))

    assert wanted <= kept, "tests/fixtures/README.md says how to add an archive"
