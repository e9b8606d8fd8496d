"""A proposer that treats every strategy's request by one rule.

For each fault whose errors a request shows, it writes the remedy half of the time. A trusting one
does so for the faults of the gold too, and a wary one never. It adds two lines that mend nothing,
and loses one of the page's paragraphs in twenty.
"""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from random import Random

from benchmarks.simulated import world
from benchmarks.simulated.faults import FAULTS, LESSONS, OMITTED_BY
from benchmarks.simulated.world import Paper

_FINDS, _IDLE_LINES, _LOSES = 0.5, 2, 0.05
_LINES = {name: fault.remedy for name, fault in FAULTS.items()} | LESSONS
_MANNERS = ("twice", "with care", "against the text", "last", "first", "again")
_PAGE_FIELDS = ("page", "instructions_now", "current_instruction", "basic_instruction")
_DESCRIBED = re.compile(r'(\w+): expected (?:"(.*?)"|nothing), got (?:"(.*?)"|nothing) \((.*?)\)')
_NO_TABLE = "has no table"
_LOST_ROWS = {world.CONTROL: "missing rows", world.IN_SUPPLEMENT: "supplement"}


@dataclass(frozen=True)
class _WrongCell:
    column: str
    expected: str
    got: str
    in_missing_row: bool = False


def propose(request: str, papers: Iterable[Paper], luck: Random, *, trusting: bool) -> str:
    """The same proposal, in the form that each signature asks for."""
    given, _, asked = request.rpartition("Respond with")
    fields = dict(re.findall(r"\[\[ ## (\w+) ## \]\]\n(.*?)(?=\[\[ ## |\Z)", given, re.S))
    page = next((fields[name] for name in _PAGE_FIELDS if name in fields), world.SEED_PAGE)
    shown = faults_shown(given, papers) - (set() if trusting else LESSONS.keys())
    found = [line for fault, line in _LINES.items() if luck.random() < _FINDS and fault in shown]
    idle = [
        f"Always check {luck.choice(world.COLUMNS)} {luck.choice(_MANNERS)}."
        for _ in range(_IDLE_LINES)
    ]
    lines = [line for line in (*found, *idle) if line not in page]
    system, _, task = page.partition("[TASK]")
    first, *paragraphs = filter(None, system.partition("[REPLY FORMAT]")[0].split("\n\n"))
    own = [p for paragraph in paragraphs for p in paragraph.removeprefix("[RULES]").split("\n- ")]
    lost = [p for p in own if p and luck.random() < _LOSES]
    answers = {
        "guideline": "\n".join([*(f"- {t}" for t in lines), *(f'REMOVE: "{p}"' for p in lost)]),
        "module_advice": json.dumps({"extract": "\n".join(lines)}),
    }
    rewrite = "\n\n".join(
        [first, *(p for p in own if p and p not in lost), *lines, f"[TASK]{task}"]
    )
    return "\n\n".join(
        f"[[ ## {name} ## ]]\n{answers.get(name, rewrite if 'instr' in name else 'Done.')}"
        for name in re.findall(r"## (\w+) ##", asked)
    )


def faults_shown(request: str, papers: Iterable[Paper]) -> set[str]:
    """Those that caused a wrong cell which the request names, or shows in a pair of tables."""
    request = request.replace('\\"', '"')  # GEPA's feedback comes as JSON.
    causes = {cell: fault for paper in papers for cell, fault in _signs(paper)}
    shown = {"no table"} if _NO_TABLE in request else set()
    for cell in (*_named(request), *_side_by_side(request)):
        if cell.expected.startswith(world.WITH_COMMA) and cell.got in ("", "2"):
            shown.add("commas")
        elif cell in causes:
            shown.add(causes[cell])
    return shown


def _signs(paper: Paper) -> Iterator[tuple[_WrongCell, str]]:
    """The wrong cells that each fault would cause."""
    yield _WrongCell("acidity", "", world.USUAL_ACIDITY), "made up"
    for name in (row["catalyst"] for row in paper.gold):
        if fault := _LOST_ROWS.get(name[-2:]):
            yield _WrongCell("catalyst", name, "", in_missing_row=True), fault
    for row, gold in zip(paper.rows, paper.gold, strict=False):
        for column, value in row.items():
            if column not in gold:
                yield _WrongCell(column, "", value), f"gap in {column}"
            elif gold[column] != value:
                yield _WrongCell(column, gold[column], value), f"unit of {column}"
            elif column in OMITTED_BY:
                yield _WrongCell(column, value, ""), OMITTED_BY[column]


def _named(request: str) -> Iterator[_WrongCell]:
    for column, expected, got, reason in _DESCRIBED.findall(request):
        if "no such experiment" not in reason and _NO_TABLE not in reason:
            yield _WrongCell(column, expected, got, "no row answers" in reason)


def _side_by_side(request: str) -> Iterator[_WrongCell]:
    for paper in request.split("=== Paper ")[1:]:
        header, *lines = re.findall(r"^(?:row|[CM]\d+) \| .*", paper, re.M)
        columns = header.split(" | ")[:-1]
        cells = (dict(zip(columns, line.split(" | "), strict=False)) for line in lines)
        rows = {row.pop("row"): row for row in cells}
        partners = dict(re.findall(r"(C\d+)=(M\d+)", paper))
        for name, row in rows.items() if "M1" in rows else ():
            other = rows.get(partners.get(name), {})
            for column, expected in row.items() if name.startswith("C") else ():
                if expected != other.get(column, ""):
                    yield _WrongCell(column, expected, other.get(column, ""), not other)
