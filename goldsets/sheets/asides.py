"""The lines under a header that are no experiments: totals, footnotes and legends."""

import math
import re
from collections.abc import Sequence, Set

from goldsets.sheets.grid import Line, Merged, is_number

_AFTER_LABEL = r"(?: ?(?:±|\+/-|\(|:|of\b|over\b|all\b|values?\b|n ?=).*|\.)?"
_SUMMARY = re.compile(
    r"(?:(?:grand |sub-?|overall )?(?:totals?|average|mean)|sum(?:me)?|Σ|avg|ave|median|gesamt\w*"
    r"|mittelwert|durchschnitt|st(?:andar)?d?\.? ?dev(?:iation)?|standardabweichung|stabw|ergebnis)"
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
_ROWS_OF_A_SUM = 200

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
    rows: list[Line] = []  # Since the last summary.
    names: set[tuple[int, str]] = set()  # Of all rows, with their positions.
    for index, line in enumerate(body):
        after_gap = index > 0 and line.number > body[index - 1].number + 1
        is_past = last is not None and line.number > last
        # A legend explains its first cell. A row shares its guest or its method with others.
        is_row = not is_below and not names.isdisjoint(_names(line, numeric)[1:])
        stands_apart = after_gap and not has_gaps and not is_row
        is_below = is_below or (is_past and stands_apart and all_measured)
        label = labels[index]
        if index and found.get(body[index - 1].number) == SUMS_UP and label is None:
            label = _label_position(line, _STATISTIC)
        if (
            (not is_all_means and _labels_summary(line, label, body[index - 1]))
            or (index and _is_unlabelled_summary(line, body[0], numeric))
            or _restates(line, rows[-_ROWS_OF_A_SUM:], names, numeric)
        ):
            found[line.number], rows = SUMS_UP, []
        elif is_below or (not is_row and _is_note(line, numeric, width, stands_apart)):
            found[line.number] = IS_NOTE
            is_below = is_past
        else:
            all_measured = all_measured and _is_measured(line, numeric)
            has_gaps = has_gaps or after_gap
            rows.append(line)
            names.update(_names(line, numeric))
    return found


def _names(line: Line, numeric: Set[int]) -> list[tuple[int, str]]:
    return [(position, text) for position, text in line.filled.items() if position not in numeric]


def _restates(
    line: Line, rows: Sequence[Line], names: Set[tuple[int, str]], numeric: Set[int]
) -> bool:
    """Whether a line with a new label, or none, holds the sums or means of the rows above it."""
    own, usual = _names(line, numeric), _names(rows[0], numeric) if rows else []
    is_label = all(n == usual[0][0] and (n, text) not in names for n, text in own if usual)
    if len(rows) < 2 or len(own) >= len(usual) or not is_label:
        return False
    varies = False
    for position in numeric & line.filled.keys():
        try:
            stated, *values = (float(n.at(position).replace(",", ".")) for n in (line, *rows))
        except ValueError:
            return False
        sums = (sum(values), sum(values) / len(values))
        if not any(math.isclose(stated, each, rel_tol=0.002) for each in sums):
            return False
        varies = varies or len(set(values)) > 1
    return varies


def is_footnote(line: Line) -> bool:
    return bool(re.match(rf"{_MARK} |[*†‡§^]", line.text))


def _is_measured(line: Line, numeric: Set[int]) -> bool:
    texts = (text for position, text in line.filled.items() if position in numeric)
    return any(is_number(text) or not _is_sentence(text) for text in texts) and not _opens(line)


def _label_position(line: Line, labels: re.Pattern[str] = _SUMMARY) -> int | None:
    for position, text in line.filled.items():
        if is_number(text):
            break
        if labels.fullmatch(text):
            return position
    return None


def _labels_summary(line: Line, label: int | None, above: Line) -> bool:
    """Whatever stands before the label must be what the row above has, as a paper's DOI is."""
    if label is None:
        return False
    return all(text == above.at(n) for n, text in line.filled.items() if n < label)


def _is_unlabelled_summary(line: Line, first: Line, numeric: Set[int]) -> bool:
    names, usual = _names(line, numeric), _names(first, numeric)
    if line.sums_up and len(names) < len(usual):
        return True
    return len(names) == 1 and len(usual) > 1 and bool(_STATISTIC.fullmatch(names[0][1]))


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
