"""Spreads work over processes on this machine, or over a Dask cluster."""

import asyncio
import math
import sys
import uuid
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from importlib import metadata
from pathlib import Path
from typing import Any, TypeVar

from chembase.errors import InputError, ProviderError
from chembase.extras import require_extra
from chembase.files import write_text
from chembase.secrets import redacted
from optimizers.settings import Settings, setting

Item = TypeVar("Item")
Result = TypeVar("Result")

_SECONDS_TO_CONNECT = 10
_SECONDS_FOR_A_WORKER = 60
_SECONDS_A_LOOK = 5


class WorkerSettings(Settings):
    jobs: int = setting(1, "Processes that work side by side on this machine.", ge=1, le=256)
    cluster: str | None = setting(
        None, "The address of a Dask scheduler, whose workers share this machine's folders."
    )


def divided(budget: float | None, weights: Sequence[float]) -> list[float | None]:
    """Shares in proportion to `weights`, rounded down so that they never sum to more."""
    if budget is None:
        return [None] * len(weights)
    total = sum(weights) or 1
    return [math.floor(budget * weight / total * 1e9) / 1e9 for weight in weights]


def spread(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    settings: WorkerSettings,
    shared: Sequence[Path] = (),
) -> Generator[tuple[int, Result], None, None]:
    """Yields each item's place and result as it ends.

    An item whose worker dies is given to another, so `work` must bear being repeated. Every
    worker of a cluster must see the `shared` folders, which are created, under the same paths.
    """
    if settings.cluster and settings.jobs > 1:
        raise InputError("jobs= and cluster= exclude each other.", fix="Leave one of them out.")
    if not items:
        return
    if settings.cluster:
        yield from _on_dask(work, items, settings.cluster, shared)
    elif settings.jobs > 1:
        from optimizers.workers.processes import in_processes

        yield from in_processes(work, items, settings.jobs)
    else:
        yield from enumerate(map(work, items))


def abandonment() -> Callable[[], bool]:
    """Call this as `work` begins. Its result tells any thread whether the job was stopped.

    Dask cannot interrupt a task, which would go on spending after Ctrl+C.
    """
    distributed = sys.modules.get("distributed")
    try:
        worker = distributed and distributed.get_worker()
    except ValueError:
        worker = None
    if not worker:
        return lambda: False
    task = worker.state.tasks[worker.get_current_task()]
    return lambda: bool(task.state == "cancelled")


def _on_dask(
    work: Callable[[Item], Result], items: Sequence[Item], address: str, shared: Sequence[Path]
) -> Iterator[tuple[int, Result]]:
    require_extra("cluster", "cluster=")
    import distributed

    with _connected(distributed, address) as client:
        _check_workers(client, shared)
        # Wrapped, or Dask would take an item's lists and tuples for tasks of its own.
        places = {client.submit(_Task(work, item), pure=False): n for n, item in enumerate(items)}
        try:
            while places:
                try:
                    with client.as_current():
                        done, _ = distributed.wait([*places], _SECONDS_A_LOOK, "FIRST_COMPLETED")
                except TimeoutError:
                    _require_a_worker(client, address)
                    continue
                for future in sorted(done, key=places.__getitem__):
                    yield places.pop(future), future.result()
        except distributed.KilledWorker:
            raise ProviderError(
                "The same piece of work brought down several workers.",
                fix="Their logs say why. Most often they have too little memory.",
            ) from None
        except distributed.CancelledError:
            raise ProviderError(
                f"The scheduler at {redacted(address)} was lost.",
                fix="Start it, and run the command again. No reply is paid for twice.",
            ) from None


def _require_a_worker(client: Any, address: str) -> None:
    """Dask would keep the work waiting for ever."""
    try:
        client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
    except TimeoutError:
        raise ProviderError(
            f"The cluster at {redacted(address)} has no worker left.",
            fix="Start one, and run the command again. No reply is paid for twice.",
        ) from None


class _Task:
    def __init__(self, work: Callable[[Any], Any], item: object) -> None:
        self._work, self._item = work, item

    def __call__(self) -> Any:
        return self._work(self._item)


@contextmanager
def _connected(distributed: Any, address: str) -> Iterator[Any]:
    fix = "docs/experiments.md says how a cluster starts."

    async def greet() -> None:
        security = distributed.Security().get_connection_args("client")
        comm = await distributed.comm.connect(address, _SECONDS_TO_CONNECT, **security)
        await comm.close()

    try:
        # A client would wait for ever for the greeting of a port that is no scheduler's.
        with ThreadPoolExecutor(1) as aside:  # In a notebook, this thread has a running loop.
            aside.submit(asyncio.run, asyncio.wait_for(greet(), _SECONDS_TO_CONNECT)).result()
        client = distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {redacted(address)}.", fix=fix) from None
    try:
        try:
            client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
        except TimeoutError:
            raise InputError(f"{redacted(address)} has no worker.", fix=fix) from None
        yield client
    finally:
        client.close()


def _check_workers(client: Any, shared: Sequence[Path]) -> None:
    marks = [folder.absolute() / f".{uuid.uuid4().hex}.shared" for folder in shared]
    with ExitStack() as cleanup:
        for mark in marks:
            write_text(mark, "")
            cleanup.callback(mark.unlink, missing_ok=True)
        try:
            answers = client.run(_seen_by_worker, marks)
        except ImportError:
            raise InputError(
                "chemprompt is not installed on every worker.", fix="Install this version there."
            ) from None
    for worker, (version, unseen) in answers.items():
        if version != metadata.version("chemprompt"):
            raise InputError(
                f"The worker {worker} has chemprompt {version}.", fix="Install this version there."
            )
        if unseen:
            raise InputError(
                f"The worker {worker} does not see the folder {unseen[0].parent}.",
                fix="Put data=, out= and cache= in a folder that has one path on every machine.",
            )


def _seen_by_worker(marks: Sequence[Path]) -> tuple[str, list[Path]]:
    return metadata.version("chemprompt"), [mark for mark in marks if not mark.exists()]
