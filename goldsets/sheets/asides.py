"""The lines under a header that are no experiments: totals, footnotes and legends."""

import re
from collections.abc import Sequence, Set

from goldsets.sheets.grid import Line, Merged, is_number

_AFTER_LABEL = r"(?: ?(?:±|\+/-|\(|:|of\b|over\b|all\b|values?\b|n ?=).*|\.)?"
_SUMMARY = re.compile(
    r"(?:(?:grand |sub-?|overall )?(?:totals?|average|mean)|sum(?:me)?|Σ|avg|median|gesamt\w*"
    r"|mittelwert|durchschnitt|st(?:andar)?d?\.? ?dev(?:iation)?|standardabweichung|ergebnis)"
    + _AFTER_LABEL,
    re.I,
)
# These could be a compound or a method, so they count only where nothing else is named.
_STATISTIC = re.compile(
    rf"(?:(?i:min(?:imum)?|max(?:imum)?|count|range|anzahl)|S\.?D|SEM?|n|[Ø⌀]){_AFTER_LABEL}"
    r"|(?i:.*\b(?:total|mean|average|median|sum|std|error|deviation)\b.*)"
)
_MARK = r"(?:\^?[(\[]?[a-h][)\]]|\^\w|[a-hᵃ-ᵍ¹²³]|\[\d\d?\])"
_LONE_MARK = re.compile(rf"{_MARK}|[*†‡§#]+")
_OPENS_NOTE = re.compile(
    rf"{_MARK} ?[A-Z][a-z]+,? \w|{_MARK} \w+ \w+ \w|[*†‡§]+ ?\w|# |"
    r"(?i:(?:foot)?notes?|sources?|legende?|abbreviations?|(?:reaction )?conditions|remarks?"
    r"|anmerkung(?:en)?|quelle|key)(?::|$)|(?i:table|tabelle) S?\d"
)
_WORDY_AMOUNT = re.compile(r"(?:[a-z]+ ){0,2}[-−<>~]?\d\S*(?: \S+){0,5}")  # higher than 1.1 V
_WORDS_OF_A_SENTENCE = 4

SUMS_UP = "it sums up other rows"
IS_NOTE = "it is a note, and no experiment"


def asides(body: Sequence[Line], numeric: Set[int], width: int) -> dict[int, str]:
    """Why each such line is left out, by its number. `numeric` are the columns of numbers."""
    found: dict[int, str] = {}
    measured = [line.number for line in body if _is_measured(line, numeric)]
    last = measured[-1] if measured else None
    # Where every row has a number, what has none and stands apart below the table is no row.
    all_measured, has_gaps, is_below = True, False, False
    labels = [_label_position(line) for line in body]
    is_all_means = len(body) > 1 and len(set(labels)) == 1  # A column may say so of every row.
    for index, line in enumerate(body):
        after_gap = index > 0 and line.number > body[index - 1].number + 1
        is_past = last is not None and line.number > last
        is_below = is_below or (is_past and after_gap and all_measured and not has_gaps)
        is_label = not is_all_means and _labels_summary(line, labels[index], body[index - 1])
        if is_label or (index and _is_unlabelled_summary(line, body[0], numeric)):
            found[line.number] = SUMS_UP
        elif is_below or _is_note(line, numeric, width, after_gap and not has_gaps):
            found[line.number] = IS_NOTE
            is_below = is_past
        else:
            all_measured = all_measured and _is_measured(line, numeric)
            has_gaps = has_gaps or after_gap
    return found


def _is_measured(line: Line, numeric: Set[int]) -> bool:
    texts = (text for position, text in line.filled.items() if position in numeric)
    return any(is_number(text) or not _is_sentence(text) for text in texts) and not _opens(line)


def _label_position(line: Line) -> int | None:
    for position, text in line.filled.items():
        if is_number(text):
            break
        if _SUMMARY.fullmatch(text):
            return position
    return None


def _labels_summary(line: Line, label: int | None, above: Line) -> bool:
    """Whatever stands before the label must be what the row above has, as a paper's DOI is."""
    if label is None:
        return False
    return all(text == above.at(n) for n, text in line.filled.items() if n < label)


def _is_unlabelled_summary(line: Line, first: Line, numeric: Set[int]) -> bool:
    names, usual = (
        [text for position, text in each.filled.items() if position not in numeric]
        for each in (line, first)
    )
    if line.sums_up and len(names) < len(usual):
        return True
    return len(names) == 1 and len(usual) > 1 and bool(_STATISTIC.fullmatch(names[0]))


def _is_note(line: Line, numeric: Set[int], width: int, stands_apart: bool) -> bool:
    first, *others = line.filled.values()
    if width == 1:
        return stands_apart and _opens(line)
    if _opens(line):
        return True
    if others:
        is_marked = _LONE_MARK.fullmatch(first) and _is_sentence(others[0])
        return bool(is_marked) and not any(map(is_number, others))
    if is_number(first) and numeric & line.filled.keys() and not _is_sentence(first):
        return False
    is_merged = any(isinstance(cell, Merged) for cell in line.cells)
    if not is_merged and 0 not in line.filled and _WORDY_AMOUNT.fullmatch(first):
        return False
    return is_merged or first.endswith(":") or _is_sentence(first) or (stands_apart and width > 2)


def _opens(line: Line) -> bool:
    """A note in a CSV file may have commas, but then no empty cell follows them."""
    first, *others = line.filled.values()
    is_prose = len(line.filled) == len(line.cells) and _is_sentence(first)
    return bool(_OPENS_NOTE.match(first)) and (is_prose or not any(map(is_number, others)))


def _is_sentence(text: str) -> bool:
    return len(text.split()) >= _WORDS_OF_A_SENTENCE
