"""What the wiki would make of one reply, and why each lost cell is lost."""

import math
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from chembase.errors import InputError
from chembase.files import read_text
from chemwiki.importing.importer import ImportedRow, ImportedTable, Importer
from chemwiki.importing.reply import read_reply
from chemwiki.importing.storage import Cause, Loss, StoredValue, is_plain_number, stored_unit
from chemwiki.importing.tables import ReplyTable
from goldsets.goldset import GoldSet, load_gold_set
from metrics.checks.results import shown
from optimizers.records import Record
from optimizers.runs.observer import Observer
from optimizers.settings import GoldSettings, UserPath, setting
from topics.amounts import Amount
from topics.cells import read_cell
from topics.names import Lexicon, read_name
from topics.profile import Column, Row


class LostCell(Record):
    """A cell that the wiki does not store, or stores as something else."""

    table: int
    row: int
    """Both count from 0."""
    column: str
    cell: str
    cause: Cause
    reason: str


class PreviewTable(Record):
    """One investigation subpage."""

    template: str
    rows: list[Row]
    """The parameters that are saved on the page."""
    stored: list[dict[str, StoredValue]]
    """The same rows with the values that a query returns, and without the lost cells."""


class Preview(Record):
    """The outcome of the wiki's import of a reply."""

    main_table = "tables.stored"

    topic: str
    imported: bool
    """False if a cell ends the import. The wiki then saves no page, and `tables` is empty."""
    tables: list[PreviewTable]
    lost: list[LostCell]
    """Of an import that ends: the cells that end it, and those that would be lost without them."""
    problems: list[str]
    """Of the reply as a whole."""
    warnings: list[str]
    units: list[dict[str, str]] = []
    """For each of `tables`, by column, the unit of its stored numbers."""


def preview_reply(reply: str, gold: GoldSet) -> Preview:
    profile, importer = gold.profile, gold.importer
    if importer is None:
        raise InputError(
            f"It is not known how a wiki stores {profile.topic}.",
            fix="Add wiki= with the wiki's schema. `chemprompt topic` shows what it derives.",
        )
    extraction = read_reply(reply, profile)
    if extraction.past:
        raise InputError(extraction.problems[0], fix="docs/limits.md lists the limits.")
    imported = importer.run(extraction.tables)
    lexicon = Lexicon(gold.synonyms)
    problems = [*extraction.problems, *_other_types(imported.tables, importer)]
    for number, (written, table) in enumerate(zip(extraction.tables, imported.tables, strict=True)):
        problems += _discarded_units(number, written, table, importer)
    tables = [
        PreviewTable(
            template=table.template,
            rows=[row.saved for row in table.rows],
            stored=[row.stored for row in table.rows],
        )
        for table in imported.tables
    ]
    return Preview(
        topic=profile.topic,
        imported=not imported.fatal,
        tables=[] if imported.fatal else tables,
        lost=[
            LostCell(table=number, row=place, column=name, cell=cell, **asdict(loss))
            for number, table in enumerate(imported.tables)
            for place, row in enumerate(table.rows)
            for name, cell, loss in _losses(row, lexicon)
        ],
        problems=problems,
        warnings=[*gold.warnings, *gold.without_molecules],
        units=[] if imported.fatal else [_units(table, importer) for table in imported.tables],
    )


def _losses(row: ImportedRow, lexicon: Lexicon) -> Iterator[tuple[str, str, Loss]]:
    """A name that finds its own molecule is not lost."""
    for name, loss in row.losses.items():
        cell = row.written.get(name, "")
        is_linked = loss.cause == Cause.LOOKUP and name in row.stored
        if not (is_linked and lexicon.same(read_name(cell), read_name(row.saved[name]))):
            yield name, cell, loss


def _units(table: ImportedTable, importer: Importer) -> dict[str, str]:
    return {
        name: unit
        for name, column in importer.columns_of(table.template).items()
        if any(name in row.stored for row in table.rows) and (unit := stored_unit(column))
    }


def _discarded_units(
    number: int, written: ReplyTable, table: ImportedTable, importer: Importer
) -> Iterator[str]:
    columns = importer.columns_of(table.template)
    for name, unit in written.units.items():
        column = columns.get(name)
        is_bare = any(name in r.stored and is_plain_number(r.saved[name]) for r in table.rows)
        if column and column.wiki_unit and is_bare and not _is_bare_unit(unit, column):
            yield (
                f"inv{number}, {name}: the wiki discards the header's {shown(unit)}, and takes the "
                f"numbers as {column.wiki_unit}, without converting them."
            )


def _is_bare_unit(unit: str, column: Column) -> bool:
    meant, taken = (read_cell(text, column, "reply").value for text in (f"1 {unit}", "1"))
    if not (isinstance(meant, Amount) and isinstance(taken, Amount)):
        return unit == column.wiki_unit
    return meant.dimension == taken.dimension and math.isclose(meant.low, taken.low)


def _other_types(tables: tuple[ImportedTable, ...], importer: Importer) -> Iterator[str]:
    for number, table in enumerate(tables):
        if table.template != importer.template:
            yield (
                f"The table inv{number} is saved as {table.template}, and not as "
                f"{importer.template}. The wiki goes by the header, whatever the topic."
            )


class PreviewSettings(GoldSettings):
    """The keys of `preview`."""

    reply: UserPath | None = setting(None, "A text file with the model's whole reply.")


def preview_file(reply: Path, settings: PreviewSettings, observer: Observer) -> Preview:
    gold = load_gold_set(
        settings.topic,
        settings.data,
        settings.molecules,
        wiki=settings.wiki,
        allow_outside=settings.allow_outside,
    )
    result = preview_reply(read_text(reply), gold)
    for warning in result.warnings:
        observer.warned(warning)
    return result
