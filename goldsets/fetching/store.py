"""The wiki's own store of papers, `$wgChemPubStoreDir`, which files them by the MD5 of the DOI."""

import hashlib
import re
from dataclasses import dataclass, field
from pathlib import Path

from chembase.errors import InputError
from chembase.files import read_bytes
from goldsets.pdf import check_pdf, read_pdf

# As authors and publishers name them: x_si_001, c9sc01234a1_ESI, 41467_MOESM1_ESM, mmc1, sup-0001.
_SUPPLEMENT_NAME = re.compile(
    r"(?<![a-z])(?:e?si|esm|moesm|mmc|sup|supp|suppl|supporting|supplement\w*)(?![a-z])", re.I
)
_SUPPLEMENT_TITLE = re.compile(
    r"^\W*(?:S-?1\W+)?(?:electronic )?supp(?:orting|lement\w*) (?:information|materials?|data)",
    re.I | re.M,
)
_TITLE_CHARACTERS = 300


@dataclass
class StoredFiles:
    """What the store has for one DOI."""

    papers: list[Path] = field(default_factory=list)
    """More than one if nothing tells the paper from its supplements."""
    supplements: list[Path] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    """Why each of the other files cannot be used."""


class PaperStore:
    """An upload is a folder `<md5>` of files. A crawled paper is `<md5>.pdf`."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise InputError(
                f"{folder}: there is no such folder.",
                fix="store= is the wiki's $wgChemPubStoreDir, or a copy of it.",
            )
        self._folder = folder

    def files(self, doi: str) -> StoredFiles:
        """The uploads. The crawled paper stands in where they hold none."""
        found = StoredFiles()
        for suffix in ("", ".pdf"):
            if not found.papers:
                self._sort(self._entries(doi, suffix), found)
        return found

    def _entries(self, doi: str, suffix: str) -> list[Path]:
        # The wiki hashes a DOI as it was typed.
        for spelling in (doi, doi.lower(), doi.upper(), f"https://doi.org/{doi}"):
            digest = hashlib.md5(spelling.encode(errors="replace"), usedforsecurity=False)
            path = self._folder / f"{digest.hexdigest()}{suffix}"
            try:
                if path.is_dir():
                    return sorted(file for file in path.iterdir() if not file.name.startswith("."))
                if path.exists():
                    return [path]
            except OSError as error:
                raise InputError(f"{path}: cannot be read ({error.strerror}).") from None
        return []

    def _sort(self, files: list[Path], found: StoredFiles) -> None:
        distinct: dict[bytes, Path] = {}
        for file in files:
            try:
                check_pdf(file)
                distinct.setdefault(hashlib.sha256(read_bytes(file)).digest(), file)
            except InputError as error:
                found.refused.append(error.cause)
        for file in distinct.values():
            try:
                is_supplement = _is_supplement(file, is_alone=len(distinct) == 1)
                (found.supplements if is_supplement else found.papers).append(file)
            except InputError as error:
                found.refused.append(error.cause)


def _is_supplement(file: Path, *, is_alone: bool) -> bool:
    """By its first words, or its name. That is no sign in a lone file, as Si is also an element."""
    if not is_alone and _SUPPLEMENT_NAME.search(file.stem):
        return True
    return bool(_SUPPLEMENT_TITLE.search("".join(read_pdf(file).pages[:1])[:_TITLE_CHARACTERS]))
