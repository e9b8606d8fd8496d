"""What DSPy's own optimizers need in order to run inside a search."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

import dspy
from dspy.utils.callback import BaseCallback

from goldsets.gold import Publication
from optimizers.search import Search
from programs.page import Page
from programs.proposer import ProposerAdapter


def devset(publications: Sequence[Publication]) -> list[Any]:
    return [dspy.Example(paper=publication.id).with_inputs("paper") for publication in publications]


def trainset(search: Search, limit: int) -> list[Any]:
    """Proposers read these, so each holds a short excerpt with its rows, and never the paper."""
    examples = list(search.examples.values())
    if not examples:
        return devset(search.brief.train[:limit])
    chosen = search.random.sample(examples, min(limit, len(examples)))
    return [search.bench.demo(example).with_inputs("paper") for example in chosen]


@contextmanager
def watched(search: Search) -> Iterator[None]:
    """Records each evaluation as it ends, since an optimizer that is stopped returns nothing."""
    with (
        search.log_file.open("a", encoding="utf-8", buffering=1) as log,
        redirect_stdout(log),
        redirect_stderr(log),
        dspy.context(adapter=ProposerAdapter(), callbacks=[_Recorder(search)]),
    ):
        yield


class _Recorder(BaseCallback):
    def __init__(self, search: Search) -> None:
        self._search = search
        self._pages: dict[str, Page] = {}

    def on_evaluate_start(self, call_id: str, instance: Any, inputs: dict[str, Any]) -> None:
        self._pages[call_id] = inputs["program"].page

    def on_evaluate_end(self, call_id: str, outputs: Any, exception: Any = None) -> None:
        page, search = self._pages.pop(call_id), self._search
        if outputs is not None:
            scores = [search.metric.score(gold.paper, found) for gold, found, _ in outputs.results]
            search.record(page, scores, _changes(page, search.brief.seed))


def _changes(page: Page, seed: Page) -> str:
    changes = ["new instructions"] if page.instructions != seed.instructions else []
    if page.examples != seed.examples:
        changes.append(f"{len(page.examples)} example{'s' * (len(page.examples) != 1)}")
    return " and ".join(changes) or "the seed"
