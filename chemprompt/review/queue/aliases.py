"""Items about two names that may mean one thing."""

import re
from dataclasses import dataclass

from chembase.errors import InputError
from chemprompt.curation.editing.synonyms import AliasProposal
from chemprompt.reports.tables import counted
from chemprompt.review.queue.items import Choice, Decision, Item, Priority
from chemprompt.review.queue.live_gold import LiveGold
from goldsets.editing.aliases import add_aliases
from metrics.scoring.paper_rules import rules_for
from topics.names import read_name

_LABEL = re.compile(r"(?:[a-z]+\.? |[a-z])?\(?\d{1,2}[a-z]?['′]?\)?", re.I)
"""As in 1a, G2 and complex 3."""


@dataclass(frozen=True)
class Alias:
    """A proposed alias, until it holds in each paper that it was seen in."""

    proposal: AliasProposal
    rank: int
    """From 0, by its gain."""

    def item(self, gold: LiveGold) -> Item | None:
        own, name = self.proposal, f"alias:{self.proposal.id}"
        a, b, rules = read_name(own.gold), read_name(own.extracted), gold.workspace.rules
        papers = [
            paper
            for paper in own.publications
            if paper in gold.publications
            and not rules_for(gold.publications[paper], rules).lexicon.same(a, b)
        ]
        if not papers or gold.decided.get(name) == "rejected":
            return None
        reasons = [
            f"They differ in {counted(own.cells, 'cell')} of rows that otherwise agree. "
            f"As one thing they change F1 by {own.gain:+.3f}."
        ]
        label, other = sorted((own.gold, own.extracted), key=len)
        is_known = label in other or rules.lexicon.identity(read_name(label)) is not None
        if _LABEL.fullmatch(label) and not is_known:
            reasons.append(
                f"{label} looks like a paper's own label. Accept it for that paper only."
            )
        rows = [n for n, row in enumerate(gold.rows(papers[0])) if row.get(own.column) == own.gold]
        return Item(
            id=name,
            kind="alias",
            paper=papers[0],
            papers=papers,
            title=f"{own.gold} = {own.extracted}?",
            reasons=reasons,
            priority=Priority.after(self.rank, Priority.ALIAS + 0.9),
            row=min(rows, default=None),
            rows=rows,
            column=own.column,
            gold=own.gold,
            value=own.extracted,
            actions={"accept": "They are one thing", "reject": "They are not the same"},
        )

    def decide(self, item: Item, choice: Choice, gold: LiveGold) -> Decision:
        pair, workspace = (self.proposal.gold, self.proposal.extracted), gold.workspace
        if choice.verdict == "rejected":
            with gold.deciding("reject", item, choice) as pending:
                return Decision(change=pending.change.number, message="They stay two things.")
        if choice.paper and choice.paper not in item.papers:
            raise InputError(f"The two names do not differ in {choice.paper}.")
        file = workspace.paths[choice.paper] if choice.paper else None
        change = add_aliases(workspace.journal, [pair], choice.reviewer, gold_file=file)
        where = f"in {choice.paper} alone" if choice.paper else "in every paper of the topic"
        return Decision(change=change, message=f"{pair[0]} = {pair[1]}, {where}.")
