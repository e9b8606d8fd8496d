"""The CPU time that `gold check` takes for a row, in a short table and in a long one.

python -m benchmarks.check_speed

The papers are generated: the same rows in all, as tables of each length. One number in twenty is
wrong in the gold.
"""

import json
import tempfile
import time
from pathlib import Path
from random import Random

import chemprompt

ROWS, LENGTHS, REPEATS = 1000, (20, 100, 500), 3
UNITS = {"conc": "mM", "time": "h", "potential": "V", "temperature": "°C", "rate": "s^-1"}
PROFILE = {"fields": ["catalyst", "solvent", *UNITS], "expectedUnits": UNITS}


def experiment(number: int, random: Random) -> dict[str, str]:
    return {
        "catalyst": f"Fe-{number}",
        "solvent": random.choice(["MeCN", "DMF", "water"]),
        "conc": random.choice(["0.05", "0.1", "0.5", "2"]),
        "time": str(random.choice([1, 4, 12, 24])),
        "potential": f"{-random.uniform(0.3, 2.5):.2f}",
        "temperature": "25",
        "rate": f"{10 ** random.uniform(0, 4):.4g}",
    }


def spoilt(row: dict[str, str], random: Random) -> dict[str, str]:
    wrong = (name for name in UNITS if random.random() < 0.05)
    return row | {name: f"{float(row[name]) * random.choice([1000, -1, 1.3]):g}" for name in wrong}


def write_gold_set(folder: Path, length: int, random: Random) -> None:
    for part in ("gold", "texts"):
        (folder / part).mkdir(parents=True)
    (folder / "profile.json").write_text(json.dumps(PROFILE), encoding="utf-8")
    header = ["Catalyst", "Solvent", *(f"{name} ({unit})" for name, unit in UNITS.items())]
    for paper in range(ROWS // length):
        rows = [experiment(number, random) for number in range(length)]
        table = [" | ".join(cells) for cells in (header, *(row.values() for row in rows))]
        (folder / "texts" / f"{paper}.txt").write_text("\n".join(table), encoding="utf-8")
        gold = {"text": f"texts/{paper}.txt", "experiments": [spoilt(row, random) for row in rows]}
        (folder / "gold" / f"{paper}.json").write_text(json.dumps(gold), encoding="utf-8")


def milliseconds_a_row(length: int, seed: int) -> float:
    with tempfile.TemporaryDirectory() as data:
        write_gold_set(Path(data, "Speed"), length, Random(seed))
        started = time.process_time()
        chemprompt.gold.check("Speed", data=data)
        return 1000 * (time.process_time() - started) / ROWS


if __name__ == "__main__":
    for length in LENGTHS:
        best = min(milliseconds_a_row(length, seed) for seed in range(REPEATS))
        print(f"{length} rows: {best:.2f} ms a row")
