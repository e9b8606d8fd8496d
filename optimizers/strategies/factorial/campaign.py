"""Our own strategy. One reply scores every column, so one call can test many small edits."""

import textwrap
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice

from optimizers.proposing.dossier import Dossier
from optimizers.proposing.edits import Edit
from optimizers.proposing.proposals import propose
from optimizers.records import EditEffect, Fate
from optimizers.search import Search
from optimizers.strategies.factorial.diagnosis import Diagnosis
from optimizers.strategies.factorial.examples import (
    EXAMPLE_SETS,
    ExampleMiner,
    copied_examples_dropped,
    examples_moved,
)
from optimizers.strategies.factorial.race import PAPERS_A_LOOK, race
from optimizers.strategies.factorial.rules import RuleMiner
from optimizers.strategies.factorial.screen import PAIRS_A_BATCH, Screen, edit_effect
from optimizers.strategies.factorial.seed_edits import deletions, variant_edits
from programs.gateway.budget import BudgetSpent

_BATCHES_A_ROUND = 2
# More would mostly be chosen for their luck.
_MOST_EXAMPLE_SETS = 7
# Below this many calls, a proposal's call is better spent on the screen.
_CALLS_FOR_A_PROPOSAL = 20
_EMPHASIS = "Each point is tried on its own. Write up to four, each of which mends one cause."
# A proposer's rule is no surer to mend its errors than a mined one.
_SHARE_OF_HEADROOM = 0.25


class Factorial:
    needs_proposer = True
    searches = True

    def run(self, search: Search) -> str:
        campaign = _Campaign(search)
        try:
            return campaign.run()
        finally:  # A search that is stopped has measured something, too.
            search.report(campaign.report(), campaign.screen.doubts.values())


class _Campaign:
    def __init__(self, search: Search) -> None:
        self.search, self.screen = search, Screen(search)
        self._look = min(PAPERS_A_LOOK, len(search.validation), max(search.calls_left // 6, 1))
        self._known = 0
        """The validation papers that the best page has been measured on."""
        self._kept: set[Edit] = set()
        self._fates: dict[Edit, str] = {}
        self._once_kept: set[Edit] = set()
        self._proposed: list[Edit] = []
        self._refused: dict[str, str] = {}
        """What the proposer wrote that came onto no page, and why."""
        self._page_leads = not search.options.paper_leads
        self._examples = ExampleMiner(search, page_leads=self._page_leads)
        self._raced: set[str] = set()

    def run(self) -> str:
        search, screen = self.search, self.screen
        with search.preparing():
            scores = search.measure(search.start, search.validation[: self._look])
            search.record(search.start, scores, search.changes(search.start), wins=True)
            self._known = len(scores)
            screen.look(
                search.start, min(search.calls_left // 8 or 1, 2 * PAIRS_A_BATCH, len(search.train))
            )
        for _ in islice(count(), search.options.iterations):
            if self._pairs_affordable() < 1:
                raise BudgetSpent("max_calls")
            self._propose()
            screened = False
            for _ in range(_BATCHES_A_ROUND):
                screen.offer(self._edits())
                screened |= screen.run_batch(min(PAIRS_A_BATCH, self._pairs_affordable()))
            if not self._challenge() and not screened:
                return "no edit was left to try"
        return "it had run all its iterations"

    def _pairs_affordable(self) -> int:
        """Enough is kept back for a race."""
        return max(self.search.calls_left - self._look, 0) // 2

    def _diagnosis(self) -> Diagnosis:
        scores = [score for _, score in self.screen.latest.values()]
        return Diagnosis(scores, set(self.screen.doubts))

    def _propose(self) -> None:
        search, diagnosis = self.search, self._diagnosis()
        if search.calls_left < _CALLS_FOR_A_PROPOSAL or not diagnosis.misses():
            return
        scores = list(map(search.triage.reachable, diagnosis.scores))
        dossier = Dossier(scores, (), search.index, search.rules)
        lost = [edit for edit in self._proposed if edit not in self._kept]
        proposal = propose(search, self.screen.page(self._kept), dossier, _EMPHASIS, lost)
        self._refused |= dict(proposal.refused)
        for edit in proposal.edits:
            headroom = diagnosis.headroom(diagnosis.misses(columns=edit.columns))
            self._proposed.append(replace(edit, headroom=_SHARE_OF_HEADROOM * headroom))

    def _edits(self) -> Iterator[Edit]:
        search, screen, diagnosis = self.search, self.screen, self._diagnosis()
        yield from RuleMiner(diagnosis, search.train, search.start.profile)
        yield from deletions(search.start, diagnosis, supplements=search.options.supplements)
        yield from self._proposed
        yield from variant_edits(search.options.variants)
        page = screen.page(screen.sure | self._kept)
        yield from copied_examples_dropped(page, [*screen.latest.values()])
        # What further examples are worth depends on whether those on trial stay.
        if not any(e.kind in EXAMPLE_SETS and e not in self._kept for e in screen.open):
            used = {example.source for example in page.examples}
            used |= {publication for publication, _ in screen.doubts}
            unused = [e for e in search.examples.values() if e.source not in used]
            if sum(edit.kind in EXAMPLE_SETS for edit in screen.tokens) < _MOST_EXAMPLE_SETS:
                yield from self._examples.sets(page, unused, diagnosis)
        # Where the system part leads the request, examples in it are read only once.
        if page.examples and not self._page_leads:
            yield examples_moved(diagnosis.headroom(diagnosis.misses()) / 20)

    def _challenge(self) -> bool:
        """Races the promising edits together, unless that page has been raced before."""
        search, screen = self.search, self.screen
        chosen = screen.promising(self._kept)
        page = screen.page(chosen)
        signs = {e: 1 if e in chosen else -1 for e in screen.tokens if e in chosen ^ self._kept}
        if not signs or page.id in self._raced or not search.admits(page):
            return False
        self._raced.add(page.id)
        result = race(search, screen, page, signs, self._known)
        if result is None:
            return False
        note = f"{_changes(signs)} ({result.difference:+.3f} against the best so far)"
        search.record(page, result.scores, note, wins=result.won)
        screen.learn(result.pairs)
        if result.won:
            self._kept, self._known = chosen, len(result.scores)
            self._once_kept |= chosen
        else:
            self._known = max(self._known, len(result.scores))
            lost = [edit for edit, sign in signs.items() if sign > 0]
            self._fates |= dict.fromkeys(lost, "its page did not win on the validation papers")
            screen.reopen(lost)
        return True

    def report(self) -> Iterator[EditEffect]:
        screen = self.screen
        for edit in filter(screen.times_tried, screen.tokens):
            yield edit_effect(edit, *self._fate(edit), screen.tokens[edit], screen)
        untried = (edit.text for edit in self._proposed if not screen.times_tried(edit))
        unused = dict.fromkeys(untried, "the screen had no room for it") | self._refused
        yield from (EditEffect.refused(text, why) for text, why in unused.items())

    def _fate(self, edit: Edit) -> tuple[Fate, str]:
        if edit in self._kept:
            pays = edit in self.screen.promising(self._kept)
            doubt = "" if pays else ", though the later evidence for this edit is weak"
            return "kept", f"its page won on the validation papers{doubt}"
        if edit in self._once_kept:
            return "pruned", "with more evidence, it did not pay for its tokens"
        if self.screen.effects.of(edit).interval[1] < 0:
            return "rejected", "it did harm"
        usual = "the search ended first" if edit in self.screen.open else "it showed no gain"
        return "rejected", self._fates.get(edit, usual)


def _changes(signs: dict[Edit, int]) -> str:
    named = []
    for edit, sign in signs.items():
        about = textwrap.shorten(edit.text, 30, placeholder="…") if edit.risky else ""
        aim = f" ({about or ', '.join(edit.columns)})" if about or edit.columns else ""
        named.append(f"{'+' if sign > 0 else '−'}{edit.kind}{aim}")
    return ", ".join(named)


STRATEGY = Factorial()
