"""Precision and recall of `gold check` on errors that are planted in a copy of a gold set.

python -m benchmarks.planted_errors <topic's folder> [first seed] [last seed] [parts ...]

Each seed spoils 15% of the plain numbers: those with no unit but their column's. All other numbers
count as sound, although the real gold may have faults of its own.
"""

import random
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from chemprompt.curation.checks import check_gold
from chemprompt.curation.workspace import Workspace
from goldsets.goldset import load_gold_set
from goldsets.splits import split
from topics.numbers import format_number

SHARE = 0.15
KINDS = ("scale", "digit", "sign")
Planted = dict[tuple[str, int, str], tuple[str, str]]


def spoil(text: str, kind: str, rng: random.Random) -> str:
    if kind == "scale":
        return format_number(float(text) * rng.choice((1000, 0.001)))
    if kind == "sign":
        return format_number(-float(text))
    mantissa = text.partition("e")[0]
    first = next(n for n, digit in enumerate(mantissa) if digit in "123456789")
    place = rng.choice([n for n in range(first, len(mantissa)) if text[n].isdigit()])
    digit = rng.choice([d for d in "0123456789"[place == first :] if d != text[place]])
    return text[:place] + digit + text[place + 1 :]


def plant(workspace: Workspace, rng: random.Random) -> Planted:
    """The kind and the true value of each spoilt cell. A sound one has the kind "sound"."""
    cells: Planted = {}
    for publication in workspace.gold.publications:
        document = workspace.document(publication)
        for number, row in enumerate(workspace.rows(publication)):
            for name, written in row.items():
                column, kind = workspace.profile.by_name[name], "sound"
                text = written.removesuffix(f" {column.unit}")
                is_plain = re.fullmatch(r"-?[\d.]+(e[-+]?\d+)?", text) and float(text)
                if column.numeric and is_plain and rng.random() < SHARE:
                    kind = rng.choice(KINDS)
                    document.set_cell(number, column, spoil(text, kind, rng), workspace.profile)
                if column.numeric:
                    cells[publication.id, number, name] = kind, text
        document.path.write_bytes(document.to_bytes())
    return cells


def measure(folder: Path, seed: int, parts: Sequence[str] = ()) -> Counter[tuple[str, str]]:
    """Counts of a true kind with each thing that was said of it."""
    with tempfile.TemporaryDirectory() as data:
        copy = shutil.copytree(folder, Path(data, folder.name), copy_function=shutil.copyfile)
        for path in (copy, *copy.iterdir()):
            path.chmod(0o700)
        workspace = Workspace(load_gold_set(folder.name, Path(data)))
        for part, members in split(workspace.gold.publications).parts.items():
            for publication in members if parts and part not in parts else ():
                workspace.document(publication).path.unlink()
        cells = plant(Workspace(load_gold_set(folder.name, Path(data))), random.Random(seed))
        findings = check_gold(Workspace(load_gold_set(folder.name, Path(data))))
    tally = Counter[tuple[str, str]]()
    for cell, (kind, truth) in cells.items():
        own = [f for f in findings if (f.publication, f.row, f.column) == cell]
        tally[kind, "all"] += 1
        tally[kind, "flagged"] += bool(own)
        tally[kind, "mended"] += any(_equal(f.suggestion, truth) for f in own)
        tally.update((kind, said) for said in {finding.kind for finding in own})
    return tally


def _equal(suggestion: str | None, truth: str) -> bool:
    try:
        return abs(float(suggestion or "nan") / float(truth) - 1) < 0.006
    except (ValueError, ZeroDivisionError):
        return False


def main(folder: Path, first: int = 1, last: int = 10, parts: Sequence[str] = ()) -> None:
    tally = sum((measure(folder, seed, parts) for seed in range(first, last + 1)), Counter())

    def share(part: int, whole: int) -> str:
        return f"{part / whole:.1%}" if whole else "-"

    for kind in KINDS:
        said = sum(tally[truth, kind] for truth in (*KINDS, "sound"))
        planted = tally[kind, "all"]
        print(
            f"{kind}: {planted} planted, {share(tally[kind, 'flagged'], planted)} flagged, "
            f"{share(tally[kind, kind], planted)} as that kind, "
            f"{share(tally[kind, 'mended'], planted)} with the true value; "
            f"precision of the kind {share(tally[kind, kind], said)}"
        )
    flagged = sum(tally[kind, "flagged"] for kind in KINDS)
    false, sound = tally["sound", "flagged"], tally["sound", "all"]
    by_kind = {said: n for (truth, said), n in tally.items() if truth == "sound"}
    print(f"sound: {share(false, sound)} of {sound} flagged {by_kind}")
    print(f"precision of all flags: {share(flagged, flagged + false)}")


if __name__ == "__main__":
    seeds = [int(word) for word in sys.argv[2:4]]
    main(Path(sys.argv[1]), *seeds, parts=sys.argv[4:])
