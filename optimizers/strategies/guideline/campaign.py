"""Has a strong model write down the curators' conventions, and races the pages that follow."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from goldsets.gold import Publication
from metrics.matching.tables import Counts
from metrics.scoring.scorer import PaperScore
from optimizers.proposing.dossier import Dossier
from optimizers.proposing.edits import Edit
from optimizers.proposing.proposals import Proposal, propose
from optimizers.records import EditEffect
from optimizers.search import Search, spread
from optimizers.settings.search import WIDEST_WAVE
from optimizers.strategies.factorial.diagnosis import Diagnosis
from optimizers.strategies.factorial.examples import ExampleMiner
from optimizers.strategies.factorial.screen import PAIRS_A_BATCH, Screen
from optimizers.strategies.factorial.seed_edits import lifted_bans, variant_edits
from optimizers.strategies.guideline.race import Entrant, Races
from optimizers.strategies.guideline.sizes import first_round, pages_affordable
from optimizers.workers.threads import together
from programs.gateway.budget import BudgetSpent

Size = TypeVar("Size")
_ROUNDS = 2
# A strong model gives the same answer to the same request, so each page of a race gets its own.
_EMPHASES = (
    "Begin with the conventions that explain most of the differences.",
    "Go through the rows, and then through each column, until no regular difference is left.",
    "Take most care over the values that the curators have: those that the model missed, and "
    "those that a strict point would cost.",
)
# With a seed of this F1, most points would describe what the model does anyway, and unsettle it.
_MOSTLY_RIGHT = 0.8
_SPARING = (
    "The model already follows most of the conventions, and every needless point does harm on "
    "other papers. Write a point only where its tables differ from the curators', and word it so "
    "narrowly that it would change no cell that matches now. "
)
_SPARING_EMPHASES = (
    f"{_SPARING}Write at most three.",
    f"{_SPARING}Write only the one or two that mend the most cells.",
    f"{_SPARING}Write at most three, and none that adds rows.",
)
_FEWEST_FOR_A_DIAGNOSIS = 3


class Guideline:
    needs_proposer = True
    searches = True

    def run(self, search: Search) -> str:
        campaign = _Campaign(search)
        try:
            return campaign.run()
        finally:  # A search that is stopped has tried something, too.
            search.report([*campaign.races.report(), *campaign.refused.values()])


class _Campaign:
    """A round is three waves of calls: diagnose, propose and race. The screen adds two."""

    def __init__(self, search: Search) -> None:
        self._search, self.races = search, Races(search)
        self.refused: dict[str, EditEffect] = {}
        """What the proposer wrote that came onto no page."""
        self._train = self._learnable(spread(search.train, search.random), WIDEST_WAVE)
        validation = self._learnable(search.validation, WIDEST_WAVE // 2)
        self._lacked_money = False
        is_free = search.options.seed_is_measured and search.start.id == search.seed.id
        self._sizes = self._sized(
            lambda n: first_round(n, len(self._train), len(validation), start_is_free=is_free),
            lambda sizes: sizes.calls(start_is_free=is_free),
        )
        search.panel = validation[: self._sizes.panel]
        self._scores: list[PaperScore] = []
        """The newest diagnosis: replies to training papers, held against the reachable gold."""
        self._emphases = _EMPHASES
        self._diagnosed = search.start
        """The page that gave them."""

    def run(self) -> str:
        search, sizes = self._search, self._sizes
        papers = [*search.panel, *self._train[: sizes.diagnosed]]
        scores = search.measure(search.start, papers)
        search.record(search.start, scores[: sizes.panel], search.changes(search.start), wins=True)
        self._scores = [search.triage.reachable(score) for score in scores[sizes.panel :]]
        if sum((score.counts for score in self._scores), Counts()).f1 >= _MOSTLY_RIGHT:
            self._emphases = _SPARING_EMPHASES
        self._round(1, sizes.pages, list(self._given_drafts()))
        for number in range(2, (search.options.iterations or _ROUNDS) + 1):
            self._go_again(number)
        self._screen()
        if not self._diagnosis().has_errors:
            return "no error was left on the training papers"
        if self._lacked_money or self.races.lacked_money:
            raise BudgetSpent("max_usd")
        if not search.options.iterations and search.calls_allowed <= len(search.panel):
            raise BudgetSpent("max_calls")
        return "it had run all its rounds"

    def _sized(self, size: Callable[[int], Size], calls_of: Callable[[Size], int]) -> Size:
        """A step's `size` for the calls left. Money shrinks only a step that it cannot pay."""
        allowed, affordable = self._search.calls_allowed, self._search.calls_left
        sizes = map(size, range(allowed, affordable, -1))
        largest = next((each for each in sizes if calls_of(each) <= affordable), size(affordable))
        self._lacked_money |= largest != size(allowed)
        return largest

    def _learnable(self, papers: Sequence[Publication], most: int) -> list[Publication]:
        """The first of those with some reachable gold. The others would reward an empty table."""
        triage, chosen = self._search.triage, list[Publication]()
        for paper in papers:
            if len(chosen) < most and (triage.reachable_gold(paper).rows or not paper.rows):
                chosen.append(paper)
        return chosen or list(papers[:most])

    def _diagnosis(self) -> Diagnosis:
        return Diagnosis(self._scores, set())

    def _given_drafts(self) -> Iterator[Entrant]:
        for number, edit in enumerate(variant_edits(self._search.options.variants), 1):
            yield Entrant((edit,), f"your variant {number}")

    def _round(self, number: int, pages: int, given: list[Entrant]) -> None:
        search, races = self._search, self.races
        panel, most = len(search.panel), pages if self._diagnosis().has_errors else 0

        def affordable(calls: int) -> int:
            return min(most, pages_affordable(calls, panel, len(given)))

        pages = self._sized(affordable, lambda pages: pages * (panel + 1) + len(given) * panel)
        if number == 1:  # The first race can do with a part of the panel.
            pages = max(pages, min(affordable(search.calls_allowed), 1))
        read = {score.publication.id for score in self._scores}
        unread = [search.triage.reachable_gold(p) for p in self._train if p.id not in read]
        dossier = Dossier(self._scores, unread, search.index, search.rules)
        # Every page of the first race may use the files that are sent.
        lifts = number == 1 and search.options.supplements
        base = (*races.kept, *(lifted_bans(search.start) if lifts else ()))
        page = races.page(base)
        jobs = [(search, page, dossier, each, races.lost) for each in self._emphases[:pages]]
        proposals = together(propose, jobs, len(_EMPHASES))
        drafts = [
            Entrant(self._usable(proposal, base), f"guideline {number}{letter}")
            for letter, proposal in zip("abc", proposals, strict=False)
        ]
        written = [draft for draft in drafts if draft.edits != base]
        races.run([*given, *(written or [Entrant(base, "no points")])])

    def _usable(self, proposal: Proposal, base: tuple[Edit, ...]) -> tuple[Edit, ...]:
        """The `base` edits, and those of the proposal that leave a page fit to be sent."""
        search, edits = self._search, base
        refused = list(proposal.refused)
        for edit in (edit for edit in proposal.edits if edit not in base):
            page = self.races.page((*edits, edit))
            if search.is_too_long(page):
                refused.append((edit.text, "max_growth leaves no room for it"))
            elif not search.is_sound(page):
                refused.append((edit.text, "it contradicts the wiki's columns or units"))
            else:
                edits = (*edits, edit)
        self.refused |= {text: EditEffect.refused(text, why) for text, why in refused}
        return edits

    def _go_again(self, number: int) -> None:
        """From the errors that remain. Where no point has helped, examples may."""
        search, panel = self._search, len(self._search.panel)
        given = [] if self.races.kept else [Entrant((e,), e.kind) for e in self._examples()]
        if search.best_page.id != self._diagnosed.id:

            def to_diagnose(calls: int) -> int:
                spare = calls - (panel + 1)
                return min(max(spare // 2, min(spare, self._sizes.diagnosed)), WIDEST_WAVE // 2)

            count = self._sized(to_diagnose, lambda n: min(n, len(self._train)) + panel + 1)
            if count < min(_FEWEST_FOR_A_DIAGNOSIS, len(self._train)):
                return
            # Papers that the proposer has not seen a reply to come first.
            read = {score.publication.id for score in self._scores}
            papers = sorted(self._train, key=lambda paper: paper.id in read)[:count]
            self._scores = list(
                map(search.triage.reachable, search.measure(search.best_page, papers))
            )
            self._diagnosed = search.best_page
        self._round(number, len(_EMPHASES), given)

    def _examples(self) -> list[Edit]:
        """A set of worked examples that has not been tried, if there are errors for it to mend."""
        search, diagnosis = self._search, self._diagnosis()
        if not diagnosis.misses():
            return []
        sound = {p.id for p in search.train if search.triage.reachable_gold(p) == p}
        page = self.races.page(self.races.kept)
        unused = [
            e for e in search.examples.values() if e.source in sound and e not in page.examples
        ]
        tried = {edit.kind for edit in self.races.lost}
        sets = ExampleMiner(search, page_leads=False).sets(page, unused, diagnosis)
        return [edit for edit in sets if edit.kind not in tried][:1]

    def _screen(self) -> None:
        """Tries the page's edits and a set of examples in one batch, and races what it favours."""
        search, kept = self._search, self.races.kept
        panel = len(search.panel)

        def batches(calls: int) -> int:
            return max(min((calls - panel) // 2, WIDEST_WAVE // 2) // PAIRS_A_BATCH, 0)

        if not batches(search.calls_allowed):
            return
        examples = self._examples()
        if not examples and not kept[1:]:
            return
        if not (count := self._sized(batches, lambda n: 2 * n * PAIRS_A_BATCH + panel)):
            return
        screen = Screen(search, search.triage.reachable)
        screen.adopt(kept, beside=examples)
        screen.run_batch(count * PAIRS_A_BATCH)
        favoured = screen.promising(())
        self.races.reject(examples, "the screen showed no gain")
        edits = (*(e for e in kept if not screen.harms(e)), *(e for e in examples if e in favoured))
        self.races.note_effects(screen)
        self.races.run([Entrant(edits, "after the screen")])


STRATEGY = Guideline()
