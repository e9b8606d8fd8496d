"""Writes tables that a person has checked into the gold. Every way of confirming ends here."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from chembase.files import fingerprint
from chembase.limits import check_table
from chemprompt.curation.labelling.files import GoldFileEdit
from chemprompt.curation.shown import without_commas
from chemprompt.curation.workspace import Workspace
from chemprompt.reports.tables import counted
from goldsets.editing.journal import Pending
from metrics.matching.cells import Rules
from metrics.matching.tables import compare_tables, read_rows
from topics.profile import Profile, Row


@dataclass(frozen=True)
class Labels:
    """A paper's checked rows, in the gold's units, and the file that they go into."""

    file: GoldFileEdit
    rows: list[Row]
    source: str | None = None
    """The name of the workbook that they come from."""


class ConfirmedPaper(BaseModel):
    """A paper whose table a person has confirmed."""

    id: str
    rows: int
    cells_changed: int
    """Against what the gold file, or the model's extraction, held."""


def record_labels(
    workspace: Workspace, labels: Sequence[Labels], reviewer: str
) -> tuple[list[ConfirmedPaper], int]:
    """As one change, whose number comes last. The files must have been read under the lock."""
    with workspace.journal.recording("confirm", reviewer) as pending:
        papers = [_record(each, workspace.profile, pending) for each in labels]
        what = papers[0].id if len(papers) == 1 else counted(len(papers), "paper")
        pending.change.summary = f"{what}, {counted(sum(p.rows for p in papers), 'row')}"
    return papers, pending.change.number


def _record(labels: Labels, profile: Profile, pending: Pending) -> ConfirmedPaper:
    document, rows = labels.file.document, labels.rows
    before = [row for row in document.rows(profile) if row]
    if rows != before or document.get("experiments") is None:  # Or they stay as they are written.
        rows = [{n: without_commas(t, profile.by_name[n]) for n, t in r.items()} for r in rows]
        check_table(rows, document.path)
        document.set_rows(rows, profile)
        document.rows(profile)  # Raises for a file that could not be read again.
    review = {
        "reviewer": pending.change.by,
        "date": f"{pending.change.time:%Y-%m-%d}",
        "labels": fingerprint(rows)[:16],
    }
    if document.get("confirmed") is False:
        document.update(origin="model-drafted, then confirmed by a person")
    document.update(confirmed=True)
    if labels.source:
        review |= {"from": labels.source, "version": document.version}
    earlier = document.get("reviews")
    document.update(reviews=[*(earlier if isinstance(earlier, list) else []), review])
    labels.file.write(pending)
    pending.change.labels[document.path.stem] = rows
    changed = _cells_changed(before, labels.rows, profile)
    return ConfirmedPaper(id=document.path.stem, rows=len(rows), cells_changed=changed)


def _cells_changed(before: Sequence[Row], after: Sequence[Row], profile: Profile) -> int:
    names = {name for row in (*before, *after) for name in row}
    columns = [column for column in profile.columns if column.name in names]
    old, new = (read_rows(each, columns, "saved") for each in (before, after))
    compared = compare_tables(old, new, columns, Rules(profile, tolerance=0))
    return sum(cell.expected != cell.got for row in compared for cell in row.cells)
