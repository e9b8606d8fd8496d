"""The stored replies behind the headline figures still answer today's requests."""

import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


# The requests of mipro hold worked examples, and those of guideline hold passages.
@pytest.mark.parametrize(("optimizer", "calls"), [("guideline", 10), ("mipro", 40)])
def test_a_frontier_run_replays_to_the_published_f1(shared, cli, blank_figures, optimizer, calls):
    shutil.copytree(ROOT / "benchmarks" / "frontier" / "replies", "replies")
    settings = {"data": shared / "datasets", "model": "packets/replies", "search_calls": calls}

    finished = cli("run", "SOFC_papers", "--json", optimizer=optimizer, **settings)

    assert finished.status == 0, "a request has changed, so the stored replies no longer answer it"
    f1 = finished.json["test"]["winner"]["f1"]
    row = f"| `{optimizer}` | {finished.json['search']['calls']} | {f1:.3f} ("
    assert row in (ROOT / "docs" / "benchmarks.md").read_text(encoding="utf-8")
    assert finished.json["test"]["seed"]["f1"] == pytest.approx(0.365, abs=0.0005)
