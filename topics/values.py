"""What a cell holds once it is read. Each class of value says when two of its own agree."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple, Protocol, Self

from pydantic import NonNegativeFloat, model_validator

from chembase.frozen import Frozen

# So that a difference of exactly the tolerance is not lost to rounding.
_SLACK = 1 + 1e-9
# Absorbs the rounding of a unit conversion when the tolerance is zero.
_LEAST_RELATIVE = 1e-12


class Tolerance(Frozen):
    """How far two numbers may differ: as a share of the larger, or in the column's unit."""

    relative: NonNegativeFloat | None = None
    absolute: NonNegativeFloat | None = None

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if (self.relative is None) == (self.absolute is None):
            raise ValueError("give either relative or absolute")
        return self


class Margins(NamedTuple):
    """The tolerance that is in force for a comparison. One of the two is zero."""

    relative: float = 0.0
    absolute: float = 0.0

    def around(self, larger: Any) -> Any:
        """For the size of the larger number, or for an array of such sizes."""
        return (max(self.relative, _LEAST_RELATIVE) * larger + self.absolute) * _SLACK

    def allow(self, a: float, b: float) -> bool:
        return bool(abs(a - b) <= self.around(max(abs(a), abs(b))))


class ComparedColumn(Protocol):
    """What a value knows of its column. A profile's `Column` is handed in."""

    @property
    def kind(self) -> str: ...

    @property
    def unit(self) -> str | None: ...

    @property
    def family(self) -> str | None: ...

    @property
    def tolerance(self) -> Tolerance | None: ...


class Synonyms(Protocol):
    """Which names mean one thing. A `topics.names.Lexicon` is handed in."""

    def identity(self, name: Any) -> int | None: ...

    def same(self, a: Any, b: Any) -> bool: ...


class Terms(Protocol):
    """What values are compared under. `metrics.matching.cells.Rules` is handed in."""

    @property
    def lexicon(self) -> Synonyms: ...

    def margins(self, column: ComparedColumn, dimension: str | None = None) -> Margins: ...


@dataclass(frozen=True, slots=True)
class Mistake:
    """Why a value does not agree with the gold's."""

    reason: str
    error: Literal["wrong value", "wrong scale", "wrong dimension", "naming"] = "wrong value"


class Value:
    """The base class of what a cell can hold.

    A subclass is a frozen dataclass. Values of different classes never agree.
    """

    __slots__ = ()
    noun: ClassVar[str] = "another value"
    """As in "text where the gold has a number"."""

    def agrees(self, other: Self, column: ComparedColumn, terms: Terms) -> bool:
        """Whether `other` may stand where the gold has this."""
        return self == other

    def mistake(self, other: Self, column: ComparedColumn, terms: Terms) -> Mistake:
        """What is wrong with an `other` that does not agree."""
        return Mistake("a different value")
