"""Runs jobs side by side, and gives up those that wait as soon as one fails."""

from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from programs.gateway.budget import BudgetSpent
from programs.gateway.calls import Halt
from programs.gateway.deferred import Wait
from topics.errors import RepliesPending

Result = TypeVar("Result")


def together(
    work: Callable[..., Result], jobs: Iterable[tuple[Any, ...]], threads: int
) -> list[Result]:
    """`work(*job)` for each job, in their order.

    A pending reply stops no other job, so that the whole wave is asked for. It is raised at the
    end, as it came: bare or in a `Halt`. If a job fails, the wave's requests are withdrawn.
    """
    pending: list[BaseException] = []

    def attempt(*job: Any) -> Any:
        try:
            return work(*job)
        except (RepliesPending, Halt) as error:
            if not isinstance(_cause(error), RepliesPending):
                raise
            pending.append(error)

    def waits() -> list[Wait]:
        return [cause for cause in map(_cause, pending) if isinstance(cause, Wait)]

    pool = ThreadPoolExecutor(threads)
    try:
        futures = [pool.submit(attempt, *job) for job in jobs]
        for future in wait(futures, return_when=FIRST_EXCEPTION).done:
            future.result()
    except BaseException as error:
        # A run goes on after a spent budget, so the running jobs' requests must be withdrawn too.
        pool.shutdown(wait=isinstance(_cause(error), BudgetSpent), cancel_futures=True)
        for each in waits():
            each.withdraw()
        raise
    pool.shutdown(wait=False)
    if pending:
        if isinstance(last := _cause(pending[-1]), Wait):
            for each in waits():
                last.absorb(each)
        raise pending[-1]
    return [future.result() for future in futures]


def _cause(error: BaseException) -> BaseException:
    return error.cause if isinstance(error, Halt) else error
