"""What a rule reports."""

from dataclasses import dataclass
from typing import Literal

WHOLE_PAGE: tuple[str | None, ...] = (None,)
"""The columns of a fault that concerns none in particular."""


@dataclass(frozen=True)
class Replacement:
    """New text for a span of the page."""

    start: int
    end: int
    text: str = ""


@dataclass(frozen=True)
class Fault:
    """A lint rule's complaint about a page, with the edits that mend it."""

    severity: Literal["error", "warning"]
    rule: str
    column: str | None
    position: int
    message: str
    fix: str
    edits: tuple[Replacement, ...] = ()
    """Those that mend it. An error without any needs a hand edit."""


def line_of(page: str, position: int) -> int:
    return page.count("\n", 0, position) + 1


def listed(names: list[str], most: int = 6) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")
