"""`chemprompt run`."""

import io
from pathlib import Path
from typing import Any

from chemprompt.command import Command, Outcome
from chemprompt.commands.export import ExportSettings, export
from optimizers.folder import RunFolder
from optimizers.observer import Observer
from optimizers.plan import Plan, make_plan
from optimizers.records import RunResult, Spend, Trial
from optimizers.settings import SearchSettings, UserPath, setting
from reports.run_summary import run_summary, trial_line
from reports.tables import Block, markdown
from topics.errors import InputError
from topics.files import write_text

_USUAL_WIKI = Path("wikischema")


class RunSettings(SearchSettings):
    resume: UserPath | None = setting(
        None, "Take the settings of this run folder, and replay its stored replies into a new one."
    )
    export_prompt: bool = setting(False, "Export the winner to `wiki` at the end.")
    wiki: UserPath | None = setting(None, "The wikischema folder. By default `./wikischema`.")
    force: bool = setting(False, "With `export_prompt`, export whatever the verdict.")


class _Recorder(Observer):
    """Passes events on, and keeps the log and the figures up to date."""

    def __init__(self, display: Observer) -> None:
        self._display = display

    def warned(self, warning: str) -> None:
        self._display.warned(warning)

    def began(self, phase: str, calls_at_end: int) -> None:
        self._display.began(phase, calls_at_end)

    def called(self, spend: Spend) -> None:
        self._display.called(spend)

    def stopping(self) -> None:
        self._display.stopping()

    def tried(self, trial: Trial, folder: RunFolder) -> None:
        from reports.trend import draw_trend

        self._display.tried(trial, folder)
        folder.log(trial_line(trial))
        draw_trend(folder)


def run(settings: RunSettings, observer: Observer) -> Outcome[RunResult]:
    plan = make_plan(settings)
    _check_unchanged(plan, settings.resume)
    if settings.export_prompt and not settings.wiki and not _USUAL_WIKI.is_dir():
        raise InputError("--export-prompt has no folder to write to.", fix="Add wiki=<wikischema>.")
    from optimizers.experiment import Experiment

    experiment = Experiment(plan, _Recorder(observer))
    result = experiment.run()
    folder = experiment.folder
    failure = experiment.failure
    _write_reports(folder, result)
    exported: list[Block] = []
    if settings.export_prompt and not failure:
        wiki = settings.wiki or _USUAL_WIKI
        outcome = export(ExportSettings(run=folder.path, wiki=wiki, force=settings.force), observer)
        exported, failure = list(outcome.blocks), outcome.failure
        if outcome.result.written:
            result = result.model_copy(update={"exported": outcome.result.path})
            folder.write_result(result)
    return Outcome(result, [*exported, *run_summary(result)], failure)


def _write_reports(folder: RunFolder, result: RunResult) -> None:
    from reports.terminal import show
    from reports.trend import draw_trend

    blocks = [*run_summary(result), *(f"Warning: {warning}" for warning in result.warnings)]
    blocks += [f"Error: {result.error}"] if result.error else []
    screen = io.StringIO()
    show(blocks, screen)
    folder.log(screen.getvalue())
    write_text(folder.path / "summary.md", markdown(blocks) + "\n![F1 by calls](trend.png)\n")
    draw_trend(folder)


def _resumed_settings(values: dict[str, Any]) -> dict[str, Any]:
    if "resume" not in values:
        return {}
    return RunFolder(Path(values["resume"]).expanduser()).read_manifest().settings


def _check_unchanged(plan: Plan, resumed: Path | None) -> None:
    before = RunFolder(resumed).read_manifest().fingerprints if resumed else {}
    for part, now in plan.fingerprints.items():
        if part != "settings" and before.get(part, now) != now:
            raise InputError(
                f"{resumed}: the {part} has changed since that run.",
                fix="Start a new run. It reuses every stored reply that still applies.",
            )


COMMAND = Command(
    RunSettings,
    run,
    "chemprompt run topic=Demo_host_guest max_calls=140",
    "topic",
    _resumed_settings,
)
