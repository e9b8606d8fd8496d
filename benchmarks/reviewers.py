"""How well `gold audit` and the critic find errors that are planted in a copy of a gold set.

python -m benchmarks.reviewers <topic's folder> [--replies DIR] [--seed N] [--list]

Every second row gets one error. All other cells count as sound, although the real gold may have
faults of its own. A paper is attached as its PDF where there is one, so that no request depends
on our reading of it. Requests that have no reply are written into the folder of replies.
"""

import argparse
import random
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean
from typing import Any

import chemprompt
from chembase.errors import RepliesPending
from chemprompt.curation.workspace import Workspace
from goldsets.goldset import load_gold_set
from metrics.matching.cells import Rules, outcome
from topics.cells import read_cell
from topics.numbers import format_number
from topics.profile import Row

REPLIES = Path(__file__).with_name("reviewer_replies")
SPOILT_ROWS = 0.5
KINDS = ("scale", "digit", "sign", "neighbour", "name")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
RowPlace = tuple[str, int]
"""A publication, and a row from 0."""
Place = tuple[str, int, str]
"""With a column."""


@dataclass(frozen=True)
class Planted:
    """An error that was put into a cell."""

    kind: str
    truth: str
    text: str


def same(a: str, b: str, name: str, rules: Rules) -> bool:
    """Apart from the rounding of a converted unit. An approximate value need only be close."""
    column = rules.profile.by_name[name]
    cells = read_cell(a, column), read_cell(b, column)
    return outcome(*cells, column, replace(rules, tolerance=0.1 if "~" in a else 1e-5)) == "match"


def spoilt(kind: str, rows: Sequence[Row], number: int, name: str, rules: Rules) -> Iterator[str]:
    """What a slip of this kind could make of a cell."""
    text, columns = rows[number][name], rules.profile.by_name
    if not columns[name].numeric:
        if kind == "name":
            yield from (row[name] for row in rows if name in row)
        return
    if kind == "neighbour":  # The row above or below, or a column of the same unit.
        yield from (row[name] for row in rows[max(number - 1, 0) : number + 2] if name in row)
        yield from (t for n, t in rows[number].items() if columns[n].unit == columns[name].unit)
    elif (found := _NUMBER.search(text)) and float(found[0]):
        before, after = text[: found.start()], text[found.end() :]
        yield from (before + each + after for each in _misprinted(kind, found[0]))


def _misprinted(kind: str, number: str) -> Iterator[str]:
    if kind == "scale":
        yield from (format_number(float(number) * factor) for factor in (1e-3, 0.1, 10, 1e3))
    elif kind == "sign":
        yield f"-{number}"
    elif kind == "digit":
        places = [n for n, mark in enumerate(number) if mark.isdigit()]
        changed = (number[:n] + digit + number[n + 1 :] for n in places for digit in "0123456789")
        yield from (each for each in changed if not re.match(r"0\d", each))


def plant(workspace: Workspace, rng: random.Random) -> dict[Place, Planted]:
    """Each row gets the kind that is rarest so far. No error turns a row into another true one."""
    rules, publications = workspace.rules, {p.id: p for p in workspace.gold.publications}
    tables = {name: workspace.rows(publications[name]) for name in sorted(publications)}
    places = [(paper, number) for paper, rows in tables.items() for number in range(len(rows))]
    planted: dict[Place, Planted] = {}
    for paper, number in rng.sample(places, round(SPOILT_ROWS * len(places))):
        rows, so_far = tables[paper], Counter(each.kind for each in planted.values())
        for kind in sorted(KINDS, key=so_far.__getitem__):
            options = _possible_errors(kind, rows, number, rules)
            if options:
                name = rng.choice(sorted(options))
                text = rng.choice(options[name])
                planted[paper, number, name] = Planted(kind, rows[number][name], text)
                document = workspace.document(publications[paper])
                document.set_cell(number, rules.profile.by_name[name], text, rules.profile)
                document.path.write_bytes(document.to_bytes())
                break
    return planted


def _possible_errors(
    kind: str, rows: Sequence[Row], number: int, rules: Rules
) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name in rows[number]:
        for text in sorted(set(spoilt(kind, rows, number, name, rules))):
            if not _is_true(rows[number] | {name: text}, rows, rules):
                found.setdefault(name, []).append(text)
    return found


def _is_true(row: Row, rows: Sequence[Row], rules: Rules) -> bool:
    return any(all(same(other.get(n, ""), t, n, rules) for n, t in row.items()) for other in rows)


def spoilt_copy(folder: Path, data: Path, seed: int) -> tuple[Workspace, dict[Place, Planted]]:
    """A copy of the topic's folder in `data`, which points at its PDFs, and the errors in it."""
    copy = shutil.copytree(folder, data / folder.name, copy_function=shutil.copyfile)
    for path in (copy, *copy.iterdir()):
        path.chmod(0o700)
    workspace = Workspace(load_gold_set(folder.name, data))
    for publication in workspace.gold.publications:
        if (copy / "pdfs" / f"{publication.id}.pdf").is_file():
            document = workspace.document(publication)
            document.update(text=None)
            document.path.write_bytes(document.to_bytes())
    planted = plant(workspace, random.Random(seed))
    return Workspace(load_gold_set(folder.name, data)), planted


@dataclass
class Doubts:
    """What a reviewer says of the spoilt gold."""

    cells: dict[Place, str]
    """The flagged cells, each with what was said of it."""
    rows: dict[RowPlace, str]
    ranks: dict[RowPlace, float]
    """Higher is more doubtful. A row that is left out is not doubted at all."""
    suggestions: dict[Place, str] = field(default_factory=dict)
    note: str = ""


def audit(workspace: Workspace, keys: dict[str, Any]) -> Doubts:
    shown = chemprompt.gold.audit(workspace.profile.topic, **keys)
    every = chemprompt.gold.audit(workspace.profile.topic, **keys, threshold=0)
    cells = {(f.publication, f.row, f.column): f.message for f in (*shown.findings, *shown.unsure)}
    doubts = [*every.findings, *every.unsure, *shown.unsure]
    rising = sorted(doubts, key=lambda finding: finding.confidence)
    return Doubts(
        cells,
        rows={place[:2]: said for place, said in cells.items()},
        ranks={(f.publication, f.row): f.confidence for f in rising},
        suggestions={(f.publication, f.row, f.column): f.value for f in shown.findings},
        note=f"model {shown.model}; not shown {shown.dropped}; not read {shown.unread}",
    )


def criticise(workspace: Workspace, keys: dict[str, Any]) -> Doubts:
    """`evaluate critic=true`, with a stand-in for the extractor that gives the spoilt tables."""
    topic, tables = workspace.profile.topic, workspace.folder.parent / "tables"
    tables.mkdir(exist_ok=True)
    (tables / "answered_by.txt").write_text("the spoilt gold", encoding="utf-8")
    extractor = keys | {"model": f"packets/{tables}", "split": "all", "grounding": False}
    try:
        chemprompt.evaluate(topic, **extractor)
    except RepliesPending as pending:
        rows = {p.id: workspace.rows(p) for p in workspace.gold.publications}
        for request in pending.requests:
            table = _as_csv(rows[request.publication or ""], list(workspace.profile.by_name))
            Path(request.reply).write_text(table, encoding="utf-8")
    report = chemprompt.evaluate(topic, **extractor, critic=True, critic_model=keys["model"])
    reviews = {(p.id, review.row): review for p in report.publications for review in p.reviews}
    flagged = {row: review for row, review in reviews.items() if review.flagged}
    unnamed = Counter(review.reason for review in flagged.values() if not review.columns)
    return Doubts(
        cells={(*row, name): r.reason for row, r in flagged.items() for name in r.columns},
        rows={row: f"{review.reason}: {review.quote}" for row, review in flagged.items()},
        ranks={row: 1 - review.confidence for row, review in reviews.items()},
        note=f"rows flagged with no cell named {dict(unnamed)}",
    )


def _as_csv(rows: Sequence[Row], names: Sequence[str]) -> str:
    lines = [names, *([row.get(name, "").replace(",", " ") for name in names] for row in rows)]
    return "\n".join(["```csv", *map(",".join, lines), "```"])


def auroc(high: Sequence[float], low: Sequence[float]) -> float:
    """How often a value of `high` is above one of `low`. A tie counts half."""
    return fmean((a > b) + (a == b) / 2 for a in high for b in low)


def _share(part: Collection[Any], whole: Collection[Any]) -> str:
    """How many of `whole` are in `part`."""
    count = sum(each in part for each in whole)
    return f"{count} of {len(whole)}" + (f" ({count / len(whole):.1%})" if whole else "")


def figures(doubts: Doubts, planted: Mapping[Place, Planted], gold: Workspace) -> dict[str, str]:
    tables = {p.id: gold.rows(p) for p in gold.gold.publications}
    cells = {(p, n, c) for p, rows in tables.items() for n, row in enumerate(rows) for c in row}
    spoilt_rows = {place[:2] for place in planted}
    sound_rows = {place[:2] for place in cells} - spoilt_rows
    mended = [
        place
        for place, value in doubts.suggestions.items()
        if place in planted and same(planted[place].truth, value, place[2], gold.rules)
    ]
    ranks = ([doubts.ranks.get(row, 0.0) for row in rows] for rows in (spoilt_rows, sound_rows))
    return {
        "errors found": _share(doubts.cells, planted),
        **{
            f"  {kind}": _share(doubts.cells, [p for p in planted if planted[p].kind == kind])
            for kind in KINDS
        },
        "sound cells flagged": _share(doubts.cells, cells - planted.keys()),
        "suggestions that are the true value": _share(mended, doubts.suggestions),
        "spoilt rows flagged": _share(doubts.rows, spoilt_rows),
        "sound rows flagged": _share(doubts.rows, sound_rows),
        "AUROC of confidence over rows": f"{auroc(*ranks):.3f}",
    }


def mistakes(doubts: Doubts, planted: Mapping[Place, Planted]) -> Iterator[str]:
    for place in sorted(planted.keys() - doubts.cells.keys()):
        yield f"missed {place}: {planted[place]}"
    for place in sorted(doubts.cells.keys() - planted.keys()):
        yield f"false alarm {place}: {doubts.cells[place]}"
    for row in sorted(doubts.rows.keys() - {place[:2] for place in (*planted, *doubts.cells)}):
        yield f"false alarm {row}: {doubts.rows[row]}"


def main(folder: Path, replies: Path = REPLIES, seed: int = 1, *, listed: bool = False) -> int:
    """Returns 4 while a request waits for its reply."""
    status = 0
    with tempfile.TemporaryDirectory() as data:
        workspace, planted = spoilt_copy(folder, Path(data), seed)
        keys = {"data": data, "cache": Path(data, "cache"), "model": f"packets/{replies}"}
        for who, review, more in (
            ("gold audit --no-ask", audit, {"ask": False, "runs": data}),
            ("gold audit", audit, {"runs": data}),
            ("critic", criticise, {}),
        ):
            print(f"\n{who}")
            try:
                doubts = review(workspace, keys | more)
            except RepliesPending as pending:
                print(pending.cause)
                status = 4
                continue
            for name, figure in figures(doubts, planted, workspace).items():
                print(f"  {name:<38}{figure}")
            for line in (doubts.note, *(mistakes(doubts, planted) if listed else ())):
                print(f"  {line}")
    return status


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--replies", type=Path, default=REPLIES)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--list", action="store_true", help="print each miss and false alarm")
    given = parser.parse_args()
    sys.exit(main(given.folder, given.replies, given.seed, listed=given.list))
