"""What can be found wrong with a gold set without a model."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import islice
from typing import Any, Literal

from pydantic import BaseModel

from chembase.errors import did_you_mean
from chembase.files import fingerprint, read_bytes
from chembase.viewable import Viewable
from chemprompt.curation.workspace import Workspace, quoted
from goldsets.gold import Publication
from goldsets.pdf.text import UNREADABLE
from goldsets.rows import align, row_places, rows_from_json
from metrics.checks.sanity import sanity
from metrics.doubts.slips import SlipFinder, is_checked
from metrics.doubts.unreadable import DoubtfulNumbers, ocr_pages
from metrics.grounding.index import PaperIndex
from metrics.matching.pairing import Cells
from optimizers.runs.observer import Observer
from optimizers.settings import GoldSettings, setting
from topics.amounts import Amount
from topics.cells import Cell
from topics.names import read_name

Severity = Literal["error", "warning"]

PRINTED_DOI = re.compile(r"\b10\.\d{4,9}/[^\s\"<>]*[^\s\"<>.,;:)\]]")
INCHIKEY = re.compile(r"[A-Z]{14}-[A-Z]{10}-[A-Z]")
# With fewer values than this, finding none of them says little about the paper.
_ENOUGH_VALUES = 4
_LEAST_FOUND = 0.25


class GoldFinding(BaseModel):
    """A fault in a gold file, or a doubt about it."""

    severity: Severity
    kind: str
    publication: str
    row: int | None = None
    """From 0."""
    column: str | None = None
    message: str
    suggestion: str | None = None
    """The value that the paper seems to have, in the column's unit."""
    page: int | None = None
    quote: str | None = None


def check_gold(workspace: Workspace) -> list[GoldFinding]:
    found = [*_duplicates(workspace)]
    for publication in workspace.gold.publications:
        found += check_publication(publication, workspace)
    return sorted(found, key=lambda f: (f.severity != "error", f.publication, f.row or 0))


def check_publication(publication: Publication, workspace: Workspace) -> list[GoldFinding]:
    rows = workspace.cells(publication)
    return [
        *_file(publication, rows, workspace),
        *_rows(publication, rows, workspace),
        *_against_paper(publication, rows, workspace),
    ]


def _finding(
    severity: Severity, kind: str, of: Publication, message: str, **more: Any
) -> GoldFinding:
    return GoldFinding(severity=severity, kind=kind, publication=of.id, message=message, **more)


def _repeats(
    publications: Sequence[Publication], key: Callable[[Publication], Hashable]
) -> Iterator[tuple[Publication, Publication]]:
    """Each publication whose key an earlier one has, with the first of those."""
    first: dict[Hashable, Publication] = {}
    for publication in publications:
        if (value := key(publication)) and first.setdefault(value, publication) is not publication:
            yield publication, first[value]


def _duplicates(workspace: Workspace) -> Iterator[GoldFinding]:
    def digest(publication: Publication) -> str:
        path = publication.paper.path
        return fingerprint(read_bytes(path)) if path.is_file() else ""

    publications, reported = workspace.gold.publications, set()
    same: dict[str, Callable[[Publication], Hashable]] = {
        "name": lambda p: p.id.casefold(),
        "id": lambda p: str(workspace.document(p).get("id") or p.id),
        # Passages of one paper share its DOI on purpose.
        "DOI": lambda p: p.doi and (p.group, p.paper.is_pdf or p.paper.path),
    }
    for what, key in same.items():
        for later, first in _repeats(publications, key):
            if later.id not in reported:
                reported.add(later.id)
                message = f"It has the same {what} as {first.id}. Merge them, or remove one."
                yield _finding("error", "duplicate id", later, message)
    for later, first in _repeats(publications, digest):
        if later.id not in reported:
            message = f"Its paper is the same file as that of {first.id}."
            kind = "duplicate id" if later.doi and later.group == first.group else "wrong paper"
            yield _finding("error", kind, later, message)


def _file(
    publication: Publication, rows: Sequence[Cells], workspace: Workspace
) -> Iterator[GoldFinding]:
    if not publication.confirmed:
        message = "It is a model's draft. Check it, then run `chemprompt gold confirm`."
        yield _finding("warning", "unconfirmed", publication, message)
    if not any(cell.value for row in rows for cell in row.values()):
        message = "It has no rows, so every extracted value counts as wrong."
        yield _finding("warning", "no rows", publication, message)
    document = workspace.document(publication)
    written = rows_from_json(document.get("experiments"), document.path)
    for name in align(written, workspace.profile, row_places(document.path, len(written)))[1]:
        hint = did_you_mean(name, workspace.profile.by_name)
        message = f"{name} is no column of the topic, and is not scored. {hint}".strip()
        yield _finding("warning", "unknown column", publication, message, column=name)


def _rows(
    publication: Publication, rows: Sequence[Cells], workspace: Workspace
) -> Iterator[GoldFinding]:
    first: dict[Hashable, int] = {}
    keys, known = defaultdict(list), workspace.rules.lexicon.synonyms
    for number, row in enumerate(rows):
        values = frozenset((name, cell.value) for name, cell in row.items() if cell.value)
        if values and first.setdefault(values, number) != number:
            message = f"It repeats row {first[values] + 1}."
            yield _finding("warning", "duplicate row", publication, message, row=number)
        for failure in sanity([row], workspace.rules).failures:
            name, _, rest = failure.partition(": ")
            column, text = (name, rest) if name in row else (None, failure)
            yield _finding("error", "sanity", publication, f"{text}.", row=number, column=column)
        for name, cell in row.items():
            unit, value = workspace.profile.by_name[name].unit, cell.value
            if unit and value and not workspace.profile.by_name[name].accepts(value):
                message = f"{cell.text[:80]} is no amount in {unit}, so it matches only as written."
                yield _finding("warning", "unit", publication, message, row=number, column=name)
            if INCHIKEY.fullmatch(cell.text) and not known(read_name(cell.text)):
                keys[name].append(number)
    for name, numbers in keys.items():
        message = "It holds InChIKeys that have no name. Add the registry (molecules.xml)."
        yield _finding("warning", "no name", publication, message, row=numbers[0], column=name)


def _against_paper(
    publication: Publication, rows: Sequence[Cells], workspace: Workspace
) -> Iterator[GoldFinding]:
    for file in publication.files(supplements=True):
        if file.refusal:
            yield _finding("error", "outside", publication, file.refusal)
        elif not file.path.is_file():
            message = f"{workspace.relative(file.path)} is missing. Save it under that name"
            fetch = file is publication.paper and file.is_pdf and publication.doi
            message += ", or run `chemprompt gold fetch`." if fetch else "."
            yield _finding("error", "missing paper", publication, message)
    if not publication.paper.path.is_file():
        return
    if not (index := workspace.index(publication)):
        if fault := workspace.fault(publication):
            yield _finding("error", "wrong paper", publication, fault)
        else:
            message = "Its paper has no text, so no value was checked. A scan needs Tesseract."
            yield _finding("warning", "no text", publication, message)
        return
    if doubt := _another_paper(publication, rows, index, workspace):
        yield _finding(doubt[0], "wrong paper", publication, doubt[1])
        if doubt[0] == "error":
            return
    for slip in SlipFinder(index, workspace.profile, ocr_pages(publication)).slips(rows):
        place = {"page": slip.passage.page, "quote": quoted(slip.passage)} if slip.passage else {}
        cell = {"row": slip.row, "column": slip.column, "suggestion": slip.suggestion}
        yield _finding("warning", slip.kind, publication, slip.message, **cell, **place)


def _another_paper(
    publication: Publication, rows: Sequence[Cells], index: PaperIndex, workspace: Workspace
) -> tuple[Severity, str] | None:
    """A page may cite other DOIs, and values may come from figures. So one sign only warns."""
    paper, columns, signs = publication.paper, workspace.profile.by_name, []
    printed = PRINTED_DOI.findall(paper.pages[0]) if publication.doi and paper.is_pdf else []
    from_ocr = ocr_pages(publication)
    is_legible = printed and 1 not in from_ocr and UNREADABLE not in "".join(printed)
    if is_legible and publication.doi.casefold() not in "".join(paper.text.casefold().split()):
        signs.append(f"it prints the DOI {printed[0]} and not {publication.doi}")
    values = {
        (name, cell)
        for row in rows
        for name, cell in row.items()
        if is_checked(cell) or (cell.value and columns[name].kind == "molecule")
        if not workspace.rules.is_unresolved(cell.value) and not INCHIKEY.fullmatch(cell.text)
    }
    doubtful, enough = DoubtfulNumbers(index, from_ocr), math.ceil(_LEAST_FOUND * len(values))

    def may_be_there(name: str, cell: Cell) -> bool:
        is_doubtful = (
            isinstance(cell.value, Amount) and doubtful.passage_with(cell.value) is not None
        )
        return is_doubtful or bool(index.find(cell, columns[name]))

    found = len(list(islice((each for each in values if may_be_there(*each)), enough)))
    if len(values) >= _ENOUGH_VALUES and found < enough:
        signs.append(f"only {found} of the gold's {len(values)} values are in it")
    if not signs:
        return None
    message = f"{workspace.relative(paper.path)} may be another paper: {', and '.join(signs)}."
    return "error" if len(signs) > 1 else "warning", message


class CheckSettings(GoldSettings):
    """The keys of `gold check`."""

    strict: bool = setting(False, "Fail on a warning too.")


class GoldCheck(Viewable):
    """All findings on a gold set, with their counts."""

    main_table = "findings"

    topic: str
    publications: int
    errors: int
    warnings: int
    findings: list[GoldFinding]


def check_all(workspace: Workspace, observer: Observer) -> GoldCheck:
    for warning in workspace.gold.resolved.warnings:
        observer.warned(warning)
    findings = check_gold(workspace)
    counts = Counter(finding.severity for finding in findings)
    return GoldCheck(
        topic=workspace.profile.topic,
        publications=len(workspace.gold.publications),
        errors=counts["error"],
        warnings=counts["warning"],
        findings=findings,
    )
