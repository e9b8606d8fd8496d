"""How quickly, and in how much memory, an input far past each limit is refused.

python -m benchmarks.limits

Each command is a process of its own, which the system ends at the caps. Linux only.
"""

import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from chembase.limits import MB, ROWS
from tests import oversized
from topics.resolve import resolve, topic_layers

TIMES = 10
MOST_SECONDS, MOST_MB = 60, 2000
_WIDEST_TOPIC = "Electrochemical_CO2_conversion"


def past_a_limit(folder: Path, number: int) -> list[str]:
    return oversized.CASES[number].prepare(folder, TIMES)


def empty_rows(folder: Path) -> list[str]:
    oversized.empty_rows(folder / "rows.xlsx", 1_048_577)
    return ["gold", "import", "rows.xlsx", f"topic={oversized.TOPIC}"]


def largest_tables(folder: Path) -> list[str]:
    columns = resolve(_WIDEST_TOPIC, topic_layers(_WIDEST_TOPIC, None)).profile.columns
    rows = [
        {c.name: f"{'' if c.numeric else 'name '}{row + n}" for n, c in enumerate(columns)}
        for row in range(ROWS.most)
    ]
    for name, table in ((f"datasets/{_WIDEST_TOPIC}/gold", rows), ("saved", rows[::-1])):
        (folder / name).mkdir(parents=True)
        oversized.gold(folder / name / "a.json", table)
    return ["score", _WIDEST_TOPIC, "extracted=saved"]


def _cap() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))
    resource.setrlimit(resource.RLIMIT_AS, (MOST_MB * MB, MOST_MB * MB))


def measure(prepare: Callable[..., list[str]], *arguments: int) -> tuple[int, str, str]:
    """The exit status, what was printed, and the figures."""
    with tempfile.TemporaryDirectory() as folder:
        # Elsewhere, since a child's peak memory starts from that of its parent.
        with ProcessPoolExecutor(1) as pool:
            words = pool.submit(prepare, Path(folder), *arguments).result()
        # Each thread of a numeric library reserves address space that it never uses.
        own = {"XDG_CACHE_HOME": folder, "OPENBLAS_NUM_THREADS": "1"}
        with Path(folder, "printed").open("w+") as printed:
            child = subprocess.Popen(
                [sys.executable, "-m", "chemprompt", *words],
                cwd=folder,
                env=os.environ | own | {"PYTHONPATH": str(Path(__file__).parents[1])},
                stdout=printed,
                stderr=printed,
                preexec_fn=_cap,
            )
            _, status, usage = os.wait4(child.pid, 0)
            printed.seek(0)
            said = " ".join(printed.read().split())
    figures = f"{usage.ru_utime + usage.ru_stime:.1f} s | {usage.ru_maxrss * 1024 / MB:.0f} MB"
    return os.waitstatus_to_exitcode(status), said, figures


def results() -> Iterator[tuple[str, str | None, str]]:
    """Each input with its outcome, which is None if it is not the right one, and its figures."""
    for number, case in enumerate(oversized.CASES):
        status, said, figures = measure(past_a_limit, number)
        right, outcome = (0, "unreadable") if case.is_reply else (2, "refused")
        yield case.name, outcome if status == right and case.limit.excess in said else None, figures
    for name, prepare in (
        ("A workbook with a million formatted, empty rows", empty_rows),
        (f"Two tables of {ROWS.most:,} full rows of {_WIDEST_TOPIC}", largest_tables),
    ):
        status, _, figures = measure(prepare)
        yield name, None if status else "read", figures


def main() -> int:
    print("| Input | Outcome | CPU time | Peak memory |\n|---|---|---:|---:|")
    failed = False
    for name, outcome, figures in results():
        print(f"| {name} | {outcome or 'FAILED'} | {figures} |", flush=True)
        failed |= not outcome
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
