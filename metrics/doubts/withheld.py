"""How much of a gain comes from leaving out values that the paper prints."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from chembase.frozen import Frozen
from goldsets.gold import Publication
from metrics.grounding.index import PaperIndex
from metrics.grounding.sources import locate_rows
from metrics.matching.cells import Rules
from metrics.matching.tables import Counts
from metrics.scoring.scorer import PaperScore
from topics.cells import read_cell
from topics.values import Value

_Key = tuple[str, Value | None]
"""A column, and a value in it."""


class WithheldValue(Frozen):
    """A value that the paper prints and the first page extracts, but not the second or the gold."""

    publication: str
    column: str
    value: str
    cells: int
    """The number of rows that lost it."""
    page: int
    passage: str


class Withheld(Frozen):
    """The printed values that one page extracts and another leaves out."""

    f1_gain: float
    """What the second page's F1 owes to them, net of such values that it adds itself."""
    values: list[WithheldValue]


def withheld(
    firsts: Sequence[PaperScore],
    seconds: Sequence[PaperScore],
    index: Callable[[Publication], PaperIndex],
    rules: Rules,
) -> Withheld:
    """From two pages' replies to the same papers, in the same order."""
    values: dict[tuple[str, str, str], WithheldValue] = {}
    net = 0
    for first, second in zip(firsts, seconds, strict=True):
        paper = index(first.publication)
        for each in _left_out(first, second, paper, rules):
            net += each.cells
            values.setdefault((each.publication, each.column, each.value), each)
        net -= sum(each.cells for each in _left_out(second, first, paper, rules))
    counts = sum((second.counts for second in seconds), Counts())
    gain = counts.f1 - (counts + Counts(extracted=max(net, 0))).f1
    return Withheld(f1_gain=gain, values=list(values.values()))


def _left_out(
    before: PaperScore, after: PaperScore, index: PaperIndex, rules: Rules
) -> Iterator[WithheldValue]:
    def key(column: str, text: str) -> _Key:
        return column, read_cell(text, rules.profile.by_name[column], before.answer.origin).value

    def written(score: PaperScore) -> Counter[_Key]:
        return Counter(key(cell.column, cell.got) for cell in score.cells if cell.got)

    if not (gone := written(before) - written(after)):
        return
    locations = locate_rows(before.answer.extraction.rows, before.answer.origin, index, rules)
    found: dict[_Key, list[tuple[str, int]]] = {}
    for row in before.rows:
        for cell in row.cells:
            if row.extracted_row is not None and cell.verdict.outcome == "spurious":
                place = locations[row.extracted_row].cells.get(cell.column)
                if place is not None and key(cell.column, cell.got) in gone:
                    found.setdefault(key(cell.column, cell.got), []).append((cell.got, place))
    for (column, value), cells in found.items():
        text, place = cells[0]
        yield WithheldValue(
            publication=before.publication.id,
            column=column,
            value=text,
            cells=min(len(cells), gone[column, value]),
            page=index.passages[place].page,
            passage=index.passages[place].text,
        )
