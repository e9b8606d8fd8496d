"""A full disk, a damaged reply store, and two runs on one store."""

import json
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from chembase.errors import InputError
from optimizers.runs.folder import RunFolder
from programs.gateway.budget import BudgetSpent
from programs.gateway.store import ReplyStore
from tests.full_disk import files_limited_to, full_for
from tests.model_server import Answer
from tests.programs.calling import backend, call, gateway, in_turn, stored

SHORT = {"optimizer": "baseline", "limit": 18, "concurrency": 2, "max_usd": 50, "cache": "store"}
PRICE = 0.0035


def charged():
    [account] = {path.stem for path in Path().rglob("accounts/*.txt")}
    return ReplyStore(Path("store")).charged(account)


def test_no_call_is_sent_without_room_for_its_reply(server):
    model = backend(server)

    with pytest.raises(InputError, match="store/v1: cannot be written"), files_limited_to(100_000):
        gateway().ask(model, call())

    assert server.requests == []


@pytest.mark.parametrize(
    "place",
    [r"^store/.*\.json", "^store/.*accounts", "ledger", "^runs/.*replies", "result"],
)
def test_a_full_disk_ends_a_run_and_loses_nothing_that_was_paid_for(study, cli, monkeypatch, place):
    monkeypatch.setattr(
        "chemprompt.reports.recorder.draw_trend", lambda folder: None
    )  # It is slow.

    with full_for(place, after=0 if place == "result" else 1):
        stopped = cli("run", **study.settings(**SHORT))

    assert (stopped.status, "Free some space" in stopped.err) == (2, True)
    assert len(study.server.requests) >= 2
    assert list(Path().rglob("*.part")) == []
    [folder] = Path("runs/Binding").iterdir()
    assert len(RunFolder(folder).read_ledger()) <= len(study.server.requests)
    assert all(json.loads(path.read_text()) for path in folder.glob("*.json"))

    result, _ = study.search(**SHORT)
    assert (result.status, result.test.seed.recall > 0.6) == ("finished", True)
    assert len(study.server.requests) == result.calls == len(stored())
    assert charged() == pytest.approx(result.calls * PRICE)


def test_a_reply_that_fits_nowhere_is_still_used_and_is_the_last(server):
    server.respond = lambda request: "Paid for"
    door, model = gateway(), backend(server)

    with full_for(r"\.json$"):
        assert door.ask(model, call()).text == "Paid for"
        with pytest.raises(InputError, match="No space left"):
            door.ask(model, call("Another"))
    assert len(server.requests) == 1


def test_a_figure_that_does_not_fit_does_not_hide_the_result(study, cli, caplog):
    with full_for("trend"):
        finished = cli("run", "--json", **study.settings(**SHORT))

    assert (finished.status, finished.json["status"]) == (0, "finished")
    assert "trend.png: cannot be written" in caplog.text


def test_a_ledger_line_that_a_crash_cut_short_is_passed_over(study):
    result, folder = study.search(**SHORT)
    with (folder.path / "ledger.jsonl").open("ab") as ledger:
        ledger.write(b'{"key": "12\0\0\0')

    assert len(folder.read_ledger()) == result.calls


def as_folder(path):
    path.unlink()
    (path / "inner").mkdir(parents=True)


def as_file(folder):
    shutil.rmtree(folder)
    folder.write_text("")


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_text('{"text": "Fi'),
        lambda path: path.write_bytes(b"\0" * 100),
        lambda path: path.write_text("[]"),
        lambda path: path.write_text('{"text": 5, "input_tokens": 1, "output_tokens": 1}'),
        as_folder,
        lambda path: as_file(path.parent),
        lambda path: path.unlink() or as_file(Path("store/v1/claims")),
    ],
)
def test_a_damaged_reply_is_bought_again_once(server, damage):
    in_turn(server, "First", "Second")
    gateway().ask(backend(server), call())

    damage(next(Path("store").rglob("*.json")))

    assert [gateway().ask(backend(server), call()).text for _ in range(2)] == ["Second"] * 2


def test_damage_to_an_account_frees_no_money():
    store, account = ReplyStore(Path("store")), Path("store/v1/accounts/a.txt")
    account.mkdir(parents=True)
    store.charge("a", 0.25)
    with account.open("ab") as file:
        file.write(b"nan\n-7\n\0\0")
    store.charge("a", 0.5)

    assert store.charged("a") == 0.25 + 4 * 0.5

    account.write_text("nothing readable")
    with pytest.raises(InputError, match=r"a\.txt: .* damaged"):
        store.charged("a")


def test_two_runs_on_one_store_buy_each_reply_once(study):
    both_asking = threading.Barrier(2, timeout=60)
    study.server.respond = lambda request: time.sleep(0.05) or study.respond(request)

    def search(_):
        both_asking.wait()
        return study.search(**SHORT)[0]

    with ThreadPoolExecutor(2) as pool:
        one, other = pool.map(search, range(2))

    assert (one.winner, one.test.winner) == (other.winner, other.test.winner)
    assert one.run_dir != other.run_dir
    assert one.new_calls + other.new_calls == one.calls == len(study.server.requests)
    assert charged() == pytest.approx(one.calls * PRICE)


def test_a_reply_that_another_run_is_buying_is_waited_for(server):
    started = threading.Barrier(2)
    server.respond = lambda request: time.sleep(0.3) or "Once"

    def ask(model):
        started.wait()
        return gateway().ask(model, call()).text

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(ask, [backend(server)] * 2)) == ["Once", "Once"]
    assert len(server.requests) == 1
    assert not list(Path("store/v1/claims").iterdir())


def test_two_runs_at_once_share_their_max_usd(server):
    server.respond = lambda request: Answer("Hi", usage=(3, 100))
    doors, model = (
        [gateway(max_usd=0.0035, account="a") for _ in "12"],
        backend(server, max_tokens=100),
    )

    for number in range(3):
        doors[number % 2].ask(model, call(str(number)))

    with pytest.raises(BudgetSpent):
        doors[1].ask(model, call("A fourth"))
