"""No search: the seed goes straight to the test."""

from optimizers.search import Search


class Baseline:
    needs_proposer = False
    searches = False

    def run(self, search: Search) -> str:
        return "baseline does not search"


STRATEGY = Baseline()
