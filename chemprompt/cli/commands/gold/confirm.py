"""Record a person's labels for one paper or many, which turns drafts into gold."""

from chemprompt.cli.command import Command
from chemprompt.curation.labelling.confirming import Confirmed, ConfirmSettings, confirm_labels
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.tables import Block, Table, counted
from optimizers.runs.observer import Observer


def confirm(settings: ConfirmSettings, observer: Observer) -> Outcome[Confirmed]:
    result, failure = confirm_labels(settings, observer)
    blocks: list[Block] = []
    if result.papers[1:]:
        rows = [(each.id, str(each.rows), str(each.cells_changed)) for each in result.papers]
        blocks.append(Table(("Paper", "Rows", "Cells changed"), rows))
    what = counted(len(result.papers), "paper") if result.papers[1:] else result.id
    blocks.append(
        f"{result.reviewer} has confirmed {counted(result.rows, 'row')} of {what}, with "
        f"{counted(result.cells_changed, 'cell')} changed."
        if result.papers
        else "The gold is unchanged."
    )
    for why in dict.fromkeys(why for why in result.left.values() if why not in str(failure)):
        names = [name for name, reason in result.left.items() if reason == why]
        more = f" and {len(names) - 5} more" if names[5:] else ""
        blocks.append(f"Left, as {why}: {', '.join(names[:5])}{more}.")
    return Outcome(result, blocks, failure)


COMMAND = Command(
    ConfirmSettings,
    confirm,
    'chemprompt gold confirm topic=<Topic> labels=gold_drafts.xlsx reviewer="<your name>"',
    "topic",
)
