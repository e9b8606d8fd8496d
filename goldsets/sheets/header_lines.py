"""One header for each column, from the lines above and below the one that names the columns."""

import re
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass

from goldsets.headings import as_unit, split_factor, split_unit
from goldsets.sheets.grid import Line, Merged, is_number

NameOf = Callable[[str], str | None]
"""The column that a header means, if any."""

_FILLER = re.compile(r"[-–—/\s]*|[(\[][-–—1 ]?[)\]]|(?i:units?|einheit(?:en)?):?")
_BRACKETED = re.compile(r"[(\[]([^\d()\[\]][^()\[\]]*)[)\]]")


@dataclass(frozen=True)
class Header:
    """A column's header."""

    text: str
    """With the column's own unit, as in `host conc [mM]`."""
    shared_unit: str | None = None
    """The unit of a label over several columns. It holds for those that it suits."""
    is_beside_label: bool = False
    """Whether that label only stands to the left, as a merged one does once saved as CSV."""


def is_units_line(line: Line, numeric: Set[int]) -> bool:
    units = {n: text for n, text in line.filled.items() if as_unit(text) and n in numeric}
    others = [text for n, text in line.filled.items() if n not in units]
    if not units or any(is_number(text) and not as_unit(text) for text in others):
        return False
    if any(not is_number(text) or text.startswith("1/") for text in units.values()):
        return True
    # Beside a compound's name, 10^4 M-1 is a value.
    return all(split_factor(text)[0] for text in units.values()) and all(
        map(_FILLER.fullmatch, others)
    )


def continues_header(line: Line, header: Line, numeric: Set[int]) -> bool:
    """Whether the line under a header gives units, or the parts of a merged header."""
    own = {n: text for n, text in line.filled.items() if text != header.at(n)}
    if not own or is_units_line(Line(0, [own.get(n, "") for n in range(max(own) + 1)]), numeric):
        return True
    own = {n: text for n, text in own.items() if not _FILLER.fullmatch(text)}
    is_part = any(n not in header.filled for n in own)
    has_names = bool(header.filled.keys() - numeric)  # A row would then name its compound.
    if not own or any(map(is_number, own.values())):  # As 298 K and 310 K under one Ka.
        return not own or (is_part and has_names and len(own) > 1 and own.keys() <= numeric)
    if any(n in numeric and _describes(text) for n, text in own.items()):
        return True
    is_bracketed = all(map(_BRACKETED.fullmatch, own.values()))
    is_nameless = has_names and all(map(str.isalpha, own.values()))
    return (is_part or is_bracketed or is_nameless) and all(
        n in numeric or n not in header.filled for n in own
    )


def labels_header(line: Line, header: Line) -> bool:
    """Whether a line above a header speaks of single columns, as a title does not."""
    texts = line.filled.values()
    if any(is_number(text) and not as_unit(text) for text in texts):
        return False
    return max(line.filled) > min(header.filled) or any(map(as_unit, texts))


def headers_of(
    above: Sequence[Line], line: Line, below: Sequence[Line], numeric: Set[int], name_of: NameOf
) -> list[Header]:
    headers = []
    for position in range(max(len(each.cells) for each in (line, *above, *below))):
        name, units = _with_parts(line, below, position, position in numeric, name_of)
        labels = [text for each in above if _says_more(text := each.at(position), name)]
        spans, shared = _spans(above, position), None
        for text in reversed(labels) if position in numeric or not name else ():
            words, unit = _words_and_unit(text)
            is_repeated = line.cells.count(name) > 1
            if words and (name or not spans) and (is_repeated or not name_of(name)):
                joined = _joined(words, name, name_of)
                name = joined if spans or is_repeated or name_of(joined) or not name else name
            if unit and (words or spans):
                shared = shared or unit
            elif unit:
                units.append(unit)
        words, beside = _words_and_unit(
            "" if labels else _label_to_the_left(above, position, numeric)
        )
        if (
            words
            and name
            and not name_of(name)
            and name_of(joined := _joined(words, name, name_of))
        ):
            name = joined
        text = _with_units(name, units) if name else ""
        headers.append(Header(text, shared or beside, is_beside_label=bool(beside)))
    return headers


def _with_parts(
    line: Line, below: Sequence[Line], position: int, is_numeric: bool, name_of: NameOf
) -> tuple[str, list[str]]:
    """A column's name and units, by the header's line and those under it."""
    written, units = line.at(position), []
    parts = [text for each in below if _says_more(text := each.at(position), written)]
    if not parts:
        return line.filled.get(position, ""), []
    name = written or next(filter(None, reversed(line.cells[:position])), "")
    is_shared = position not in line.filled or _is_split(line, below, position)
    for text in parts if is_numeric or is_shared else ():
        words, unit = _words_and_unit(text)
        if words and (is_shared or (not name_of(name) and name_of(words))):
            stem, outer = _words_and_unit(name)
            is_own = name_of(words) and not name_of(_joined(stem, words, name_of))
            name, unit = words if is_own else _joined(stem, words, name_of), unit or outer
        elif words and not unit and len(words.split()) == 1:
            unit = words.strip("[]()")  # Not known, so that it is refused and not passed over.
        units += [unit] if unit else []
    return name, units


def _describes(text: str) -> bool:
    """As "bath temperature (°C)" does, and "n.d. (a)" or "weak (C)" does not."""
    words, unit = _words_and_unit(text)
    return bool(words and unit and (unit[1:] or unit in "MK%"))


def _says_more(text: str, name: str) -> bool:
    is_unit_header = text.casefold().startswith(("unit", "einheit")) and (
        not name or isinstance(name, Merged)
    )
    return text != name and (is_unit_header or not _FILLER.fullmatch(text))


def _is_split(line: Line, below: Sequence[Line], position: int) -> bool:
    """Whether the header's cell also stands over the next column."""
    return position + 1 not in line.filled and any(
        position + 1 in each.filled and not as_unit(each.at(position)) for each in below
    )


def _spans(lines: Sequence[Line], position: int) -> bool:
    return any(isinstance(line.at(n), Merged) for line in lines for n in (position, position + 1))


def _words_and_unit(text: str) -> tuple[str, str | None]:
    if unit := as_unit(text):
        return "", unit
    rest, power = split_factor(text)
    words, unit = split_unit(rest)
    if not (unit and as_unit(unit)):
        words, unit = rest, None
    return words, (unit if power is None else f"10^{power} {unit or ''}".strip())


def _joined(outer: str, inner: str, name_of: NameOf) -> str:
    spellings = (f"{outer} {inner}".strip(), f"{inner} {outer}".strip())
    return next(filter(name_of, spellings), spellings[0])


def _with_units(name: str, units: Sequence[str]) -> str:
    words, own = _words_and_unit(name)
    stated = list(dict.fromkeys(filter(None, (own, *units))))
    if not units or stated == [own]:
        return name
    # A factor and a unit make one. Two units are kept apart, and then refused.
    stated.sort(key=lambda unit: bool(split_factor(unit)[0]))
    link = " or " if sum(bool(split_factor(unit)[0]) for unit in stated) > 1 else " "
    return f"{words} [{link.join(stated)}]"


def _label_to_the_left(above: Sequence[Line], position: int, numeric: Set[int]) -> str:
    for line in reversed(above):
        start = max((n for n in line.filled if n < position), default=None)
        if start is None or isinstance(line.at(start + 1), Merged):
            continue
        if all(n in numeric for n in range(start, position + 1)):
            return line.at(start)
    return ""
