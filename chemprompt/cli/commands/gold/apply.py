"""Write the corrections that a person has confirmed into the gold."""

from chemprompt.cli.command import Command
from chemprompt.curation.editing.applying import Applied, ApplySettings, apply_corrections
from chemprompt.curation.reviews import changes_table
from chemprompt.curation.workspace import Workspace
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.tables import Block, counted
from optimizers.runs.observer import Observer


def apply(settings: ApplySettings, observer: Observer) -> Outcome[Applied]:
    workspace = Workspace.open(settings)
    result, failure = apply_corrections(workspace, settings, observer)
    cells, number = counted(len(result.applied), "cell"), result.change
    blocks: list[Block] = [changes_table(result.applied)] if result.applied else []
    blocks += [f"Entry {each.entry} is refused. {each.reason}" for each in result.refused]
    if result.already_applied:
        blocks.append(f"Already as corrected: {counted(result.already_applied, 'cell')}.")
    undo = f"chemprompt gold undo {workspace.keys} change={number}"
    done = f"{cells} corrected. To take that back: {undo}" if number else "Nothing was written."
    blocks.append(f"{cells} would be corrected. {done}" if settings.dry_run else done)
    return Outcome(result, blocks, failure)


COMMAND = Command(ApplySettings, apply, "chemprompt gold apply topic=<Topic> --dry-run", "topic")
