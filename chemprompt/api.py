"""The commands as functions. Each takes its command's keys, and returns what `--json` prints."""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, overload

from chemprompt.calling import call_command

if TYPE_CHECKING:
    from chemprompt.curation.doctor.workflow import Health
    from chemprompt.curation.status import GoldStatus
    from chemprompt.curation.topic_view import TopicView
    from chemprompt.evaluation.blind import BlindResult
    from chemprompt.evaluation.comparing import PromptComparison
    from chemprompt.evaluation.evaluating import Evaluation
    from chemprompt.evaluation.models.records import ModelComparison, ModelsPlan
    from chemprompt.evaluation.previewing import Preview
    from chemprompt.extraction.paper_text import PaperText
    from chemprompt.extraction.records import Extracted
    from chemprompt.release.exporting import Export
    from chemprompt.release.linting import LintReport
    from chemprompt.release.monitoring import Monitoring
    from chemprompt.release.pages import PublishedPages
    from chemprompt.release.publishing import PublishedPrompt
    from chemprompt.runs.reporting import WrittenReport
    from chemprompt.suites.workflow import SuiteResult
    from metrics.grounding.context import ContextReport
    from metrics.scoring.report import ScoreReport
    from optimizers.records import Forecast, RunResult

StrPath = str | PathLike[str]


def run(topic: str | None = None, **settings: Any) -> RunResult:
    """Search for a better prompt and test it. Ctrl+C is raised once the best so far is saved.

    >>> result = chemprompt.run("Demo_host_guest", max_calls=140)
    >>> verdict, gain = result.verdict, result.test.difference
    """
    result: RunResult = call_command("run", settings | {"topic": topic})
    return result


def plan(topic: str | None = None, **settings: Any) -> Forecast:
    """What `run` would spend with these settings, and the smallest gain that it could show.

    >>> chemprompt.plan("Demo_host_guest", max_calls=140).calls <= 140
    True
    """
    result: Forecast = call_command("run", settings | {"topic": topic, "plan": True})
    return result


def evaluate(topic: str | None = None, **settings: Any) -> Evaluation:
    """Score one prompt with a model.

    >>> scores = chemprompt.evaluate("Demo_host_guest", split="train")
    >>> misses = scores.to_pandas("publications.misses")
    """
    result: Evaluation = call_command("evaluate", settings | {"topic": topic})
    return result


def score(
    topic: str | None = None, extracted: StrPath | None = None, **settings: Any
) -> ScoreReport:
    """Score saved extractions, or the test of a stored `run`, without a model.

    >>> f1 = chemprompt.score("My_topic", extracted="saved").f1
    """
    result: ScoreReport = call_command("score", settings | {"topic": topic, "extracted": extracted})
    return result


@overload
def compare(
    topic: str | None = None, *, model: list[str], plan: Literal[True], **settings: Any
) -> ModelsPlan: ...
@overload
def compare(topic: str | None = None, *, plan: Literal[True], **settings: Any) -> Forecast: ...
@overload
def compare(topic: str | None = None, *, model: list[str], **settings: Any) -> ModelComparison: ...
@overload
def compare(topic: str | None = None, *, blind: int, **settings: Any) -> BlindResult: ...
@overload
def compare(topic: str | None = None, **settings: Any) -> PromptComparison: ...
def compare(topic: str | None = None, **settings: Any) -> Any:
    """Hold the prompt, run or folder of extractions `b` against `a`, or models against the first.

    With `blind=`, two pages are compared on papers without gold, by a curator's decisions.

    >>> verdict = chemprompt.compare("My_topic", a="old.wiki", b="new.wiki").verdict
    >>> models = ["openai/gpt-6.1-sol", "openai/gpt-6-luna"]
    >>> table = chemprompt.compare("My_topic", model=models).to_pandas()
    """
    return call_command("compare", settings | {"topic": topic})


def export(run: StrPath | None = None, wiki: StrPath | None = None, **settings: Any) -> Export:
    """Write a run's winner or a `prompt_file` into a wikischema folder.

    Raises `CheckFailed` unless the page was shown to be better, or is a pure mend.

    >>> diff = chemprompt.export("runs/My_topic/<run>", wiki="wikischema").diff
    """
    result: Export = call_command("export", settings | {"run": run, "wiki": wiki})
    return result


def lint(topic: str, **settings: Any) -> LintReport:
    """Hold a prompt page against the wiki's schema. The findings are returned, errors too.

    >>> chemprompt.lint("Demo_host_guest").findings
    []
    """
    result: LintReport = call_command("lint", settings | {"topic": topic}, may_say_no=True)
    return result


def preview(topic: str, reply: StrPath, **settings: Any) -> Preview:
    """What the wiki would make of the reply in a file, and why each lost cell is lost.

    >>> stored = chemprompt.preview("My_topic", "reply.txt", wiki="wikischema").to_pandas()
    """
    result: Preview = call_command("preview", settings | {"topic": topic, "reply": reply})
    return result


@overload
def publish(*, pages: StrPath, **settings: Any) -> PublishedPages: ...
@overload
def publish(run: StrPath | None = None, **settings: Any) -> PublishedPrompt: ...
def publish(run: StrPath | None = None, **settings: Any) -> PublishedPrompt | PublishedPages:
    """Preview a prompt or extracted `pages` on the live wiki, and with `write=True` save them.

    >>> shown = chemprompt.publish("runs/My_topic/<run>", wiki="https://wiki.example.org/api.php")
    """
    result: PublishedPrompt | PublishedPages = call_command("publish", settings | {"run": run})
    return result


def monitor(topic: str, **settings: Any) -> Monitoring:
    """Score the wiki's imports against its curators' corrections, without a model.

    >>> live_f1 = chemprompt.monitor("My_topic", wiki="https://wiki.example.org/api.php").f1
    """
    result: Monitoring = call_command("monitor", settings | {"topic": topic})
    return result


def extract(papers: StrPath, **settings: Any) -> Extracted:
    """Run a page or a run's winner over new papers.

    >>> experiments = chemprompt.extract("new_papers", run="runs/My_topic/<run>").to_pandas()
    """
    result: Extracted = call_command("extract", settings | {"papers": papers})
    return result


def ablate(suite: StrPath | None = None, **settings: Any) -> SuiteResult:
    """Run a shipped suite, or one from a file.

    >>> suite = chemprompt.ablate(optimizer="baseline,reflect", topic="My_topic", dry_run=True)
    >>> list(suite.to_pandas("plan")["name"])
    ['baseline', 'reflect']
    """
    result: SuiteResult = call_command("ablate", settings | {"suite": suite and str(suite)})
    return result


def report(run: StrPath | None = None, **settings: Any) -> WrittenReport:
    """Draw the figures and write the reports of stored runs or a suite.

    >>> pages = chemprompt.report("runs/My_topic/<run>").html
    """
    result: WrittenReport = call_command("report", settings | {"run": run})
    return result


def topic(topic: str, **settings: Any) -> TopicView:
    """The resolved profile, where each part of it came from, and the generated seed page.

    >>> columns = chemprompt.topic("Host_Guest_interaction").to_pandas()
    >>> "ka" in set(columns["name"])
    True
    """
    result: TopicView = call_command("topic", settings | {"topic": topic})
    return result


def text(file: StrPath, **settings: Any) -> PaperText:
    """A paper as a model would read it.

    >>> first_page = chemprompt.text("paper.pdf").pages[0]
    """
    result: PaperText = call_command("text", settings | {"file": file})
    return result


def context(topic: str, **settings: Any) -> ContextReport:
    """How much of the gold a selection of passages keeps, without a model.

    >>> chemprompt.context("Demo_host_guest", context_share=1, limit=3).recall
    1.0
    """
    result: ContextReport = call_command("context", settings | {"topic": topic})
    return result


def status(topic: str, **settings: Any) -> GoldStatus:
    """The state of a gold set: papers, rows, fill, splits, drafts and the best run.

    >>> papers = chemprompt.status("Demo_host_guest").to_pandas()
    >>> sorted(set(papers["split"]))
    ['test', 'train', 'validation']
    """
    result: GoldStatus = call_command("status", settings | {"topic": topic})
    return result


def doctor(topic: str | None = None, **settings: Any) -> Health:
    """Check keys, model, papers, profile, wiki and reviews. Errors are returned, not raised.

    >>> ready = chemprompt.doctor("My_topic", model="openai/gpt-6.1-sol").ok
    """
    result: Health = call_command("doctor", settings | {"topic": topic}, may_say_no=True)
    return result
