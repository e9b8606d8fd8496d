"""Record a person's labels for a paper, which turns a draft into gold."""

from chemprompt.cli.command import Command
from chemprompt.curation.labelling.confirming import Confirmed, ConfirmSettings, confirm_labels
from chemprompt.curation.workspace import Workspace
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.tables import counted
from optimizers.runs.observer import Observer


def confirm(settings: ConfirmSettings, observer: Observer) -> Outcome[Confirmed]:
    workspace = Workspace.open(settings)
    result = confirm_labels(workspace, settings, observer)
    sentence = (
        f"{result.reviewer} has confirmed {counted(result.rows, 'row')} of {result.id}. Against "
        f"what {workspace.paths[result.id]} held, {counted(result.cells_changed, 'cell')} changed."
    )
    return Outcome(result, [sentence])


COMMAND = Command(
    ConfirmSettings,
    confirm,
    'chemprompt gold confirm topic=<Topic> paper=<id> labels=checked.csv reviewer="<your name>"',
    "topic",
)
