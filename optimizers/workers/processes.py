"""Worker processes on this machine.

Each is a loky pool of one, since a killed worker breaks its whole pool. Unlike multiprocessing,
loky does not run the caller's script again. A worker takes the end of its lifeline as Ctrl+C, so
it saves its replies even if its parent is killed.
"""

import gc
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing import resource_tracker as python_resource_tracker
from queue import SimpleQueue
from typing import Any
from unittest.mock import patch

from loky import BrokenProcessPool, ProcessPoolExecutor
from loky.backend import resource_tracker

from chembase.errors import ProviderError

_ATTEMPTS = 3
_SAFE_PATH = {"PYTHONSAFEPATH": "1"}
"""So that a new process imports nothing from the working folder."""
_busy, _ended = threading.Event(), threading.Event()
"""The state of a worker, in its own process."""


def in_processes(
    work: Callable[[Any], Any], items: Sequence[Any], jobs: int
) -> Iterator[tuple[int, Any]]:
    lifeline, own_end = Pipe(duplex=False)
    shares: SimpleQueue[list[int]] = SimpleQueue()
    for cores in _core_shares(min(jobs, len(items))):
        shares.put(cores)
    pools: list[Any] = []
    mine = threading.local()

    def take_a_share() -> None:
        mine.cores, mine.pool = shares.get(), None

    def do(item: object) -> Any:
        for _ in range(_ATTEMPTS):
            if own_end.closed:
                return None
            if not mine.pool:
                mine.pool = _pool(mine.cores, lifeline)
                pools.append(mine.pool)
            with suppress(BrokenProcessPool):
                return mine.pool.submit(_do, work, item).result()
            mine.pool = None
        raise ProviderError(
            f"A worker process died {_ATTEMPTS} times over the same piece of work.",
            fix="If memory ran out, lower jobs=. No reply is paid for twice.",
        )

    _start_trackers()
    threads = ThreadPoolExecutor(shares.qsize(), initializer=take_a_share)
    try:
        places = {threads.submit(do, item): n for n, item in enumerate(items)}
        for future in as_completed(places):
            yield places[future], future.result()
    finally:
        own_end.close()
        try:
            threads.shutdown(cancel_futures=True)
        finally:  # A second Ctrl+C gives up the calls in flight.
            for pool in pools:
                pool.shutdown(kill_workers=True)


class WorkerProcess:
    """One process that works on call, one piece at a time. If it dies, another takes its place."""

    def __init__(self) -> None:
        self._lifeline, self._own_end = Pipe(duplex=False)
        _start_trackers()
        self._pool = _pool(_core_shares(1)[0], self._lifeline)

    def __call__(self, work: Callable[[Any], Any], item: object) -> Any:
        """Raises ChildProcessError if the process dies of it."""
        pool = self._pool
        try:
            return pool.submit(_do, work, item).result()
        except BrokenProcessPool:
            if pool is self._pool and not self._own_end.closed:
                self._pool = _pool(_core_shares(1)[0], self._lifeline)
            raise ChildProcessError("its process died") from None

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)
        self._own_end.close()


def _pool(cores: Sequence[int], lifeline: Any) -> Any:
    return ProcessPoolExecutor(1, initializer=_start, initargs=(cores, lifeline), env=_SAFE_PATH)


def _start_trackers() -> None:
    # Loky's helper processes would warn of each semaphore that they clear away after Ctrl+C.
    with patch.dict(os.environ, _SAFE_PATH, PYTHONWARNINGS="ignore"):
        resource_tracker.ensure_running()
        if os.name == "posix":
            python_resource_tracker.ensure_running()


def _core_shares(workers: int) -> list[list[int]]:
    """The embedded model starts a thread on each core that it may use, and those busy-wait."""
    if not hasattr(os, "sched_getaffinity"):
        return [[] for _ in range(workers)]
    cores = sorted(os.sched_getaffinity(0))
    size = max(1, len(cores) // workers)
    return [[cores[(n * size + k) % len(cores)] for k in range(size)] for n in range(workers)]


def _start(cores: Sequence[int], lifeline: Any) -> None:
    gc.set_threshold(100_000)  # As the command line does.
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, cores)
    if hasattr(os, "setsid"):
        os.setsid()  # Or the terminal's Ctrl+C would count as a second.
    os.dup2(2, 1)  # What a library prints must not end up in the command's JSON.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # A service manager signals every process. The parent then stops this one in good order.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)

    def listen() -> None:
        with suppress(EOFError):
            lifeline.recv()
        _ended.set()
        if not _busy.is_set():
            os._exit(0)
        if hasattr(signal, "pthread_kill"):
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
        else:
            signal.raise_signal(signal.SIGINT)

    threading.Thread(target=listen, daemon=True).start()


def _do(work: Callable[[Any], Any], item: object) -> Any:
    try:
        _busy.set()
        return work(item)
    finally:
        _busy.clear()
        if _ended.is_set():
            os._exit(0)
