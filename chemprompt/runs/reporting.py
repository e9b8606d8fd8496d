"""Writes the reports of stored runs, or of a suite."""

from pathlib import Path
from typing import TYPE_CHECKING

from chembase.errors import InputError, did_you_mean
from chemprompt.evaluation.evidence import ensure_evidence
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.sources import StoredSearch, find_sources
from chemprompt.reports.topic_report import TopicFigures
from chemprompt.reports.trackers.tracking import Tracked, TrackerSettings, track, track_run
from chemprompt.suites.folder import SuiteFolder, suites_in
from chemprompt.suites.records import ArmResult
from chemprompt.suites.report.summary import suite_summary, suite_warnings
from chemprompt.suites.report.tracking import pack_suite
from optimizers.records import Record
from optimizers.runs.folder import RunFolder
from optimizers.runs.observer import Observer
from optimizers.settings import UserPath, setting
from topics.profile import loose_name
from topics.resolve import check_topic_name

if TYPE_CHECKING:
    from chemprompt.reports.history import SearchProgress


class ReportCommandSettings(TrackerSettings):
    """The keys of `report`."""

    run: UserPath | None = setting(
        None,
        "The folder of a run, a suite, a topic or several topics, or a metrics.csv of the present "
        "loop. By default `out`.",
    )
    topic: str | None = setting(None, "Only this topic. A topic's newest finished run is taken.")
    suite: str | None = setting(
        None, "The newest suite of this name in `out`, or a suite's folder."
    )
    out: UserPath = setting(Path("runs"), "The folder that holds the runs.")
    data: UserPath | None = setting(
        None, "Instead of `out`: the present loop's folder, with a metrics.csv in each `<Topic>/`."
    )
    to: UserPath | None = setting(
        None, "Where a run's or topic's files go. By default beside what they report on."
    )


class WrittenReport(Record):
    """Where a report's files are, and its main figures."""

    report_dir: str
    html: list[str]
    topics: list[TopicFigures] = []
    arms: list[ArmResult] = []
    tracked: list[Tracked] = []
    warnings: list[str] = []


def report(settings: ReportCommandSettings, observer: Observer) -> Outcome[WrittenReport]:
    if folder := _suite_folder(settings):
        return _report_suite(folder, settings, observer)
    from chemprompt.reports.topic_report import (
        comparison_summary,
        topic_figures,
        topic_summary,
        write_comparison,
    )

    root = settings.run or settings.data or settings.out
    sources = _sources(root, settings.topic)
    # Counted, since the parent of `.` is `.` again.
    whole = not settings.topic and len(sources[0].to.parts) == len(root.parts) + 2
    histories, pages, tracked, warnings = [], [], [], list[str]()
    for source in sources:
        to = settings.to or source.to
        if settings.to and whole:
            check_topic_name(source.topic)
            to /= source.topic
        try:
            histories.append(_report_one(source, to, warnings))
        except InputError as error:
            if not whole or (source is sources[-1] and not histories):
                raise
            warnings.append(f"{source.topic} is left out. {error.cause}")
            continue
        pages += [str(to / "report.html")] if histories[-1].result else []
        if histories[-1].result:
            tracked.append(track_run(source.path, settings, observer, has_report=to == source.path))
        elif settings.tracker != "local":
            warnings.append(f"{source.path} is no run that has ended, so it was not uploaded.")
    pages = [page for page in pages if Path(page).exists()]  # keep_local=false may remove them.
    if whole:
        to = settings.to or root
        write_comparison(histories, to)
    for warning in warnings:
        observer.warned(warning)
    result = WrittenReport(
        report_dir=str(to),
        html=pages,
        topics=[topic_figures(history) for history in histories],
        tracked=[each for each in tracked if each],
        warnings=warnings,
    )
    blocks = comparison_summary(histories) if whole else topic_summary(histories[0])
    ending = [f"The files are in {to}.", *(f"Open {page} in a browser." for page in pages)]
    return Outcome(result, [*blocks, *ending])


def _report_one(source: StoredSearch, to: Path, warnings: list[str]) -> "SearchProgress":
    from chemprompt.reports.history import loop_history
    from chemprompt.reports.run_report import write_run_report
    from chemprompt.reports.topic_report import write_topic_report

    if (to / "manifest.json").exists() and to.resolve() != source.path.resolve():
        raise InputError(f"{to} is another run's folder.", fix="Choose another to=.")
    if not source.is_run:
        history = loop_history(source.path, source.topic)
        write_topic_report(history, to)
        return history
    try:
        ensure_evidence(RunFolder(source.path))
    except InputError as error:
        warnings.append(f"The report shows no cells. {error.cause}")
    return write_run_report(RunFolder(source.path), to)


def _sources(root: Path, topic: str | None) -> list[StoredSearch]:
    found = find_sources(root)
    if not found:
        raise InputError(
            f"{root}: there is no run and no metrics.csv.",
            fix="Give a run's folder, or first run: chemprompt run topic=Demo_host_guest",
        )
    if topic and root.is_file():
        return [StoredSearch(topic, found[0].path, found[0].to)]
    chosen = [each for each in found if not topic or loose_name(each.topic) == loose_name(topic)]
    if topic and not chosen:
        names = [each.topic for each in found]
        raise InputError(
            f"{root} holds no run of {topic}.",
            fix=f"{did_you_mean(topic, names)}It holds: {', '.join(names)}.",
        )
    return chosen


def _suite_folder(settings: ReportCommandSettings) -> SuiteFolder | None:
    paths = [settings.run] if settings.run else []
    if settings.suite:
        paths = [Path(settings.suite).expanduser(), settings.out / "suites" / settings.suite]
    for path in paths:
        if SuiteFolder(path).manifest.is_file():
            return SuiteFolder(path)
        for folder, _ in suites_in(path):
            return folder
    if settings.suite:
        raise InputError(
            f"The suite {settings.suite} has not been run in {settings.out}.",
            fix="Give its folder, or the out= that it was run with.",
        )
    return None


def _report_suite(
    folder: SuiteFolder, settings: ReportCommandSettings, observer: Observer
) -> Outcome[WrittenReport]:
    from chemprompt.suites.report.files import write_suite_report

    if settings.to:
        raise InputError("A suite's report stays in its folder.", fix="Leave out to=.")
    manifest, page = write_suite_report(folder), folder.path / "report.html"
    tracked = track(folder.path, pack_suite, settings, observer)
    pages = [str(page)] if page.exists() else []  # keep_local=false may remove it.
    result = WrittenReport(
        report_dir=str(folder.path),
        html=pages,
        arms=manifest.arms,
        tracked=[tracked] if tracked else [],
        warnings=suite_warnings(manifest),
    )
    ending = [f"Open {page} in a browser." for page in pages]
    return Outcome(result, [*suite_summary(manifest), *ending])
