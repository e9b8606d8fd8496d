"""Extractions that were saved as files: JSON, CSV or a raw reply."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from chemwiki.reply import Extraction, read_reply
from goldsets.rows import align, read_heading, rows_from_json, unknown_column_warning
from topics.cells import Origin
from topics.errors import InputError
from topics.files import read_json, read_text
from topics.profile import Profile, Row

SUFFIXES = (".json", ".csv", ".tsv", ".txt")
_LINES_ABOVE_HEADER = 20


@dataclass(frozen=True)
class SavedExtraction:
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
        return SavedExtraction(read_reply(read_text(path), profile), "reply")
    if suffix == ".json":
        rows, separator = _json_rows(path), ","
    else:
        rows, separator = _csv_rows(path, profile)
    aligned, unknown = align(rows, profile, path, from_spreadsheet=separator != ",")
    warnings = tuple(unknown_column_warning(str(path), name, profile) for name in unknown)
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


def _csv_rows(path: Path, profile: Profile) -> tuple[list[Row], str]:
    """The header is the line that names most columns, under the separator that shows most."""
    text = read_text(path)
    if not text.strip():
        return [], ","
    readings = {separator: _records(text, separator) for separator in ",;\t"}
    named, start, separator = max(
        (
            (sum(read_heading(name, profile) is not None for name in record), -start, separator)
            for separator, records in readings.items()
            for start, record in enumerate(records[:_LINES_ABOVE_HEADER])
        ),
        key=lambda reading: reading[:2],
        default=(0, 0, ","),
    )
    if not named:
        raise InputError(
            f"{path}: no header with the columns of {profile.topic} can be read.",
            fix=f"Save it as CSV, with a header such as: {','.join(list(profile.by_name)[:4])}",
        )
    header, *records = readings[separator][-start:]
    return _under(header, records, path), separator


def _records(text: str, separator: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        return [[cell.strip() for cell in record] for record in reader if "".join(record).strip()]
    except csv.Error:
        return []


def _under(header: list[str], records: Sequence[list[str]], path: Path) -> list[Row]:
    if twice := [name for name in header if name and header.count(name) > 1]:
        raise InputError(f"{path}: the header names {twice[0]} twice.", fix="Keep one of them.")
    for number, record in enumerate(records, 1):
        if any(record[len(header) :]):
            raise InputError(
                f"{path}: row {number} has {len(record)} cells under a header of {len(header)}.",
                fix="Put quotes around a cell that holds the separator.",
            )
        if any(
            "\n" in cell and cell.count(",") + cell.count(";") >= len(header) for cell in record
        ):
            raise InputError(f"{path}: row {number} opens a quote that it does not close.")
    return [dict(zip(header, record, strict=False)) for record in records if record != header]
