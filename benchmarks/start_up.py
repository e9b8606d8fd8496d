"""How long `chemprompt --help` and each command's `--help` take, as new processes.

python -m benchmarks.start_up [repeats]
"""

import resource
import statistics
import subprocess
import sys
import time

from chemprompt.cli.commands import SUMMARIES


def seconds(arguments: list[str]) -> tuple[float, float]:
    """Wall and CPU time."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
    wall, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(repeats: int = 5) -> None:
    cases = {"python, doing nothing": ["-c", ""]}
    for words in (["--help"], *([*name.split(), "--help"] for name in SUMMARIES)):
        cases[f"chemprompt {' '.join(words)}"] = ["-m", "chemprompt", *words]
    cases["python -m optimizers.run --help"] = ["-m", "optimizers.run", "--help"]
    print(f"| Command | Wall time, median of {repeats} | CPU time |\n|---|---:|---:|")
    for name, arguments in cases.items():
        wall, cpu = zip(*(seconds(arguments) for _ in range(repeats)), strict=True)
        print(f"| {name} | {statistics.median(wall):.2f} s | {statistics.median(cpu):.2f} s |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
