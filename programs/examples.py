"""Cuts a worked example from a gold paper: a short excerpt, with the rows that it supports."""

import re
from collections.abc import Sequence

from goldsets.gold import Publication
from metrics.cells import Rules, is_page
from metrics.grounding import PaperIndex, Passage
from programs.page import WorkedExample
from topics.amounts import Amount
from topics.cells import as_reply, read_cell
from topics.names import read_name
from topics.profile import Column, Row

MAX_EXCERPT_CHARS = 700
MAX_ROWS = 5

# For each row, for each of its cells, the passages in which the value stands.
_Places = list[dict[str, set[int]]]


def cut_example(publication: Publication, rules: Rules) -> WorkedExample | None:
    """None if no short stretch of the paper supports a row."""
    index = PaperIndex(publication.paper.pages, rules.lexicon)
    columns = rules.profile.by_name
    rows = [_with_names(row, rules) for row in publication.rows]
    places: _Places = [
        {n: set(index.find(read_cell(text, columns[n]), columns[n])) for n, text in row.items()}
        for row in rows
    ]
    whole = range(len(index.passages))
    is_short = _length(index.passages) <= MAX_EXCERPT_CHARS
    window = whole if is_short else _best_window(index.passages, rows, places, rules)
    # Of a short paper every labelled cell can be trusted to stand in the text, found or not.
    kept = rows if is_short else _supported(rows, places, window, rules)
    used = [n for n in window if any(n in found for row in places for found in row.values())]
    if not used or not 0 < len(kept) <= MAX_ROWS:
        return None
    last = whole[-1] if is_short else used[-1]
    excerpt = _text(index.passages[used[0] : last + 1])
    written = [
        {name: _written(text, columns[name], excerpt) for name, text in row.items()} for row in kept
    ]
    return WorkedExample(excerpt, tuple(written), publication.id)


def _written(text: str, column: Column, excerpt: str) -> str:
    """A large number stays a power of ten if the paper prints one: models miscount zeros."""
    text = as_reply(text, column)
    if (
        column.numeric
        and re.fullmatch(r"\d{5,9}", text)
        and text not in re.sub("[ ,]", "", excerpt)
    ):
        return f"{int(text) / 10 ** (len(text) - 1):g}e{len(text) - 1}"
    return text


def _with_names(row: Row, rules: Rules) -> Row:
    """The row's filled cells. A link to a Molecule page becomes a name, or is left out."""
    named = {}
    for name, text in row.items():
        value = read_cell(text, rules.profile.by_name[name]).value
        if value and not is_page(value):
            named[name] = text
        elif value and (synonyms := rules.lexicon.synonyms(read_name(text))):
            named[name] = synonyms[0]
    return named


def _best_window(
    passages: Sequence[Passage], rows: Sequence[Row], places: _Places, rules: Rules
) -> range:
    best, most = range(0), 0
    for start in sorted({n for row in places for found in row.values() for n in found}):
        end = start
        while end < len(passages) and _length(passages[start : end + 1]) <= MAX_EXCERPT_CHARS:
            end += 1
            supported = _supported(rows, places, range(start, end), rules)
            if len(supported) <= MAX_ROWS and (cells := sum(map(len, supported))) > most:
                best, most = range(start, end), cells
    return best


def _supported(rows: Sequence[Row], places: _Places, window: range, rules: Rules) -> list[Row]:
    """The rows that the window is about, each cut down to the cells that stand in it."""
    supported: list[Row] = []
    for row, found in zip(rows, places, strict=True):
        cells = {name: text for name, text in row.items() if not found[name].isdisjoint(window)}
        if len(cells) < min(2, len(row)) or not cells or cells in supported:
            continue
        # Shared conditions stand everywhere. What identifies a row is its rarest number.
        numbers = [
            (sum(other.get(name) == text for other in rows), name not in cells)
            for name, text in row.items()
            if isinstance(read_cell(text, rules.profile.by_name[name]).value, Amount)
        ]
        if not numbers or not min(numbers)[1]:
            supported.append(cells)
    return supported


def _length(passages: Sequence[Passage]) -> int:
    return sum(len(passage.text) + 1 for passage in passages)


def _text(passages: Sequence[Passage]) -> str:
    # A sentence runs on. A heading or a table's row keeps its line.
    return "".join(p.text + (" " if p.text.endswith(".") else "\n") for p in passages).strip()
