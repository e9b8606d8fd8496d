"""Worker processes on this machine.

Not multiprocessing's pools: one killed worker breaks those, and they run the caller's script again.
A worker takes the end of its input as Ctrl+C, so it saves its replies even if its parent is killed.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from chembase.errors import ChempromptError, ProviderError

_ATTEMPTS = 3


def in_processes(
    work: Callable[[Any], Any], items: Sequence[Any], jobs: int
) -> Iterator[tuple[int, Any]]:
    workers = [_Worker(cores) for cores in _core_shares(min(jobs, len(items)))]
    idle: SimpleQueue[_Worker] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def do(item: object) -> Any:
        worker = idle.get()
        try:
            return worker.do(work, item)
        finally:
            idle.put(worker)

    pool = ThreadPoolExecutor(len(workers))
    try:
        places = {pool.submit(do, item): n for n, item in enumerate(items)}
        for future in as_completed(places):
            yield places[future], future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        running = [process for worker in workers if (process := worker.stop())]
        try:
            for process in running:
                process.wait()
        finally:  # A second Ctrl+C gives up the calls in flight.
            for process in running:
                process.kill()


def _core_shares(workers: int) -> list[list[int]]:
    """The embedded model starts a thread on each core that it may use, and those busy-wait."""
    if not hasattr(os, "sched_getaffinity"):
        return [[] for _ in range(workers)]
    cores = sorted(os.sched_getaffinity(0))
    size = max(1, len(cores) // workers)
    return [[cores[(n * size + k) % len(cores)] for k in range(size)] for n in range(workers)]


class _Worker:
    def __init__(self, cores: Sequence[int]) -> None:
        self._cores = cores
        self._process: subprocess.Popen[bytes] | None = None
        self._stopped = False
        self._lock = threading.Lock()

    def do(self, work: Callable[[Any], Any], item: object) -> Any:
        for _ in range(_ATTEMPTS):
            process = self._running()
            assert process.stdin and process.stdout
            try:
                process.stdin.write(pickle.dumps(pickle.dumps((work, item))))
                process.stdin.flush()
                result, error = pickle.load(process.stdout)
            except (OSError, EOFError, ValueError, pickle.UnpicklingError):
                process.wait()
                continue
            if error:
                raise error
            return result
        raise ProviderError(
            f"A worker process died {_ATTEMPTS} times over the same piece of work "
            f"(exit status {process.returncode}).",
            fix="If memory ran out, lower jobs=. No reply is paid for twice.",
        )

    def stop(self) -> "subprocess.Popen[bytes] | None":
        with self._lock, suppress(OSError):
            self._stopped = True
            if self._process and self._process.stdin:
                self._process.stdin.close()
        return self._process

    def _running(self) -> "subprocess.Popen[bytes]":
        with self._lock:
            if self._stopped:
                raise KeyboardInterrupt
            if self._process is None or self._process.poll() is not None:
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__, *map(str, self._cores)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                    start_new_session=True,  # Or the terminal's Ctrl+C would count as a second.
                )
            return self._process


def _serve(cores: Sequence[int]) -> None:
    if cores and hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, cores)
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not end up among the results.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # A service manager signals every process. The parent then stops this one in good order.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    tasks: SimpleQueue[bytes] = SimpleQueue()
    ended = threading.Event()

    def listen() -> None:
        # Not sys.stdin, whose lock this thread would hold against the interpreter's exit.
        with suppress(EOFError, pickle.UnpicklingError), os.fdopen(os.dup(0), "rb") as stream:
            while True:
                tasks.put(pickle.load(stream))
        ended.set()
        if hasattr(signal, "pthread_kill"):
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
        else:
            signal.raise_signal(signal.SIGINT)

    with suppress(KeyboardInterrupt, BrokenPipeError):
        threading.Thread(target=listen, daemon=True).start()
        while not ended.is_set():
            work, item = pickle.loads(tasks.get())
            answer: tuple[Any, ChempromptError | None]
            try:
                answer = work(item), None
            except ChempromptError as error:
                answer = None, error
            results.write(pickle.dumps(answer))
            results.flush()
    os._exit(0)


if __name__ == "__main__":
    _serve([int(core) for core in sys.argv[1:]])
