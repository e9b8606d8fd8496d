"""Corrections to single cells: the file that lists them, and applying and undoing them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from chembase.errors import InputError, did_you_mean
from chembase.files import fingerprint, read_bytes, read_json, validated
from goldsets.editing.documents import GoldDocument, find_publication, gold_paths
from goldsets.editing.journal import CellChange, Change, Journal
from goldsets.gold import Publication, bare_doi
from goldsets.goldset import GoldSet
from goldsets.rows import cell_text
from topics.cells import read_cell
from topics.profile import Column

CORRECTIONS = "gold_corrections.json"
TEMPLATE = "gold_corrections.template.json"

CellText = Annotated[
    str | None, BeforeValidator(lambda v: cell_text(v) if type(v) in (str, int, float) else v)
]


def _no_truth_value(value: Any) -> Any:
    return str(value) if isinstance(value, bool) else value


class CellAddress(BaseModel):
    """A cell of the gold, by publication, row and column."""

    model_config = ConfigDict(populate_by_name=True, serialize_by_alias=True)

    doi: CellText = ""
    id: CellText = Field(None, exclude_if=lambda value: value is None)
    """Only where the DOI does not single out a gold file."""
    row: Annotated[int, BeforeValidator(_no_truth_value)]
    """From 0, as the rows stand in the file."""
    row_number: Annotated[int, BeforeValidator(_no_truth_value)] = 0
    """From 1, as people see it. Either of the two gives the other."""
    field: str
    _counts_from_0: bool = False

    @property
    def counts_from_0(self) -> bool:
        """Whether it was given by `row` alone."""
        return self._counts_from_0

    @model_validator(mode="before")
    @classmethod
    def _row_from_its_number(cls, given: Any) -> Any:
        if isinstance(given, dict) and "row" not in given and "row_number" in given:
            if not str(given["row_number"]).strip().isdecimal() or not int(given["row_number"]):
                raise ValueError("row_number must be a whole number, counted from 1")
            return given | {"row": int(given["row_number"]) - 1}
        return given

    @model_validator(mode="after")
    def _one_row(self) -> Self:
        if "row_number" in self.model_fields_set and self.row_number != self.row + 1:
            raise ValueError("row_number and row name different rows. Remove row")
        self._counts_from_0 = "row_number" not in self.model_fields_set
        self.row_number = self.row + 1
        return self


class Correction(CellAddress):
    """A new value for a cell of the gold, with its evidence."""

    value: CellText
    gold: CellText = Field(None, alias="_gold")
    """What the cell held when the correction was written."""
    confidence: Any = Field(None, alias="_confidence")
    evidence: Any = Field(None, alias="_evidence")


def address_of(publication: Publication, gold: GoldSet) -> dict[str, Any]:
    alone = publication.doi and sum(p.group == publication.group for p in gold.publications) == 1
    return {"doi": publication.doi, "id": None if alone else publication.id}


def read_corrections(path: Path) -> list[Correction]:
    content = read_json(path)
    fix = 'Write it as [{"doi": ..., "row_number": 1, "field": ..., "value": ...}, ...].'
    if not isinstance(content, list):
        raise InputError(f"{path}: expected a list of corrections.", fix=fix)
    return [
        validated(Correction, entry, Path(f"{path}: entry {number}"), fix=fix)
        for number, entry in enumerate(content, 1)
    ]


class Refusal(BaseModel):
    """A correction that was not applied, and why."""

    entry: int
    """From 1."""
    reason: str


@dataclass
class Edits:
    """Corrected documents that are not yet written."""

    documents: dict[str, GoldDocument] = field(default_factory=dict)
    cells: list[CellChange] = field(default_factory=list)
    refused: list[Refusal] = field(default_factory=list)
    already: int = 0

    @property
    def changed(self) -> list[GoldDocument]:
        return [self.documents[name] for name in dict.fromkeys(c.publication for c in self.cells)]


def plan(corrections: Sequence[Correction], gold: GoldSet) -> Edits:
    edits, paths = Edits(), gold_paths(gold.folder)
    by_cell: dict[tuple[str, int, Column], dict[int, Correction]] = {}
    for number, correction in enumerate(corrections, 1):
        try:
            by_cell.setdefault(_locate(correction, gold), {})[number] = correction
        except InputError as error:
            edits.refused.append(Refusal(entry=number, reason=" ".join(str(error).split())))
    for (name, row, column), entries in by_cell.items():
        document = edits.documents.setdefault(name, GoldDocument(paths[name]))
        try:
            if len({entry.value for entry in entries.values()}) > 1:
                raise InputError("another entry gives this cell another value")
            for entry in entries.values():
                _check(document, column, entry, gold)
            change = _correct(document, column, entry, gold)
        except InputError as error:
            reason = f"{name}, row {row + 1}, {column.name}: {error.cause.rstrip('.')}."
            edits.refused += [Refusal(entry=number, reason=reason) for number in entries]
            continue
        edits.cells += [change] if change else []
        edits.already += len(entries) - bool(change)
    edits.refused.sort(key=lambda refusal: refusal.entry)
    return edits


def _locate(correction: Correction, gold: GoldSet) -> tuple[str, int, Column]:
    if not (name := correction.id or correction.doi):
        raise InputError("It has neither doi nor id.")
    column = gold.profile.find_column(correction.field)
    if not column:
        hint = did_you_mean(correction.field, gold.profile.by_name)
        raise InputError(f"{correction.field} is no column of the topic.", fix=hint)
    publication = find_publication(name, gold)
    doi = bare_doi(correction.doi or "").casefold()
    if correction.id and doi and doi != publication.doi.casefold():
        raise InputError(f"Its id is {correction.id}, whose DOI is not {correction.doi}.")
    return publication.id, correction.row, column


def _check(document: GoldDocument, column: Column, correction: Correction, gold: GoldSet) -> None:
    row, value, rows = correction.row, correction.value, document.rows(gold.profile)
    if not 0 <= row < len(rows):
        raise InputError(f"the file has {len(rows)} rows")
    if value is None:
        raise InputError('its value is null. To empty the cell, write ""')
    now = rows[row].get(column.name, "")
    if now == value:
        return
    expected = correction.gold or ""
    if "gold" in correction.model_fields_set and not (
        expected == document.written(row, column, gold.profile)
        or read_cell(expected, column).value == read_cell(now, column).value
    ):
        raise InputError(f'_gold is "{expected}", but the cell now holds "{now}"')


def _correct(
    document: GoldDocument, column: Column, correction: Correction, gold: GoldSet
) -> CellChange | None:
    row, value = correction.row, correction.value or ""
    now = document.rows(gold.profile)[row].get(column.name, "")
    if now == value:
        return None
    document.set_cell(row, column, value, gold.profile)
    name = document.path.stem
    return CellChange(publication=name, row=row, column=column.name, before=now, after=value)


def reversal(change: Change, journal: Journal) -> tuple[dict[Path, bytes | None], list[Path]]:
    """What each file must hold for `change` to be undone, and the files that have changed since."""
    restored, edited = {}, []
    for name, digest in change.files.items():
        path, before = journal.file(name), journal.before(change, name)
        now = read_bytes(path) if path.exists() else None
        if (None if now is None else fingerprint(now)) == digest:
            restored[path] = before
        elif now != before:
            edited.append(path)
    return restored, edited


def reversed_cells(change: Change, files: Sequence[Path]) -> list[Correction]:
    """Corrections that take back a change in these files, and leave later edits alone."""
    names = {path.stem for path in files}
    return [
        Correction.model_validate(
            {"id": c.publication, "row": c.row, "field": c.column, "value": c.before}
            | {"_gold": c.after}
        )
        for c in change.cells
        if c.publication in names
    ]
