"""Each value of a reply as the wiki should store it, with what can be said of it without gold."""

from collections import defaultdict
from collections.abc import Sequence

from chembase.frozen import Frozen
from chemwiki.importing.storage import is_storable
from metrics.checks.sanity import checks_by_row
from metrics.grounding.index import PaperIndex
from metrics.grounding.sources import find_sources
from metrics.matching.cells import Rules
from metrics.matching.tables import read_rows
from topics.amounts import Amount, Scale, read_amount
from topics.cells import Cell
from topics.names import read_name
from topics.profile import Column, Row
from topics.typography import plain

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


def check_values(
    rows: Sequence[Row], pages: Sequence[str], rules: Rules
) -> list[dict[str, CheckedValue]]:
    """For each row, its filled cells in the profile's order."""
    profile = rules.profile
    cells = read_rows(rows, profile.columns, "reply")
    found = find_sources(rows, "reply", PaperIndex(pages, rules.lexicon), rules)
    sources = {(source.row, source.column): source for source in found}
    sanity: dict[tuple[int, str], list[str | None]] = defaultdict(list)
    for number, names, failure in checks_by_row(cells, rules):
        for name in names:
            sanity[number, name].append(failure)

    def checked(number: int, column: Column, cell: Cell) -> CheckedValue:
        source, results = sources.get((number, column.name)), sanity[number, column.name]
        is_number = isinstance(cell.value, Amount) and cell.value.dimension is None
        value = _converted(cell, column) if is_number else _allowed_spelling(cell, column, rules)
        verdicts = ValueChecks(
            grounded=source.page is not None if source else None,
            unit=is_number if column.unit else None,
            sane=not any(results) if results else None,
            storable=is_storable(value, column) if profile.has_wiki else None,
        )
        problems = [
            *["it was not found in the paper"] * (verdicts.grounded is False),
            *[f"it cannot be converted to {column.reply_unit}"] * (verdicts.unit is False),
            *(failure.removeprefix(f"{column.name}: ") for failure in results if failure),
        ]
        # A placeholder list is the wiki's fault, and says nothing against the value.
        if verdicts.storable is False and not column.placeholders:
            problems.append("the wiki would not store it")
        quote = ""
        if source and source.page and source.span:
            quote = pages[source.page - 1][slice(*source.span)]
        return CheckedValue(
            value=value,
            unit=column.reply_unit if is_number else None,
            written=cell.text,
            page=source.page if source else None,
            quote=quote[:_LONGEST_QUOTE] + "…" * (len(quote) > _LONGEST_QUOTE),
            verdicts=verdicts,
            problems=problems,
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
