"""The benchmark of the critic and the audit plants what it says, and counts what it finds."""

import pytest

from benchmarks.reviewers import Doubts, auroc, figures, spoilt_copy
from tests.curator import Topic

ROWS = [{"host": "CB7", "guest": f"amine {n}", "ka": str(1200 + 37 * n)} for n in range(10)]


@pytest.fixture
def folder(tmp_path, cli):
    topic = Topic(tmp_path / "data", cli)
    topic.add("a", ROWS, "A paper.")
    return topic.folder


def test_a_seed_plants_the_same_errors_and_no_others(folder, tmp_path):
    workspace, planted = spoilt_copy(folder, tmp_path / "one", seed=1)

    rows = workspace.rows(workspace.gold.publications[0])
    changed = {("a", n, c) for n, row in enumerate(rows) for c in row if row[c] != ROWS[n][c]}
    assert changed == planted.keys() and len({each.kind for each in planted.values()}) == 5
    assert planted == spoilt_copy(folder, tmp_path / "two", seed=1)[1]


def test_the_figures_count_cells_and_rows_apart(folder, tmp_path):
    workspace, planted = spoilt_copy(folder, tmp_path / "one", seed=1)
    found = sorted(planted)[:3]
    cells = dict.fromkeys([*found, (*found[0][:2], "host")], "")
    rows = {place[:2]: "" for place in cells}

    result = figures(Doubts(cells, rows, dict.fromkeys(rows, 0.9)), planted, workspace)

    assert result["errors found"] == "3 of 5 (60.0%)"
    assert result["sound cells flagged"] == "1 of 25 (4.0%)"
    assert result["sound rows flagged"] == "0 of 5 (0.0%)"
    assert result["AUROC of confidence over rows"] == "0.800"
    assert auroc([1, 0], [0.5, 0]) == 0.625
