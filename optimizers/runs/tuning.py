"""A topic as a DSPy task, for optimizers that run outside a run."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from functools import cache
from typing import Any

import dspy

from chembase.errors import CheckFailed, InputError, RepliesPending
from chembase.files import fingerprint
from chemwiki.lint import lint_errors
from goldsets.papers import Paper
from optimizers.dspy_bridge import connected, labelled, page_of, proposal_adapter
from optimizers.evaluation.evaluator import Evaluator
from optimizers.evaluation.paper_checks import reading_warnings
from optimizers.history import History
from optimizers.runs.plan import Plan
from optimizers.runs.search_runner import in_the_baselines_order, search_inputs
from optimizers.search import Search
from optimizers.settings import DEFAULT_SEARCH_CALLS
from programs.extractor import Extractor, following_context
from programs.foreign_lm import on_foreign_lm
from programs.gateway.budget import BudgetSpent
from programs.gateway.calls import Halt, cause_of
from programs.page import Page

_LOG = logging.getLogger("chemprompt")


class Task:
    """What a DSPy optimizer needs to tune a topic's prompt. It holds no test paper."""

    def __init__(self, search: Search) -> None:
        self._search = search
        self.program = search.program(search.start)
        """Sends its page and a paper as the wiki does. Its input is the paper's id."""
        self.signature = self.program.adapter.signature
        self.metric = search.metric
        self.trainset = labelled(search, search.train)
        self.valset = labelled(search, search.validation)
        self.lm, self.proposer_lm = search.lm, search.proposer.lm
        """Those of `model=` and `proposer_model=`."""

    def page(self, program: Any) -> str:
        """The wiki's prompt page for a tuned program. Raises `CheckFailed` for a faulty one."""
        page = page_of(self._search, program)
        self._check_demos(program)
        if type(program) not in (Extractor, dspy.Predict):
            _LOG.warning(
                f"The page holds one predictor's instructions and demos. The wiki runs nothing "
                f"else of {type(program).__name__}, so that module's score is not the page's."
            )
        if not self._search.is_sound(page):
            errors = map(str, lint_errors(page.render(), page.profile))
            raise CheckFailed("\n  ".join(["The page would spoil the wiki's values:", *errors]))
        return page.render()

    def _check_demos(self, program: Any) -> None:
        known = {example.paper for example in (*self.trainset, *self.valset)}
        own = (p for p in program.predictors() if "experiments" in p.signature.output_fields)
        papers = [demo["paper"] for demo in next(own).demos if "excerpt" not in demo]
        if unknown := [paper for paper in papers if paper not in known]:
            raise InputError(
                f"A demo's `paper` is {unknown[0]!r:.60}, which is no id of the task's papers.",
                fix='Write your own as `dspy.Example(paper="a name", excerpt="its text", '
                "experiments=[...])`.",
            )
        if lost := [paper for paper in papers if paper not in self._search.examples]:
            _LOG.warning(f"The page leaves out demos that have no excerpt: {', '.join(lost)}.")


class _TaskHistory(History):
    has_ended = False

    def keep_page(self, page: Page) -> None:
        if self.has_ended:
            raise InputError("The task is closed.", fix="Call its program inside the `with` block.")


@contextmanager
def open_task(plan: Plan) -> Iterator[Task]:
    """A spent budget, a provider's failure or a wait for replies is raised as the block is left."""
    settings, history = plan.settings, _TaskHistory(plan.start)
    papers = [*plan.splits.train, *plan.splits.validation]
    account = fingerprint(["task", plan.fingerprints])
    calls = settings.max_calls or DEFAULT_SEARCH_CALLS
    try:
        with Evaluator(settings, plan.gold, account, plan.metric) as opened:
            evaluator = in_the_baselines_order(plan, opened)
            evaluator.models.budget.max_calls = calls
            inputs = search_inputs(plan, evaluator, searches=True, proposes=True)
            search = Search(inputs, evaluator, history)
            of_papers = reading_warnings(evaluator, papers)
            for warning in (*plan.gold.warnings, *evaluator.models.warnings, *of_papers):
                _LOG.warning(warning)
            files = evaluator.environment(papers, structured=False).papers
            with (
                dspy.context(adapter=_task_adapter(search, files)),
                connected(search, search.lm),
                following_context(search.lm),
                on_foreign_lm(cache(_warn_of_foreign_lm)),  # Once for each.
            ):
                yield Task(search)
    except (Halt, BudgetSpent, RepliesPending) as stop:
        cause = cause_of(stop)
        if isinstance(cause, BudgetSpent):
            limit = f"max_calls={calls}" if str(cause) == "max_calls" else str(cause)
            cause = InputError(
                f"{limit} is spent, and the optimizer was not done.",
                fix="Raise it. Replies that were already bought are not paid for again.",
            )
        elif isinstance(cause, RepliesPending):
            cause = RepliesPending(cause.cause, fix=cause.fix, requests=cause.requests)
        raise cause from None
    finally:
        history.has_ended = True


def _warn_of_foreign_lm(cause: str) -> None:
    _LOG.warning(f"{cause} Those to task.lm and task.proposer_lm do.")


def _task_adapter(search: Search, files: Mapping[str, Sequence[Paper]]) -> Any:
    """DSPy's current adapter, which here puts a paper's text behind its id for stock predictors.

    Unless the user chose that adapter, proposals are asked for and read as in a run.
    """
    chosen, proposals = dspy.settings.adapter, proposal_adapter(search)
    usual = chosen or dspy.XMLAdapter()

    class TaskAdapter(type(usual)):  # type: ignore[misc]
        def __call__(
            self, lm: Any, lm_kwargs: Any, signature: Any, demos: Any, inputs: dict[str, Any]
        ) -> Any:
            if isinstance(name := inputs.get("paper"), str) and name in files:
                inputs = inputs | {"paper": "\n\n".join([name, *(f.text for f in files[name])])}
            elif not chosen and lm.model == search.lm.model:
                return proposals(lm, lm_kwargs, signature, demos, inputs)
            return super().__call__(lm, lm_kwargs, signature, demos, inputs)

    adapter = copy(usual)
    adapter.__class__ = TaskAdapter
    return adapter
