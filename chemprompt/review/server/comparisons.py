"""What the page asks about a blind comparison. Nothing that it gets tells the two pages apart."""

from pathlib import Path
from typing import Any

from chembase.errors import InputError
from chemprompt.curation.reviews import Reviewer
from chemprompt.evaluation.blind import BlindComparison, Decision, blind_comparisons
from chemprompt.reports.tables import Block, counted
from goldsets.gold import Publication


class Comparisons:
    """The blind comparisons of a topic, by the names of their folders."""

    def __init__(self, runs: Path, topic: str) -> None:
        self._runs, self._topic = runs, topic
        self._opened: dict[str, BlindComparison] = {}

    def listed(self) -> list[dict[str, Any]]:
        """As items of the queue."""
        return [_as_item(name, comparison) for name, comparison in self._all().items()]

    def comparison(self, id: str) -> dict[str, Any]:
        """Its questions and the decisions so far. With the last of them comes the verdict."""
        comparison = self._named(id)
        questions, decisions = comparison.questions(), comparison.decisions()
        is_done = all(question.id in decisions for question in questions)
        summary = list(map(_tagged, comparison.summary(verdict_first=True))) if is_done else None
        return {"questions": questions, "decisions": decisions, "summary": summary}

    def answer(
        self, id: str, question: str, decision: Decision | None, reviewer: Reviewer, revision: int
    ) -> dict[str, Any]:
        """None takes a decision back. `revision` is that of the decision which the tab shows."""
        self._named(id).decide(question, decision, reviewer, revision)
        return self.comparison(id)

    def publication(self, id: str, paper: str) -> Publication:
        return self._named(id).publication(paper)

    def _all(self) -> dict[str, BlindComparison]:
        found = blind_comparisons(self._runs, self._topic)
        self._opened = {each.path.name: self._opened.get(each.path.name, each) for each in found}
        return self._opened

    def _named(self, id: str) -> BlindComparison:
        if comparison := self._opened.get(id) or self._all().get(id):
            return comparison
        raise InputError(f"{self._runs}: {self._topic} has no blind comparison {id}.")


def _as_item(name: str, comparison: BlindComparison) -> dict[str, Any]:
    record = comparison.record
    title = f"Two prompts, {record.model}, {record.started.astimezone():%Y-%m-%d %H:%M}"
    item = {"id": name, "kind": "blind", "title": title}
    try:
        asked = {question.id for question in comparison.questions()}
    except InputError as error:
        return item | {"reasons": [error.cause], "done": True}
    decided = len(asked & comparison.decisions().keys())
    progress = f"{decided} of {counted(len(asked), 'question')} decided"
    papers = counted(record.size, "paper")
    return item | {"reasons": [f"{progress}, on {papers}"], "done": decided == len(asked)}


def _tagged(block: Block) -> dict[str, Any]:
    if isinstance(block, str):
        return {"type": "Paragraph", "text": block}
    return {"type": type(block).__name__, **vars(block)}
