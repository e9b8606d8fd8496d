"""Plans or does a run, and delivers its winner to the wiki."""

from pathlib import Path

from chembase.errors import ChempromptError, InputError
from chembase.shell import command
from chemprompt.curation.fetching import FetchKeys, fetch_before_run
from chemprompt.release.exporting import ExportSettings, check_wiki_folder, export
from chemprompt.release.publishing import PublishSettings, open_wiki, publish
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.summaries.forecast import forecast_lines
from chemprompt.reports.summaries.run import run_summary
from chemprompt.reports.tables import Block, Heading
from chemprompt.reports.trackers.tracking import TrackerSettings, track_run, warn_of_tracker
from chemprompt.runs.resuming import inherited_account, with_the_seed_of
from chemwiki.prompt_page import prompt_title
from optimizers.evaluation.setup import load_gold
from optimizers.records import Forecast, RunResult
from optimizers.runs.alternatives import require_a_verdict
from optimizers.runs.folder import RunFolder
from optimizers.runs.forecast import forecast, is_free, may_cost_money
from optimizers.runs.observer import Observer, Observers
from optimizers.runs.plan import Plan, make_plan
from optimizers.settings import CodeSettings, SearchSettings, UserPath, setting
from programs.gateway.options import is_embedded

_USUAL_WIKI = Path("wikischema")


class RunSettings(TrackerSettings, FetchKeys, CodeSettings, SearchSettings):
    """The keys of `run`."""

    resume: UserPath | None = setting(
        None, "Take the settings of this run folder, and replay its stored replies into a new one."
    )
    plan: bool = setting(False, "Print calls, tokens, cost, time and power, and spend nothing.")
    fetch_pdfs: bool = setting(False, "First download the missing papers that are open access.")
    export_prompt: bool = setting(False, "Export the winner to `wiki` at the end.")
    write: bool = setting(False, "Publish the winner on the live wiki whose URL is `wiki`.")
    dry_run: bool = setting(False, "Search, but neither publish nor export. It does spend.")
    force: bool = setting(
        False,
        "Run with a test too small for a verdict, and export or publish whatever the verdict.",
    )


class _WayBack(Observer):
    """A killed run has no last screen, so the way to resume it is told first."""

    def __init__(self, listener: Observer) -> None:
        self._listener = listener

    def opened(self, folder: RunFolder) -> None:
        resume = command("run", resume=folder.path)
        self._listener.noted(f"If this run is stopped, go on with: {resume}")


def run(settings: RunSettings, observer: Observer) -> Outcome[RunResult | Forecast]:
    settings = _ready_to_deliver(settings, observer)
    # An export creates a folder that does not exist yet, and nothing can be derived from that.
    is_new = settings.export_prompt and not _wiki_folder(settings).exists()
    reading = settings.model_copy(update={"wiki": None}) if is_new else settings
    if settings.fetch_pdfs:
        fetch_before_run(load_gold(reading), settings.email, settings.unpaywall, observer)
    plan = make_plan(reading)
    account = None
    if settings.resume:
        plan = with_the_seed_of(RunFolder(settings.resume), plan)
        account = inherited_account(plan, settings.resume)
    if settings.plan:
        return planned(plan, observer)
    if not (
        settings.force or settings.resume or settings.optimizer == "baseline" or is_free(settings)
    ):
        require_a_verdict(plan)
    if settings.write:
        open_wiki(settings.wiki).require_right_to_edit(prompt_title(plan.gold.profile.topic))
    warn_of_tracker(settings, observer)
    if may_cost_money(settings):
        for line in forecast_lines(_with_headroom(plan)):
            observer.noted(line)
    observer.preparing()
    from chemprompt.reports.recorder import Recorder
    from optimizers.runs.experiment import Experiment

    recorder = Recorder()
    experiment = Experiment(plan, Observers(observer, recorder, _WayBack(observer)), account)
    result = experiment.run()
    folder, failure = experiment.folder, experiment.failure
    recorder.finish(folder, result)
    delivered: list[Block] = []
    if (settings.export_prompt or settings.write) and not failure:
        target, delivered, failure = _deliver(settings, folder, observer)
        if target:
            result = result.model_copy(update={"exported": target})
            folder.write_result(result)
    if result.status in ("finished", "failed"):
        track_run(folder.path, settings, observer)
    summary = run_summary(result, recorder.evidence, wiki=settings.wiki)
    return Outcome(result, [*delivered, *summary], failure)


def _ready_to_deliver(settings: RunSettings, observer: Observer) -> RunSettings:
    """Checks where the winner is to go before anything is spent."""
    if settings.dry_run and not settings.plan:
        observer.noted(
            "--dry-run searches and pays for its calls, and only writes nothing to the wiki. "
            "plan=true is the one that spends nothing."
        )
        return settings.model_copy(update={"write": False, "export_prompt": False})
    if settings.export_prompt and not settings.wiki and not _USUAL_WIKI.is_dir():
        raise InputError("--export-prompt has no folder to write to.", fix="Add wiki=<wikischema>.")
    if settings.export_prompt:
        check_wiki_folder(_wiki_folder(settings))
    return settings


def _wiki_folder(settings: RunSettings) -> Path:
    return Path(settings.wiki).expanduser() if settings.wiki else _USUAL_WIKI


def _deliver(
    settings: RunSettings, folder: RunFolder, observer: Observer
) -> tuple[str | None, list[Block], BaseException | None]:
    """Where the winner went. A failure here must not hide the run that was paid for."""
    usual = {"run": folder.path, "force": settings.force}
    try:
        if settings.write:
            live = publish(
                PublishSettings.of(usual | {"wiki": settings.wiki, "write": True}), observer
            )
            return live.result.url if live.result.written else None, [*live.blocks], live.failure
        file = export(ExportSettings.of(usual | {"wiki": _wiki_folder(settings)}), observer)
        return file.result.path if file.result.written else None, [*file.blocks], file.failure
    except ChempromptError as error:
        return None, [], error


def planned(plan: Plan, observer: Observer) -> Outcome[RunResult | Forecast]:
    expected = _with_headroom(plan)
    for warning in expected.warnings:
        observer.warned(warning)
    title = Heading(f"Plan for {expected.topic}: {expected.optimizer} with {expected.model}")
    return Outcome(expected, [title, *forecast_lines(expected), "Nothing was spent."])


def _with_headroom(plan: Plan) -> Forecast:
    expected = forecast(plan)
    if is_embedded(plan.settings.model):  # It would have to be loaded, and costs nothing anyway.
        return expected
    from optimizers.runs.stored_seed import stored_seed

    return expected.model_copy(update={"stored_seed": stored_seed(plan)})
