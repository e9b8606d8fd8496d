"""What a default run on 47 papers of 30,000 tokens is billed, and what its plan had said.

python -m benchmarks.cost [worlds] [reasoning tokens] [an earlier release's source folder]

It is a simulation. The replies are the simulated model's, and the requests go through real litellm
to a loopback server that bills and caches by OpenAI's documented rules, at the prices of
gpt-6.1-sol. Its cache never expires. Each reply has hidden reasoning, drawn around the given mean.
"""

import gc
import json
import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from random import Random
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.simulated import world
from benchmarks.simulated.model import SimulatedModel
from benchmarks.simulated.server import reply_to
from optimizers.runs.experiment import Experiment
from optimizers.runs.forecast import forecast
from optimizers.runs.observer import Observer
from optimizers.runs.plan import make_plan
from optimizers.settings import SearchSettings
from tests.billing_server import CHARS_A_TOKEN, MODEL, BillingServer

PAPER_TOKENS = 30_000
TIERS = {"standard": {}, "flex": {"service_tier": "flex"}, "batch": {"batch": True}}
_PROSE = "The mixture was stirred in the dark, filtered, washed and then dried under vacuum.\n"
# Long enough for calls that start together to miss the cache together.
_LATENCY = 0.3


def open_world(folder: Path, seed: int, reasoning: int) -> BillingServer:
    model = SimulatedModel(world.build(folder, Random(seed)), seed)
    for path in (folder / world.TOPIC).glob("*.txt"):
        text = path.read_text(encoding="utf-8")
        lines = int(PAPER_TOKENS * CHARS_A_TOKEN - len(text)) // len(_PROSE)
        path.write_text(f"{text}\n{_PROSE * lines}", encoding="utf-8")
    return BillingServer(
        lambda request: reply_to(request, model),
        reasoning=lambda request: int(reasoning * Random(request.text).uniform(0.4, 1.6)),
        latency=lambda request: _LATENCY,
    )


def keys(folder: Path, name: str, server: BillingServer) -> dict[str, str]:
    """Of a default run, with a store and a folder of runs of its own."""
    places = {"data": "", "prompt_file": "seed.wiki", "out": name, "cache": f"{name}-replies"}
    paths = {key: str(folder / place) for key, place in places.items()}
    return paths | {"topic": world.TOPIC, "model": MODEL, "api_base": server.url}


def run_now(server: BillingServer, settings: dict) -> tuple[float, float]:
    """The plan's price before the run, and after it has the run's ledger to go by."""
    plan = make_plan(SearchSettings(**settings))
    before = forecast(plan).usd
    while (result := Experiment(plan, Observer()).run()).status == "waiting":
        server.finish()
    assert result.status == "finished" and result.test.final, result.error
    return before, forecast(plan).usd


def run_released(source: str, settings: dict) -> tuple[float, float]:
    """The plan's price before the run. That release learns nothing from a ledger."""

    def run(*more: str) -> dict:
        words = [f"{key}={value}" for key, value in settings.items()]
        command = [sys.executable, "-m", "chemprompt", "run", "--json", *words, *more]
        environment = os.environ | {"PYTHONPATH": source}
        done = subprocess.run(command, cwd=source, env=environment, capture_output=True, text=True)
        assert not done.returncode, done.stderr
        return json.loads(done.stdout)

    planned = run("plan=true")["usd"]
    run()
    return planned, planned


def main(worlds: int = 2, reasoning: int = 1500, released: str = "") -> None:
    gc.set_threshold(100_000)  # As the command line does.
    os.environ["OPENAI_API_KEY"] = "unused"
    rows: dict[str, list[tuple[float, ...]]] = {}
    for seed in range(worlds):
        with (
            TemporaryDirectory() as place,
            closing(open_world(folder := Path(place), seed, reasoning)) as server,
        ):
            for name in [*(["released"] if released else []), *TIERS]:
                server.reset()
                settings = keys(folder, name, server)
                plans = (
                    run_now(server, settings | TIERS[name])
                    if name in TIERS
                    else run_released(released, settings)
                )
                charges = server.charges
                cached = sum(c.cached_tokens for c in charges) / sum(
                    c.input_tokens for c in charges
                )
                hidden = sum(charge.reasoning_usd for charge in charges)
                rows.setdefault(name, []).append((len(charges), cached, server.usd, hidden, *plans))
                print(f"World {seed}, {name}: {rows[name][-1]}", file=sys.stderr, flush=True)
    print(
        "| Run | Calls | Cached input | Bill | For reasoning | First plan | Plan from the ledger |"
    )
    for name, own in rows.items():
        calls, cached, *usd = map(fmean, zip(*own, strict=True))
        print(f"| {name} | {calls:.0f} | {cached:.0%} | {' | '.join(f'${n:.2f}' for n in usd)} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:3]), *sys.argv[3:4])
