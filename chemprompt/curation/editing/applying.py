"""Writes confirmed corrections into the gold."""

from collections.abc import Sequence
from contextlib import nullcontext

from chembase.errors import CheckFailed, InputError
from chembase.viewable import Viewable
from chemprompt.curation.workspace import Workspace
from chemprompt.reports.tables import counted
from goldsets.editing.corrections import (
    CORRECTIONS,
    TEMPLATE,
    Correction,
    Edits,
    Refusal,
    plan,
    read_corrections,
)
from goldsets.editing.journal import CellChange
from metrics.checks.sanity import sanity
from metrics.matching.cells import Rules
from metrics.matching.tables import read_rows
from metrics.measures import unit_correctness
from optimizers.runs.observer import Observer
from optimizers.settings import GoldSettings, UserPath, setting


class ApplySettings(GoldSettings):
    """The keys of `gold apply`."""

    corrections: UserPath | None = setting(
        None, f"Where {CORRECTIONS} lies. By default in the topic's folder."
    )
    reviewer: str | None = setting(None, "Who confirmed them. By default your login name.")
    dry_run: bool = setting(False, "Show what would change, and write nothing.")


class Applied(Viewable):
    """The corrections that were written, and those that were refused."""

    main_table = "applied"

    dry_run: bool
    change: int | None
    """Its number in the journal. None if nothing was written."""
    applied: list[CellChange]
    already_applied: int
    refused: list[Refusal]


def apply_corrections(
    workspace: Workspace, settings: ApplySettings, observer: Observer
) -> tuple[Applied, CheckFailed | None]:
    path = settings.corrections or workspace.folder
    path = path / CORRECTIONS if path.is_dir() else path
    if path.name != CORRECTIONS or not path.is_file():
        cause = "no such file" if path.name == CORRECTIONS else f"only {CORRECTIONS} is applied"
        raise InputError(
            f"{path}: {cause}.",
            fix=f"Copy the entries of {TEMPLATE} that you have checked against the paper into a "
            f"file named {CORRECTIONS}. That is how you confirm them.",
        )
    entries = read_corrections(path)
    if any(entry.counts_from_0 and "gold" not in entry.model_fields_set for entry in entries):
        observer.warned(
            f'{path}: "row": 0 is what tables and messages call row 1. To give the number that '
            'they show, write "row_number".'
        )
    edits, number = correct_cells(workspace, entries, settings.reviewer, dry_run=settings.dry_run)
    for cell in edits.cells:
        row = read_rows([{cell.column: cell.after}], workspace.profile.columns, "saved")
        checks = unit_correctness(row, workspace.profile), sanity(row, Rules(workspace.profile))
        for failure in (failure for each in checks for failure in each.failures):
            observer.warned(f"{cell.publication}, row {cell.row + 1}: {failure}.")
    result = Applied(
        dry_run=settings.dry_run,
        change=number,
        applied=edits.cells,
        already_applied=edits.already,
        refused=edits.refused,
    )
    refusal = CheckFailed(
        f"{path}: {len(edits.refused)} of its entries cannot be applied.",
        fix="Hold them against today's gold file, then mend or remove them.",
    )
    return result, refusal if edits.refused else None


def correct_cells(
    workspace: Workspace,
    corrections: Sequence[Correction],
    reviewer: str | None,
    *,
    dry_run: bool = False,
) -> tuple[Edits, int | None]:
    """What became of the corrections, and the change's number if any was written."""
    with nullcontext() if dry_run else workspace.journal.locked():
        edits = plan(corrections, workspace.gold)
        if dry_run or not edits.cells:
            return edits, None
        with workspace.journal.recording("apply", reviewer) as pending:
            pending.change.cells = edits.cells
            pending.change.summary = f"{counted(len(edits.cells), 'cell')} corrected"
            for document in edits.changed:
                pending.write(document.path, document.to_bytes())
    return edits, pending.change.number
