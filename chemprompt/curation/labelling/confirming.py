"""Records a person's labels for a paper."""

from pathlib import Path

from chembase.errors import InputError
from chembase.files import fingerprint, read_json
from chembase.limits import check_table
from chembase.viewable import Viewable
from chemprompt.curation.reviews import Reviewer
from chemprompt.curation.workspace import Workspace
from chemprompt.reports.tables import counted
from goldsets.editing.documents import find_publication
from goldsets.gold import Publication, bare_doi
from goldsets.importing.headers import Headers
from goldsets.importing.targets import Notes, Target
from goldsets.rows import row_places, rows_from_json, unknown_column_warning
from metrics.matching.cells import Rules
from metrics.matching.tables import compare_tables, read_rows
from optimizers.runs.observer import Observer
from optimizers.settings import GoldSettings, UserPath, setting
from topics.profile import Row


class ConfirmSettings(GoldSettings):
    """The keys of `gold confirm`."""

    paper: str = setting(..., "The gold file's id or DOI.")
    labels: UserPath = setting(
        ..., "The rows that you have checked: JSON, CSV or XLSX, or the gold file after editing it."
    )
    reviewer: Reviewer = setting(..., "Your name.")


class Confirmed(Viewable):
    """A person's confirmation of one paper's labels."""

    id: str
    reviewer: str
    rows: int
    cells_changed: int
    """Against what the gold file held."""
    change: int


def confirm_labels(
    workspace: Workspace, settings: ConfirmSettings, observer: Observer
) -> Confirmed:
    publication = find_publication(settings.paper, workspace.gold)
    rows = _labels(settings.labels, publication, workspace, observer)
    columns, document = workspace.profile.columns, workspace.document(publication)
    tables = (read_rows(each, columns, "saved") for each in (publication.rows, rows))
    compared = compare_tables(
        next(tables), next(tables), columns, Rules(workspace.profile, tolerance=0)
    )
    changed = sum(cell.expected != cell.got for row in compared for cell in row.cells)
    with workspace.journal.recording("confirm", settings.reviewer) as pending:
        review = {
            "reviewer": settings.reviewer,
            "date": f"{pending.change.time:%Y-%m-%d}",
            "labels": fingerprint(rows)[:16],
        }
        earlier = document.get("reviews")
        reviews = [*(earlier if isinstance(earlier, list) else []), review]
        if tuple(rows) != publication.rows:  # Otherwise they stay as they are written.
            document.update(experiments=rows)
        if not publication.confirmed:
            document.update(origin="model-drafted, then confirmed by a person")
        document.update(confirmed=True, reviews=reviews)
        pending.write(document.path, document.to_bytes())
        pending.change.labels = {publication.id: rows}
        pending.change.summary = f"{publication.id}, {counted(len(rows), 'row')}"
    return Confirmed(
        id=publication.id,
        reviewer=settings.reviewer,
        rows=len(rows),
        cells_changed=changed,
        change=pending.change.number,
    )


def _labels(
    path: Path, publication: Publication, workspace: Workspace, observer: Observer
) -> list[Row]:
    from goldsets.importing.sheets import SUFFIXES, SheetSource

    target, notes = (
        Target(workspace.profile.topic, workspace.folder, workspace.profile, False),
        Notes(),
    )
    if path.suffix.lower() in SUFFIXES:
        found = list(SheetSource(path, {}).incoming(target, notes))
        if len(found) != 1:
            raise InputError(f"{path}: it must hold the rows of one paper, and has {len(found)}.")
        doi, title, rows = found[0].doi, found[0].title, found[0].rows
        others = {each.id for each in workspace.gold.publications} - {publication.id, path.stem}
        if title in others:
            raise InputError(f"{path}: these are the labels of {title}, not of {publication.id}.")
    else:
        content = read_json(path)
        keys = content if isinstance(content, dict) else {"experiments": content}
        keys = {key.strip().lower(): value for key, value in keys.items()}
        doi, written = str(keys.get("doi") or ""), rows_from_json(keys.get("experiments"), path)
        read = Headers(target, {}).rows(written, path, row_places(path, len(written)), notes)
        rows = [row for row in read if row]
    check_table(rows, path)
    if doi and publication.doi and bare_doi(doi).casefold() != publication.doi.casefold():
        raise InputError(f"{path}: these are the labels of {doi}, not of {publication.doi}.")
    for name in notes.unknown_headers:
        cause = unknown_column_warning(str(path), name, workspace.profile)
        raise InputError(cause, fix="Rename or remove it, so that no label is lost.")
    if publication.rows and not rows:
        raise InputError(f"{path}: there is no row in it.", fix="To drop a paper, delete its file.")
    for each in notes.skipped:
        raise InputError(
            f"{each.what}: {each.why}.", fix="Mend or remove it, so that no label is lost."
        )
    for warning in notes.warnings:
        observer.warned(warning)
    return rows
