"""Experiment trackers. Each is a module that is named after its library, and offers `upload`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Row = Mapping[str, str]


@dataclass(frozen=True)
class Upload:
    """What is uploaded for one run or suite."""

    project: str
    name: str
    settings: Mapping[str, object]
    summary: Mapping[str, float]
    steps: Sequence[tuple[int, Mapping[str, float]]]
    table: Sequence[Row]
    files: Mapping[str, Path]
    """By the name that each gets there."""
    removable: frozenset[str]
    """The files that `report` can make again. `export` and `resume` need the others."""


@dataclass(frozen=True)
class Receipt:
    """A tracker's answer to an upload."""

    where: str
    confirmed: frozenset[str]
    """The files that the tracker says it holds, in full."""
