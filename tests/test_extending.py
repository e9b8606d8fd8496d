"""Does what "Adding something" in docs/architecture.md says, in a copy of the source."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.model_server import ModelServer

ROOT = Path(__file__).parents[1]

STRATEGY = """
class Reminder:
    needs_proposer, searches = False, True

    def run(self, search):
        search.measure_start()
        page = search.start.edited(rules=("Count the hydrogens.",))
        search.record(page, search.measure(page, search.panel), "a reminder")
        return "it has only one idea"


STRATEGY = Reminder()
"""
KIND = """
import re
from dataclasses import dataclass

from topics.kinds import Kind
from topics.values import Mistake, Value


@dataclass(frozen=True)
class Atoms(Value):
    noun = "a sum formula"
    text: str

    def counts(self):
        return sorted(re.findall(r"[A-Z][a-z]?\\d*", self.text))

    def agrees(self, other, column, terms):
        return self.counts() == other.counts()

    def mistake(self, other, column, terms):
        return Mistake("other atoms")


KIND = Kind("a sum formula such as C2H6O", lambda text, scale: Atoms(text))
"""
MEASURE = """
    plainness: Annotated[Share, Measure("Plainness", lambda subject: Checks.of(
        f"{column.name} has a remark" if "(" in cell.text else None
        for column, cell in filled_cells(subject.rows, subject.profile)
    ), told_as="Remarks")] = None
"""
TOPIC = {
    "subject": "combustion",
    "fields": ["fuel", "heat"],
    "columns": {"fuel": {"kind": "formula"}, "heat": {"unit": "kJ/mol"}},
}
COMMANDS = """
import atexit, gc, json, sys
gc.set_threshold(100_000), atexit.register(gc.freeze)  # As the command line does, for speed.
from chemprompt import report, run
from chemprompt.cli import run_command_line
settings = json.loads(sys.argv[1])
result = run(optimizer="reminder", max_calls=40, **settings)
report(run=result.run_dir)
sys.exit(run_command_line(["score", f"run={result.run_dir}", "page=seed"]))
"""


def reply(request):
    """Right only when it is reminded, and then with the atoms in another order than the gold's."""
    carbons = int(re.search(r"Alkane (\d+)", request.text)[1])
    right = f"H{2 * carbons + 2}C{carbons},{650 * carbons}"
    wrong = f"C{carbons}H2,{650 * carbons} (about)"
    return f"```csv\nfuel,heat\n{right if 'Count the hydrogens' in request.text else wrong}\n```"


def add_to_a_copy(source):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    for package in project["tool"]["importlinter"]["root_packages"]:
        shutil.copytree(ROOT / package, source / package)
    (source / "optimizers/strategies/reminder.py").write_text(STRATEGY)
    (source / "topics/kinds/formula.py").write_text(KIND)
    (source / "topics/builtin/Combustion.json").write_text(json.dumps(TOPIC))
    measures = source / "metrics/measures.py"
    fields, rest = measures.read_text(encoding="utf-8").split("\n\nMEASURES")
    measures.write_text(f"{fields}{MEASURE}\n\nMEASURES{rest}", encoding="utf-8")


def write_gold(folder):
    (folder / "gold").mkdir(parents=True)
    for n, split in enumerate(["train"] * 2 + ["validation"] * 2 + ["test"] * 6, 2):
        row = {"fuel": f"C{n}H{2 * n + 2}", "heat": str(650 * n)}
        (folder / f"{n}.txt").write_text(f"Alkane {n}, {row['fuel']}, gives {row['heat']} kJ/mol.")
        gold = {"doi": f"10.0/{n}", "text": f"{n}.txt", "split": split, "experiments": [row]}
        (folder / "gold" / f"{n}.json").write_text(json.dumps(gold))


class Extended:
    """A run that uses all four additions, its report, and the screen that scores its seed."""

    def __init__(self, folder, server):
        add_to_a_copy(folder / "source")
        write_gold(folder / "data" / "Combustion")
        settings = {"topic": "Combustion", "data": "data", "model": "openai/gpt-4o"}
        settings |= {"api_base": server.url, "cache": "replies"}
        own = {"PYTHONPATH": folder / "source", "HOME": folder, "OPENAI_API_KEY": "sk-unused"}
        own["MPLCONFIGDIR"] = os.environ["MPLCONFIGDIR"]
        done = subprocess.run(
            [sys.executable, "-c", COMMANDS, json.dumps(settings)],
            cwd=folder,
            env={"PATH": os.environ["PATH"], "PYTHONUTF8": "1"} | own,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, done.stderr
        [self.run] = (folder / "runs" / "Combustion").iterdir()
        self.result, self.screen = json.loads(self.file("result.json")), done.stdout

    def file(self, name):
        return (self.run / name).read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    server = ModelServer(reply)
    try:
        return Extended(tmp_path_factory.mktemp("extended"), server)
    finally:
        server.close()


def test_one_file_adds_a_strategy_a_kind_or_a_topic_and_one_entry_a_measure(extended):
    result, page = extended.result, extended.file("prompt.wiki")
    seed, winner = result["test"]["seed"], result["test"]["winner"]

    # The strategy
    assert (result["search"]["stopped"], result["verdict"]) == ("it has only one idea", "better")
    assert "- Count the hydrogens." in page
    # The topic
    assert "papers on combustion" in page
    assert "- heat: a number in kJ/mol" in page
    # The kind
    assert "- fuel: a sum formula such as C2H6O" in page
    assert (seed["f1"], winner["f1"]) == (0.5, 1)
    assert 'got "C6H2": other atoms' in extended.screen
    assert re.search(r"Values found in the paper +0\.500", extended.screen)
    # The measure
    assert (seed["plainness"], winner["plainness"]) == (0.5, 1)
    rows = csv.DictReader(extended.file("metrics.csv").splitlines())
    assert [row["plainness"] for row in rows] == ["0.5", "1", "0.5", "1"]
    for name in ("summary.md", "report.md", "report.html", "convergence.svg", "metrics.tex"):
        assert "Plainness" in extended.file(name), name
    assert re.search(r"Plainness +0\.500", extended.screen)
    assert "heat has a remark" in extended.screen
