"""What a cell holds once it is read. Each class of value says when two of its own agree."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Protocol, Self

from topics.profile import Column

if TYPE_CHECKING:
    from topics.names import Lexicon

# So that a difference of exactly the tolerance is not lost to rounding.
_SLACK = 1 + 1e-9
# Absorbs the rounding of a unit conversion when the tolerance is zero.
_LEAST_RELATIVE = 1e-12


class Margins(NamedTuple):
    """How far two numbers may differ. One of the two is zero."""

    relative: float = 0.0
    absolute: float = 0.0

    def around(self, larger: Any) -> Any:
        """For the size of the larger number, or for an array of such sizes."""
        return (max(self.relative, _LEAST_RELATIVE) * larger + self.absolute) * _SLACK

    def allow(self, a: float, b: float) -> bool:
        return bool(abs(a - b) <= self.around(max(abs(a), abs(b))))


class Terms(Protocol):
    """What values are compared under. `metrics.matching.cells.Rules` is handed in."""

    @property
    def lexicon(self) -> "Lexicon": ...

    def margins(self, column: Column, dimension: str | None = None) -> Margins: ...


@dataclass(frozen=True, slots=True)
class Mistake:
    reason: str
    error: Literal["wrong value", "wrong scale", "wrong dimension", "naming"] = "wrong value"


class Value:
    """A subclass is a frozen dataclass. Values of different classes never agree."""

    __slots__ = ()
    noun: ClassVar[str] = "another value"
    """As in "text where the gold has a number"."""

    def agrees(self, other: Self, column: Column, terms: Terms) -> bool:
        """Whether `other` may stand where the gold has this."""
        return self == other

    def mistake(self, other: Self, column: Column, terms: Terms) -> Mistake:
        """What is wrong with an `other` that does not agree."""
        return Mistake("a different value")
