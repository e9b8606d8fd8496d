"""Leads that are clear on a few papers, and the end of a search that the budget cut off."""

from collections.abc import Sequence
from functools import cache
from math import sqrt
from statistics import fmean, median_low

from metrics.scoring.scorer import PaperScore, Scorer
from optimizers.history import History
from optimizers.search import Search

# On one paper: 2.5 standard deviations of the difference between two replies to it.
_CLEAR_LEAD = 0.4
# Of many pages that read one paper each, some lead because the rival's reply failed.
_PAPERS_FOR_A_LEAD = 2


def conclude(search: Search, history: History, scorer: Scorer) -> None:
    """Ends a search. A page that clearly led when the budget cut it off still wins."""
    history.close()
    papers, answers = {p.id: p for p in (*search.train, *search.validation)}, history.answers

    @cache
    def score(page_id: str, paper: str) -> PaperScore:
        return scorer(papers[paper], answers[page_id][1][paper])

    judged = {trial.candidate for trial in history.trials if trial.complete}
    for page_id in sorted(answers.keys() - judged):
        (page, own), best = answers[page_id], history.best_page.id
        _, rival = answers.get(best, (None, {}))
        shared = sorted(own.keys() & rival.keys() - history.refused.keys())
        if not shared or len(shared) < min(_PAPERS_FOR_A_LEAD, len(rival)):
            continue
        leads = [score(page_id, p).score - score(best, p).score for p in shared]
        if is_clear_lead(leads) and search.admits(page):
            note = f"{search.changes(page)}, clearly ahead when the search ended"
            search.record(page, [score(page_id, p) for p in shared], note, wins=True)


def is_clear_lead(leads: Sequence[float]) -> bool:
    """Whether a page's leads on some papers are more than luck, or a failed reply, explains."""
    return min(fmean(leads), median_low(leads)) > _CLEAR_LEAD / sqrt(len(leads))
