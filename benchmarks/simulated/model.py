"""A model whose table follows from the page by known rules."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from statistics import fmean
from zlib import crc32

from benchmarks.noise import EXAMPLE_GAIN, EXAMPLES_HELP, GPT4, O3
from benchmarks.simulated import world
from benchmarks.simulated.faults import FAULTS, LESSONS, OMITTED_BY
from benchmarks.simulated.proposer import propose
from benchmarks.simulated.world import COLUMNS, HELPFUL, NAMES, VARIED, Paper, Row
from programs.gateway.calls import Call, Delivery, Message, Reply

# The share of rules about one column, remedies too, that also harm all the others.
_SPILLING = 0.15
# Where examples help, they mend the same share of the model's errors as they did for GPT-4.
_MENDED_BY_EXAMPLES = EXAMPLE_GAIN / (1 - GPT4.level)
_ROWS_GUESSED = 2
_EXAMPLE = re.compile(r"^Excerpt:\n.*?```csv\n.*?```", re.S | re.M)


@dataclass(frozen=True)
class Behaviour:
    """What a page does to the model."""

    page: int
    """A checksum, from which its effect on each paper is drawn."""
    errors_left: float
    """The share of the errors that its examples do not mend."""
    accuracy: dict[str, float]
    """By column, as a factor."""
    faults: dict[str, float]
    """The share of papers in which each still strikes."""
    emptied: frozenset[str]
    """The columns that it is told to leave empty."""
    lessons: frozenset[str]
    """The faults of the gold that it has learnt."""


def examples_help(seed: int) -> bool:
    """In worlds that are spaced evenly."""
    return int((seed + 1) * EXAMPLES_HELP) > int(seed * EXAMPLES_HELP)


@lru_cache(maxsize=1024)
def behaviour(page: str, seed: int) -> Behaviour:
    accuracy = {c: 0.6 if c in HELPFUL and HELPFUL[c] not in page else 1.0 for c in COLUMNS}
    mended, emptied, lessons = set(), set(), set()
    for line in _new_lines(page):
        named = [word for word in re.findall(r"\w+", line) if word in COLUMNS]
        targeted = 0 < len(named) < 3
        mends = {name for name, f in FAULTS.items() if f.remedy in line or re.search(f.cue, line)}
        teaches = {name for name, lesson in LESSONS.items() if lesson in line}
        empties = {column for column in named if _empties(line, column)}
        mended, emptied, lessons = mended | mends, emptied | empties, lessons | teaches
        # Of all other text, half is idle and half does harm.
        if not (mends or teaches or empties) and Random(f"{seed} {line}").random() < 0.5:
            for column in named if targeted else COLUMNS:
                accuracy[column] *= 0.8 if targeted else 0.98
        if targeted and Random(f"{line} {seed}").random() < _SPILLING:
            accuracy = {c: value * (1 if c in named else 0.93) for c, value in accuracy.items()}
    examples = len(_EXAMPLE.findall(page))
    left = 1 - _MENDED_BY_EXAMPLES if examples and examples_help(seed) else 1
    faults = {
        name: left * fault.strikes * (1 - fault.mended if name in mended else 1)
        for name, fault in FAULTS.items()
    }
    return Behaviour(
        crc32(page.strip().encode()),
        left,
        {column: value * 0.997**examples for column, value in accuracy.items()},
        faults if world.MISLEADING in page else faults | {"made up": 0},
        frozenset(emptied),
        frozenset(lessons | {f"gap in {column}" for column in emptied & world.GAPS.keys()}),
    )


def _new_lines(page: str) -> Iterator[str]:
    """The rules and sentences that the seed does not have."""
    page = re.sub(r"\[REPLY FORMAT\](?:\n[^\n]+)+", "", _EXAMPLE.sub("", page))
    lines = (line.removeprefix("- ") for line in page.splitlines())
    fixed = ("[", "These come from", "Extract the experiments")
    yield from (t for t in lines if t not in world.SEED_PAGE and not t.startswith(fixed))


def _empties(line: str, column: str) -> bool:
    """A condition that is stated once is not stated for any one row."""
    by_row = f"Fill {column} only if the paper states it for that very row" in line
    return f"Leave {column} empty" in line or (by_row and column not in VARIED)


def table(paper: Paper, does: Behaviour, luck: Random) -> dict[int, Row]:
    """The rows of one reply, by the number of the gold row that each answers."""

    def strikes(fault: str) -> bool:
        return Random(f"{paper.id} {fault}").random() < does.faults[fault]

    if luck.random() < does.faults["no table"]:
        return {}
    rows = [dict(row) for row in paper.rows]
    if "supplement" in does.lessons:
        guess = {c: _wrong(c, v) if c in VARIED else v for c, v in paper.rows[0].items()}
        rows += [dict(guess) for _ in range(len(paper.gold) - len(rows) or _ROWS_GUESSED)]
    skill = 1 - does.errors_left * (1 - paper.skill) + _deviation(paper, does, luck)
    omitted = {*does.emptied, *(column for column, fault in OMITTED_BY.items() if strikes(fault))}
    for column in paper.rows[0]:
        # What is hard in a paper is hard every time: a condition in all rows, a result in some.
        fixed = Random(f"{paper.id} {column} difficulty")
        difficulty = fixed.random()
        for row in rows:
            difficulty = fixed.random() if column in VARIED else difficulty
            if f"unit of {column}" in does.lessons:
                row[column] = paper.printed(column, row[column])
            if difficulty > skill * does.accuracy[column]:
                row[column] = _wrong(column, row[column])
    added = {"acidity": world.USUAL_ACIDITY} if strikes("made up") else {}
    skips_controls, keeps_commas = strikes("missing rows"), strikes("commas")
    return {
        number: _as_split(
            {c: v for c, v in (row | added).items() if c not in omitted}, keeps_commas
        )
        for number, row in enumerate(rows)
        if not (skips_controls and row["catalyst"].endswith(world.CONTROL))
    }


def _deviation(paper: Paper, does: Behaviour, luck: Random) -> float:
    """In the share of right cells: what this page does to this paper, and this reply's luck."""
    of_page = Random(f"{paper.id} {does.page}").gauss(0, O3.by_paper / 2**0.5)
    return (of_page + luck.gauss(0, paper.spread)) / O3.level


def _wrong(column: str, value: str) -> str:
    return f"Other{value}" if column in NAMES else f"{float(value) * 1.7:.3g}"


def _as_split(row: Row, keeps_commas: bool) -> Row:
    """The row as the wiki reads it, which splits a line at every comma."""
    cells = [row.get(column, "") for column in COLUMNS]
    line = ",".join(cells if keeps_commas else (cell.replace(",", "-") for cell in cells))
    return {column: cell for column, cell in zip(COLUMNS, line.split(","), strict=False) if cell}


def as_reply(rows: Collection[Row]) -> str:
    if not rows:
        return "I could not find the table."
    lines = [COLUMNS, *([row.get(column, "") for column in COLUMNS] for row in rows)]
    return "\n".join(["```csv", *map(",".join, lines), "```"])


def f1(reply: dict[int, Row], expected: Sequence[Row]) -> float:
    right = sum(
        row.get(column) == value
        for number, row in reply.items()
        if number < len(expected)
        for column, value in expected[number].items()
    )
    return 2 * right / sum(map(len, (*reply.values(), *expected)))


def mean_f1(papers: Sequence[Paper], page: str, seed: int) -> tuple[float, float]:
    """Against what the papers really say, and against their gold. Every page has the same luck."""
    replies = [(table(p, behaviour(page, seed), Random(p.id)), p) for p in papers]
    return fmean(f1(r, p.rows) for r, p in replies), fmean(f1(r, p.gold) for r, p in replies)


class SimulatedModel:
    """The backend of one world, which is also its proposer."""

    name = "simulation"
    delivery = Delivery(api="responses", pdf=False)
    input_limit = None
    concurrency_limit = 1

    def __init__(self, papers: dict[str, Paper], seed: int, *, trusting: bool = False) -> None:
        self._papers, self._seed, self._trusting = papers, seed, trusting

    def endpoint(self, call):
        return self._seed

    def count_tokens(self, call):
        return sum(len(message.text) for message in call.messages) // 4

    def quote(self, call):
        return None

    def close(self):
        pass

    def answer(self, call: Call, output_cap=None, pause=None) -> Reply:
        text = self.reply(call.messages, Random(call.key(self._seed)))
        return Reply(text=text, input_tokens=25_000, output_tokens=len(text) // 4)

    def reply(self, messages: Sequence[Message], luck: Random) -> str:
        if not (paper := re.match(r"Paper (\w+)", messages[0].text)):
            return propose(messages[-1].text, self._papers.values(), luck, trusting=self._trusting)
        page = "\n\n".join(message.text for message in messages)
        page = page.replace(messages[0].parts[0], "")
        return as_reply(table(self._papers[paper[1]], behaviour(page, self._seed), luck).values())
