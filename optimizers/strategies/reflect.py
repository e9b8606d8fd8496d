"""The wiki's present loop: a model rewrites the best prompt from its errors, round after round."""

from statistics import fmean

import dspy

from optimizers.search import Search, spread
from programs.gateway.budget import BudgetSpent
from programs.page import Page
from programs.proposer import UNREADABLE

_ROUNDS = 5
_PAPERS_A_ROUND = 4
_MEMORY_CHARS = 4000


class Rewrite(dspy.Signature):
    """Improve the instructions for extracting experiments from chemistry papers, so that the
    errors do not recur. Give general rules, with no number or name from these papers. Do not
    repeat what has been tried. The reply format is added separately."""

    instructions_now: str = dspy.InputField()
    errors: str = dspy.InputField(desc="what these instructions got wrong on a few papers")
    memory: str = dspy.InputField(desc="what has been tried, and how it scored")
    new_instructions: str = dspy.OutputField()


class Reflect:
    needs_proposer = True
    searches = True

    def run(self, search: Search) -> str:
        papers = spread(search.train, search.random)[:_PAPERS_A_ROUND]
        start = fmean(score.score for score in search.measure_start())
        _leave_best(search)
        for line in range(1, search.options.candidates + 1):
            best, best_score = search.start, start
            for number in range(1, (search.options.iterations or _ROUNDS) + 1):
                errors = [search.metric.feedback(s) for s in search.measure(best, papers)]
                if search.calls_left <= len(search.panel):
                    raise BudgetSpent("max_calls")
                page = _rewritten(best, errors, search)
                if page is None or not search.admits(page):
                    continue
                scores = search.measure(page, search.panel)
                of_line = f" of line {line}" if search.options.candidates > 1 else ""
                search.record(page, scores, f"rewrite {number}{of_line}: {_new_words(page, best)}")
                _leave_best(search)
                if (score := fmean(each.score for each in scores)) > best_score:
                    best, best_score = page, score
        return "it had run all its iterations"


def _rewritten(page: Page, errors: list[str], search: Search) -> Page | None:
    text = search.proposer.ask(
        Rewrite,
        instructions_now=page.instructions,
        errors="\n\n".join(errors),
        memory=search.memory[-_MEMORY_CHARS:],
    ).new_instructions
    return (
        None
        if text == UNREADABLE
        else search.gold_values.removed_from(page.with_instructions(text))
    )


def _new_words(page: Page, before: Page) -> str:
    """The start of what is new, so that the memory tells one rewrite from another."""
    new = [line for line in page.instructions.splitlines() if line not in before.instructions]
    words = " ".join(new).split()
    return " ".join(words[:12]) + (" …" if words[12:] else "") or "shorter"


def _leave_best(search: Search) -> None:
    search.save("best_prompt.txt", search.best_page.render())


STRATEGY = Reflect()
