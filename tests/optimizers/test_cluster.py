import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from chembase.errors import InputError, ProviderError
from optimizers.workers.cluster import WorkerSettings, divided, spread
from tests.optimizers import chores

HELPFUL = "Mind the constants."
TWO = WorkerSettings(jobs=2)


@pytest.fixture
def suite(study, tmp_path):
    study.helps = HELPFUL
    (tmp_path / "good.wiki").write_text(f"Extract the table. {HELPFUL}")
    settings = study.settings(data=str(study.data), optimizer="baseline", max_usd=0.5)
    arms = [{"name": "plain"}, {"name": "good", "settings": {"prompt_file": "good.wiki"}}]
    (tmp_path / "s.yaml").write_text(yaml.dump({"version": 1, "settings": settings, "arms": arms}))
    return ("ablate", "s.yaml", "--json", "--no-figures")


@pytest.fixture
def dask(server):
    """A scheduler and two worker processes, on loopback."""
    distributed = pytest.importorskip("distributed", reason="the extra `cluster` is absent")
    with distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0", processes=True
    ) as cluster:
        workers = [chores.forked(chores.dask_worker, cluster.scheduler_address) for _ in range(2)]
        try:
            with distributed.Client(cluster, set_as_default=False) as client:
                client.wait_for_workers(2, timeout=120)
                yield client
        finally:
            for worker in workers:
                worker.kill()
                worker.join()


def kill_a_worker_in_mid_run(study, busy_pids):
    """At the fourth call of the arm `good`. Returns the list that gets the victim."""
    killed, calls, lock = [], [], threading.Lock()

    def respond(request):
        with lock:
            calls.extend([request] * (HELPFUL in request.text))
            if len(calls) == 4 and not killed:
                killed.append(busy_pids()[0])
                os.kill(killed[0], signal.SIGKILL)
        return study.respond(request)

    study.server.respond = respond
    return killed


def interrupt_at_the_second_call(study):
    """Later replies are slow, so that the workers hear of it before they are through."""
    calls = []

    def respond(request):
        calls.append(request)
        if len(calls) == 2:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        time.sleep(0.7 * (len(calls) > 1))
        return study.respond(request)

    study.server.respond = respond


def status_of_the_only_run(result):
    deadline = time.monotonic() + 60
    while not (found := list(Path(result["suite_dir"]).glob("runs/*/*/*/summary.md"))):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return json.loads(found[0].with_name("result.json").read_text())["status"]


def attempts(result):
    return list(Path(result["suite_dir"]).glob("runs/*/*/*/manifest.json"))


def test_two_dask_workers_equal_one_process_even_if_one_is_killed(cli, suite, study, dask):
    alone = cli(*suite, cache="alone").json
    pids = dask.run(os.getpid)
    address = dask.scheduler.address

    def busy():
        return [pids[worker] for worker, tasks in dask.processing().items() if tasks]

    shared = cli(*suite, cache="spread", cluster=address).json
    interrupt_at_the_second_call(study)
    stopped = cli(*suite, cache="stopped", cluster=address, select="plain", concurrency=1)
    assert (stopped.status, status_of_the_only_run(stopped.json)) == (130, "interrupted")
    killed = kill_a_worker_in_mid_run(study, busy)
    survived = cli(*suite, cache="killed", cluster=address, select="good").json

    assert len(set(pids.values())) == 2 and killed and len(attempts(survived)) == 2
    assert [(arm["f1"], arm["replies"]) for arm in shared["arms"]] == [
        (0.8, "bought"), (1.0, "bought"),
    ]  # fmt: skip
    assert [a["fingerprints"] for a in shared["arms"]] == [a["fingerprints"] for a in alone["arms"]]
    assert survived["arms"][0]["fingerprints"] == alone["arms"][1]["fingerprints"]
    assert survived["arms"][0]["replies"] == "mixed"  # What the dead worker had bought was kept.


def test_a_cluster_that_has_lost_every_worker_is_not_waited_for(monkeypatch):
    distributed = pytest.importorskip("distributed", reason="the extra `cluster` is absent")
    monkeypatch.setattr("optimizers.workers.cluster._SECONDS_A_LOOK", 0.1)
    monkeypatch.setattr("optimizers.workers.cluster._SECONDS_FOR_A_WORKER", 0.3)
    on_loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, processes=False, **on_loopback
    ) as cluster:
        results = spread(time.sleep, [0.5] * 4, WorkerSettings(cluster=cluster.scheduler_address))
        next(results)
        cluster.scale(0)

        with pytest.raises(ProviderError, match="no worker left"):
            list(results)


def test_local_processes_share_the_work_and_pass_on_an_error():
    results = dict(spread(chores.square, range(6), TWO))

    assert [results[n][0] for n in range(6)] == [0, 1, 4, 9, 16, 25]
    assert len({pid for _, pid in results.values()} - {os.getpid()}) == 2
    with pytest.raises(InputError) as raised:
        list(spread(chores.square, [-1], TWO))
    assert (raised.value.cause, raised.value.fix) == ("It is negative.", "Turn it round.")


def test_the_work_of_a_killed_process_is_repeated_but_not_for_ever(tmp_path):
    assert list(spread(chores.die_once, [tmp_path / "mark"], TWO)) == [(0, "second attempt")]
    with pytest.raises(ProviderError, match="died 3 times"):
        list(spread(chores.die, [None], TWO))


def test_workers_run_neither_the_script_again_nor_a_file_of_the_working_folder(tmp_path):
    (tmp_path / "here").mkdir()
    (tmp_path / "here" / "loky.py").write_text("raise SystemExit('imported')")
    (tmp_path / "script.py").write_text(
        "from optimizers.workers.processes import in_processes\n"
        "print(sorted(in_processes(lambda n: n * n, [2, 3], 2)))"
    )

    done = subprocess.run(
        [sys.executable, tmp_path / "script.py"],
        cwd=tmp_path / "here",
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])},
        capture_output=True,
        text=True,
    )

    assert (done.stdout, done.stderr) == ("[(0, 4), (1, 9)]\n", "")


def test_a_process_that_is_stopped_saves_its_work_first(tmp_path):
    results = spread(chores.wait_and_save, [tmp_path / "quick", tmp_path / "slow"], TWO)

    assert next(results) == (0, None)
    results.close()
    assert (tmp_path / "saved").exists()


def test_an_address_without_a_scheduler_is_named(cli, suite, server, monkeypatch):
    pytest.importorskip("distributed", reason="the extra `cluster` is absent")
    monkeypatch.setattr("optimizers.workers.cluster._SECONDS_TO_CONNECT", 0.3)
    address = server.url.removesuffix("/v1").replace("http", "tcp")
    finished = cli(*suite, cluster=address)

    assert finished.status == 2 and f"No Dask scheduler answers at {address}" in finished.err
    assert json.loads(finished.out)["status"] == "failed"


@given(st.floats(0, 1e4), st.lists(st.integers(1, 50), min_size=1, max_size=30))
def test_shares_never_sum_to_more_than_the_budget(budget, weights):
    assert budget - 1e-6 <= sum(divided(budget, weights)) <= budget + 1e-10
