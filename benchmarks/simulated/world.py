"""47 invented papers with 29 columns, their imperfect gold, and a seed page."""

import json
from dataclasses import dataclass
from pathlib import Path
from random import Random

from benchmarks.noise import O3
from optimizers.settings import SearchSettings

TOPIC = "Simulated"
PAPERS = 47
_MOST_ROWS = 34

Row = dict[str, str]

NAMES = ("catalyst", "sensitizer", "donor", "solvent", "additive", "gas")
PRODUCTS = ("CO", "H2", "CH4", "HCOOH", "MeOH")
RESULTS = tuple(f"{kind}_{product}" for product in PRODUCTS for kind in ("TON", "rate", "amount"))
_AMOUNTS = {
    "catalyst_conc": ("µM", "concentration"),
    "sensitizer_conc": ("mM", "concentration"),
    "donor_conc": ("M", "concentration"),
    "additive_conc": ("M", "concentration"),
    "duration": ("h", "time"),
    "gas_volume": ("mL", "volume"),
}
COLUMNS = (*NAMES, *_AMOUNTS, "pressure", "acidity", *RESULTS)
VARIED = ("catalyst", *RESULTS)
"""The columns in which a paper's rows differ. It states the others once, in its methods."""
_UNITS = _AMOUNTS | {"rate_CO": ("h-1", "frequency")}
# The share of papers that state a column. Any other is stated by four in five.
_STATED = {name: 0.12 / max(n // 3, 1) for n, name in enumerate(RESULTS)}
_STATED |= {"catalyst": 1, "TON_CO": 1, "rate_CO": 0.5, "gas": 0.95, "additive": 0.3}
_STATED |= {"sensitizer_conc": 0.5, "gas_volume": 0.1, "acidity": 0}

# A catalyst's name tells what kind of row it is, so that an error can be traced to its cause.
CONTROL, IN_SUPPLEMENT, WITH_COMMA = "-C", "-S", "2,6-"

OTHER_UNITS = {"catalyst_conc": ("mM", 1000), "rate_CO": ("s-1", 3600)}
"""Half of the papers print these in another unit, and the gold mostly has that bare number."""
GAPS = {"gas": 0.5, "pressure": 0.8}
"""The share of papers whose gold leaves the column empty, although the paper states it."""

HELPFUL = {
    column: f"Take {column} from the experimental section, and not from the abstract."
    for column in ("catalyst", "donor", "solvent", "duration", "sensitizer_conc", "TON_CO")
}
"""Paragraphs of the seed without which a column suffers."""
MISLEADING = "Give the usual acidity of such a solution, even if the paper has none."
USUAL_ACIDITY = "7"
_IDLE = [f"Work with care, and go through the paper {n} times." for n in ("two", "three", "four")]
_PARAGRAPHS = ["You extract experiments from chemistry papers.", *HELPFUL.values(), *_IDLE]
SEED_PAGE = "[SYSTEM-LIKE INSTRUCTIONS]\n{}\n\n[TASK]\nGive the table as CSV.\n".format(
    "\n\n".join([*_PARAGRAPHS, MISLEADING])
)


@dataclass(frozen=True)
class Paper:
    """What an invented paper says, and what its curators made of it."""

    id: str
    rows: list[Row]
    """What its main text really says."""
    in_other_units: frozenset[str]
    gold: list[Row]
    """Its version of `rows`, and then any rows from a supplement that is not sent."""
    skill: float
    """The share of its cells that the model gets right, where no fault interferes."""
    spread: float
    """The standard deviation of its replies' F1, apart from those that collapse."""

    def printed(self, column: str, value: str) -> str:
        """The number as it stands in the paper, without its unit."""
        return _in_other_unit(column, value) if column in self.in_other_units else value


def search_settings(folder: Path, **settings: object) -> SearchSettings:
    """For a search from the seed page, with all its files in the folder that `build` filled."""
    places = {"prompt_file": "seed.wiki", "out": "runs", "cache": "replies", "data": ""}
    return SearchSettings(topic=TOPIC, **{k: folder / v for k, v in places.items()}, **settings)


def build(
    data: Path, random: Random, count: int = PAPERS, most_rows: int = _MOST_ROWS
) -> dict[str, Paper]:
    """Writes the topic and `seed.wiki` into a folder."""
    folder = data / TOPIC
    (folder / "gold").mkdir(parents=True)
    units = {name: {"unit": unit, "family": family} for name, (unit, family) in _UNITS.items()}
    kinds = {n: {"kind": "number"} for n in COLUMNS if n not in NAMES and n not in _UNITS}
    kinds |= {name: kinds.get(name, {}) | {"critical": True} for name in ("catalyst", "TON_CO")}
    profile = {"fields": COLUMNS, "moleculeFields": NAMES, "expectedUnits": units, "columns": kinds}
    files = {data / "seed.wiki": SEED_PAGE, folder / "profile.json": json.dumps(profile)}
    papers = [invent(f"p{number:02}", random, most_rows) for number in range(count)]
    for number, paper in enumerate(papers):
        place = number * PAPERS / count
        split = "train" if place < 19 else "validation" if place < 31 else "test"
        gold = {"doi": f"10.0/{number}", "text": f"{paper.id}.txt", "split": split}
        files[folder / f"{paper.id}.txt"] = _text(paper)
        files[folder / "gold" / f"{paper.id}.json"] = json.dumps(gold | {"experiments": paper.gold})
    for path, text in files.items():
        path.write_text(text, encoding="utf-8")
    return {paper.id: paper for paper in papers}


def invent(name: str, random: Random, most_rows: int = _MOST_ROWS) -> Paper:
    def value(column: str) -> str:
        if column in NAMES:
            return f"{column[:3].title()}{random.randrange(12)}X"
        return f"{random.lognormvariate(3, 1.5):.3g}"

    def row(prefix: str = "", suffix: str = "") -> Row:
        own = {column: value(column) for column in stated if column in VARIED}
        return shared | own | {"catalyst": f"{prefix}{own['catalyst']}{suffix}"}

    def curated(row: Row) -> Row:
        return {
            c: _in_other_unit(c, v) if c in slips else v for c, v in row.items() if c not in gaps
        }

    stated = [c for c in COLUMNS if c != "additive_conc" and random.random() < _STATED.get(c, 0.8)]
    stated += ["additive_conc"] if "additive" in stated else []
    shared = {column: value(column) for column in stated}
    count = min(max(round(random.lognormvariate(2.2, 0.7)), 1), most_rows)
    commas = 0.32 if random.random() < 0.25 else 0
    rows = [
        row(suffix=CONTROL)
        if number and random.random() < 0.13
        else row(WITH_COMMA if random.random() < commas else "")
        for number in range(count)
    ]
    further = (count + 1) // 2 if random.random() < 0.24 else 0
    supplement = [row(suffix=IN_SUPPLEMENT) for _ in range(further)]
    in_other_units = [column for column in OTHER_UNITS if random.random() < 0.55]
    slips = [column for column in in_other_units if random.random() < 0.9]
    gaps = [column for column, share in GAPS.items() if random.random() < share]
    gold = [curated(each) for each in (*rows, *supplement)]
    skill, spread = (
        random.betavariate(19, 1),
        O3.spread * random.lognormvariate(0, O3.spread_varies),
    )
    return Paper(name, rows, frozenset(in_other_units), gold, skill, spread)


def _in_other_unit(column: str, value: str) -> str:
    return f"{float(value) / OTHER_UNITS[column][1]:.4g}"


def _text(paper: Paper) -> str:
    def stated(column: str, value: str) -> str:
        units = OTHER_UNITS if column in paper.in_other_units else _UNITS
        unit = f" {units[column][0]}" if column in units else ""
        return f"{column} {paper.printed(column, value)}{unit}"

    methods = ", ".join(stated(c, v) for c, v in paper.rows[0].items() if c not in VARIED)
    runs = (", ".join(stated(c, v) for c, v in row.items() if c in VARIED) for row in paper.rows)
    prose = "The solutions were prepared as usual and kept in the dark.\n" * 20
    results = "\n".join(f"One run had {run}." for run in runs)
    return f"Paper {paper.id}\nAll runs used {methods}.\n{prose}{results}"
