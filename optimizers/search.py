"""All that a strategy is given. It holds no test paper, so no strategy can see one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from random import Random

from goldsets.gold import Publication
from metrics.headroom import headrooms
from metrics.scoring import PaperScore
from metrics.summary import summarize
from optimizers.lab import Lab
from optimizers.records import Trial
from programs.adapter import Bench
from programs.examples import cut_example
from programs.gateway.engine import Model
from programs.metric import ExtractionMetric
from programs.page import Page, WorkedExample

# The panel shrinks so that this many candidates can be measured in full, but not below the least.
_FULL_TRIALS = 7
_SMALLEST_PANEL = 8


@dataclass(frozen=True)
class Brief:
    """What the user asked of the search."""

    seed: Page
    train: Sequence[Publication]
    validation: Sequence[Publication]
    random_seed: int = 0
    variants: Sequence[str] = ()
    proposer: Model | None = None
    spare_tokens: int | None = None
    """How much longer than the seed a page may be, and still fit beside every paper."""


@dataclass
class Search:
    brief: Brief
    lab: Lab
    log_file: Path
    """For what a library prints."""
    on_trial: Callable[[Page, Trial], None]
    trials: list[Trial] = field(default_factory=list)
    skipped: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        brief, lab = self.brief, self.lab
        visible = [*brief.train, *brief.validation]
        bench = lab.bench(visible, structured=lab.settings.structured)
        self.bench: Bench = replace(
            bench, example_for=lambda paper: self.examples.get(paper), admits=self.admits
        )
        self.metric = ExtractionMetric(lab.scorer, visible)
        self.random = Random(brief.random_seed)
        size = max(_SMALLEST_PANEL, self.calls_left // _FULL_TRIALS)
        self.panel = _spread(brief.validation, self.random)[: min(size, self.calls_left // 2)]
        """The validation papers on which candidates are ranked."""
        self.best_page = brief.seed
        self.best: Trial | None = None
        self._sizes: dict[str, int] = {}

    @property
    def calls_left(self) -> int:
        return self.lab.budget.calls_left

    @cached_property
    def examples(self) -> dict[str, WorkedExample]:
        """Cut from the training papers, by publication id."""
        cut = (cut_example(publication, self.lab.scorer.rules) for publication in self.brief.train)
        return {example.source: example for example in cut if example}

    def admits(self, page: Page) -> bool:
        """Whether the model can read the page beside every paper. If not, it counts as skipped."""
        spare = self.brief.spare_tokens
        if spare is not None and self._tokens(page) - self._tokens(self.brief.seed) > spare:
            self.skipped.add(page.id)
        return page.id not in self.skipped

    def _tokens(self, page: Page) -> int:
        if page.id not in self._sizes:
            call = self.bench.call(page, self.panel[0].id)
            self._sizes[page.id] = self.lab.model.backend.count_tokens(call)
        return self._sizes[page.id]

    def measure(self, page: Page, publications: Sequence[Publication]) -> list[PaperScore]:
        """Asking again for the same page and paper is free."""
        return self.lab.measure(self.bench, [page], publications).scores[0]

    def record(self, page: Page, scores: Sequence[PaperScore], note: str) -> None:
        """Only a page that was measured on the whole panel can become the best."""
        if page.id in self.skipped or any(
            t.candidate == page.id and t.complete for t in self.trials
        ):
            return
        summary = summarize(scores)
        complete = sorted(s.publication.id for s in scores) == sorted(p.id for p in self.panel)
        trial = Trial(
            iteration=len(self.trials),
            candidate=page.id,
            note=note,
            complete=complete,
            best=complete and (self.best is None or summary.score > self.best.summary.score),
            publications=len(scores),
            summary=summary,
            spend=self.lab.spend,
            weakness=_weakness(scores),
        )
        self.trials.append(trial)
        if trial.best:
            self.best, self.best_page = trial, page
        self.on_trial(page, trial)


def _spread(publications: Sequence[Publication], random: Random) -> list[Publication]:
    """Shuffled, with one passage of every DOI before the second of any."""
    by_group: dict[str, list[Publication]] = {}
    for publication in random.sample(list(publications), len(publications)):
        by_group.setdefault(publication.group, []).append(publication)
    return [p for layer in zip_longest(*by_group.values()) for p in layer if p]


def _weakness(scores: Sequence[PaperScore]) -> str:
    cells = [cell for score in scores for cell in score.cells]
    largest = [each for each in headrooms(cells) if each.column][:3]
    listed = ", ".join(f"{each.error} in {each.column} (+{each.gain:.2f})" for each in largest)
    return f"Most to gain: {listed}." if largest else ""
