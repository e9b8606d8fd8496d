"""Pre-fill gold files from a model's extraction, for a person to confirm."""

from chembase.errors import InputError
from chembase.shell import shell_words
from chemprompt.cli.command import Command
from chemprompt.curation.labelling.drafting import Drafted, DraftSettings, draft_gold, with_workbook
from chemprompt.curation.workspace import Workspace
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.tables import Block, Table, counted
from optimizers.runs.observer import Observer


def draft(settings: DraftSettings, observer: Observer) -> Outcome[Drafted]:
    if (settings.paper is None) == (settings.min_count is None):
        raise InputError("Either paper= or min_count= is required.", fix=f"As in: {_EXAMPLE}")
    workspace = Workspace.open(settings, may_be_empty=True)
    result, failure = draft_gold(workspace, settings, observer)
    if result.drafts:
        result = with_workbook(result, workspace, observer)
    return Outcome(result, _summary(result, workspace.keys), failure)


def _summary(result: Drafted, keys: str) -> list[Block]:
    blocks: list[Block] = [f"{name} was skipped: {why}." for name, why in result.skipped.items()]
    if not result.drafts:
        return [
            *blocks,
            f"No draft was made. The topic has {counted(result.gold_files, 'gold file')}.",
        ]
    rows = [(each.path, *map(str, (each.rows, each.cells, each.found))) for each in result.drafts]
    return [
        Table(("Draft", "Rows", "Cells", "Found in the paper"), rows),
        *blocks,
        "These are model-labelled and unconfirmed, and are scored only with drafts=true. Check "
        f"them beside their papers: chemprompt review {keys}",
        f"Or correct and tick them in {result.workbook}, then run: chemprompt gold confirm {keys} "
        f'{shell_words(labels=result.workbook)} reviewer="<your name>"',
    ]


_EXAMPLE = "chemprompt gold draft topic=<Topic> min_count=20 model=openai/gpt-6.1-sol max_usd=5"
COMMAND = Command(DraftSettings, draft, _EXAMPLE, "topic")
