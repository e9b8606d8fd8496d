"""How many replies in a row a search waits for before its test, with the default settings.

python -m benchmarks.search_speed [worlds] [names]

The papers and replies are those of the simulation. The requests go through real litellm, to a
loopback server that takes three seconds for each.
"""

import gc
import sys
from collections.abc import Sequence
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.simulated import world
from benchmarks.simulated.server import Exchange, served
from optimizers.runs.experiment import Experiment
from optimizers.runs.observer import Observer
from optimizers.runs.plan import make_plan

# Longer than it takes to send a whole wave, as a real model's reply is.
LATENCY = 3


def longest_chain(exchanges: Sequence[Exchange]) -> int:
    """The most requests of which each was sent after the one before had been answered."""
    length, free_from = 0, float("-inf")
    for exchange in sorted(exchanges, key=lambda each: each.answered):
        if exchange.received >= free_from:
            length, free_from = length + 1, exchange.answered
    return length


def searched(optimizer: str, seed: int) -> list[Exchange]:
    """The exchanges of one run before its test."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        with served(world.build(folder, Random(seed)), LATENCY, seed) as server:
            settings = world.search_settings(
                folder, optimizer=optimizer, model="openai/gpt-4o", api_base=server.url
            )
            result = Experiment(make_plan(settings), Observer()).run()
            exchanges = server.exchanges()
    assert result.status == "finished", result.error
    assert len(exchanges) == result.calls
    return exchanges[: result.search.calls]


def main(worlds: int = 3, *names: str) -> None:
    gc.set_threshold(100_000)  # As the command line does.
    print(
        "| Strategy | World | Search calls | Replies in a row | Seconds | Of those, not waiting |"
    )
    for name in names or ["auto"]:
        for seed in range(worlds):
            exchanges = searched(name, seed)
            chain = longest_chain(exchanges)
            seconds = exchanges[-1].answered - min(each.received for each in exchanges)
            figures = (
                f"{len(exchanges)} | {chain} | {seconds:.0f} | {seconds - chain * LATENCY:.0f}"
            )
            print(f"| `{name}` | {seed} | {figures} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]), *sys.argv[2:])
