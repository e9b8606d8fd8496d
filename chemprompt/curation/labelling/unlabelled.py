"""Papers that no gold file names yet."""

from collections.abc import Iterable
from pathlib import Path

from chembase.errors import InputError
from chembase.files import fingerprint, read_bytes
from chemprompt.curation.checks import PRINTED_DOI
from chemprompt.curation.workspace import Workspace
from goldsets.bounds import PAPER_FOLDERS, PAPER_SUFFIXES
from goldsets.gold import Publication
from goldsets.papers import Paper


def unlabelled_papers(workspace: Workspace, others: Iterable[Path] = ()) -> list[Publication]:
    """Those in the topic's pdfs/ and texts/, and among `others`. A second copy is left out."""
    own = filter(workspace.gold.bounds.holds, _files(workspace))
    named = [file.path for p in workspace.gold.publications for file in p.files(supplements=True)]
    contents = {fingerprint(read_bytes(path)) for path in named if path.is_file()}
    ids, found = {p.id.casefold() for p in workspace.gold.publications}, []
    for path in (*sorted(own, key=lambda path: (len(path.name), path)), *others):
        if (
            path.suffix.lower() in PAPER_SUFFIXES
            and path.is_file()
            and path.stem.casefold() not in ids
        ):
            digest = fingerprint(read_bytes(path))
            if digest not in contents:
                contents.add(digest)
                ids.add(path.stem.casefold())
                found.append(publication_of(path))
    dois, kept = {p.group for p in workspace.gold.publications if p.paper.is_pdf}, []
    for publication in found:
        if publication.group not in dois:
            dois.add(publication.group)
            kept.append(publication)
    return sorted(kept, key=lambda publication: publication.id)


def linked_outside(workspace: Workspace) -> list[Path]:
    """The papers that are left out for that reason."""
    return [path for path in _files(workspace) if not workspace.gold.bounds.holds(path)]


def _files(workspace: Workspace) -> list[Path]:
    files = (path for name in PAPER_FOLDERS for path in (workspace.folder / name).glob("[!.]*"))
    return [path for path in files if path.suffix.lower() in PAPER_SUFFIXES]


def publication_of(path: Path) -> Publication:
    """The DOI is the file's name, or else the only one on the first page."""
    paper, by_name = Paper(path), path.stem.replace("_", "/", 1)
    if PRINTED_DOI.fullmatch(by_name):
        return Publication(path.stem, by_name, (), paper)
    try:
        printed = set(PRINTED_DOI.findall(paper.pages[0])) if paper.is_pdf else set()
    except InputError:
        printed = set()
    return Publication(path.stem, printed.pop() if len(printed) == 1 else "", (), paper)
