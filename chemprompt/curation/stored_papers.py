"""Copies a gold set's papers and supplements out of the wiki's own store."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from chembase.files import read_bytes, write_atomically
from chemprompt.reports.tables import counted
from goldsets.editing.documents import GoldDocument, gold_paths, safe_stem
from goldsets.editing.journal import Journal
from goldsets.fetching.store import PaperStore, StoredFiles
from goldsets.gold import Publication
from goldsets.goldset import GoldSet
from goldsets.papers import Paper
from optimizers.runs.observer import Observer


@dataclass(frozen=True)
class Copy:
    """A file of the store, and its place in the gold set."""

    publication: Publication
    source: Path
    path: Path
    is_supplement: bool


@dataclass
class Copied:
    """What was taken from the store."""

    files: list[Copy] = field(default_factory=list)
    listed: dict[str, list[str]] = field(default_factory=dict)
    """The supplements that were added to a gold file, by its id."""
    lacking: dict[Path, str] = field(default_factory=dict)
    """Why the store did not fill a place."""


def copy_from_store(gold: GoldSet, folder: Path, observer: Observer) -> Copied:
    """No file is replaced. A gold file that lists no supplements gets the store's as its `si`."""
    store, copied = PaperStore(folder), Copied()
    for publication in gold.publications:
        if not publication.doi or why_not_writable(publication.paper):
            continue
        stored = store.files(publication.doi)
        for cause in stored.refused:
            observer.warned(f"{cause} It was left in the store.")
        for place, source in _places(publication, stored, gold, copied, observer):
            if not place.path.exists():
                _copy(source, place.path)
                is_supplement = place is not publication.paper
                copied.files.append(Copy(publication, source, place.path, is_supplement))
    if copied.listed:
        _list_supplements(gold, copied.listed)
    return copied


def why_not_writable(paper: Paper) -> str:
    """Why no PDF may be saved in this paper's place. Empty if one may."""
    if paper.refusal:
        return paper.refusal.rstrip(".")
    if not paper.is_pdf:
        return "its gold file names a text, not a PDF"
    # Making the folders of a/b/../../c would leave a and b behind, wherever they are.
    if any(place.name == ".." and not place.is_dir() for place in paper.path.parents):
        return "its gold file names a way through a folder that does not exist"
    return ""


def _places(
    publication: Publication, stored: StoredFiles, gold: GoldSet, copied: Copied, observer: Observer
) -> Iterator[tuple[Paper, Path]]:
    """Each place with the file that belongs there."""
    paper, papers, supplements = publication.paper, stored.papers, stored.supplements
    if paper.path.is_file():  # Where it is one of the store's files, the others are supplements.
        own = read_bytes(paper.path)
        others = [file for file in (*papers, *supplements) if read_bytes(file) != own]
        if len(others) < len(papers) + len(supplements):
            papers, supplements = [], others
    if len(papers) == 1:
        yield paper, papers[0]
    elif papers:
        observer.warned(
            f"{publication.id}: nothing tells which of {', '.join(map(str, papers))} is the "
            f"paper. Copy it to {paper.path} and fetch again, to get the others as supplements."
        )
        copied.lacking[paper.path] = "the store has several files that may be it"
        return
    else:
        copied.lacking[paper.path] = "the store does not have it"
    named = {f"pdfs/{safe_stem(f'{publication.id}_si_{f.stem}')}.pdf": f for f in supplements}
    by_name = {f.name: f for f in supplements} | {Path(n).name: f for n, f in named.items()}
    places = publication.supplements
    if not places and named:
        gold_file = gold.folder / "gold" / f"{publication.id}.json"
        places = tuple(gold.bounds.paper(name, gold_file) for name in named)
        copied.listed[publication.id] = list(named)
    for place in places:
        source = supplements[0] if len(places) == len(supplements) == 1 else None
        if (source := source or by_name.get(place.path.name)) and not why_not_writable(place):
            yield place, source
        else:
            copied.lacking[place.path] = "the store has no supplement of this name"


def _copy(source: Path, path: Path) -> None:
    content = read_bytes(source)
    write_atomically(path, lambda draft: draft.write_bytes(content))


def _list_supplements(gold: GoldSet, listed: dict[str, list[str]]) -> None:
    paths = gold_paths(gold.folder)
    with Journal(gold.folder).recording("import") as pending:
        for name, supplements in listed.items():
            document = GoldDocument(paths[name])
            document.update(si=supplements)
            pending.write(document.path, document.to_bytes())
        pending.change.summary = f"the supplements of {counted(len(listed), 'gold file')}"
