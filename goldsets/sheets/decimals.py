"""Which mark is a file's decimal one. All its numbers are read under one convention."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from goldsets.sheets.grid import StoredNumber
from topics.profile import Column

DecimalMark = Literal["point", "comma"]
WRITE_POINTS = "Save the numbers with a decimal point and without thousands separators"

# Neither the locants of 1,2-dichloroethane nor the marks in 5^1,2 and 5 [1,2].
_MARKED = re.compile(r"(?<![\w.,^\[])\d+(?:[.,]\d+)+(?![.,]?\d|['′]*-[^\W\d]{2})")
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_EXPONENT = re.compile(r" ?(?:[eE][-+−]?\d|[x×·*] ?10)")
_LOGARITHM = re.compile(r"(?:[Ll]og|LOG|lg|ln|p[A-Z]|(?i:ph)$)")
_OTHER = {".": ",", ",": "."}


class AmbiguousNumber(ValueError):
    """A number such as 1.200, in a file that does not tell what its mark means."""


@dataclass(frozen=True)
class Convention:
    """What 1.200 and 1,200 mean in one file."""

    meanings: dict[str, Literal["decimal", "thousands"]]
    """By the mark. One that the file does not settle is missing."""

    @classmethod
    def given(cls, decimal: DecimalMark) -> "Convention":
        mark = "." if decimal == "point" else ","
        return cls({mark: "decimal", _OTHER[mark]: "thousands"})

    @classmethod
    def of(cls, cells: Iterable[tuple[str, Column | None]], *, expects_point: bool) -> "Convention":
        """By the numbers that can be read in one way only."""
        decimal, grouping = set[str](), set[str]()
        for text, column in cells:
            for number in () if isinstance(text, StoredNumber) else _MARKED.finditer(text[:200]):
                if mark := _decimal_mark(number, column):
                    decimal.add(mark)
                    grouping |= {_OTHER[mark]} & set(number[0])
        if decimal == {"."} or (expects_point and not decimal):
            return cls.given("point")
        if decimal == {","}:  # Those who write commas still paste 1.200 from a paper.
            return cls.given("comma") if grouping else cls({",": "decimal"})
        return cls({".": "decimal"} if expects_point else {})

    @property
    def has_decimal_commas(self) -> bool:
        return self.meanings.get(",") == "decimal"

    def with_points(self, text: str, column: Column | None = None) -> str:
        """The cell with decimal points and no thousands marks, which every reader reads alike."""

        def rewritten(number: re.Match[str]) -> str:
            mark = _decimal_mark(number, column)
            if not mark and _EITHER.fullmatch(number[0]):
                whole, written, fraction = number[0][:-4], number[0][-4], number[0][-3:]
                if written not in self.meanings:
                    raise AmbiguousNumber(
                        f"{number[0]} could mean {whole}{fraction} or {whole} and {fraction} "
                        "thousandths. It is ambiguous, as the file's other numbers do not settle it"
                    )
                mark = written if self.meanings[written] == "decimal" else _OTHER[written]
            return number[0].replace(_OTHER[mark], "").replace(mark, ".") if mark else number[0]

        return text if isinstance(text, StoredNumber) else _MARKED.sub(rewritten, text)


def has_ambiguous_number(text: str) -> bool:
    return any(_EITHER.fullmatch(number) for number in _MARKED.findall(text))


def is_small(column: Column) -> bool:
    """No logarithm or yield reaches a thousand."""
    return bool(_LOGARITHM.match(column.name)) or column.family == "percent"


def _decimal_mark(number: re.Match[str], column: Column | None) -> str | None:
    """The decimal mark of whoever wrote the number, if the number tells."""
    marks = re.findall("[.,]", number[0])
    if marks[1:]:
        grouped = _GROUPED.fullmatch(number[0])
        return _OTHER[grouped[1]] if grouped else None
    # Nobody groups the digits before an exponent.
    is_sure = (column and is_small(column)) or _EXPONENT.match(number.string, number.end())
    return str(marks[0]) if is_sure or not _EITHER.fullmatch(number[0]) else None
