"""Decides what becomes of each imported publication, and makes its gold file."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from chembase.files import fingerprint
from chembase.limits import check_table
from goldsets.editing.documents import GoldDocument, gold_paths, safe_stem
from goldsets.gold import read_gold_file
from goldsets.importing.targets import Draft, Incoming, Target
from topics.cells import read_cell
from topics.profile import Row

Overwrite = Literal["nothing", "uncorrected", "all"]
_SHEETS = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm")


class ImportedFile(BaseModel):
    """What an import did with one publication's gold file."""

    topic: str
    id: str
    doi: str
    path: str
    rows: int
    status: Literal["new", "unchanged", "replaced", "kept"]
    why: str = ""
    draft: str | None = None
    """Why the file is a draft, and not gold."""


class GoldFiles:
    """The files of one topic during an import."""

    def __init__(self, target: Target, overwrite: Overwrite) -> None:
        self._target, self._overwrite = target, overwrite
        self._by_stem = {name.casefold(): p for name, p in gold_paths(target.folder).items()}
        self._dois = {p: read_gold_file(p).bare_doi.casefold() for p in self._by_stem.values()}
        self._by_doi = defaultdict(list)
        for path, doi in self._dois.items():
            self._by_doi[doi].append(path)
        self._claimed: set[Path] = set()

    def take(self, incoming: Incoming) -> tuple[ImportedFile, bytes | None]:
        """What becomes of the publication, and its file's content if that is to be written."""
        check_table(incoming.rows, f"{incoming.source}, {incoming.doi or incoming.title}")
        document = GoldDocument(self._path(incoming))
        incoming = _still_a_draft(document, incoming)
        before, rows = _labels(document), len(incoming.rows)
        recorded = document.get("imported")
        imported = recorded.get("labels") if isinstance(recorded, dict) else None
        corrected = before != imported or bool(document.get("reviews"))
        is_new, was_draft = not document.content, document.get("confirmed") is False
        had = len(document.get("experiments") or ())
        draft, was_gold = incoming.draft, not (is_new or was_draft)
        has_same_rows = document.get("experiments") == incoming.rows
        _fill(document, incoming)
        status, why = "replaced", ""
        if is_new:
            status = "new"
        elif _labels(document) == before and was_draft == bool(draft):
            status = "unchanged"
        elif draft and was_gold and has_same_rows and corrected and self._overwrite != "all":
            status = "unchanged"  # A person has confirmed these rows here.
        elif corrected and self._overwrite != "all":
            status, why = "kept", "it was corrected or written here. --force replaces it"
        elif draft and was_gold:
            is_mistaken = has_same_rows and draft.is_by_model
            if self._overwrite != "all" and not (is_mistaken and self._overwrite != "nothing"):
                flag = "--update" if is_mistaken else "--force"
                status, why = "kept", f"it is gold, but {draft.why}. {flag} makes it a draft"
        elif was_draft and not corrected:
            pass  # It holds nobody's work.
        elif self._overwrite == "nothing":
            status, why = "kept", f"--update replaces its {had} rows with these {rows}"
        elif rows < had:
            why = f"it had {had} rows, and now has {rows}"
        known = {"topic": self._target.topic, "id": document.path.stem, "doi": incoming.doi}
        if draft and not (was_gold and status != "replaced"):
            known["draft"] = draft.why
        outcome = ImportedFile.model_validate(
            known | {"path": str(document.path), "rows": rows, "status": status, "why": why}
        )
        return outcome, document.to_bytes() if status in ("new", "replaced") else None

    def _path(self, incoming: Incoming) -> Path:
        """The file that has this DOI already, whatever its name, or else a free name."""
        doi, stem = incoming.doi.casefold(), safe_stem(incoming.doi or incoming.title)
        same = self._by_doi[doi] if doi else []
        stems = [stem, f"{stem}-{fingerprint([doi, incoming.title])[:8]}"]
        named = [self._by_stem.get(name.casefold()) for name in stems]
        untitled = self._by_stem.get(safe_stem(incoming.title).casefold())
        for path in (*named, *(same if len(same) == 1 else ()), untitled):
            fits = path and (not doi or self._dois.get(path) in (doi, ""))
            if path and fits and path not in self._claimed:
                break
        else:
            name = stems[bool(named[0])]
            path = self._by_stem[name.casefold()] = self._target.folder / "gold" / f"{name}.json"
        self._claimed.add(path)
        return path


def _labels(document: GoldDocument) -> str:
    return fingerprint([document.get(key) or None for key in ("doi", "experiments", "prose")])[:16]


def _still_a_draft(document: GoldDocument, incoming: Incoming) -> Incoming:
    """A draft's rows that come back from a spreadsheet unchanged are still the model's."""
    profile, is_sheet = incoming.target.profile, str(incoming.source).lower().endswith(_SHEETS)
    if incoming.draft or not (profile and is_sheet) or document.get("confirmed") is not False:
        return incoming

    def values(rows: Sequence[Row]) -> Counter[frozenset[tuple[str, str]]]:
        cells = ({n: t for n, t in row.items() if n in profile.by_name} for row in rows if row)
        return Counter(
            frozenset((n, str(read_cell(t, profile.by_name[n]).value)) for n, t in row.items())
            for row in cells
        )

    if values(document.rows(profile)) != values(incoming.rows):
        return incoming
    why = "its rows are the draft's, unchanged. `chemprompt gold confirm` makes them gold"
    return replace(incoming, draft=Draft(why, document.get("origin") != "possibly model-labelled"))


def _fill(document: GoldDocument, incoming: Incoming) -> None:
    """Keys that an import knows nothing of, such as `split`, `si` and `drafted_by`, stay."""
    stem, origin = safe_stem(incoming.doi), document.get("origin")
    if document.get("confirmed") is False or document.get("drafted_by"):
        doubt = "possibly " if str(origin).startswith("possibly") else ""
        origin = f"{doubt}model-drafted, then replaced by an import"
    elif "model-drafted" not in str(origin):
        origin = None
    if incoming.doi and stem != incoming.doi.replace("/", "_") and not document.content:
        document.update(pdf=f"pdfs/{stem}.pdf")
    document.update(
        doi=incoming.doi or document.get("doi") or "",
        topic=incoming.target.topic.replace("_", " "),
        title=incoming.title or document.get("title"),
        experiments=incoming.rows,
        prose=None if incoming.draft else incoming.prose or document.get("prose"),
        origin=origin,
        **dict.fromkeys(("confirmed", "reviews", "prefilled")),
    )
    if incoming.draft:
        origin = "model-labelled" if incoming.draft.is_by_model else "possibly model-labelled"
        document.update(confirmed=False, origin=origin)
    document.update(imported={"from": incoming.source_name, "labels": _labels(document)})
