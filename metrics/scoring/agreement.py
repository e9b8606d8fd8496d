"""What can be said against an answer without gold, and how far two answers agree."""

from collections.abc import Sequence

from metrics import measures
from metrics.checks.results import shown
from metrics.checks.sanity import sanity
from metrics.grounding.index import PaperIndex
from metrics.grounding.sources import find_sources
from metrics.matching.cells import Rules
from metrics.matching.tables import count_cells, read_rows
from metrics.scoring.scorer import Answer


def doubts_about(
    answer: Answer, pages: Sequence[str], rules: Rules, min_grounded: float
) -> list[str]:
    """Each starts with the check that failed: form, sanity or grounding."""
    profile, extraction = rules.profile, answer.extraction
    rows = read_rows(extraction.rows, profile.columns, answer.origin)
    form = [*extraction.problems, *measures.layout(extraction, profile).failures]
    if not form and not any(measures.filled_cells(rows, profile)):
        form = ["the table is empty"]
    insane = [*measures.unit_correctness(rows, profile).failures, *sanity(rows, rules).failures]
    doubts = [*(f"form: {each}" for each in form), *(f"sanity: {each}" for each in insane)]
    sources = find_sources(extraction.rows, answer.origin, PaperIndex(pages, rules.lexicon), rules)
    absent = [source for source in sources if source.page is None]
    if absent and 1 - len(absent) / len(sources) < min_grounded - 1e-9:
        doubts.append(
            f"grounding: {len(absent)} of {len(sources)} values are not in the paper, such as "
            f"{absent[0].column} {shown(absent[0].value)}"
        )
    return list(dict.fromkeys(doubts))


def agreement(a: Answer, b: Answer, rules: Rules) -> float:
    """The F1 of one table against the other."""
    columns = [column for column in rules.profile.columns if column.scored]
    left, right = (read_rows(each.extraction.rows, columns, each.origin) for each in (a, b))
    return count_cells(left, right, columns, rules).f1
