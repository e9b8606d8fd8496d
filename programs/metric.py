"""The scorer as a DSPy metric."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

import dspy
from pydantic import BaseModel

from chembase.errors import InputError
from chemwiki.importing.reply import Extraction
from goldsets.gold import Publication
from metrics.grounding.indexes import PaperIndexes
from metrics.grounding.sources import RowLocation, locate_rows
from metrics.scoring.feedback import feedback
from metrics.scoring.scorer import Answer, PaperScore, Scorer
from programs.replies import no_answer
from programs.signature import as_mapping, build_schema, untyped

_NO_ANSWER = no_answer("There was no reply.")
_REFUSED = "The provider refuses this paper whatever the prompt says. Learn nothing from it."
_MISSED = "The paper says"
_SPURIOUS = "The reply, unlike the gold, took"
_MOST_QUOTES = 6
_QUOTED_CHARS = 1500
_LONGEST_QUOTE = 700
"""A longer passage is passed over, and never cut."""
_PASSING_SCORE = 0.8


class _Judgement(dspy.Prediction):
    """A `score` with its `feedback`. DSPy's bootstrapping keeps a demo if this is true."""

    def __bool__(self) -> bool:
        return bool(self.score >= _PASSING_SCORE)


class ExtractionMetric:
    """A DSPy metric: scores any prediction with the signature's fields, and says what is wrong.

    Its result is true from a score of 0.8.
    It has no side effects, since an optimizer may call it twice.
    """

    def __init__(
        self,
        scorer: Scorer,
        publications: Iterable[Publication],
        indexes: PaperIndexes | None = None,
        refused: Container[str] = (),
    ) -> None:
        """`refused` has the ids of the papers that the provider will not read."""
        self._refused = refused
        self._scorer, self._schema = scorer, build_schema(scorer.rules.profile)
        # Gold is looked up by id, so that the examples which proposers read need not carry it.
        self._publications = {publication.id: publication for publication in publications}
        self._indexes = indexes or PaperIndexes(scorer.rules.lexicon)

    def __deepcopy__(self, memo: object) -> "ExtractionMetric":
        return self

    def __call__(
        self, gold: Any, pred: Any, trace: Any = None, pred_name: Any = None, pred_trace: Any = None
    ) -> Any:
        if gold.paper in self._refused:
            return _Judgement(score=0.0, feedback=_REFUSED)
        score = self.score(gold.paper, pred)
        return _Judgement(score=score.score, feedback=self.feedback(score))

    def score(self, paper: str, prediction: Any) -> PaperScore:
        """None stands for a call that failed, as SIMBA has it."""
        if paper not in self._publications:
            raise InputError(f"The metric has no gold for the paper {paper!r:.60}.")
        answer = _NO_ANSWER if prediction is None else self._answer(prediction)
        return self._scorer(self._publications[paper], answer)

    def _answer(self, prediction: Any) -> Answer:
        """The fields decide. Our modules' `answer` adds the reply's faults, unless they changed."""
        rows, schema = _field(prediction, "experiments"), self._schema
        sections = _field(prediction, "sections") or {}
        if not isinstance(rows, list | tuple) or not all(
            isinstance(each, Mapping | BaseModel) for each in (*rows, sections)
        ):
            raise InputError(
                "The prediction has not the signature's fields, so it cannot be scored.",
                fix="`experiments` is a list of row models, or of dicts by column name. Where the "
                "topic has prose, `sections` is its model, or a dict by heading.",
            )
        outputs, answer = schema.outputs(rows, sections), _field(prediction, "answer")
        if not isinstance(answer, Answer):
            answer = _NO_ANSWER
        elif outputs == schema.outputs(answer.extraction.rows, answer.extraction.sections):
            return answer
        known = {*schema.row.model_fields, *self._scorer.rules.profile.by_name}
        unknown = dict.fromkeys(n for row in rows for n in as_mapping(row) if n not in known)
        prose = dict(as_mapping(outputs.get("sections", {})))
        extraction = Extraction(
            untyped(outputs["experiments"]),
            prose,
            problems=tuple(f"The topic has no column {name}." for name in unknown),
            prose="\n".join(prose.values()),
        )
        return replace(answer, extraction=extraction, reviews=None)

    def feedback(self, score: PaperScore) -> str:
        """The errors, and a few whole passages behind what was missed and what is spurious."""
        lines, room = [feedback(score)], _QUOTED_CHARS
        for quote in self._quotes(score):
            if len(quote) <= min(room, _LONGEST_QUOTE) and len(lines) <= _MOST_QUOTES:
                lines.append(quote)
                room -= len(quote)
        return "\n".join(lines)

    def _quotes(self, score: PaperScore) -> Iterator[str]:
        """Each passage once: by turns one behind the gold, and one behind the reply."""
        if not any(cell.verdict.error for cell in score.cells):
            return
        index = self._indexes.of_paper(score.publication)
        rules, answer = self._scorer.rules, score.answer
        gold = locate_rows(score.publication.rows, "saved", index, rules)
        extracted = locate_rows(answer.extraction.rows, answer.origin, index, rules)
        missed: list[int] = []
        spurious: list[int] = []
        for row in score.rows:
            wrong = [cell for cell in row.cells if cell.verdict.error]
            if row.gold_row is not None:
                columns = [cell.column for cell in wrong if cell.verdict.outcome != "spurious"]
                missed += _behind(gold[row.gold_row], columns, whole=row.extracted_row is None)
            if row.extracted_row is not None:
                columns = [cell.column for cell in wrong if cell.verdict.outcome != "missing"]
                spurious += _behind(
                    extracted[row.extracted_row], columns, whole=row.gold_row is None
                )
        seen = set[int]()
        for pair in zip_longest(dict.fromkeys(missed), dict.fromkeys(spurious)):
            for lead, place in zip((_MISSED, _SPURIOUS), pair, strict=True):
                if place is not None and place not in seen:
                    seen.add(place)
                    yield f"{lead}: {index.quote(place)}"


def _field(prediction: Any, name: str) -> Any:
    if isinstance(prediction, Mapping):
        return prediction.get(name)
    return getattr(prediction, name, None)


def _behind(location: RowLocation, columns: Sequence[str], *, whole: bool) -> list[int]:
    """The passages of a row's wrong cells, or the row's own if it has no partner."""
    places = [location.passage] if whole and columns else map(location.cells.get, columns)
    return [place for place in places if place is not None]
