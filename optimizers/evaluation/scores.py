"""The scores of some pages on the same papers, and the papers that had to be left out."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from itertools import chain
from typing import Self

from chembase.errors import InputError
from metrics.scoring.scorer import PaperScore
from programs.gateway.budget import BudgetSpent


class TooLittleMoney(InputError):
    """The budget does not reach to a single score."""


@dataclass(frozen=True)
class PageScores:
    """The result of an evaluation."""

    scores: list[list[PaperScore]]
    """For each page, on the same publications."""
    unscored: dict[str, Exception]
    """Publications that are left out for every page, since a call for one of them failed."""
    refused: Set[str] = frozenset()
    """Those of them that the provider refused with every page, so that no page is favoured."""

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Of the same pages on different papers."""
        return cls(
            [[*chain(*own)] for own in zip(*(part.scores for part in parts), strict=True)],
            {name: cause for part in parts for name, cause in part.unscored.items()},
            {name for part in parts for name in part.refused},
        )

    @property
    def missing(self) -> dict[str, Exception]:
        """The others. While there are any, no verdict is final."""
        return {name: cause for name, cause in self.unscored.items() if name not in self.refused}

    @property
    def reasons(self) -> dict[str, str]:
        """Why each of those is left out."""
        return {
            name: f"{cause} was reached" if isinstance(cause, BudgetSpent) else str(cause)
            for name, cause in sorted(self.unscored.items())
        }

    def require_a_score(self) -> None:
        if self.scores[0]:
            return
        cause = next(iter(self.unscored.values()))
        if isinstance(cause, BudgetSpent):
            raise TooLittleMoney(
                f"{cause} is too low for a single paper to be scored.",
                fix="Raise it. Replies that were already bought are not paid for again.",
            )
        raise cause
