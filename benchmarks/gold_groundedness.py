"""The share of gold numbers that groundedness finds in their papers.

python -m benchmarks.gold_groundedness <data folder>

As a control, it also looks for the same numbers multiplied by 1.37, which it should not find.
"""

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

from goldsets.goldset import load_gold_set
from metrics.grounding.index import PaperIndex
from metrics.grounding.sources import find_places
from metrics.matching.tables import read_rows
from topics.amounts import Amount
from topics.cells import Cell
from topics.names import Lexicon

WRONG = 1.37


def measure(topic: str, data: Path) -> Counter[str]:
    gold, tally = load_gold_set(topic, data), Counter[str]()
    lexicon, profile = Lexicon(gold.synonyms), gold.profile
    for publication in gold.publications:
        if not publication.paper.path.is_file():
            continue
        index = PaperIndex(publication.paper.pages, lexicon)
        for row in read_rows(publication.rows, profile.columns, "saved"):
            for name, places in find_places(row, index, profile).items():
                if not profile.by_name[name].numeric:
                    continue
                tally["numbers"] += 1
                tally["found"] += bool(places)
                if isinstance(amount := row[name].value, Amount) and amount.dimension is None:
                    wrong = replace(amount, low=amount.low * WRONG, high=amount.high * WRONG)
                    spoilt = find_places({**row, name: Cell("", wrong)}, index, profile)
                    tally["controls"] += 1
                    tally["controls found"] += bool(spoilt[name])
    return tally


def main(data: Path) -> None:
    for topic in sorted(path.parent.name for path in data.glob("*/gold")):
        tally = measure(topic, data)
        if not tally["controls"]:  # It comes without its papers.
            continue
        print(
            f"{topic}: {tally['found']} of {tally['numbers']} found "
            f"({tally['found'] / tally['numbers']:.1%}); of the wrong ones, "
            f"{tally['controls found'] / tally['controls']:.1%}"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
