"""Doubts about gold cells from three sources, each kept only with a quote from the paper."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel

from chemprompt.curation.workspace import Workspace, pages_of, quoted
from goldsets.gold import Publication
from metrics.checks.sanity import sanity
from metrics.doubts.consensus import dissents
from metrics.doubts.slips import SlipFinder
from metrics.doubts.unreadable import has_doubtful_number, ocr_pages
from metrics.grounding.index import PaperIndex, Passage
from metrics.grounding.quotes import QuoteFinder
from metrics.matching.cells import is_page, outcome
from metrics.scoring.scorer import Answer
from topics.amounts import Amount
from topics.cells import read_cell
from topics.profile import Column
from topics.values import Tolerance

if TYPE_CHECKING:
    from programs.auditor import CellReading

Source = Literal["paper", "runs", "model"]

# Conventions that order the review, not measured rates.
_SLIP_CONFIDENCE = {"scale": 0.9, "sign": 0.9, "digit": 0.7}
_WITHOUT_A_UNIT = 0.5
_CONVERSION_ERROR = 1e-6
_UNPRINTED = {
    "printed": "The model reads {}, which the quote does not bear out.",
    "calculated": "The model calculates {}.",
    "figure": "The model reads {} from a figure.",
}
_ANY_NUMBER = Column(name="", kind="number")


class AuditFinding(BaseModel):
    """A gold cell that may be wrong, with a suggested value and the quote for it."""

    severity: Literal["warning"] = "warning"
    publication: str
    row: int
    column: str
    gold: str
    value: str
    """Empty where none can safely be suggested."""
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
        self._confirmed: dict[tuple[int, str], float] = {}

    def from_paper(self) -> Iterator[AuditFinding]:
        finder = SlipFinder(self._index, self._rules.profile, ocr_pages(self.publication))
        for slip in finder.slips(self._cells):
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

    def from_model(self, readings: Iterable["CellReading | None"]) -> Iterator[AuditFinding]:
        """There is a reading for each of `cells`."""
        quotes = QuoteFinder(pages_of(self.publication.paper, self.publication.supplements))
        for cell, reading in zip(self.cells, readings, strict=True):
            if reading is None:
                self.dropped["unanswered"] += 1
            elif reading.verdict == "unknown":
                self.dropped["that the model could not find"] += 1
            elif reading.verdict == "right":
                if self._bears_out(reading, cell):
                    self._confirmed[cell] = reading.confidence
            elif self._objects(reading, cell):
                if not (passage := quotes.find(reading.quote)):
                    self.dropped["quote not in the paper"] += 1
                elif doubt := self._objection(reading, cell, passage):
                    yield doubt

    def weighed(self, doubt: AuditFinding) -> AuditFinding:
        """With up to half of its confidence gone, if the model has confirmed the gold."""
        if not (confirmed := self._confirmed.get((doubt.row, doubt.column))):
            return doubt
        confidence = round(doubt.confidence * (1 - confirmed / 2), 2)
        message = f"{doubt.message} The model confirms the gold."
        return doubt.model_copy(update={"confidence": confidence, "message": message})

    def _bears_out(self, reading: "CellReading", cell: tuple[int, str]) -> bool:
        """A weak model agrees with anything, so its quote must print the gold's value.

        The quote is not held against our text, which may be the very thing that is wrong.
        """
        if reading.basis in ("calculated", "figure"):
            return True
        quote = PaperIndex([reading.quote], self._rules.lexicon)
        gold, column = self._cells[cell[0]][cell[1]], self._columns[cell[1]]
        return bool(quote.find(gold, column))

    def _objects(self, reading: "CellReading", cell: tuple[int, str]) -> bool:
        """A verdict lets a wrong last digit count, which a score's tolerance would pass."""
        column, gold = self._columns[cell[1]], self._cells[cell[0]][cell[1]]
        read = read_cell(reading.value, column)
        if reading.verdict is None:
            return outcome(gold, read, column, self._rules) == "mismatch"
        exact = column.model_copy(update={"tolerance": Tolerance(relative=_CONVERSION_ERROR)})
        return outcome(gold, read, exact, self._rules) != "match"

    def _objection(
        self, reading: "CellReading", cell: tuple[int, str], passage: Passage
    ) -> AuditFinding | None:
        """It suggests a value only if the quote prints it. A verdict alone asks for a look."""
        text, column = reading.value, self._columns[cell[1]]
        read = read_cell(text, column).value
        fits = self._fits(text, column.name)
        # A hardness in GPa cannot be suggested for one in HV, but still speaks against it.
        is_telling = reading.verdict and column.numeric and isinstance(read, Amount)
        if read and not fits and not is_telling:
            self.dropped["value unfit for its column"] += 1
            return None
        if read and fits and self._shows(passage, text, column.name):
            is_bare = isinstance(read, Amount) and read.dimension is None
            value, message = str(read) if is_bare else text, f"The model reads {text}."
        elif reading.verdict is None:
            self.dropped["value not in the quote"] += 1
            return None
        elif read:
            value, message = "", _UNPRINTED[reading.basis or "printed"].format(text)
        else:
            value, message = "", "The model finds no such value for this experiment."
        claim = value, reading.confidence, message
        return self._doubt(cell, "model", claim, passage, is_verdict=bool(reading.verdict))

    def _fits(self, text: str, name: str) -> bool:
        """A weak model gives a number from the right sentence for whatever it is asked."""
        column = self._columns[name]
        cell, as_number = read_cell(text, column), read_cell(text, _ANY_NUMBER).value
        if column.numeric:
            right_kind = column.accepts(cell.value)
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
        self,
        cell: tuple[int, str],
        source: Source,
        claim: tuple[str, float, str],
        passage: Passage,
        *,
        is_verdict: bool = False,
    ) -> AuditFinding:
        (row, name), (value, confidence, message) = cell, claim
        gold = self.rows[row][name]
        if source != "paper" and not is_verdict and self._shows(passage, gold, name):
            # A reader who was not judging the gold may just have taken the neighbouring value.
            confidence, message = confidence / 2, f"{message} The quote has the gold's value too."
        if value and has_doubtful_number(passage.text):
            value, message = "", f"{message} The quote has a character that could not be read."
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
