"""Extractions that were saved as files: JSON, CSV or a raw reply."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from chembase.errors import InputError
from chembase.files import read_json, read_text
from chembase.limits import check_table
from chemwiki.importing.reply import Extraction, read_reply
from goldsets.headings import ColumnHeading, read_heading
from goldsets.rows import align, row_places, rows_from_json, unknown_column_warning
from goldsets.sheets.experiments import find_experiments, settle_numbers
from goldsets.sheets.spreadsheet import Sheet, no_header, read_csv
from topics.cells import Origin
from topics.profile import Profile, Row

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
        sheet, remarks = Sheet(rows, row_places(path, len(rows))), list[str]()
    else:
        sheet, remarks = _csv_rows(path, profile)
    aligned, unknown = align(sheet.rows, profile, sheet.places)
    warnings = (*(unknown_column_warning(str(path), name, profile) for name in unknown), *remarks)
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


def _csv_rows(path: Path, profile: Profile) -> tuple[Sheet, list[str]]:
    """Those of all its tables, and warnings."""

    @cache
    def heading_of(header: str) -> ColumnHeading | None:
        return read_heading(header, profile)

    def name_of(header: str) -> str | None:
        return heading.column.name if (heading := heading_of(header)) else None

    grid = read_csv(path, name_of)
    if grid.lines and not any(name_of(cell) for line in grid.lines for cell in line.cells):
        raise no_header(path, [*profile.by_name])
    found = find_experiments([grid] if grid.lines else [], name_of, heading_of)
    settle_numbers(found, heading_of, None, expects_point=grid.separator == ",")
    if found.faults.lines:
        raise found.faults.refusal()
    rows = [row for table in found.tables for row in table.rows]
    check_table(rows, path)
    places = [str(place) for table in found.tables for place in table.places]
    left_out = [f"{what} is not scored: {why}." for what, why in found.left_out]
    return Sheet(rows, places), [*left_out, *found.warnings]
