"""Runs jobs side by side, and gives up those that wait as soon as one fails."""

from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from programs.gateway.budget import BudgetSpent
from programs.gateway.calls import cause_of
from programs.gateway.deferred import one_wave
from programs.gateway.turns import Queue, Turn, current_turn

Result = TypeVar("Result")


def together(
    work: Callable[..., Result], jobs: Iterable[tuple[Any, ...]], threads: int
) -> list[Result]:
    """`work(*job)` for each job, in their order. The jobs are `one_wave`."""
    pool, queue = ThreadPoolExecutor(threads), Queue()
    current_turn().end()  # These jobs have turns of their own.

    def start(turn: Turn, job: tuple[Any, ...]) -> Future[Result]:
        future = pool.submit(turn.taken()(attempt), work, *job)
        future.add_done_callback(lambda _: turn.end())  # Also if it is cancelled.
        return future

    with one_wave() as attempt:
        try:
            futures = [start(Turn(queue, number), job) for number, job in enumerate(jobs)]
            for future in wait(futures, return_when=FIRST_EXCEPTION).done:
                future.result()
        except BaseException as error:
            # A run goes on after a spent budget, so running jobs' requests must be withdrawn too.
            pool.shutdown(wait=isinstance(cause_of(error), BudgetSpent), cancel_futures=True)
            raise
        pool.shutdown(wait=False)
    return [future.result() for future in futures]
