"""The scorer as a DSPy metric."""

from collections.abc import Iterable
from typing import Any

import dspy

from goldsets.gold import Publication
from metrics.feedback import feedback
from metrics.scoring import PaperScore, Scorer
from programs.replies import no_answer

_NO_ANSWER = no_answer("There was no reply.")


class ExtractionMetric:
    """Fits MIPROv2, GEPA, COPRO and SIMBA. It has no side effects, since they may call it twice."""

    def __init__(self, scorer: Scorer, publications: Iterable[Publication]) -> None:
        self._scorer = scorer
        # Gold is looked up by id, so that the examples which proposers read need not carry it.
        self._publications = {publication.id: publication for publication in publications}

    def __call__(
        self, gold: Any, pred: Any, trace: Any = None, pred_name: Any = None, pred_trace: Any = None
    ) -> Any:
        score = self.score(gold.paper, pred)
        return dspy.Prediction(score=score.score, feedback=feedback(score))

    def score(self, paper: str, prediction: Any) -> PaperScore:
        answer = _NO_ANSWER if prediction is None else prediction.get("answer", _NO_ANSWER)
        return self._scorer(self._publications[paper], answer)
