"""Papers that no gold file names yet."""

import os
from collections.abc import Container, Iterable
from pathlib import Path

from chembase.errors import InputError
from chembase.files import file_fingerprint
from chemprompt.curation.checks import PRINTED_DOI
from chemprompt.curation.workspace import Workspace
from goldsets.bounds import PAPER_FOLDERS, PAPER_SUFFIXES
from goldsets.gold import Publication
from goldsets.papers import Paper


def unlabelled_papers(workspace: Workspace, others: Iterable[Path] = ()) -> list[Publication]:
    """Those in the topic's pdfs/ and texts/, and among `others`. A second copy is left out."""
    own = paper_files(workspace)
    named = [file.path for p in workspace.gold.publications for file in p.files(supplements=True)]
    contents = {file_fingerprint(path) for path in named if path.is_file()}
    ids, found = {p.id.casefold() for p in workspace.gold.publications}, []
    for path in (*sorted(own, key=lambda path: (len(path.name), path)), *others):
        if (
            path.suffix.lower() in PAPER_SUFFIXES
            and path.is_file()
            and path.stem.casefold() not in ids
        ):
            digest = file_fingerprint(path)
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


def paper_files(workspace: Workspace, but: Container[str] = ()) -> list[Path]:
    """Those in the topic's pdfs/ and texts/, with or without gold. `but` has paths to skip."""
    files = (path for path in _files(workspace) if os.path.normpath(path) not in but)
    return list(filter(workspace.gold.bounds.holds, files))


def linked_outside(workspace: Workspace) -> list[Path]:
    """The papers that are left out for that reason."""
    return [path for path in _files(workspace) if not workspace.gold.bounds.holds(path)]


def _files(workspace: Workspace) -> list[Path]:
    files = (path for name in PAPER_FOLDERS for path in (workspace.folder / name).glob("[!.]*"))
    return [path for path in files if path.suffix.lower() in PAPER_SUFFIXES]


def publication_of(path: Path, *, unread: bool = False) -> Publication:
    """The DOI is the file's name or else, unless `unread`, the only one on the first page."""
    paper, by_name = Paper(path), path.stem.replace("_", "/", 1)
    if PRINTED_DOI.fullmatch(by_name):
        return Publication(path.stem, by_name, (), paper)
    if unread:
        return Publication(path.stem, "", (), paper)
    try:
        printed = set(PRINTED_DOI.findall(paper.pages[0])) if paper.is_pdf else set()
    except InputError:
        printed = set()
    return Publication(path.stem, printed.pop() if len(printed) == 1 else "", (), paper)
