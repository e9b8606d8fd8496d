"""A run whose replies come later, wave by wave."""

from pathlib import Path

import pytest

import chemprompt
from chembase.errors import RepliesPending
from optimizers.runs.plan import make_plan
from optimizers.settings import SearchSettings, setting
from programs.gateway.hosted.backend import HostedBackend
from tests import packets

pytestmark = [pytest.mark.shortcut, pytest.mark.usefixtures("blank_figures")]


@pytest.fixture
def late(monkeypatch):
    """The model answers only so many requests as `late` holds, and leaves the others open."""
    answer, allowed = HostedBackend.answer, []

    def answer_later(self, *arguments):
        if not allowed:
            raise RepliesPending("Some requests are open.", fix="Answer them.")
        allowed.pop()
        return answer(self, *arguments)

    monkeypatch.setattr(HostedBackend, "answer", answer_later)
    return allowed


def test_a_waiting_run_has_no_winner_and_says_how_to_go_on(study, cli, late):
    late += [1] * 10

    waiting = cli("run", "--json", "--export-prompt", wiki="wikischema", **study.settings())
    screen = cli("run", **study.settings())
    export = cli("export", run=waiting.json["run_dir"], wiki="wikischema", force=True)

    assert (waiting.status, screen.status, export.status) == (4, 4, 1)
    assert [waiting.json[key] for key in ("status", "verdict", "winner")] == ["waiting", None, None]
    assert f"chemprompt run resume={waiting.json['run_dir']}" in screen.out
    assert len(screen.out.strip().splitlines()) < 9
    assert "waits for replies" in export.err
    assert not Path("wikischema").exists()
    assert not Path(waiting.json["run_dir"], "prompt.wiki").exists()


def test_all_waves_leave_one_folder_and_a_finished_one_is_kept(study, cli, late):
    settings = study.settings(optimizer="factorial", concurrency=1)
    waves = [cli("run", "--json", **settings)]
    while waves[-1].status == 4:
        late += [1] * 25
        again = settings if len(waves) % 2 else {"resume": waves[-1].json["run_dir"]}
        waves.append(cli("run", "--json", **again))
    result = waves[-1].json

    assert len(waves) > 2
    assert [str(path) for path in Path("runs/Binding").iterdir()] == [result["run_dir"]]
    assert result["verdict"] == "better"
    assert len(Path(result["run_dir"], "ledger.jsonl").read_text().splitlines()) == result["calls"]
    assert chemprompt.run(**settings).run_dir != result["run_dir"]


def test_a_suite_waits_too(study, cli):
    settings = study.settings(model=packets.MODEL, optimizer="baseline", figures=False)

    waiting = cli("ablate", "--json", **settings)
    packets.answer(study.respond)
    finished = cli("ablate", "--json", **settings)

    assert (waiting.status, waiting.json["status"]) == (4, "waiting")
    assert (finished.status, finished.json["suite_dir"]) == (0, waiting.json["suite_dir"])


def test_a_new_key_changes_the_fingerprint_only_when_it_is_set(study, monkeypatch):
    class Later(SearchSettings):
        novelty: int = setting(0, "A key of a later release.")

    def fingerprint(settings):
        return make_plan(settings).fingerprints["settings"]

    before = fingerprint(SearchSettings(**study.settings()))
    monkeypatch.setattr("optimizers.runs.plan.SearchSettings", Later)

    assert fingerprint(Later(**study.settings())) == before
    assert fingerprint(Later(**study.settings(novelty=1))) != before
