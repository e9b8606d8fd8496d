"""The faults of a spreadsheet, gathered so that its author learns of all at once."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from chembase.errors import InputError
from goldsets.sheets.decimals import is_small
from goldsets.sheets.grid import DATE, NO_RESULT, lines_named
from topics.profile import Column

_MONTH = (
    r"(?:Jan|Feb|M[aä]r|Mrz|Apr|Ma[yi]|Ju[nl]|Aug|Sep|O[ck]t|Nov|De[cz])"
    r"(?:uary?|ruary?|ch|z|il|[eyi]|ust|t|tember|ober|ember)?\.?"
)
_LOST = re.compile(
    rf"#(?:[A-Z]+|DIV/0)[!?]|#NV|#{{3,}}|\d\d?(?:[-/ ]|\. ?){_MONTH}(?:[-/ ]\d{{2,4}})?"
)
_LOST_NUMBER = re.compile(
    rf"{_MONTH}[-/ ]\d{{1,4}}(?:, \d{{4}})?"
    r"|(?:[0-3]?\d(?P<mark>[-./])[0-3]?\d(?P=mark)(?:19|20)\d\d|[0-3]\d[./][0-3]\d[./]\d\d"
    r"|(?:19|20)\d\d[-/][01]\d[-/][0-3]\d)(?:[ T]\d\d?:\d\d.*)?"
)
_DAY_NUMBER = re.compile(r"4[3-9]\d{3}")  # A date of these years, formatted as a number again.
_MOST_SPELT_OUT = 40


@dataclass(frozen=True)
class Place:
    """A line of a CSV file or of a workbook's sheet."""

    sheet: str
    line: int

    def __str__(self) -> str:
        return f"{self.sheet}: line {self.line}"


@dataclass
class Faults:
    """Bad lines, and questions about whole columns."""

    lines: dict[Place, list[str]] = field(default_factory=dict)
    questions: list[str] = field(default_factory=list)
    """Leaving lines out answers none of these."""
    fixes: dict[str, None] = field(default_factory=dict)

    def add(self, place: Place, cause: str, fix: str) -> None:
        """`cause` follows the line's name, and so begins with a space or a comma."""
        self.lines.setdefault(place, []).append(cause)
        self.fixes[fix] = None

    def add_error(self, place: Place, error: InputError) -> None:
        self.add(place, error.cause.removeprefix(str(place)).removesuffix("."), error.fix)

    def ask(self, error: InputError) -> None:
        if error.cause not in self.questions:
            self.questions.append(error.cause)
        self.fixes[error.fix] = None

    def refusal(self, way_on: str = "") -> InputError:
        """Names every bad line. Those with the same fault are named together."""
        alike: dict[tuple[str, str], list[int]] = defaultdict(list)
        for place in sorted(self.lines, key=lambda place: (place.sheet, place.line)):
            for cause in self.lines[place]:
                is_room = len(alike) < _MOST_SPELT_OUT or (place.sheet, cause) in alike
                alike[place.sheet, cause if is_room else ": more faults"].append(place.line)
        causes = (f"{sheet}: {lines_named(n)}{cause}." for (sheet, cause), n in alike.items())
        fixes = (*self.fixes, way_on if self.lines else "")
        return InputError("\n".join((*self.questions, *causes)), fix="\n".join(filter(None, fixes)))


def lost_value(text: str, numbers: Column | None) -> tuple[str, str] | None:
    """The cause and the fix, for a cell that no longer holds what was typed into it.

    `numbers` is its column, if that is one of numbers.
    """
    if text == NO_RESULT:
        return "the formula has no stored result", "Open the workbook and save it."
    if (
        text.startswith(DATE)
        or _LOST.fullmatch(text)
        or (numbers and _LOST_NUMBER.fullmatch(text))
        or (numbers and is_small(numbers) and _DAY_NUMBER.fullmatch(text))
    ):
        fix = "Format the column as text, and type the value again."
        return f"Excel has turned the value into {text}", fix
    return None
