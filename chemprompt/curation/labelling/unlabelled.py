"""Papers that no gold file names yet."""

import os
from collections.abc import Container, Iterable
from pathlib import Path

from chembase.errors import InputError
from chembase.files import file_fingerprint
from chemprompt.curation.checks import PRINTED_DOI
from chemprompt.curation.reviews import paper_item
from chemprompt.curation.workspace import Workspace
from goldsets.bounds import PAPER_FOLDERS, PAPER_SUFFIXES
from goldsets.gold import Publication
from goldsets.papers import Paper
from goldsets.supplements import supplemented_stem, supplements_beside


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


def not_left_out(papers: Iterable[Publication], workspace: Workspace) -> list[Publication]:
    """Without those that a reviewer has rejected."""
    left_out = {name for change in workspace.journal.in_force() for name in change.decided}
    return [paper for paper in papers if paper_item(paper.id) not in left_out]


def paper_files(
    workspace: Workspace, but: Container[str] = (), *, supplements: bool = False
) -> list[Path]:
    """Those in the topic's pdfs/ and texts/, with or without gold. `but` has paths to skip."""
    found = _files(workspace)
    stems = set() if supplements else {(path.parent, path.stem) for path in found}
    files = (
        path
        for path in found
        if os.path.normpath(path) not in but
        and not ((stem := supplemented_stem(path.stem)) and (path.parent, stem) in stems)
    )
    return list(filter(workspace.gold.bounds.holds, files))


def linked_outside(workspace: Workspace) -> list[Path]:
    """The papers that are left out for that reason."""
    return [path for path in _files(workspace) if not workspace.gold.bounds.holds(path)]


def _files(workspace: Workspace) -> list[Path]:
    files = (path for name in PAPER_FOLDERS for path in (workspace.folder / name).glob("[!.]*"))
    return [path for path in files if path.suffix.lower() in PAPER_SUFFIXES]


def publication_of(path: Path, *, unread: bool = False) -> Publication:
    """The DOI is the file's name or else, unless `unread`, the only one on the first page."""
    paper, doi = Paper(path), path.stem.replace("_", "/", 1)
    if not PRINTED_DOI.fullmatch(doi):
        doi = "" if unread else _printed_doi(paper)
    return Publication(path.stem, doi, (), paper, supplements_beside(path))


def _printed_doi(paper: Paper) -> str:
    try:
        printed = set(PRINTED_DOI.findall(paper.pages[0])) if paper.is_pdf else set()
    except InputError:
        return ""
    return printed.pop() if len(printed) == 1 else ""
