"""`metric=`: a scorer whose objective is a function of the user's."""

from dataclasses import dataclass, fields
from functools import cached_property
from math import isfinite
from typing import Any

from goldsets.gold import Publication
from metrics.scoring.scorer import Answer, PaperScore, Scorer
from optimizers.settings.extensions import Extension


@dataclass(frozen=True, kw_only=True)
class _CustomScore(PaperScore):
    metric: Extension

    @cached_property
    def score(self) -> float:
        usual = PaperScore(**_values(self, PaperScore))  # So that the function can read its score.
        with self.metric.blamed():
            number = float(self.metric.target(usual))
            if not isfinite(number):
                raise ValueError(f"it gave {number} for {self.publication.id}")
        return number


@dataclass(frozen=True, kw_only=True)
class _CustomScorer(Scorer):
    metric: Extension

    def __call__(self, publication: Publication, answer: Answer) -> PaperScore:
        usual = super().__call__(publication, answer)
        score = _CustomScore(**_values(usual, PaperScore), metric=self.metric)
        _ = score.score  # A failure is raised here, and not while the results are written.
        return score


def with_metric(scorer: Scorer, metric: Extension) -> Scorer:
    return _CustomScorer(**_values(scorer, Scorer), metric=metric)


def _values(instance: object, kind: Any) -> dict[str, Any]:
    return {field.name: getattr(instance, field.name) for field in fields(kind)}
