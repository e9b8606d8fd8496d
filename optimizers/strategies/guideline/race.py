"""Races whole pages against the best so far, and keeps account of every edit on them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf
from statistics import fmean

from metrics.scoring.scorer import PaperScore
from optimizers.proposing.edits import Edit, applied
from optimizers.records import EditEffect, Fate
from optimizers.search import Search
from optimizers.strategies.factorial.screen import Screen, edit_effect
from programs.gateway.budget import BudgetSpent
from programs.page import Page

_REPLY_FORMAT = Edit("reply format", "the generated reply format", lambda page: page, "the profile")
# A column that matched in fewer papers may be empty by chance.
_PAPERS_WITH_A_COLUMN = 3
_PAPERS_FOR_A_SHORT_RACE = 3


@dataclass(frozen=True)
class Entrant:
    """A page to be raced: the start with some edits."""

    edits: tuple[Edit, ...]
    note: str


class Races:
    """The edits of the best page, and what became of all the others."""

    def __init__(self, search: Search) -> None:
        self._search = search
        # Every edited page has the generated reply format, so the page without edits has it too.
        self._base = replace(search.start, verbatim=None)
        self.kept: tuple[Edit, ...] = ()
        self._fates: dict[Edit, tuple[Fate, str]] = {}
        self._screen: Screen | None = None
        self._raced = {search.start.id}
        self.lacked_money = False
        """Whether a page was left out for that reason."""

    def page(self, edits: Sequence[Edit]) -> Page:
        return applied(self._base, edits)

    @property
    def lost(self) -> list[Edit]:
        return [edit for edit, (fate, _) in self._fates.items() if fate != "kept"]

    def note_effects(self, screen: Screen) -> None:
        self._screen = screen

    def reject(self, edits: Sequence[Edit], why: str) -> None:
        self._fates |= {edit: ("rejected", why) for edit in edits if edit not in self.kept}

    def run(self, drafts: Sequence[Entrant]) -> None:
        """One wave of calls, on the panel. The highest score on the reachable gold wins."""
        search, is_first = self._search, len(self._raced) == 1
        entrants = dict(self._entrants(drafts, is_first=is_first))
        if not entrants:
            return
        pages = [search.best_page, *entrants.values()]
        try:
            self._judge(entrants, *search.measure_pages(pages, search.panel))
        except BudgetSpent:  # Or all that was paid would have validated nothing.
            papers = search.read_by(pages, search.panel)
            if is_first and len(papers) >= _PAPERS_FOR_A_SHORT_RACE:
                self._judge(entrants, *search.measure_pages(pages, papers))
            raise

    def _judge(
        self, entrants: dict[Entrant, Page], old: list[PaperScore], *results: list[PaperScore]
    ) -> None:
        search = self._search
        gains = [self._level(scores) - self._level(old) for scores in results]
        worth = [
            gain - search.price(search.tokens(page) - search.tokens(search.best_page))
            for gain, page in zip(gains, entrants.values(), strict=True)
        ]
        emptied = [self._emptied(old, scores) for scores in results]
        worth = [-inf if columns else each for each, columns in zip(worth, emptied, strict=True)]
        first = worth.index(max(worth))
        for n, (draft, page) in enumerate(entrants.items()):
            # A page that only sheds edits need not be better to win.
            wins = n == first and (
                worth[n] > 0 or (worth[n] == 0 and {*draft.edits} < {*self.kept})
            )
            outcome = f"{gains[n]:+.3f} against the best so far"
            if emptied[n]:
                outcome += f", but it no longer fills {', '.join(emptied[n])}"
            search.record(page, results[n], f"{draft.note} ({outcome})", wins=wins)
            self.reject(draft.edits, f"its page did not win on the validation papers ({outcome})")
            if wins:
                self._keep(draft.edits, f"its page won on the validation papers ({outcome})")

    def report(self) -> Iterator[EditEffect]:
        search, fates = self._search, dict(self._fates)
        if search.best_page.id != search.start.id != self._base.id:
            fates[_REPLY_FORMAT] = "kept", "every edited page has it"
        for edit, (fate, why) in fates.items():
            before, after = search.start, self._base
            if edit != _REPLY_FORMAT:
                before = self.page([other for other in self.kept if other != edit])
                after = edit.change(before)
            tokens = search.tokens(after) - search.tokens(before)
            yield edit_effect(edit, fate, why, tokens, self._screen)

    def _entrants(
        self, drafts: Sequence[Entrant], *, is_first: bool
    ) -> Iterator[tuple[Entrant, Page]]:
        search = self._search
        calls = search.calls_allowed if is_first else search.calls_left
        lacking = search.calls_allowed - calls
        for draft in drafts:
            page = self.page(draft.edits)
            if page.id in self._raced:
                self.reject([e for e in draft.edits if e not in self._fates], "it changes nothing")
            elif calls < len(search.panel):
                self.lacked_money |= calls + lacking >= len(search.panel)
                self.reject(draft.edits, "the budget did not reach to its page")
            elif search.admits(page):
                self._raced.add(page.id)
                self.reject(draft.edits, "the search ended before its page was measured")
                calls -= len(search.panel)
                yield draft, page
            else:
                self.reject(draft.edits, "its page was longer than max_growth allows")

    def _keep(self, edits: tuple[Edit, ...], why: str) -> None:
        for edit in {*self.kept} - {*edits}:
            self._fates[edit] = "pruned", "the page did as well or better without it"
        self._fates |= {edit: ("kept", why) for edit in edits if edit not in self.kept}
        self.kept = edits

    def _emptied(self, old: Sequence[PaperScore], new: Sequence[PaperScore]) -> list[str]:
        """The columns that a page gives up, although the curators fill them. No gain makes up
        for that, since the wiki would lose them for good."""
        filled = {cell.column for score in new for cell in score.cells if cell.got}
        papers = Counter(
            column
            for score in old
            for column in {cell.column for cell in score.cells if cell.verdict.outcome == "match"}
        )
        lost = (column for column, count in papers.items() if count >= _PAPERS_WITH_A_COLUMN)
        return sorted(set(lost) - filled)

    def _level(self, scores: Sequence[PaperScore]) -> float:
        return fmean(self._search.triage.reachable(score).score for score in scores)
