"""Propose synonyms from stored extractions, and add the accepted ones."""

from chemprompt.cli.command import Command
from chemprompt.curation.editing.synonyms import (
    Aliases,
    AliasesSettings,
    alias_file,
    review_aliases,
)
from chemprompt.curation.workspace import Workspace
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.tables import Block, Table, counted
from optimizers.runs.observer import Observer


def aliases(settings: AliasesSettings, observer: Observer) -> Outcome[Aliases]:
    workspace = Workspace.open(settings)
    result = review_aliases(workspace, settings, observer)
    if not result.accepted:
        return Outcome(result, _listed(result, workspace.keys))
    pairs = "; ".join(f"{each.gold} = {each.extracted}" for each in result.accepted)
    return Outcome(result, [f"Added to {alias_file(workspace, settings.paper or None)}: {pairs}."])


def _listed(result: Aliases, keys: str) -> list[Block]:
    basis = f"F1 is {result.f1:.3f} over {counted(result.replies, 'stored answer')}."
    if not result.proposals:
        return [f"{basis} No row differs from the gold in names alone."]
    header = ("Id", "Column", "Gold", "Extracted", "Cells", "Papers", "F1")
    rows = [
        (
            p.id,
            p.column,
            p.gold,
            p.extracted,
            str(p.cells),
            str(len(p.publications)),
            f"{p.gain:+.3f}",
        )
        for p in result.proposals
    ]
    return [
        Table(header, rows, text_columns=4),
        f"{basis} A wrong alias raises it too, and a paper's own label (complex 1) means something "
        "else in the next paper. Accept such a one with paper=<id>, and without it what is one "
        f"thing everywhere: chemprompt gold aliases {keys} accept=<id>,<id>",
    ]


COMMAND = Command(AliasesSettings, aliases, "chemprompt gold aliases topic=<Topic>", "topic")
