"""`gold confirm`: takes one paper's labels, or the ticked papers of a workbook."""

from collections.abc import Sequence
from pathlib import Path

from chembase.errors import CheckFailed, InputError
from chembase.files import read_json
from chembase.viewable import Viewable
from chemprompt.curation.labelling.files import GoldFileEdit
from chemprompt.curation.labelling.recording import ConfirmedPaper, Labels, record_labels
from chemprompt.curation.labelling.ticked import TickedPapers
from chemprompt.curation.labelling.workbook_reading import read_papers
from chemprompt.curation.reviews import Reviewer
from chemprompt.curation.workspace import Workspace
from chemprompt.reports.tables import counted
from goldsets.editing.documents import find_publication
from goldsets.gold import Publication, bare_doi
from goldsets.importing.headers import Headers
from goldsets.importing.targets import Notes, Target
from goldsets.rows import row_places, rows_from_json, unknown_column_warning
from optimizers.runs.observer import Observer
from optimizers.settings import GoldSettings, UserPath, setting
from topics.profile import Row


class ConfirmSettings(GoldSettings):
    """The keys of `gold confirm`."""

    labels: UserPath = setting(
        ...,
        "The workbook of `extract` or `gold draft`, corrected and ticked. Or one paper's rows as "
        "JSON, CSV or XLSX, or its gold file after editing it.",
    )
    reviewer: Reviewer = setting(..., "Your name.")
    paper: str | None = setting(None, "Confirm this paper alone, by its id or DOI, ticked or not.")
    extracted: UserPath | None = setting(
        None, "The folder that `extract` wrote, if the workbook has been moved out of it."
    )


class Confirmed(Viewable):
    """A person's confirmation of the labels of one paper or of several."""

    main_table = "papers"

    id: str
    """The first paper's. Empty if there is none."""
    reviewer: str
    rows: int
    cells_changed: int
    """Against what the gold files held."""
    change: int
    """Its number in the journal. 0 if nothing was written."""
    papers: list[ConfirmedPaper] = []
    left: dict[str, str] = {}
    """The workbook's other papers, each with the reason."""


def confirm_labels(
    settings: ConfirmSettings, observer: Observer
) -> tuple[Confirmed, CheckFailed | None]:
    from goldsets.importing.sheets import SUFFIXES

    workspace, notes, path = Workspace.open(settings, may_be_empty=True), Notes(), settings.labels
    target = Target(workspace.profile.topic, workspace.folder, workspace.profile, False)
    left, refused, papers, number = dict[str, str](), list[str](), list[ConfirmedPaper](), 0
    with workspace.journal.locked():
        lines = read_papers(path, target, notes) if path.suffix.lower() in SUFFIXES else None
        if lines is None:
            labels = [_of_one_paper(settings, workspace, target, notes)]
        else:
            ticked = TickedPapers(workspace, path, settings.reviewer, settings.extracted, notes)
            labels = ticked.named(lines, settings.paper) if settings.paper else ticked.all(lines)
            left, refused = ticked.left, ticked.refused
        _require_all_read(notes, path, workspace)
        if labels:
            papers, number = record_labels(workspace, labels, settings.reviewer)
    for warning in notes.warnings:
        observer.warned(warning)
    result = Confirmed(
        id=papers[0].id if papers else "",
        reviewer=settings.reviewer,
        rows=sum(paper.rows for paper in papers),
        cells_changed=sum(paper.cells_changed for paper in papers),
        change=number,
        papers=papers,
        left=left,
    )
    return result, _failure(refused, left)


def _failure(refused: Sequence[str], left: dict[str, str]) -> CheckFailed | None:
    if not refused:
        return None
    causes = "".join(f"\n  {name}: {left[name]}." for name in refused)
    return CheckFailed(f"{counted(len(refused), 'ticked paper')} not confirmed:{causes}")


def _of_one_paper(
    settings: ConfirmSettings, workspace: Workspace, target: Target, notes: Notes
) -> Labels:
    path = settings.labels
    if not settings.paper:
        raise InputError(
            f"paper= is required, since {path} has no columns `paper` and `checked`.",
            fix="Give the gold file's id or DOI.",
        )
    workspace.gold.require_gold()
    publication = find_publication(settings.paper, workspace.gold)
    doi, rows = _read(path, publication, workspace, target, notes)
    if doi and publication.doi and bare_doi(doi).casefold() != publication.doi.casefold():
        raise InputError(f"{path}: these are the labels of {doi}, not of {publication.doi}.")
    _require_all_read(notes, path, workspace)
    if publication.rows and not rows:
        raise InputError(f"{path}: there is no row in it.", fix="To drop a paper, delete its file.")
    return Labels(GoldFileEdit.of(publication, workspace), rows)


def _read(
    path: Path, publication: Publication, workspace: Workspace, target: Target, notes: Notes
) -> tuple[str, list[Row]]:
    """The DOI that the file gives, and its rows."""
    from goldsets.importing.sheets import SUFFIXES, SheetSource

    if path.suffix.lower() not in SUFFIXES:
        content = read_json(path)
        keys = content if isinstance(content, dict) else {"experiments": content}
        keys = {key.strip().lower(): value for key, value in keys.items()}
        written = rows_from_json(keys.get("experiments"), path)
        read = Headers(target, {}).rows(written, path, row_places(path, len(written)), notes)
        return str(keys.get("doi") or ""), [row for row in read if row]
    found = list(SheetSource(path, {}).incoming(target, notes))
    if len(found) != 1:
        raise InputError(f"{path}: it must hold the rows of one paper, and has {len(found)}.")
    others = {each.id for each in workspace.gold.publications} - {publication.id, path.stem}
    if (title := found[0].title) in others:
        raise InputError(f"{path}: these are the labels of {title}, not of {publication.id}.")
    return found[0].doi, found[0].rows


def _require_all_read(notes: Notes, path: Path, workspace: Workspace) -> None:
    for name in notes.unknown_headers:
        cause = unknown_column_warning(str(path), name, workspace.profile)
        raise InputError(cause, fix="Rename or remove it, so that no label is lost.")
    for each in notes.skipped:
        raise InputError(
            f"{each.what}: {each.why}.", fix="Mend or remove it, so that no label is lost."
        )
