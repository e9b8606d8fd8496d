"""The share of gold numbers that groundedness finds in their papers.

python -m benchmarks.gold_groundedness <data folder>

As a control, it also looks for the same numbers multiplied by 1.37, which it should not find.
"""

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

from goldsets.goldset import load_gold_set
from metrics.grounding import PaperIndex
from metrics.tables import read_rows
from topics.amounts import Amount
from topics.cells import Cell
from topics.names import Lexicon

WRONG = 1.37


def measure(topic: str, data: Path) -> Counter[str]:
    gold, tally = load_gold_set(topic, data), Counter[str]()
    lexicon, columns = Lexicon(gold.synonyms), [c for c in gold.profile.columns if c.numeric]
    for publication in gold.publications:
        index = PaperIndex(publication.paper.pages, lexicon)
        for row in read_rows(publication.rows, columns, "saved"):
            for column, cell in zip(columns, row.values(), strict=True):
                if cell.value is None:
                    continue
                tally["numbers"] += 1
                tally["found"] += bool(index.find(cell, column))
                if isinstance(amount := cell.value, Amount) and amount.dimension is None:
                    wrong = replace(amount, low=amount.low * WRONG, high=amount.high * WRONG)
                    tally["controls"] += 1
                    tally["controls found"] += bool(index.find(Cell("", wrong), column))
    return tally


def main(data: Path) -> None:
    for topic in sorted(path.parent.name for path in data.glob("*/gold")):
        tally = measure(topic, data)
        print(
            f"{topic}: {tally['found']} of {tally['numbers']} found "
            f"({tally['found'] / tally['numbers']:.1%}); of the wrong ones, "
            f"{tally['controls found'] / tally['controls']:.1%}"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
