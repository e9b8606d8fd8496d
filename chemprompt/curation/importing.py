"""Makes gold files from the wiki's pages or a spreadsheet, as `gold import` does."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import fields
from pathlib import Path

from chembase.errors import InputError
from chembase.secrets import redacted
from chembase.viewable import Viewable
from chemprompt.curation.checks import INCHIKEY
from chemprompt.reports.tables import counted
from chemwiki.live.api import is_url
from chemwiki.schema.derive import Schema
from goldsets.editing.documents import gold_paths
from goldsets.editing.journal import Journal, Pending
from goldsets.goldset import load_gold_set
from goldsets.importing.files import GoldFiles, ImportedFile, Overwrite
from goldsets.importing.headers import read_mapping
from goldsets.importing.papers import find_doi
from goldsets.importing.targets import Incoming, Notes, Skipped, Target, Targets
from goldsets.sheets.decimals import DecimalMark
from optimizers.settings import Settings, UserPath, WikiSource, setting
from topics.profile import Profile

EXAMPLE = "chemprompt gold import publications=pages.xml investigations=tables.xml"


class ImportSettings(Settings):
    publications: UserPath | None = setting(None, "Special:Export XML of the publication pages.")
    investigations: UserPath | None = setting(
        None, "Special:Export XML of their investigation subpages, or a CSV or XLSX file of rows."
    )
    data: UserPath = setting(Path("datasets"), "The folder that holds `<Topic>/`.")
    topic: str | None = setting(
        None, "Import only this topic. By default a table's form or header decides."
    )
    wiki: WikiSource | None = setting(
        None, "A live wiki to import. Beside a file to import, it only gives the wiki's schema."
    )
    doi: str | None = setting(None, "The DOI, for a spreadsheet of one paper that gives none.")
    mapping: UserPath | None = setting(None, "A JSON or YAML file of headers with their columns.")
    use_guesses: bool = setting(False, "Follow the guesses for headers that are no column.")
    sheet: str | None = setting(None, "Read only this sheet of a workbook.")
    decimal: DecimalMark | None = setting(
        None, "The spreadsheet's decimal mark, where its numbers do not tell what 1.200 means."
    )
    fill_down: bool = setting(False, "A row that names no paper belongs to the one above it.")
    skip_bad: bool = setting(False, "Import a spreadsheet without the lines that are refused.")
    update: bool = setting(False, "Replace gold files whose source has changed, unless corrected.")
    force: bool = setting(False, "Replace corrected gold files too.")
    dry_run: bool = setting(False, "Say what would be imported, and write nothing.")

    @property
    def paths(self) -> list[Path]:
        return list(dict.fromkeys(filter(None, (self.publications, self.investigations))))

    @property
    def url(self) -> str | None:
        """That of the live wiki, if its pages are what is imported."""
        return self.wiki if self.wiki and is_url(self.wiki) and not self.paths else None


class GoldImport(Viewable):
    """What `gold import` made of each publication, and what it left out."""

    main_table = "publications"

    dry_run: bool
    publications: list[ImportedFile]
    skipped: list[Skipped]
    unknown_headers: dict[str, str | None]
    """Each with the column that it may mean. This is the format of `mapping`."""
    warnings: list[str]


def import_gold(settings: ImportSettings) -> tuple[GoldImport, InputError | None]:
    """What was imported, and the failure if there was nothing to import."""
    overwrite: Overwrite = (
        "all" if settings.force else "uncorrected" if settings.update else "nothing"
    )
    notes, imported = Notes(), []
    files: dict[str, GoldFiles] = {}
    changes: dict[str, Pending] = {}
    new_columns: dict[str, tuple[Target, dict[str, bytes]]] = {}
    with ExitStack() as stack:
        for incoming in _incoming(settings, notes, stack):
            target = incoming.target
            if target.topic not in files:
                if not settings.dry_run:
                    stack.enter_context(Journal(target.folder).locked())
                files[target.topic] = GoldFiles(target, overwrite)
            outcome, content = files[target.topic].take(incoming)
            imported.append(outcome)
            notes.warnings += _doubts(incoming, outcome)
            if content and target.takes_any_column:
                new_columns.setdefault(target.topic, (target, {}))[1][outcome.id] = content
            if content and not settings.dry_run:
                if target.topic not in changes:
                    recording = Journal(target.folder).recording("import")
                    changes[target.topic] = stack.enter_context(recording)
                pending = changes[target.topic]
                pending.write(Path(outcome.path), content)
                written = counted(len(pending.change.files), "gold file")
                pending.change.summary = f"{written} from {incoming.source_name}"
        for target, contents in new_columns.values():
            _require_opens(target, contents)
    result = GoldImport(dry_run=settings.dry_run, publications=imported, **vars(notes))
    sources = redacted(settings.url) if settings.url else " and ".join(map(str, settings.paths))
    failure = (
        None
        if imported
        else InputError(
            f"{sources}: no publication with rows was found.",
            fix="Check the guesses for its headers, and add --use-guesses or mapping=<file>."
            if any(notes.unknown_headers.values())
            else "docs/gold.md and docs/spreadsheets.md describe what is read.",
        )
    )
    return result, failure


def _incoming(settings: ImportSettings, notes: Notes, stack: ExitStack) -> Iterator[Incoming]:
    from goldsets.importing.page_store import PageStore
    from goldsets.importing.prompts import ImportPrompts
    from goldsets.importing.sheets import SUFFIXES, Choices, SheetSource
    from goldsets.importing.wiki_pages import WikiPages

    def profile(topic: str) -> Profile:
        gold = load_gold_set(topic, settings.data, wiki=settings.wiki, drafts=True, names=False)
        return gold.profile

    if not (paths := settings.paths) and not settings.url:
        raise InputError(
            "publications= or investigations= is required, or the URL of a live wiki as wiki=.",
            fix=f"As in: {EXAMPLE}",
        )
    if old := [path for path in paths if path.suffix.lower() in (".xls", ".ods", ".numbers")]:
        raise InputError(f"{old[0]}: this format is not read.", fix="Save it as .xlsx or CSV.")
    sheets = [path for path in paths if path.suffix.lower() in SUFFIXES]
    if settings.doi and not sheets:
        raise InputError("doi= is for a spreadsheet.", fix="An export names its own DOIs.")
    exports = [path for path in paths if path not in sheets]
    store = stack.enter_context(closing(PageStore(exports, settings.url)))
    pages, prompts = WikiPages(store), ImportPrompts(store, settings.wiki)
    in_wiki = list(Schema.read(settings.wiki).types) if settings.wiki else []
    targets = Targets(settings.data, settings.topic, profile, in_wiki)
    mapping = read_mapping(settings.mapping)
    if targets.only and targets.only.profile is None:
        notes.warnings.append(targets.new_topic_warning(targets.only))
    for path in sheets:
        choices = Choices(**{f.name: getattr(settings, f.name) for f in fields(Choices)})
        doi = find_doi(settings.doi or "") or settings.doi or ""
        source = SheetSource(path, mapping, doi, pages.publication, choices)
        yield from source.incoming(targets.only or source.likeliest(targets), notes)
    for publication in () if sheets else pages.publications(targets, notes):
        for incoming in pages.incoming(publication, targets, mapping, notes):
            if incoming.target.profile:
                prompts.check_units(publication, incoming.target.profile)
            yield incoming
    notes.warnings += prompts.warnings


def _require_opens(target: Target, contents: Mapping[str, bytes]) -> None:
    """Where gold files give a topic its columns, only the whole set tells whether it opens."""
    with tempfile.TemporaryDirectory() as data:
        trial = Path(data, target.topic)
        (trial / "gold").mkdir(parents=True)
        for path in (*target.folder.glob("profile.json"), *gold_paths(target.folder).values()):
            shutil.copyfile(path, trial / path.relative_to(target.folder))
        for name, content in contents.items():
            (trial / "gold" / f"{name}.json").write_bytes(content)
        try:
            load_gold_set(target.topic, Path(data), drafts=True, names=False)
        except InputError as error:
            cause = error.cause.replace(str(trial), str(target.folder))
            raise InputError(
                f"Nothing was imported, as the gold would not open. {cause}", fix=error.fix
            ) from None


def _doubts(incoming: Incoming, file: ImportedFile) -> Iterator[str]:
    if file.status not in ("new", "replaced"):
        return
    if file.why:
        yield f"{file.id}: {file.why}. `chemprompt gold undo` brings them back."
    if not incoming.doi:
        yield f"{file.id} has no DOI, so its paper cannot be fetched. Add one to its file."
    named = any(incoming.target.folder.glob("molecules.*"))
    if not named and any(INCHIKEY.fullmatch(t) for row in incoming.rows for t in row.values()):
        yield f"{file.id} gives compounds by InChIKey. Names match them only with molecules.xml."
