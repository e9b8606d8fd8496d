"""Which edits go together on the pages of one batch."""

from collections.abc import Sequence
from random import Random

import numpy as np
from scipy.linalg import hadamard

from optimizers.proposing.edits import Edit


def halves(edits: Sequence[Edit], size: int, random: Random) -> list[frozenset[Edit]]:
    """`size` ways to halve the edits, where `size` is a power of two. Each paper is read with one
    half and with the other, so its difficulty cancels, and so does any two edits' interaction.

    Edits follow the columns of a Hadamard matrix, which are orthogonal. If there are more edits,
    those share one whose effects can be told apart by where in the table they show.
    """
    sharing: list[list[Edit]] = [[] for _ in range(size)]
    shuffled = random.sample(list(edits), len(edits))
    for edit in sorted(shuffled, key=lambda edit: bool(edit.columns)):
        min(sharing, key=lambda others: (_clashes(edit, others), len(others))).append(edit)
    matrix = hadamard(size)[:, random.sample(range(size), size)]
    signs = {
        edit: matrix[:, n] * random.choice((-1, 1))
        for n, others in enumerate(sharing)
        for edit in others
    }
    rows = np.array(random.sample(range(size), size))
    return [frozenset(edit for edit in edits if signs[edit][row] > 0) for row in rows]


def _clashes(edit: Edit, others: Sequence[Edit]) -> int:
    aims = set(edit.columns or [""])
    return sum(not aims.isdisjoint(other.columns or [""]) for other in others)
