"""Units that stand away from a header: over several columns, in their own, or in a note."""

import re
from collections.abc import Callable, Iterator, Sequence

from chembase.limits import COLUMNS
from goldsets.headings import (
    UNSTATED,
    ColumnHeading,
    as_unit,
    is_unit_of,
    split_factor,
    split_unit,
)
from goldsets.sheets.grid import is_number
from goldsets.sheets.layout import Table
from topics.profile import Column, loose_name
from topics.typography import plain

HeadingOf = Callable[[str], ColumnHeading | None]

_UNIT_HEADER = re.compile(r"(?<![^\W_])(?:units?|uom|einheit(?:en)?)(?: of| for)?(?![^\W_])", re.I)
_LEADS_TO_UNIT = re.compile(
    r"\b(?:in (?:units of )?|by )|[(\[]|[|:=/,] ?|(?<![\d)]) (?=[×x] ?10)|^", re.I
)
_ENDS_UNIT = re.compile(r"[\])|,;]|\.(?: |$)")
_OF_ALL = re.compile(r"\b(?:values|units?)\b")
_SMALL_WORDS = frozenset({"the", "for", "and", "its", "with", "that", "all", "are"})


def with_unit(header: str, unit: str) -> str:
    """The header with this unit in place of any that it has."""
    name, own = split_unit(header)
    return f"{name if own and as_unit(own) else header} [{unit}]"


def suits(unit: str, column: Column) -> bool:
    """A factor alone suits any column of numbers."""
    rest = split_factor(unit)[0].strip("[]()")
    return is_unit_of(rest, column) if rest else column.numeric


def headers_with_units(
    table: Table, notes: Sequence[str], heading_of: HeadingOf, warnings: list[str]
) -> list[str]:
    """The table's headers. One without a unit gets that of a label above it, or of a note."""
    headings = [heading_of(header.text) for header in table.headers]
    columns = [heading.column for heading in headings if heading]
    noted = {name: (unit, note) for note in notes for name, unit in _stated(note, columns)}
    texts = []
    for position, (header, heading) in enumerate(zip(table.headers, headings, strict=True)):
        unit, source = header.shared_unit, "the label to its left" if header.is_beside_label else ""
        if heading is None:
            has_unit = as_unit(split_unit(header.text)[1] or "")
            unit = None if source or has_unit or not header.text else unit
        elif heading.power is not None or position not in table.numeric:
            unit = None
        elif not (unit and suits(unit, heading.column)):
            unit, note = noted.get(heading.column.name, (None, ""))
            source = f'"{note[:80]}"'
        if unit and heading and heading.unit not in (None, UNSTATED):
            # Its own unit holds, but a factor is still asked about.
            power = split_factor(unit)[1]
            unit, source = None if power is None else f"10^{power} {heading.unit}", ""
        if unit and source and heading and plain(unit) != plain(heading.column.unit or ""):
            warnings.append(f"{table.grid.place}: {header.text} is read in {unit}, after {source}.")
        texts.append(with_unit(header.text, unit) if unit else header.text)
    return texts


def unit_columns(table: Table, heading_of: HeadingOf) -> dict[int, int]:
    """For a column of numbers, the position of the column that gives each row's unit."""
    texts, found = [header.text for header in table.headers], dict[int, int]()
    margin = _margin(table, heading_of)
    for position, text in enumerate(texts):
        cells = [cell for line in table.lines if (cell := line.filled.get(position))]
        units = [unit for cell in cells if (unit := as_unit(cell))]
        is_called_so = bool(_UNIT_HEADER.search(text))
        # Letters such as A and C are also labels, so only a longer unit tells by itself.
        tells = len(units) == len(cells) and any(u[1:] and not is_number(u) for u in units)
        tells = tells and position < margin
        if heading_of(text) or not cells or not (is_called_so or tells):
            continue
        stem = _stem(_UNIT_HEADER.sub("", text))
        numbers = [n for n in sorted(table.numeric) if n != position and n < len(texts)]
        named = [n for n in numbers if stem and _stem(split_unit(texts[n])[0]) == stem]
        if not named and (is_called_so or not text or position - 1 in numbers):
            named = _served(position, stem, units, [(n, texts[n]) for n in numbers], heading_of)
        found |= dict.fromkeys(named, position) if is_called_so or units else {}
    return found


def notes_beside(table: Table, heading_of: HeadingOf) -> list[str]:
    """The lines of a legend to the right of the table."""
    margin = _margin(table, heading_of)
    beside = ([cell for cell in line.cells[margin:] if cell] for line in table.lines)
    return [" | ".join(cells) for cells in beside if cells[1:]][: COLUMNS.most]


def _margin(table: Table, heading_of: HeadingOf) -> int:
    """The first empty column after the topic's last."""
    last = max((n for n, h in enumerate(table.headers) if heading_of(h.text)), default=None)
    used = {n for line in table.lines for n in line.filled}
    after = table.headers[last:] if last is not None else []
    empty = (n for n, header in enumerate(after, last or 0) if not header.text and n not in used)
    return next(empty, len(table.headers))


def unit_of_row(header: str, text: str, unit: str, heading_of: HeadingOf) -> tuple[str, str]:
    """The header and the cell, given what the row's column of units holds."""
    heading = heading_of(header)
    if not unit.strip("-–—"):
        needs_one = heading and heading.column.unit and not heading.unit
        return (with_unit(header, UNSTATED) if needs_one else header), text
    # Beside its number, a factor can only multiply it.
    rest, power = split_factor(as_unit(unit) or unit)
    if power is not None and is_number(text):
        text = type(text)(f"({text}) × 10^{power}" if "±" in text else f"{text} × 10^{power}")
    return (with_unit(header, rest) if rest else header), text


def _served(
    position: int,
    stem: str,
    units: Sequence[str],
    numbers: Sequence[tuple[int, str]],
    heading_of: HeadingOf,
) -> list[int]:
    """The columns that one called only "unit", or "conc unit", is about."""

    def fits(header: str) -> bool:
        heading = heading_of(header)
        return bool(heading and any(suits(unit, heading.column) for unit in units))

    if stem and (sharing := [n for n, text in numbers if stem in _stem(text) and fits(text)]):
        return sharing
    by_position = dict(numbers)
    for step in (-1, 1):  # The run of columns that it suits, past a column of errors.
        run, at = list[int](), position + step
        while at in by_position and (fits(by_position[at]) or not heading_of(by_position[at])):
            run, at = [*run, at], at + step
        if suited := [n for n in run if fits(by_position[n])]:
            return suited
    if position - 1 in by_position and (stem == "" or not heading_of(by_position[position - 1])):
        return [position - 1]
    return [n for n, text in numbers if fits(text)] if not stem else []


def _stem(header: str) -> str:
    return re.sub(r"\bvalues?\b|[\W_]+", "", loose_name(header))


def _stated(note: str, columns: Sequence[Column]) -> Iterator[tuple[str, str]]:
    """The columns and units of a note such as "Concentrations are in mM, Ka in 10^3 M-1"."""
    text, start = plain(note[:1000]), 0
    for lead in _LEADS_TO_UNIT.finditer(text):
        words = _ENDS_UNIT.split(text[lead.end() :], maxsplit=1)[0].split()[:5]
        spellings = (" ".join(words[:length]) for length in range(len(words), 0, -1))
        if lead[0].strip() in (",", "", "by"):  # Where any word may stand, "A" is no ampere.
            spellings = (each for each in spellings if each[1:])
        unit = next(filter(None, map(as_unit, spellings)), None)
        if not unit or lead.start() < start:
            continue
        subject = re.split(r"; |\. (?=[A-Z])", text[start : lead.start()])[-1].casefold()
        start, suited = lead.end() + len(unit), [c for c in columns if suits(unit, c)]
        named = [c for c in suited if re.search(_as_word(c.name), loose_name(subject))]
        if not named and split_factor(unit)[0]:
            shared = {c.name: len(_words(c.description) & _words(subject)) for c in suited}
            named = [c for c in suited if 0 < shared[c.name] == max(shared.values())]
            is_symbol = len(suited) == 1 and len(subject.strip(" ,[]").rpartition(" ")[2]) < 3
            named = named or (suited if is_symbol else [])
        named = named or (suited if _OF_ALL.search(subject) else [])
        yield from ((column.name, unit) for column in named)


def _as_word(name: str) -> str:
    return rf"(?<!\w){re.escape(loose_name(name))}(?!\w)"


def _words(text: str) -> set[str]:
    return {word[:4] for word in re.findall(r"[^\W\d]{3,}", text) if word not in _SMALL_WORDS}
