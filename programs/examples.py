"""Cuts a worked example from a gold paper: a short excerpt, with the rows that it supports."""

import re
from collections.abc import Iterable, Iterator
from math import isclose

from chemwiki.importing.storage import is_plain_number
from goldsets.gold import Publication
from metrics.grounding.index import Match, PaperIndex
from metrics.grounding.printed import numbers_in, series_in
from metrics.grounding.sources import Places, find_places, locate_rows
from metrics.grounding.stated import StatedNumbers
from metrics.matching.cells import Rules, is_page
from programs.page import GAP, WorkedExample
from topics.amounts import Amount
from topics.cells import as_reply, read_cell
from topics.names import read_name
from topics.profile import Column, Row
from topics.units import unit_or_opaque

MAX_EXCERPT_CHARS = 700
MAX_ROWS = 5
_ROUNDING = 0.006


def cut_example(
    publication: Publication, rules: Rules, index: PaperIndex | None = None
) -> WorkedExample | None:
    """None if no short excerpt supports whole rows. No example is better than a misleading one."""
    cutter = _Cutter(
        publication, rules, index or PaperIndex(publication.paper.pages, rules.lexicon)
    )
    is_short = len(publication.paper.text) <= MAX_EXCERPT_CHARS
    options = cutter.from_a_short_paper() if is_short else cutter.from_a_long_paper()
    usable = [
        (excerpt, rows)
        for excerpt, rows in options
        if 0 < len(rows) <= MAX_ROWS
        and not any(cutter.has_nameless_molecule(row) or cutter.ends_import(row) for row in rows)
    ]
    if not usable:
        return None
    excerpt, rows = max(usable, key=lambda option: sum(map(len, option[1])))
    columns = rules.profile.by_name
    written = [{n: _written(text, columns[n], excerpt) for n, text in row.items()} for row in rows]
    return WorkedExample(excerpt, tuple(written), publication.id)


class _Cutter:
    def __init__(self, publication: Publication, rules: Rules, index: PaperIndex) -> None:
        self._lexicon, self._columns = rules.lexicon, rules.profile.by_name
        self._index, self._profile = index, rules.profile
        self._rows = [row for row in map(self._with_names, publication.rows) if row]
        self._places = [self._find(row, self._index) for row in self._rows]
        self._located = locate_rows(self._rows, "saved", index, rules)
        self._homes = [
            # One value of many is too little to teach a row by.
            at.passage
            if sum(at.passage in found for found in places.values()) >= min(2, len(places))
            else None
            for at, places in zip(self._located, self._places, strict=True)
        ]
        numeric = [column for column in self._columns.values() if column.numeric and column.scored]
        results = {name for at in self._located for name in at.results}
        has_critical = any(column.critical for column in numeric)
        self._result_columns = [
            c
            for c in numeric
            if c.critical or c.name in results or not (has_critical or c.family == "temperature")
        ]

    def has_nameless_molecule(self, row: Row) -> bool:
        return any(is_page(read_cell(text, self._columns[n]).value) for n, text in row.items())

    def ends_import(self, row: Row) -> bool:
        """Whether a reply that followed this row would end the wiki's import."""
        return any(
            column.ends_import and not is_plain_number(as_reply(row[name], column))
            for name, column in self._columns.items()
            if name in row
        )

    def from_a_short_paper(self) -> Iterator[tuple[str, list[Row]]]:
        """All its rows: in so little text, a labelled value is there even if it was not found."""
        if any(
            Match.EXACT not in found.values() and Match.LIKELY in found.values()
            for places in self._places
            for found in places.values()
        ):
            return
        if used := [n for places in self._places for found in places.values() for n in found]:
            yield self._text(range(min(used), len(self._index.passages))), self._rows

    def from_a_long_paper(self) -> Iterator[tuple[str, list[Row]]]:
        """Excerpts around one row's home, or around a few that follow each other."""
        homes = sorted({home for home in self._homes if home is not None})
        for start in range(len(homes)):
            for size in range(1, min(3, len(homes) - start) + 1):
                chosen = self._with_context(homes[start : start + size])
                excerpt = self._text(sorted(chosen))
                if len(excerpt) <= MAX_EXCERPT_CHARS:
                    yield excerpt, self._rows_shown(excerpt, chosen)

    def _with_context(self, homes: list[int]) -> set[int]:
        """The homes, their tables' headers, and the nearest passage for each cell still absent."""
        chosen = {n for home in homes for n in (home, *self._index.header_of(home))}
        absent = [
            (not self._identifies(name), home, [n for n in found if found[n] is Match.EXACT], found)
            for home, places in zip(self._homes, self._places, strict=True)
            for name, found in places.items()
            if home in homes
        ]
        for _, home, exact, found in sorted(absent, key=lambda cell: cell[0]):
            if home is not None and exact and chosen.isdisjoint(found):
                nearest = min(exact, key=lambda n: (n in self._homes, abs(n - home)))
                wider = chosen | {nearest, *self._index.header_of(nearest)}
                chosen = wider if len(self._text(sorted(wider))) <= MAX_EXCERPT_CHARS else chosen
        return chosen

    def _rows_shown(self, excerpt: str, chosen: set[int]) -> list[Row]:
        """The rows whose results the excerpt prints, as far as it alone shows them.

        None if one is maimed, or if the excerpt prints a result that they leave out.
        """
        index, shown = PaperIndex([excerpt], self._lexicon), list[Row]()
        at_home = [n for n, home in enumerate(self._homes) if home in chosen]
        for number in [*at_home, *(n for n in range(len(self._rows)) if n not in at_home)]:
            if number in at_home or self._is_left_out(number, chosen, shown):
                row = self._as_shown(number, index, chosen)
                if row is None:
                    return []
                shown.append(row)
        return shown if self._has_every_result(index, shown) else []

    def _is_left_out(self, number: int, chosen: set[int], shown: list[Row]) -> bool:
        """Whether a result of a row that is at home elsewhere stands here too, and in no row."""
        row, places = self._rows[number], self._places[number]
        return any(
            self._columns[name] in self._result_columns
            and any(places[name].get(passage) is Match.EXACT for passage in chosen)
            and not self._holds(shown, self._columns[name], *self._ends(row[name], name))
            for name in self._located[number].results
        )

    def _as_shown(self, number: int, index: PaperIndex, chosen: set[int]) -> Row | None:
        row, places = self._rows[number], self._places[number]
        found = self._find(row, index)
        # Where a topic declares no unit at all, a number counts whatever unit follows it.
        least = Match.EXACT if any(c.unit for c in self._columns.values()) else Match.BARE
        printed = {name for name in row if any(match >= least for match in found[name].values())}
        numbers = {value for text in index.texts for value, _ in numbers_in(text)}
        for name in row.keys() - printed:
            # A number that stands here has lost its unit, or is not quite the gold's.
            ends = self._ends(row[name], name) if name in self._located[number].results else ()
            stands_here = numbers.intersection(ends) or chosen.intersection(places[name])
            if stands_here or self._identifies(name):
                return None
        if any(self._columns[name].numeric and not self._ends(row[name], name) for name in printed):
            return None
        return {name: text for name, text in row.items() if name in printed}

    def _has_every_result(self, index: PaperIndex, shown: list[Row]) -> bool:
        """Whether the rows hold what the sentences state in a result's unit, or in its series.

        A table is passed over: it has columns that the topic has not.
        """
        stated = StatedNumbers(index.texts)
        series = [each for text in index.texts for each in series_in(text)]
        for column in self._result_columns:
            if column.unit:
                values = [s.value for s in stated.under(column) if not index.in_table(s.passage)]
            else:
                own = (s for s in series if any(self._holds(shown, column, value) for value in s))
                values = [value for each in own for value in each]
            if not self._holds(shown, column, *values):
                return False
        return True

    def _holds(self, rows: list[Row], column: Column, *values: float) -> bool:
        """Whether the rows have each of these numbers, in a column of the same dimension."""
        held = [
            end
            for row in rows
            for name, text in row.items()
            for end in _converted(self._ends(text, name), self._columns[name], column)
        ]
        return all(any(isclose(value, end, rel_tol=_ROUNDING) for end in held) for value in values)

    def _ends(self, text: str, name: str) -> tuple[float, ...]:
        amount = read_cell(text, self._columns[name]).value
        return (amount.low, amount.high) if isinstance(amount, Amount) else ()

    def _identifies(self, name: str) -> bool:
        return self._columns[name].kind == "molecule" or self._columns[name].critical

    def _find(self, row: Row, index: PaperIndex) -> Places:
        cells = {name: read_cell(text, self._columns[name]) for name, text in row.items()}
        return find_places(cells, index, self._profile)

    def _with_names(self, row: Row) -> Row:
        """The row's filled cells, with a name for each Molecule page: if possible the paper's."""
        named = {}
        for name, text in row.items():
            value = read_cell(text, self._columns[name]).value
            names = self._lexicon.synonyms(read_name(text)) if is_page(value) else []
            if value:
                named[name] = next(
                    filter(self._index.has_words, names), names[0] if names else text
                )
        return named

    def _text(self, numbers: Iterable[int]) -> str:
        text, last = "", None
        for number in numbers:
            if last is not None:
                # A sentence runs on. A heading or a table's row keeps its line.
                runs_on = text.endswith(".") and " | " not in self._index.passages[number].text
                text += f"\n{GAP}\n" if number > last + 1 else " " if runs_on else "\n"
            text, last = text + self._index.passages[number].text, number
        return text


def _converted(values: Iterable[float], source: Column, target: Column) -> list[float]:
    """Numbers of one column in another's unit. None if the two measure different things."""
    if source.unit == target.unit:
        return list(values)
    if not (source.unit and target.unit):
        return []
    old, new = (unit_or_opaque(c.unit or "", c.family) for c in (source, target))
    return [old.convert(value, new) for value in values if old.dimension == new.dimension]


def _written(text: str, column: Column, excerpt: str) -> str:
    """A large number stays a power of ten if the paper prints one: models miscount zeros."""
    text = as_reply(text, column)
    printed = text in re.sub("[ ,]", "", excerpt)
    if column.numeric and re.fullmatch(r"\d{5,9}", text) and not printed:
        return f"{int(text) / 10 ** (len(text) - 1):g}e{len(text) - 1}"
    return text
