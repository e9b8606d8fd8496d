"""The changes from the baseline's page to the winner's, with each edit marked where it begins."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import groupby

from optimizers.records import EditEffect

# Shorter lines, such as a fence, belong to many edits.
_SHORTEST_CLUE = 12
_CONTEXT = 2
_LEAST_LIKENESS = 0.5
"""Lines that share fewer of their words are no rewording of each other, and get no word marks."""

Words = tuple[tuple[str, bool], ...]
"""A line in pieces, each with whether it differs from the other page."""


@dataclass(frozen=True)
class DiffLine:
    """A line with its numbers. It has none in the page that lacks it."""

    old: int | None
    new: int | None
    words: Words
    edits: tuple[EditEffect, ...] = ()

    @property
    def kind(self) -> str:
        return "del" if self.new is None else "ins" if self.old is None else "same"

    @property
    def text(self) -> str:
        return "".join(piece for piece, _ in self.words)


@dataclass(frozen=True)
class Hunk:
    """Lines that are shown together, or folded away since no change is near."""

    folded: bool
    lines: list[DiffLine]


def page_hunks(baseline: str, winner: str, edits: Sequence[EditEffect]) -> list[Hunk]:
    lines = list(_lines(baseline.splitlines(), winner.splitlines()))
    for edit in edits:
        if edit.fate == "kept" and (place := _place(edit, lines)) is not None:
            lines[place] = replace(lines[place], edits=(*lines[place].edits, edit))
    changed = [n for n, line in enumerate(lines) if line.kind != "same"]
    near = {n + step for n in changed for step in range(-_CONTEXT, _CONTEXT + 1)}
    groups = groupby(enumerate(lines), lambda each: each[0] not in near)
    return [Hunk(folded, [line for _, line in group]) for folded, group in groups]


def _lines(left: Sequence[str], right: Sequence[str]) -> Iterator[DiffLine]:
    for tag, a, b, c, d in SequenceMatcher(None, left, right, autojunk=False).get_opcodes():
        old: list[Words] = [((text, False),) for text in left[a:b]]
        if tag == "equal":
            yield from (DiffLine(a + n + 1, c + n + 1, words) for n, words in enumerate(old))
            continue
        new: list[Words] = [((text, False),) for text in right[c:d]]
        unpaired = 0
        for n, text in enumerate(left[a:b]):
            for m in range(unpaired, len(new)):
                if marked := _word_marks(text, right[c + m]):
                    (old[n], new[m]), unpaired = marked, m + 1
                    break
        yield from (DiffLine(a + n + 1, None, words) for n, words in enumerate(old))
        yield from (DiffLine(None, c + n + 1, words) for n, words in enumerate(new))


def _word_marks(old: str, new: str) -> tuple[Words, Words] | None:
    left, right = (re.findall(r"\w+\s*|\W\s*", text) for text in (old, new))
    matcher = SequenceMatcher(None, left, right, autojunk=False)
    if matcher.quick_ratio() < _LEAST_LIKENESS or matcher.ratio() < _LEAST_LIKENESS:
        return None
    steps = matcher.get_opcodes()
    return (
        tuple(("".join(left[a:b]), tag != "equal") for tag, a, b, _, _ in steps if a < b),
        tuple(("".join(right[c:d]), tag != "equal") for tag, _, _, c, d in steps if c < d),
    )


def _place(edit: EditEffect, lines: Sequence[DiffLine]) -> int | None:
    """An added text stands among the winner's lines, and a deleted one among the baseline's."""
    clues = [" ".join(line.split())[:60] for line in edit.text.splitlines()]
    found = (
        number
        for clue in clues
        if len(clue) >= _SHORTEST_CLUE or len(clues) == 1
        for kind in ("ins", "del")
        for number, line in enumerate(lines)
        if line.kind == kind and clue in " ".join(line.text.split())
    )
    return next(found, None)
