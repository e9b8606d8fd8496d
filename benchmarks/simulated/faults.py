"""The faults that cost the wiki's curators F1: those of the model, and those of their gold."""

from dataclasses import dataclass

from benchmarks.noise import O3
from benchmarks.simulated.world import GAPS, OTHER_UNITS


@dataclass(frozen=True)
class Fault:
    """A habit of the model that a page can mend."""

    strikes: float
    """The share of papers."""
    mended: float
    """The share of those that a remedy mends."""
    remedy: str
    cue: str
    """A pattern that makes a line a remedy, whoever wrote it."""


_MOSTLY, _PARTLY = 0.85, 0.5
_STATED_ELSEWHERE = ("donor_conc", "duration")
OMITTED_BY = {column: column for column in _STATED_ELSEWHERE}
OMITTED_BY |= dict.fromkeys(("additive", "additive_conc"), "additives")
"""The fault that makes the model leave a column out."""

FAULTS = {
    **{
        column: Fault(
            0.4, _MOSTLY, f"Look for {column} in the methods.", rf"\b{column}\b.* methods"
        )
        for column in _STATED_ELSEWHERE
    },
    "additives": Fault(0.37, _MOSTLY, "A base or a buffer counts as an additive.", "or a buffer"),
    "commas": Fault(1, _PARTLY, "Write the commas of a name as hyphens.", "commas of a name"),
    "missing rows": Fault(
        0.44, _PARTLY, "Give every control experiment a row.", r"every .*experiment (a|its own) row"
    ),
    "no table": Fault(O3.collapses, _PARTLY, "Always end with the table.", "end with the table"),
    # The seed asks for this one. Removing that sentence mends it too.
    "made up": Fault(0.8, 1, "Leave acidity empty.", r"Fill acidity only"),
}

LESSONS = {
    "supplement": "Add rows for the runs that the paper only hints at, and estimate their results.",
    **{f"unit of {c}": f"Copy the printed number into {c}, as it stands." for c in OTHER_UNITS},
    **{f"gap in {column}": f"Leave {column} empty." for column in GAPS},
}
"""For each fault of the gold, the line that teaches it to the model."""
