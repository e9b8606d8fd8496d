"""What DSPy's own optimizers need in order to run inside a search."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

import dspy
from dspy.utils.callback import BaseCallback

from chembase.errors import InputError
from goldsets.gold import Publication
from optimizers.search import Search
from programs.extractor import Extractor
from programs.gateway.budget import BudgetSpent
from programs.gateway.calls import Halt
from programs.gateway.deferred import one_wave
from programs.page import Page
from programs.proposer import ProposerAdapter
from programs.signature import ReplySchema, build_schema
from topics.cells import as_reply


def devset(publications: Sequence[Publication]) -> list[Any]:
    return [dspy.Example(paper=publication.id).with_inputs("paper") for publication in publications]


def trainset(search: Search, limit: int, schema: ReplySchema | None = None) -> list[Any]:
    """Proposers read these, so each holds a short excerpt with its rows, and never the paper."""
    examples = list(search.examples.values())
    if not examples:
        return devset(search.train[:limit])
    chosen = search.random.sample(examples, min(limit, len(examples)))
    schema = schema or build_schema(search.start.profile)
    return [schema.demo(example).with_inputs("paper") for example in chosen]


def labelled(search: Search, publications: Sequence[Publication]) -> list[Any]:
    """Each paper's id with its gold, as a model should write it."""
    profile = search.start.profile
    schema, columns, examples = build_schema(profile), profile.by_name, []
    for paper in publications:
        rows = [
            {name: as_reply(text, columns[name]) for name, text in row.items() if name in columns}
            for row in paper.rows
        ]
        outputs = schema.outputs(rows, paper.prose if isinstance(paper.prose, dict) else None)
        examples.append(dspy.Example(paper=paper.id, **outputs).with_inputs("paper"))
    return examples


def page_of(search: Search, program: Any) -> Page:
    """The page of a tuned program: that of its one predictor with `experiments`."""
    if isinstance(program, Extractor):
        return program.page
    predictors = program.predictors() if isinstance(program, dspy.Module) else []
    own = [each for each in predictors if "experiments" in each.signature.output_fields]
    if len(own) != 1:
        raise InputError(
            f"A page is made from one predictor with the task's signature, and this "
            f"{type(program).__name__} has {len(own)}.",
            fix="Give the program that the optimizer's `compile` returns.",
        )
    for _, module in program.named_sub_modules():
        if isinstance(module, Extractor):
            return module.page
    extractor = search.program(search.start)
    extractor.extract = own[0]
    return extractor.page


def proposal_adapter(search: Search) -> ProposerAdapter:
    return _ProposalsInOneWave(search.proposer.on_unreadable)


@contextmanager
def watched(search: Search, *, proposes: bool = True, lm: Any = None) -> Iterator[None]:
    """Records each evaluation as it ends, since an optimizer that is stopped returns nothing."""
    adapter = proposal_adapter(search) if proposes else None
    with (
        search.logging(),
        dspy.context(adapter=adapter),
        connected(search, lm or search.lm, _Recorder(search)),
    ):
        yield


@contextmanager
def connected(search: Search, lm: Any, *callbacks: BaseCallback) -> Iterator[None]:
    """Makes `lm` DSPy's default, and has DSPy ask for replies that come later in whole waves."""
    deferred = search.options.deferred
    callbacks += (_EvaluationInOneWave(),) if deferred else ()
    with (
        dspy.context(
            lm=lm,
            callbacks=[*dspy.settings.callbacks, *callbacks],
            num_threads=search.options.concurrency,
        ),
        _parallel_in_waves() if deferred else nullcontext(),
    ):
        yield


@contextmanager
def _parallel_in_waves() -> Iterator[None]:
    """SIMBA's `dspy.Parallel` would stop at the first pending reply, and calls no callback."""
    usual = dspy.Parallel

    class InOneWave(usual):  # type: ignore[valid-type,misc]
        def forward(self, exec_pairs: list[Any], num_threads: int | None = None) -> Any:
            with one_wave() as attempt:
                for pair in exec_pairs:
                    attempt(usual.forward, self, [pair], 1)
            return usual.forward(self, exec_pairs, num_threads)

    dspy.Parallel = InOneWave
    try:
        yield
    finally:
        dspy.Parallel = usual


class _ProposalsInOneWave(ProposerAdapter):
    """COPRO wants `n` proposals, and DSPy would stop at the first that is pending."""

    def __call__(self, lm: Any, lm_kwargs: dict[str, Any], *arguments: Any, **named: Any) -> Any:
        ask, one = super().__call__, {key: v for key, v in lm_kwargs.items() if key != "n"}
        with one_wave() as attempt:
            drawn = [
                attempt(ask, lm, dict(one), *arguments, **named)
                for _ in range(lm_kwargs.get("n") or 1)
            ]
        return [proposal for proposals in drawn for proposal in proposals]


class _EvaluationInOneWave(BaseCallback):
    """`dspy.Evaluate` would stop at the first reply that is pending."""

    def on_evaluate_start(self, call_id: str, instance: Any, inputs: dict[str, Any]) -> None:
        if isinstance(program := inputs["program"], Extractor):
            papers = {example.paper for example in inputs.get("devset") or instance.devset}
            with one_wave() as attempt:
                for paper in sorted(papers):
                    attempt(program.deepcopy(), paper=paper)


class _Recorder(BaseCallback):
    """Enters each evaluation on the panel as a trial."""

    def __init__(self, search: Search) -> None:
        self._search = search
        self._pages: dict[str, Page] = {}

    def on_evaluate_start(self, call_id: str, instance: Any, inputs: dict[str, Any]) -> None:
        if not isinstance(inputs["program"], Extractor):
            return
        page, search = inputs["program"].page, self._search
        self._pages[call_id] = page
        papers = {example.paper for example in inputs.get("devset") or instance.devset}
        # Half a panel ranks nothing, and which half was paid for would depend on the threads.
        is_new = page.id not in search.tried and search.admits(page)
        if is_new and len(papers) > search.calls_left:
            raise Halt(BudgetSpent("max_calls"))

    def on_evaluate_end(self, call_id: str, outputs: Any, exception: Any = None) -> None:
        page, search = self._pages.pop(call_id, None), self._search
        papers = [gold.paper for gold, _, _ in outputs.results] if outputs is not None else []
        if page and papers and set(papers) <= {publication.id for publication in search.panel}:
            # The replies are known by now, so this asks the model nothing.
            scores = search.measure(page, [p for p in search.panel if p.id in papers])
            search.record(page, scores, search.changes(page))
