"""The `factorial` strategy: diagnose, propose, screen and race.

The start reads some training papers, and its errors are ranked by their headroom (`diagnosis`).
Each kind of error suggests an edit: a rule (`rules`), worked examples (`examples`, `typical`), a
deletion (`seed_edits`), or a proposer's point. A batch reads each of its papers twice, with
opposite halves of the open edits (`design`, `screen`), which gives every edit's effect
(`effects`). An edit is dropped once it is unlikely to pay for its tokens.

The likely edits are joined, and that page meets the best so far on validation papers (`race`). A
deletion or rewording must be all but sure, since it may harm prose that no score measures. A kept
edit that later evidence turns against is pruned, unless the page is probably worse without it.

Where the system part leads the request, the rules follow the examples, so that the screened pages
share a long prefix, which the model reads once.
"""

from optimizers.strategies.factorial.campaign import STRATEGY

__all__ = ["STRATEGY"]
