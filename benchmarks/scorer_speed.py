"""Times the scorer on generated tables.

python -m benchmarks.scorer_speed
"""

import json
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from random import Random

from benchmarks.commands import measured
from benchmarks.plain_scorer import plain_counts
from chemwiki.importing.reply import Extraction
from goldsets.gold import Publication
from goldsets.papers import Paper
from metrics.matching.cells import Rules
from metrics.matching.tables import Counts
from metrics.scoring.scorer import Answer, Scorer
from topics import cells
from topics.names import Lexicon, builtin_synonyms
from topics.profile import Column, Profile, Row
from topics.resolve import resolve, topic_layers

TOPIC = "Photocatalytic_CO2_conversion"
COLUMNS = resolve(TOPIC, topic_layers(TOPIC, None)).profile.columns[:25]
SYNONYMS = {"MeCN": "acetonitrile", "water": "H2O"}
NAMES = ["MeCN", "water", "DMF", "TEOA", "BIH", *(f"[Fe(L{n})Cl]" for n in range(40))]


def cell(column: Column, random: Random) -> str:
    if column.kind == "ratio":
        return f"{random.randint(1, 9)}:1"
    if column.numeric:
        unit = f" {column.unit}" if column.unit and random.random() < 0.2 else ""
        return f"{10 ** random.uniform(-1, 3):.3g}{unit}"
    return random.choice(column.allowed or NAMES)


def tables(rows: int, random: Random, filled: float) -> tuple[list[Row], list[Row]]:
    """Gold, and the same rows shuffled, with a fifth of the cells drawn anew and some synonyms."""
    gold = [
        {c.name: cell(c, random) for c in COLUMNS if random.random() < filled} for _ in range(rows)
    ]
    extracted = [
        row | {c.name: cell(c, random) for c in COLUMNS if random.random() < 0.2} for row in gold
    ]
    extracted = [
        {name: SYNONYMS.get(text, text) for name, text in row.items()} for row in extracted
    ]
    return gold, random.sample(extracted, rows)


def one_large_table() -> None:
    # No interchangeable columns, which would make the plain version six times slower still.
    rules = Rules(Profile(topic=TOPIC, columns=COLUMNS), Lexicon(builtin_synonyms()))

    scorer = Scorer(rules)

    def count(gold: list[Row], extracted: list[Row]) -> Counts:
        return scorer.count(*_as_answered(gold, extracted))

    def score(gold: list[Row], extracted: list[Row]) -> Counts:
        return scorer(*_as_answered(gold, extracted)).counts

    ways = {"plain": partial(plain_counts, rules=rules), "fast": count, "with all measures": score}
    score(*tables(10, Random(1), 1.0))  # Loads pint and SciPy.
    gold, extracted = tables(400, Random(0), 1.0)
    seconds, results = {}, set()
    for name, way in ways.items():
        cells._read.cache_clear()  # Each way reads the cells itself.
        start = time.perf_counter()
        results.add(way(gold, extracted))
        seconds[name] = time.perf_counter() - start
        factor = seconds["plain"] / seconds[name]
        print(f"400 × 400 rows, {name}: {seconds[name]:.2f} s, {factor:.0f} times")
    if len(results) > 1:
        sys.exit("The scorers disagree.")


def _as_answered(gold: list[Row], extracted: list[Row]) -> tuple[Publication, Answer]:
    publication = Publication("p", "", tuple(gold), Paper(Path()))
    return publication, Answer(Extraction(tuple(extracted)), "saved")


def many_papers() -> None:
    random = Random(0)
    with tempfile.TemporaryDirectory() as folder:
        gold_folder, saved, rows = Path(folder, TOPIC, "gold"), Path(folder, "saved"), 0
        gold_folder.mkdir(parents=True)
        saved.mkdir()
        for number in range(500):
            size = min(max(round(random.lognormvariate(2.3, 0.6)), 1), 51)  # Median 10.
            gold, extracted = tables(size, random, 0.5)
            (gold_folder / f"{number}.json").write_text(json.dumps({"experiments": gold}))
            (saved / f"{number}.json").write_text(json.dumps(extracted))
            rows += size
        used = measured(["score", TOPIC, "data=.", "extracted=saved"], Path(folder))
    if used.status:
        sys.exit("chemprompt score failed.")
    print(f"500 papers, {rows} rows, the command: {used.seconds:.1f} s, {used.megabytes:.0f} MB")


if __name__ == "__main__":
    many_papers()
    one_large_table()
