import json
import shutil
from pathlib import Path

import pytest

import chemprompt
from optimizers.records import EditEffect
from optimizers.runs.folder import RunFolder
from scripts.screenshot_report import browser_page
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
    run.prompt.write_bytes(page.read_bytes())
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


@pytest.fixture(scope="module")
def browser():
    pytest.importorskip("playwright", reason="Playwright is not installed")
    with browser_page() as page:
        yield page


@pytest.fixture
def visit(browser):
    """Opens a report. Afterwards it must have asked for no other file, and logged no error."""
    asked, errors = [], []
    browser.on("request", lambda request: asked.append(request.url))
    browser.on("pageerror", lambda error: errors.append(error))
    browser.on("console", lambda message: errors.append(message.text))

    def open_report(path, width=1280):
        browser.set_viewport_size({"width": width, "height": 768})
        browser.emulate_media(media="screen")
        browser.goto("about:blank")  # Or the controls would keep the last test's values.
        browser.goto(path.resolve().as_uri())
        browser.wait_for_selector(".paper")
        return browser

    yield open_report
    assert errors == []
    assert len({url.partition("#")[0] for url in asked if not url.startswith("data:")}) == 1
