"""The molecule registry: which names belong to which of the wiki's Molecule pages."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from chembase.errors import InputError
from chemwiki.molecules import Molecule, molecules_in
from goldsets.sheets.spreadsheet import read_sheet
from topics.names import Lexicon, Name, read_name
from topics.profile import Row

_HEADERS = {
    "page": r"(?:molecule|page|wiki)?(?:id)?|title|pagename",
    "synonyms": r"synonyms?|alias(?:es)?|(?:other|alternative)names?",
    "names": r"\w*names?|abbrev(?:iation)?s?|trivial|iupac|compound",
    "cas": r"cas(?:rn|no|number)?",
    "inchikey": r"inchikey",
}
_PAGE = re.compile(r"(?:molecule: ?)?(\d+)(?:[.,]0)?", re.I)
_CAS = re.compile(r"\d{2,7}-\d\d-\d")
_INCHIKEY = re.compile(r"[A-Z]{14}-[A-Z]{10}-[A-Z]")
_SPELT_OUT = re.compile(r"[a-z]{5}")
_ABBREVIATION = re.compile(r"[A-Z]{2,5}")
_NO_NAME = ("", "n/a", "na", "none", "null")


def read_registry(path: Path) -> list[Molecule]:
    if path.suffix.lower() == ".xml":
        from chemwiki.export import read_export

        molecules = list(molecules_in(read_export(path)))
    else:
        example = ("id", "name", "synonyms", "cas", "inchikey")
        sheet = read_sheet(path, lambda header: _role(header) is not None, example)
        molecules = list(map(_molecule, sheet.rows, sheet.places))
    if not molecules:
        raise InputError(
            f"{path}: there is no molecule in it.",
            fix="Export the pages of the namespace Molecule, or see docs/scoring.md for the CSV.",
        )
    return molecules


def name_groups(
    molecules: Sequence[Molecule], builtin: Iterable[Sequence[str]]
) -> list[Sequence[str]]:
    """The groups of a `Lexicon`, without any name that would make two compounds one."""
    compounds: dict[object, list[Molecule]] = defaultdict(list)
    for number, molecule in enumerate(molecules):
        key = molecule.inchikey.removeprefix("InChIKey=")
        compounds[key if _INCHIKEY.fullmatch(key) else molecule.page or number].append(molecule)
    claims: dict[Name, list[tuple[int, object]]] = defaultdict(list)
    spelling: dict[tuple[Name, object], str] = {}
    for compound, pages in compounds.items():
        for rank, text in (claim for molecule in pages for claim in _claims(molecule)):
            name = read_name(text)
            claims[name].append((rank, compound))
            spelling.setdefault((name, compound), text)
    groups: dict[object, list[str]] = defaultdict(list)
    for (name, compound), text in spelling.items():
        # A curator's name outranks a synonym. Among equals, a shared name belongs to nobody.
        best = min(rank for rank, _ in claims[name])
        if {other for rank, other in claims[name] if rank == best} == {compound}:
            groups[compound].append(text)
    named = [group for group in groups.values() if not all(map(_is_identifier, group))]
    return [*named, *_without_clashes(builtin, named)]


def _claims(molecule: Molecule) -> list[tuple[int, str]]:
    identifiers = [
        text
        for pattern, text in ((_CAS, molecule.cas), (_INCHIKEY, molecule.inchikey))
        if pattern.fullmatch(text)
    ]
    ranked = [(0, name) for name in (*molecule.names, molecule.page or "")]
    ranked += [(1, name) for name in (*molecule.synonyms, *identifiers)]
    return [(rank, text) for rank, text in ranked if text.lower() not in _NO_NAME or text == "Na"]


def _without_clashes(
    builtin: Iterable[Sequence[str]], registry: Sequence[Sequence[str]]
) -> list[Sequence[str]]:
    """Where the registry uses DMA for dimethylamine, the built-in DMA must give way."""
    lexicon = Lexicon(registry)
    kept: list[Sequence[str]] = []
    for group in builtin:
        known = {
            text: found
            for text in group
            if (found := lexicon.identity(read_name(text))) is not None
        }
        sure = next((n for text, n in known.items() if not _ABBREVIATION.fullmatch(text)), None)
        if sure is None:
            unexplained = (
                t for t in known if not any(map(_is_spelt_out, lexicon.synonyms(read_name(t))))
            )
            sure = next((known[text] for text in unexplained), None)
        kept.append([text for text in group if known.get(text, sure) == sure])
    return kept


def with_aliases(
    groups: Sequence[Sequence[str]], aliases: Sequence[Sequence[str]]
) -> list[Sequence[str]]:
    """An alias takes over an abbreviation: TEA for triethanolamine is no longer triethylamine."""
    lexicon, taken = Lexicon(groups), set()
    if sum(any(map(_is_blank, group)) for group in aliases) > 1:  # It would make those one thing.
        aliases = [[text for text in group if not _is_blank(text)] for group in aliases]
    for group in aliases:
        known = {text: lexicon.identity(read_name(text)) for text in group}
        meant = {n for text, n in known.items() if not _ABBREVIATION.fullmatch(text)} - {None}
        taken |= {t for t, n in known.items() if meant and n not in meant and n is not None}
    return [*([text for text in group if text not in taken] for group in groups), *aliases]


def _is_blank(text: str) -> bool:
    return text.strip(" -–?").lower() in _NO_NAME and text != "Na"


def _is_identifier(text: str) -> bool:
    """No model writes these, so a page that has nothing else is still without a name."""
    return read_name(text).is_page or bool(_CAS.fullmatch(text) or _INCHIKEY.fullmatch(text))


def _is_spelt_out(name: str) -> bool:
    return bool(_SPELT_OUT.search(name))


def _role(header: str) -> str | None:
    squashed = re.sub(r"[\W_]", "", header.casefold())
    return next(
        (r for r, pattern in _HEADERS.items() if squashed and re.fullmatch(pattern, squashed)), None
    )


def _molecule(row: Row, place: str) -> Molecule:
    cells: dict[str | None, list[str]] = defaultdict(list)
    for header, text in row.items():
        # Not at commas, which chemical names are full of.
        cells[_role(header)] += filter(None, map(str.strip, re.split(r"[$|;\n]", text)))
    pages = [match[1] for text in cells["page"] if (match := _PAGE.fullmatch(text))]
    names = [*cells["names"], *(text for text in cells["page"] if not _PAGE.fullmatch(text))]
    if len(set(pages)) > 1:
        raise InputError(f"{place} has two ids.", fix="Keep the column with the wiki's id.")
    return Molecule(
        f"Molecule:{pages[0]}" if pages else None,
        tuple(names),
        tuple(cells["synonyms"]),
        "".join(cells["cas"][:1]),
        "".join(cells["inchikey"][:1]),
    )
