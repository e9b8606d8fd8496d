"""Takes back a change in a gold set's journal."""

from collections.abc import Callable
from pathlib import Path

from chembase.errors import CheckFailed, InputError
from chembase.viewable import Viewable
from chemprompt.curation.workspace import Workspace
from goldsets.editing.corrections import plan, reversal, reversed_cells
from goldsets.editing.journal import Change, Journal
from goldsets.goldset import GoldSet, locate
from optimizers.settings import GoldSettings, setting


class UndoSettings(GoldSettings):
    """The keys of `gold undo`."""

    change: int | None = setting(None, "Its number. By default the last one in force.", ge=1)
    list: bool = setting(False, "List the journal, and undo nothing.")
    dry_run: bool = setting(False, "Show what would be taken back, and write nothing.")


class Undone(Viewable):
    """The change that was taken back, and the journal afterwards."""

    main_table = "journal"

    dry_run: bool
    undone: Change | None
    journal: list[Change]


def undo_change(settings: UndoSettings) -> Undone:
    # The gold is not loaded, since the change to take back may be what broke it.
    journal = Journal(locate(settings.topic, settings.data)[1])
    change = None
    if settings.dry_run and not settings.list:
        change = _chosen(journal, settings.change)
        _restored(change, journal, lambda: Workspace.open(settings).gold)
    elif not settings.list:
        change = take_back(journal, settings.change, lambda: Workspace.open(settings).gold)
    return Undone(dry_run=settings.dry_run, undone=change, journal=journal.changes())


def take_back(
    journal: Journal, number: int | None, gold: Callable[[], GoldSet], by: str | None = None
) -> Change:
    """Undoes the change with this number, or the last one, and returns it."""
    with journal.locked():
        change = _chosen(journal, number)
        restored = _restored(change, journal, gold)
        with journal.recording("undo", by) as pending:
            pending.change.undoes = change.number
            pending.change.summary = f"change {change.number} taken back"
            for path, content in restored.items():
                pending.write(path, content)
    return change


def _chosen(journal: Journal, number: int | None) -> Change:
    changes = [change for change in journal.in_force() if number in (None, change.number)]
    if not changes:
        what = "no change" if number is None else f"no change {number}"
        raise InputError(f"{journal.folder}: {what} is in force.", fix="--list shows the journal.")
    return changes[-1]


def _restored(
    change: Change, journal: Journal, gold: Callable[[], GoldSet]
) -> dict[Path, bytes | None]:
    restored, edited = reversal(change, journal)
    reason = f"{edited[0]} has been changed since." if edited else ""
    later = [c for c in journal.in_force() if c.number > change.number and c.action != "apply"]
    replaced = {journal.file(name) for c in later for name in c.files}  # Rows may have moved.
    if edited and change.action == "apply" and not replaced & set(edited):
        edits = plan(reversed_cells(change, edited), gold())
        restored |= {document.path: document.to_bytes() for document in edits.changed}
        reason = edits.refused[0].reason if edits.refused else ""
    if reason:
        raise CheckFailed(
            f"Change {change.number} cannot be undone without losing a later edit. {reason}",
            fix=f"Undo the later changes first. The files as they were are in {journal.folder}.",
        )
    return restored
