"""Take back a change to the gold set, or list the journal."""

from chemprompt.cli.command import Command
from chemprompt.curation.editing.undoing import Undone, UndoSettings, undo_change
from chemprompt.curation.reviews import changes_table
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.tables import Block, Table
from goldsets.editing.journal import Change
from optimizers.runs.observer import Observer


def undo(settings: UndoSettings, observer: Observer) -> Outcome[Undone]:
    result = undo_change(settings)
    if not (change := result.undone):
        return Outcome(result, [_listed(result.journal)])
    swapped = [c.model_copy(update={"before": c.after, "after": c.before}) for c in change.cells]
    blocks: list[Block] = [changes_table(swapped)] if swapped else []
    verb = "would be" if settings.dry_run else "is"
    blocks.append(f"Change {change.number} ({change.action}: {change.summary}) {verb} undone.")
    return Outcome(result, blocks)


def _listed(changes: list[Change]) -> Block:
    undone = {change.undoes for change in changes}
    rows = [
        (str(c.number), f"{c.time:%Y-%m-%d %H:%M}", c.by, c.action, c.summary + mark)
        for c in changes
        for mark in [" (undone)" if c.number in undone else ""]
    ]
    header = ("Change", "When (UTC)", "By", "Command", "What")
    return Table(header, rows, text_columns=5) if rows else "The journal is empty."


COMMAND = Command(UndoSettings, undo, "chemprompt gold undo topic=<Topic>", "topic")
