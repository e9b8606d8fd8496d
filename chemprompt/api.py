"""The commands as functions. Each takes its command's keys, and returns what `--json` prints."""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from chemprompt.curation.topic_view import TopicView
    from chemprompt.evaluation.comparing import PromptComparison
    from chemprompt.evaluation.evaluating import Evaluation
    from chemprompt.evaluation.previewing import Preview
    from chemprompt.extraction.paper_text import PaperText
    from chemprompt.extraction.records import Extracted
    from chemprompt.release.exporting import Export
    from chemprompt.release.linting import LintReport
    from chemprompt.release.monitoring import Monitoring
    from chemprompt.release.publishing import Publication
    from chemprompt.reports.outcome import Outcome
    from chemprompt.runs.reporting import WrittenReport
    from chemprompt.suites.workflow import SuiteResult
    from metrics.scoring.report import ScoreReport
    from optimizers.records import Forecast, RunResult

StrPath = str | PathLike[str]


def run(topic: str | None = None, **settings: Any) -> RunResult:
    """Search for a better prompt and test it. Ctrl+C is raised once the best so far is saved."""
    result: RunResult = _call("run", topic=topic, **settings)
    return result


def plan(topic: str | None = None, **settings: Any) -> Forecast:
    """What `run` would spend with these settings, and the smallest gain that it could show."""
    result: Forecast = _call("run", topic=topic, **settings | {"plan": True})
    return result


def evaluate(topic: str | None = None, **settings: Any) -> Evaluation:
    """Score one prompt with a model."""
    result: Evaluation = _call("evaluate", topic=topic, **settings)
    return result


def score(
    topic: str | None = None, extracted: StrPath | None = None, **settings: Any
) -> ScoreReport:
    """Score saved extractions, or the test of a stored `run`, without a model."""
    result: ScoreReport = _call("score", topic=topic, extracted=extracted, **settings)
    return result


def compare(topic: str | None = None, **settings: Any) -> PromptComparison:
    """Hold the prompt, run or folder of extractions `b` against `a`."""
    result: PromptComparison = _call("compare", topic=topic, **settings)
    return result


def export(run: StrPath, wiki: StrPath, **settings: Any) -> Export:
    """Write a run's winner into a wikischema folder. Raises `CheckFailed` unless it is better."""
    result: Export = _call("export", run=run, wiki=wiki, **settings)
    return result


def lint(topic: str, **settings: Any) -> LintReport:
    """Hold a prompt page against the wiki's schema. The findings are returned, errors too."""
    result: LintReport = _outcome("lint", topic=topic, **settings).result
    return result


def preview(topic: str, reply: StrPath, **settings: Any) -> Preview:
    """What the wiki would make of the reply in a file, and why each lost cell is lost."""
    result: Preview = _call("preview", topic=topic, reply=reply, **settings)
    return result


def publish(run: StrPath | None = None, **settings: Any) -> Publication:
    """Show what a run's winner would change in the live wiki, and with `write=True` change it."""
    result: Publication = _call("publish", run=run, **settings)
    return result


def monitor(topic: str, **settings: Any) -> Monitoring:
    """Score the wiki's imports against its curators' corrections, without a model."""
    result: Monitoring = _call("monitor", topic=topic, **settings)
    return result


def extract(papers: StrPath, **settings: Any) -> Extracted:
    """Run a page or a run's winner over new papers."""
    result: Extracted = _call("extract", papers=papers, **settings)
    return result


def ablate(suite: StrPath | None = None, **settings: Any) -> SuiteResult:
    """Run a shipped suite, or one from a file."""
    result: SuiteResult = _call("ablate", suite=suite and str(suite), **settings)
    return result


def report(run: StrPath | None = None, **settings: Any) -> WrittenReport:
    """Draw the figures and write the reports of stored runs or a suite."""
    result: WrittenReport = _call("report", run=run, **settings)
    return result


def topic(topic: str, **settings: Any) -> TopicView:
    """The resolved profile, where each part of it came from, and the generated seed page."""
    result: TopicView = _call("topic", topic=topic, **settings)
    return result


def text(file: StrPath, **settings: Any) -> PaperText:
    """A paper as a model would read it."""
    result: PaperText = _call("text", file=file, **settings)
    return result


def _call(name: str, **values: Any) -> Any:
    outcome = _outcome(name, **values)
    if outcome.failure:
        raise outcome.failure
    return outcome.result


def _outcome(name: str, **values: Any) -> Outcome[Any]:
    from chemprompt.cli.arguments import read_settings
    from chemprompt.cli.commands import load_command
    from chemprompt.cli.waiting import execute
    from optimizers.runs.observer import Observer

    command = load_command(name)
    given = {key: value for key, value in values.items() if value is not None}
    return execute(command, read_settings(given, command), Observer())
