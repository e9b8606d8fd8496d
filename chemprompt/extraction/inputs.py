"""Finds the papers that `extract` is given, and names them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from chembase.errors import InputError
from chembase.files import fingerprint, read_bytes
from chemprompt.extraction.records import ExtractedPaper
from goldsets.gold import Publication
from goldsets.papers import Paper
from goldsets.supplements import supplemented_stem

_SUFFIXES = (".pdf", ".txt")
_LONGEST_ID_BYTES = 120


@dataclass(frozen=True)
class InputPaper:
    """A paper to extract: its name, its files and a fingerprint of their content."""

    id: str
    files: tuple[Path, ...]
    """The paper, then its supplements."""
    content: str

    def publication(self) -> Publication:
        """Made anew each time, since it keeps the text once that has been read."""
        paper, *supplements = map(Paper, self.files)
        return Publication(self.id, "", (), paper, tuple(supplements))


def find_papers(path: Path) -> dict[Path, list[Path]]:
    """Each paper with its supplements, which lie beside it as `<name>_SI.pdf` or the like."""
    if not path.exists():
        raise InputError(f"{path}: there is no such file or folder.", fix="Check papers=.")
    path = path.absolute()
    found = path.rglob("*") if path.is_dir() else path.parent.iterdir()
    root = path if path.is_dir() else path.parent
    files = sorted(
        file
        for file in found
        if file.suffix.lower() in _SUFFIXES
        and not file.is_dir()
        and not any(part.startswith((".", "~$")) for part in file.relative_to(root).parts)
    )
    if not path.is_dir() and path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"{path}: a paper must be a .pdf or a .txt file.")
    if path.is_dir() and not files:
        raise InputError(f"{path}: there is no .pdf or .txt file in it.", fix="Check papers=.")
    by_stem = {(file.parent, file.stem): file for file in reversed(files)}
    papers: dict[Path, list[Path]] = {file: [] for file in files}
    for file in files:
        named = supplemented_stem(file.stem)
        if named and (paper := by_stem.get((file.parent, named))) in papers and paper:
            papers[paper].append(file)
            del papers[file]
    return papers if path.is_dir() else {path: papers.get(path, [])}


def name_papers(
    papers: Mapping[Path, list[Path]], stored: Mapping[str, ExtractedPaper]
) -> tuple[list[InputPaper], dict[str, InputError]]:
    """Also the files that cannot be opened. No paper takes the name of another one's record."""
    inputs: dict[str, InputPaper] = {}
    failed = {}
    by_file = {paper.file: paper.id for paper in stored.values()}
    owners = {paper.id.casefold(): paper for paper in stored.values()}
    for path, supplements in papers.items():
        shown = str(path).encode(errors="replace").decode()
        if shown != str(path):  # As from an old archive. No record could name it.
            failed[shown] = InputError(f"{shown}: its name is not in UTF-8.", fix="Rename it.")
            continue
        try:
            for file in (path, *supplements):
                Paper(file).check_size()
            content = fingerprint([fingerprint(read_bytes(file)) for file in (path, *supplements)])
        except InputError as error:
            failed[str(path)] = error
            continue
        stem = path.stem.encode()[:_LONGEST_ID_BYTES].decode(errors="ignore")
        name = by_file.get(str(path), stem)
        owner = owners.get(name.casefold())
        is_anothers = owner and owner.file != str(path) and owner.content != content
        if is_anothers or name.casefold() in inputs:
            name = f"{stem}-{fingerprint(str(path))[:6]}"
        inputs[name.casefold()] = InputPaper(name, (path, *supplements), content)
    return list(inputs.values()), failed
