"""An Optuna study over instruction variants, worked examples and their place on the page."""

import warnings
from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass, replace
from itertools import product
from typing import Any

import optuna
from optuna.trial import TrialState

from metrics.scoring.scorer import PaperScore
from optimizers.proposing.variants import draw_examples, instruction_variants
from optimizers.search import Search
from programs.gateway.budget import BudgetSpent
from programs.page import Page, Place

_EXAMPLE_COUNTS = (0, 3, 6, 9)
_DRAWS = 4
_PLACES: tuple[Place, ...] = ("system", "task")
# More candidates than this would mostly fit the noise of a few validation papers.
_MOST_CANDIDATES = 24
_PAPERS_A_LOOK = 4
# Lax on purpose: a candidate that was dropped wrongly was hardly better than the best.
_PRUNING_P = 0.2


@dataclass(frozen=True)
class Point:
    instructions: int = 0
    examples: int = 0
    draw: int = 0
    place: Place = "system"


class Space:
    def __init__(self, search: Search) -> None:
        seed = search.start
        self._unchanged = search.changes(seed)
        self._variants = list(instruction_variants(seed, search.options.variants).items())
        pool = [example for example in search.examples.values() if example not in seed.examples]
        self._draws = [
            draw_examples(pool, seed.profile, max(_EXAMPLE_COUNTS), search.random)
            for _ in range(_DRAWS)
        ]
        self.choices: dict[str, Sequence[Any]] = {
            "instructions": range(len(self._variants)),
            "examples": _EXAMPLE_COUNTS,
            "draw": range(_DRAWS),
            "place": _PLACES,
        }
        self.points = [Point(*values) for values in product(*self.choices.values())]

    def page(self, point: Point) -> Page:
        page = self._variants[point.instructions][1]
        added = self._draws[point.draw][: point.examples]
        return (
            page.edited(examples=(*page.examples, *added), examples_in=point.place)
            if added
            else page
        )

    def describe(self, point: Point) -> str:
        parts = [self._variants[point.instructions][0]] if point.instructions else []
        if count := len(self._draws[point.draw][: point.examples]):
            noun = "example" if count == 1 else "examples"
            parts.append(f"{count} {noun} (set {point.draw + 1}) in the {point.place} part")
        return " and ".join(parts) or self._unchanged


class Optuna:
    needs_proposer = False
    searches = True

    def run(self, search: Search) -> str:
        space, study = Space(search), _new_study(search.options.random_seed)
        openings = _openings(len(search.options.variants))
        best, tried = Point(), set[str]()
        while search.calls_left >= len(search.panel):
            if len(search.trials) > _MOST_CANDIDATES + len(search.options.variants):
                return "more candidates would only fit the validation papers"
            if search.options.iterations and len(search.trials) > search.options.iterations:
                return "it had run all its iterations"
            wanted = replace(best, **openings.pop(0)) if openings else _suggestion(study, space)
            # The sampler likes to repeat itself, and many points give the same page.
            nearest = sorted(space.points, key=lambda point: _distance(point, wanted))
            point = next((point for point in nearest if space.page(point).id not in tried), None)
            if point is None:
                return "every candidate has been tried"
            page = space.page(point)
            tried.add(page.id)
            if search.admits(page):
                study.enqueue_trial(asdict(point))
                search.record(page, _race(study, space, page, search), space.describe(point))
                best = point if search.best_page is page else best
        raise BudgetSpent("max_calls")


def _new_study(seed: int) -> optuna.Study:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    with warnings.catch_warnings(action="ignore", category=optuna.exceptions.ExperimentalWarning):
        return optuna.create_study(
            direction="maximize",
            sampler=optuna.samplers.TPESampler(seed=seed, n_startup_trials=4),
            pruner=optuna.pruners.WilcoxonPruner(p_threshold=_PRUNING_P),
        )


def _openings(written_variants: int) -> list[dict[str, Any]]:
    """Changes to the best point so far, tried before the sampler has anything to learn from."""
    return [
        {},
        *({"instructions": number} for number in range(1, written_variants + 1)),
        {"examples": 6},
        {"examples": 9, "draw": 1},
        {"examples": 6, "draw": 2},
        {"instructions": written_variants + 1},
    ]


def _ask(study: optuna.Study, space: Space) -> optuna.Trial:
    choices = space.choices.items()
    return study.ask({k: optuna.distributions.CategoricalDistribution(list(v)) for k, v in choices})


def _suggestion(study: optuna.Study, space: Space) -> Point:
    trial = _ask(study, space)
    study.tell(trial, state=TrialState.FAIL)  # The sampler ignores failed trials.
    return Point(**trial.params)


def _distance(a: Point, b: Point) -> int:
    return sum(x != y for x, y in zip(astuple(a), astuple(b), strict=True))


def _race(study: optuna.Study, space: Space, page: Page, search: Search) -> list[PaperScore]:
    """Measures the page a few papers at a time, until it is done or loses to the best on them."""
    trial, panel = _ask(study, space), search.panel
    scores: list[PaperScore] = []
    while len(scores) < len(panel):
        # The first page has no rival, so it need not be looked at on the way.
        step = max(_PAPERS_A_LOOK, len(scores) // 2) if search.trials else len(panel)
        for score in search.measure(page, panel[len(scores) : len(scores) + step]):
            trial.report(score.score, step=len(scores))
            scores.append(score)
        if len(scores) < len(panel) and trial.should_prune():
            study.tell(trial, state=TrialState.PRUNED)
            return scores
    study.tell(trial, sum(score.score for score in scores) / len(scores))
    return scores


STRATEGY = Optuna()
