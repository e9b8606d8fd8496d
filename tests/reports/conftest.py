import json
import shutil
from pathlib import Path

import pytest

import chemprompt
from optimizers.records import EditEffect
from optimizers.runs.folder import RunFolder
from tests.model_server import ModelServer
from tests.reports.awkward import COLUMN, GUEST, RULE
from tests.study import PROFILE, Study


@pytest.fixture(scope="session")
def finished_run(tmp_path_factory):
    """A real search against the scripted model. Its gold and papers are then taken away."""
    folder, server = tmp_path_factory.mktemp("finished"), ModelServer()
    study = Study(folder / "data", server)
    profile = PROFILE | {"fields": [*PROFILE["fields"], COLUMN]}
    (study.folder / "profile.json").write_text(json.dumps(profile))
    gold = json.loads(study.gold(2).read_text())
    gold["experiments"][0][COLUMN] = "blue"
    study.gold(2).write_text(json.dumps(gold))
    server.respond = lambda request: study.respond(request).replace("amine-05x", GUEST)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENAI_API_KEY", "sk-not-a-real-key-12345")
        settings = study.settings(optimizer="optuna", max_calls=48)
        result = chemprompt.run(**settings, out=folder / "runs", cache=folder / "cache")
    server.close()
    study.data.rename(folder / "gone")
    run = RunFolder(Path(result.run_dir))
    # The strategies have their own tests. Here an edit only has to be on the page.
    page = run.candidate(result.winner)
    page.write_bytes(page.read_bytes() + f"\n- {RULE}".encode())
    measured = {"effect": 0.125, "interval": (0.05, 0.2), "effect_on_columns": 0.5, "tokens": 9}
    edits = [
        EditEffect(
            kind="rule", text=text, reason="a hunch", columns=["ka"], fate=fate, why="", **measured
        )
        for text, fate in ((RULE, "kept"), ("Guess freely.", "rejected"))
    ]
    doubts = ["ka is off by 1000 in p09."]
    search = result.search.model_copy(update={"edits": edits, "gold_doubts": doubts})
    run.write_result(result.model_copy(update={"search": search}))
    return run.path


@pytest.fixture
def run(finished_run, tmp_path):
    return shutil.copytree(finished_run, tmp_path / "runs" / "Binding" / finished_run.name)
