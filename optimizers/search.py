"""The interface between a strategy and a run. docs/extending.md describes it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import zip_longest
from random import Random
from typing import Protocol

from goldsets.gold import Publication
from metrics.doubts.triage import Triage
from metrics.grounding.indexes import PaperIndexes
from metrics.matching.headroom import headrooms
from metrics.scoring.scorer import Answer, PaperScore
from metrics.scoring.summary import summarize
from optimizers.evaluation.evaluator import Evaluator
from optimizers.guards import GoldValues, copied_examples
from optimizers.history import History, memory
from optimizers.records import EditEffect, Trial
from programs.adapter import Hooks
from programs.examples import cut_example
from programs.extractor import Extractor, following_context
from programs.gateway.calls import Halt, Rejected
from programs.gateway.engine import Model
from programs.gateway.gateway import Closed
from programs.metric import ExtractionMetric
from programs.page import Page, WorkedExample
from programs.proposer import Proposer
from programs.replies import no_answer
from programs.signature import ReplySchema

# The panel shrinks so that this many candidates can be measured in full, but not below the least.
_FULL_TRIALS = 7
_SMALLEST_PANEL = 8
# A page holds about ten. More papers to cut them from would only cost time and memory.
_PAPERS_FOR_EXAMPLES = 60
# The F1 that 1,000 more tokens must bring, unless token_penalty asks for more.
_PRICE_OF_TOKENS = 0.003
_REFUSED = no_answer("The provider refuses this paper.")


class Strategy(Protocol):
    """A way to search for a better page."""

    needs_proposer: bool
    searches: bool
    """Whether it makes any call."""

    def run(self, search: "Search") -> str:
        """Records what it tries in `search`, and says why it stopped.

        It may be stopped at any call, by the budget or by Ctrl+C. The best recorded page then wins.
        """


@dataclass(frozen=True)
class SearchOptions:
    """What the user asked of a search, and what kind of model answers it. All are plain values."""

    random_seed: int
    iterations: int | None
    candidates: int
    variants: Sequence[str]
    with_examples: bool
    supplements: bool
    spare_tokens: int
    """How much longer than the seed a candidate may be."""
    seed_is_measured: bool
    """Whether the seed has read every paper already, so that asking again uses no call."""
    api: str
    """`responses`, `chat` or `embedded`."""
    paper_leads: bool
    """Whether a request opens with the paper. If not, it opens with the page's system part."""
    concurrency: int
    deferred: bool
    """Whether replies come later, so that it pays to ask for many at once."""


@dataclass(frozen=True)
class SearchInputs:
    """What a run gives a search to work on."""

    seed: Page
    start: Page
    train: Sequence[Publication]
    validation: Sequence[Publication]
    index: PaperIndexes
    is_sound: Callable[[Page], bool]
    options: SearchOptions
    proposer: Model | None


class Search:
    """All that a strategy is given: pages, papers, and the means to score and record a candidate.

    It holds no test paper, so no strategy can see one. The shortest strategy is:

        search.measure_start()
        page = search.start.edited(rules=(*search.start.rules, "Give one row for each catalyst."))
        search.record(page, search.measure(page, search.panel), "a rule")
    """

    def __init__(self, inputs: SearchInputs, evaluator: Evaluator, history: History) -> None:
        self._evaluator, self._history, self._proposer = evaluator, history, inputs.proposer
        self.options, self.seed = inputs.options, inputs.seed
        self.start = inputs.start
        """What candidates grow from: the seed, with any fault that lint finds mended."""
        self.random = Random(self.options.random_seed)
        # A page from an earlier run may quote papers, which then cannot judge it or its offspring.
        self.train = [p for p in inputs.train if not self.start.quotes(p.paper)]
        unquoted = [p for p in inputs.validation if not self.start.quotes(p.paper)]
        self.validation = spread(unquoted, self.random)
        size = max(_SMALLEST_PANEL, self.calls_left // _FULL_TRIALS)
        self.panel = self.validation[: min(size, self.calls_left // 2)]
        """The validation papers on which candidates are ranked."""
        visible = [*self.train, *self.validation]
        self.index, self.rules = inputs.index, evaluator.scorer.rules
        self.triage = Triage(visible, self.rules, self.index)
        self.metric = ExtractionMetric(evaluator.scorer, visible, self.index, history.refused)
        self.lm = evaluator.model.lm
        self.is_sound = inputs.is_sound
        """Whether the wiki would store the replies to a page as they are meant."""
        structured = evaluator.settings.structured
        self._environment = evaluator.environment(visible, structured=structured)
        self._sizes: dict[str, int] = {}
        self._sound: dict[str, bool] = {}

    # Scoring and recording

    @property
    def calls_left(self) -> int:
        """The calls that the budget leaves: by count, and as far as the money should reach."""
        return self._evaluator.models.budget.calls_left

    @property
    def calls_allowed(self) -> int:
        """The calls that would be left if money were no limit."""
        return self._evaluator.models.budget.calls_allowed

    def measure(self, page: Page, publications: Sequence[Publication]) -> list[PaperScore]:
        """Scores a page on some papers. Asking again for the same page and paper is free."""
        return self.measure_pages([page], publications)[0]

    def measure_pages(
        self, pages: Sequence[Page], publications: Sequence[Publication]
    ) -> list[list[PaperScore]]:
        """Scores several pages on the same papers, in one wave of calls."""
        with following_context(None):  # Only the run's own model ranks pages.
            scores = self._evaluator.measure([self.program(p) for p in pages], publications).scores
        return [[*map(self._blank_if_refused, own)] for own in scores]

    def measure_each(self, jobs: Sequence[tuple[Page, Publication]]) -> list[PaperScore]:
        """Scores each page on its own paper. It is for pages that cannot win, and lints none."""
        self._history.tried |= {page.id for page, _ in jobs}
        hooks = _SearchHooks(self, self._history, self.fits)
        program = partial(Extractor, self._environment, hooks=hooks)
        with following_context(None):
            return [*map(self._blank_if_refused, self._evaluator.measure_each(program, jobs))]

    def _blank_if_refused(self, score: PaperScore) -> PaperScore:
        """A refused paper keeps its place in a list, with no cells and one score for every page."""
        if score.publication.id not in self._history.refused:
            return score
        return self._evaluator.scorer(replace(score.publication, rows=(), prose=""), _REFUSED)

    def measure_start(self) -> list[PaperScore]:
        """Scores the start on the panel, and records it as the page to beat."""
        scores = self.measure(self.start, self.panel)
        self.record(self.start, scores, self.changes(self.start))
        return scores

    def record(
        self, page: Page, scores: Sequence[PaperScore], note: str, *, wins: bool | None = None
    ) -> None:
        """Enters a trial. Unless `wins` says so, the best is the highest on the whole panel."""
        history = self._history
        known = any(t.candidate == page.id and t.complete for t in history.trials)
        if page.id in history.skipped or (known and wins is None):
            return
        read = [s for s in scores if s.publication.id not in history.refused]
        summary = summarize(self._evaluator.reviewed(read, page) or scores)
        complete = {score.publication.id for score in scores} >= {p.id for p in self.panel}
        if wins is None:
            wins = complete and (not history.best or summary.score > history.best.summary.score)
        trial = Trial(
            iteration=len(history.trials),
            candidate=page.id,
            note=note,
            complete=complete or wins,
            best=wins,
            publications=len(read),
            summary=summary,
            spend=self._evaluator.models.spend,
            weakness=_weakness(page, scores),
        )
        history.add_trial(page, trial)

    def changes(self, page: Page) -> str:
        """How a page differs from the start, in a few words."""
        changes = ["new instructions"] if page.instructions != self.start.instructions else []
        if page.examples != self.start.examples:
            count = len(page.examples)
            changes.append("1 example" if count == 1 else f"{count} examples")
        unchanged = "the baseline" if self.start.id == self.seed.id else "the baseline, mended"
        return " and ".join(changes) or unchanged

    # What has happened so far

    @property
    def best_page(self) -> Page:
        return self._history.best_page

    @property
    def trials(self) -> Sequence[Trial]:
        return self._history.trials

    @property
    def tried(self) -> frozenset[str]:
        """The ids of the pages that were sent."""
        return frozenset(self._history.tried)

    @property
    def skipped(self) -> frozenset[str]:
        """The ids of the pages that were not admitted."""
        return frozenset(self._history.skipped)

    def read_by(self, pages: Sequence[Page], papers: Sequence[Publication]) -> list[Publication]:
        """Those of the papers that all the pages have answered, so that measuring them is free."""
        return [p for p in papers if all(self._history.answer_of(page, p.id) for page in pages)]

    @property
    def memory(self) -> str:
        """The trials in words, for a proposer."""
        return memory(self.trials)

    # Making candidates

    @cached_property
    def proposer(self) -> Proposer:
        assert self._proposer, "a strategy that asks a proposer says so in `needs_proposer`"
        return Proposer(self._proposer, self._history.count_unreadable)

    @property
    def examples(self) -> dict[str, WorkedExample]:
        """Worked examples, cut from the training papers, by publication id."""
        # A passage that a filter objects to would have every call with the page refused.
        return {id_: e for id_, e in self._cut_examples.items() if id_ not in self._history.refused}

    @cached_property
    def _cut_examples(self) -> dict[str, WorkedExample]:
        sample = spread(self.train, Random(self.options.random_seed))[:_PAPERS_FOR_EXAMPLES]
        chosen = {paper.id for paper in sample if self.options.with_examples}
        papers = [paper for paper in self.train if paper.id in chosen]
        cut = (cut_example(p, self.rules, self.index.of_paper(p)) for p in papers)
        return {example.source: example for example in cut if example}

    @cached_property
    def gold_values(self) -> GoldValues:
        """The numbers and names that no proposed text may hold."""
        known = self.start.edited(examples=()).render()
        return GoldValues([*self.train, *self.validation], self.start.profile, known)

    @contextmanager
    def preparing(self) -> Iterator[None]:
        """Reads the training papers while the calls made in this block are waited for."""
        with ThreadPoolExecutor(1) as aside:
            aside.submit(lambda: (self.examples, self.gold_values))
            yield

    def program(self, page: Page, schema: ReplySchema | None = None) -> Extractor:
        """The page as a DSPy module, whose calls are part of this search."""
        environment = replace(self._environment, schema=schema or self._environment.schema)
        return Extractor(environment, page, _SearchHooks(self, self._history, self.admits))

    # The limits on a candidate

    def admits(self, page: Page) -> bool:
        """Whether the page is sound, and within the length limit. If not, it counts as skipped."""
        if page.id not in self._sound:
            self._sound[page.id] = page == self.start or self.is_sound(page)
        if not self._sound[page.id]:
            self._history.skipped.add(page.id)
        return self._sound[page.id] and self.fits(page)

    def fits(self, page: Page) -> bool:
        """Whether the page is within the length limit. If not, it counts as skipped."""
        if self.is_too_long(page) and page != self.start:
            self._history.skipped.add(page.id)
            return False
        return True

    def is_too_long(self, page: Page) -> bool:
        """Whether the page passes the length limit. This does not count it as skipped."""
        return self.tokens(page) - self.tokens(self.seed) > self.options.spare_tokens

    def tokens(self, page: Page) -> int:
        """The size of a call with the page. Only differences between pages mean anything."""
        if page.id not in self._sizes:
            call = self._environment.call(page, self.validation[0].id)
            self._sizes[page.id] = self._environment.model.backend.count_tokens(call)
        return self._sizes[page.id]

    def price(self, tokens: int) -> float:
        """The score that so many more tokens must bring. Fewer earn only the user's penalty."""
        penalty = self._evaluator.settings.token_penalty
        return tokens / 1000 * (max(penalty, _PRICE_OF_TOKENS) if tokens > 0 else penalty)

    # Telling the user

    def report(self, edits: Iterable[EditEffect], gold_doubts: Iterable[str] = ()) -> None:
        """Puts the fate of each edit, and any doubts about the gold, into the run's result."""
        self._history.edits, self._history.gold_doubts = list(edits), list(gold_doubts)

    def save(self, name: str, text: str) -> None:
        """Leaves a file in the run's folder."""
        self._history.save(name, text)

    def logging(self) -> AbstractContextManager[None]:
        """Sends what is printed in this block to the run's log."""
        return self._history.logging()


class _SearchHooks(Hooks):
    """Holds a program to the rules of its search, and enters its calls in the history."""

    def __init__(self, search: Search, history: History, admits: Callable[[Page], bool]) -> None:
        self._search, self._history, self._admits = search, history, admits

    def example_for(self, paper: str) -> WorkedExample | None:
        return self._search.examples.get(paper)

    def vetted(self, page: Page) -> Page:
        return self._search.gold_values.removed_from(page)

    def admits(self, page: Page) -> bool:
        if admitted := self._admits(page):
            self._history.tried.add(page.id)
        return admitted

    def answer(self, paper: str, ask: Callable[[], Answer]) -> Answer:
        """A refusal is no score. If the start has read the paper, this page draws with it."""
        history = self._history
        if paper in history.refused:
            return _REFUSED
        try:
            return ask()
        except Halt as halt:
            if not isinstance(halt.cause, Rejected):
                raise
            if earlier := history.answer_of(self._search.start, paper):
                return earlier
            history.refused[paper] = halt.cause.cause
            return _REFUSED

    def on_send(self, page: Page) -> None:
        if self._history.is_closed:
            raise Halt(Closed())
        self._history.keep_page(page)

    def on_answer(self, page: Page, paper: str, answer: Answer) -> None:
        self._history.add_answer(page, paper, answer)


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
