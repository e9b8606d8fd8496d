"""The smallest gain that a test can show, from how much real models' scores vary."""

from dataclasses import dataclass
from math import sqrt

from metrics.statistics.intervals import MIN_GROUPS, tail


@dataclass(frozen=True)
class Variation:
    """Two standard deviations of a paper's score, which simulated tests bear out."""

    by_reply: float
    by_paper: float
    """Of a page's gain, from one paper to the next. Repeats cannot remove it."""

    def detectable_gain(self, dois: int, repeats: int = 1, folds: int = 0) -> float | None:
        """The gain that is called `better` half of the time. None if there are too few DOIs."""
        from scipy.special import stdtrit

        if dois < MIN_GROUPS:
            return None
        variance = self.by_paper**2 + 2 * self.by_reply**2 / repeats
        return float(stdtrit(dois - 1, 1 - tail(folds)) * sqrt(variance / dois))


FRONTIER_VARIATION = Variation(by_reply=0.063, by_paper=0.06)
O3_VARIATION = Variation(by_reply=0.12, by_paper=0.06)
