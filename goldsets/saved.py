"""Extractions that were saved as files: JSON, CSV or a raw reply."""

from dataclasses import dataclass, replace
from pathlib import Path

from chembase.errors import InputError
from chembase.files import read_json, read_text
from chembase.limits import check_table
from chemwiki.importing.reply import Extraction, read_reply
from goldsets.rows import (
    align,
    read_heading,
    row_places,
    rows_from_json,
    summary_warnings,
    unknown_column_warning,
)
from goldsets.sheets.spreadsheet import Sheet, read_sheet
from topics.cells import Origin
from topics.profile import Profile, Row
from topics.units import parse_unit

SUFFIXES = (".json", ".csv", ".tsv", ".txt")


@dataclass(frozen=True)
class SavedExtraction:
    """An extraction that was read from a file."""

    extraction: Extraction
    origin: Origin
    warnings: tuple[str, ...] = ()


def find_saved(folder: Path) -> dict[str, Path]:
    """The files of `folder` by stem."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder.", fix="Give the folder of extractions.")
    found: dict[str, Path] = {}
    for path in sorted(folder.iterdir()):
        if path.suffix.lower() in SUFFIXES and not path.name.startswith("."):
            if path.stem in found:
                raise InputError(
                    f"{found[path.stem]} and {path.name} are both for {path.stem}.",
                    fix="Keep one of them in the folder.",
                )
            found[path.stem] = path
    return found


def read_saved(path: Path, profile: Profile) -> SavedExtraction:
    suffix = path.suffix.lower()
    if suffix == ".txt":
        reply = read_reply(read_text(path), profile)
        unread = (f"{path}: {reply.problems[0]}",) if reply.past else ()
        return SavedExtraction(reply, "reply", unread)
    if suffix == ".json":
        rows = _json_rows(path)
        sheet = Sheet(rows, row_places(path, len(rows)))
    else:
        sheet = read_sheet(path, lambda name: bool(read_heading(name, profile)), [*profile.by_name])
        sheet = with_units_row(sheet, profile)
        check_table(sheet.rows, path)
    decimal_commas = sheet.separator != ","
    aligned, unknown = align(sheet.rows, profile, sheet.places, from_spreadsheet=decimal_commas)
    warnings = (
        *(unknown_column_warning(str(path), name, profile) for name in unknown),
        *summary_warnings(sheet.rows, sheet.places),
    )
    extraction = Extraction(aligned)
    if not aligned:
        extraction = replace(extraction, problems=("The saved table has no rows.",))
    return SavedExtraction(extraction, "saved", warnings)


def _json_rows(path: Path) -> list[Row]:
    content = read_json(path)
    if isinstance(content, dict):
        by_key = {key.casefold(): value for key, value in content.items()}
        content = by_key.get("experiments", by_key.get("rows"))
    return rows_from_json(content, path)


def with_units_row(sheet: Sheet, profile: Profile) -> Sheet:
    """A first row of nothing but units belongs to the header."""
    units = {name: text.strip("[]()") for name, text in (sheet.rows or [{}])[0].items()}
    units = {name: text for name, text in units.items() if text.strip("-–—")}
    columns = [profile.find_column(name) for name in units]
    if not units or not all(
        column and column.numeric and parse_unit(text, column.family)
        for column, text in zip(columns, units.values(), strict=True)
    ):
        return sheet
    rows = [
        {f"{name} [{units[name]}]" if name in units else name: text for name, text in row.items()}
        for row in sheet.rows[1:]
    ]
    return replace(sheet, rows=rows, places=sheet.places[1:])
