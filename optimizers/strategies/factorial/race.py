"""A challenger against the best so far, on validation papers, while the outcome is open."""

from dataclasses import dataclass, replace
from statistics import fmean

from metrics.scoring.scorer import PaperScore
from optimizers.leads import is_clear_lead
from optimizers.proposing.edits import Edit
from optimizers.search import Search
from optimizers.strategies.factorial.effects import Effects, Pair
from optimizers.strategies.factorial.screen import Screen
from programs.page import Page

PAPERS_A_LOOK = 8
_CLEAR_WIN, _WIN, _CLEAR_LOSS = 0.97, 0.7, 0.15
_LEAST_REACH = 0.05


@dataclass(frozen=True)
class Race:
    won: bool
    scores: list[PaperScore]
    """The challenger's."""
    pairs: list[Pair]

    @property
    def difference(self) -> float:
        return fmean(pair.difference for pair in self.pairs)


def race(
    search: Search, screen: Screen, challenger: Page, signs: dict[Edit, int], known: int
) -> Race | None:
    """The best page has `known` validation replies already. None if no paper can be afforded."""
    price = sum(sign * screen.price(edit) for edit, sign in signs.items())
    promised = screen.effects.together(signs).mean
    # Judged as one change to the whole table, so that harm to other columns counts in full.
    whole = Edit("page", "", lambda page: challenger, reach=max(abs(promised), _LEAST_REACH))
    scores: list[PaperScore] = []
    pairs: list[Pair] = []
    outcome = None
    while True:
        free = max(known - len(scores), 0)
        affordable = min(search.calls_left, free + (search.calls_left - free) // 2)
        papers = search.validation[len(scores) :][: min(PAPERS_A_LOOK, affordable)]
        if not papers:
            return outcome
        old, new = search.measure_pages([search.best_page, challenger], papers)
        scores = [*scores, *new]
        pairs = [*pairs, *(screen.pair(signs, a, b) for a, b in zip(old, new, strict=True))]
        as_one = [replace(pair, signs={whole: 1}) for pair in pairs]
        # The screen chose these edits for their effects, so half of its promise is believed.
        chance = Effects([whole], as_one, {whole: promised / 2}).of(whole).chance_above(price)
        if is_clear_lead([pair.difference for pair in pairs]) and (pairs[1:] or known < 2):
            chance = 1.0  # The regression would take so large a lead for failed replies.
        if max(signs.values()) < 0:  # A page that only sheds edits need not be better to win.
            return Race(chance > 1 - _WIN, scores, pairs)
        outcome = Race(chance > _WIN, scores, pairs)
        if not _CLEAR_LOSS < chance < _CLEAR_WIN:
            return outcome
