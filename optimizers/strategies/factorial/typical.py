"""Chooses the worked examples that look most like the gold, since a model imitates them closely."""

from collections.abc import Callable, Sequence
from random import Random
from statistics import fmean

from goldsets.gold import Publication
from optimizers.proposing.variants import MAX_EXAMPLE_CHARS
from programs.page import WorkedExample
from topics.profile import Profile

_MOST, _FEWEST = 10, 4
# All of these are weighed against an example's likeness to the gold's rows, which is from 0 to 1.
_COST_OF_1000_CHARS = 0.5
_COST_OF_REPEATING = 0.2  # A value that stands in several examples is copied.
_WORTH_OF_A_NEW_COLUMN = 0.15
_WORTH_OF_A_NEW_LENGTH = 0.15  # Without a series among its examples, a model puts one in one row.
_CHANCE = 0.05
_RARE = 0.5


class Typical:
    def __init__(self, train: Sequence[Publication], profile: Profile, random: Random) -> None:
        self._random = random
        self._shapes: dict[str, list[set[str]]] = {}
        """By DOI, the columns that each gold row fills."""
        for publication in train:
            shapes = ({name for name, text in row.items() if text} for row in publication.rows)
            self._shapes.setdefault(publication.group, []).extend(filter(None, shapes))
        names = (column.name for column in profile.columns if not column.numeric)
        self._rare_names = {name for name in names if self._usually({name}.issubset) < _RARE}

    def choose(self, pool: Sequence[WorkedExample]) -> list[WorkedExample]:
        """The most typical comes last, next to the paper."""
        # Shown a name in a column that most rows leave empty, a model writes one in every row.
        ranked = sorted(pool, key=self._rare_names_in)
        allowed = max(map(self._rare_names_in, ranked[:_FEWEST]), default=0)
        waiting = [(e, self._alone(e)) for e in pool if self._rare_names_in(e) <= allowed]
        chosen: list[WorkedExample] = []
        room = MAX_EXAMPLE_CHARS
        while len(chosen) < _MOST:
            if not (waiting := [each for each in waiting if len(each[0].excerpt) <= room]):
                break
            best = max(waiting, key=lambda each: each[1] + _beside(chosen, each[0]))
            waiting.remove(best)
            chosen.append(best[0])
            room -= len(best[0].excerpt)
        return chosen[::-1]

    def _rare_names_in(self, example: WorkedExample) -> int:
        return len(_columns(example) & self._rare_names)

    def _alone(self, example: WorkedExample) -> float:
        own = _columns(example)
        likeness = self._usually(lambda shape: 2 * len(own & shape) / (len(own) + len(shape)))
        cost = _COST_OF_1000_CHARS * len(example.excerpt) / 1000
        return likeness - cost + _CHANCE * self._random.random()

    def _usually(self, of_shape: Callable[[set[str]], float]) -> float:
        """The mean over the gold's rows, in which each DOI counts once."""
        by_doi = [fmean(map(of_shape, shapes)) for shapes in self._shapes.values() if shapes]
        return fmean(by_doi or [0.0])


def _beside(chosen: Sequence[WorkedExample], example: WorkedExample) -> float:
    """What an example adds to those chosen, or takes from them."""
    if not chosen:
        return -_WORTH_OF_A_NEW_LENGTH * (len(example.rows) > 1)
    own, shown = _cells(example), {cell for other in chosen for cell in _cells(other)}
    return (
        _WORTH_OF_A_NEW_COLUMN * bool(_columns(example) - {name for name, _ in shown})
        + _WORTH_OF_A_NEW_LENGTH * all(len(other.rows) != len(example.rows) for other in chosen)
        - _COST_OF_REPEATING * len(own & shown) / len(own)
    )


def _cells(example: WorkedExample) -> set[tuple[str, str]]:
    return {cell for row in example.rows for cell in row.items()}


def _columns(example: WorkedExample) -> set[str]:
    return {name for name, _ in _cells(example)}
