"""A search that is stopped by a signal, in a process of its own, goes on as if it had not been."""

import json
import os
import signal
from pathlib import Path
from random import Random

import pytest

from optimizers.runs.folder import RunFolder
from optimizers.strategies import strategy_names
from programs.page import Page
from tests.optimizers.chores import command_line, forked
from tests.study import row

pytestmark = [pytest.mark.shortcut, pytest.mark.usefixtures("blank_figures")]

STRATEGIES = strategy_names()
CONCURRENCY = 3


def moody(study):
    """Any change to a request changes its reply, so a search that strays cannot find back."""

    def respond(request):
        luck, number = Random(request.text), study.paper_in(request)
        if number is None:
            advice = f"Look at ka {luck.choice(('twice', 'first', 'last', 'again', 'closely'))}."
            if "module_advice" in request.text:
                advice = json.dumps({"extract": advice})
                return f"[[ ## discussion ## ]]\nSo.\n\n[[ ## module_advice ## ]]\n{advice}"
            return advice
        skill = 0.9 if "Excerpt:" in request.text or "Look at ka" in request.text else 0.5
        cells = [text if luck.random() < skill else "" for text in row(number).values()]
        return f"```csv\nhost,guest,ka\n{','.join(cells)}\n```"

    study.server.respond = respond


def stopped(study, arguments, signal_number, at_request):
    """The exit status and the folder of a run that gets the signal while that call is in flight."""
    respond, before = study.server.respond, set(Path("runs").glob("*/*"))
    signals = [signal_number]

    def signalling(request):
        if len(study.server.requests) >= at_request and signals:
            os.kill(process.pid, signals.pop())
        return respond(request)

    study.server.respond = signalling
    process = forked(command_line, ["run", *arguments])
    process.join(200)
    study.server.respond = respond
    [folder] = set(Path("runs").glob("*/*")) - before
    return process.exitcode, folder


def path_of(folder):
    return [(trial["candidate"], trial["status"], trial["f1"]) for trial in folder.read_metrics()]


@pytest.mark.parametrize("optimizer", STRATEGIES)
def test_a_stopped_search_reaches_the_same_winner_and_pays_only_for_calls_in_flight(
    study, cli, monkeypatch, optimizer
):
    moody(study)
    number, requests = STRATEGIES.index(optimizer), study.server.requests
    limits = {"max_usd": 0.25, "max_calls": 200} if number % 3 == 0 else {}
    settings = study.settings(optimizer=optimizer, concurrency=CONCURRENCY, **limits)
    whole, whole_folder = study.search(**settings | {"cache": "other", "out": "other"})
    whole_path = path_of(whole_folder)
    requests.clear()
    luck = Random(optimizer)
    first = luck.randrange(1, whole.calls // 2)
    second = luck.randrange(first + CONCURRENCY, whole.calls)

    arguments = [f"{key}={value}" for key, value in settings.items()]
    status, folder = stopped(study, arguments, signal.SIGKILL, first)
    assert status == -signal.SIGKILL
    lost = len(requests) - len([*Path("home").rglob("v1/??/*.json")])
    assert 1 <= lost <= CONCURRENCY

    gently = (signal.SIGINT, signal.SIGTERM)[number % 2]
    status, folder = stopped(study, [f"resume={folder}"], gently, second)
    assert status == 130

    folder = folder.absolute()
    monkeypatch.chdir(study.data)
    resumed = cli("run", "--json", resume=folder).json
    assert (resumed["winner"], resumed["verdict"]) == (whole.winner, whole.verdict)
    assert path_of(RunFolder(Path(resumed["run_dir"]))) == whole_path
    assert len(requests) == whole.calls + lost


@pytest.mark.parametrize(
    ("part", "change"),
    [
        ("gold", lambda study: study.add(0, "test")),
        ("profile", lambda study: (study.folder / "profile.json").write_text("{}")),
        ("seed page", lambda study: Path("seed.wiki").write_text("Give every experiment.")),
        ("list of names", lambda study: (study.folder / "aliases.json").write_text('{"a": "b"}')),
        ("set of papers", lambda study: (study.folder / "texts/p00.txt").write_text("Other text.")),
    ],
)
def test_resume_refuses_changed_inputs(study, cli, part, change):
    Path("seed.wiki").write_text("Give the experiments.")
    _, folder = study.search(optimizer="baseline", prompt_file="seed.wiki")
    change(study)

    finished = cli("run", resume=folder.path)

    assert (finished.status, f"the {part} has changed" in finished.err) == (2, True)


def test_resume_asks_again_for_an_address_whose_password_was_not_stored(study, cli):
    address = study.server.url.replace("://", "://curator:a-long-password@")
    first, folder = study.search(optimizer="baseline", api_base=address)

    refused = cli("run", resume=folder.path)
    resumed = cli("run", "--json", resume=folder.path, api_base=address).json

    assert (refused.status, "Give api_base= again" in refused.err) == (2, True)
    assert (resumed["calls"], resumed["new_calls"]) == (first.calls, 0)


def test_a_run_goes_on_with_its_own_seed_where_a_later_release_words_another(
    study, cli, monkeypatch
):
    first, _ = study.search(max_calls=30)
    monkeypatch.setattr(
        "optimizers.evaluation.setup.seed_page", lambda profile: Page(profile, "Extract.")
    )

    resumed = cli("run", "--json", resume=first.run_dir).json

    assert (resumed["seed"], resumed["winner"]) == (first.seed, first.winner)
    assert resumed["new_calls"] == 0
