"""Pre-fill gold files from a model's extraction, for a person to confirm."""

from chembase.errors import InputError
from chembase.shell import shell_words
from chemprompt.cli.command import Command
from chemprompt.curation.labelling.drafting import Drafted, DraftSettings, draft_gold
from chemprompt.curation.workspace import Workspace
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.tables import Block, Table, counted
from optimizers.runs.observer import Observer


def draft(settings: DraftSettings, observer: Observer) -> Outcome[Drafted]:
    if (settings.paper is None) == (settings.min_count is None):
        raise InputError("Either paper= or min_count= is required.", fix=f"As in: {_EXAMPLE}")
    workspace = Workspace.open(settings, may_be_empty=True)
    result, failure = draft_gold(workspace, settings, observer)
    return Outcome(result, _summary(result, workspace.keys), failure)


def _summary(result: Drafted, keys: str) -> list[Block]:
    blocks: list[Block] = [f"{name} was skipped: {why}." for name, why in result.skipped.items()]
    if not result.drafts:
        return [
            *blocks,
            f"No draft was made. The topic has {counted(result.gold_files, 'gold file')}.",
        ]
    rows = [(each.path, *map(str, (each.rows, each.cells, each.found))) for each in result.drafts]
    first = result.drafts[0]
    return [
        Table(("Draft", "Rows", "Cells", "Found in the paper"), rows),
        *blocks,
        "These are model-labelled and unconfirmed, and are scored only with drafts=true. Correct "
        f"each against its paper, then run: chemprompt gold confirm {keys} "
        f'{shell_words(paper=first.id, labels=first.path)} reviewer="<your name>"',
    ]


_EXAMPLE = "chemprompt gold draft topic=<Topic> min_count=20 model=openai/o3 max_usd=5"
COMMAND = Command(DraftSettings, draft, _EXAMPLE, "topic")
