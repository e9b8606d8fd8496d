"""Propose synonyms from stored extractions, and add the accepted ones."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator

from chembase.errors import InputError
from chemprompt.cli.command import Command, Outcome
from chemprompt.curation.editing.synonyms import Proposal, propose
from chemprompt.curation.replies import ReplyKeys, gather
from chemprompt.curation.workspace import Shelf
from chemprompt.reports.tables import Block, Table, counted
from goldsets.editing.aliases import with_pairs
from optimizers.runs.observer import Observer
from optimizers.settings import GoldSettings, setting


class AliasesSettings(ReplyKeys, GoldSettings):
    accept: Annotated[
        str | None, BeforeValidator(lambda v: ",".join(map(str, v)) if isinstance(v, list) else v)
    ] = setting(None, "The ids of the proposals to add to aliases.json, with commas between them.")
    reviewer: str | None = setting(None, "Who accepts them. By default your login name.")
    limit: int = setting(30, "Weigh the so many most frequent pairs. 0 weighs all.", ge=0)


class Aliases(BaseModel):
    f1: float
    """Over all stored replies, before any alias is added."""
    replies: int
    proposals: list[Proposal]
    accepted: list[Proposal]


def aliases(settings: AliasesSettings, observer: Observer) -> Outcome[Aliases]:
    shelf = Shelf.open(settings)
    replies = gather(settings, shelf.profile)
    for warning in replies.warnings:
        observer.warned(warning)
    answers = [(p, a) for p in shelf.gold.publications if p.confirmed for a in replies.of(p)]
    if not answers:
        raise InputError(
            f"There is no stored reply for {shelf.profile.topic} in {settings.runs}.",
            fix="Make a run first, or name a folder with runs= or extracted=.",
        )
    f1, proposals = propose(answers, shelf.rules, shelf.gold.synonyms, settings.limit or None)
    by_id = {proposal.id: proposal for proposal in proposals}
    wanted = dict.fromkeys((settings.accept or "").replace(",", " ").split())
    if unknown := [name for name in wanted if name not in by_id]:
        raise InputError(f"No proposal has the id {unknown[0]}.", fix="List them without accept=.")
    accepted = [by_id[name] for name in wanted]
    result = Aliases(f1=f1, replies=len(answers), proposals=proposals, accepted=accepted)
    if not accepted:
        return Outcome(result, _listed(result, shelf.keys))
    path, pairs = shelf.folder / "aliases.json", [(each.gold, each.extracted) for each in accepted]
    with shelf.journal.recording("aliases", settings.reviewer) as pending:
        pending.write(path, with_pairs(path, pairs))
        pending.change.summary = "; ".join(" = ".join(pair) for pair in pairs)
    return Outcome(result, [f"Added to {path}: {pending.change.summary}."])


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
        "else in the next paper. Add only what is one thing everywhere: "
        f"chemprompt gold aliases {keys} accept=<id>,<id>",
    ]


COMMAND = Command(AliasesSettings, aliases, "chemprompt gold aliases topic=<Topic>", "topic")
