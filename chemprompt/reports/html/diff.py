"""The seed's page beside the winner's, with each edit marked where it begins."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import zip_longest

from optimizers.records import EditEffect

# Shorter lines, such as a fence, belong to many edits.
_SHORTEST_CLUE = 12


@dataclass(frozen=True)
class DiffLine:
    """A line of the seed's page beside the winner's."""

    seed: str | None
    winner: str | None
    changed: bool
    edits: tuple[EditEffect, ...] = ()


def side_by_side(seed: str, winner: str, edits: Sequence[EditEffect]) -> list[DiffLine]:
    left, right = seed.splitlines(), winner.splitlines()
    lines = [
        DiffLine(old, new, changed=tag != "equal")
        for tag, a, b, c, d in SequenceMatcher(None, left, right, autojunk=False).get_opcodes()
        for old, new in zip_longest(left[a:b], right[c:d])
    ]
    for edit in edits:
        if edit.fate == "kept" and (place := _place(edit, lines)) is not None:
            lines[place] = replace(lines[place], edits=(*lines[place].edits, edit))
    return lines


def _place(edit: EditEffect, lines: Sequence[DiffLine]) -> int | None:
    """An added text stands on the winner's side, and a deleted one on the seed's."""
    clues = [" ".join(line.split())[:60] for line in edit.text.splitlines()]
    found = (
        number
        for clue in clues
        if len(clue) >= _SHORTEST_CLUE or len(clues) == 1
        for side in ("winner", "seed")
        for number, line in enumerate(lines)
        if line.changed and clue in " ".join((getattr(line, side) or "").split())
    )
    return next(found, None)
