"""How a guideline search divides its calls."""

from dataclasses import dataclass

from optimizers.settings.search import WIDEST_WAVE

MOST_PAGES = 3
# With more than this many calls, a part of them is left for a second round.
_CALLS_FOR_ONE_ROUND, _SHARE_OF_THE_FIRST = 20, 0.7
_FEWEST_DIAGNOSED = 5
# On fewer papers a race cannot tell two pages apart, so the calls go to one.
_PAPERS_FOR_A_RACE = 3


@dataclass(frozen=True)
class FirstRound:
    """The numbers of papers and of pages."""

    diagnosed: int
    """Training papers that the start reads."""
    panel: int
    """Validation papers on which pages race."""
    pages: int

    def calls(self, *, start_is_free: bool) -> int:
        of_the_start = 0 if start_is_free else self.diagnosed + self.panel
        return of_the_start + self.pages * (self.panel + 1)


def first_round(calls: int, train: int, validation: int, *, start_is_free: bool) -> FirstRound:
    allowed = max(int(_SHARE_OF_THE_FIRST * calls), min(calls, _CALLS_FOR_ONE_ROUND))
    diagnosed = min(train, WIDEST_WAVE // 2)
    if not start_is_free:
        wanted = max(calls // 5, min(calls // 2, _FEWEST_DIAGNOSED))
        diagnosed = max(min(diagnosed, wanted, calls - 3), 1)
        allowed -= diagnosed
    whole = min(validation, WIDEST_WAVE // 2)

    def panel(pages: int) -> int:
        readers = pages if start_is_free else pages + 1
        return min(whole, (allowed - pages) // readers, WIDEST_WAVE // pages)

    if panel(MOST_PAGES) == whole:
        return FirstRound(diagnosed, whole, MOST_PAGES)
    pages = 2 if panel(2) >= min(_PAPERS_FOR_A_RACE, whole) else 1
    return FirstRound(diagnosed, max(panel(pages), 1), pages)


def pages_affordable(calls: int, panel: int, others: int) -> int:
    """How many proposals can race beside `others`. Each costs its call and the panel."""
    in_one_wave = max(WIDEST_WAVE // panel - others, 1)
    return max(min((calls - others * panel) // (panel + 1), in_one_wave), 0)
