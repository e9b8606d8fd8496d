"""Merges two edits of one table. Where both changed a cell, it keeps both values."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from chembase.frozen import Frozen
from topics.profile import Row

_LEAST_LIKENESS = 0.5
"""The share of its cells that an edited row must keep, unless it also keeps its place."""


class EditedRow(Frozen):
    """A row on the screen."""

    cells: Row = {}
    rivals: Row = {}
    """By column, the value that somebody else gave meanwhile. A person must choose between them."""


Table = Sequence[EditedRow]


def merged(base: Table, ours: Table, theirs: Table) -> list[EditedRow]:
    """Both were made from `base`. A row that one deleted and the other edited is kept."""
    if list(base) == list(theirs) or list(ours) == list(theirs):
        return list(ours)
    if list(base) == list(ours):
        return list(theirs)
    (our_rows, our_new), (their_rows, their_new) = _traced(base, ours), _traced(base, theirs)
    # Each may have added the same row, though at another place.
    unmatched = [row for rows in our_new.values() for row in rows]
    result: list[EditedRow] = []
    for index in range(len(base) + 1):
        result += our_new.get(index, [])
        for row in their_new.get(index, []):
            if row in unmatched:
                unmatched.remove(row)
            else:
                result.append(row)
        if index < len(base):
            row_or_none = _merged_row(base[index], our_rows.get(index), their_rows.get(index))
            result += [row_or_none] if row_or_none else []
    return result


def _merged_row(
    base: EditedRow, ours: EditedRow | None, theirs: EditedRow | None
) -> EditedRow | None:
    if ours is None or theirs is None:
        kept = ours or theirs
        if kept is None or kept.cells == base.cells:
            return None
        edited = (name for name, text in kept.cells.items() if text != base.cells.get(name))
        return EditedRow(cells=kept.cells, rivals=dict.fromkeys(edited, "") | kept.rivals)
    cells, rivals = {}, {}
    for name in {**base.cells, **ours.cells, **theirs.cells, **ours.rivals, **theirs.rivals}:
        was, our, their = (
            (r.cells.get(name, ""), r.rivals.get(name)) for r in (base, ours, theirs)
        )
        text, rival = their if our == was else our
        if was[0] != our[0] != their[0] != was[0]:
            rival = their[0]
        elif our[0] == was[0] != their[0]:
            text, rival = their
        if text:
            cells[name] = text
        if rival is not None and rival != text:
            rivals[name] = rival
    return EditedRow(cells=cells, rivals=rivals)


def _traced(base: Table, edited: Table) -> tuple[dict[int, EditedRow], dict[int, list[EditedRow]]]:
    """What became of each row of `base`, and the new rows by the one that they stand before."""
    keys = [[tuple(sorted(row.cells.items())) for row in table] for table in (base, edited)]
    origins: dict[int, int] = {}
    matcher = SequenceMatcher(None, keys[0], keys[1], autojunk=False)
    for tag, start, end, first, last in matcher.get_opcodes():
        old, new = range(start, end), range(first, last)
        if tag == "equal":
            origins.update(zip(new, old, strict=True))
        else:
            origins.update(_paired(base, old, edited, new))
    added: dict[int, list[EditedRow]] = {}
    following = 0
    for index, row in enumerate(edited):
        if index in origins:
            following = origins[index] + 1
        else:
            added.setdefault(following, []).append(row)
    return {old: edited[new] for new, old in origins.items()}, added


def _paired(base: Table, old: range, edited: Table, new: range) -> dict[int, int]:
    """The rows that are most alike. If equally many remain on each side, they go in order."""
    pairs: dict[int, int] = {}
    likeness = sorted((-_likeness(base[o], edited[n]), n, o) for o in old for n in new)
    for unlike, n, o in likeness:
        if -unlike >= _LEAST_LIKENESS and n not in pairs and o not in pairs.values():
            pairs[n] = o
    left = [n for n in new if n not in pairs], [o for o in old if o not in pairs.values()]
    return pairs | (dict(zip(*left, strict=True)) if len(left[0]) == len(left[1]) else {})


def _likeness(a: EditedRow, b: EditedRow) -> float:
    same = sum(b.cells.get(name) == text for name, text in a.cells.items())
    return same / max(len(a.cells), 1)
