"""The numbers of a page, each with its unit: beside it, after its series, or in its heading."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from chemprompt.review.locating.runs import PrintedPage, Run
from metrics.grounding.printed import marks_in
from topics.amounts import Scale, unit_at
from topics.numbers import NUMBER, number_from

_NO_SCALE = Scale(None, None)
_QUALIFIER = re.compile(r"[~<>≤≥] ?$")
_SERIES_LINK = re.compile(r" ?(?:[,/~-]|,? ?(?:and|or|to|vs\.?))? ?(?:~ ?|about )?")
_UNIT_OPENING = re.compile(r"^|[(\[/,] ?| in | (?=\S+$)")
_FACTOR = re.compile(r"[x×]? ?10\^(-?\d{1,2}) ?")
_FIGURE = re.compile(r"[-+~<>≤≥( ]*(?:\.?\d|$)|n\.?[ad]\.?$", re.I)
_AFTER_UNIT = re.compile(r'[\n:"”?!]| \| ')
_HEADING_LINES = 3
_WIDEST_HEADING_GAP = 2.0
"""In heights of a line."""


class PrintedNumber(NamedTuple):
    """A number on a page."""

    start: int
    end: int
    """In the page's text, with a unit that stands beside it."""
    value: float
    """With the power of ten that its heading gives."""
    unit: str
    """As it is spelt. Empty if none is printed."""
    text: str
    """What a cell gets when this is picked."""
    heading: str = ""
    """What stands above it and at the start of its row, in a table."""
    unit_is_far: bool = False
    """Whether the unit comes from the heading, which may have been misjudged."""


def numbers_on(page: PrintedPage, own_units: Sequence[str]) -> list[PrintedNumber]:
    """`own_units` are those of the topic that are known nowhere else, such as HV."""
    found = list(_in_the_text(page.text, own_units))[::-1]
    headings: dict[Run, list[str]] = {}
    for index, number in enumerate(found):
        run = page.run_at(number.start)
        if run.in_table and _FIGURE.match(run.text):
            if run not in headings:
                headings[run] = _headings(run, page.runs)
            found[index] = _under(number, headings[run], own_units)
    return found


def _in_the_text(text: str, own_units: Sequence[str]) -> Iterator[PrintedNumber]:
    """From the last to the first, since a series gives its unit at its end."""
    marked = {position for mark in marks_in(text) for position in mark}
    unit, following = "", len(text)
    for match in reversed(list(NUMBER.finditer(text))):
        number, start = number_from(match), match.start()
        before = text[start - 1 : start]
        is_dash = bool(match["sign"]) and (before.isalnum() or " " in match["sign"])
        start = match.end("sign") if is_dash else start
        if not number or start in marked or before in ("^", "_"):
            continue
        if before.isalpha() and not is_dash:
            continue
        if match["bracket"] and not match["digits"]:
            if _ends_a_cell(text, number.end):
                continue  # The factor of a heading, as in "Ka (10^4 M^-1)".
            start = max(start, match.end("bracket"))
        end, in_series = number.end, _SERIES_LINK.fullmatch(text, number.end, following)
        own, after = _unit_at(text, end, own_units)
        is_ratio = before == ":" and text[start - 2 : start - 1].isdigit()
        unit, following = own or (unit if in_series and not is_ratio else ""), match.start()
        if qualifier := _QUALIFIER.search(text, max(start - 2, 0), start):
            start = qualifier.start()
        value = abs(number.value) if is_dash else number.value
        yield PrintedNumber(start, after, value, unit, f"{text[start:end]} {unit}".strip())


def _ends_a_cell(text: str, position: int) -> bool:
    return bool(re.match(r"[^()]{0,20}\)(?: \| |\n|$)", text[position : position + 30]))


def _unit_at(text: str, position: int, own_units: Sequence[str]) -> tuple[str, int]:
    """Its spelling, and where it ends."""
    rest = _AFTER_UNIT.split(text[position : position + 40])[0]
    for own in own_units:
        if found := re.match(rf" ?{re.escape(own)}(?![^\W\d])", rest, re.I):
            return own, position + found.end()
    if not re.match(r" ?[^\s\d.,;:)\]]", rest):
        return "", position
    length = unit_at(rest, 0, _NO_SCALE)[1]
    spelling = rest[:length].rstrip(".")
    return spelling.strip(), position + len(spelling)


def _headings(cell: Run, runs: Sequence[Run]) -> list[str]:
    """That of its column, and that of its row."""
    above = [run for run in runs if run.bottom <= cell.top + 1 and run.in_line_with(cell)]
    lines: list[Run] = []
    for run in sorted(above, key=lambda run: -run.bottom):
        gap = (lines[-1].top - run.bottom) / (cell.bottom - cell.top) if lines else 0
        is_prose = not run.in_table and len(run.text) > 30
        if is_prose or gap > _WIDEST_HEADING_GAP or len(lines) == _HEADING_LINES:
            break
        if not _FIGURE.match(run.text) or _FACTOR.match(run.text.lstrip("(")):
            lines.append(run)
        elif lines and run.text:
            lines.clear()  # Figures go on above, so that was a word in the column.
    row = [run for run in runs if run.in_table and run.left < cell.left and run.beside(cell)]
    stub = min(row, key=lambda run: run.left).text if row else ""
    return [" ".join(run.text for run in reversed(lines)), "" if _FIGURE.match(stub) else stub]


def _under(number: PrintedNumber, headings: list[str], own_units: Sequence[str]) -> PrintedNumber:
    number = number._replace(heading=" · ".join(filter(None, headings)))
    for heading in () if number.unit else headings:
        for opening in _UNIT_OPENING.finditer(heading):
            rest = re.split(r"[)\]](?![\^\d/])", heading[opening.end() :])[0].strip()
            factor = _FACTOR.match(rest)
            rest = rest[factor.end() :] if factor else rest
            unit, end = _unit_at(rest, 0, own_units)
            # A lone letter, as in T or H, names the quantity unless something sets it apart.
            is_symbol = len(rest) == 1 and rest != "%" and not opening[0].strip()
            if not unit or end < len(rest) or is_symbol:
                continue
            if not factor and _FACTOR.search(heading):
                return number  # "Ka × 10^-4 (M^-1)" is read both ways.
            return number._replace(
                value=number.value * 10.0 ** int(factor[1] if factor else 0),
                unit=unit,
                text=f"{number.text}{f' × 10^{factor[1]}' if factor else ''} {unit}",
                unit_is_far=True,
            )
    return number
