"""The text that a workbook's cell shows, with what its fonts and its format add."""

import datetime
import re
from itertools import groupby
from typing import Any

from goldsets.sheets.grid import DATE, NO_RESULT, Linked
from goldsets.sheets.number_formats import as_shown, text_as_shown

_UNDERLINED = {"+": "±", "<": "≤", ">": "≥"}
# The start of what is raised, and that of a footnote's mark after a raised exponent.
_NEEDS_CARET = re.compile(r"^\s*(?=[^\s°])|(?<=\d)[ ,]+(?=\[?[a-z]\b)")
_RAISED_DEGREE = re.compile(r"\^[0O](?= ?C\b)")


def cell_text(cell: Any, source: Any) -> str:
    """`source` is the same cell with its formula in place of its result."""
    value = cell.value
    if value is None:
        return NO_RESULT if source.data_type == "f" and cell.data_type == "n" else ""
    if isinstance(value, datetime.time | datetime.timedelta):
        return _typed_ratio(value)
    if isinstance(value, datetime.date):
        return f"{DATE}{value:%Y-%m-%d}"
    if isinstance(value, int | float) and not isinstance(value, bool):
        return as_shown(value, cell.number_format)
    if isinstance(value, list):
        text = _rich_text(value, cell.font)
    else:
        text = _in_font(str(value), cell.font.name).strip()
    text = text_as_shown(text, cell.number_format)
    link = _link(cell, source)
    return Linked.to(link, text) if link else text


def _link(cell: Any, source: Any) -> str:
    if source.data_type == "f" and (found := re.match(r'=HYPERLINK\("([^"]+)', str(source.value))):
        return found[1]
    return (cell.hyperlink and cell.hyperlink.target) or ""


def _rich_text(runs: list[Any], cell_font: Any) -> str:
    """With a caret before what is raised, and without what is struck through."""
    kept = []
    for run in runs:
        own = getattr(run, "font", None)
        if not (own or cell_font).strike:
            text = _in_font(str(run), own.rFont if own else cell_font.name)
            if own and own.u:
                text = text.replace(text.strip(), _UNDERLINED.get(text.strip(), text.strip()))
            kept.append((text, bool(own and own.vertAlign == "superscript")))
    parts = []
    for is_raised, group in groupby(kept, key=lambda run: run[1]):
        text = "".join(text for text, _ in group)
        parts.append(_NEEDS_CARET.sub("^", text) if is_raised else text)
    return _RAISED_DEGREE.sub("°", "".join(parts)).strip()


def _in_font(text: str, font: str | None) -> str:
    """In the Symbol font an m is a µ. Text that was pasted from Word has its private codes."""
    if font != "Symbol" and not re.search("[\uf020-\uf0ff]", text):
        return text
    from goldsets.pdf.fonts import by_font_name

    def shown(character: str) -> str:
        is_symbol = font == "Symbol" or "\uf020" <= character <= "\uf0ff"
        return (is_symbol and by_font_name(character, "Symbol")) or character

    return "".join(map(shown, text))


def _typed_ratio(value: datetime.time | datetime.timedelta) -> str:
    """Excel takes 4:1 for a time of day."""
    if isinstance(value, datetime.time):
        value = datetime.timedelta(hours=value.hour, minutes=value.minute, seconds=value.second)
    minutes, seconds = divmod(round(value.total_seconds()), 60)
    return ":".join(map(str, (*divmod(minutes, 60), *([seconds] if seconds else []))))
