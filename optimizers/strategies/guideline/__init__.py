"""The `guideline` strategy: has the curators' conventions written down, and races those pages.

A proposer's request holds the page with its reply format, fill rates and error counts. For some
training papers it adds the curators' and the model's whole tables, the passages behind their rows,
and some like them that gave no row. It stays within about 25,000 tokens by leaving out papers, and
cuts nothing. The proposer answers with short points, and may reword or remove sentences about the
table. With `si=true`, the pages lack any ban on supplements.

The highest mean score wins a race if it beats the best so far by the price of its tokens. If no
page wins, worked examples join the next race. `sizes` divides the calls among the steps.
"""

from optimizers.strategies.guideline.campaign import STRATEGY

__all__ = ["STRATEGY"]
