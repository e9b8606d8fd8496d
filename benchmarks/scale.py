"""The time and memory of whole commands on 50 and on 500 papers of real length.

python -m benchmarks.scale [numbers of papers]

The papers are those of the simulation, each filled up to about 25,000 tokens with sentences that
are full of numbers. The simulated model answers at once, through real litellm.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.commands import Usage, measured
from benchmarks.simulated import world
from benchmarks.simulated.server import served

_CHARS = 100_000


def _fill_up(path: Path, random: Random) -> None:
    sentences = [path.read_text()]
    length = len(sentences[0])
    while length < _CHARS:
        sample, heat, hours = random.randrange(999), random.randrange(20, 900), random.random()
        sentences.append(
            f"Sample S{sample} was kept at {heat} °C for {hours:.2f} h, which changed neither its "
            "colour nor its spectrum, as earlier work on related complexes had led us to expect."
        )
        length += len(sentences[-1])
    path.write_text("\n".join(sentences))


def jobs(count: int, folder: Path) -> Iterator[tuple[str, Usage]]:
    papers = world.build(folder, Random(0), count)
    for name in papers:
        _fill_up(folder / world.TOPIC / f"{name}.txt", Random(name))
    topic = [f"topic={world.TOPIC}", "data=."]
    with served(papers) as server:
        asking = [*topic, "prompt_file=seed.wiki", "model=openai/gpt-4o", f"api_base={server.url}"]
        yield "evaluate", measured(["evaluate", *asking, "cache=first"], folder)
        search = measured(["run", *asking, "optimizer=factorial", "cache=second"], folder)
        yield "run", search
    result = json.loads(search.printed)
    yield "report", measured(["report", result["run_dir"]], folder)
    replies = Path(result["run_dir"], "replies", result["seed"])
    yield "score", measured(["score", *topic, "split=test", f"extracted={replies}"], folder)


def main(*counts: int) -> None:
    print("| Papers | Command | CPU seconds | Peak MB |")
    for count in counts or (50, 500):
        with TemporaryDirectory() as folder:
            for name, usage in jobs(count, Path(folder)):
                assert usage.status == 0, usage.printed
                figures = f"{usage.cpu:.0f} | {usage.megabytes:.0f}"
                print(f"| {count} | `{name}` | {figures} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
