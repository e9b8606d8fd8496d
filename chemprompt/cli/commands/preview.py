"""Show what the wiki would make of a model's reply, and why each lost cell is lost."""

from collections import defaultdict

from chembase.errors import InputError
from chemprompt.cli.command import Command
from chemprompt.evaluation.previewing import (
    LostCell,
    Preview,
    PreviewSettings,
    PreviewTable,
    preview_file,
)
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.tables import Block, Heading, Verbatim, counted
from chemwiki.importing.storage import Cause, StoredValue, is_plain_number
from metrics.checks.results import shown
from optimizers.runs.observer import Observer

_EXAMPLE = "chemprompt preview topic=<Topic> reply=reply.txt wiki=wikischema"
_CELLS_NAMED = 4


def preview(settings: PreviewSettings, observer: Observer) -> Outcome[Preview]:
    if settings.reply is None:
        raise InputError("reply= is required.", fix=f"For example: {_EXAMPLE}")
    result = preview_file(settings.reply, settings, observer)
    fatal = [cell for cell in result.lost if cell.cause == Cause.ENDS_IMPORT]
    others = [cell for cell in result.lost if cell.cause != Cause.ENDS_IMPORT]
    blocks = [
        *(
            block
            for n, table in enumerate(result.tables)
            for block in _stored(n, table, result.units[n])
        ),
        *_lost("Cells that end the import", fatal),
        *_lost("Lost cells" if result.imported else "Cells that would be lost even so", others),
        Heading("Result"),
        *result.problems,
        _outcome(result),
    ]
    return Outcome(result, blocks)


def _stored(number: int, table: PreviewTable, units: dict[str, str]) -> list[Block]:
    lines = [
        f"Row {n}: "
        + (", ".join(f"{k} = {_value(v, units.get(k))}" for k, v in row.items()) or "nothing")
        for n, row in enumerate(table.stored, 1)
    ]
    title = Heading(f"What queries find in inv{number} ({table.template})")
    return [title, Verbatim("\n".join(lines) or "It has no rows.")]


def _value(value: StoredValue, unit: str | None) -> str:
    text = f"{value:.12g}" if isinstance(value, float) else shown(str(value))
    return f"{text} {unit}" if unit and is_plain_number(str(value)) else text


def _lost(title: str, cells: list[LostCell]) -> list[Block]:
    """One line for each column and reason, as a model makes the same mistake in every row."""
    groups = defaultdict(list)
    for cell in cells:
        groups[cell.table, cell.column, cell.reason].append(cell)
    lines = []
    for (table, column, reason), own in groups.items():
        named = ", ".join(f"{shown(c.cell)} (row {c.row + 1})" for c in own[:_CELLS_NAMED])
        more = f" and {len(own) - _CELLS_NAMED} more" if own[_CELLS_NAMED:] else ""
        lines.append(f"inv{table}, {shown(column)[1:-1]}: {named}{more}: {reason}.")
    return [Heading(title), *lines] if lines else []


def _outcome(result: Preview) -> str:
    if not result.imported:
        return "The import would end, with no page and no message. Nothing of the paper is saved."
    kept = sum(len(row) for table in result.tables for row in table.stored)
    return (
        f"The wiki would save the page with {counted(len(result.tables), 'table')}, and store "
        f"{counted(kept, 'value')}. Lost or changed: {counted(len(result.lost), 'cell')}."
    )


COMMAND = Command(PreviewSettings, preview, _EXAMPLE, "topic")
