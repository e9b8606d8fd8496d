"""Drawing a weighted sample, and estimating from it as if it had been an even one."""

import math
import random
from collections.abc import Sequence

from metrics.statistics.intervals import Interval

_Z = 1.959964


def inclusion_chances(weights: Sequence[float], size: int) -> list[float]:
    """In proportion to the weights, with none above 1, and `size` in sum."""
    certain: set[int] = set()
    while True:
        rest = sum(weight for n, weight in enumerate(weights) if n not in certain)
        rate = (size - len(certain)) / rest if rest else 0.0
        chances = [1.0 if n in certain else weight * rate for n, weight in enumerate(weights)]
        if not (over := {n for n, chance in enumerate(chances) if chance > 1}):
            return chances
        certain |= over


def draw(chances: Sequence[float], rng: random.Random) -> list[int]:
    """Systematic sampling in a random order, which gives each item exactly its chance."""
    order, position, drawn = rng.sample(range(len(chances)), len(chances)), rng.random(), []
    for number in order:
        position += chances[number]
        if position >= 1:
            position -= 1
            drawn.append(number)
    return sorted(drawn)


def error_rate(wrong: Sequence[bool], chances: Sequence[float]) -> tuple[float, Interval]:
    """Hájek's estimate, with Wilson's 95% interval at Kish's effective sample size."""
    weights = [1 / chance for chance in chances]
    rate = sum(w for w, is_wrong in zip(weights, wrong, strict=True) if is_wrong) / sum(weights)
    spread = _Z**2 * sum(w * w for w in weights) / sum(weights) ** 2
    half = math.sqrt(spread * rate * (1 - rate) + spread**2 / 4)
    low, high = ((rate + spread / 2 + side) / (1 + spread) for side in (-half, half))
    return rate, (max(low, 0.0), min(high, 1.0))
