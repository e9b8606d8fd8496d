"""Doubts about gold cells from three sources, each kept only with a quote from the paper."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from pydantic import BaseModel

from chemprompt.curation.workspace import Workspace, pages_of, quoted
from goldsets.gold import Publication
from metrics.checks.sanity import sanity
from metrics.doubts.consensus import dissents
from metrics.doubts.slips import SlipFinder
from metrics.grounding.index import PaperIndex, Passage
from metrics.grounding.quotes import QuoteFinder
from metrics.matching.cells import is_page, outcome
from metrics.scoring.scorer import Answer
from topics.amounts import Amount
from topics.cells import read_cell
from topics.profile import Column

Source = Literal["paper", "runs", "model"]

# Conventions that order the review, not measured rates.
_SLIP_CONFIDENCE = {"scale": 0.9, "sign": 0.9, "digit": 0.7}
_WITHOUT_A_UNIT = 0.5
_ANY_NUMBER = Column(name="", kind="number")


class AuditFinding(BaseModel):
    """A gold cell that may be wrong, with a suggested value and the quote for it."""

    severity: Literal["warning"] = "warning"
    publication: str
    row: int
    column: str
    gold: str
    value: str
    confidence: float
    sources: list[Source]
    message: str
    page: int
    quote: str


class PaperAudit:
    """The audit of one publication: turns claims about its cells into findings."""

    def __init__(self, publication: Publication, index: PaperIndex, workspace: Workspace) -> None:
        self.publication, self._index, self._rules = publication, index, workspace.rules
        self.rows, self._cells = workspace.rows(publication), workspace.cells(publication)
        self._columns = workspace.profile.by_name
        self.cells = [
            (number, name)
            for number, row in enumerate(self._cells)
            for name, cell in row.items()
            if cell.value and not is_page(cell.value) and name not in publication.unlabelled
        ]
        """Those that may be doubted. No paper can speak against `Molecule:<id>`."""
        self.dropped = Counter[str]()

    def from_paper(self) -> Iterator[AuditFinding]:
        for slip in SlipFinder(self._index, self._rules.profile).slips(self._cells):
            if slip.suggestion and slip.passage and (cell := (slip.row, slip.column)) in self.cells:
                confidence = _SLIP_CONFIDENCE[slip.kind] if slip.firm else _WITHOUT_A_UNIT
                claim = slip.suggestion, confidence, slip.message
                yield self._doubt(cell, "paper", claim, slip.passage)

    def from_runs(self, answers: Sequence[Answer]) -> Iterator[AuditFinding]:
        for each in dissents(self._cells, answers, self._rules):
            cell = each.row, each.column
            places = self._places(each.value, each.column)
            if cell in self.cells and places and self._fits(each.value, each.column):
                message = f"{each.votes} of {each.replies} stored replies give {each.value}."
                passage = self._index.passages[max(places, key=self._company(cell).__getitem__)]
                yield self._doubt(cell, "runs", (each.value, each.confidence, message), passage)

    def from_model(
        self, readings: Iterable[tuple[str, float, str] | None]
    ) -> Iterator[AuditFinding]:
        """A reading is a value, a confidence and a quote. There is one for each of `cells`."""
        quotes = QuoteFinder(pages_of(self.publication.paper, self.publication.supplements))
        for (row, name), reading in zip(self.cells, readings, strict=True):
            if reading is None:
                self.dropped["unanswered"] += 1
                continue
            (text, confidence, quote), column = reading, self._columns[name]
            read = read_cell(text, column)
            if outcome(self._cells[row][name], read, column, self._rules) != "mismatch":
                continue
            passage = quotes.find(quote)
            if passage is None:
                self.dropped["quote not in the paper"] += 1
            elif not self._shows(passage, text, name):
                self.dropped["value not in the quote"] += 1
            elif not self._fits(text, name):
                self.dropped["value unfit for its column"] += 1
            else:
                value = str(read.value) if column.numeric else text
                claim = value, confidence, f"The model reads {text}."
                yield self._doubt((row, name), "model", claim, passage)

    def _fits(self, text: str, name: str) -> bool:
        """A weak model gives a number from the right sentence for whatever it is asked."""
        column = self._columns[name]
        cell, as_number = read_cell(text, column), read_cell(text, _ANY_NUMBER).value
        if column.numeric:
            right_kind = isinstance(cell.value, Amount) and cell.value.dimension is None
        else:  # 1 and 2a are names of compounds, and 1150 M-1 is none.
            right_kind = not (
                column.kind == "molecule" and isinstance(as_number, Amount) and as_number.dimension
            )
        return right_kind and not sanity([{name: cell}], self._rules).failures

    def _places(self, text: str, name: str) -> list[int]:
        cell = read_cell(text, self._columns[name])
        return [] if is_page(cell.value) else self._index.find(cell, self._columns[name])

    def _shows(self, quote: Passage, text: str, name: str) -> bool:
        return any(self._index.passages[n].text in quote.text for n in self._places(text, name))

    def _company(self, cell: tuple[int, str]) -> Counter[int]:
        rest = (item for item in self.rows[cell[0]].items() if item[0] != cell[1])
        return Counter(n for name, text in rest for n in self._places(text, name))

    def _doubt(
        self, cell: tuple[int, str], source: Source, claim: tuple[str, float, str], passage: Passage
    ) -> AuditFinding:
        (row, name), (value, confidence, message) = cell, claim
        gold = self.rows[row][name]
        if source != "paper" and self._shows(passage, gold, name):
            # Then the reader may just have taken the neighbouring value.
            confidence, message = confidence / 2, f"{message} The quote has the gold's value too."
        return AuditFinding(
            publication=self.publication.id,
            row=row,
            column=name,
            gold=gold,
            value=value,
            confidence=round(confidence, 2),
            sources=[source],
            message=message,
            page=passage.page,
            quote=quoted(passage),
        )


def merged(doubts: Iterable[AuditFinding], workspace: Workspace) -> list[AuditFinding]:
    """One for each cell: the surest, joined by the others that suggest the same value."""
    kept: dict[tuple[str, int, str], AuditFinding] = {}
    for doubt in sorted(doubts, key=lambda doubt: -doubt.confidence):
        first = kept.setdefault((doubt.publication, doubt.row, doubt.column), doubt)
        column = workspace.profile.by_name[doubt.column]
        a, b = (read_cell(each.value, column) for each in (first, doubt))
        if first is not doubt and outcome(a, b, column, workspace.rules) == "match":
            first.sources += doubt.sources
            first.message += f" {doubt.message}"
    return sorted(kept.values(), key=lambda d: (d.publication, d.row, d.column))
