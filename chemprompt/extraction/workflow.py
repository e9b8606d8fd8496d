"""Extracts new papers, and writes their tables and wiki pages."""

from dataclasses import replace
from pathlib import Path

from chembase.errors import CheckFailed, ChempromptError, InputError, ProviderError
from chembase.files import write_text
from chemprompt.extraction.folder import ExtractionFolder
from chemprompt.extraction.inputs import find_papers, name_papers
from chemprompt.extraction.job import ExtractionJob, Failures
from chemprompt.extraction.prompt import PageSettings, choose_page
from chemprompt.extraction.records import Extracted, ExtractedPaper, ExtractedPapers
from chemprompt.extraction.scheduling import extract_all
from chemprompt.extraction.sheets import write_sheets
from chemprompt.extraction.wiki_pages import write_pages
from chemprompt.reports.tables import counted
from goldsets.goldset import load_gold_set
from metrics.checks.routing import RoutingReport, report_routing
from optimizers.runs.observer import Observer
from optimizers.settings import ModelSettings, UserPath, setting
from optimizers.workers.cluster import WorkerSettings
from programs.gateway.backends import name_in_results

_MOST_LISTED = 20


class ExtractSettings(WorkerSettings, PageSettings):
    """The keys of `extract`."""

    sends_one_page = True

    papers: UserPath = setting(..., "A PDF or text file, or a folder of them.")
    out: UserPath | None = setting(None, "The folder to write. By default `extracted/<Topic>`.")
    include: bool = setting(False, "List rows that pass every check in the wiki's topic tables.")


def extract_papers(
    settings: ExtractSettings, observer: Observer
) -> tuple[Extracted, BaseException | None]:
    job, warnings = _job(settings)
    papers = dict(list(find_papers(settings.papers).items())[: settings.limit or None])
    if not settings.si and (unsent := sum(map(len, papers.values()))):
        warnings.append(f"{counted(unsent, 'supplementary file')} left out. si=true sends them.")
        papers = {path: [] for path in papers}
    inputs, unopened = name_papers(papers, _stored_papers(job))
    for warning in warnings:
        observer.warned(warning)
    job.folder.keep(job.page)
    work = extract_all(job, inputs, settings, observer)
    warnings += work.warnings
    failed = dict(sorted({**unopened, **work.failed}.items()))
    done = {str(source.files[0]): job.finished(source) for source in inputs}
    finished = [paper for paper in done.values() if paper]
    if doubtful := [paper.id for paper in finished if paper.warnings]:
        warnings.append(
            f"The text of {counted(len(doubtful), 'PDF')}, such as {doubtful[0]}, may differ "
            "from what is printed. papers.csv says where."
        )
        observer.warned(warnings[-1])
    everything, kept = _write_tables(job, include=settings.include)
    if kept:
        warnings.append(f"extraction.xlsx had been edited, and is now {kept.name}.")
        observer.warned(warnings[-1])
    result = Extracted(
        **dict(work.spend),
        topic=everything.topic,
        units=everything.units,
        papers=finished,
        out=str(job.folder.path),
        prompt=job.page.id,
        reused=work.reused,
        failed={file: error.cause for file, error in failed.items()},
        left=[file for file, paper in done.items() if not paper and file not in failed],
        routing=_routing(finished, settings),
        warnings=warnings,
    )
    return result, work.stopped_by or _failure(result, failed)


def _job(settings: ExtractSettings) -> tuple[ExtractionJob, list[str]]:
    if settings.repeats > 1:
        raise InputError("extract asks once for each paper.", fix="Leave out repeats=.")
    if settings.max_calls and settings.max_calls < settings.calls_a_paper:
        raise InputError(
            f"max_calls={settings.max_calls} is too few: one paper can take "
            f"{settings.calls_a_paper} calls."
        )
    gold = load_gold_set(settings.topic, settings.data, settings.molecules, wiki=settings.wiki)
    page, warnings = choose_page(settings, gold.profile)
    out = settings.out or Path("extracted") / gold.profile.topic
    # Another process may have another working folder.
    paths = {"cache": settings.store, "models": settings.models}
    absolute = {name: path.absolute() for name, path in paths.items() if path}
    folder = ExtractionFolder(out.absolute())
    job = ExtractionJob(
        settings.model_copy(update=absolute), replace(gold, publications=()), page, folder
    )
    return job, [*gold.resolved.warnings, *warnings]


def _stored_papers(job: ExtractionJob) -> dict[str, ExtractedPaper]:
    stored = {paper.id: paper for paper in job.folder.papers()}
    for paper in stored.values():
        if paper.topic != job.gold.profile.topic:
            raise InputError(
                f"{job.folder.path}: it holds papers of {paper.topic}.", fix="Choose another out=."
            )
    return stored


def _write_tables(job: ExtractionJob, *, include: bool) -> tuple[ExtractedPapers, Path | None]:
    profile, path = job.gold.profile, job.folder.path
    units = {column.name: column.reply_unit for column in profile.columns}
    everything = ExtractedPapers(topic=profile.topic, units=units, papers=job.folder.papers())
    if everything.papers:
        write_text(path / "extraction.json", everything.model_dump_json(indent=2) + "\n")
        write_pages(path, everything.papers, job.gold, include=include)
        return everything, write_sheets(path, everything.papers, profile)
    return everything, None


def _routing(papers: list[ExtractedPaper], settings: ModelSettings) -> RoutingReport | None:
    if not settings.routing or not settings.cheap_model:
        return None
    decisions = [paper.route for paper in papers if paper.route]
    options = map(settings.model_options, (settings.cheap_model, settings.model))
    return report_routing(decisions, settings.routing, *map(name_in_results, options))


def _failure(result: Extracted, failed: Failures) -> ChempromptError | None:
    if not failed and not result.left:
        return None
    causes = [
        error.cause if file in error.cause else f"{file}: {error.cause}"
        for file, error in failed.items()
    ]
    fixes = [error.fix for error in failed.values() if error.fix]
    if causes[_MOST_LISTED:]:
        causes[_MOST_LISTED:] = [f"and {len(causes) - _MOST_LISTED} more, which --json lists"]
    if result.left:
        causes.append(f"The budget did not reach to {counted(len(result.left), 'paper')}.")
        fixes.append("Raise max_usd or max_calls.")
    fixes.append("The same command goes on from here.")
    kind: type[ChempromptError] = CheckFailed if result.papers or result.left else InputError
    if any(isinstance(error, ProviderError) for error in failed.values()):
        kind = ProviderError
    undone = counted(len(failed) + len(result.left), "paper")
    return kind(
        "\n  ".join([f"{undone} not extracted:", *causes]), fix=" ".join(dict.fromkeys(fixes))
    )
