"""Finds the wiki's corrected imports and scores them, as `monitor` does."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from chembase.errors import CheckFailed, InputError
from chembase.viewable import Viewable
from chemprompt.reports.tables import counted
from chemwiki.export import ExportedRevision
from chemwiki.live.api import is_url
from goldsets.editing.documents import safe_stem
from goldsets.gold import bare_doi
from goldsets.goldset import GoldSet, load_gold_set
from goldsets.importing.targets import Notes, Skipped, Targets
from metrics.matching.cells import Rules
from metrics.scoring.live import CuratedTable, LiveReport, PromptRevision, live_report
from optimizers.runs.observer import Observer
from optimizers.settings import TopicSettings, UserPath, WikiSource, setting
from topics.names import Lexicon
from topics.profile import Row

if TYPE_CHECKING:
    from chemwiki.history import Version
    from goldsets.importing.prompts import ImportPrompts
    from goldsets.importing.wiki_pages import WikiPublication

EXAMPLE = "chemprompt monitor topic=<Topic> wiki=https://wiki.example.org"
CAVEAT = (
    "Curators who start from the model's table flatter it: an error that they overlook counts as "
    "right. Expect a lower F1 on gold that was labelled from the paper."
)
_ROUNDING = 1e-9


class MonitorSettings(TopicSettings):
    wiki: WikiSource | None = setting(
        None, "The URL of the live wiki. Beside exports, it only gives the schema and molecules."
    )
    publications: UserPath | None = setting(
        None, "Special:Export XML of the publication pages and the prompt pages, with history."
    )
    investigations: UserPath | None = setting(
        None, "Special:Export XML of their investigation subpages, with history."
    )
    molecules: UserPath | None = setting(
        None, "The molecule registry. By default the topic's, or else the wiki's Molecule pages."
    )
    tolerance: float = setting(
        0.1, "Relative tolerance of numbers, where the column has none of its own.", ge=0, lt=1
    )
    days: int | None = setting(None, "Only the imports of the last so many days.", ge=1, le=36500)
    min_f1: float | None = setting(None, "Gate: the least F1.", ge=0, le=1)
    out: UserPath | None = setting(None, "The folder for the figure. By default `monitor/<Topic>`.")


class Monitoring(LiveReport, Viewable):
    """Live F1, with what is no evidence and the outcome of the gate."""

    main_table = "publications"

    caveat: str = CAVEAT
    left_out: list[Skipped] = []
    """Tables of the topic that are no evidence."""
    warnings: list[str] = []
    figures: list[str] = []
    passed: bool | None = None
    """None without a gate."""


def monitor(settings: MonitorSettings, observer: Observer) -> tuple[Monitoring, CheckFailed | None]:
    """The report, and the gate's failure."""
    from chemprompt.reports.drawing.monitor import draw_monitor

    exports = list(filter(None, (settings.publications, settings.investigations)))
    if not exports and not is_url(settings.wiki or ""):
        raise InputError(
            "The URL of a live wiki is required as wiki=, or its exports as publications= and "
            "investigations=.",
            fix=f"As in: {EXAMPLE}",
        )
    gold = load_gold_set(settings.topic, settings.data, settings.molecules, wiki=settings.wiki)
    notes = Notes()
    corrections = list(_corrections(settings, exports, gold, notes))
    rules = Rules(gold.profile, Lexicon(gold.synonyms), settings.tolerance)
    report = live_report(corrections, rules)
    warnings = [*gold.resolved.warnings, *notes.warnings, *_warnings(report)]
    for warning in warnings:
        observer.warned(warning)
    folder, failure = settings.out or Path("monitor", report.topic), _gate(report, settings.min_f1)
    result = Monitoring(
        **dict(report),
        left_out=notes.skipped,
        warnings=warnings,
        figures=list(map(str, draw_monitor(report, folder, settings.min_f1))),
        passed=None if settings.min_f1 is None else not failure,
    )
    return result, failure


def _corrections(
    settings: MonitorSettings, exports: Sequence[Path], gold: GoldSet, notes: Notes
) -> Iterator[CuratedTable]:
    from goldsets.importing.page_store import PageStore
    from goldsets.importing.prompts import ImportPrompts
    from goldsets.importing.wiki_pages import WikiPages

    in_wiki = gold.schema.types if gold.schema else []
    targets = Targets(settings.data, gold.profile.topic, lambda _: gold.profile, in_wiki)
    since = datetime.now(UTC) - timedelta(settings.days) if settings.days else None
    with closing(PageStore(exports, None if exports else settings.wiki)) as store:
        if orphans := store.subpages.get(None):
            notes.warnings.append(
                f"{store.where.capitalize()} lacks the publication page of "
                f"{counted(len(orphans), 'table')}, such as {orphans[0]}. They are left out."
            )
        prompts = ImportPrompts(store, settings.wiki)
        for publication in WikiPages(store).publications(targets, Notes()):
            found = _correction(publication, targets, prompts, notes)
            if found and not (since and found.imported < since):
                prompts.check_units(publication, gold.profile)
                yield found
        notes.warnings += prompts.warnings


def _correction(
    publication: WikiPublication,
    targets: Targets,
    prompts: ImportPrompts,
    notes: Notes,
) -> CuratedTable | None:
    """A publication's tables count together, since curators move rows and add tables."""
    from chemwiki.history import Author

    def rows(version: Version) -> list[Row]:
        categories = publication.page.categories
        own = [t for t in version.tables if targets.of_table(t.form, categories) is targets.only]
        return [row for table in own for row in table.rows]

    first, last, starts = list[Row](), list[Row](), list[ExportedRevision]()
    for title, table in publication.tables.items():
        if not table.curated:
            if any(table.present.rows):
                notes.skip(title, table.why_not_curated)
        elif table.imported and table.imported.edit.text is None:
            notes.skip(title, "the model's table is hidden in its history")
        elif table.imported:
            starts.append(table.imported.edit)
            for row in rows(table.imported):
                first.append({name: table.replaced.get(t, t) for name, t in row.items()})
            last += rows(table.curated)
        elif table.origin in (Author.PERSON, Author.SPREADSHEET):
            last += rows(table.curated)
        else:
            notes.skip(title, "its history holds no table that is known to be the model's")
    if not starts:
        return None
    start, doi = max(starts, key=lambda edit: edit.order), bare_doi(publication.page.doi)
    sent = prompts.revision(publication, start)
    prompt = PromptRevision(page=sent.title, revision=sent.id, saved=sent.time) if sent else None
    name = safe_stem(doi or publication.title)
    return CuratedTable(name, publication.title, doi, start.time, prompt, first, last)


def _warnings(report: LiveReport) -> Iterator[str]:
    if report.unresolved_cells:
        yield (
            f"In {counted(report.unresolved_cells, 'cell')} the curators name a Molecule page "
            "whose names are not known. These count on neither side. molecules= gives the names."
        )
    if lost := report.unstored_cells:
        yield (
            f"The wiki does not store {counted(sum(lost.values()), 'cell')} of the curators' "
            f"tables, in {', '.join(lost)}. Live F1 leaves them out. `chemprompt preview` shows "
            "why a cell is lost."
        )
    if unknown := sum(not publication.prompt for publication in report.publications):
        yield (
            f"The prompt of {counted(unknown, 'import')} is not known: the history of its page "
            "is missing, or begins later."
        )


def _gate(report: LiveReport, min_f1: float | None) -> CheckFailed | None:
    if min_f1 is None:
        return None
    if report.f1 is None:  # Or a wiki that nobody looks at would pass for ever.
        return CheckFailed(
            "The gate has nothing to check: no import was corrected by a person.",
            fix="Have a curator check some imports, or widen days=.",
        )
    if report.f1 < min_f1 - _ROUNDING:
        return CheckFailed(
            f"Live F1 is {report.f1:.4g}, below {min_f1:g}.",
            fix="Take the corrections with `chemprompt gold import`, and search with them.",
        )
    return None
