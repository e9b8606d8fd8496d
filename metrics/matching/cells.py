"""The verdict on a pair of cells."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

from chemwiki.importing.importer import Importer
from topics.cells import Cell
from topics.names import Lexicon, Name
from topics.profile import Column, Profile
from topics.values import ComparedColumn, Margins, Value

Outcome = Literal["match", "mismatch", "missing", "spurious", "ignored"]


class ErrorClass(StrEnum):
    """The kind of error behind a cell that does not match."""

    MISSING_ROW = "missing row"
    EXTRA_ROW = "extra row"
    OMITTED_CELL = "omitted cell"
    SPURIOUS_CELL = "spurious cell"
    WRONG_SCALE = "wrong scale"
    WRONG_DIMENSION = "wrong dimension"
    SHIFTED_COLUMN = "shifted column"
    NAMING = "naming"
    WRONG_VALUE = "wrong value"
    UNREADABLE_REPLY = "unreadable reply"
    LOST_CELL = "lost cell"
    ENDED_IMPORT = "ended import"


@dataclass(frozen=True)
class Rules:
    """All that decides whether two tables agree."""

    profile: Profile
    lexicon: Lexicon = field(default_factory=Lexicon)
    tolerance: float = 0.1
    matching: Literal["optimal", "greedy"] = "optimal"
    importer: Importer | None = field(default=None, compare=False)
    """The wiki's import, with its schema and molecules. By default the profile alone models it."""
    related: bool = False
    """Whether a value in one of the related columns (Ka, Kd, log Ka) answers the gold's in any."""

    def margins(self, column: ComparedColumn, dimension: str | None = None) -> Margins:
        own = column.tolerance
        # An absolute tolerance is in the column's unit, and means nothing in another dimension.
        if own is None or (own.absolute is not None and dimension is not None):
            return Margins(self.tolerance)
        return Margins(own.relative or 0.0, own.absolute or 0.0)

    def is_unresolved(self, value: Value | None) -> bool:
        """Whether this is a Molecule page whose names are not known."""
        return isinstance(value, Name) and value.is_page and self.lexicon.identity(value) is None


@dataclass(frozen=True, slots=True)
class Judgement:
    """Whether an extracted cell matches the gold's, and why."""

    outcome: Outcome
    reason: str
    error: ErrorClass | None = None
    culprit: str | None = None
    """The column that causes the error, if it is not the cell's own."""
    by_import: bool = False
    """Whether the wiki's import decided the outcome, and not what was written alone."""


_BOTH_EMPTY = Judgement("ignored", "both cells are empty")
UNRESOLVED = Judgement("ignored", "the gold names a Molecule page whose names are not known")
_SAME_TEXT = Judgement("match", "the same, apart from spelling")
SYNONYM = Judgement("match", "another name of the same thing")
_CLOSE = Judgement("match", "equal within the tolerance")
_OMITTED = Judgement("missing", "the cell was left empty", ErrorClass.OMITTED_CELL)
_SPURIOUS = Judgement("spurious", "the gold has no value here", ErrorClass.SPURIOUS_CELL)


def outcome(gold: Cell, extracted: Cell, column: Column, rules: Rules) -> Outcome:
    a, b = gold.value, extracted.value
    if a is None:
        return "ignored" if b is None else "spurious"
    if rules.is_unresolved(a) and not is_page(b):
        return "ignored"
    if b is None:
        return "missing"
    return "match" if a == b or agree(a, b, column, rules) else "mismatch"


def judge(gold: Cell, extracted: Cell, column: Column, rules: Rules) -> Judgement:
    """The outcome, with its reason."""
    a, b = gold.value, extracted.value
    if a is b and a and not is_page(a):  # The same text, as in most cells of a good table.
        return _SAME_TEXT if isinstance(a, Name) else _CLOSE
    found = outcome(gold, extracted, column, rules)
    if found == "ignored":
        return UNRESOLVED if a else _BOTH_EMPTY
    if a is None or b is None:
        return _OMITTED if a else _SPURIOUS
    if found == "mismatch":
        return _mismatch(a, b, column, rules)
    if isinstance(a, Name) and isinstance(b, Name):
        return _SAME_TEXT if a.same_spelling(b) else SYNONYM
    return _CLOSE


def is_page(value: Value | None) -> bool:
    return isinstance(value, Name) and value.is_page


def agree(a: Value, b: Value, column: Column, rules: Rules) -> bool:
    return type(a) is type(b) and a.agrees(b, column, rules)


def _mismatch(a: Value, b: Value, column: Column, rules: Rules) -> Judgement:
    if type(a) is not type(b):
        return Judgement(
            "mismatch", f"{b.noun} where the gold has {a.noun}", ErrorClass.WRONG_VALUE
        )
    mistake = a.mistake(b, column, rules)
    return Judgement("mismatch", mistake.reason, ErrorClass(mistake.error))
