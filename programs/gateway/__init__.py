"""The one door to every model: reply store, budget, retries and ledger."""
