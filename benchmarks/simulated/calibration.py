"""What the simulated model does with the seed, beside what the curators saw of o3."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random
from statistics import fmean, median, variance

from benchmarks.simulated.model import Behaviour, behaviour, f1, table
from benchmarks.simulated.world import SEED_PAGE, Paper

GOLD_CELLS = 2310
SEEN = {
    "rows in a supplement": 257,
    "gold in another unit": 138,
    "conditions stated elsewhere": 101,
    "commas": 98,
    "missing rows": 77,
    "no table": 45,
    "additives": 32,
    "values where the gold is empty": 445,
}
"""Of those gold cells, as estimated from the diagnostics of seven runs on 20 papers."""
_RUNS = 7


def fault_shares(papers: Sequence[Paper]) -> dict[str, float]:
    """As shares of the gold's cells. One of the model's is worth what mending it would add."""
    seed = behaviour(SEED_PAGE, 0)

    def given(does: Behaviour) -> list[tuple[str | None, str]]:
        return [
            (paper.gold[number].get(column), value)
            for paper in papers
            for number, row in table(paper, does, Random(paper.id)).items()
            for column, value in row.items()
        ]

    def lost_to(*faults: str) -> int:
        mended = given(replace(seed, faults=seed.faults | dict.fromkeys(faults, 0)))
        return sum(a == b for a, b in mended) - sum(a == b for a, b in of_seed)

    of_seed = given(seed)
    pairs = [pair for paper in papers for pair in zip(paper.rows, paper.gold, strict=False)]
    cells = {
        "rows in a supplement": sum(len(row) for p in papers for row in p.gold[len(p.rows) :]),
        "gold in another unit": sum(row[c] != v for row, gold in pairs for c, v in gold.items()),
        "conditions stated elsewhere": lost_to("donor_conc", "duration"),
        **{name: lost_to(name) for name in ("commas", "missing rows", "no table", "additives")},
        "values where the gold is empty": sum(gold is None for gold, _ in of_seed),
    }
    total = sum(len(row) for paper in papers for row in paper.gold)
    return {name: count / total for name, count in cells.items()}


def describe(papers: Sequence[Paper]) -> str:
    seed = behaviour(SEED_PAGE, 0)
    runs = [
        [f1(table(paper, seed, Random(f"{paper.id} {n}")), paper.gold) for n in range(_RUNS)]
        for paper in papers
    ]
    variances = list(map(variance, runs))
    poor = fmean(each < 0.6 * max(own) for own in runs for each in own)
    lines = [
        f"| {name} | {SEEN[name] / GOLD_CELLS:.1%} | {share:.1%} |"
        for name, share in fault_shares(papers).items()
    ]
    noise = (
        f"A paper's F1 has a standard deviation of {median(variances) ** 0.5:.3f} at the median "
        f"and {fmean(variances) ** 0.5:.2f} rms. {poor:.0%} of replies are under 60% of its best."
    )
    return "\n".join(["| Fault | With o3 | Simulated |", *lines, "", noise])
