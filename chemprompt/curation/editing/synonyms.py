"""Names that may be one thing, judging by the rows that they stand in."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator

from chembase.errors import InputError
from chembase.files import fingerprint
from chembase.viewable import Viewable
from chemprompt.curation.replies import ReplyKeys, gather
from chemprompt.curation.workspace import Workspace
from goldsets.editing.aliases import add_aliases
from goldsets.editing.documents import find_publication
from goldsets.gold import Publication
from goldsets.registry import with_aliases
from metrics.matching.cells import UNRESOLVED, Rules
from metrics.matching.suggestions import differ_by_a_component
from metrics.matching.tables import CellVerdict, Counts, RowVerdict
from metrics.scoring.scorer import Answer, Scorer
from optimizers.runs.observer import Observer
from optimizers.settings import GoldSettings, setting
from topics.cells import read_cell
from topics.names import Lexicon, Name

ALIASES = "aliases.json"
_LONGEST_NAME = 200


class AliasProposal(BaseModel):
    """Two names that may mean one thing, and the F1 that an alias for them would add."""

    id: str
    """Stays the same as long as the two names do."""
    gold: str
    extracted: str
    column: str
    cells: int
    publications: list[str]
    f1: float
    """With this alias alone added."""
    gain: float


def propose(
    answers: Sequence[tuple[Publication, Answer]],
    rules: Rules,
    synonyms: Sequence[Sequence[str]],
    most: int | None,
) -> tuple[float, list[AliasProposal]]:
    """Today's F1, and the `most` frequent pairs of names with their effect on it."""
    scores = [Scorer(rules)(publication, answer) for publication, answer in answers]
    total = sum((score.counts for score in scores), Counts())
    seen: dict[tuple[Name, Name], list[tuple[str, CellVerdict]]] = defaultdict(list)
    names = [_names(s.publication.rows, rules) for s in scores]
    for score, in_gold in zip(scores, names, strict=True):
        for row in score.rows:
            for pair, cell in _odd_names(row, rules):
                if pair[1] not in in_gold:  # Or the gold itself tells the two apart.
                    seen[pair].append((score.publication.id, cell))
    proposals = []
    for pair, _ in Counter({pair: len(cells) for pair, cells in seen.items()}).most_common(most):
        cell = seen[pair][0][1]
        lexicon = Lexicon(with_aliases(synonyms, [[cell.expected, cell.got]]))
        scorer, after = Scorer(replace(rules, lexicon=lexicon)), Counts()
        for score, in_gold in zip(scores, names, strict=True):
            touched = any(lexicon.same(name, pair[0]) for name in in_gold)
            after += scorer.count(score.publication, score.answer) if touched else score.counts
        proposals.append(
            AliasProposal(
                id=fingerprint([name.key for name in pair])[:6],
                gold=cell.expected,
                extracted=cell.got,
                column=cell.column,
                cells=len(seen[pair]),
                publications=sorted({name for name, _ in seen[pair]}),
                f1=after.f1,
                gain=after.f1 - total.f1,
            )
        )
    return total.f1, sorted(proposals, key=lambda proposal: (-proposal.gain, proposal.id))


def _names(rows: Sequence[dict[str, str]], rules: Rules) -> set[Name]:
    columns = rules.profile.by_name
    values = (read_cell(text, columns[name]).value for row in rows for name, text in row.items())
    return {value for value in values if isinstance(value, Name)}


def _odd_names(row: RowVerdict, rules: Rules) -> Iterator[tuple[tuple[Name, Name], CellVerdict]]:
    """The pairs of names that differ, if those are all that the row's values differ in."""
    differing = [
        cell
        for cell in row.cells
        if cell.verdict.outcome == "mismatch" or (cell.verdict == UNRESOLVED and cell.got)
    ]
    pairs = []
    for cell in differing:
        column = rules.profile.by_name[cell.column]
        a, b = (read_cell(text, column).value for text in (cell.expected, cell.got))
        if column.numeric or not isinstance(a, Name) or not isinstance(b, Name):
            return
        both_known = None not in (rules.lexicon.identity(a), rules.lexicon.identity(b))
        if both_known or len(cell.expected + cell.got) >= 2 * _LONGEST_NAME:
            continue
        if not differ_by_a_component(cell.expected, cell.got, rules.lexicon):
            pairs.append(((a, b), cell))
    mismatches = sum(cell.verdict.outcome == "mismatch" for cell in differing)
    if sum(cell.verdict.outcome == "match" for cell in row.cells) >= max(mismatches, 1):
        yield from pairs


class AliasesSettings(ReplyKeys, GoldSettings):
    """The keys of `gold aliases`."""

    accept: Annotated[
        str | None, BeforeValidator(lambda v: ",".join(map(str, v)) if isinstance(v, list) else v)
    ] = setting(None, "The ids of the proposals to add to aliases.json, with commas between them.")
    paper: str | None = setting(None, "Accept them for this gold file alone, by its id or DOI.")
    reviewer: str | None = setting(None, "Who accepts them. By default your login name.")
    limit: int = setting(30, "Weigh the so many most frequent pairs. 0 weighs all.", ge=0)


class Aliases(Viewable):
    """The proposed aliases, and those of them that were added."""

    main_table = "proposals"

    f1: float
    """Over all stored replies, before any alias is added."""
    replies: int
    proposals: list[AliasProposal]
    accepted: list[AliasProposal]


def alias_file(workspace: Workspace, paper: str | None) -> Path:
    """Where an alias for one paper is kept, or else one for the topic."""
    if paper is None:
        return workspace.folder / ALIASES
    return workspace.paths[find_publication(paper, workspace.gold).id]


def review_aliases(workspace: Workspace, settings: AliasesSettings, observer: Observer) -> Aliases:
    paper = alias_file(workspace, settings.paper) if settings.paper else None
    replies = gather(settings, workspace.profile)
    for warning in replies.warnings:
        observer.warned(warning)
    answers = [(p, a) for p in workspace.gold.publications if p.confirmed for a in replies.of(p)]
    if not answers:
        raise InputError(
            f"There is no stored reply for {workspace.profile.topic} in {settings.runs}.",
            fix="Make a run first, or name a folder with runs= or extracted=.",
        )
    f1, proposals = propose(
        answers, workspace.rules, workspace.gold.synonyms, settings.limit or None
    )
    by_id = {proposal.id: proposal for proposal in proposals}
    wanted = dict.fromkeys((settings.accept or "").replace(",", " ").split())
    if unknown := [name for name in wanted if name not in by_id]:
        raise InputError(f"No proposal has the id {unknown[0]}.", fix="List them without accept=.")
    accepted = [by_id[name] for name in wanted]
    if pairs := [(each.gold, each.extracted) for each in accepted]:
        add_aliases(workspace.journal, pairs, settings.reviewer, gold_file=paper)
    return Aliases(f1=f1, replies=len(answers), proposals=proposals, accepted=accepted)
