"""All that a strategy is given. It holds no test paper, so no strategy can see one."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import count, zip_longest
from math import sqrt
from random import Random
from statistics import fmean, median_low

from goldsets.gold import Publication
from metrics.doubts.triage import Triage
from metrics.grounding.indexes import PaperIndexes
from metrics.matching.headroom import headrooms
from metrics.scoring.scorer import Answer, PaperScore
from metrics.scoring.summary import summarize
from optimizers.evaluation.lab import Lab
from optimizers.proposing.guards import GoldValues, copied_examples
from optimizers.runs.folder import RunFolder
from optimizers.runs.records import EditEffect, Trial
from programs.adapter import Bench
from programs.examples import cut_example
from programs.gateway.calls import Halt
from programs.gateway.engine import Model
from programs.gateway.gateway import Closed
from programs.metric import ExtractionMetric
from programs.page import Page, WorkedExample

# The panel shrinks so that this many candidates can be measured in full, but not below the least.
_FULL_TRIALS = 7
_SMALLEST_PANEL = 8
# A page holds about ten. More papers to cut them from would only cost time and memory.
_PAPERS_FOR_EXAMPLES = 60
# The F1 that 1,000 more tokens must bring, unless token_penalty asks for more.
_PRICE_OF_TOKENS = 0.003
# On one paper: 2.5 standard deviations of the difference between two replies to it.
_CLEAR_LEAD = 0.4
# Of many pages that read one paper each, some lead because the rival's reply failed.
_PAPERS_FOR_A_LEAD = 2


@dataclass(frozen=True)
class Brief:
    """What the user asked of the search."""

    seed: Page
    start: Page
    """What candidates grow from: the seed, with any fault that lint finds mended."""
    train: Sequence[Publication]
    validation: Sequence[Publication]
    spare_tokens: int
    """How much longer than the seed a candidate may be."""
    index: PaperIndexes
    random_seed: int = 0
    variants: Sequence[str] = ()
    proposer: Model | None = None
    iterations: int | None = None
    lines: int = 1
    with_examples: bool = True
    is_sound: Callable[[Page], bool] = lambda page: True
    """Whether the wiki would store the replies to a page as they are meant."""
    seed_is_measured: bool = False
    """Whether the seed has read every paper already, so that asking again uses no call."""


class Search:
    def __init__(
        self, brief: Brief, lab: Lab, folder: RunFolder, on_trial: Callable[[Page, Trial], None]
    ) -> None:
        self.brief, self.lab, self.folder, self._on_trial = brief, lab, folder, on_trial
        self.start = brief.start
        self.random = Random(brief.random_seed)
        # A page from an earlier run may quote papers, which then cannot judge it or its offspring.
        self.train = [p for p in brief.train if not self.start.quotes(p.paper)]
        unquoted = [p for p in brief.validation if not self.start.quotes(p.paper)]
        self.validation = spread(unquoted, self.random)
        size = max(_SMALLEST_PANEL, self.calls_left // _FULL_TRIALS)
        self.panel = self.validation[: min(size, self.calls_left // 2)]
        """The validation papers on which candidates are ranked."""
        visible = [*self.train, *self.validation]
        self.bench: Bench = replace(
            lab.bench(visible, structured=lab.settings.structured),
            example_for=lambda paper: self.examples.get(paper),
            vetted=lambda page: self.gold_values.removed_from(page),
            admits=self._sends,
            on_send=self._keep,
            on_answer=self._note,
        )
        self.metric = ExtractionMetric(lab.scorer, visible)
        self.index = brief.index
        self.triage = Triage(visible, lab.scorer.rules, self.index)
        self.best_page = self.start
        self.best: Trial | None = None
        self.trials: list[Trial] = []
        self.tried: set[str] = set()
        self.skipped: set[str] = set()
        self.unreadable = 0
        """Proposals that could not be read."""
        self.edits: list[EditEffect] = []
        self.gold_doubts: list[str] = []
        self._sizes: dict[str, int] = {}
        self._sound: dict[str, bool] = {}
        self._kept: set[str] = set()
        self._answers: dict[str, tuple[Page, dict[str, Answer]]] = {}
        """By page, and then by publication."""
        self._closed = False
        self._lock = threading.Lock()

    @property
    def calls_left(self) -> int:
        return self.lab.budget.calls_left

    @property
    def proposer(self) -> Model:
        assert self.brief.proposer, "a strategy that asks one says so in `needs_proposer`"
        return self.brief.proposer

    @cached_property
    def examples(self) -> dict[str, WorkedExample]:
        """Cut from the training papers, by publication id."""
        sample = spread(self.train, Random(self.brief.random_seed))[:_PAPERS_FOR_EXAMPLES]
        chosen = {paper.id for paper in sample if self.brief.with_examples}
        papers = [paper for paper in self.train if paper.id in chosen]
        cut = (cut_example(p, self.lab.scorer.rules, self.metric.index(p)) for p in papers)
        return {example.source: example for example in cut if example}

    @cached_property
    def gold_values(self) -> GoldValues:
        known = self.start.edited(examples=()).render()
        return GoldValues([*self.train, *self.validation], self.start.profile, known)

    @contextmanager
    def preparing(self) -> Iterator[None]:
        """Reads the training papers while the calls made in this block are waited for."""
        with ThreadPoolExecutor(1) as aside:
            aside.submit(lambda: (self.examples, self.gold_values))
            yield

    def rounds(self) -> Iterable[int]:
        iterations = self.brief.iterations
        return range(1, iterations + 1) if iterations else count(1)

    def admits(self, page: Page) -> bool:
        """Whether the page is sound, and within the length limit. If not, it counts as skipped."""
        if page.id not in self._sound:
            self._sound[page.id] = page == self.start or self.brief.is_sound(page)
        if not self._sound[page.id]:
            self.skipped.add(page.id)
        return self._sound[page.id] and self.fits(page)

    def fits(self, page: Page) -> bool:
        if self.is_too_long(page) and page != self.start:
            self.skipped.add(page.id)
            return False
        return True

    def is_too_long(self, page: Page) -> bool:
        """Unlike `fits`, this does not count the page as skipped."""
        return self.tokens(page) - self.tokens(self.brief.seed) > self.brief.spare_tokens

    def tokens(self, page: Page) -> int:
        """Of a call with the page. Only differences between pages mean anything."""
        if page.id not in self._sizes:
            call = self.bench.call(page, self.validation[0].id)
            self._sizes[page.id] = self.lab.model.backend.count_tokens(call)
        return self._sizes[page.id]

    def price(self, tokens: int) -> float:
        """The score that so many more tokens must bring. Fewer earn only the user's penalty."""
        penalty = self.lab.settings.token_penalty
        return tokens / 1000 * (max(penalty, _PRICE_OF_TOKENS) if tokens > 0 else penalty)

    def measure(self, page: Page, publications: Sequence[Publication]) -> list[PaperScore]:
        """Scores a page on some papers. Asking again for the same page and paper is free."""
        return self.measure_pages([page], publications)[0]

    def measure_pages(
        self, pages: Sequence[Page], publications: Sequence[Publication]
    ) -> list[list[PaperScore]]:
        """Scores several pages on the same papers, in one wave of calls."""
        return self.lab.measure(self.bench, pages, publications).scores

    def measure_each(self, jobs: Sequence[tuple[Page, Publication]]) -> list[PaperScore]:
        """For pages that cannot become the best, and so need not be linted."""
        self.tried |= {page.id for page, _ in jobs}
        return self.lab.measure_each(replace(self.bench, admits=self.fits), jobs)

    def measure_start(self) -> list[PaperScore]:
        scores = self.measure(self.start, self.panel)
        self.record(self.start, scores, self.changes(self.start))
        return scores

    def changes(self, page: Page) -> str:
        """How a page differs from the start, in a few words."""
        changes = ["new instructions"] if page.instructions != self.start.instructions else []
        if page.examples != self.start.examples:
            changes.append(f"{len(page.examples)} example{'s' * (len(page.examples) != 1)}")
        unchanged = "the seed" if self.start.id == self.brief.seed.id else "the seed, mended"
        return " and ".join(changes) or unchanged

    def record(
        self, page: Page, scores: Sequence[PaperScore], note: str, *, wins: bool | None = None
    ) -> None:
        """Unless a race says who `wins`, the best is the highest score on the whole panel."""
        known = any(t.candidate == page.id and t.complete for t in self.trials)
        if page.id in self.skipped or (known and wins is None):
            return
        summary = summarize(self.lab.reviewed(scores, page))
        complete = {score.publication.id for score in scores} >= {p.id for p in self.panel}
        if wins is None:
            wins = complete and (self.best is None or summary.score > self.best.summary.score)
        trial = Trial(
            iteration=len(self.trials),
            candidate=page.id,
            note=note,
            complete=complete or wins,
            best=wins,
            publications=len(scores),
            summary=summary,
            spend=self.lab.spend,
            weakness=_weakness(page, scores),
        )
        self.trials.append(trial)
        if trial.best:
            self.best, self.best_page = trial, page
        self._on_trial(page, trial)

    def close(self) -> None:
        """Ends the search. A page that clearly led when the budget cut it off still wins."""
        with self._lock:
            self._closed = True  # A stopped optimizer's threads may run on.
        papers = {paper.id: paper for paper in (*self.train, *self.validation)}

        @cache
        def score(page_id: str, paper: str) -> PaperScore:
            return self.lab.scorer(papers[paper], self._answers[page_id][1][paper])

        judged = {trial.candidate for trial in self.trials if trial.complete}
        for page_id in sorted(self._answers.keys() - judged):
            page, own = self._answers[page_id]
            _, rival = self._answers.get(self.best_page.id, (None, {}))
            shared = sorted(own.keys() & rival.keys())
            if not shared or len(shared) < min(_PAPERS_FOR_A_LEAD, len(rival)):
                continue
            leads = [score(page_id, p).score - score(self.best_page.id, p).score for p in shared]
            if is_clear_lead(leads) and self.admits(page):
                note = f"{self.changes(page)}, clearly ahead when the search ended"
                self.record(page, [score(page_id, p) for p in shared], note, wins=True)

    def count_unreadable(self) -> None:
        with self._lock:
            self.unreadable += 1

    def _sends(self, page: Page) -> bool:
        if admitted := self.admits(page):
            self.tried.add(page.id)
        return admitted

    def _note(self, page: Page, paper: str, answer: Answer) -> None:
        with self._lock:
            if not answer.sample and not self._closed:
                self._answers.setdefault(page.id, (page, {}))[1][paper] = answer

    def _keep(self, page: Page) -> None:
        if self._closed:
            raise Halt(Closed())
        if page.id not in self._kept:
            self._kept.add(page.id)
            self.folder.keep_page(page, structured=self.bench.structured)


def is_clear_lead(leads: Sequence[float]) -> bool:
    """Whether a page's leads on some papers are more than luck, or a failed reply, explains."""
    return min(fmean(leads), median_low(leads)) > _CLEAR_LEAD / sqrt(len(leads))


def spread(publications: Sequence[Publication], random: Random) -> list[Publication]:
    """Shuffled, with one passage of every DOI before the second of any."""
    by_group: dict[str, list[Publication]] = {}
    for publication in random.sample(list(publications), len(publications)):
        by_group.setdefault(publication.group, []).append(publication)
    return [p for layer in zip_longest(*by_group.values()) for p in layer if p]


def _weakness(page: Page, scores: Sequence[PaperScore]) -> str:
    cells = [cell for score in scores for cell in score.as_stored.cells]
    largest = [each for each in headrooms(cells) if each.column][:3]
    listed = ", ".join(f"{each.error} in {each.column} (+{each.gain:.2f})" for each in largest)
    copies = sum(1 for score in scores for _ in copied_examples(page, score))
    copied = f" Wrong rows copied from the page's examples: {copies}." if copies else ""
    return f"Most to gain: {listed}.{copied}" if largest else ""
