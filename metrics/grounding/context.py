"""Holds a selection of passages against where the gold's values stand. It needs no model."""

from collections import Counter
from collections.abc import Iterator, Sequence

from chembase.frozen import Frozen
from chembase.viewable import Viewable
from goldsets.gold import Publication
from metrics.grounding.index import PaperIndex
from metrics.grounding.selection import Selector, count_tokens
from metrics.grounding.sources import find_places
from metrics.matching.cells import Rules
from metrics.matching.tables import read_rows


class ContextFigures(Frozen):
    """How much of the gold a selection of passages holds, and at how many tokens."""

    gold_values: int
    """Those that stand somewhere in the paper. No selection could keep the others."""
    recall: float
    """The share of them that are kept at home: in a passage with the most of their row."""
    recall_anywhere: float
    """The share that stand in any kept passage, which may be by chance."""
    precision: float
    """The share of kept passages that are home to a gold value."""
    f1: float
    tokens: int
    paper_tokens: int
    """Both are estimates."""
    token_share: float
    rejection_rate: float
    """The share of passages that are left out."""


class PublicationContext(ContextFigures):
    """The context figures of one publication."""

    id: str


class ContextReport(ContextFigures, Viewable):
    """The context figures of many publications, together and one by one."""

    main_table = "publications"

    publications: list[PublicationContext]


def report_context(
    publications: Sequence[Publication],
    selector: Selector,
    rules: Rules,
    *,
    supplements: bool = False,
) -> ContextReport:
    tallies = {p.id: _tally(p, selector, rules, supplements) for p in publications}
    each = [PublicationContext(**dict(_figures(t)), id=name) for name, t in tallies.items()]
    return ContextReport(**dict(_figures(sum(tallies.values(), Counter()))), publications=each)


def _tally(
    publication: Publication, selector: Selector, rules: Rules, supplements: bool
) -> Counter[str]:
    files = publication.files(supplements=supplements)
    tally, kept = Counter[str](), set[int]()
    for file in files:
        selection = selector(file.pages)
        kept |= {tally["passages"] + n for n in selection.kept}
        tally["passages"] += len(selection.passages)
        tally["tokens"] += count_tokens(selection.text)
        tally["paper tokens"] += count_tokens(file.text)
    index = PaperIndex([page for file in files for page in file.pages], rules.lexicon)
    useful = set[int]()
    for places, homes in _places(publication, index, rules):
        tally["values"] += 1
        tally["kept anywhere"] += bool(places & kept)
        tally["kept at home"] += bool(homes & kept)
        useful |= homes & kept
    tally["kept"], tally["useful"] = len(kept), len(useful)
    return tally


def _places(
    publication: Publication, index: PaperIndex, rules: Rules
) -> Iterator[tuple[set[int], set[int]]]:
    """For each gold value that is found: its passages, and those with the most of its row."""
    profile = rules.profile
    for row in read_rows(publication.rows, profile.columns, "saved"):
        places = find_places(row, index, profile).values()
        company = Counter(passage for found in places for passage in found)
        for found in filter(None, places):
            most = max(company[passage] for passage in found)
            yield set(found), {passage for passage in found if company[passage] == most}


def _figures(tally: Counter[str]) -> ContextFigures:
    def share(part: str, whole: str) -> float:
        return tally[part] / tally[whole] if tally[whole] else 1.0

    precision, recall = share("useful", "kept"), share("kept at home", "values")
    return ContextFigures(
        gold_values=tally["values"],
        recall=recall,
        recall_anywhere=share("kept anywhere", "values"),
        precision=precision,
        f1=2 * precision * recall / (precision + recall) if precision else 0.0,
        tokens=tally["tokens"],
        paper_tokens=tally["paper tokens"],
        token_share=share("tokens", "paper tokens"),
        rejection_rate=1 - share("kept", "passages"),
    )
