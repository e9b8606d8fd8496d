"""Each value of a reply as the wiki should store it, with what can be said of it without gold."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from chembase.frozen import Frozen
from chemwiki.importing.storage import is_storable
from metrics.checks.sanity import checks_by_row
from metrics.grounding.index import PaperIndex
from metrics.grounding.sources import RowLocation, locate_rows
from metrics.matching.cells import Rules
from metrics.matching.tables import read_rows
from topics.amounts import Amount, Scale, read_amount
from topics.cells import Cell
from topics.names import read_name
from topics.profile import Column, Row
from topics.typography import plain

NOT_FOUND = "it was not found in the paper"
NOT_STORED = "the wiki would not store it"
_LONGEST_QUOTE = 1000


class ValueChecks(Frozen):
    """Which checks a value has passed. None where a check does not apply."""

    grounded: bool | None
    unit: bool | None
    sane: bool | None
    storable: bool | None


class CheckedValue(Frozen):
    """A value of a reply as the wiki should store it, with its source and checks."""

    value: str
    unit: str | None
    """The one that the wiki stores. None if the value is in none, or could not be converted."""
    written: str
    """By the model."""
    page: int | None
    quote: str
    """The sentence or table row of the paper in which the value stands."""
    verdicts: ValueChecks
    problems: list[str]
    is_result: bool = False
    """Whether it is a number that its row is known by, such as a binding constant."""


def is_classification(text: str, column: Column) -> bool:
    """Whether a cell names what the paper says in its own words, as a kind of assay does."""
    if column.allowed or column.placeholders:
        return not column.numeric
    return column.kind == "text" and not any(map(str.isdigit, text))


def unfound_results(rows: Iterable[Mapping[str, CheckedValue]]) -> str | None:
    """A sentence if most of a table's results are not in the paper, however much else is."""
    results = [value for row in rows for value in row.values() if value.is_result]
    unfound = sum(value.verdicts.grounded is False for value in results)
    if 2 * unfound <= len(results):
        return None
    return f"Of the numbers that its rows report, {unfound} of {len(results)} are not in the paper."


def check_values(
    rows: Sequence[Row], pages: Sequence[str], rules: Rules
) -> list[dict[str, CheckedValue]]:
    """For each row, its filled cells in the profile's order."""
    return check_against(rows, PaperIndex(pages, rules.lexicon), rules)


def check_against(
    rows: Sequence[Row], index: PaperIndex | None, rules: Rules
) -> list[dict[str, CheckedValue]]:
    """The same for a paper that is indexed already, or that cannot be read."""
    profile = rules.profile
    cells = read_rows(rows, profile.columns, "reply")
    unread = [RowLocation(None, {})] * len(rows)
    locations = locate_rows(rows, "reply", index, rules) if index else unread
    sanity: dict[tuple[int, str], list[str | None]] = defaultdict(list)
    for number, names, failure in checks_by_row(cells, rules):
        for name in names:
            sanity[number, name].append(failure)

    def checked(number: int, column: Column, cell: Cell) -> CheckedValue:
        location, results = locations[number], sanity[number, column.name]
        place = location.cells.get(column.name)
        passage = index.passages[place] if index and place is not None else None
        is_number = isinstance(cell.value, Amount) and cell.value.dimension is None
        value = _converted(cell, column) if is_number else _allowed_spelling(cell, column, rules)
        verdicts = ValueChecks(
            grounded=passage is not None if column.name in location.cells else None,
            unit=column.accepts(cell.value) if column.unit else None,
            sane=not any(results) if results else None,
            storable=is_storable(value, column) if profile.has_wiki else None,
        )
        is_paraphrase = is_classification(cell.text, column)
        problems = [
            *[NOT_FOUND] * (verdicts.grounded is False and not is_paraphrase),
            *[f"it cannot be converted to {column.reply_unit}"] * (verdicts.unit is False),
            *(failure.removeprefix(f"{column.name}: ") for failure in results if failure),
        ]
        # A placeholder list is the wiki's fault, and says nothing against the value.
        if verdicts.storable is False and not column.placeholders:
            problems.append(NOT_STORED)
        quote = passage.text if passage else ""
        return CheckedValue(
            value=value,
            unit=column.reply_unit if is_number else None,
            written=cell.text,
            page=passage.page if passage else None,
            quote=quote[:_LONGEST_QUOTE] + "…" * (len(quote) > _LONGEST_QUOTE),
            verdicts=verdicts,
            problems=problems,
            is_result=is_number and column.name in location.results,
        )

    return [
        {n: checked(number, profile.by_name[n], cell) for n, cell in row.items() if cell.value}
        for number, row in enumerate(cells)
    ]


def _converted(cell: Cell, column: Column) -> str:
    unit = column.reply_unit
    return str(read_amount(plain(cell.text), Scale(unit, unit, column.family)) or cell.text)


def _allowed_spelling(cell: Cell, column: Column, rules: Rules) -> str:
    """The wiki stores "argon", and not "Ar"."""
    if not column.allowed or cell.text in column.allowed:
        return cell.text
    name = read_name(cell.text[:200])
    return next((v for v in column.allowed if rules.lexicon.same(name, read_name(v))), cell.text)
